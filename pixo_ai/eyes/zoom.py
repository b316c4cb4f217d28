"""Find small drawings among the ink that a view shows, and enlarge them to fill a sheet.

A drawing that fills its sheet runs on behind the closed doors. So ink that stops short of them is taken for all of a
drawing: of the views of full-size drawings, under one in a hundred is mistaken for that. Nothing here depends on a
quadrant that the view hides.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import grid_sample

from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.render import FILL, PAPER, PEN

# The longer side of a drawing's bounding box, as a share of the sheet's.
SMALLEST = 0.12
LARGEST = 0.8
SMALLEST_OF_SEVERAL = 0.25  # smaller marks in several quadrants are more likely the parts of one drawing
MARGIN_ERROR = 0.01  # about a pixel
RING = 8  # points
THINNING = 0.7  # the share of a line's excess width that is eroded. The rest goes when its edges are sharpened
FADING = 0.25  # a thinned line is paler, by about this power of its drawing's scale
LEFT, TOP, RIGHT, BOTTOM = range(4)
IS_OPEN = QUADRANTS.open_in(np.arange(VIEWS))  # [views, doors]
LONE_VIEWS = 1 << np.arange(DOORS)


class VisibleInk(NamedTuple):
    """What each of the 16 views shows of some sheets."""

    boxes: np.ndarray  # [sheets, views, 4]: the ink's bounding box, in shares of the sheet's side
    close_ups: np.ndarray  # bool [sheets, views, views]: the views whose ink is enlarged, to read a view

    @property
    def extent(self) -> np.ndarray:
        """`[sheets, views]`: the longer side of the box, or 0 where there is no ink."""
        return _extent(self.boxes)

    @property
    def seams(self) -> np.ndarray:
        """`[sheets, views]`: how many of the two lines between the quadrants the box ends on."""
        return (self.boxes == 0.5).sum(-1)

    @property
    def reaches_margin(self) -> np.ndarray:
        """`[sheets, views]`: whether the ink ends where that of a drawing which fills its sheet does."""
        reach = np.maximum(0.5 - self.boxes[..., [LEFT, TOP]], self.boxes[..., [RIGHT, BOTTOM]] - 0.5).max(-1)
        return np.abs(reach - (FILL + PEN) / 2) < MARGIN_ERROR


def _extent(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., [RIGHT, BOTTOM]] - boxes[..., [LEFT, TOP]]).max(-1).clip(0)


def _quadrant_boxes(sheets: np.ndarray) -> np.ndarray:
    """`[sheets, doors, 4]`. A blank quadrant's box is inside out, so that it adds nothing to another."""
    size = sheets.shape[-1]
    half = size // 2
    boxes = np.empty((len(sheets), DOORS, 4))
    for door in range(DOORS):
        top = door // 2 * half
        left = door % 2 * half
        is_ink = sheets[:, top : top + half, left : left + half] < PAPER // 2
        is_blank = ~is_ink.any((1, 2))
        for start, end, corner, axis in ((LEFT, RIGHT, left, 1), (TOP, BOTTOM, top, 2)):
            is_inked = np.asarray(is_ink.any(axis))
            boxes[:, door, start] = np.where(is_blank, size, corner + is_inked.argmax(1))
            boxes[:, door, end] = np.where(is_blank, 0, corner + half - is_inked[:, ::-1].argmax(1))
    return boxes / size


def _runs_behind_a_door(boxes: np.ndarray) -> np.ndarray:
    """`[sheets, views]`: whether the ink of an open quadrant touches a closed one."""
    is_cut = np.zeros((len(boxes), VIEWS), bool)
    for door in range(DOORS):
        beside = door ^ 1
        across = door ^ 2
        for neighbour, side in ((beside, LEFT if door % 2 else RIGHT), (across, TOP if door // 2 else BOTTOM)):
            is_cut |= (boxes[:, door, side, None] == 0.5) & IS_OPEN[:, door] & ~IS_OPEN[:, neighbour]
    return is_cut


def visible_ink(sheets: np.ndarray) -> VisibleInk:
    """Survey uncovered sheets. A view shows one small drawing, or one in each of several quadrants, or neither."""
    quadrants = _quadrant_boxes(sheets)
    shown = np.where(IS_OPEN[..., None], quadrants[:, None], [1, 1, 0, 0])
    boxes = np.concatenate([shown[..., [LEFT, TOP]].min(2), shown[..., [RIGHT, BOTTOM]].max(2)], -1)
    extent = _extent(boxes)
    is_small = (extent >= SMALLEST) & (extent <= LARGEST) & ~_runs_behind_a_door(quadrants)

    is_inked = IS_OPEN & (extent[:, None, LONE_VIEWS] > 0)  # [sheets, views, doors]
    stands_alone = (is_small & (extent >= SMALLEST_OF_SEVERAL))[:, None, LONE_VIEWS]
    shows_several = (is_inked.sum(-1) > 1) & (stands_alone | ~is_inked).all(-1)
    # Blank quadrants are left out, so that views which show the same ink share a close-up.
    close_ups = (is_small & ~shows_several)[..., None] & ((is_inked @ LONE_VIEWS)[..., None] == np.arange(VIEWS))
    close_ups[..., LONE_VIEWS] |= shows_several[..., None] & is_inked
    return VisibleInk(boxes, close_ups)


def halved(sheets: np.ndarray) -> np.ndarray:
    """Sheets of half the side. No pixel is made of two quadrants."""
    rows = sheets[:, ::2].astype(np.uint16) + sheets[:, 1::2]
    return ((rows[..., ::2] + rows[..., 1::2] + 2) // 4).astype(np.uint8)


def enlarged(sheets: np.ndarray, views: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Sheets of half the side, on which the ink of a view lies as if it had been dealt: centred, and with our pen.

    Args:
        sheets: Uncovered, `[n, size, size]`.
        views: One for each.
        boxes: `[n, 4]`, of the ink that it shows.
    """
    size = sheets.shape[-1]
    is_shown = np.tensordot(IS_OPEN[views], QUADRANTS.masks(size), 1)
    ink = torch.tensor(is_shown * (1 - sheets / np.float32(PAPER)))[:, None]
    # grid_sample counts from -1 to 1 across a sheet.
    middle = torch.tensor(boxes[:, [LEFT, TOP]] + boxes[:, [RIGHT, BOTTOM]] - 1, dtype=torch.float32)[:, None, None]
    window = torch.tensor((_extent(boxes) - PEN) / FILL, dtype=torch.float32)[:, None, None, None]
    steps = (2 * torch.arange(size // 2) + 1) / (size // 2) - 1
    places = middle + window * torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)

    # A small drawing was made with the same pen as a large one, so its enlarged lines are too thick, and blurred.
    lines = _eroded(ink, places, THINNING * PEN * (1 - window)) ** (1 / window)
    # Lines that ran together make a blot, of which only the outline is known to be the pen's path.
    inside_blots = _eroded(ink, places, PEN * (1 + 2 * window))
    darkness = ((lines - inside_blots) / window**FADING).clamp(0, 1)
    return (PAPER * (1 - darkness[:, 0])).round().byte().numpy()


def _eroded(ink: Tensor, places: Tensor, radius: Tensor) -> Tensor:
    """The least ink at each of some places, and on a ring around it."""
    least = grid_sample(ink, places, align_corners=False)
    for point in range(RING):
        angle = 2 * math.pi * point / RING
        offset = radius * torch.tensor([math.cos(angle), math.sin(angle)])
        least = torch.minimum(least, grid_sample(ink, places + offset, align_corners=False))
    return least
