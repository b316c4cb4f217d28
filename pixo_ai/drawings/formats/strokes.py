"""The many ways in which programs write strokes as lists and objects, brought to Google's `[xs, ys]`."""

import re
from itertools import groupby
from typing import Any

from pixo_ai.drawings.drawing import STROKE_FORM, DataError, NoDrawingError, check_points

COLUMNS, PAIRS = "[xs, ys]", "[[x, y], ...]"
STROKES_KEYS = ("strokes", "lines", "paths", "objects", "elements", "points")
POINTS_KEYS = ("points", "paths", "path")
STROKE_NUMBER_KEYS = ("stroke", "stroke_id", "strokeId", "stroke_index")
STARTS = re.compile(r"(mouse|pointer|touch|pen)?_?(down|start|begin)", re.IGNORECASE)
PATH_DATA = re.compile(r"\s*[Mm][\s,]*[-+.\d]+[\s,-]")
AS_PICTURE = "Save the canvas as a PNG."
ONE_STROKE = "doubtful: nothing says where the pen lifts, so all points were joined into one stroke"


def is_filled_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


def is_point(value: Any) -> bool:
    return isinstance(value, dict) and all(type(value.get(axis)) in (int, float, str) for axis in "xy")


def is_stroke_object(value: Any) -> bool:
    """Whether a value is an object that holds one stroke, as the libraries of browser canvases save them."""
    if not isinstance(value, dict):
        return False
    if is_filled_list(value.get("x")):
        return not isinstance(value["x"][0], list)
    points = next((value[key] for key in POINTS_KEYS if isinstance(value.get(key), list)), None)
    if not points:
        return points is not None
    first = points[0]
    is_row = is_filled_list(first) and not isinstance(first[0], list | dict)
    return is_row or is_point(first) or type(first) in (int, float)


def layout_of(strokes: list[Any]) -> str | None:
    """COLUMNS or PAIRS; None if the lists could be either, as two points can."""
    widths = set()
    for stroke in strokes:
        if not isinstance(stroke, list):
            return COLUMNS
        for row in stroke:
            if not isinstance(row, list) or not 2 <= len(row) <= 6:
                return COLUMNS
            widths.add(len(row))
    if len(widths) > 1:
        return COLUMNS
    if any(len(stroke) not in (2, 3) for stroke in strokes):
        return PAIRS
    return None if widths <= {2, 3} else COLUMNS


def pairs_to_columns(strokes: list[Any]) -> list[Any]:
    return [[[row[0] for row in stroke], [row[1] for row in stroke]] for stroke in strokes]


def strokes_of_objects(drawing: Any, notes: list[str]) -> list[Any]:
    """`[xs, ys]` strokes from a drawing whose strokes or points are objects."""
    try:
        if isinstance(drawing, dict):
            return _from_axes(drawing)
        if all(is_point(point) and not is_stroke_object(point) and "width" not in point for point in drawing):
            return [_columns(stroke) for stroke in _split_events(drawing, notes)]
        return [stroke for entry in drawing for stroke in _from_object(entry)]
    except (TypeError, LookupError, AttributeError, OverflowError):
        raise DataError(f"a stroke or a point lacks its x or y. {STROKE_FORM}") from None


def _from_axes(axes: dict[str, Any]) -> list[Any]:
    """Hugging Face's `{"x": [xs, ...], "y": [ys, ...]}`, or the same for one stroke."""
    columns = [axes["x"], axes["y"], *([axes["t"]] if axes.get("t") else [])]
    if is_stroke_object(axes):
        return [columns]
    if len(set(map(len, columns))) > 1:
        raise DataError(f"x and y do not have the same number of strokes. {STROKE_FORM}")
    return [list(stroke) for stroke in zip(*columns, strict=True)]


def _split_events(events: list[dict[str, Any]], notes: list[str]) -> list[list[Any]]:
    """One flat list of the pointer's events, cut where the pen comes down."""
    if key := next((key for key in STROKE_NUMBER_KEYS if key in events[0]), None):
        return [list(stroke) for _, stroke in groupby(events, lambda event: event[key])]
    strokes: list[list[Any]] = []
    for event in events:
        kind = str(event.get("type", event.get("event")))
        if STARTS.fullmatch(kind) or event.get("drag", event.get("dragging")) is False:
            strokes.append([])
        if strokes:
            strokes[-1].append(event)
    if not strokes:
        notes.append(ONE_STROKE)
    return strokes or [events]


def _from_object(stroke: Any) -> list[Any]:
    if isinstance(stroke, list):
        return [_columns(stroke)]
    if isinstance(stroke, str) and PATH_DATA.match(stroke):
        return _from_path(stroke)
    if not isinstance(stroke, dict):
        raise NoDrawingError(f"the drawing is not made of strokes. {STROKE_FORM}")
    if stroke.get("isDeleted"):
        return []
    blending = stroke.get("globalCompositeOperation", stroke.get("compositeOperation"))
    if stroke.get("drawMode") is False or stroke.get("tool") == "eraser" or blending == "destination-out":
        raise DataError(f"the drawing was changed with an eraser, which strokes cannot show. {AS_PICTURE}")
    if isinstance(stroke.get("d"), str):
        return _from_path(stroke["d"])
    if not is_stroke_object(stroke):
        raise NoDrawingError(f"the drawing has a part that is not a stroke, such as a shape or text. {AS_PICTURE}")
    if any(stroke.get(key) for key in ("angle", "rotation", "flipX", "flipY", "skewX", "skewY")):
        raise DataError(f"a stroke was turned after it was drawn. {AS_PICTURE}")
    if isinstance(stroke.get("x"), list):
        return _from_axes(stroke)
    points = next(stroke[key] for key in POINTS_KEYS if isinstance(stroke.get(key), list))
    if points and isinstance(points[0], list) and isinstance(points[0][0], str):
        return _from_fabric(stroke)
    xs, ys = _columns(points)
    if is_point(stroke):  # Excalidraw's points are relative to their stroke
        xs, ys = [x + stroke["x"] for x in xs], [y + stroke["y"] for y in ys]
    return [[xs, ys]]


def _columns(points: list[Any]) -> list[list[Any]]:
    check_points(len(points) // 2)
    if points and type(points[0]) in (int, float):  # x, y, x, y, ...
        return [points[0::2], points[1::2]]
    axes: tuple[Any, Any] = ("x", "y") if points and isinstance(points[0], dict) else (0, 1)
    return [[point[axis] for point in points] for axis in axes]


def _from_path(data: str) -> list[Any]:
    from pixo_ai.drawings.formats.svg import strokes_of_path

    return strokes_of_path(data)


def _from_fabric(stroke: dict[str, Any]) -> list[Any]:
    """Fabric.js keeps a path as it was drawn, and beside it where its box now lies."""
    strokes = _from_path(" ".join(str(part) for command in stroke["path"] for part in command))
    for axis, (edge, letter) in enumerate((("left", "X"), ("top", "Y"))):
        values = [value for columns in strokes for value in columns[axis]]
        if edge in stroke and values:
            is_centred, scale = stroke.get(f"origin{letter}") == "center", stroke.get(f"scale{letter}", 1)
            origin = (min(values) + max(values)) / 2 if is_centred else min(values) - stroke.get("strokeWidth", 0) / 2
            for columns in strokes:
                columns[axis] = [stroke[edge] + (value - origin) * scale for value in columns[axis]]
    return strokes
