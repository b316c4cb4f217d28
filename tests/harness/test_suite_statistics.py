"""How often a suite's intervals cover the truth, in simulations whose scenarios and seeds share their luck."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from pixo_ai.harness.results import Sample
from pixo_ai.harness.suite_statistics import suite_difference, suite_score

TRIALS = 400
PLAYERS = np.array([3.0, 4.0, 4.0, 6.0])
COUNTS = (120, 120, 60, 90)


def method(rng, luck, rate, shared, seeds=1, spread=0.0):
    """An episode is won if a normal draw is low enough. The share `shared` of its variance is its deal's `luck`."""
    policies = []
    for skill in ndtri(rate) + spread * rng.normal(size=seeds):
        policy = []
        for players, count in zip(PLAYERS, COUNTS, strict=True):
            draws = np.sqrt(shared) * luck[:count] + np.sqrt(1 - shared) * rng.normal(size=count)
            policy.append(Sample(players * (draws < skill), np.arange(count), (0.0, players)))
        policies.append(policy)
    return policies


def truth(rate, spread=0.0):
    return PLAYERS.mean() * ndtr(ndtri(rate) / np.hypot(1, spread))


def coverage(estimate, true):
    rng = np.random.default_rng(0)
    found = np.array([estimate(rng, rng.normal(size=max(COUNTS))) for _ in range(TRIALS)])
    return np.mean((found[:, 1] <= true) & (true <= found[:, 2]))


@pytest.mark.parametrize(("rate", "shared"), [(0.3, 0.0), (0.3, 0.9), (0.01, 0.0), (0.98, 0.5)])
def test_one_policys_interval_covers_however_much_luck_its_scenarios_share(rate, shared):
    assert 0.925 <= coverage(lambda rng, luck: suite_score(method(rng, luck, rate, shared)), truth(rate)) <= 0.985


@pytest.mark.parametrize(("seeds", "spread", "shared"), [(3, 0.3, 0.0), (5, 0.3, 0.5), (5, 0.01, 0.99), (5, 0.0, 0.0)])
def test_a_methods_interval_covers_whether_seeds_or_episodes_vary_more(seeds, spread, shared):
    def estimate(rng, luck):
        return suite_score(method(rng, luck, 0.3, shared, seeds, spread))

    assert 0.925 <= coverage(estimate, truth(0.3, spread)) <= (0.985 if spread else 1)


@pytest.mark.parametrize(("seeds", "spread", "shared"), [(1, 0.0, 0.0), (1, 0.0, 0.9), (4, 0.3, 0.5)])
def test_a_paired_difference_covers(seeds, spread, shared):
    def estimate(rng, luck):
        return suite_difference(method(rng, luck, 0.35, shared, seeds, spread), method(rng, luck, 0.3, shared))

    assert 0.925 <= coverage(estimate, truth(0.35, spread) - truth(0.3)) <= 0.985


def test_unbounded_returns_get_students_interval():
    def estimate(rng, luck):
        return suite_score([[Sample(mean + luck + rng.normal(size=120), np.arange(120), None) for mean in (5, 9)]])

    assert 0.925 <= coverage(estimate, 7) <= 0.975


def test_episodes_that_all_agree_do_not_pass_for_certainty():
    lost = [[Sample(np.zeros(100), np.arange(100), (0.0, 4.0))]]
    value, low, high = suite_score(lost * 3)
    assert value == low == 0
    assert high > 4 * 3 / 100  # the rule of three
    assert suite_difference(lost, lost).high > 0
