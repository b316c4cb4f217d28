from collections import Counter

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test

from pixo_ai import named, pixo_v0
from pixo_ai.tasks.board.envs.rewards import progress_potential
from pixo_ai.tasks.board.table.layout import SIZE
from tests.helpers import any_legal

SHORT_ROAD = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2}


def test_the_potential_is_the_lead_over_the_mean_opponent():
    observation = np.zeros(SIZE, np.float32)
    named(observation, "present")[:3], named(observation, "steps_left")[:3] = 1, [0.25, 0.5, 0.75]
    assert progress_potential(observation) == 0.375
    assert progress_potential(np.stack([observation] * 2)).tolist() == [0.375] * 2


@pytest.mark.parametrize("max_turns", [1000, 25])
@pytest.mark.parametrize("opponents", ["greedy", None])
def test_progress_pays_the_result_and_the_change_in_the_potential(opponents, max_turns):
    settings = {"opponents": opponents, "max_turns": max_turns, **SHORT_ROAD}
    plain, shaped = (gymnasium.make("pixo_ai:Pixo-v0", reward=reward, **settings) for reward in ("win", "progress"))
    rng, paid_early = np.random.default_rng(0), 0
    for seed in range(3):
        plain.reset(seed=seed)
        _, info = shaped.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            seat, action = info["seat"], any_legal(info["action_mask"], rng)
            before = progress_potential(shaped.table.observe(seat).observation[0])
            seen, reward, terminated, truncated, info = shaped.step(action)
            plain_seen, result, *_ = plain.step(action)
            after = 0 if terminated else progress_potential(shaped.table.observe(seat).observation[0])
            assert np.array_equal(seen, plain_seen)
            assert reward == pytest.approx(result + after - before, abs=1e-6)
            paid_early += abs(reward) > 0.01 and not terminated
            if opponents is None:
                assert info["rewards"][seat] == reward
                assert info["rewards"].sum() == pytest.approx(0, abs=1e-6)
    assert paid_early


@pytest.mark.parametrize(("players", "max_turns"), [(3, 1000), (6, 1000), (4, 30)])
def test_in_pettingzoo_progress_is_zero_sum_and_adds_up_to_the_result_and_the_last_potential(players, max_turns):
    env = pixo_v0.env(players=players, max_turns=max_turns, reward="progress", **SHORT_ROAD)
    env.reset(seed=1)
    rng, totals, due, paying_steps = np.random.default_rng(0), Counter(), {}, 0
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        if terminated:
            due[agent] = 1 if agent == f"player_{env.record()[-1]['winner']}" else -1 / (players - 1)
        elif truncated:
            due[agent] = progress_potential(seen["observation"])
        env.step(None if terminated or truncated else any_legal(seen["action_mask"], rng))
        assert sum(env.rewards.values()) == pytest.approx(0, abs=1e-6)
        paying_steps += any(env.rewards.values())
    assert dict(totals) == pytest.approx(due, abs=1e-5)
    assert paying_steps > 3
    assert any(due.values())
    api_test(env, num_cycles=50)
