"""Which drawings to use."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from pixo_ai.core.errors import PixoError, check_flag, check_integer
from pixo_ai.sketches.blocked import blocked_ids

EMBEDDED, DOODLES, QUICKDRAW = "embedded", "doodles", "quickdraw"
GOOGLE_URL = "https://storage.googleapis.com/quickdraw_dataset/full/binary"


@dataclass(frozen=True)
class Source:
    """A choice of drawings.

    Args:
        name: `embedded`, `doodles`, `quickdraw`, or the path of a file, folder or archive.
        words: The words to keep; by default all.
        per_word: How many drawings of each word to keep, from the first on.
        unrecognized: Whether to keep drawings that Quick, Draw! did not recognize.
        blocked: The `key_id`s to leave out, or the path of a file of them. It is kept as a tuple of ids.
        url: Where `quickdraw` is fetched from.
    """

    name: str = EMBEDDED
    words: tuple[str, ...] | None = None
    per_word: int | None = None
    unrecognized: bool = False
    blocked: Any = ()
    url: str = GOOGLE_URL

    def __post_init__(self) -> None:
        if not isinstance(self.name, str | os.PathLike):
            raise PixoError(f"data must be a path, 'embedded', 'doodles' or 'quickdraw', not {self.name!r}.")
        object.__setattr__(self, "name", os.path.expanduser(self.name))
        object.__setattr__(self, "blocked", blocked_ids(self.blocked))
        if self.words is not None:
            object.__setattr__(self, "words", _words(self.words))
        if not isinstance(self.url, str):
            raise PixoError(f"data.url must be a URL, not {self.url!r}.")
        check_flag("data.unrecognized", self.unrecognized)
        if self.per_word is not None:
            check_integer("per_word", self.per_word, 1)

    @classmethod
    def of(cls, data: Any = None, words: Any = None) -> "Source":
        if isinstance(data, Source):
            return data if words is None else cls(**{**vars(data), "words": words})
        return cls(EMBEDDED if data is None else data, words)


def _words(words: Any) -> tuple[str, ...]:
    values = list(words) if isinstance(words, Iterable) and not isinstance(words, str | bytes) else [words]
    if not values or any(isinstance(value, bool) or not isinstance(value, str | Integral) for value in values):
        raise PixoError(f"words must be a list of one or more words, such as [cat,hot dog], not {words!r}.")
    return tuple(str(value).strip() for value in values)


def needs_pixels(what: str) -> PixoError:
    return PixoError(
        f"{what} needs the drawings themselves, and the embedded data holds only beliefs about them. Get drawings with "
        "`pixo fetch` and use data=quickdraw, give a folder of your own, or try it on the generated data=doodles."
    )
