"""An agent against the best fixed views, with intervals whose unit is the drawing."""

from typing import NamedTuple

import numpy as np

from pixo_ai.core.intervals import Estimate, mean_gap


class Frontier(NamedTuple):
    """Fixed views of growing share. Between two of them lies a coin that picks one or the other for each drawing.

    An agent's point and this curve both come from the same drawings, so the intervals are the delta method's: each
    drawing counts by how far it moves the point and the curve together.
    """

    shares: np.ndarray  # [views]
    is_right: np.ndarray  # [views, drawings]

    def _segment(self, place: int, share: float) -> tuple[np.ndarray, float]:
        """Each drawing's chance of being named at a share, and the curve's slope, on the line from `place` onward."""
        low, high = self.is_right[place : place + 2].astype(np.float64)
        width = self.shares[place + 1] - self.shares[place]
        return low + (high - low) * (share - self.shares[place]) / width, float((high - low).mean() / width)

    def accuracy_gained(self, is_right: np.ndarray, opened: np.ndarray) -> Estimate:
        """Over the curve, at the agent's own mean share. Past its last view the curve is level."""
        share = float(opened.mean())
        slope = 0.0
        theirs = self.is_right[-1].astype(np.float64)
        if share < self.shares[-1]:
            theirs, slope = self._segment(int(np.searchsorted(self.shares, share, "right")) - 1, share)
        gain, low, high = mean_gap(is_right - theirs - slope * (opened - share))[0]
        return Estimate(gain, max(low, -1.0), min(high, 1.0))

    def share_saved(self, is_right: np.ndarray, opened: np.ndarray) -> Estimate | None:
        """The part of what the curve uncovers for the same accuracy that the agent does without, if it gets there."""
        accuracy = is_right.mean()
        accuracies = self.is_right.mean(1)
        if not accuracies[0] < accuracy <= accuracies.max() or len(is_right) < 2:
            return None
        place = int((accuracies >= accuracy).argmax()) - 1
        needed = float(np.interp(accuracy, accuracies[place : place + 2], self.shares[place : place + 2]))
        theirs, slope = self._segment(place, needed)
        ratios = (opened - opened.mean() * (is_right - theirs) / (slope * needed)) / needed
        saved, low, high = mean_gap(1 - ratios)[0]
        return Estimate(saved, low, min(high, 1.0))
