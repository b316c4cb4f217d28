"""One drawing, whatever form it came in."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.known import split_of_drawing
from pixo_ai.drawings.render import CANVAS, IN_PLACE, PEN_DOWN
from pixo_ai.drawings.source import GENERATED_ID
from pixo_ai.drawings.splits import SPLITS, split_of

MAX_POINTS = 50_000
MAX_COORDINATE = 1e9
CONTENT_ID = "content-"  # how the id starts of a drawing that came without one, as every picture does
DOUBTFUL = "doubtful"  # the start of each note that warns of a reading that may be wrong
STROKE_FORM = "A drawing is a list of strokes, and a stroke is [xs, ys] or [xs, ys, times]."


class DataError(PixoError):
    """A fault in a drawing or its file. Whoever catches it and knows the place adds that."""


class NoDrawingError(DataError):
    """A file that holds something else, such as metadata. In a folder it is left out, with a notice."""


@dataclass(eq=False)
class Drawing:
    """One drawing, as `read_drawings` gives it."""

    word: str
    key_id: str  # Google's, or a hash of the content if `has_id` is False
    make_points: Callable[[], np.ndarray] = field(repr=False)  # tracing a picture is slow, and not always needed
    recognized: bool = True
    has_id: bool = True
    is_blank: bool = False
    place: str = ""  # in its file
    file: str = ""
    word_from: str = ""  # a key, a folder or the file's name
    notes: list[str] = field(default_factory=list)  # on how it was read; a picture's come when it is traced
    word_fault: str = field(default="", repr=False)  # why its word cannot be known
    is_heavy: bool = field(default=False, repr=False)  # whether `make_points` holds a whole picture
    make_picture: Callable[[], bytes] = field(default=bytes, repr=False)

    @property
    def split(self) -> str:
        """Which split it is in, by its id or its known strokes. Eyes may learn from `eyes_train` alone."""
        if self.is_heavy or self.key_id.startswith(GENERATED_ID):  # no known drawing, and its points take time
            return SPLITS[split_of(self.key_id)]
        return SPLITS[split_of_drawing(self.key_id, self.points)]

    @cached_property
    def points(self) -> np.ndarray:
        """uint8 rows of x, y and the pen's flags."""
        points = self.make_points()
        if self.is_heavy:
            _ = self.picture  # so that nothing holds the whole picture any more
        self.make_points, self.is_heavy = points.view, False
        return points

    @cached_property
    def picture(self) -> bytes:
        """If it came as a picture, a PNG or JPEG of that, untraced and at most 512 pixels wide. Else it is empty."""
        picture = self.make_picture()
        self.make_picture = partial(bytes, picture)
        return picture

    @property
    def origin(self) -> str:
        return f"{self.file} {self.place}".strip()

    def lightened(self) -> "Drawing":
        """Itself, fit to be kept: a picture is traced now, and only a small copy of its pixels stays."""
        if self.is_heavy:
            _ = self.points
        return self

    def untraced(self) -> "Drawing":
        """Fit to be kept for eyes that take pictures. Of a picture there stays only the small copy, and no stroke."""
        if self.picture:
            self.make_points = np.zeros((0, 3), np.uint8).view
        return self

    @property
    def strokes(self) -> list[list[list[int]]]:
        """`[[xs, ys], ...]`, as in Google's simplified files."""
        return strokes_of(self.points)


def drawing_of(word: str, key_id: str | None, points: np.ndarray, recognized: bool = True, place: str = "") -> Drawing:
    has_id = key_id is not None
    return Drawing(word, key_id or content_id(points), points.view, recognized, has_id, not len(points), place)


def content_id(content: np.ndarray) -> str:
    return CONTENT_ID + hashlib.sha256(content.tobytes()).hexdigest()[:20]


def strokes_of(points: np.ndarray) -> list[list[list[int]]]:
    return [stroke.T.tolist() for stroke in np.split(points[:, :2], np.flatnonzero(points[:, 2]))[1:]]


def pack_points(xs: bytes, ys: bytes, starts: list[int]) -> np.ndarray:
    rows = bytearray(3 * len(xs))
    rows[0::3], rows[1::3] = xs, ys
    for start in starts:
        rows[3 * start + 2] = PEN_DOWN
    return np.frombuffer(rows, np.uint8).reshape(-1, 3)


def check_points(count: int) -> None:
    if count > MAX_POINTS:
        raise DataError(f"a drawing has more than {MAX_POINTS:,} points, which is the limit. Simplify or remove it.")


def points_of(strokes: Any, in_place: bool = False) -> np.ndarray:
    """Points from a list of strokes. Raw strokes, with times or off Google's 0 to 255 grid, are simplified."""
    xs: list[Any] = []
    ys: list[Any] = []
    starts, has_times = [], False
    if not isinstance(strokes, list | tuple | np.ndarray):
        raise DataError(f"the drawing is not a list. {STROKE_FORM}")
    try:
        for number, stroke in enumerate(strokes, 1):
            if len(stroke) not in (2, 3) or len(stroke[0]) != len(stroke[1]) or isinstance(stroke[0], str | dict):
                raise DataError(f"stroke {number} does not have one y for each x. {STROKE_FORM}")
            if len(stroke[0]):
                starts.append(len(xs))
                xs.extend(stroke[0])
                ys.extend(stroke[1])
                has_times |= len(stroke) == 3
                check_points(len(xs))
    except (TypeError, KeyError):
        raise DataError(f"the drawing is not made of strokes. {STROKE_FORM}") from None
    try:
        points = None if has_times and not in_place else pack_points(bytes(xs), bytes(ys), starts)
    except (TypeError, ValueError):
        points = None
    if points is None:
        points = _from_any_numbers(xs, ys, starts, has_times, in_place)
    if in_place and len(points):
        points[0, 2] |= IN_PLACE
    return points


def _from_any_numbers(xs: list[Any], ys: list[Any], starts: list[int], has_times: bool, in_place: bool) -> np.ndarray:
    try:
        coordinates = np.array([xs, ys], np.float64).T
    except (TypeError, ValueError, OverflowError):
        coordinates = np.array([np.nan])
    if coordinates.ndim != 2 or not (np.abs(coordinates) <= MAX_COORDINATE).all():
        raise DataError(f"the drawing has a coordinate that is not a number between -1e9 and 1e9. {STROKE_FORM}")
    on_grid = np.clip(np.rint(coordinates), 0, CANVAS).astype(np.uint8)
    if in_place or (not has_times and (on_grid == coordinates).all()):
        return pack_points(on_grid[:, 0].tobytes(), on_grid[:, 1].tobytes(), starts)
    return simplify(np.split(coordinates, starts[1:]))


def fit_canvas(strokes: list[np.ndarray]) -> list[np.ndarray]:
    """Align `[points, 2]` strokes to the top left, and scale them so that the largest coordinate is 255."""
    together = np.concatenate(strokes)
    corner, side = together.min(0), np.ptp(together, axis=0).max()
    return [(stroke - corner) * (CANVAS / max(side, 1e-9)) for stroke in strokes]


def join_strokes(strokes: list[np.ndarray]) -> np.ndarray:
    together = np.rint(np.concatenate(strokes)).astype(np.uint8)
    starts = np.cumsum([0, *map(len, strokes[:-1])]).tolist()
    return pack_points(together[:, 0].tobytes(), together[:, 1].tobytes(), starts)


def simplify(strokes: list[np.ndarray]) -> np.ndarray:
    """Google's recipe: align, scale, resample every pixel, and apply Ramer-Douglas-Peucker with an epsilon of 2."""
    from skimage.measure import approximate_polygon

    simplified, length = [], 0.0
    for stroke in fit_canvas(strokes):
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(stroke, axis=0).T))])
        length += along[-1]
        if length > 2 * MAX_POINTS:
            raise DataError(
                "a drawing's lines are over 390 times as long as it is wide, which is the limit. Remove it."
            )
        marks = np.append(np.arange(0, along[-1]), along[-1])
        resampled = np.stack([np.interp(marks, along, stroke[:, axis]) for axis in (0, 1)], axis=1)
        simplified.append(approximate_polygon(resampled, 2.0) if len(marks) > 2 else resampled)
    return join_strokes(simplified)


def points_of_any(drawing: Any) -> np.ndarray:
    """Points from a `Drawing`, a `quickdraw.QuickDrawing`, a line of ndjson as a dict, or a list of strokes."""
    if isinstance(drawing, Drawing):
        return drawing.points
    if isinstance(drawing, dict) and "drawing" in drawing:
        return points_of(drawing["drawing"], drawing.get("in_place") is True)
    return points_of(getattr(drawing, "image_data", drawing))


def pack_together(drawings: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The points and spans that the renderer takes."""
    ends = np.cumsum([0, *map(len, drawings)])
    return np.concatenate([np.zeros((0, 3), np.uint8), *drawings]), np.stack([ends[:-1], ends[1:]], axis=1)
