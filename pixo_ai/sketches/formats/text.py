"""Drawings as JSON: one to a line, or all in one array."""

import json
from collections.abc import Iterator
from typing import IO, Any

from pixo_ai.sketches.drawing import DataError, Drawing, drawing_of, points_of
from pixo_ai.sketches.words import MAX_WORD
from pixo_ai.store.text import as_text, mend, parse_json

MAX_LINE = 4 * 2**20
MAX_ARRAY = 128 * 2**20
MAX_ID = 200


def read_json(stream: IO[bytes], word: str, is_array: bool) -> Iterator[Drawing]:
    text = as_text(stream)
    number, is_first = 0, True
    while line := text.readline((MAX_ARRAY if is_array and is_first else MAX_LINE) + 1):
        number += 1
        place = f"line {number}"
        try:
            if len(line) > (MAX_ARRAY if is_array and is_first else MAX_LINE):
                raise DataError(TOO_LONG)
            content = mend(line).strip("\ufeff\x1a \t\r\n")
            if not content:
                continue
            if is_first and (content in ("[", "{") or (is_array and content[-1] not in "]}")):
                content += "\n" + mend(text.read(MAX_ARRAY))
                if len(content) > MAX_ARRAY:
                    raise DataError(TOO_LONG)
            is_first = False
            value = parse_json(content)
            if _is_one_drawing(value):
                yield _drawing(value, word, place)
                continue
            for index, entry in enumerate(value, 1):
                place = f"line {number}, drawing {index}"
                yield _drawing(entry, word, place)
        except json.JSONDecodeError as error:
            raise DataError(
                f"line {number + error.lineno - 1}, column {error.colno}: this is not valid JSON ({error.msg}). "
                "The file may have been cut off: download it again, or mend or remove the line."
            ) from None
        except ValueError as error:
            raise DataError(f"{place}: {error}") from None


TOO_LONG = (
    f"this is past the limit of {MAX_LINE >> 20} MB for a line, or {MAX_ARRAY >> 20} MB for a .json array. "
    "Save the file as ndjson, with one drawing to a line."
)


def _is_one_drawing(value: Any) -> bool:
    """A bare list of strokes is three lists deep; a list of them is four."""
    if not isinstance(value, list):
        return True
    depth = 0
    while isinstance(value, list) and value:
        value, depth = value[0], depth + 1
    return depth in (1, 2, 3) and not isinstance(value, dict | list)


def _drawing(value: Any, word: str, place: str) -> Drawing:
    fields = value if isinstance(value, dict) else {"drawing": value}
    if "drawing" not in fields:
        raise DataError('there is no "drawing" key. Give each drawing as {"word": ..., "drawing": [[xs, ys], ...]}.')
    word = word if fields.get("word") in (None, "") else fields["word"]
    if (
        not isinstance(word, str)
        or not word.strip()
        or len(word) > MAX_WORD
        or not " ".join(word.split()).isprintable()
    ):
        raise DataError(f'"word" must be printable text of up to {MAX_WORD} characters. Mend or remove the drawing.')
    recognized = str(fields.get("recognized")).lower()
    if recognized not in ("true", "false", "1", "0", "none"):
        raise DataError('"recognized" must be true or false. Mend it, or leave it out.')
    points = points_of(fields["drawing"], fields.get("in_place") is True)
    return drawing_of(word, key_id_of(fields.get("key_id")), points, recognized not in ("false", "0"), place)


def key_id_of(value: Any) -> str | None:
    """An id as text, so that a number and its string fall in the same split."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        value = int(value)
    if value is None:
        return None
    if type(value) not in (int, str) or len(str(value)) > MAX_ID or not str(value).strip().isprintable():
        raise DataError(
            f'"key_id" must be a whole number, or text of up to {MAX_ID} characters. Mend it, or leave it out.'
        )
    return str(value).strip() or None
