"""Many single drawings in one call, as a Gymnasium vector environment."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.harness.vector_env import MAX_ENVS, read_autoreset_mode
from pixo_ai.tasks.reveal.learner import METADATA, LearnerEpisodes, info_of, observation_of


class PixoRevealVectorEnv(VectorEnv):
    """Many episodes of `PixoReveal-v0`. Episode `i` of a batch with seed `s` is the single one of seed `s + i`.

    Args:
        num_envs: How many, up to 1,048,576.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        autoreset_mode: `"next_step"`, `"same_step"` or `"disabled"`, as in the board game's vector environment.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        **settings: Those of `PixoReveal-v0`, whose `help()` describes them, with the actions and the observation.

    Example:
        >>> envs = gymnasium.make_vec("pixo_ai:PixoReveal-v0", 1024, pattern="strokes", cost=[0.2, 0.4])
        >>> observations, info = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(1))
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        illegal: str = "replace",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.num_envs, self.render_mode = check_integer("num_envs", num_envs, 1, MAX_ENVS), render_mode
        self.autoreset_mode = read_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.episodes = episodes = LearnerEpisodes(num_envs, illegal, render_mode, settings)
        self.words, self.slices = episodes.viewer.words, dict(episodes.setup.slices)
        self.ids = episodes.viewer.ids
        self.single_observation_space = episodes.observation_space
        self.single_action_space = spaces.Discrete(episodes.setup.actions)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start anew: everywhere, or where `options["reset_mask"]` is True. `options["drawing"]` picks the drawings."""
        options = options or {}
        chosen = np.asarray(options.get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise PixoError(f"reset_mask must hold a boolean for each of the {self.num_envs} episodes.")
        self.episodes.reset(seed, chosen.nonzero()[0], options.get("drawing"))
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self._shown(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Play one action in each episode."""
        episodes, final = self.episodes, {}
        ended = episodes.state["over"].nonzero()[0]
        if self.autoreset_mode == AutoresetMode.DISABLED and len(ended):
            raise PixoError(
                f"episode {ended[0]} has ended, and autoreset is disabled. Call "
                "reset(options={'reset_mask': terminated}) first."
            )
        rewards, illegal = episodes.play(actions)
        episodes.reset(None, ended)
        terminated = episodes.state["over"].copy()
        if self.autoreset_mode == AutoresetMode.SAME_STEP and terminated.any():
            final = self._final_info(terminated, illegal)
            episodes.reset(None, terminated.nonzero()[0])
            illegal = illegal & ~terminated
        observations, info = self._shown(illegal)
        return observations, rewards, terminated, np.zeros(self.num_envs, np.bool_), info | final

    def _shown(self, illegal: np.ndarray) -> tuple[Any, dict[str, Any]]:
        shown = self.episodes.show()
        self.episodes.camera.follow()
        info = info_of(shown, illegal)
        return observation_of(shown), info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}

    def _final_info(self, terminated: np.ndarray, illegal: np.ndarray) -> dict[str, Any]:
        """Of the episodes that have ended, as `SyncVectorEnv` lays it out."""
        rows = terminated.nonzero()[0]
        last, final_obs, final_info = self.episodes.show(rows), np.full(self.num_envs, None, object), {}
        each = last.observation if last.sheets is None else (observation_of(last, row) for row in range(len(rows)))
        final_obs[rows] = np.fromiter(each, object, len(rows))
        for key, values in info_of(last, illegal[rows]).items():
            final_info[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            final_info[key][rows], final_info[f"_{key}"] = values, terminated.copy()
        final = {"final_obs": final_obs, "final_info": final_info}
        return final | {f"_{key}": terminated.copy() for key in final}

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, a row for each episode."""
        return self.episodes.mask.copy()

    def state(self) -> np.ndarray:
        """What is hidden: for each episode, the number of its drawing in the split, and that of its word."""
        return self.episodes.secrets()

    def render(self) -> Any:
        """A frame for each episode, in the `render_mode` that was asked for."""
        camera = self.episodes.camera
        return camera.frame() if self.render_mode in (None, "human") else tuple(map(camera.frame, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "episodes"):  # Gymnasium also closes an environment whose settings were refused
            self.episodes.camera.close()
