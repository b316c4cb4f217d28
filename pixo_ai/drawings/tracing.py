"""Pictures become strokes: find the ink, thin it to its middle line, and follow that.

So a thick marker, a hairline and a 28x28 bitmap all reach the eyes drawn with the same pen.
"""

import numpy as np
from PIL import Image

from pixo_ai.drawings.drawing import fit_canvas, join_strokes
from pixo_ai.drawings.skeleton import follow_lines

TRACED_SIDE = 192


def trace(ink: np.ndarray) -> np.ndarray:
    """Points from a picture in which ink is light."""
    return trace_with_mask(ink)[0]


def trace_with_mask(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points, and the pixels that were taken for ink."""
    ink, level, mask = _threshold(ink)
    return trace_mask(_cut_out(ink, level, mask)), mask


def trace_mask(mask: np.ndarray) -> np.ndarray:
    """Points along the middle of a mask's lines, and around its solid areas."""
    from skimage.morphology import skeletonize

    from pixo_ai.drawings.solids import outlined, solid_parts

    lines = np.pad(skeletonize(outlined(mask, solid_parts(mask))), 1).astype(np.uint8)
    path = np.empty((3 * int(lines.sum()), 3), np.int64)
    path = path[: follow_lines(lines, path)]
    strokes = []
    for stroke in np.split(path[:, :2].astype(float), np.flatnonzero(path[:, 2]))[1:]:
        stroke[1:-1] = (stroke[:-2] + stroke[1:-1] + stroke[2:]) / 3  # takes the stairs out
        strokes.append(np.concatenate([stroke[:-1:3], stroke[-1:]]))
    return join_strokes(fit_canvas(strokes or [np.zeros((1, 2))]))


def _threshold(ink: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """The picture in even light, the level above which it is ink, and where it is."""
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
    return ink, level, mask


def _cut_out(ink: np.ndarray, level: float, mask: np.ndarray) -> np.ndarray:
    """The ink, cut out and brought to about one size, in a way that breaks no thin line."""
    from scipy import ndimage

    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    window = np.s_[max(rows[0] - 2, 0) : rows[-1] + 3, max(columns[0] - 2, 0) : columns[-1] + 3]
    scale = min(TRACED_SIDE / max(mask[window].shape), 4)
    if scale <= 2:
        return shrunk_to(mask[window], scale)
    enlarged = resized(ink[window], scale, Image.Resampling.BICUBIC)
    if len(np.unique(ink[window])) <= 2:  # without shades of grey, Otsu's level is that of the paper itself
        return ndimage.gaussian_filter(enlarged, scale / 2) > level + 0.3 * (int(ink.max()) - level)
    # Lines that lie close run together in a small picture. The valley between them is not ink.
    is_ridge = enlarged > ndimage.uniform_filter(enlarged, int(2.5 * scale) | 1) - 4
    return (enlarged > min(level, enlarged.max() - 1)) & is_ridge


def shrunk_to(mask: np.ndarray, scale: float) -> np.ndarray:
    """A mask in another size, with no line broken."""
    return resized(mask, scale, Image.Resampling.BOX) > 0


def resized(picture: np.ndarray, scale: float, method: Image.Resampling) -> np.ndarray:
    height, width = (max(round(side * scale), 1) for side in picture.shape)
    return np.asarray(Image.fromarray(picture.astype(np.float32)).resize((width, height), method))


def _even_light(ink: np.ndarray) -> np.ndarray:
    """Take away the shading of photographed paper."""
    from scipy import ndimage

    small = np.asarray(Image.fromarray(ink).resize((48, 48), Image.Resampling.BOX))
    paper = ndimage.percentile_filter(small, 15, size=13, mode="nearest")
    paper = paper.clip(None, max(paper[[0, -1]].max(), paper[:, [0, -1]].max()))  # or a solid area would go too
    ground = np.asarray(Image.fromarray(paper).resize(ink.shape[::-1], Image.Resampling.BILINEAR))
    return ink - np.minimum(ink, ground)
