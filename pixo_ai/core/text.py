"""Users' text files, however they were saved."""

import codecs
import io
import json
from pathlib import Path
from typing import IO, Any

from pixo_ai.core.errors import PixoError

MAX_NESTING = 32
MAX_WHOLE = 64 * 2**20
TOO_DEEP = f"lists or objects are nested more than {MAX_NESTING} deep, which is the limit. Remove that value."


def encoding_of(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) > 3 and head[0:4].count(0) == 2 and head[0:1] != head[1:2]:
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


class _Borrowed(io.TextIOWrapper):
    def __del__(self) -> None:
        """The stream is left to whoever opened it."""


def as_text(stream: IO[bytes]) -> io.TextIOWrapper:
    """Decode UTF-8 or UTF-16, with any line ends. Pass what is read through `mend`."""
    encoding = encoding_of(stream.read(4))
    stream.seek(0)
    return _Borrowed(stream, encoding, errors="surrogateescape" if encoding == "utf-8-sig" else "replace")


def mend(text: str) -> str:
    """Read as Windows-1252 what turned out not to be UTF-8."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="surrogateescape").decode("cp1252", errors="replace")
    return text


def read_text(path: Path) -> str:
    """A small file, whole."""
    with path.open("rb") as stream:
        text = as_text(stream).read(MAX_WHOLE + 1)
    if len(text) > MAX_WHOLE:
        raise PixoError(
            f"{path} is over {MAX_WHOLE >> 20} MB, the limit for its kind. Check that it is the right file."
        )
    return mend(text).rstrip("\x1a")


def parse_json(text: str) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise PixoError(TOO_DEEP) from None
    _check_nesting(value, MAX_NESTING)
    return value


def _check_nesting(value: Any, room: int) -> None:
    if isinstance(value, dict):
        # Strokes are most of a file, and their reader refuses any other shape.
        children = [child for key, child in value.items() if key != "drawing"]
    elif isinstance(value, list):
        children = value
    else:
        return
    if not room:
        raise PixoError(TOO_DEEP)
    for child in children:
        if isinstance(child, dict | list):
            _check_nesting(child, room - 1)
