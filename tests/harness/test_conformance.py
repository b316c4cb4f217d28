"""One contract, for our tasks and a user's."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers import TimeLimit

import pixo_ai
from examples.battleships import Battleships, Searches
from pixo_ai import PixoError, TaskEnv, TaskVectorEnv
from pixo_ai.runs.tasks import built_in_tasks


class Wrapped(pixo_ai.GymnasiumTask):
    def make(self, split):
        return TimeLimit(gymnasium.make("pixo_ai:PixoReveal-v0", split=split), 3)


Board, Reveal = built_in_tasks().values()
TASKS = {
    **built_in_tasks(),
    "board with sheets": lambda: Board(data="doodles", eyes="weak", observe="pixels", max_turns=9, reward="progress"),
    "reveal with words": lambda: Reveal(pattern="strokes", cost=[0.1, 0.5], guess="words"),
    "battleships": Battleships,
    "wrapped": Wrapped,
}


@pytest.fixture(params=TASKS)
def task(request):
    return TASKS[request.param]()


def test_a_task_keeps_the_contract(task):
    pixo_ai.check_task(task, episodes=4)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_is_a_gymnasium_environment(task):
    check_env(TaskEnv(task), skip_render_check=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_its_vector_environment_is_its_single_ones_side_by_side(task, mode):
    ours = TaskVectorEnv(task, 3, autoreset_mode=mode, max_episode_steps=7)
    theirs = SyncVectorEnv([lambda: TimeLimit(TaskEnv(task), 7)] * 3, autoreset_mode=mode)
    np.testing.assert_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    rng = np.random.default_rng(0)
    for _ in range(20):
        actions = rng.integers(ours.single_action_space.n, size=3)  # most are illegal, and the same ones stand in
        (*mine, my_info), (*others, their_info) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(mine, others)
        np.testing.assert_equal(my_info["action_mask"], their_info["action_mask"])


class Unseeded(Searches):
    def reset(self, rows, seeds):
        super().reset(rows, np.random.default_rng().integers(2**50, size=len(rows)))


class ByRow(Searches):
    def reset(self, rows, seeds):
        super().reset(rows, seeds + rows)


class Stale(Searches):
    def reset(self, rows, seeds):
        before = self.uncovered[rows, 0]
        super().reset(rows, seeds)
        self.uncovered[rows, 0] = before & ~self.ship[rows, 0]


class Outside(Searches):
    def observe(self, rows):
        return 2 * super().observe(rows)


class Stuck(Searches):
    def mask(self, rows):
        return super().mask(rows) & (self.uncovered[rows].sum(1, keepdims=True) < 2)


class Dear(Searches):
    def step(self, rows, actions):
        rewards, *ends = super().step(rows, actions)
        return 9 * rewards, *ends


class Aliased(Searches):
    def step(self, rows, actions):
        self.shown[:] = 0
        return super().step(rows, actions)

    def observe(self, rows):
        self.shown = super().observe(rows)
        return self.shown


@pytest.mark.parametrize(
    ("episodes", "fault"),
    [
        (Unseeded, "went otherwise"),
        (ByRow, "went otherwise"),
        (Stale, "after an earlier episode"),
        (Outside, "outside its space"),
        (Stuck, "no legal action"),
        (Dear, "outside its return_range"),
        (Aliased, "changed observations"),
    ],
)
def test_a_broken_task_is_told_its_fault(episodes, fault):
    class Broken(Battleships):
        def episodes(self, count):
            return episodes(count, self.size, self.length)

    with pytest.raises(PixoError, match=fault):
        pixo_ai.check_task(Broken())
