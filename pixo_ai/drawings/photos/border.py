"""Find the border of a canvas in a screenshot: a rectangle more exact than any hand draws, with a drawing in it."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import ndimage

from pixo_ai.drawings.photos.light import pen_darkness, pen_width

FAINTEST = 0.06  # darkness
SHORTEST_SIDE, LEAST_AREA = 0.3, 0.2  # as shares of the picture's
NEAR_THE_EDGE = 0.08
MOST_LINES = 6  # outermost ones, of each direction

Span = tuple[int, int]


@dataclass
class Border:
    within: tuple[slice, slice]
    is_sure: bool  # or else it may be the frame of the drawing itself


def _straight_lines(marks: np.ndarray) -> list[Span]:
    """The first and end row of each long level line."""
    length = int(SHORTEST_SIDE * marks.shape[1])
    rows = np.flatnonzero(marks.sum(1) >= length)
    is_line = np.zeros(len(marks), bool)
    is_line[rows] = ndimage.minimum_filter1d(marks[rows], length, axis=1, mode="constant").any(1)
    changes = np.flatnonzero(np.diff(is_line, prepend=False, append=False)).tolist()
    lines = list(zip(changes[0::2], changes[1::2], strict=True))
    return lines if len(lines) <= MOST_LINES else lines[: MOST_LINES // 2] + lines[-MOST_LINES // 2 :]


def _is_exact(dark: np.ndarray, line: Span, start: int, end: int) -> bool:
    """Whether a level line is the same all along. Its corners may be round, and strokes may touch it."""
    corner = (end - start) // 12
    band = dark[max(line[0] - 1, 0) : line[1] + 1, start + corner : end - corner]
    usual = np.median(band, axis=1, keepdims=True)
    is_usual = np.abs(band - usual).max(0) < 0.25 * usual.max()
    return bool(band.size and (band.max(0) > FAINTEST).mean() > 0.98 and is_usual.mean() > 0.85)


def _rectangles(dark: np.ndarray) -> list[tuple[Span, Span, Span, Span]]:
    """The top, bottom, left and right line of each exact rectangle, the smallest first."""
    marks = dark > FAINTEST
    rows, columns = _straight_lines(marks), _straight_lines(marks.T)
    found = {}
    for top, bottom in combinations(rows, 2):
        for left, right in combinations(columns, 2):
            area = (bottom[0] - top[1]) * (right[0] - left[1])
            is_exact = (
                area > LEAST_AREA * dark.size
                and all(_is_exact(dark, line, left[1], right[0]) for line in (top, bottom))
                and all(_is_exact(dark.T, line, top[1], bottom[0]) for line in (left, right))
            )
            if is_exact:
                found[top, bottom, left, right] = area
    return sorted(found, key=found.__getitem__)


def find_border(dark: np.ndarray) -> Border | None:
    """The innermost rectangle that is surely a border, or else one that may be."""
    borders = [border for rectangle in _rectangles(dark) if (border := _as_border(dark, *rectangle))]
    return max(borders, key=lambda border: border.is_sure, default=None)


def _as_border(dark: np.ndarray, top: Span, bottom: Span, left: Span, right: Span) -> Border | None:
    clear = 3 + max(dark.shape) // 100  # of round corners
    within = np.s_[top[1] + clear : bottom[0] - clear, left[1] + clear : right[0] - clear]
    pen = pen_darkness(dark[within])
    ink = dark[within] > pen / 2
    if pen < FAINTEST:
        return None  # the rectangle is the drawing
    line, last = (np.median(dark[slice(*side), within[1]], axis=1) for side in (top, bottom))
    if abs(line.max() - last.max()) > 0.6 * max(line.max(), last.max()):
        return None  # a border has one colour
    width = (line > line.max() / 2).sum()
    has_same_pen = abs(line.max() - pen) < 0.2 * pen and 0.6 < width / pen_width(ink) < 1.6
    if not has_same_pen:
        return Border(within, True)
    if _touched_sides(ink) >= 2:
        return None  # as in an envelope or a window
    margins = np.array([top[0], dark.shape[0] - bottom[1], left[0], dark.shape[1] - right[1]])
    around = np.s_[top[0] - 3 : bottom[1] + 3, left[0] - 3 : right[1] + 3]
    if margins.min() >= 3 and _touched_sides(dark[around] > pen / 2):
        return None  # as the walls of a house
    is_at_the_edge = margins.max() < NEAR_THE_EDGE * max(dark.shape)
    is_large = ink.size > 2 * LEAST_AREA * dark.size
    is_double_frame = bool(_rectangles(dark[within])) and np.ptp(np.flatnonzero(ink.any(0))) > 0.6 * ink.shape[1]
    return Border(within, bool(margins.max() <= 2 or ((is_at_the_edge or is_large) and not is_double_frame)))


def _touched_sides(ink: np.ndarray) -> int:
    return sum(bool(side.any()) for side in (ink[0], ink[-1], ink[:, 0], ink[:, -1]))
