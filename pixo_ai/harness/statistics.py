"""Intervals and comparisons. The games of one deal share their luck, and the matches of one run their training."""

from collections.abc import Sequence
from math import comb

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pixo_ai.core.errors import PixoError
from pixo_ai.core.intervals import ALPHA, Estimate, holm, mean_gap, mean_share, wilson

ALIKE = 1e-12  # scores that differ by less are the same


def win_rate(won: np.ndarray) -> Estimate:
    """From `[deals, seats]` wins: Wilson's interval, on as many independent games as the deals are worth.

    The spread is taken to be at least that of one imagined deal, won or lost in every seat, so that a few deals that
    happen to agree do not pass for certainty.
    """
    shares = won.mean(1)
    deals = len(won)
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


Bounds = tuple[float, float]  # the least and the most that an episode can return


def as_share(returns: np.ndarray, bounds: Bounds) -> np.ndarray:
    """On a scale of 0 to 1, the intervals of a win rate hold for a return."""
    least, most = bounds
    return ((returns - least) / (most - least)).clip(0, 1)


def as_return(shares: Estimate, bounds: Bounds) -> Estimate:
    least, most = bounds
    return Estimate(*(share * (most - least) + least for share in shares))


def _scaled_gap(gaps: np.ndarray, scale: float, alpha: float) -> tuple[Estimate, float]:
    """`mean_gap` for values of about the size `scale`."""
    if not scale:
        return Estimate(*[float(gaps[0])] * 3), 1.0
    estimate, p_value = mean_gap(gaps / scale, alpha)
    return Estimate(*(float(end * scale) for end in estimate)), p_value


def mean_return(returns: np.ndarray, bounds: Bounds | None) -> Estimate:
    """Of independent episodes: with Wilson's interval if their bounds are known, and else with Student's."""
    if bounds:
        return as_return(mean_share(as_share(returns, bounds)), bounds)
    return _scaled_gap(returns, float(np.ptp(returns)), ALPHA)[0]


def return_differences(pairs: Sequence[tuple[np.ndarray, np.ndarray, Bounds | None]]) -> list[tuple[Estimate, float]]:
    """For pairs of returns of the same episodes, with their bounds: the difference, and its p-value.

    The intervals hold all together (Bonferroni), and the p-values are corrected by Holm's method.
    """
    estimates = []
    raw = []
    for first, second, bounds in pairs:
        scale = float(np.ptp(bounds) if bounds else np.ptp(first - second) or np.ptp([first, second]))
        (gap, low, high), p_value = _scaled_gap(first - second, scale, ALPHA / len(pairs))
        estimates.append(Estimate(gap, max(low, -scale), min(high, scale)) if bounds else Estimate(gap, low, high))
        raw.append(p_value)
    return list(zip(estimates, holm(raw), strict=True))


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
    is_share = table.min() >= 0 and table.max() <= 1
    return across_runs(table.reshape(len(table), -1).mean(1), (0.0, 1.0) if is_share else None)


def across_runs(scores: np.ndarray, bounds: Bounds | None, alpha: float = ALPHA) -> Estimate:
    """The mean of a score for each run, with Student's interval, cut to any bounds of a score."""
    runs = len(scores)
    mean = float(scores.mean())
    reach = special.stdtrit(runs - 1, 1 - alpha / 2) * scores.std(ddof=1) / np.sqrt(runs) if runs > 1 else np.inf
    least, most = bounds or (-np.inf, np.inf)
    return Estimate(mean, float(max(mean - reach, least)), float(min(mean + reach, most)))


def all_episodes(estimates: Sequence[Estimate]) -> Estimate:
    """One figure from the independent episodes of several runs. Runs that agree exactly may have played the same."""
    scores, lows, highs = np.transpose(estimates)
    mean = float(scores.mean())
    if np.ptp(scores) < ALIKE:
        return Estimate(mean, float(lows.mean()), float(highs.mean()))
    down, up = (float(np.linalg.norm(ends - scores)) / len(scores) for ends in (lows, highs))
    return Estimate(mean, mean - down, mean + up)


def across_estimates(estimates: Sequence[Estimate], bounds: Bounds | None, alpha: float = ALPHA) -> Estimate:
    """`across_runs`, for runs that each have an interval over their own episodes.

    Seeds that happen to agree are no proof that more would. So it is never narrower than the luck of all their
    episodes together makes it, and where they agree exactly it is a single run's.
    """
    scores = np.array([estimate.value for estimate in estimates])
    least = all_episodes(estimates)
    if np.ptp(scores) < ALIKE:
        return least
    mean, low, high = across_runs(scores, bounds, alpha)
    return Estimate(mean, min(low, least.low), max(high, least.high))


def unpaired_gap(first: Estimate, second: Estimate, seeds: tuple[int, int], among: int) -> Estimate:
    """The difference of two figures from their 95% intervals alone, whose arms are added in quadrature.

    Welch's interval would be narrower, but it covers too seldom where three seeds meet ten.

    Args:
        first: One figure.
        second: The other.
        seeds: How many runs each is the mean of. A single run's interval is over many episodes.
        among: How many figures the two were picked from. The intervals of all their pairs hold together.
    """
    freedom = np.array([count - 1 if count > 1 else 1e9 for count in seeds])
    widening = special.stdtrit(freedom, 1 - ALPHA / 2 / max(comb(among, 2), 1)) / special.stdtrit(
        freedom, 1 - ALPHA / 2
    )
    gap = first.value - second.value
    down = float(np.linalg.norm(widening * [first.value - first.low, second.high - second.value]))
    up = float(np.linalg.norm(widening * [first.high - first.value, second.value - second.low]))
    return Estimate(gap, gap - down, gap + up)
