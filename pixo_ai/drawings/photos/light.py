"""Tell ink from paper however the light falls: a line is thin, and an area has lighter paper all round it."""

import numpy as np
from scipy import ndimage
from skimage.morphology import reconstruction

WIDEST_PEN = 1 / 20  # as a share of the picture's longer side
NARROWEST_SHADOW = 1 / 6
COARSE = 4  # broad areas are looked for in a picture this many times smaller
NEIGHBOURS = np.ones((3, 3), bool)


def grey_of(colours: np.ndarray) -> np.ndarray:
    return colours @ np.array([0.299, 0.587, 0.114], np.float32)


def has_light_ink(colours: np.ndarray) -> bool:
    """A dark picture may also be paper in a shadow or on a dark desk, but then the ink is darker still."""
    height, width, _ = colours.shape
    window = np.s_[height // 4 : -height // 4, width // 4 : -width // 4]
    # Yellow is as light as dim paper, except in blue. So the colour in which the drawing shows most decides.
    steps = np.square(colours[window][4::2, 4::2] - colours[window][:-4:2, :-4:2]).sum((0, 1))
    grey = colours[..., steps.argmax()] if steps.max() > 4 * steps.min() else grey_of(colours)
    middle = grey[window]
    usual, halfway = np.median(middle[::2, ::2]), (pen_darkness(grey) - pen_darkness(-grey)) / 2
    if np.median(grey[::3, ::3]) > halfway:
        return False
    if usual > halfway:  # a small sheet, or bold light lines
        return _is_two_toned(grey) and not shrunk(grey > halfway, 1.5 * WIDEST_PEN * max(grey.shape)).any()
    if pen_darkness(middle) - usual < 12 and usual + pen_darkness(-middle) < 12:  # a large filled shape
        return bool(usual > np.median(grey[[0, -1]]))
    # Thin lines skew a picture's fine detail to their own side. An edge skews it to neither.
    detail = grey - ndimage.uniform_filter(grey, max(grey.shape) // 40 | 1)
    return bool(usual + pen_darkness(-middle) < 12 or (detail * detail * detail).sum() > 0)


def _is_two_toned(grey: np.ndarray) -> bool:
    low, high = -pen_darkness(-grey), pen_darkness(grey)
    is_between = np.abs(grey - (low + high) / 2) < 0.4 * (high - low)
    return not shrunk(is_between, 2).any()


def is_clean(grey: np.ndarray) -> bool:
    """Whether a picture is one ink on even paper, with no side that is dark all along, as a desk would be."""
    is_ink = grey < (pen_darkness(grey) - pen_darkness(-grey)) / 2
    margin = min(grey.shape) // 6
    depth = 4 + int(1.5 * pen_width(is_ink[margin:-margin, margin:-margin]))
    sides = (is_ink[:depth], is_ink[-depth:], is_ink[:, :depth].T, is_ink[:, -depth:].T)
    return _is_two_toned(grey) and max(band.all(0).mean() for band in sides) < 0.8


def without_ink(picture: np.ndarray, widest: float | None = None) -> np.ndarray:
    """The picture with every dark line painted out. Edges stay where they are."""
    size = int(widest or WIDEST_PEN * max(picture.shape)) | 1
    return ndimage.grey_closing(picture, (size, size, 1)[: picture.ndim])


def darkness(grey: np.ndarray, inside: np.ndarray, widest: float | None = None) -> np.ndarray:
    """The share of the light that a line takes away at each pixel, which a shadow does not change."""
    return share_lost(grey, without_ink(np.where(inside, grey, 0), widest), inside)


def share_lost(picture: np.ndarray, ground: np.ndarray, inside: np.ndarray) -> np.ndarray:
    lost = np.where(inside, ground - picture, 0)
    noise = np.median(lost[::3, ::3][inside[::3, ::3]])
    return (lost - noise).clip(0) / (ground + 8)


def paper_under(ground: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """From RGB `without_ink`, paint out the broad areas too. One that comes in from the edge is a shadow, and stays."""
    small, grey = ground[::COARSE, ::COARSE], grey_of(ground[::COARSE, ::COARSE])[..., None]
    margin = (inside & ~shrunk(inside, 2 * WIDEST_PEN * max(inside.shape)))[::COARSE, ::COARSE]
    tint = np.median((small / (grey + 1))[margin], axis=0)
    small = np.minimum(small, tint * grey)  # or a pen that is lighter in one colour would make all within it an area
    start = np.where(shrunk(inside, COARSE)[::COARSE, ::COARSE, None], small.max(), small)
    for edge in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):  # which a broad line may just touch
        start[edge] = ndimage.grey_closing(small[edge], (int(NARROWEST_SHADOW * max(small.shape)), 1))
    filled = np.dstack([reconstruction(start[..., one], small[..., one], "erosion") for one in range(3)])
    filled = ndimage.minimum_filter(filled, (3, 3, 1))  # or a shadow's edge would move, and leave a line
    return np.maximum(filled.repeat(COARSE, 0).repeat(COARSE, 1)[: len(ground), : ground.shape[1]], ground)


def texture_of(dark: np.ndarray, inside: np.ndarray) -> float:
    """The darkness that is found all over a sheet, from its grain, its print or the camera's noise."""
    side = max(dark.shape) // 12
    darkest = grown(dark[::2, ::2], side / 4)[shrunk(inside[::2, ::2], 2)]
    return float(np.quantile(darkest, 0.2)) if darkest.size else 0.0


def pen_darkness(dark: np.ndarray) -> float:
    """How dark the pen is: the darkness that a line half as long as the picture reaches."""
    count = max(dark.shape) // 2
    return float(np.partition(dark.ravel(), -count)[-count])


def pen_width(mask: np.ndarray) -> float:
    edges = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    return 2.4 * int(np.count_nonzero(mask)) / max(int(edges), 1)


def blots_with(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The connected parts of a mask that hold a seed."""
    blots, count = ndimage.label(mask, NEIGHBOURS)
    is_kept = np.zeros(count + 1, bool)
    is_kept[blots[seeds & mask]] = True
    return is_kept[blots]


def long_blots(mask: np.ndarray, pixels: float) -> np.ndarray:
    """The connected parts of a mask that are wider or higher than this."""
    blots, _ = ndimage.label(mask, NEIGHBOURS)
    lengths = [max(blots[window].shape) for window in ndimage.find_objects(blots)]
    return np.asarray((np.array([0, *lengths]) > pixels)[blots])


def grown(mask: np.ndarray, pixels: float) -> np.ndarray:
    return ndimage.maximum_filter(mask, 2 * round(pixels) + 1)


def shrunk(mask: np.ndarray, pixels: float) -> np.ndarray:
    """The picture's own edge counts as outside."""
    return ndimage.minimum_filter(mask, 2 * round(pixels) + 1, mode="constant", cval=False)
