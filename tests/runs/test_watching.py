import numpy as np
import pandas
import pytest

from pixo_ai import Action, plots, watch
from pixo_ai.tasks.board.agents.scripted.baselines import Threshold
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.views.habits import HABIT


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


def test_habits_have_keys_and_are_those_of_the_table():
    seen = watch("tactician", "greedy", 40, split="play_val")
    closes = pandas.DataFrame(seen.closes).merge(seen.decisions, on=["game", "seed", "turn", "seat", "line"])
    assert len(closes) == len(seen.closes) and set(closes["phase"]) == {"door"}
    assert set(closes[closes["did"]]["action"]) == {"close"} and 0 < closes["did"].mean() < 1
    assert (closes["surest_closed"] < 4).all()
    drawn = [plots.habits({"a": rows}, "Closes") for rows in (seen.closes, seen.decisions.query("phase == 'door'"))]
    first, second = (figure.axes[0].lines[0].get_xydata() for figure in drawn)
    assert len(first) > 2 and np.array_equal(first, second)


def test_the_decisions_of_one_game_do_not_pass_for_independent():
    rows = np.zeros(400, HABIT)
    rows["did"] = np.arange(400) < 200
    widths = []
    for games in (np.arange(400), np.arange(400) // 25):
        rows["seed"] = games
        (bar,) = plots.habits({"a": rows}, "Guesses").axes[0].collections[0].get_segments()
        widths.append(np.ptp(bar[:, 1]))
    assert widths == pytest.approx([0.098, 0.44], abs=0.005)
