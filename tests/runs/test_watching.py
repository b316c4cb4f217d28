import numpy as np
import pytest

from pixo_ai import Action, watch
from pixo_ai.tasks.board.agents.scripted.baselines import Threshold
from pixo_ai.tasks.board.game.state import Phase


class Counted(Threshold):
    """Its chances are the class's, so that they take in every copy."""

    chances = set()

    def act(self, decisions):
        can_guess = decisions.mask[:, Action.GUESS : Action.PASS].any(1)
        Counted.chances.update(decisions.streams[can_guess & (decisions["phase"][:, Phase.GUESS] > 0)])
        return super().act(decisions)


@pytest.mark.parametrize("settings", [{}, {"eyes": ["sharp", "weak"] * 2}, {"workers": 2}], ids=str)
def test_every_chance_to_guess_is_noted(settings):
    Counted.chances = set()
    guesses = watch(Counted(0.4), "greedy", 40, split="play_val", **settings).guesses
    assert len(guesses) == len(Counted.chances) > 400
    assert np.array_equal(guesses["did"], guesses["confidence"] > 0.4)


def test_the_decisions_of_an_agent_that_changes_as_it_plays_are_noted_once():
    class Counting(Threshold):
        def act(self, decisions):
            self.calls = getattr(self, "calls", 0) + 1
            return super().act(decisions)

    plain, counting = (watch(agent, "greedy", 8, split="play_val").guesses for agent in (Threshold(0.4), Counting(0.4)))
    assert sorted(plain.tolist()) == sorted(counting.tolist())
