"""SVG: the middle lines of its paths and shapes, with their transforms applied."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from typing import IO, Any
from xml.etree import ElementTree

import numpy as np
import svgelements

from pixo_ai.drawings.drawing import DataError, Drawing, check_points, drawing_of, points_of

MAX_SVG = 8 * 2**20
MAX_ELEMENTS, MAX_DEPTH = 20_000, 100
CURVE_STEPS = 12
NUMBER = re.compile(r"\d+(?:\.\d+)?")
COMMAND = re.compile("[mlhvcsqtaz]")
MAX_RECLOSINGS = 100
NOT_DRAWN = ("mask", "marker", "metadata", "foreignObject")
AS_PICTURE = "Save it as a PNG."
DAMAGED = "the SVG is cut off or damaged. Save it again, or as a PNG."
LEFT_OUT = "doubtful: text, embedded pictures and masks in the SVG were left out"
OFF_PAGE = "what lies off the SVG's page was left out, as a viewer leaves it out"
BLEED = 0.01  # of the page: a line on its edge shows
# The library raises these for numbers and attributes that it cannot use.
FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, AssertionError)


def read_svg(stream: IO[bytes], word: str) -> Drawing:
    root = _checked_tree(stream.read(MAX_SVG + 1))
    tags = {_tag(element) for element in root.iter()}
    for parent in list(root.iter()):
        parent[:] = [_as_definition(child) for child in parent if _tag(child) not in NOT_DRAWN]
    try:
        document = svgelements.SVG.parse(io.BytesIO(ElementTree.tostring(root)), reify=False, on_error="raise")
        shapes = [shape for shape in document.elements() if isinstance(shape, svgelements.Shape) and _shows(shape)]
        inked = [shape for shape in shapes if not _is_background(shape, document)]
        drawn = _strokes(abs(svgelements.Path(shape)) for shape in inked)
        page = np.array([document.width, document.height], float)
        strokes = [part for stroke in drawn for part in _on_page(stroke, page)] if _has_a_page(root) else drawn
    except DataError:
        raise
    except FAULTS:
        raise DataError(DAMAGED) from None
    if not strokes and tags & {"image", "text"}:
        raise DataError(f"the SVG holds only text or an embedded picture, and no lines. {AS_PICTURE}")
    drawing = drawing_of(word, None, points_of(strokes))
    drawing.notes += [LEFT_OUT] if tags & {"image", "text", "mask"} else []
    drawing.notes += [OFF_PAGE] if strokes != drawn else []
    return drawing


def strokes_of_path(data: str) -> list[Any]:
    """`[xs, ys]` strokes from the `d` of one path."""
    check_points(_least_points(data))
    try:
        return _strokes([svgelements.Path(data)])
    except DataError:
        raise
    except FAULTS:
        raise DataError("a stroke is not valid SVG path data. Mend or remove the drawing.") from None


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _least_points(data: str) -> int:
    """How many points some path data has at the least, which is quick to count."""
    commands = Counter(COMMAND.findall(data.lower()))
    if commands["z"] > commands["m"] + MAX_RECLOSINGS:  # the library walks the whole path back for each
        raise DataError(f"a path is closed over {MAX_RECLOSINGS} times from one start, the limit. {AS_PICTURE}")
    return max(commands.total(), len(NUMBER.findall(data)) // 7)


def _checked_tree(content: bytes) -> ElementTree.Element:
    if len(content) > MAX_SVG:
        raise DataError(f"the SVG is over {MAX_SVG >> 20} MB, which is the limit. {AS_PICTURE}")
    try:
        root = ElementTree.fromstring(content.lstrip(b" \t\r\n"))  # expat bounds entities, and fetches none
    except (ElementTree.ParseError, ValueError, LookupError):
        raise DataError(DAMAGED) from None
    named = {f"#{element.get('id')}": element for element in root.iter()}
    due, count, points = [(root, 0)], 0, 0
    while due:  # as the library will walk it, with a copy for each <use>
        element, depth = due.pop()
        count, points = count + 1, points + _least_points(element.get("d") or element.get("points", ""))
        check_points(points)
        if count > MAX_ELEMENTS or depth > MAX_DEPTH:
            raise DataError(
                f"the SVG has over {MAX_ELEMENTS:,} elements or {MAX_DEPTH} levels, which is the limit. {AS_PICTURE}"
            )
        links = [link for key, link in element.items() if key.endswith("href") and _tag(element) == "use"]
        children = [*element, *(named[f"#{link[1:]}"] for link in links if f"#{link[1:]}" in named)]
        due += [(child, depth + 1) for child in children]
    return root


def _as_definition(element: ElementTree.Element) -> ElementTree.Element:
    """A symbol shows only where it is used, but the library would draw it where it is defined too."""
    if _tag(element) != "symbol":
        return element
    definitions = ElementTree.Element("defs")
    definitions.append(element)
    return definitions


def _has(paint: Any) -> bool:
    return paint is not None and paint.value is not None and paint.alpha > 0


def _shows(shape: Any) -> bool:
    is_hidden = shape.values.get("visibility") in ("hidden", "collapse") or shape.values.get("opacity") in ("0", "0.0")
    # A class may take its stroke from a style sheet that is not in the file.
    return not is_hidden and (_has(shape.stroke) or _has(shape.fill) or "class" in shape.values)


def _is_background(shape: Any, document: Any) -> bool:
    """Paper is not ink: a shape that covers the page, or one that is white and has no outline."""
    box = shape.bbox()
    if box is None:
        return True
    is_page = box[2] - box[0] >= 0.98 * document.width and box[3] - box[1] >= 0.98 * document.height
    if isinstance(shape, svgelements.Rect) and is_page:
        return _has(shape.fill) or not _has(shape.stroke)
    return not _has(shape.stroke) and shape.fill == "white" and (is_page or isinstance(shape, svgelements.Rect))


def _has_a_page(root: ElementTree.Element) -> bool:
    """Without a size of its own, an SVG shows as far as its window reaches."""
    return "viewBox" in root.attrib or all("%" not in root.get(side, "%") for side in ("width", "height"))


def _on_page(stroke: list[list[float]], page: np.ndarray) -> list[Any]:
    """The parts of a stroke that lie on a page of this width and height."""
    points, low, high = np.array(stroke).T, -BLEED * page, (1 + BLEED) * page
    if not ((points < low) | (points > high)).any() or not np.isfinite(points).all():
        return [stroke]
    starts, steps = points[:-1], np.diff(points, axis=0)
    # How far along each step it crosses the page's near and far side, in each direction.
    crossings = np.sort([(side - starts) / np.where(steps == 0, 1e-12, steps) for side in (low, high)], axis=0)
    enters, leaves = crossings[0].max(1).clip(0), crossings[1].min(1).clip(None, 1)
    parts: list[list[np.ndarray]] = []
    for start, step, first, last in zip(starts, steps, enters, leaves, strict=True):
        if first < last:
            if first > 0 or not parts:
                parts.append([start + first * step])
            parts[-1].append(start + last * step)
    return [np.array(part).T.tolist() for part in parts]


def _strokes(paths: Iterable[Any]) -> list[Any]:
    strokes: list[list[tuple[float, float]]] = []
    segments = 0
    for path in paths:
        segments += len(path)
        check_points(segments)
        steps = min(CURVE_STEPS, max(2, 2000 // max(len(path), 1)))  # the curves of a long path are short
        for segment in path:
            if isinstance(segment, svgelements.Move):
                strokes.append([(segment.end.x, segment.end.y)])
            elif isinstance(segment, svgelements.Linear):
                strokes[-1].append((segment.end.x, segment.end.y))
            else:
                count = 2 * steps if isinstance(segment, svgelements.Arc) else steps
                strokes[-1] += [(x, y) for x, y in segment.npoint(np.linspace(0, 1, count + 1)[1:])]
    return [np.array(stroke, float).T.tolist() for stroke in strokes if len(stroke) > 1]
