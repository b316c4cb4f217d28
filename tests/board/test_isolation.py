"""An agent that keeps what it has seen gains nothing by it."""

import threading
import warnings

import numpy as np
import pytest

from pixo_ai import Action, Agent, Phase, PixoError, PixoWarning, compare
from pixo_ai.core.snapshots import Snapshot
from pixo_ai.tasks.board.agents.scripted.baselines import Greedy

SINGLE = {"task": "reveal", "split": "play_val", "curve": [], "games": 300}
GLOBAL_WORDS = {}


class Caching(Greedy):
    """It knows another's drawing by its belief, if it has had that drawing in a box of its own."""

    needs = {"guess": "words"}

    def __init__(self):
        super().__init__()
        self.words = {}

    def act(self, decisions):
        actions, beliefs = super().act(decisions), decisions["belief"]
        for row, box in np.argwhere((decisions["own_word"] >= 0) & decisions["seen"].any(2)):
            self.words[beliefs[row, box].tobytes()] = int(decisions["own_word"][row, box])
        for row in np.flatnonzero(decisions["phase"][:, Phase.WORD]):
            word = self.words.get(beliefs[row, decisions["focus"][row].argmax()].tobytes())
            if word is not None and decisions.mask[row, Action.WORD + word]:
                actions[row] = Action.WORD + word
        return actions


class Trusted(Caching):
    keeps_games_apart = True


class Heir(Trusted):
    pass


class CachingGlobally(Caching):
    def __init__(self):
        Greedy.__init__(self)

    @property
    def words(self):
        return GLOBAL_WORDS


class Remembering(Agent):
    """It opens all four doors once, and later knows the drawing by its belief through the first."""

    needs = {"guess": "words"}

    def __init__(self, words=None):
        self.words, self.first = {} if words is None else words, {}

    def act(self, decisions):
        actions = decisions["open"].sum(1).astype(int)
        for row, (game, opened) in enumerate(zip(decisions.games, actions.copy(), strict=True)):
            if opened == 1:
                self.first[game] = decisions["belief"][row].tobytes()
                actions[row] = 5 + self.words.get(self.first[game], -4)
            if opened == 4:
                self.words[self.first[game]] = int(decisions["candidates"][row, 0])
        return actions


def endings(agent, field="greedy", games=64, **settings):
    played = compare(agent, field, games, split="play_val", **settings)
    return [(game["turns"], game["winner"]) for game in played.games()]


@pytest.mark.parametrize("duplicate", [False, True])
def test_a_cache_wins_no_game_more(duplicate):
    settings = {"duplicate": duplicate, "games": 100}
    with pytest.warns(PixoWarning, match="Heir changes as it plays"):
        assert endings(Heir(), **settings) == endings("greedy@guess=words", **settings)


def test_the_same_cache_pays_if_it_is_trusted():
    assert compare(Trusted(), "greedy", 400, split="play_val", duplicate=True).results()["matches"][0]["low"] > 0.25


def test_a_field_with_a_cache_gains_nothing_from_its_other_seats():
    cached, plain = (endings("greedy", field, 24) for field in (Caching(), "greedy@guess=words"))
    assert np.equal(cached, plain).all(1).mean() > 0.8  # in the others it took one blank quadrant for another


def test_a_cache_in_a_global_variable_is_refused():
    GLOBAL_WORDS.clear()
    with pytest.raises(PixoError, match="CachingGlobally keeps state in a global variable"):
        endings(CachingGlobally(), games=1000)


@pytest.mark.parametrize("is_drawn", [False, True])
def test_a_cache_gains_nothing_among_different_opponents(is_drawn):
    def played(agent, games=24):
        others = ["greedy", "threshold", "information"]
        if is_drawn:
            return endings(dict(zip("abcd", [agent, *others], strict=True)), "mixed", games)
        return endings("random", {"table": [agent, "threshold", "threshold"]}, games)

    with pytest.warns(PixoWarning, match="changes as it plays"):
        assert played(Caching()) == played("greedy@guess=words")
    GLOBAL_WORDS.clear()
    with pytest.raises(PixoError, match="keeps state in a global variable"):
        played(CachingGlobally(), 600)


def test_a_return_at_one_cost_is_the_same_beside_others_and_in_a_second_comparison():
    agent = Remembering()
    returns = [compare(agent, cost=cost, **SINGLE).results()["returns"][-1] for cost in (0.4, [0.05, 0.4], 0.4)]
    assert returns[0] == returns[1] == returns[2]
    assert returns[0]["opened"] > 0.99
    assert not agent.words


def test_a_cache_of_single_drawings_in_a_class_is_refused():
    class Sharing(Remembering):
        words = {}

        def __init__(self):
            self.first = {}

    with pytest.raises(PixoError, match="Sharing keeps state"):
        compare(Sharing, cost=[0.05, 0.4], **SINGLE)


@pytest.mark.parametrize("at_random", [False, True])
def test_a_log_outside_the_agent_is_allowed(at_random):
    log, rng = [], np.random.default_rng(0)

    def act(observation, mask):
        log.append(mask)
        return rng.choice(np.flatnonzero(mask)) if at_random else mask.argmax()

    assert compare(act, **SINGLE).results()["returns"][0]["drawings"] == 300
    assert log


@pytest.mark.parametrize(("settings", "calls"), [({"task": "reveal"}, 9), ({"field": "random", "games": 2100}, 1)])
def test_an_agent_is_prepared_once_for_each_cost_or_match(settings, calls):
    briefings = []

    class Fitting(Agent):
        def prepare(self, briefing):
            briefings.append(briefing)

        def act(self, decisions):
            return decisions.mask.argmax(1)

    with warnings.catch_warnings():
        warnings.simplefilter("error", PixoWarning)  # it plays whole batches
        compare(Fitting(), split="play_val", **settings | ({"max_turns": 4} if "field" in settings else {}))
    assert len(briefings) == calls


def test_copies_share_a_lock_and_a_random_generator_and_nothing_else():
    thing = {"lock": threading.Lock(), "rng": np.random.default_rng(0), "weights": np.zeros(3)}
    snapshot = Snapshot(thing)
    first, second = snapshot.copy(), snapshot.copy()
    assert first["lock"] is thing["lock"]
    assert first["rng"].random() != second["rng"].random()
    before = Snapshot(first).content
    assert Snapshot(first).content == before
    first["weights"][0] = 1
    assert Snapshot(first).content != before
    assert not second["weights"].any()
