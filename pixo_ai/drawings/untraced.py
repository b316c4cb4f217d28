"""Pictures as they are, with their colour and shading, for eyes that take them so.

A picture is kept small and compressed, so that thousands fit in memory and in the cache. On a sheet it is RGB.
"""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from pixo_ai.drawings.render import PAPER

LONGEST_SIDE = 512  # of a kept picture, and of the largest sheets that eyes are trained on
WHITE = (PAPER, PAPER, PAPER)
# At a strength of 1, a distortion goes up to these: radians, and shares of the sheet's side and of the brightness.
MOST_TURN = 0.15
MOST_ZOOM = 0.15
MOST_SHIFT = 0.06
MOST_DIMMING = 0.15


def kept_picture(pixels: np.ndarray, is_lossy: bool = False) -> bytes:
    """Grey or RGB pixels, as they are kept. Only a picture that came as a JPEG should be kept as one."""
    picture = Image.fromarray(pixels)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    kept = io.BytesIO()
    if is_lossy:
        picture.save(kept, "JPEG", quality=95, subsampling=0)
    else:
        picture.save(kept, "PNG", compress_level=1)
    return kept.getvalue()


def picture_sheet(kept: bytes, size: int) -> np.ndarray:
    """uint8 `[size, size, 3]`: all of a picture, in its proportions, in the middle of white paper."""
    picture = Image.open(io.BytesIO(kept), formats=["PNG", "JPEG"]).convert("RGB")
    # The padding is white, since a colour from the picture's edge would tell of what lies behind closed doors.
    longest = max(picture.size)
    square = ImageOps.pad(picture, (longest, longest), color=WHITE)
    return np.asarray(square.resize((size, size), Image.Resampling.BILINEAR))


def in_colour(sheets: np.ndarray) -> np.ndarray:
    """`[n, size, size, 3]`, from sheets that are grey or are that already."""
    return sheets if sheets.ndim == 4 else np.repeat(sheets[..., None], 3, -1)


def with_pictures(sheets: np.ndarray, pictures: Sequence[bytes]) -> np.ndarray:
    """Rendered strokes in colour, but for each drawing that has a picture, that picture."""
    coloured = in_colour(sheets)
    for place, kept in enumerate(pictures):
        if kept:
            coloured[place] = picture_sheet(kept, sheets.shape[1])
    return coloured


def distorted_picture(sheet: np.ndarray, rng: np.random.Generator, strength: float) -> np.ndarray:
    """An RGB sheet, turned, zoomed, moved and dimmed a little."""
    turn, zoom, right, down, dimming = rng.uniform(-strength, strength, 5)
    size = len(sheet)
    cosine = np.cos(MOST_TURN * turn) * np.exp(MOST_ZOOM * zoom)
    sine = np.sin(MOST_TURN * turn) * np.exp(MOST_ZOOM * zoom)
    matrix = np.array([[cosine, sine], [-sine, cosine]])
    middle = np.full(2, size / 2)
    offset = middle - matrix @ middle + MOST_SHIFT * size * np.array([right, down])
    coefficients = np.column_stack([matrix, offset]).ravel().tolist()
    moved = Image.fromarray(sheet).transform(
        (size, size), Image.Transform.AFFINE, coefficients, Image.Resampling.BILINEAR, fillcolor=WHITE
    )
    return np.rint(np.asarray(moved) * np.exp(-MOST_DIMMING * abs(dimming))).astype(np.uint8)
