"""Intervals and comparisons. The games of one deal share their luck, and the matches of one run their training."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pixo_ai.core.errors import PixoError
from pixo_ai.core.intervals import ALPHA, Estimate, wilson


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
    return Estimate(rate, *wilson(rate, shrunk * (1 - shrunk) / variance, special.stdtrit(deals - 1, 1 - ALPHA / 2)))


def variance_saved(won: np.ndarray) -> float | None:
    """The share of the win rate's variance that duplicate play removes, against as many games on separate deals."""
    apart = won.var(0, ddof=1).mean() / won.shape[1] if len(won) > 1 else 0
    return float(1 - won.mean(1).var(ddof=1) / apart) if apart else None


def interquartile_mean(scores: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    cut = scores.shape[-1] // 4
    return np.sort(scores)[..., cut : scores.shape[-1] - cut].mean(-1)


def across_seeds(scores: ArrayLike) -> Estimate:
    """The mean score of independent runs, with Student's 95% t interval.

    A run plays all its matches with one policy, so they are averaged first, and the run is the unit.

    Args:
        scores: One score for each run, or `[runs, matches]`. If all lie from 0 to 1, as win rates do, so does the
            interval. One run says nothing about the next, so its interval takes in every possible score.

    Returns:
        The named tuple `(value, low, high)`.

    Example:
        >>> mean, low, high = pixo_ai.across_seeds([0.31, 0.35, 0.33])
    """
    try:
        table = np.asarray(scores, np.float64)
    except (TypeError, ValueError):
        table = np.zeros(0)
    if table.ndim not in (1, 2) or not table.size or not np.isfinite(table).all():
        raise PixoError("across_seeds needs finite numbers: a score for each run, or an equally long list for each.")
    by_run = table.reshape(len(table), -1).mean(1)
    runs, mean, reach = len(by_run), float(by_run.mean()), np.inf
    if runs > 1:
        reach = special.stdtrit(runs - 1, 1 - ALPHA / 2) * by_run.std(ddof=1) / np.sqrt(runs)
    least, most = (0.0, 1.0) if table.min() >= 0 and table.max() <= 1 else (-np.inf, np.inf)
    return Estimate(mean, float(max(mean - reach, least)), float(min(mean + reach, most)))
