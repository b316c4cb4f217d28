"""What the three environments share: their keywords, spaces, seeds and pictures."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.envs.rewards import REWARDS, ProgressReward
from pixo_ai.game.actions import CHOICES
from pixo_ai.game.chance import Purpose, random_numbers
from pixo_ai.game.rules import BOXES, Rules
from pixo_ai.game.scene import scene_of
from pixo_ai.sketches.render import SHEET
from pixo_ai.sketches.source import EMBEDDED, Source
from pixo_ai.table.beliefs import best_word
from pixo_ai.table.layout import bounds
from pixo_ai.table.setup import Senses, read_settings
from pixo_ai.table.table import Table
from pixo_ai.vision.library import load_sheets

METADATA: dict[str, Any] = {"name": "pixo_v0", "render_modes": ["ansi", "rgb_array"], "render_fps": 4}
NOT_RESET = "the environment has not been reset. Call reset() first."


def read_keywords(settings: dict[str, Any]) -> tuple[Rules, list[Senses], Source, str]:
    if settings.get("render_mode") is not None:
        check_choice("render_mode", settings["render_mode"], METADATA["render_modes"])
    return read_settings(settings, also=("render_mode", "reward"))


def shaping_for(settings: dict[str, Any], games: int, players: int) -> ProgressReward | None:
    reward = check_choice("reward", settings.get("reward", "win"), REWARDS)
    return ProgressReward(games, players) if reward == "progress" else None


class SeatSpaces:
    """The spaces of a seat that may have any of some senses."""

    def __init__(self, table: Table, senses: Sequence[Senses]) -> None:
        setup, names_words = table.setup, any(kind.guess == "words" for kind in senses)
        self.sees_pixels = any(kind.observe == "pixels" for kind in senses)
        self.low, self.high = bounds(setup.rules, len(setup.words), names_words)
        self.size, self.actions = len(self.low), CHOICES + names_words * len(setup.words)

    def parts(self) -> dict[str, spaces.Space[Any]]:
        sheets = {"sheets": spaces.Box(0, 255, (BOXES, SHEET, SHEET), np.uint8)} if self.sees_pixels else {}
        return {"observation": spaces.Box(self.low, self.high), **sheets}


def game_seeds(seed: Any, previous: np.ndarray | None, count: int) -> np.ndarray:
    """Game `i` gets `seed + i`. With no seed, a game follows from the one before it, or else from entropy."""
    if seed is None and previous is not None:
        return random_numbers(previous, Purpose.NEXT_GAME)
    if np.ndim(seed) == 0:
        first = secrets.randbits(52) if seed is None else check_integer("seed", seed, 0)
        seed = range(first, first + count)
    if len(seed) != count:
        raise PixoError(f"{count} games need one seed, or {count} of them, not {len(seed)}.")
    return np.array(
        [secrets.randbits(52) if one is None else check_integer("seed", one, 0) % 2**63 for one in seed], np.int64
    )


class Camera:
    """Shows the table as a spectator sees it: through the open doors, with the first eyes' best word for each box."""

    def __init__(self, table: Table, mode: str | None) -> None:
        self.table, self.mode, setup = table, mode, table.setup
        self.sheets = setup.sheets
        if mode == "rgb_array" and self.sheets is None and setup.source.name != EMBEDDED:
            self.sheets = load_sheets(setup.source, setup.split)

    def frame(self, row: int = 0) -> Any:
        if self.mode is None:
            return None
        from pixo_ai.table.frames import as_picture, as_text

        game, setup = self.table.games[row], self.table.setup
        if self.mode == "ansi":
            return as_text(scene_of(game))
        sheets, labels = {}, {}
        for box in np.flatnonzero(game["on_board"] * game["open_doors"]).tolist():
            card = self.table.beliefs.drawings[0, game["drawing"][box]]
            labels[box] = setup.words[best_word(game, card, len(setup.words), box, game["open_doors"][box], 0)] + "?"
            if self.sheets is not None:
                sheets[box] = self.sheets[game["drawing"][box]]
        return as_picture(scene_of(game), setup.rules, sheets, labels)
