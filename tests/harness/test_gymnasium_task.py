"""A task from a Gymnasium environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformAction, TransformObservation

import pixo_ai
from pixo_ai import PixoError


def task_of(make):
    return type("Mine", (pixo_ai.GymnasiumTask,), {"make": lambda self, split: make(split)})


def reveal(split, **settings):
    return gymnasium.make("pixo_ai:PixoReveal-v0", split=split, **settings)


def test_ours_under_a_wrapper_is_masked_and_returns_what_it_does_by_hand():
    def blind(split):
        env = reveal(split, budget=2, illegal="raise")
        return TransformObservation(env, lambda seen: seen[:4], gymnasium.spaces.Box(0, 1, (4,)))

    def first_legal(observation, mask):
        assert observation.shape == (4,)
        return mask.argmax()

    episodes = list(pixo_ai.compare(first_legal, task=task_of(blind), games=70, split="play_val").episodes())
    env = reveal("play_val", budget=2)
    for episode in episodes:
        env.reset(seed=episode["seed"])
        assert episode["return"] == [env.step(action)[1] for action in (0, 1, 4)][-1]
    assert 0 < sum(episode["return"] for episode in episodes) < 70


@pytest.mark.slow
def test_the_board_under_a_wrapper_trains(no_pictures):
    task = task_of(lambda split: gymnasium.wrappers.TimeLimit(gymnasium.make("pixo_ai:Pixo-v0", split=split), 9))
    task.batch = 4
    run = pixo_ai.train(task=task, steps=64, games=4, ppo={"games": 2, "width": 8}, split="play_val")
    assert run.table("returns")["truncated"].tolist() == [1, 1]


def test_an_environment_with_discrete_observations_and_a_mask_in_its_info():
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    task = task_of(lambda split: gymnasium.make(taxi, max_episode_steps=20))()
    pixo_ai.check_task(task, episodes=2)
    # Only a pick-up or a drop-off that the mask forbids costs 10.
    assert min(row["return"] for row in pixo_ai.compare(task=task, games=16).episodes()) == -20


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda split: gymnasium.make("pixo_ai:PixoReveal-v0"), "made an environment on play_train"),
        (lambda split: gymnasium.make("Pendulum-v1"), "must be Discrete"),
        (lambda split: TransformAction(reveal(split), np.negative, gymnasium.spaces.Discrete(2)), "its mask has 5"),
    ],
)
def test_an_environment_that_would_mislead_is_refused(make, cause):
    with pytest.raises(PixoError, match=cause):
        pixo_ai.compare(task=task_of(make), games=2)
