import numpy as np
import pytest

from pixo_ai import Action, watch
from pixo_ai.agents.scripted.baselines import Threshold
from pixo_ai.game.state import Phase


class Counted(Threshold):
    """Its count is the class's, so that it takes in every copy."""

    chances = 0

    def act(self, decisions):
        can_guess = decisions.mask[:, Action.GUESS : Action.PASS].any(1)
        Counted.chances += int(np.sum(can_guess * decisions["phase"][:, Phase.GUESS]))
        return super().act(decisions)


@pytest.mark.parametrize("settings", [{}, {"eyes": ["sharp", "weak"] * 2}, {"workers": 2}], ids=str)
def test_every_chance_to_guess_is_noted(settings):
    Counted.chances = 0
    guesses = watch(Counted(0.4), "greedy", 40, split="play_val", **settings).guesses
    assert len(guesses) == Counted.chances > 400
    assert np.array_equal(guesses["did"], guesses["confidence"] > 0.4)
