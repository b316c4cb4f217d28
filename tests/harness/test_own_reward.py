"""`reward=module:function`, in the environments and the trainers."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import pixo_ai
from pixo_ai import Action, PixoError, named
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.tournament.matches import Conditions
from tests.helpers import board_training, configured, played

SHORT = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2}


def telling(steps):
    """It depends on every field, so that any that is wrong shows."""
    seen = steps.observations.sum(1) + 2 * steps.next_observations.sum(1)
    return seen / 100 + steps.actions + 7 * steps.rewards + 11 * steps.terminated + 13 * steps.truncated


def told(before, action, reward, after, terminated, truncated):
    fields = (before, action, reward, after, terminated, truncated)
    return telling(pixo_ai.Transitions(*(np.array([field]) for field in fields)))[0]


@pytest.mark.parametrize(
    ("name", "settings"), [("Pixo-v0", SHORT), ("Pixo-v0", {"max_turns": 6}), ("PixoReveal-v0", {"cost": 0.3})]
)
def test_the_environments_pay_it_for_each_step_and_change_nothing_else(name, settings):
    plain, own = (gymnasium.make(f"pixo_ai:{name}", reward=reward, **settings) for reward in ("win", telling))
    vectors = [
        gymnasium.make_vec(f"pixo_ai:{name}", 2, reward=telling, autoreset_mode=mode, **settings)
        for mode in ("next_step", "same_step")
    ]
    before, _ = plain.reset(seed=3)
    for env in (own, *vectors):
        env.reset(seed=3)
    is_over = False
    while not is_over:
        action = plain.action_masks().argmax()
        after, reward, terminated, truncated, _ = plain.step(action)
        expected = pytest.approx(told(before, action, reward, after, terminated, truncated))
        seen, paid, *_ = own.step(action)
        assert (seen.tolist(), paid) == (after.tolist(), expected)
        assert [env.step(env.action_masks().argmax(1))[1][0] for env in vectors] == [expected] * 2
        before, is_over = after, terminated or truncated


def test_pettingzoo_pays_each_seat_from_one_decision_to_its_next():
    plain, own = (pixo_ai.pixo_v0.env(reward=reward, **SHORT) for reward in ("win", telling))
    plain.reset(seed=1)
    own.reset(seed=1)
    last, ends = {}, 0
    for agent in plain.agent_iter():
        seen, reward, terminated, truncated, _ = plain.last()
        expected = told(*last[agent], reward, seen["observation"], terminated, truncated) if agent in last else 0
        assert own.last()[1] == pytest.approx(expected)
        action = None if terminated or truncated else np.flatnonzero(seen["action_mask"])[0]
        last[agent], ends = (seen["observation"], action), ends + terminated
        plain.step(action)
        own.step(action)
    assert ends == 4


def test_the_lookaheads_collector_gives_it_each_seats_own_steps():
    kept = []

    def noting(steps):
        kept.append(steps)
        return steps.rewards

    config = configured(steps=10**6, games=8, width=8, reward=noting, opponents=("self", "greedy"))
    rollout = played(board_training(config, Conditions(Rules(**SHORT), split="play_train")))
    (steps,), last = kept, rollout.length.cumsum() - 1
    assert np.flatnonzero(steps.terminated | steps.truncated).tolist() == last.tolist()
    assert (steps.rewards[last] == rollout.reward).all()
    goes_on = np.flatnonzero(~steps.terminated)
    assert (steps.next_observations[goes_on] == steps.observations[goes_on + 1]).all()
    has_finished = named(steps.next_observations[last], "steps_left")[:, 0] == 0
    assert has_finished.tolist() == (rollout.reward > 0).tolist()


@pytest.fixture
def mine():
    Path("shy.py").write_text(f"def passing(steps):\n    return steps.actions == {int(Action.PASS)}\n")
    yield "shy:passing"
    sys.modules.pop("shy", None)


@pytest.mark.parametrize(
    "method",
    [
        {"experiment": "lookahead", "opponents": ["greedy"], "ppo": {"games": 32}},
        {"experiment": "plain_ppo", "ppo": {"games": 32}},
    ],
)
@pytest.mark.slow
def test_a_policy_learns_it_and_is_judged_by_the_game(mine, no_pictures, method):
    run = pixo_ai.train(reward=mine, steps=12_000, games=16, baselines=[], split="play_val", **SHORT, **method)
    (match,) = run.results["matches"]
    assert sum(match["style"]["passes"]) > 5 * sum(match["style"]["guesses"])
    assert match["win_rate"] < 0.25
    assert f"reward={mine}" in run.results["training"]["story"]
    assert "reward" in run.manifest["hashes"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reward": "progres"}, "Did you mean 'progress'"),
        ({"reward": lambda steps: 1.0}, "a number for each"),
        ({"reward": lambda steps: steps.rewards * np.nan}, "NaN"),
        ({"reward": lambda steps: steps.action}, "raised AttributeError"),
        ({"reward": telling, "opponents": None}, "use the PettingZoo environment"),
    ],
)
def test_a_faulty_one_is_explained(settings, cause):
    with pytest.raises(PixoError, match=cause):
        env = gymnasium.make("pixo_ai:Pixo-v0", **settings)
        env.step(env.reset(seed=0)[1]["action_mask"].argmax())
