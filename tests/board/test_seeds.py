import numpy as np
import pytest

from pixo_ai import PixoError
from pixo_ai.core.intervals import mean_share, wilson
from pixo_ai.harness.statistics import across_seeds

EXPERIMENTS, GAMES = 2000, 2000
RATES = np.array([0.45, 0.3, 0.28, 0.6])


@pytest.mark.parametrize("seeds", [3, 5, 10])
@pytest.mark.parametrize(("fields", "correlation"), [(1, 0), (4, 0), (4, 0.5), (4, 0.9)])
def test_an_interval_over_seeds_covers_95_percent_however_its_fields_go_together(seeds, fields, correlation):
    rng = np.random.default_rng([seeds, fields])
    shared, own = rng.normal(size=(EXPERIMENTS, seeds, 1)), rng.normal(size=(EXPERIMENTS, seeds, fields))
    strength = RATES[:fields] + 0.03 * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own)
    intervals = map(across_seeds, rng.binomial(GAMES, strength) / GAMES)
    assert 0.93 < np.mean([low <= RATES[:fields].mean() <= high for _, low, high in intervals]) < 0.97


def test_an_interval_over_seeds_by_hand():
    # The runs' means are 0.3, 0.4 and 0.5, and Student's t with two degrees of freedom is 4.303.
    reach = 4.303 * 0.1 / 3**0.5
    assert across_seeds([[0.1, 0.5], [0.3, 0.5], [0.2, 0.8]]) == pytest.approx(
        (0.4, 0.4 - reach, 0.4 + reach), abs=1e-4
    )
    assert across_seeds([-30, -40, -50]) == pytest.approx((-40, -64.84, -15.16), abs=0.01)
    assert across_seeds([0.9, 0.99, 1]).high == 1
    assert across_seeds([0.3]) == (0.3, 0, 1)


@pytest.mark.parametrize("scores", [[], [[]], 0.3, [0.3, float("nan")], [[0.1], [0.2, 0.3]], ["a"]], ids=str)
def test_what_is_no_table_of_scores_is_refused(scores):
    with pytest.raises(PixoError, match="a score for each run"):
        across_seeds(scores)


@pytest.mark.parametrize("right", [0, 3, 19, 20])
def test_a_mean_of_hits_and_misses_has_wilsons_interval(right):
    assert mean_share(np.arange(20) < right) == pytest.approx((right / 20, *wilson(right / 20, 20)))


@pytest.mark.parametrize(("drawings", "rate"), [(30, 0.35), (30, 0.9), (300, 0.35), (300, 0.97)])
def test_a_mean_over_the_views_of_drawings_covers_95_percent(drawings, rate):
    rng = np.random.default_rng(drawings)
    ease = rng.beta(2 * rate, 2 * (1 - rate), (EXPERIMENTS, drawings))
    intervals = list(map(mean_share, rng.binomial(4, ease) / 4))
    assert 0.93 < np.mean([low <= rate <= high for _, low, high in intervals]) < 0.98
    assert max(high for *_, high in intervals) <= 1
