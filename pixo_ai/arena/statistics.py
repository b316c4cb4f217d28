"""Intervals and comparisons. The games of one deal share their luck, so the unit is always the deal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from pixo_ai.core.intervals import wilson

ALPHA = 0.05


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def win_rate(won: np.ndarray) -> Estimate:
    """From `[deals, seats]` wins: Wilson's interval, on as many independent games as the deals are worth.

    The spread is taken to be at least that of one imagined deal, won or lost in every seat, so that a few deals that
    happen to agree do not pass for certainty.
    """
    shares, deals = won.mean(1), len(won)
    rate = float(shares.mean())
    if deals < 2:
        return Estimate(rate, 0.0, 1.0)
    variance = max(np.square(shares - rate).sum(), (rate**2 + (1 - rate) ** 2) / 2) / (deals - 1) / deals
    shrunk = (shares.sum() + 0.5) / (deals + 1)
    low, high = wilson(rate, shrunk * (1 - shrunk) / variance, special.stdtrit(deals - 1, 1 - ALPHA / 2))
    return Estimate(rate, min(low, rate), max(high, rate))


def variance_saved(won: np.ndarray) -> float | None:
    """The share of the win rate's variance that duplicate play removes, against as many games on separate deals."""
    apart = won.var(0, ddof=1).mean() / won.shape[1] if len(won) > 1 else 0
    return float(1 - won.mean(1).var(ddof=1) / apart) if apart else None


def paired_differences(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[tuple[Estimate, float]]:
    """For pairs of `[deals, seats]` wins on the same deals: the difference, and its p-value.

    The intervals hold all together (Bonferroni), and the p-values are corrected by Holm's method.
    """
    estimates, raw = [], []
    for first, second in pairs:
        gaps, deals = first.mean(1) - second.mean(1), len(first)
        gap = float(gaps.mean())
        if deals < 2:
            estimates.append(Estimate(gap, -1.0, 1.0))
            raw.append(1.0)
            continue
        # As in `win_rate`, a least spread keeps identical results from giving an interval of no width.
        error = np.sqrt(max(np.square(gaps - gap).sum(), 0.5) / (deals - 1) / deals)
        reach = float(special.stdtrit(deals - 1, 1 - ALPHA / 2 / len(pairs)) * error)
        estimates.append(Estimate(gap, max(gap - reach, -1.0), min(gap + reach, 1.0)))
        raw.append(float(2 * special.stdtr(deals - 1, -abs(gap) / error)))
    return list(zip(estimates, holm(raw), strict=True))


def holm(p_values: Sequence[float]) -> list[float]:
    order, corrected = np.argsort(p_values), np.zeros(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1).tolist()


def interquartile_mean(scores: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    cut = scores.shape[-1] // 4
    return np.sort(scores)[..., cut : scores.shape[-1] - cut].mean(-1)


def across_seeds(scores: np.ndarray, resamples: int = 5000) -> Estimate:
    """The interquartile mean of `[runs, matches]`, with runs resampled within each match (Agarwal et al., 2021)."""
    runs, matches = scores.shape
    picks = np.random.default_rng(0).integers(runs, size=(resamples, runs, matches))
    means = interquartile_mean(scores[picks, np.arange(matches)].reshape(resamples, -1))
    low, high = np.quantile(means, [ALPHA / 2, 1 - ALPHA / 2])
    return Estimate(float(interquartile_mean(scores.ravel())), float(low), float(high))
