"""95% intervals that several folders share. `docs/statistics.md` says which figure takes which."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

ALPHA, Z = 0.05, 1.959964


class Estimate(NamedTuple):
    """A figure, and the ends of its 95% interval."""

    value: float
    low: float
    high: float


def wilson(rate: float, count: float, z: float = Z) -> tuple[float, float]:
    """Wilson's interval for a rate that was seen in `count` independent trials."""
    middle = rate + z * z / (2 * count)
    reach = z * sqrt(rate * (1 - rate) / count + z * z / (4 * count**2))
    low = (middle - reach) / (1 + z * z / count)
    high = (middle + reach) / (1 + z * z / count)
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


def mean_gap(gaps: np.ndarray, alpha: float = ALPHA) -> tuple[Estimate, float]:
    """The mean of independent differences, of about the size of a win, with Student's interval and its p-value."""
    from scipy import special  # it takes longer to import than most commands run

    gap = float(gaps.mean())
    count = len(gaps)
    if count < 2:
        return Estimate(gap, -np.inf, np.inf), 1.0
    # As in `win_rate`, a least spread keeps identical results from giving an interval of no width.
    error = np.sqrt(max(np.square(gaps - gap).sum(), 0.5) / (count - 1) / count)
    reach = float(special.stdtrit(count - 1, 1 - alpha / 2) * error)
    return Estimate(gap, gap - reach, gap + reach), float(2 * special.stdtr(count - 1, -abs(gap) / error))


def paired_differences(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[tuple[Estimate, float]]:
    """For pairs of `[deals, seats]` wins on the same deals: the difference, and its p-value.

    The intervals hold all together (Bonferroni), and the p-values are corrected by Holm's method.
    """
    estimates = []
    raw = []
    for first, second in pairs:
        (gap, low, high), p_value = mean_gap(first.mean(1) - second.mean(1), ALPHA / len(pairs))
        estimates.append(Estimate(gap, max(low, -1.0), min(high, 1.0)))
        raw.append(p_value)
    return list(zip(estimates, holm(raw), strict=True))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    corrected = np.zeros(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1).tolist()
