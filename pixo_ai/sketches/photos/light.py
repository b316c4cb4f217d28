"""Tell ink from paper however the light falls: ink is what is thin, and darker than what lies beside it."""

import numpy as np
from scipy import ndimage

WIDEST_PEN = 1 / 20  # as a share of the picture's longer side
NEIGHBOURS = np.ones((3, 3), bool)


def grey_of(colours: np.ndarray) -> np.ndarray:
    return colours @ np.array([0.299, 0.587, 0.114], np.float32)


def has_light_ink(grey: np.ndarray) -> bool:
    """A dark picture may also be paper in a shadow or on a dark desk, but then the ink is darker still."""
    height, width = grey.shape
    middle = grey[height // 4 : -height // 4, width // 4 : -width // 4]
    usual, halfway = np.median(middle[::2, ::2]), (pen_darkness(grey) - pen_darkness(-grey)) / 2
    if np.median(grey[::3, ::3]) > halfway:
        return False
    if usual > halfway:  # a small sheet, or bold light lines
        return _is_two_toned(grey) and not shrunk(grey > halfway, 1.5 * WIDEST_PEN * max(grey.shape)).any()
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
    """The share of the light that ink takes away at each pixel, which a shadow does not change."""
    paper = without_ink(np.where(inside, grey, 0), widest)
    lost = np.where(inside, paper - grey, 0)
    noise = np.median(lost[::3, ::3][inside[::3, ::3]])
    return (lost - noise).clip(0) / (paper + 8)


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


def grown(mask: np.ndarray, pixels: float) -> np.ndarray:
    return ndimage.maximum_filter(mask, 2 * round(pixels) + 1)


def shrunk(mask: np.ndarray, pixels: float) -> np.ndarray:
    """The picture's own edge counts as outside."""
    return ndimage.minimum_filter(mask, 2 * round(pixels) + 1, mode="constant", cval=False)
