"""Drawings as JSON: one to a line, or all in one document."""

import json
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import numpy as np

from pixo_ai.core.text import as_text, parse_json
from pixo_ai.drawings.class_names import ClassNames, no_class_names
from pixo_ai.drawings.drawing import DataError, Drawing
from pixo_ai.drawings.formats.pen_rows import has_pen_states
from pixo_ai.drawings.formats.records import PICTURE_TEXT, WORD_KEYS, Records, drawing_key
from pixo_ai.drawings.formats.strokes import PATH_DATA, is_filled_list, is_point, is_stroke_object
from pixo_ai.drawings.words import is_google_word

MAX_LINE = 4 * 2**20
MAX_ARRAY = 128 * 2**20
WRAPPERS = ("drawings", "sketches", "data", "items", "records", "rows", "samples")
TOO_LONG = (
    f"this is past the limit of {MAX_LINE >> 20} MB for a line, or {MAX_ARRAY >> 20} MB for a .json array. "
    "Save the file as ndjson, with one drawing to a line."
)


def read_json(
    stream: IO[bytes], word: str, is_array: bool, class_names: ClassNames = no_class_names
) -> Iterator[Drawing]:
    return Records(word, class_names).drawings(json_records(stream, is_array))


def json_records(stream: IO[bytes], is_array: bool) -> Iterator[tuple[Any, str]]:
    """Each record, with its place. With `is_array`, the file may be one document of many lines."""
    text = as_text(stream)
    number = 0
    is_first = True
    while line := text.readline((MAX_ARRAY if is_array and is_first else MAX_LINE) + 1):
        number += 1
        try:
            if len(line) > (MAX_ARRAY if is_array and is_first else MAX_LINE):
                raise DataError(TOO_LONG)
            content = line.strip("\ufeff\x1a \t\r\n")
            if not content:
                continue
            is_open = is_first and content.count("[") + content.count("{") > content.count("]") + content.count("}")
            if is_first and (content in ("[", "{") or (is_array and (is_open or content[-1] not in ']}"'))):
                content += "\n" + text.read(MAX_ARRAY).rstrip("\x1a")
                if len(content) > MAX_ARRAY:
                    raise DataError(TOO_LONG)
            is_first = False
            value = parse_json(content)
        except json.JSONDecodeError as error:
            raise DataError(
                f"line {number + error.lineno - 1}, column {error.colno}: this is not valid JSON ({error.msg}). "
                "The file may have been cut off: download it again, or mend or remove the line."
            ) from None
        except ValueError as error:
            raise DataError(f"line {number}: {error}") from None
        entries = _entries(value)
        if entries is None:
            yield value, f"line {number}"
        else:
            yield from ((entry, f"line {number}, drawing {index}") for index, entry in enumerate(entries, 1))


def _entries(value: Any) -> list[Any] | None:
    """The records that a value holds; None if it is one itself."""
    if isinstance(value, list):
        return _under_words(value) or (None if _is_one_drawing(value) else value)
    if not isinstance(value, dict):
        return None
    if records := _under_words(value):
        return records
    if key := drawing_key(value):
        return _table_rows(value, key)
    for key in WRAPPERS:
        if is_filled_list(value.get(key)):
            shared = {key: value[key] for key in WORD_KEYS if key in value}
            if is_filled_list(value.get("columns")) and isinstance(value[key][0], list):  # pandas' orient="split"
                return [dict(zip(map(str, value["columns"]), _listed(row), strict=False)) for row in value[key]]
            return [shared | _as_record(entry) for entry in _entries_or_one(value[key])]
    return None


def _under_words(value: Any) -> list[Any]:
    """The records of the drawings that lie under their words, at any depth."""
    if isinstance(value, list):
        is_of_sheets = value and isinstance(value[0], dict) and not _is_a_record(value[0])
        return [record for entry in value for record in _under_words(entry)] if is_of_sheets else []
    if not isinstance(value, dict) or _is_a_record(value):
        return []
    if all(is_google_word(word) and isinstance(drawings, list) for word, drawings in value.items()):
        words = [word for word in value if not _under_words(value[word])]
    else:
        words = [word for word in value if _holds_drawings(value[word])]
        # Other keys may be ids or splits, so they count as words only beside one that surely is.
        words = words if any(is_google_word(word) and word != "train" for word in words) else []
    records = []
    for key, held in value.items():
        if key in words:
            entries = _entries_or_one(held) if isinstance(held, list) else [held]
            records += [{"word": key} | _as_record(entry) for entry in entries]
        else:
            records += _under_words(held)
    return records


def _is_a_record(value: dict[str, Any]) -> bool:
    key = drawing_key(value)
    return key is not None and not (isinstance(value[key], dict) and _under_words(value[key]))


def _holds_drawings(value: Any) -> bool:
    """Whether a value is one drawing or a list of them, and not a setting such as a size or a colour."""
    depth = 0
    while is_filled_list(value):
        value = value[0]
        depth = depth + 1
    if isinstance(value, dict):
        return _is_a_record(value) or is_stroke_object(value) or (depth >= 2 and is_point(value))
    if isinstance(value, str):
        return bool(PICTURE_TEXT.match(value) or PATH_DATA.match(value))
    return depth >= 3


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entries_or_one(values: list[Any]) -> list[Any]:
    return [values] if _is_one_drawing(values) else values


def _as_record(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict):
        return {"strokes": entry}
    return entry["row"] if isinstance(entry.get("row"), dict) else entry


def _table_rows(table: dict[str, Any], key: str) -> list[Any] | None:
    """The rows of a table that was saved column by column, as pandas does by default."""
    drawings = table[key]
    if isinstance(drawings, dict) and drawings and all(map(str.isdecimal, drawings)):
        columns = {name: column for name, column in table.items() if isinstance(column, dict)}
        return [{name: column.get(row) for name, column in columns.items()} for row in drawings]
    if isinstance(drawings, list) and isinstance(table.get("word"), list) and len(table["word"]) == len(drawings):
        lists = {name: column for name, column in table.items() if len(_listed(column)) == len(drawings)}
        return [{name: _listed(column)[row] for name, column in lists.items()} for row in range(len(drawings))]
    return None


def _is_one_drawing(values: list[Any]) -> bool:
    """A bare list of strokes is three lists deep; a list of them is four."""
    leaf: Any = values
    depth = 0
    while is_filled_list(leaf):
        leaf = leaf[0]
        depth = depth + 1
    if isinstance(leaf, dict):
        is_record = any(key in leaf for key in ("key_id", "drawing", *WORD_KEYS))
        is_stroke = is_stroke_object(leaf) or isinstance(leaf.get("d"), str)
        return not is_record and depth <= (1 if is_stroke else 2 if is_point(leaf) else 0)
    if isinstance(leaf, str):
        return depth == 3 or (depth == 1 and bool(PATH_DATA.match(leaf)))
    return depth in (1, 2, 3) and not isinstance(leaf, list) and not (depth == 3 and _are_tables(values))


def _are_tables(values: list[Any]) -> bool:
    """Whether three levels of lists are several bitmaps or stroke-3 drawings, and not strokes of points."""
    try:
        tables = list(map(partial(np.array, dtype=np.float64), values[:20]))
    except (TypeError, ValueError, OverflowError):
        return False
    if all(table.shape == (28, 28) for table in tables):
        return True
    if not all(table.ndim == 2 and len(table) > 3 and has_pen_states(table) for table in tables):
        return False
    # A pen's pressure may be 0 or 1 too, but it does not rise on each stroke's last point.
    return all(table.shape[1] == 5 or table[:, :2].min() < 0 or table[-2, 2] < table[-1, 2] for table in tables)


def has_only_word(stream: IO[bytes], word: str) -> bool:
    """Whether every line surely has this word, as in Google's files. It is far faster than parsing."""
    marks = [f'"word":{gap}{json.dumps(word)}'.encode() for gap in ("", " ")]
    marks += [f",{word}{end}".encode() for end in ("\n", "\r\n")]  # Kaggle's rows end in their word
    first = stream.readline(MAX_LINE)
    chunk = b"" if first.rstrip().endswith(b",word") else first
    chunk += stream.readline(MAX_LINE)
    mark = next((mark for mark in marks if mark in chunk and not chunk.startswith(b"[")), None)
    while mark and chunk:
        lines = chunk.count(b"\n") + (not chunk.endswith(b"\n"))
        if chunk.count(mark) != lines:
            return False
        chunk = stream.read(2**24) + stream.readline(MAX_LINE)
    return mark is not None
