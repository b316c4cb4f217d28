"""Words as people spell them, in lines and in file names."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

from pixo_ai.core.errors import PixoError, suggestion

MAX_WORD = 200
DECORATIONS = re.compile(
    r"^(full[_/])?((simplified|raw|binary|numpy_bitmap|sketchrnn)[_/])?"
    r"|( ?\(\d+\))?(\.full|\.first-\d+)?\.[a-z][a-z0-9]{1,9}(\.(gz|bz2|xz))?$",
    re.IGNORECASE,
)


@lru_cache(4096)
def word_key(word: str) -> str:
    """The same for `hot dog`, `hot_dog` and `Hot-Dog`."""
    return " ".join(re.sub("[-_]", " ", unicodedata.normalize("NFKC", word)).casefold().split()).removesuffix(".")


@cache
def google_words() -> dict[str, str]:
    from quickdraw.names import QUICK_DRAWING_NAMES

    return {word_key(word): word for word in sorted(QUICK_DRAWING_NAMES, key=word_key)}


def is_google_word(word: str) -> bool:
    return word_key(word) in google_words()


def spelling(word: str) -> str:
    """Google's spelling of one of its words; any other word as it was given."""
    return google_words().get(word_key(word)) or " ".join(unicodedata.normalize("NFC", word).split())


def google_word(word: str) -> str:
    if not is_google_word(word):
        raise PixoError(f"{word!r} is not a word of Quick, Draw!. {suggestion(word, google_words().values())}")
    return spelling(word)


def word_in_name(path: Path) -> str:
    return spelling(DECORATIONS.sub("", unquote(path.name)).replace("_", " "))
