"""The intervals of a suite's scores. Scenarios share their deals or drawings, and so do the seeds of a method."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from pixo_ai.core.intervals import ALPHA, Estimate, wilson
from pixo_ai.harness.results import Sample
from pixo_ai.harness.statistics import Bounds, as_return

Policy = Sequence[Sample]  # one for each scenario
Method = Sequence[Policy]  # one for each seed


class Mean(NamedTuple):
    """Over scenarios, each of which counts the same."""

    value: float
    variance: float
    units: int
    step: float  # how far one episode can move it, or 0 if that is not known


def _mean(samples: Policy) -> Mean:
    """The variance is clustered: all that one deal or drawing adds to any scenario is summed before it is squared."""
    count = len(samples)
    added = [(sample.values - sample.values.mean()) / len(sample.values) / count for sample in samples]
    _, unit = np.unique(np.concatenate([sample.units for sample in samples]), return_inverse=True)
    by_unit = np.bincount(unit, np.concatenate(added))
    units = len(by_unit)
    step = 0.0
    if _bounds(samples):
        step = float(np.max([np.ptp(sample.bounds or 0) / len(sample.values) for sample in samples])) / count
    # The spread of half an imagined episode keeps a few that happen to agree from passing for certainty.
    variance = (np.square(by_unit).sum() + step**2 / 2) * units / max(units - 1, 1)
    return Mean(score_of(samples), float(variance), units, step)


def score_of(samples: Policy) -> float:
    return float(np.mean([sample.values.mean() for sample in samples]))


def _bounds(samples: Policy) -> Bounds | None:
    known = [sample.bounds for sample in samples if sample.bounds]
    if len(known) < len(samples):
        return None
    least, most = np.mean(known, 0).tolist()
    return least, most


def _quantile(count: int, alpha: float) -> float:
    return float(special.stdtrit(max(count - 1, 1), 1 - alpha / 2))


def _over_episodes(samples: Policy) -> Estimate:
    """Wilson's interval on as many trials as the episodes are worth, or Student's if their bounds are not known."""
    mean = _mean(samples)
    quantile = _quantile(mean.units, ALPHA)
    bounds = _bounds(samples)
    if not bounds:
        reach = quantile * sqrt(mean.variance)
        return Estimate(mean.value, mean.value - reach, mean.value + reach)
    width = bounds[1] - bounds[0]
    share = float(np.clip((mean.value - bounds[0]) / width, 0, 1))
    half_step = mean.step / width / 2
    shrunk = (share + half_step) / (1 + 2 * half_step)
    trials = shrunk * (1 - shrunk) * width**2 / mean.variance
    _, low, high = as_return(Estimate(share, *wilson(share, trials, quantile)), bounds)
    return Estimate(mean.value, min(low, mean.value), max(high, mean.value))


def _averaged(method: Method) -> list[Sample]:
    """Each episode's mean over the seeds."""
    return [
        alike[0]._replace(values=np.mean([sample.values for sample in alike], 0)) for alike in zip(*method, strict=True)
    ]


def _reach_over_seeds(method: Method, alpha: float) -> float:
    seeds = len(method)
    if seeds == 1:
        return 0.0
    return _quantile(seeds, alpha) * float(np.std([score_of(policy) for policy in method], ddof=1)) / sqrt(seeds)


def suite_score(method: Method) -> Estimate:
    """Of one policy, with an interval over episodes, or of several seeds, with an interval over both.

    All seeds meet the same episodes, so their spread misses the luck that they share. The two are added in quadrature.
    """
    value, low, high = _over_episodes(_averaged(method))
    reach = _reach_over_seeds(method, ALPHA)
    least, most = _bounds(method[0]) or (-np.inf, np.inf)
    low = max(value - hypot(value - low, reach), min(least, value))
    high = min(value + hypot(high - value, reach), max(most, value))
    return Estimate(value, low, high)


def suite_difference(first: Method, second: Method, alpha: float = ALPHA) -> Estimate:
    """The first's score less the second's, paired by episode. Two methods' seeds are taken to be independent."""
    pairs = zip(_averaged(first), _averaged(second), strict=True)
    gap = _mean([one._replace(values=one.values - other.values) for one, other in pairs])
    over_episodes = _quantile(gap.units, alpha) * sqrt(gap.variance)
    reach = hypot(over_episodes, _reach_over_seeds(first, alpha), _reach_over_seeds(second, alpha))
    return Estimate(gap.value, gap.value - reach, gap.value + reach)
