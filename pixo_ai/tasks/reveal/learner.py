"""What the two environments of one drawing share: their keywords, spaces, seeds and illegal actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.chance import SEED_BITS, Purpose
from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.drawings.render import PAPER, SHEET
from pixo_ai.harness.agents import draw
from pixo_ai.harness.replacing import ReplacedActions
from pixo_ai.tasks.board.envs.common import METADATA as BOARD_METADATA
from pixo_ai.tasks.board.envs.common import NOT_RESET, game_seeds
from pixo_ai.tasks.board.envs.rendering import RENDER_MODES
from pixo_ai.tasks.reveal.episodes import Episodes, Shown
from pixo_ai.tasks.reveal.layout import bounds
from pixo_ai.tasks.reveal.rendering import RevealCamera
from pixo_ai.tasks.reveal.setup import RevealSetup

METADATA = BOARD_METADATA | {"name": "pixo_reveal_v0"}


class LearnerEpisodes(Episodes):
    """`settings` are an environment's keywords, or hold a whole `setup`."""

    def __init__(self, count: int, illegal: str, render_mode: str | None, settings: dict[str, Any]) -> None:
        self.replaces = check_choice("illegal", illegal, ("replace", "raise")) == "replace"
        if render_mode is not None:
            check_choice("render_mode", render_mode, RENDER_MODES)
        super().__init__(settings["setup"] if settings.keys() == {"setup"} else RevealSetup.of(**settings), count)
        self.camera, self.replaced, self.is_dealt = RevealCamera(self, render_mode), ReplacedActions(), False
        self.observation_space: spaces.Space[Any] = spaces.Box(*bounds(self.setup.slices, len(self.viewer.words)))
        if self.setup.senses.observe == "pixels":
            sheets = spaces.Box(0, PAPER, (1, SHEET, SHEET), np.uint8)
            self.observation_space = spaces.Dict({"observation": self.observation_space, "sheets": sheets})

    def reset(self, seed: Any, rows: np.ndarray, drawings: Any = None) -> None:
        """Episode `i` gets `seed + i`. With no seed, each follows from the one before it."""
        if not self.is_dealt and len(rows) < len(self.rows):
            raise PixoError(NOT_RESET)
        if seed is None:
            seeds = game_seeds(None, self.state["seed"][rows] if self.is_dealt else None, len(rows))
        else:
            seeds = game_seeds(seed, None, len(self.rows))[rows]
        self.deal(rows, seeds, None if drawings is None else self._checked_drawings(drawings)[rows])
        self.is_dealt = True

    def _checked_drawings(self, given: Any) -> np.ndarray:
        drawings, count = np.asarray(given).reshape(-1), len(self.viewer)
        is_whole = drawings.dtype.kind in "iu" and len(drawings) == len(self.rows)
        if not is_whole or drawings.min() < 0 or drawings.max() >= count:
            raise PixoError(f"the option drawing takes a number from 0 to {count - 1} for each episode, not {given!r}.")
        return drawings

    def play(self, actions: Any) -> tuple[np.ndarray, np.ndarray]:
        """The rewards, and which actions were illegal, so that random legal ones stood in."""
        if not self.is_dealt:
            raise PixoError(NOT_RESET)
        actions = self.checked(actions)
        illegal = self.is_illegal(actions)
        rows = illegal.nonzero()[0]
        if len(rows):
            is_refused = (actions[rows] < 0) | (actions[rows] >= self.setup.actions) | (not self.replaces)
            if is_refused.any():
                first = rows[is_refused.argmax()]
                raise self.refusal(first, actions[first])
            actions[rows] = draw(self.mask[rows], self.streams(rows, Purpose.STAND_IN) / 2**SEED_BITS)
        self.replaced.count(len(actions) - int(np.count_nonzero(self.state["over"])), len(rows))
        return self.step(actions), illegal

    def secrets(self) -> np.ndarray:
        """`[episodes, 2]`: the number of each drawing, and that of its word."""
        return np.stack([self.state["drawing"], self.state["word"]], 1)


def observation_of(shown: Shown, rows: int | slice = slice(None)) -> Any:
    if shown.sheets is None:
        return shown.observation[rows]
    return {"observation": shown.observation[rows], "sheets": shown.sheets[rows]}


def info_of(shown: Shown, illegal: np.ndarray) -> dict[str, np.ndarray]:
    return {"action_mask": shown.mask.view(np.int8), "illegal_action": illegal}
