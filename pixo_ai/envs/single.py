"""One seat of one game, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from pixo_ai.envs.common import METADATA
from pixo_ai.envs.learner import LearnerGames
from pixo_ai.game.record import Line
from pixo_ai.table.privileged import full_state
from pixo_ai.table.table import NOTHING, Step


class PixoEnv(gymnasium.Env):
    """`docs/environment.md` lists the settings."""

    metadata = METADATA

    def __init__(
        self, opponents: Any = "greedy", seat: int | None = None, illegal: str = "replace", **settings: Any
    ) -> None:
        self.games = LearnerGames(1, 1, opponents, seat, illegal, settings)
        self.table, self.words, self.render_mode = (
            self.games.table,
            self.games.table.setup.words,
            settings.get("render_mode"),
        )
        self.observation_space = self.games.observation_space
        self.action_space = gymnasium.spaces.Discrete(self.games.spaces.actions)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        step = self.games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self.games.observation(step, 0), self._info(step, np.zeros(1, np.bool_))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        step, reward, illegal = self.games.step(np.asarray(action).reshape(-1), NOTHING)
        *_, terminated, truncated = step.status.item()
        return self.games.observation(step, 0), float(reward[0]), terminated, truncated, self._info(step, illegal)

    def _info(self, step: Step, illegal: np.ndarray) -> dict[str, Any]:
        return {
            key: value[0] if value.ndim > 1 else value.item() for key, value in self.games.info(step, illegal).items()
        }

    def action_masks(self) -> np.ndarray:
        return self.games.mask[0].copy()

    def state(self) -> np.ndarray:
        return full_state(self.table)

    def record(self) -> list[Line]:
        """This game's events so far. They name every word, so they are for the experimenter, not for a seat."""
        return self.table.record()

    def render(self) -> Any:
        return self.games.camera.frame()
