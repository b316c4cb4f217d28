"""Counts of how each seat plays, kept as a game goes on."""

from typing import Any

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.game.actions import Action, box_at
from pixo_ai.game.rules import BOXES, DOORS, DRAWER_POINTS
from pixo_ai.game.state import Game, Phase, count_doors

BY_DOORS_CLOSED = ("guesses", "right", "passes")
TOTALS = ("decisions", "door_moves", "own_opens", "guesses_after_closing", "drawer_points")
TALLY = np.dtype([*((name, np.int32, DOORS + 1) for name in BY_DOORS_CLOSED), *((name, np.int32) for name in TOTALS)])


@compiled
def closed_doors(game: Game, box: int) -> int:
    return DOORS - count_doors(game.open_doors[box])


@compiled
def count(game: Game, tally: Any, action: int) -> None:
    """Count an action that is about to be played."""
    if action >= Action.WORD:
        closed, is_right = closed_doors(game, game.box), action - Action.WORD == game.word[game.box]
        tally.guesses[closed] += 1
        tally.right[closed] += is_right
        if is_right and closed:
            tally.drawer_points += DRAWER_POINTS
    elif action == Action.PASS:
        # A pass is filed under the most open box that could have been guessed.
        fewest = DOORS + 1
        for box in range(BOXES):
            if game.on_board[box] and game.drawer[box] != game.seat:
                fewest = min(fewest, closed_doors(game, box))
        if fewest <= DOORS:
            tally.passes[fewest] += 1
    elif action >= Action.GUESS:
        box = box_at(game, game.seat, action - Action.GUESS)
        if game.phase == Phase.GUESS and box == game.box and not game.open_doors[box] >> game.face & 1:
            tally.guesses_after_closing += 1
    elif Action.DOOR <= action < Action.PUSH:
        box = box_at(game, game.seat, action - Action.DOOR)
        tally.door_moves += 1
        if game.drawer[box] == game.seat and not game.open_doors[box] >> game.face & 1:
            tally.own_opens += 1
