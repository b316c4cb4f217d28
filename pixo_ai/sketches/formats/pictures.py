"""Pictures become strokes: find the ink, thin it to its middle line, and follow that.

So a thick marker, a hairline and a 28x28 bitmap all reach the eyes drawn with the same pen.
"""

import warnings
from functools import partial
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from pixo_ai.sketches.drawing import DataError, Drawing, content_id, fit_canvas, join_strokes
from pixo_ai.sketches.skeleton import follow_lines

MAX_PIXELS = 50_000_000
TRACED_SIDE = 192
LEAST_CONTRAST = 24


def read_picture(stream: IO[bytes], word: str) -> Drawing:
    too_large = DataError(f"the picture has over {MAX_PIXELS:,} pixels, which is the limit. Scale it down.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture = Image.open(stream, formats=("PNG", "JPEG"))
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            grey = _flatten(ImageOps.exif_transpose(picture))
    except DataError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise DataError("the picture is cut off or damaged. Save it again, as PNG or JPEG.") from None
    return drawing_from_grey(grey, word, "")


def _flatten(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip
        values = np.asarray(picture, np.float32)
        return (values / max(values.max(), 1) * 255).astype(np.uint8)
    if not picture.has_transparency_data:
        return np.asarray(picture.convert("L"))
    grey, alpha = picture.convert("RGBA").convert("LA").split()
    solid = np.asarray(grey)[np.asarray(alpha) > np.asarray(alpha).max() // 2]
    if not len(solid):
        return np.zeros((1, 1), np.uint8)
    typical = int(np.median(solid))
    # Mostly see-through: what is solid is ink, and needs a contrasting ground. Otherwise it is the paper.
    is_ink = len(solid) < picture.width * picture.height / 2 and np.mean(abs(solid.astype(int) - typical) > 100) < 0.02
    ground = typical if not is_ink else 0 if typical > 127 else 255
    return np.asarray(Image.composite(grey, Image.new("L", picture.size, ground), alpha))


def drawing_from_grey(grey: np.ndarray, word: str, place: str) -> Drawing:
    paper = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1], grey[::7, ::7].ravel()]))
    is_dark_on_light = paper - grey.min() > grey.max() - paper
    ink = 255 - grey if is_dark_on_light else grey
    is_blank = int(grey.max()) - int(grey.min()) < LEAST_CONTRAST
    return Drawing(word, content_id(ink), partial(trace, ink), has_id=False, is_blank=is_blank, place=place)


def trace(ink: np.ndarray) -> np.ndarray:
    """Points from a picture in which ink is light."""
    from skimage.morphology import skeletonize

    lines = np.pad(skeletonize(_ink_mask(ink)), 1).astype(np.uint8)
    path = np.empty((3 * int(lines.sum()), 3), np.int64)
    path = path[: follow_lines(lines, path)]
    strokes = []
    for stroke in np.split(path[:, :2].astype(float), np.flatnonzero(path[:, 2]))[1:]:
        stroke[1:-1] = (stroke[:-2] + stroke[1:-1] + stroke[2:]) / 3  # takes the stairs out
        strokes.append(np.concatenate([stroke[:-1:3], stroke[-1:]]))
    return join_strokes(fit_canvas(strokes or [np.zeros((1, 2))]))


def _ink_mask(ink: np.ndarray) -> np.ndarray:
    """The ink, cut out and brought to about one size, in a way that breaks no thin line."""
    from scipy import ndimage
    from skimage.filters import threshold_otsu

    if min(ink.shape) >= TRACED_SIDE:
        ink = _even_light(ink)
    level = threshold_otsu(ink) if ink.max() > ink.min() else ink.max() - 1.0
    mask = ink > level
    if max(ink.shape) >= TRACED_SIDE:
        blots, _ = ndimage.label(mask, np.ones((3, 3)))
        sizes = np.bincount(blots[mask])
        mask &= (sizes >= sizes.sum() / 1000)[blots] | (blots == sizes.argmax())  # dust would shift the bounding box
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    window = np.s_[max(rows[0] - 2, 0) : rows[-1] + 3, max(columns[0] - 2, 0) : columns[-1] + 3]
    height, width = mask[window].shape
    scale = min(TRACED_SIDE / max(height, width), 4)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    if scale <= 2:
        shrunk = Image.fromarray(mask[window].astype(np.float32)).resize(size, Image.Resampling.BOX)
        return np.asarray(shrunk) > 0
    enlarged = np.asarray(Image.fromarray(ink[window].astype(np.float32)).resize(size, Image.Resampling.BICUBIC))
    if len(np.unique(ink[window])) <= 2:  # without shades of grey, Otsu's level is that of the paper itself
        return ndimage.gaussian_filter(enlarged, scale / 2) > level + 0.3 * (int(ink.max()) - level)
    # Lines that lie close run together in a small picture. The valley between them is not ink.
    is_ridge = enlarged > ndimage.uniform_filter(enlarged, int(2.5 * scale) | 1) - 4
    return (enlarged > min(level, enlarged.max() - 1)) & is_ridge


def _even_light(ink: np.ndarray) -> np.ndarray:
    """Take away the shading of photographed paper."""
    from scipy import ndimage

    small = np.asarray(Image.fromarray(ink).resize((48, 48), Image.Resampling.BOX))
    paper = ndimage.percentile_filter(small, 15, size=13, mode="nearest")
    ground = np.asarray(Image.fromarray(paper).resize(ink.shape[::-1], Image.Resampling.BILINEAR))
    return ink - np.minimum(ink, ground)
