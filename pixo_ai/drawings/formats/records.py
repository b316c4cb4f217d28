"""A drawing from a record: a JSON value, or a row of a table."""

import base64
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.text import parse_json
from pixo_ai.drawings.class_names import ClassNames
from pixo_ai.drawings.drawing import STROKE_FORM, DataError, Drawing, NoDrawingError, drawing_of, points_of
from pixo_ai.drawings.formats import strokes as shapes
from pixo_ai.drawings.formats.pen_rows import drawings_from_rows, has_pen_states
from pixo_ai.drawings.formats.strokes import COLUMNS, PAIRS, PATH_DATA, STROKES_KEYS, is_filled_list
from pixo_ai.drawings.ids import key_id_of
from pixo_ai.drawings.words import MAX_WORD, is_google_word

WORD_KEYS = ("word", "label", "class", "category", "label_name", "class_name")
DRAWING_KEYS = ("drawing", *STROKES_KEYS, "image", "bitmap", "svg")
RECOGNIZED = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "none", ""), True)
RECOGNIZED |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)
PICTURE_TEXT = re.compile(r"(data:image/[\w+.-]+;base64,)|iVBORw0KGgo|/9j/4")
LOOK_AHEAD = 1000  # records, to tell what kind of file this is
NO_KEY = 'there is no "drawing" key. Give each drawing as {"word": ..., "drawing": [[xs, ys], ...]}.'
EITHER_LAYOUT = f"doubtful: its strokes are so short that they could be {PAIRS}, but they were read as {COLUMNS}"
NO_WORD = "its word is missing, so it takes the one that its path gives"
BITMAP_SIDE = 28


def _is_encoded(text: str) -> bool:
    return bool(text.lstrip().startswith(("[", "{", "<")) or PICTURE_TEXT.match(text) or PATH_DATA.match(text))


def _may_be_a_drawing(value: Any) -> bool:
    if isinstance(value, list) and value:
        first = value[0]
        return isinstance(first, list | dict) or len(value) == BITMAP_SIDE**2 or bool(PATH_DATA.match(str(first)))
    if isinstance(value, dict):
        return any(key in value for key in ("x", "bytes", *STROKES_KEYS))
    return _is_encoded(value) if isinstance(value, str) else isinstance(value, list | bytes)


def drawing_key(record: dict[str, Any]) -> str | None:
    """The key that holds a record's drawing. It is "x" if the record itself has the axes."""
    if "drawing" in record:
        return "drawing"
    if isinstance(record.get("x"), list) and isinstance(record.get("y"), list):
        return "x"
    return next((key for key in DRAWING_KEYS if _may_be_a_drawing(record.get(key))), None)


def _content(record: Any) -> Any:
    """A record's strokes or picture, out of the objects and texts that wrap them."""
    for _ in range(6):
        if isinstance(record, str) and record.lstrip().startswith(("[", "{")):
            try:
                record = parse_json(record)
            except ValueError as error:
                raise DataError(
                    f"the drawing's text is not valid JSON ({error}). A spreadsheet cuts a cell off at 32,767 "
                    "characters: go back to the original file, or remove the drawing."
                ) from None
        if not isinstance(record, dict):
            break
        key = "bytes" if "bytes" in record else drawing_key(record)
        if key is None:
            raise NoDrawingError(NO_KEY)
        if key == "x":
            break
        record = [record] if key in shapes.POINTS_KEYS and shapes.is_stroke_object(record) else record[key]
    return record


def _is_nested_lists(content: Any) -> bool:
    """Whether the content is strokes of lists, in one layout or the other."""
    if not isinstance(content, list):
        return False
    stroke = next((stroke for stroke in content if stroke != []), None)
    return stroke is None or (isinstance(stroke, list) and isinstance(stroke[0], list))


class Records:
    """Turns one file's records into drawings.

    Args:
        word: The word that the file's path gives.
        class_names: The names of a column's class numbers, if any came with the file.
    """

    def __init__(self, word: str, class_names: ClassNames) -> None:
        self.word, self.class_names = word, class_names
        self.layout: str | None = None
        self._names: dict[str, list[str] | None] = {}
        self._held: list[tuple[Any, str]] = []
        self._has_words = False
        self._first_number: int | None = None

    def drawings(self, records: Iterable[tuple[Any, str]]) -> Iterator[Drawing]:
        """A drawing for each record and its place. If no record is one, this raises `NoDrawingError`."""
        records = iter(records)
        for count, (record, place) in enumerate(chain(self._find_layout(records), records)):
            try:
                drawing = self._drawing(record, place)
            except NoDrawingError as error:
                others = chain(self._held[1:], islice(records, LOOK_AHEAD))
                is_stray = not count and not any(_has_key(other) for other, _ in chain([(record, place)], others))
                raise (NoDrawingError if is_stray else DataError)(f"{place}: {error}") from None
            except PixoError as error:
                raise DataError(f"{place}: {error}") from None
            yield drawing

    def _find_layout(self, records: Iterator[tuple[Any, str]]) -> list[tuple[Any, str]]:
        """Read on until a drawing shows the file's layout. Returns what was read."""
        for record, place in islice(records, LOOK_AHEAD):
            self._held.append((record, place))
            try:
                content = _content(record)
            except PixoError:
                break
            self.layout = shapes.layout_of(content) if _is_nested_lists(content) else COLUMNS
            if self.layout:
                break
        return self._held

    def _drawing(self, record: Any, place: str) -> Drawing:
        fields = record if isinstance(record, dict) else {}
        key_id = key_id_of(fields.get("key_id"))
        drawing = self._from_content(_content(record), fields, key_id)
        drawing.place = place
        if key_id is not None:
            drawing.key_id, drawing.has_id = key_id, True
        recognized = RECOGNIZED.get(str(fields.get("recognized")).strip().lower())
        if recognized is None:
            raise DataError('"recognized" must be true or false. Mend it, or leave it out.')
        drawing.recognized = recognized
        self._name(drawing, fields)
        return drawing

    def _from_content(self, content: Any, fields: dict[str, Any], key_id: str | None) -> Drawing:
        notes: list[str] = []
        if _is_nested_lists(content):
            layout = shapes.layout_of(content) or self.layout
            strokes = shapes.pairs_to_columns(content) if layout == PAIRS else content
            notes += [EITHER_LAYOUT] if content and not layout and key_id is None else []
        elif isinstance(content, str) and PATH_DATA.match(content):
            strokes = shapes.strokes_of_objects([content], notes)
        elif isinstance(content, bytes) or (isinstance(content, str) and _is_encoded(content)):
            return self._from_file(content)
        elif isinstance(content, dict) or (is_filled_list(content) and _has_objects(content)):
            strokes = shapes.strokes_of_objects(content, notes)
        else:
            return self._from_numbers(content)
        drawing = drawing_of(self.word, key_id, points_of(strokes, fields.get("in_place") is True))
        drawing.notes += notes
        return drawing

    def _from_file(self, content: str | bytes) -> Drawing:
        """A picture that lies in a record: as bytes, base64, a data URL, or SVG."""
        from pixo_ai.drawings.formats.pictures import read_pictures
        from pixo_ai.drawings.formats.svg import read_svg

        if isinstance(content, str):
            start = PICTURE_TEXT.match(content)
            try:
                content = base64.b64decode(content.removeprefix(start[1] or "")) if start else content.encode()
            except ValueError:
                raise DataError("the picture's base64 text is cut off or damaged. Save it again.") from None
        if content.lstrip().startswith(b"<"):
            return read_svg(io.BytesIO(content), self.word)
        return next(read_pictures(io.BytesIO(content), self.word))

    def _from_numbers(self, content: Any) -> Drawing:
        """A table of numbers: a bitmap, stroke-3 or stroke-5 rows, or the points of one stroke."""
        from pixo_ai.drawings.formats.arrays import drawing_from_bitmap

        try:
            table = np.array(content, np.float64)
        except (TypeError, ValueError, OverflowError):
            table = np.zeros(0)
        if table.shape in ((BITMAP_SIDE**2,), (BITMAP_SIDE, BITMAP_SIDE)):
            return drawing_from_bitmap(table, self.word, "")
        if table.ndim == 2 and has_pen_states(table):
            return next(drawings_from_rows([table], self.word, [""]))
        if table.ndim == 2 and table.shape[1] == 2 and len(table) > 2:
            return drawing_of(self.word, None, points_of([table.T.tolist()]))
        raise NoDrawingError(f"the drawing is not made of strokes. {STROKE_FORM}")

    def _name(self, drawing: Drawing, fields: dict[str, Any]) -> None:
        key = "word"
        if not fields.get(key) or not isinstance(fields[key], str):
            keys = [key for key in WORD_KEYS if type(fields.get(key)) in (str, int, float) and fields[key] != ""]
            if fields.get(key) not in (None, "") and key not in keys:
                raise _bad_word(key)
            if not keys:
                drawing.notes += [NO_WORD] if self._has_words or any(key in fields for key in WORD_KEYS) else []
                return
            key = next((key for key in keys if isinstance(fields[key], str)), keys[0])
        word = fields[key]
        if not isinstance(word, str):
            word = self._class_name(drawing, key, word)
            if word is None:
                return
        if key != "word" and is_google_word(self.word) and self.word != "train" and not is_google_word(word):
            drawing.notes.append(f'its "{key}" is no word of Quick, Draw!, so its word comes from its path')
            return
        if not word.strip() or len(word) > MAX_WORD or not " ".join(word.split()).isprintable():
            raise _bad_word(key)
        drawing.word, drawing.word_from, self._has_words = word, f'the key "{key}"', True

    def _class_name(self, drawing: Drawing, key: str, number: Any) -> str | None:
        if key not in self._names:
            self._names[key] = self.class_names(key)
        names = self._names[key]
        if names and number in range(len(names)):
            return names[int(number)]
        self._first_number = number if self._first_number is None else self._first_number
        if names:
            drawing.word_fault = f'"{key}" is {number}, but the classes are numbered 0 to {len(names) - 1}. Mend it.'
        elif number != self._first_number or not is_google_word(self.word) or self.word == "train":
            drawing.word_fault = (
                f'"{key}" is the class number {number}, and no names came with the file. Each copy of the data has '
                "its own order, so put its dataset_info.json or README.md beside it, or a classes.txt with one name "
                "a line, from class 0 on."
            )
        return None


def _bad_word(key: str) -> DataError:
    return DataError(f'"{key}" must be printable text of up to {MAX_WORD} characters. Mend or remove the drawing.')


def _has_key(record: Any) -> bool:
    return isinstance(record, dict) and "drawing" in record


def _has_objects(content: list[Any]) -> bool:
    stroke = next(stroke for stroke in content if stroke != [])
    return isinstance(stroke, dict | str) or (isinstance(stroke, list) and isinstance(stroke[0], dict))
