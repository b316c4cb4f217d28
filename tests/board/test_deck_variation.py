import numpy as np
import pytest

from scripts.deck_variation import deck_deviation, wins_by_deck


def test_the_luck_of_the_deals_is_taken_out_of_the_spread_between_decks():
    rng = np.random.default_rng(0)
    value, low, high = deck_deviation(rng.binomial(4, rng.normal(0.4, 0.01, (400, 1)), (400, 500)) / 4)
    assert low < 0.01 < high
    assert value == pytest.approx(0.01, abs=0.002)  # with the luck left in, it would be 0.015


def test_decks_are_drawn_for_seats_with_different_eyes():
    wins = wins_by_deck("greedy@weak", "greedy", decks=2, games=200, per_word=1)
    assert wins.shape == (2, 50)
    assert 0 < wins.mean() < 0.15
