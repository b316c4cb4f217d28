"""Users' text files, however they were saved."""

import codecs
import io
import json
import re
from pathlib import Path
from typing import IO, Any

import webencodings

from pixo_ai.core.errors import PixoError

MAX_NESTING = 32
MAX_WHOLE = 64 * 2**20
TOO_DEEP = f"lists or objects are nested more than {MAX_NESTING} deep, which is the limit. Remove that value."
NOT_TEXT = "this is not a text file. Save it as plain text or CSV, in UTF-8."
CONTROL_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19]")
AS_WINDOWS = "pixo-windows-1252"


def _as_windows(error: Any) -> tuple[str, int]:
    """An error handler for Python's codecs: a byte that is not valid UTF-8 means what it does in Windows-1252."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(AS_WINDOWS, _as_windows)


def decode(content: bytes) -> str:
    """The text of UTF-8, Windows-1252, a mix of the two, or UTF-16 with its byte-order mark.

    Nothing is guessed from the whole, so a stray byte changes no other character. The price is that the few runs of
    Windows-1252 that are also valid UTF-8, such as a capital É before a no-break space, are read as UTF-8.
    """
    return webencodings.decode(content, "utf-8", errors=AS_WINDOWS)[0]


def read_text(path: Path) -> str:
    """The text of a small file, with any line ends turned into newlines.

    Raises:
        PixoError: The file is too large, or is not text.
    """
    with path.open("rb") as stream:
        content = stream.read(MAX_WHOLE + 1)
    if len(content) > MAX_WHOLE:
        raise PixoError(
            f"{path} is over {MAX_WHOLE >> 20} MB, the limit for its kind. Check that it is the right file."
        )
    text = decode(content)
    if CONTROL_CHARACTER.search(text):
        raise PixoError(f"{path}: {NOT_TEXT}")
    return re.sub(r"\r\n?", "\n", text).rstrip("\x1a")


class _Borrowed(io.TextIOWrapper):
    def __del__(self) -> None:
        """The stream is left to whoever opened it."""


def as_text(stream: IO[bytes]) -> io.TextIOWrapper:
    """A large file, decoded as `decode` does it, to be read a line at a time. The stream must be able to seek."""
    _, encoding = webencodings.decode(stream.read(3), "utf-8")
    stream.seek(0)
    codec = "utf-8-sig" if encoding.name == "utf-8" else "utf-16"  # Python's names for those that drop the mark
    return _Borrowed(stream, codec, errors=AS_WINDOWS)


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
