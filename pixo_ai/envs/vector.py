"""Many games in one call, as a Gymnasium vector environment."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.envs.common import METADATA
from pixo_ai.envs.learner import LearnerGames
from pixo_ai.table.privileged import full_state
from pixo_ai.table.table import NOTHING, Step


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
        **settings: Any,
    ) -> None:
        self.num_envs = check_integer("num_envs", num_envs, 1)
        self.games = LearnerGames(num_envs, 0, opponents, seat, illegal, settings)
        self.table, self.words, self.render_mode = (
            self.games.table,
            self.games.table.setup.words,
            settings.get("render_mode"),
        )
        self.table.threads = check_integer("threads", threads, 1, 256)
        self.single_observation_space = self.games.observation_space
        self.single_action_space = spaces.Discrete(self.games.outfit.actions)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.ended, self.every_game = NOTHING, np.ones(num_envs, np.bool_)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made on first use, since its bounds take nearly as much memory as the games do."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise PixoError("reset_mask is for environments without autoreset. These games start again by themselves.")
        step, self.ended = self.games.reset(seed), NOTHING
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self.games.observation(step), self._info(step, np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        step, rewards, illegal = self.games.step(actions, self.ended)
        terminated, truncated = step.status["terminated"].copy(), step.status["truncated"].copy()
        self.ended = (terminated | truncated).nonzero()[0]
        return self.games.observation(step), rewards, terminated, truncated, self._info(step, illegal)

    def _info(self, step: Step, illegal: np.ndarray) -> dict[str, Any]:
        info = self.games.info(step, illegal)
        return info | {f"_{key}": self.every_game.copy() for key in info}

    def action_masks(self) -> np.ndarray:
        return self.games.mask.copy()

    def state(self) -> np.ndarray:
        return np.stack([full_state(self.table, row) for row in range(self.num_envs)])

    def render(self) -> Any:
        return tuple(self.games.camera.frame(row) for row in range(self.num_envs)) if self.render_mode else None
