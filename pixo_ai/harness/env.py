"""One seat of one game, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from pixo_ai.tasks.board.envs.common import METADATA
from pixo_ai.tasks.board.envs.episodes import LearnerGames
from pixo_ai.tasks.board.envs.manual import with_shared_help
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.table.privileged import full_state
from pixo_ai.tasks.board.table.table import NOTHING, Step


@with_shared_help
class PixoEnv(gymnasium.Env):
    """PIXO for Gymnasium: one seat of the board game, with agents in the others.

    A step plays the learner's action, and then the opponents' until the learner is next to decide. `info` holds the
    `action_mask`, the `seat` that is shown, and `illegal_action`; with `opponents=None`, also every seat's `rewards`.
    A seat that sees pixels observes a dict of `observation` and `sheets`.

    Args:
        opponents: An agent for all the other seats; a list with one for each seat, or for each other seat clockwise;
            or `None`, to play every seat yourself.
        seat: The learner's seat. By default it is drawn from each game's seed.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        **settings: See below.

    Example:
        >>> env = gymnasium.make("pixo_ai:Pixo-v0", opponents="tactician")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
    """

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
        """Deal the game of this seed. With no seed, deal one that follows from the last."""
        step = self.games.reset(seed)
        self.games.camera.follow()
        super().reset(seed=None if seed is None else int(seed))
        return self.games.observation(step, 0), self._info(step, np.zeros(1, np.bool_))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play an action, and let the opponents answer."""
        step, reward, illegal = self.games.step(np.asarray(action).reshape(-1), NOTHING)
        self.games.camera.follow()
        *_, terminated, truncated = step.status.item()
        return self.games.observation(step, 0), float(reward[0]), terminated, truncated, self._info(step, illegal)

    def _info(self, step: Step, illegal: np.ndarray) -> dict[str, Any]:
        return {
            key: value[0] if value.ndim > 1 else value.item() for key, value in self.games.info(step, illegal).items()
        }

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return self.games.mask[0].copy()

    def state(self) -> np.ndarray:
        """Every seat's observation and every hidden word, for a centralised critic."""
        return full_state(self.table)

    def record(self) -> list[Line]:
        """This game's events so far. They name every word, so they are for the experimenter, not for a seat."""
        return self.table.record()

    def render(self) -> Any:
        """A spectator's view, in the `render_mode` that was asked for."""
        return self.games.camera.frame()

    def close(self) -> None:
        self.games.camera.close()
