"""Render drawings as another hand might have drawn them. Strokes change; doors go on afterwards."""

import math
from typing import NamedTuple

import numpy as np

from pixo_ai.core.compiled import compiled_allocating
from pixo_ai.drawings.render import CANVAS, FILL, PEN, blank_sheets, centre, cut_short, draw_strokes

OFF_CENTRE_SHARE = 0.12  # people do not fill the sheet, so some drawings are made smaller and moved
SMALLEST_SCALE = 0.55
TURN, SHEAR, STRETCH = 0.16, 0.15, 0.2
WARP, STROKE_SHIFT, STROKE_DROP = 0.035, 0.012, 0.06


class Variations(NamedTuple):
    """What is done to each drawing after it is distorted. The distortion is the same with it and without."""

    scale: np.ndarray  # with `x`, `y` and `repeated`, as in a `Placement`; 0 leaves the drawing where it falls
    x: np.ndarray
    y: np.ndarray
    repeated: np.ndarray
    pen: np.ndarray  # its width, as a multiple of the usual one
    ink: np.ndarray  # the share of the ink that is drawn

    @classmethod
    def none(cls, count: int) -> "Variations":
        zeros = np.zeros((3, count))
        return cls(zeros[0], zeros[1], zeros[2], np.zeros(count, bool), np.ones(count), np.ones(count))


@compiled_allocating
def distort(xs: np.ndarray, ys: np.ndarray, own: np.ndarray, rng: np.random.Generator, strength: float) -> None:
    """A slow wave over the whole drawing, a small slip of each stroke, then a random linear map."""
    turn = rng.uniform(-TURN, TURN) * strength
    shear = rng.uniform(-SHEAR, SHEAR) * strength
    stretch = math.exp(rng.uniform(-STRETCH, STRETCH) * strength)
    wave_x, wave_y = rng.uniform(-WARP, WARP) * strength, rng.uniform(-WARP, WARP) * strength
    a, b, c, d = rng.uniform(-6, 6), rng.uniform(-6, 6), rng.uniform(-6, 6), rng.uniform(-6, 6)
    phase_x, phase_y = rng.uniform(0, 2 * math.pi), rng.uniform(0, 2 * math.pi)
    slip_x = slip_y = 0.0
    for point in range(len(own)):
        if own[point, 2]:
            slip_x = rng.uniform(-STROKE_SHIFT, STROKE_SHIFT) * strength
            slip_y = rng.uniform(-STROKE_SHIFT, STROKE_SHIFT) * strength
        x, y = own[point, 0] / CANVAS, own[point, 1] / CANVAS
        x, y = x + wave_x * math.sin(a * x + b * y + phase_x), y + wave_y * math.sin(c * x + d * y + phase_y)
        x, y = (x + slip_x + shear * y) * stretch, y + slip_y
        xs[point], ys[point] = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)


@compiled_allocating
def _render_augmented(
    sheets: np.ndarray,
    points: np.ndarray,
    spans: np.ndarray,
    scratch: np.ndarray,
    rng: np.random.Generator,
    strength: float,
    variations: Variations,
) -> None:
    size = sheets.shape[1]
    for index in range(len(spans)):
        own = points[spans[index, 0] : spans[index, 1]]
        xs, ys = scratch[0, : len(own)], scratch[1, : len(own)]
        distort(xs, ys, own, rng, strength)
        scale, room = 1 + rng.uniform(-0.06, 0.04) * strength, 0.025 * strength
        if rng.random() < OFF_CENTRE_SHARE:
            scale = rng.uniform(SMALLEST_SCALE, 1.0)
            room = (1 - scale * FILL) / 2
        middle_x, middle_y = 0.5 + rng.uniform(-room, room), 0.5 + rng.uniform(-room, room)
        if variations.scale[index]:
            scale, middle_x, middle_y = variations.scale[index], variations.x[index], variations.y[index]
        centre(xs, ys, FILL * scale * size, middle_x * size, middle_y * size)
        radius = PEN * size / 2 * (1 + rng.uniform(-0.15, 0.15) * strength) * variations.pen[index]
        first, drawn = 0, cut_short(xs, ys, own[:, 2], variations.ink[index])
        for end in range(1, len(own) + 1):
            if end == len(own) or own[end, 2]:
                is_detail = first > 0 and 5 * (end - first) < len(own)
                if not (is_detail and rng.random() < STROKE_DROP * strength):
                    starts = own[first : min(end, drawn), 2]
                    draw_strokes(sheets[index], xs[first:end], ys[first:end], starts, radius)
                first = end
        if variations.repeated[index]:
            _repeat_first_quadrant(sheets[index])


@compiled_allocating
def _repeat_first_quadrant(sheet: np.ndarray) -> None:
    half = len(sheet) // 2
    for row in range(len(sheet)):
        for column in range(len(sheet)):
            sheet[row, column] = sheet[row % half, column % half]


def render_augmented(
    points: np.ndarray,
    spans: np.ndarray,
    size: int,
    rng: np.random.Generator,
    strength: float = 1.0,
    variations: Variations | None = None,
) -> np.ndarray:
    sheets, scratch = blank_sheets(spans, size)
    _render_augmented(sheets, points, spans, scratch, rng, float(strength), variations or Variations.none(len(spans)))
    return sheets
