"""What the three environments share: their keywords, spaces and seeds."""

import secrets
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.drawings.render import SHEET
from pixo_ai.drawings.source import Source
from pixo_ai.tasks.board.envs.rendering import RENDER_FPS, RENDER_MODES
from pixo_ai.tasks.board.envs.rewards import REWARDS, ProgressReward
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.layout import Layout, bounds
from pixo_ai.tasks.board.table.setup import Senses, read_settings
from pixo_ai.tasks.board.table.table import Table

METADATA: dict[str, Any] = {"name": "pixo_v0", "render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
NOT_RESET = "the environment has not been reset. Call reset() first."


def read_keywords(settings: dict[str, Any]) -> tuple[Rules, list[Senses], Source, str]:
    if settings.get("render_mode") is not None:
        check_choice("render_mode", settings["render_mode"], RENDER_MODES)
    return read_settings(settings, also=("render_mode", "reward"))


def shaping_for(settings: dict[str, Any], games: int, players: int) -> ProgressReward | None:
    reward = check_choice("reward", settings.get("reward", "win"), REWARDS)
    return ProgressReward(games, players) if reward == "progress" else None


class SeatSpaces:
    """The spaces of a seat that may have any of some senses."""

    def __init__(self, table: Table, senses: Sequence[Senses]) -> None:
        setup = table.setup
        layouts = [kind.layout(len(setup.words)) for kind in senses]
        widest = Layout(*map(max, zip(*map(astuple, layouts), strict=True)))
        if not all(layout.fits_in(widest) for layout in layouts):
            raise PixoError(
                "the seats that you may play differ in guess or others_eyes, so no one space fits the slices that "
                "follow. Give those settings one value, choose a seat with seat=, or use the PettingZoo environment."
            )
        self.sheet_count = max(kind.sheet_count for kind in senses)
        self.low, self.high = bounds(setup.rules, widest)
        self.size, self.actions = widest.size, widest.actions

    def parts(self) -> dict[str, spaces.Space[Any]]:
        sheets = {"sheets": spaces.Box(0, 255, (self.sheet_count, SHEET, SHEET), np.uint8)} if self.sheet_count else {}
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
