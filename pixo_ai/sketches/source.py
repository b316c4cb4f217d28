"""Which drawings to use."""

import os
from dataclasses import dataclass
from typing import Any

from pixo_ai.core.errors import PixoError, check_flag, check_integer

EMBEDDED, DOODLES, QUICKDRAW = "embedded", "doodles", "quickdraw"
GOOGLE_URL = "https://storage.googleapis.com/quickdraw_dataset/full/binary"


@dataclass(frozen=True)
class Source:
    name: str = EMBEDDED  # one of the three names above, or the path of a file or folder
    words: tuple[str, ...] | None = None
    per_word: int | None = None
    unrecognized: bool = False  # whether to keep drawings that Quick, Draw! did not recognize
    blocked: tuple[str, ...] = ()  # key_ids
    url: str = GOOGLE_URL

    def __post_init__(self) -> None:
        if not isinstance(self.name, str | os.PathLike):
            raise PixoError(f"data must be a path, 'embedded', 'doodles' or 'quickdraw', not {self.name!r}.")
        object.__setattr__(self, "name", os.path.expanduser(self.name))
        object.__setattr__(self, "blocked", _texts(self.blocked))
        if self.words is not None:
            object.__setattr__(self, "words", _texts(self.words))
        check_flag("data.unrecognized", self.unrecognized)
        if self.per_word is not None:
            check_integer("per_word", self.per_word, 1)

    @classmethod
    def of(cls, data: Any = None, words: Any = None) -> "Source":
        if isinstance(data, Source):
            return data if words is None else cls(**{**vars(data), "words": words})
        return cls(EMBEDDED if data is None else data, words)


def _texts(values: Any) -> tuple[str, ...]:
    return (str(values),) if isinstance(values, str | int) else tuple(str(value).strip() for value in values)


def needs_pixels(what: str) -> PixoError:
    return PixoError(
        f"{what} needs the drawings themselves, and the embedded data holds only beliefs about them. Get drawings with "
        "`pixo fetch` and use data=quickdraw, give a folder of your own, or try it on the generated data=doodles."
    )
