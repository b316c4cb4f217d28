"""How far apart drawings are, by their ink alone. No eyes take part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import PAPER, render

SIDE = 48


class Ink(NamedTuple):
    """Both are `[drawings, pixels]`."""

    share: np.ndarray  # of the drawing's ink, in each pixel
    reach: np.ndarray  # from each pixel to the drawing's nearest ink, as a share of the sheet's side

    @classmethod
    def of(cls, drawings: Sequence[np.ndarray]) -> "Ink":
        is_paper = render(*pack_together(list(drawings)), SIDE) > PAPER * 0.6
        reach = np.array([distance_transform_edt(sheet) for sheet in is_paper], np.float32) / SIDE
        ink = (~is_paper).reshape(len(drawings), -1).astype(np.float32)
        return cls(ink / np.maximum(ink.sum(1, keepdims=True), 1), reach.reshape(ink.shape))


def distances(some: Ink, others: Ink) -> np.ndarray:
    """The chamfer distance of each pair: how far the ink of one is from that of the other, on average, both ways."""
    return (some.share @ others.reach.T + some.reach @ others.share.T) / 2


def variety(drawings: Ink) -> float:
    """The mean distance between two different ones of these drawings."""
    count = len(drawings.share)
    return float(distances(drawings, drawings).sum() / (count * (count - 1)))


def nearest(drawings: Ink, others: Ink) -> np.ndarray:
    return distances(drawings, others).min(1)
