"""What is coloured in becomes lines: its outline, the borders between its colours, and what is drawn on it."""

import numpy as np
from scipy import ndimage

from pixo_ai.drawings.photos.light import blots_with, grey_of, long_blots, pen_width, without_ink
from pixo_ai.drawings.solids import SOLID_CORE, opened, outlined, solid_parts

# As shares of the drawing's longer side.
WIDEST_GAP = 0.04  # between the lines of a scribble
NARROWEST_SCRIBBLE = 0.14
BLUR, SHORTEST_LINE, WIDEST_LINE = 0.012, 0.08, 0.05
HUE_CHANGE = 0.22  # across a border
DARKER = 0.2  # than the colour that a line is drawn on


def coloured_in(ink: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The areas that are solid or scribbled over. The thinner the pen, the smaller they may be."""
    side, margin = max(ink.shape), max(ink.shape) // 10 + 1
    paper = opened(np.pad(~marked, margin, constant_values=True), WIDEST_GAP * side)[margin:-margin, margin:-margin]
    return solid_parts(~paper, np.clip(4 * pen_width(ink) / side, NARROWEST_SCRIBBLE, SOLID_CORE))


def as_lines(ink: np.ndarray, marked: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """A mask of lines alone.

    Args:
        ink: A mask, cut close around a drawing.
        marked: The same, with all that is paler than the ink beside it.
        colours: RGB in the same size, as shares of the paper's light.
    """
    side, solid = max(ink.shape), coloured_in(ink, marked)
    if not solid.any():
        return ink
    holes = ndimage.binary_fill_holes(solid) & ~solid
    solid |= holes & ~blots_with(holes, opened(holes, 2 * WIDEST_GAP * side))  # which a crayon has only missed
    within = ndimage.binary_erosion(solid, iterations=round(1.5 * BLUR * side) + 1)
    inner = (_borders(marked, colours) | _dark_lines(colours)) & within
    inner = ndimage.binary_dilation(long_blots(inner, SHORTEST_LINE * side))
    lines = outlined(ink, solid) | inner
    return lines | solid & ~opened(~lines, 0.7 * WIDEST_GAP * side)  # both sides of a line are one line


def _borders(ink: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Where the hue changes. How hard a crayon was pressed does not change it."""
    blur = BLUR * max(ink.shape)
    taken = ndimage.gaussian_filter((1 - colours).clip(0) * ink[..., None], (blur, blur, 0))
    hue = taken / (np.linalg.norm(taken, axis=2, keepdims=True) + 0.01)
    down, across = np.gradient(hue, axis=(0, 1))
    change = 2.5 * blur * np.sqrt((down**2 + across**2).sum(2))
    return (change > HUE_CHANGE) & (change > 0.8 * ndimage.maximum_filter(change, round(2 * blur) | 1))


def _dark_lines(colours: np.ndarray) -> np.ndarray:
    """The paper that shows through a scribble is painted out first, so that a scribble's own lines do not count."""
    side = max(colours.shape)
    grey = ndimage.grey_opening(grey_of(colours), round(WIDEST_GAP * side) | 1)
    ground = without_ink(grey, WIDEST_LINE * side)
    return ground - grey > DARKER * (ground + 0.1)
