"""One episode of any task, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from pixo_ai.core.errors import IllegalActionError
from pixo_ai.harness.camera import METADATA, Camera
from pixo_ai.harness.episodes import taken
from pixo_ai.harness.rewards import WIN
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import Task, on_some_split


class TaskEnv(gymnasium.Env):
    """Any task as a Gymnasium environment. `info` holds the `action_mask` and `illegal_action`.

    Args:
        task: What is played: on `play_train`, unless it comes from `task.on(split)`.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        reward: `"win"` for the task's own, or a function of `Transitions`, also as `"module:function"`.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.

    Example:
        >>> env = pixo_ai.TaskEnv(Maze())
        >>> observation, info = env.reset(seed=0)
    """

    metadata = METADATA

    def __init__(self, task: Task, illegal: str = "replace", reward: Any = WIN, render_mode: str | None = None) -> None:
        self.task = on_some_split(task)
        self.episodes: Any = self.task.episodes(1)
        self.stepper = Stepper(self.episodes, illegal, reward)
        self.camera = Camera(self.episodes, render_mode)
        self.render_mode = render_mode
        self.observation_space = self.episodes.observation_space
        self.action_space = gymnasium.spaces.Discrete(self.episodes.actions)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start the episode of a seed.

        Args:
            seed: With none, the episode follows from the last.
            options: For the task's episodes, if they take any.
        """
        self.stepper.reset(seed, self.stepper.rows, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._shown(np.zeros(1, np.bool_))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play an action.

        Args:
            action: One that the mask allows.
        """
        if self.stepper.is_reset and self.stepper.is_over[0]:
            raise IllegalActionError("this episode is over. Call reset() for the next.")
        rewards, terminated, truncated, illegal = self.stepper.step(np.asarray(action).reshape(-1))
        observation, info = self._shown(illegal)
        return observation, rewards.item(), terminated.item(), truncated.item(), info

    def _shown(self, illegal: np.ndarray) -> tuple[Any, dict[str, Any]]:
        rows = self.stepper.rows
        observations, mask = self.stepper.show(rows)
        info = self.stepper.info(rows, mask, illegal)
        self.camera.follow()
        return taken(observations, 0), {key: one[0] if one.ndim > 1 else one.item() for key, one in info.items()}

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return self.stepper.mask[0].copy()

    def state(self) -> np.ndarray:
        """What is hidden from the player, for a centralised critic."""
        return self.episodes.hidden(self.stepper.rows)[0]

    def render(self) -> Any:
        """A frame, in the `render_mode` that was asked for."""
        return self.camera.frame()

    def close(self) -> None:
        self.camera.close()
