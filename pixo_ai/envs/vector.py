"""Many games in one call, as a Gymnasium vector environment."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.envs.common import METADATA
from pixo_ai.envs.learner import LearnerGames
from pixo_ai.table.privileged import full_state
from pixo_ai.table.table import NOTHING, Step

MAX_ENVS = 2**20  # a game takes about 10 KB
AUTORESET_MODES = {mode.name.lower(): mode for mode in AutoresetMode}


def read_autoreset_mode(mode: Any) -> AutoresetMode:
    """Gymnasium's enum, from itself, its value (`"SameStep"`) or its name (`"same_step"`)."""
    try:
        return AutoresetMode(mode)
    except ValueError:
        return AUTORESET_MODES[check_choice("autoreset_mode", mode, AUTORESET_MODES)]


class PixoVectorEnv(VectorEnv):
    """A game that has ended ignores its next action, and starts again instead."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Any = "greedy",
        seat: int | None = None,
        illegal: str = "replace",
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self.num_envs = check_integer("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = read_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        if max_episode_steps is not None:
            check_integer("max_episode_steps", max_episode_steps, 1)
        self.max_episode_steps, self.episode_steps = max_episode_steps, np.zeros(num_envs, np.int64)
        self.games = LearnerGames(num_envs, 0, opponents, seat, illegal, settings)
        self.table, self.words, self.render_mode = (
            self.games.table,
            self.games.table.setup.words,
            settings.get("render_mode"),
        )
        self.table.threads = check_integer("threads", threads, 1, 256)
        self.single_observation_space = self.games.observation_space
        self.single_action_space = spaces.Discrete(self.games.spaces.actions)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.ended, self.every_game = NOTHING, np.ones(num_envs, np.bool_)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made on first use, since its bounds take nearly as much memory as the games do."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start new games: all of them, or those where `options["reset_mask"]` is True."""
        if options and "reset_mask" in options:
            rows = self._rows_to_reset(options["reset_mask"])
            self.games.reset(seed, rows)
            step = self.games.show()
        else:
            step, rows = self.games.reset(seed), self.table.rows
            super().reset(seed=seed if isinstance(seed, int) else None)
        self.ended, self.episode_steps[rows] = np.setdiff1d(self.ended, rows), 0
        return self.games.observation(step), self._info(step, np.zeros(self.num_envs, np.bool_))

    def _rows_to_reset(self, reset_mask: Any) -> np.ndarray:
        chosen = np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise PixoError(
                f"reset_mask must hold {self.num_envs} booleans, one for each game, not {chosen.dtype} of shape "
                f"{chosen.shape}."
            )
        return chosen.nonzero()[0]

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Play one action in each game."""
        if self.autoreset_mode == AutoresetMode.DISABLED and len(self.ended):
            raise PixoError(
                f"game {self.ended[0]} has ended, and autoreset is disabled. Call "
                "reset(options={'reset_mask': terminated | truncated}) first."
            )
        step, rewards, illegal = self.games.step(actions, self.ended)
        terminated, truncated = step.status["terminated"].copy(), step.status["truncated"].copy()
        if self.max_episode_steps is not None:
            self.episode_steps += 1
            self.episode_steps[self.ended] = 0
            truncated |= self.episode_steps >= self.max_episode_steps
        has_ended = terminated | truncated
        self.ended, final = has_ended.nonzero()[0], {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and len(self.ended):
            final = self._final_info(step.take(self.ended), illegal[self.ended], has_ended)
            step.put(self.ended, self.games.reset(None, self.ended))
            illegal[self.ended], self.episode_steps[self.ended], self.ended = False, 0, NOTHING
        return self.games.observation(step), rewards, terminated, truncated, self._info(step, illegal) | final

    def _final_info(self, last: Step, illegal: np.ndarray, has_ended: np.ndarray) -> dict[str, Any]:
        """The last observation and info of the games that have ended, laid out as `SyncVectorEnv` lays them out."""
        final_obs, final_info = np.full(self.num_envs, None, object), {}
        for place, row in enumerate(last.rows.tolist()):
            final_obs[row] = self.games.observation(last, place)
        for key, values in self.games.info(last, illegal).items():
            final_info[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            final_info[key][last.rows], final_info[f"_{key}"] = values, has_ended.copy()
        return {
            "final_obs": final_obs,
            "_final_obs": has_ended.copy(),
            "final_info": final_info,
            "_final_info": has_ended.copy(),
        }

    def _info(self, step: Step, illegal: np.ndarray) -> dict[str, Any]:
        info = self.games.info(step, illegal)
        return info | {f"_{key}": self.every_game.copy() for key in info}

    def action_masks(self) -> np.ndarray:
        return self.games.mask.copy()

    def state(self) -> np.ndarray:
        return np.stack([full_state(self.table, row) for row in range(self.num_envs)])

    def render(self) -> Any:
        return tuple(self.games.camera.frame(row) for row in range(self.num_envs)) if self.render_mode else None
