"""Drawings as the rows of a table: Kaggle's CSV, and Hugging Face's parquet."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from pixo_ai.core.text import as_text
from pixo_ai.drawings.class_names import ClassNames, names_in_features
from pixo_ai.drawings.drawing import MAX_POINTS, DataError, Drawing, NoDrawingError
from pixo_ai.drawings.formats.records import DRAWING_KEYS, WORD_KEYS, Records
from pixo_ai.drawings.formats.text import MAX_LINE, TOO_LONG
from pixo_ai.drawings.ids import id_in_cell
from pixo_ai.drawings.trees import Allowance

TITLE_LINES = 20  # that may stand above the header
COLUMNS = {*DRAWING_KEYS, *WORD_KEYS, "key_id", "recognized", "in_place", "x", "y", "t"}
NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
NO_COLUMN = 'it has no "drawing" column. Give a header that names one, with [[xs, ys], ...] in each of its cells.'
MAX_ROW_GROUP = 2**30


def _column_name(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.strip("\ufeff\"' \t").lower())
    return {"keyid": "key_id", "recognised": "recognized"}.get(name, name)


def _lines(stream: IO[bytes]) -> Iterator[str]:
    text = as_text(stream)
    while line := text.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise DataError(TOO_LONG)
        yield line.strip("\ufeff\x1a\0")


def csv_rows(stream: IO[bytes], wanted: tuple[str, ...]) -> Iterator[tuple[dict[str, str], str]]:
    """Each row that is not empty, with its place. The header is the first line that has a `wanted` column.

    The `csv` module reads the rows. pandas' `sep=None` cannot find the header: it splits a title above it at its
    spaces, and a lone `drawing` at the w. It also fills up a row that was cut off, and makes surplus cells an index.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = _lines(stream)
    for above, line in zip(range(1, TITLE_LINES + 1), lines, strict=False):  # noqa: B007
        delimiter = max(",;\t|", key=line.count)
        header = [_column_name(cell) for cell in line.rstrip("\n").split(delimiter)]
        if any(name in header for name in wanted):
            break
        if "[[[" in line:
            raise DataError(NO_COLUMN)
    else:
        raise NoDrawingError(NO_COLUMN)
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise DataError(f'it has two columns called "{twice[0]}". Remove one.')
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        for row in rows:
            place = f"line {above + rows.line_num}"
            if not "".join(row).strip() or row[0].startswith("#") or list(map(_column_name, row[:2])) == header[:2]:
                continue
            if "".join(row[len(header) :]).strip():
                raise DataError(f"{place}: it has more cells than the header. Put each drawing in double quotes.")
            if len(row) < len(header) and COLUMNS & set(header[len(row) :]) and "[" in "".join(row):
                raise DataError(
                    f"{place}: it has fewer cells than the header, so it may be cut off. Mend or remove it."
                )
            yield {name: cell.strip() for name, cell in zip(header, row, strict=False)}, place
    except csv.Error as error:
        raise DataError(f"line {above + rows.line_num}: this is not valid CSV ({error}). Mend or remove it.") from None


def read_csv(stream: IO[bytes], word: str, class_names: ClassNames) -> Iterator[Drawing]:
    return Records(word, class_names).drawings(_csv_records(stream))


def _csv_records(stream: IO[bytes]) -> Iterator[tuple[dict[str, Any], str]]:
    key = None
    for cells, place in csv_rows(stream, DRAWING_KEYS):
        key = key or next((key for key in DRAWING_KEYS if key in cells), None)
        record: dict[str, Any] = {name: cell for name, cell in cells.items() if cell.lower() not in NO_VALUE}
        record.setdefault(key or "drawing", [])
        try:
            record["key_id"] = id_in_cell(record.get("key_id", "")) or None
        except ValueError as error:
            raise DataError(f"{place}: {error}") from None
        for name in WORD_KEYS:
            if re.fullmatch(r"-?\d{1,9}(\.0)?", record.get(name, "")):
                record[name] = int(float(record[name]))
        record["in_place"] = record.get("in_place", "").lower() in ("true", "1")
        yield record, place


def read_parquet(stream: IO[bytes], word: str, class_names: ClassNames, allowance: Allowance) -> Iterator[Drawing]:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise DataError("reading parquet needs pyarrow. Install it with `pip install pyarrow`.") from None

    def names_of(column: str) -> list[str] | None:
        with suppress(json.JSONDecodeError, UnicodeError, KeyError, RecursionError):
            about = json.loads((table.schema_arrow.metadata or {})[b"huggingface"])
            return names_in_features(about, column) or class_names(column)
        return class_names(column)

    def records() -> Iterator[tuple[Any, str]]:
        batches = table.iter_batches(64, columns=columns, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        yield from ((row, f"row {number}") for number, row in enumerate(rows))

    try:
        table = parquet.ParquetFile(stream)
        columns = [name for name in table.schema_arrow.names if name in COLUMNS]
        if not {*DRAWING_KEYS, "x"} & set(columns):
            raise NoDrawingError(NO_COLUMN)
        _check_size(table.metadata, allowance)
        yield from Records(word, names_of).drawings(records())
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError):
        raise DataError("the parquet file is cut off or damaged. Download it again.") from None


def _check_size(metadata: Any, allowance: Allowance) -> None:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        values = max((group.column(number).num_values for number in range(group.num_columns)), default=0)
        if group.total_byte_size > MAX_ROW_GROUP or values > 3 * MAX_POINTS * max(group.num_rows, 1):
            raise DataError(
                f"a row group is over {MAX_ROW_GROUP >> 30} GB, or has over {MAX_POINTS:,} points to a drawing, which "
                "are the limits. Save it in smaller groups, with simplified drawings."
            )
        allowance.spend(max(group.total_byte_size, values))
