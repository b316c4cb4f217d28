"""95% intervals that several folders share. `docs/statistics.md` says which figure takes which."""

from math import sqrt
from typing import NamedTuple

import numpy as np

Z = 1.959964


class Estimate(NamedTuple):
    """A figure, and the ends of its 95% interval."""

    value: float
    low: float
    high: float


def wilson(rate: float, count: float, z: float = Z) -> tuple[float, float]:
    """Wilson's interval for a rate that was seen in `count` independent trials."""
    middle = rate + z * z / (2 * count)
    reach = z * sqrt(rate * (1 - rate) / count + z * z / (4 * count**2))
    low, high = (middle - reach) / (1 + z * z / count), (middle + reach) / (1 + z * z / count)
    return float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1))


def mean_share(shares: np.ndarray) -> Estimate:
    """The mean of independent values from 0 to 1, with Wilson's interval on as many trials as they are worth.

    For values that are all 0 or 1 this is Wilson's interval itself. The spread counts one imagined value of that
    kind, so that a few values that happen to agree do not pass for certainty.
    """
    shares, count = np.asarray(shares, np.float64), len(shares)
    rate = float(shares.mean())
    of_a_trial = rate * (1 - rate)
    variance = (np.square(shares - rate).sum() + of_a_trial) / (count + 1)
    return Estimate(rate, *wilson(rate, count * of_a_trial / variance if of_a_trial else count))
