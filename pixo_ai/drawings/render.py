"""Strokes to sheets, and the doors that cover them.

A sheet is a square uint8 picture as a person would see it: white paper, black ink and grey doors.
"""

import math

import numpy as np

from pixo_ai.core.compiled import compiled

RENDERER_VERSION = 1
SHEET = 64
PAPER, DOOR_GREY = 255, 128
FILL = 0.9  # the share of the sheet's side that a drawing's longer side takes
PEN = 0.028  # the line's width, as a share of the sheet's side
CANVAS = 255  # stored coordinates run from 0 to this
PEN_DOWN, IN_PLACE = 1, 2  # a point's flags: it starts a stroke; its drawing was made at our table, and is not moved


@compiled
def draw_segment(sheet: np.ndarray, x0: float, y0: float, x1: float, y1: float, radius: float) -> None:
    """An antialiased line with round caps: a pixel darkens with its centre's nearness to the segment."""
    reach = radius + 0.5
    dx, dy = x1 - x0, y1 - y0
    inverse_square = 1 / max(dx * dx + dy * dy, 1e-12)
    for row in range(max(int(min(y0, y1) - reach + 0.5), 0), min(int(max(y0, y1) + reach + 0.5), sheet.shape[0])):
        y = row + 0.5 - y0
        left, right = min(x0, x1), max(x0, x1)
        if abs(dy) > 1e-6:  # only the stretch of the segment that comes near this row
            enters, leaves = x0 + dx * (y - reach) / dy, x0 + dx * (y + reach) / dy
            left, right = max(left, min(enters, leaves)), min(right, max(enters, leaves))
        for column in range(max(int(left - reach + 0.5), 0), min(int(right + reach + 0.5), sheet.shape[1])):
            x = column + 0.5 - x0
            along = min(max((x * dx + y * dy) * inverse_square, 0.0), 1.0)
            ink = min(max(reach - math.sqrt((x - along * dx) ** 2 + (y - along * dy) ** 2), 0.0), 1.0)
            sheet[row, column] = min(sheet[row, column], np.uint8(PAPER * (1 - ink) + 0.5))


@compiled
def draw_strokes(sheet: np.ndarray, xs: np.ndarray, ys: np.ndarray, starts: np.ndarray, radius: float) -> None:
    """Draw points, given in pixels. `starts` marks those at which the pen comes down."""
    for point in range(len(starts)):
        if not starts[point]:
            draw_segment(sheet, xs[point - 1], ys[point - 1], xs[point], ys[point], radius)
        elif point + 1 == len(starts) or starts[point + 1]:
            draw_segment(sheet, xs[point], ys[point], xs[point], ys[point], radius)


@compiled
def centre(xs: np.ndarray, ys: np.ndarray, side: float, centre_x: float, centre_y: float) -> None:
    """Scale points so that their bounding box's longer side is `side`, and move its middle to the centre."""
    left, right, top, bottom = xs[0], xs[0], ys[0], ys[0]
    for point in range(len(xs)):
        left, right = min(left, xs[point]), max(right, xs[point])
        top, bottom = min(top, ys[point]), max(bottom, ys[point])
    scale = side / max(right - left, bottom - top, 1e-6)
    for point in range(len(xs)):
        xs[point] = (xs[point] - (left + right) / 2) * scale + centre_x
        ys[point] = (ys[point] - (top + bottom) / 2) * scale + centre_y


@compiled
def cut_short(xs: np.ndarray, ys: np.ndarray, starts: np.ndarray, share: float) -> int:
    """How many points hold the first `share` of the ink. The last of them is moved back to where that ink ends."""
    if share >= 1:
        return len(starts)
    left = 0.0
    for point in range(1, len(starts)):
        if not starts[point]:
            left += share * math.hypot(xs[point] - xs[point - 1], ys[point] - ys[point - 1])
    if left == 0:  # nothing but dots
        return math.ceil(share * len(starts))
    for point in range(1, len(starts)):
        if not starts[point]:
            dx, dy = xs[point] - xs[point - 1], ys[point] - ys[point - 1]
            length = math.hypot(dx, dy)
            if length >= left:
                xs[point], ys[point] = xs[point - 1] + dx * left / length, ys[point - 1] + dy * left / length
                return point + 1
            left -= length
    return len(starts)


@compiled
def _render(
    sheets: np.ndarray, points: np.ndarray, spans: np.ndarray, scratch: np.ndarray, fill: float, pen: float, ink: float
) -> None:
    size = sheets.shape[1]
    for index in range(len(spans)):
        own = points[spans[index, 0] : spans[index, 1]]
        xs, ys = scratch[0, : len(own)], scratch[1, : len(own)]
        for point in range(len(own)):
            xs[point], ys[point] = own[point, 0] * size / CANVAS, own[point, 1] * size / CANVAS
        if len(own) and not own[0, 2] & IN_PLACE:
            centre(xs, ys, fill * size, size / 2, size / 2)
        draw_strokes(sheets[index], xs, ys, own[: cut_short(xs, ys, own[:, 2], ink), 2], pen * size / 2)


def blank_sheets(spans: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A white sheet for each span of points, and room for the coordinates of the longest."""
    longest = int((spans[:, 1] - spans[:, 0]).max(initial=0))
    return np.full((len(spans), size, size), PAPER, np.uint8), np.empty((2, longest))


def render(
    points: np.ndarray, spans: np.ndarray, size: int = SHEET, fill: float = FILL, pen: float = PEN, ink: float = 1.0
) -> np.ndarray:
    """One sheet for each `(first, end)` span of `(x, y, flags)` points, centred and scaled to fill it.

    With `ink` below 1, the pen stops after that share of its path. The drawing lies where the whole of it would.
    """
    sheets, scratch = blank_sheets(spans, size)
    _render(sheets, points, spans, scratch, fill, pen, float(ink))
    return sheets


def render_bitmaps(points: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Google's 28x28 bitmaps, light on dark: lines of width 16 on a canvas of 304, scaled down."""
    finer = 4
    sheets = render(points, spans, size=28 * finer, fill=CANVAS / 304, pen=16 / 304)
    return np.rint(PAPER - sheets.reshape(-1, 28, finer, 28, finer).mean(axis=(2, 4))).astype(np.uint8)


def cover(sheets: np.ndarray, doors: int | np.ndarray) -> np.ndarray:
    """Copies of the sheets, with a door over each quadrant whose bit is not set in `doors`."""
    half = sheets.shape[-1] // 2
    quadrants = sheets.reshape(-1, 2, half, 2, half).copy()
    doors = np.broadcast_to(doors, sheets.shape[:-2]).ravel()
    for door in range(4):
        quadrants[doors >> door & 1 == 0, door // 2, :, door % 2] = DOOR_GREY
    return quadrants.reshape(sheets.shape)
