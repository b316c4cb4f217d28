"""Drawings as the sequences that a generator learns from: points on a grid, packed end to end into rows."""

import math
from typing import NamedTuple

import numpy as np

from pixo_ai.core.compiled import compiled, compiled_allocating
from pixo_ai.drawings.augment import distort
from pixo_ai.drawings.render import centre

LONGEST = 96  # points in a drawing
ROW = 128  # points in a row of a batch
TOLERANCE = 3.0  # how far, on the sheet of 0 to 255, a stroke may move when its points are thinned
GO_ON, LIFT, STOP = PEN_MOVES = range(3)  # what the pen does before a point; `STOP` ends the drawing
# A trail is what the generator is told of the point before: its number, its pen, and places on the grid.
NUMBER, PEN, X, Y, MOVE_X, MOVE_Y, START_X, START_Y = TRAIL = range(8)
DISTORTION, MIRRORED, SHUFFLED, CLARITY = STYLE = range(4)


class Rows(NamedTuple):
    """Each is `[rows, ROW, ...]`."""

    word: np.ndarray
    style: np.ndarray
    trail: np.ndarray
    target: np.ndarray  # pen, x and y


@compiled
def _distance(own: np.ndarray, point: int, first: int, last: int) -> float:
    """From a point to the segment between two others."""
    x = float(own[point, 0]) - own[first, 0]
    y = float(own[point, 1]) - own[first, 1]
    dx = float(own[last, 0]) - own[first, 0]
    dy = float(own[last, 1]) - own[first, 1]
    along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-9), 0.0), 1.0)
    return math.hypot(x - along * dx, y - along * dy)


@compiled
def _mark_corners(own: np.ndarray, kept: np.ndarray, tolerance: float) -> None:
    """Ramer-Douglas-Peucker: keep the ends of each stroke, and then any point that is too far from what is kept."""
    for point in range(len(own)):
        kept[point] = own[point, 2] > 0 or point + 1 == len(own) or own[point + 1, 2] > 0
    first = 0
    while first + 1 < len(own):
        last = first + 1
        while not kept[last]:
            last += 1
        farthest = first
        most = tolerance
        for point in range(first + 1, last):
            distance = _distance(own, point, first, last)
            if distance > most:
                farthest = point
                most = distance
        if farthest == first:
            first = last
        else:
            kept[farthest] = True


@compiled_allocating
def thinned(points: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points and spans of drawings, each with fewer than `LONGEST` points. A long one is thinned more, or cut."""
    new_spans = np.zeros_like(spans)
    count = 0
    new_points = np.empty((np.minimum(spans[:, 1] - spans[:, 0], LONGEST).sum(), 3), np.uint8)
    for index in range(len(spans)):
        own = points[spans[index, 0] : spans[index, 1]]
        kept = np.empty(len(own), np.bool_)
        for coarseness in range(1, 5):
            _mark_corners(own, kept, TOLERANCE * coarseness)
            if kept.sum() < LONGEST:
                break
        new_spans[index, 0] = count
        for point in np.flatnonzero(kept)[: LONGEST - 1]:
            for column in range(3):
                new_points[count, column] = own[point, column]
            count += 1
        new_spans[index, 1] = count
    return new_points[:count], new_spans


@compiled_allocating
def _shuffled(own: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same strokes in a random order, each from either end."""
    starts = np.flatnonzero(own[:, 2])
    shuffled = np.empty_like(own)
    count = 0
    for left in range(len(starts), 0, -1):
        pick = int(rng.random() * left)
        first = starts[pick]
        starts[pick] = starts[left - 1]
        last = first
        while last + 1 < len(own) and not own[last + 1, 2]:
            last += 1
        is_reversed = rng.random() < 0.5
        for step in range(last + 1 - first):
            point = last - step if is_reversed else first + step
            shuffled[count, 0] = own[point, 0]
            shuffled[count, 1] = own[point, 1]
            shuffled[count, 2] = step == 0
            count += 1
    return shuffled


@compiled
def _write_trails(trail: np.ndarray, target: np.ndarray, grid: int) -> None:
    """`sampling.followed` does the same, a point at a time."""
    pen = STOP
    x = grid // 2
    y = grid // 2
    move_x = 0
    move_y = 0
    start_x = x
    start_y = y
    for number in range(len(target)):
        own = trail[number]
        own[NUMBER] = number
        own[PEN] = pen
        own[X] = x
        own[Y] = y
        own[MOVE_X] = move_x
        own[MOVE_Y] = move_y
        own[START_X] = start_x
        own[START_Y] = start_y
        move_x = target[number, 1] - x
        move_y = target[number, 2] - y
        pen = target[number, 0]
        x = target[number, 1]
        y = target[number, 2]
        if pen == LIFT:
            start_x = x
            start_y = y


@compiled_allocating
def _fill(
    rows: Rows,
    points: np.ndarray,
    spans: np.ndarray,
    words: np.ndarray,
    clarities: np.ndarray,
    grid: int,
    rng: np.random.Generator,
    augment: float,
    mirror: float,
    shuffle: float,
) -> None:
    scratch = np.empty((2, LONGEST))
    for row in range(len(rows.word)):
        first = 0
        while first < ROW:
            index = int(rng.random() * len(spans))
            own = points[spans[index, 0] : spans[index, 1]]
            strength = rng.random() * augment
            is_mirrored = rng.random() < mirror
            is_shuffled = rng.random() < shuffle
            if is_shuffled:
                own = _shuffled(own, rng)
            xs = scratch[0, : len(own)]
            ys = scratch[1, : len(own)]
            distort(xs, ys, own, rng, strength)
            centre(xs, ys, grid - 1.0, grid / 2, grid / 2)
            end = min(first + len(own) + 1, ROW)
            for number in range(end - first):
                style = rows.style[row, first + number]
                target = rows.target[row, first + number]
                rows.word[row, first + number] = words[index]
                style[DISTORTION] = strength
                style[MIRRORED] = is_mirrored
                style[SHUFFLED] = is_shuffled
                style[CLARITY] = clarities[index]
                if number == len(own):
                    target[0] = STOP
                else:
                    target[0] = LIFT if own[number, 2] else GO_ON
                    target[2] = int(ys[number])
                    target[1] = int(grid - xs[number] if is_mirrored else xs[number])
            _write_trails(rows.trail[row, first:end], rows.target[row, first:end], grid)
            first = end


class Sequences:
    """Some drawings, thinned once, from which rows are packed at random."""

    def __init__(
        self, points: np.ndarray, spans: np.ndarray, words: np.ndarray, grid: int, clarities: np.ndarray | None = None
    ) -> None:
        self.points, self.spans = thinned(points, spans)
        self.words = words.astype(np.int64)
        self.grid = grid
        self.clarities = np.zeros(len(words)) if clarities is None else clarities

    def rows(
        self, count: int, rng: np.random.Generator, augment: float = 0, mirror: float = 0, shuffle: float = 0
    ) -> Rows:
        """The last drawing of a row is cut where the row ends, so no place is wasted."""
        word = np.zeros((count, ROW), np.int64)
        style = np.zeros((count, ROW, len(STYLE)), np.float32)
        rows = Rows(word, style, np.zeros((count, ROW, len(TRAIL)), np.int64), np.zeros((count, ROW, 3), np.int64))
        variations = float(augment), float(mirror), float(shuffle)
        _fill(rows, self.points, self.spans, self.words, self.clarities, self.grid, rng, *variations)
        return rows
