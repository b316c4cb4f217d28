"""Simulated comparisons, in which the true figures are known."""

import numpy as np
import pytest

from pixo_ai.harness.statistics import mean_return, return_differences
from pixo_ai.tasks.reveal.frontier import Frontier

SHARES, COST = np.array([0, 0.5, 1]), 2.0


def simulate(rng, count):
    """A drawing is named from the share that it needs. The agent stops early on the easy ones, and gives up on some."""
    needed = rng.uniform(0, 1.25, count)
    opened = np.where(needed < 0.6, needed + 0.1, 0.3)
    return Frontier(SHARES, needed <= SHARES[:, None]), needed <= opened, opened


def test_the_intervals_cover_the_truth_95_times_in_100():
    accuracy, opened, covered = 0.48, 0.48 * 0.4 + 0.52 * 0.3, []
    truths = (accuracy - COST * opened, accuracy - COST * opened + 0.6, accuracy - 0.8 * opened, 1 - opened / 0.6)
    for seed in range(600):
        frontier, is_right, shares = simulate(np.random.default_rng(seed), 300)
        returns = is_right - COST * shares
        estimates = (
            mean_return(returns, (-COST, 1)),
            return_differences([(returns, frontier.is_right[1] - COST / 2, (-COST, 1))])[0][0],
            frontier.accuracy_gained(is_right, shares),
            frontier.share_saved(is_right, shares),
        )
        covered.append([low <= truth <= high for truth, (_, low, high) in zip(truths, estimates, strict=True)])
    assert np.mean(covered, 0) == pytest.approx(0.95, abs=0.025)


def test_a_fixed_view_gains_and_saves_nothing_and_an_accuracy_out_of_reach_has_no_saving():
    frontier, _, _ = simulate(np.random.default_rng(0), 500)
    own = frontier.is_right[1], np.full(500, 0.5)
    for value, low, high in (frontier.accuracy_gained(*own), frontier.share_saved(*own)):
        assert value == pytest.approx(0)
        assert -0.01 < low < 0 < high < 0.01
    assert frontier.share_saved(np.ones(500, bool), np.ones(500)) is None


def test_one_drawing_says_nothing_and_a_dear_region_widens_the_range():
    (gap, low, high), _ = return_differences([(np.array([1.0]), np.array([-2.0]), (-COST, 1))])[0]
    assert (gap, low, high) == (3, -3, 3)
