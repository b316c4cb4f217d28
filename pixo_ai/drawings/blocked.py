"""The ids of drawings to leave out, from a list or from a file in any of its usual forms."""

import csv
import json
import math
import os
import re
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.text import parse_json, read_text
from pixo_ai.drawings.ids import GROUPED, ID_KEYS, MAX_ID, SCIENTIFIC, id_in_cell, key_id_of, rounded

FORMS = "Give one id a line, a CSV file with a key_id column, a JSON array, or a list [id,id]."
LOOKS_LIKE_A_PATH = re.compile(r"[/\\]|\.[A-Za-z]{2,6}$")
COMMENT = re.compile(r"(^|\s|(?<=\d{6}))(#|//).*")
BULLET = re.compile(r"^\s*([-*\u2022]|\d{1,4}[.)])\s+")
LONG_ID = 10  # digits; beside such an id, a short number is a row's number or a count


def blocked_ids(blocked: Any) -> tuple[str, ...]:
    """The ids that `blocked` gives: it is None, one id, a list of ids, or the path of a file of them."""
    if blocked is None or (isinstance(blocked, str) and not blocked):
        return ()
    if _names_a_file(blocked):
        return _ids_in_file(Path(os.path.expanduser(blocked)))
    if isinstance(blocked, bool | bytes) or not isinstance(blocked, Iterable | Integral | float):
        raise PixoError(f"data.blocked must be a list of key_ids or the path of a file, not {blocked!r}. {FORMS}")
    values = list(blocked) if isinstance(blocked, Iterable) and not isinstance(blocked, str) else [blocked]
    try:
        return tuple(filter(None, map(_id_of, values)))
    except PixoError as error:
        raise PixoError(f"data.blocked: {error}") from None


def _names_a_file(blocked: Any) -> bool:
    if not isinstance(blocked, str):
        return isinstance(blocked, os.PathLike)
    return not blocked.isdecimal() and (os.path.exists(blocked) or bool(LOOKS_LIKE_A_PATH.search(blocked)))


def _id_of(value: Any) -> str | None:
    if isinstance(value, dict):
        key = next((key for key in ID_KEYS if key in value), None)
        if key is None:
            raise PixoError(f'an entry has no "key_id". {FORMS}')
        value = value[key]
    if isinstance(value, str) and SCIENTIFIC.fullmatch(value.strip()):
        return id_in_cell(value)
    if isinstance(value, float) and math.isnan(value):  # an empty cell, to pandas
        return None
    if isinstance(value, float) and value >= 1e15 and value % 1000 == 0 and value % 2**21:
        raise rounded(f"{value:g}")
    return key_id_of(int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value)


def _ids_in_file(path: Path) -> tuple[str, ...]:
    if not path.is_file():
        raise PixoError(f"there is no file {path} of blocked key_ids. {FORMS}")
    try:
        text = read_text(path).replace("\ufeff", "")
    except OSError as error:
        raise PixoError(f"cannot read {path}: {error.strerror}. Check its permissions.") from None
    text = re.sub("^```.*", "", text, flags=re.MULTILINE).strip("\n")
    try:
        values = _json_values(text)
        ids = _ids_in_lines(text.splitlines()) if values is None else map(_id_of, values)
        found = tuple(dict.fromkeys(filter(None, ids)))
    except (ValueError, csv.Error) as error:
        raise PixoError(f"{path}: {error}") from None
    if not found:
        notify(f"{path} holds no ids, so no drawing is blocked.")
    return found


def _json_values(text: str) -> list[Any] | None:
    """The entries of a JSON array, of the lists in an object, or of JSON lines; None if the text is not JSON."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    for documents in ([text], filter(str.strip, text.split("\n"))):
        try:
            return [entry for document in documents for entry in _entries(parse_json(document))]
        except json.JSONDecodeError:
            continue
    if "{" in text:
        raise PixoError(f"this is not valid JSON, and may have been cut off. {FORMS}")
    return None  # such as a list that Python printed


def _entries(value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    key = next((key for key in ID_KEYS if key in value), None)
    if key:
        return _entries(value[key]) if not isinstance(value[key], dict) else list(value[key].values())
    lists = [child for child in value.values() if isinstance(child, list)]
    if lists and not any(map(str.isdecimal, value)):
        return [entry for child in lists for entry in child]
    return list(value)  # each id with its reason


def _ids_in_lines(lines: list[str]) -> list[str]:
    """The ids of a table or a typed list. Not by pandas: a list is no table, and environments must not import it."""
    delimiter = max("\t;|,", key=lambda mark: sum(mark in COMMENT.sub("", line) for line in lines))
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for number, row in zip(range(20), rows, strict=False):
        names = [cell.strip("# \t'").lower() for cell in row]
        column = next((names.index(key) for key in ID_KEYS if key in names), None)
        if column is not None and len(row) > 1:
            cells = [row[column] for row in rows if len(row) > column and not row[0].startswith("#")]
            return [id_in_cell(cell) for cell in cells if cell.strip().lower() not in ID_KEYS]
        if column is not None:
            lines = lines[number + 1 :]
            break
    found = [key_id for line in lines for key_id in _ids_in_line(line, delimiter)]
    if any(len(key_id) > MAX_ID for key_id in found):
        raise PixoError(f"it holds an id of over {MAX_ID} characters, which is the limit. {FORMS}")
    return found


def _ids_in_line(line: str, delimiter: str) -> list[str]:
    """All the ids in a line without a header, but not the reasons beside them."""
    line = BULLET.sub("", COMMENT.sub("", line)).strip().strip("[]")
    if line.endswith(":") or line.lower().startswith("sep=") or line == "---":
        return []
    is_one_number = SCIENTIFIC.fullmatch(line) or (GROUPED.fullmatch(line) and len(line) > 2 * LONG_ID)
    cells = [line] if is_one_number else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    cells = [key_id for cell in cells if (key_id := id_in_cell(cell))]
    pieces = [id_in_cell(piece) for cell in cells for piece in re.split(r"[\s:;,()]+", cell)]
    if long_ids := [piece for piece in pieces if piece.isdecimal() and len(piece) >= LONG_ID]:
        return long_ids
    if all(piece.isdecimal() for piece in pieces):
        return pieces
    return [cell for cell in cells if re.search(r"\d", cell)] or cells
