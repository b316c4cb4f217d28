import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from pixo_ai import PixoError
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoVectorEnv
from tests.helpers import any_legal

SHORT_GAMES = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2, "max_turns": 40, "reward": "progress"}


def make_vec(num_envs=3, **settings):
    return gymnasium.make_vec("pixo_ai:Pixo-v0", num_envs, **settings)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    "settings", [{}, {"opponents": None, "max_episode_steps": 30}, {"observe": "pixels", "data": "doodles"}]
)
def test_a_batch_plays_as_gymnasiums_own_vector_of_single_games(mode, settings):
    ours = make_vec(autoreset_mode=mode, **SHORT_GAMES, **settings)
    theirs = make_vec(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **SHORT_GAMES, **settings)
    assert ours.metadata["autoreset_mode"] == mode
    assert_same(ours.reset(seed=4), theirs.reset(seed=4))
    rng, endings = np.random.default_rng(0), 0
    for _ in range(100):
        actions = [any_legal(mask, rng) if rng.random() < 0.9 else 39 for mask in ours.action_masks()]
        outcome = ours.step(actions)
        assert_same(outcome, theirs.step(actions))
        ended = outcome[2] | outcome[3]
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            seed = [None, 77][endings % 2]
            seen, info = ours.reset(seed=seed, options={"reset_mask": ended})
            assert_same(seen, theirs.reset(seed=seed, options={"reset_mask": ended})[0])
            assert_same(info["action_mask"], np.array([env.unwrapped.action_masks() for env in theirs.envs]))
    assert endings > 3


def test_without_autoreset_an_ended_game_must_be_reset():
    env = make_vec(autoreset_mode="disabled", max_episode_steps=1)
    with pytest.raises(PixoError, match="has not been reset"):
        env.reset(options={"reset_mask": np.array([True, False, True])})
    env.reset(seed=0)
    assert env.step(env.action_masks().argmax(1))[3].all()
    env.reset(options={"reset_mask": np.array([True, False, True])})
    env.reset(options={"reset_mask": np.zeros(3, bool)})
    with pytest.raises(PixoError, match=r"episode 1 has ended.*reset_mask"):
        env.step(env.action_masks().argmax(1))
    with pytest.raises(PixoError, match="3 booleans"):
        env.reset(options={"reset_mask": [1]})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_envs": 10**9}, "from 1 to 1048576"),
        ({"autoreset_mode": "same"}, "Did you mean 'same_step'"),
        ({"max_episode_steps": 0}, "1 or more"),
        ({"reward": "progres"}, "Did you mean 'progress'"),
    ],
)
def test_a_wrong_setting_says_how_to_mend_it(settings, message):
    with pytest.raises(PixoError, match=message):
        make_vec(**settings)


@pytest.mark.parametrize("settings", [{"opponents": None}, {"drafts": 2}, {"opponents": "oracle"}])
@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_observations_can_be_written_into_the_callers_buffer(settings, mode):
    own, usual = (PixoVectorEnv(5, autoreset_mode=mode, max_turns=6, **settings) for _ in range(2))
    own.reset(seed=0)
    observations, info = usual.reset(seed=0)
    buffer = np.full((40, *observations.shape), np.nan, np.float32)
    for out in buffer:
        actions = info["action_mask"].argmax(1)
        observations, *_, info = usual.step(actions)
        assert own.step(actions, out=out)[0] is out
        assert np.array_equal(out, observations)
    for bad in (buffer[0, :4], buffer[0].astype(np.float64), buffer[:5, 0], observations.tolist()):
        with pytest.raises(PixoError, match="out must be"):
            own.step(info["action_mask"].argmax(1), out=bad)
