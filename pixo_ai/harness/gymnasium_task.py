"""A task from a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from pixo_ai.core.errors import PixoError
from pixo_ai.harness.env import TaskEnv
from pixo_ai.harness.episodes import Episodes, Transition
from pixo_ai.harness.task import Task

MASK = "action_mask"


class GymnasiumTask(Task):
    """A task that is one method: `make`. Its episodes are single environments, so it is as fast as they are.

    Their actions must be `Discrete`, and their observations are flattened. An action is legal unless
    `info["action_mask"]`, an `action_mask` in the observation or `action_masks()` forbids it. Results are sums of the
    environment's rewards, so shape a training's with `reward=`, and not with a wrapper.

    Example:
        >>> class Hurried(pixo_ai.GymnasiumTask):
        ...     def make(self, split):
        ...         return gymnasium.wrappers.TimeLimit(gymnasium.make("pixo_ai:PixoReveal-v0", split=split), 3)
    """

    batch = 64

    def make(self, split: str) -> gymnasium.Env:
        """A new environment.

        Args:
            split: The data that it must deal, if it has any: `play_train`, `play_val`, `play_test` or `all`.
        """
        raise NotImplementedError("a GymnasiumTask needs a make(split) method")

    def episodes(self, count: int) -> Episodes:
        envs = [self.make(self.split) for _ in range(count)]
        inner = envs[0].unwrapped
        if isinstance(inner, TaskEnv) and inner.task.split != self.split:
            raise PixoError(
                f"{self.name} was asked for split={self.split}, and made an environment on {inner.task.split}. "
                "Pass split=split to it."
            )
        if len({id(env.unwrapped) for env in envs}) < count:
            raise PixoError(f"{self.name}.make must make a new environment each time.")
        return GymnasiumEpisodes(envs)


class GymnasiumEpisodes(Episodes):
    def __init__(self, envs: list[gymnasium.Env]) -> None:
        self.envs = envs
        self.inner_space = envs[0].observation_space
        actions = envs[0].action_space
        if not isinstance(actions, spaces.Discrete):
            raise PixoError(f"a task's actions must be Discrete, and these are {actions}. Wrap the environment.")
        flat = spaces.flatten_space(self.inner_space)
        if not isinstance(flat, spaces.Box):
            raise PixoError(
                f"a task's observations must have one size, unlike {self.inner_space}. Wrap the environment."
            )
        low, high = (bound.astype(np.float32) for bound in (flat.low, flat.high))
        super().__init__(len(envs), spaces.Box(low, high), int(actions.n))
        self.first_action = int(actions.start)
        self.has_masks = envs[0].has_wrapper_attr("action_masks")
        self.observations = np.zeros((self.count, len(low)), np.float32)
        self.masks = np.zeros((self.count, self.actions), np.bool_)

    def _keep(self, row: int, observation: Any, info: dict[str, Any]) -> None:
        self.observations[row] = np.asarray(spaces.flatten(self.inner_space, observation))
        masks = [home[MASK] for home in (info, observation) if isinstance(home, dict) and MASK in home]
        if self.has_masks:
            masks.append(self.envs[row].get_wrapper_attr("action_masks")())
        # A wrapper that changes the actions leaves the inner masks at their old length.
        fitting = [mask for mask in masks if len(mask) == self.actions]
        if masks and not fitting:
            raise PixoError(
                f"the environment has {self.actions} actions, but its mask has {len(masks[0])}. Give the wrapper that "
                "changes its actions an action_masks() method."
            )
        self.masks[row] = np.all(fitting, 0)

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
            self._keep(row, *self.envs[row].reset(seed=seed))

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        ends = []
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            observation, reward, terminated, truncated, info = self.envs[row].step(self.first_action + action)
            self._keep(row, observation, info)
            ends.append((reward, terminated, truncated))
        rewards, terminated, truncated = map(np.array, zip(*ends, strict=True))
        return rewards, terminated, truncated

    def observe(self, rows: np.ndarray) -> np.ndarray:
        return self.observations[rows]

    def mask(self, rows: np.ndarray) -> np.ndarray:
        return self.masks[rows]
