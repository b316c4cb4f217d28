"""Many episodes of any task in one call, as a Gymnasium vector environment."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.harness.camera import METADATA, Camera
from pixo_ai.harness.episodes import taken, vectors_of
from pixo_ai.harness.rewards import WIN
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import Task, on_some_split

MAX_ENVS = 2**20
AUTORESET_MODES = {mode.name.lower(): mode for mode in AutoresetMode}


def read_autoreset_mode(mode: Any) -> AutoresetMode:
    """Gymnasium's enum, from itself, its value (`"SameStep"`) or its name (`"same_step"`)."""
    try:
        return AutoresetMode(mode)
    except ValueError:
        return AUTORESET_MODES[check_choice("autoreset_mode", mode, AUTORESET_MODES)]


class TaskVectorEnv(VectorEnv):
    """Any task as a Gymnasium vector environment. Episode `i` of a batch with seed `s` is the single one of `s + i`.

    Args:
        task: What is played: on `play_train`, unless it comes from `task.on(split)`.
        num_envs: How many episodes, up to 1,048,576.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its name. With `"next_step"`, an episode that has ended
            ignores its next action and starts again. With `"same_step"` it starts again at once, and `info` holds its
            `final_obs` and `final_info`. With `"disabled"`, it waits for `reset(options={"reset_mask": ...})`.
        max_episode_steps: An episode is truncated after this many steps.
        reward: `"win"` for the task's own, or a function of `Transitions`, also as `"module:function"`.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.

    Example:
        >>> envs = pixo_ai.TaskVectorEnv(Maze(), 1024)
        >>> observations, info = envs.reset(seed=0)
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        task: Task,
        num_envs: int = 1,
        illegal: str = "replace",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        reward: Any = WIN,
        render_mode: str | None = None,
    ) -> None:
        self.num_envs = check_integer("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = read_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        if max_episode_steps is not None:
            check_integer("max_episode_steps", max_episode_steps, 1)
        self.task = on_some_split(task)
        self.episodes: Any = self.task.episodes(self.num_envs)
        self.stepper = Stepper(self.episodes, illegal, reward, max_episode_steps)
        self.camera = Camera(self.episodes, render_mode)
        self.render_mode = render_mode
        self.single_observation_space = self.episodes.observation_space
        self.single_action_space = spaces.Discrete(self.episodes.actions)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.everywhere = np.ones(self.num_envs, np.bool_)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        # Made on first use, since its bounds can take as much memory as the episodes do.
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start new episodes.

        Args:
            seed: Of the first, or one for each. With none, each follows from its last.
            options: With `reset_mask`, only the episodes where that is True. Any others are for the task.
        """
        rows = self.stepper.rows
        if options and "reset_mask" in options:
            rows = self._rows_to_reset(options["reset_mask"])
        self.stepper.reset(seed, rows, options)
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self._shown(np.zeros(self.num_envs, np.bool_))

    def _rows_to_reset(self, reset_mask: Any) -> np.ndarray:
        chosen = np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise PixoError(
                f"reset_mask must hold {self.num_envs} booleans, one for each episode, not {chosen.dtype} of shape "
                f"{chosen.shape}."
            )
        return chosen.nonzero()[0]

    def step(
        self, actions: Any, out: np.ndarray | None = None
    ) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Play one action in each episode.

        Args:
            actions: One for each episode.
            out: Your own float32 array `[num_envs, size]`, such as one step of a rollout buffer. The observation
                vectors are written into it, and it is returned in place of a new array.
        """
        stepper = self.stepper
        if self.autoreset_mode == AutoresetMode.DISABLED and stepper.is_reset and stepper.is_over.any():
            raise PixoError(
                f"episode {stepper.is_over.argmax()} has ended, and autoreset is disabled. Call "
                "reset(options={'reset_mask': terminated | truncated}) first."
            )
        self.episodes.lend(None if out is None else self._checked_out(out))
        rewards, terminated, truncated, illegal = stepper.step(actions, restart=True)
        final = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and len(ended := stepper.is_over.nonzero()[0]):
            final = self._final_info(ended, illegal[ended])
            stepper.reset(None, ended)
            illegal[ended] = False
        observations, info = self._shown(illegal)
        if out is not None:
            if not np.may_share_memory(out, vectors_of(observations)):
                out[:] = vectors_of(observations)
            observations = observations | {"observation": out} if isinstance(observations, dict) else out
        return observations, rewards, terminated, truncated, info | final

    def _checked_out(self, out: Any) -> np.ndarray:
        shape = (self.num_envs, *vectors_of(self.single_observation_space).shape)
        if not (isinstance(out, np.ndarray) and out.shape == shape and out.dtype == np.float32 and out.flags.carray):
            raise PixoError(
                f"out must be a writable, C-contiguous NumPy array of float32 with the shape {shape}. For a tensor on "
                "the CPU, give tensor.numpy()."
            )
        return out

    def _shown(self, illegal: np.ndarray) -> tuple[Any, dict[str, Any]]:
        rows = self.stepper.rows
        observations, mask = self.stepper.show(rows)
        info = self.stepper.info(rows, mask, illegal)
        self.camera.follow()
        return observations, info | {f"_{key}": self.everywhere.copy() for key in info}

    def _final_info(self, ended: np.ndarray, illegal: np.ndarray) -> dict[str, Any]:
        """The last observation and info of the episodes that have ended, as `SyncVectorEnv` lays them out."""
        observations, mask = self.stepper.show(ended)
        if isinstance(observations, dict):
            observations = [taken(observations, place) for place in range(len(ended))]
        final_obs = np.full(self.num_envs, None, object)
        final_obs[ended] = np.fromiter(observations, object, len(ended))
        final_info = {}
        for key, values in self.stepper.info(ended, mask, illegal).items():
            final_info[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            final_info[key][ended] = values
            final_info[f"_{key}"] = self.stepper.is_over.copy()
        final = {"final_obs": final_obs, "final_info": final_info}
        return final | {f"_{key}": self.stepper.is_over.copy() for key in final}

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, a row for each episode."""
        return self.stepper.mask.copy()

    def state(self) -> np.ndarray:
        """What is hidden from the player, a row for each episode, for a centralised critic."""
        return self.episodes.hidden(self.stepper.rows)

    def render(self) -> Any:
        """A frame for each episode, in the `render_mode` that was asked for."""
        if self.render_mode in (None, "human"):
            return self.camera.frame()
        return tuple(map(self.camera.frame, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "camera"):  # Gymnasium also closes an environment whose settings were refused
            self.camera.close()
