import numpy as np
import pytest
from scipy import special

from pixo_ai.core.intervals import wilson
from pixo_ai.play.reports.statistics import crossed_accuracy

# Participants, drawings, the mean and the spreads of skill and of ease on a probit scale, and the share who stop early.
STUDIES = [
    (5, 20, 0.0, 0.5, 1.0, 0.0),
    (10, 20, -1.3, 0.4, 1.0, 0.0),
    (10, 20, 1.5, 0.7, 0.7, 0.0),
    (10, 60, 0.0, 1.0, 0.3, 0.0),
    (30, 8, 0.0, 0.5, 1.0, 0.0),
    (30, 20, -0.5, 0.5, 1.0, 0.4),
    (200, 20, 0.0, 0.1, 1.2, 0.0),
]


def coverage(participants, drawings, mean, skill, ease, stopping, studies):
    rng, covered = np.random.default_rng(0), 0
    truth = special.ndtr(mean / np.sqrt(1 + skill**2 + ease**2))
    for _ in range(studies):
        chances = special.ndtr(rng.normal(mean, skill, (participants, 1)) + rng.normal(0, ease, drawings))
        right = (rng.random(chances.shape) < chances).astype(float)
        for row in right[1:][: round(stopping * participants)]:
            row[rng.integers(1, drawings) :] = np.nan
        _, low, high = crossed_accuracy(right)
        covered += low <= truth <= high
    return covered / studies


@pytest.mark.parametrize("study", STUDIES, ids=str)
def test_the_interval_covers_other_participants_and_other_drawings(study):
    assert 0.93 <= coverage(*study, studies=2000) <= 0.97


def test_with_no_answer_missing_the_variance_is_that_of_the_analysis_of_variance():
    right = np.array([[1, 1, 1, 1], [1, 1, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]], float)
    # The mean squares are 5/6 for participants, 1/6 for drawings and 1/9 for the residual.
    variance = (5 / 6 + 1 / 6 - 1 / 9) / 16
    low, high = wilson(0.5, 0.25 / variance, special.stdtrit(variance**2 * 3 / ((1 / 96) ** 2 + (5 / 96) ** 2), 0.975))
    assert crossed_accuracy(right) == pytest.approx((0.5, low, high))


def test_one_participant_or_a_few_who_agree_give_no_certainty():
    assert crossed_accuracy(np.array([[1.0, 0, 1, 1]])) == (0.75, 0, 1)
    rate, low, high = crossed_accuracy(np.ones((5, 20)))
    assert rate == high == 1
    assert low < 0.6
