"""Counts of how each seat plays, kept as a game goes on."""

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.core.records import Int32, Records, Struct, array
from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.tasks.board.game.actions import Action, box_at, door_move
from pixo_ai.tasks.board.game.rules import BOXES, DRAWER_POINTS
from pixo_ai.tasks.board.game.state import Game, Phase, count_doors
from pixo_ai.tasks.board.table.beliefs import Beliefs, DrawingBeliefs
from pixo_ai.tasks.board.table.context import GameContext


class Tally(Struct):
    """How one seat has played in one game. The arrays count by the number of doors that were closed."""

    guesses: np.ndarray = array(np.int32, DOORS + 1)
    right: np.ndarray = array(np.int32, DOORS + 1)
    passes: np.ndarray = array(np.int32, DOORS + 1)
    decisions: Int32
    door_moves: Int32
    own_opens: Int32  # doors that it opened on its own boxes
    guesses_after_closing: Int32  # at the box whose door it had just closed
    drawer_points: Int32  # that its right guesses gave to drawers
    fills: Int32
    fills_named: Int32  # for each fill, how many opponents' eyes name the drawing with all doors open
    guessed: np.ndarray = array(np.int32, DOORS + 1)  # its own drawings that others named


TALLY = Tally.dtype
BY_DOORS_CLOSED = ("guesses", "right", "passes")


@compiled
def closed_doors(game: Game, box: int) -> int:
    return DOORS - count_doors(game.open_doors[box])


@compiled
def count(game: Game, context: GameContext, beliefs: Beliefs, tallies: Records[Tally], action: int) -> None:
    """Count an action that is about to be played."""
    tally = tallies[game.seat]
    if game.phase == Phase.DOOR:
        box, door = door_move(game, action)
        tally.door_moves += 1
        if game.drawer[box] == game.seat and not game.open_doors[box] >> door & 1:
            tally.own_opens += 1
    elif action >= Action.WORD:
        closed, is_right = closed_doors(game, game.box), action - Action.WORD == game.word[game.box]
        tally.guesses[closed] += 1
        tally.right[closed] += is_right
        if is_right:
            tallies[game.drawer[game.box]].guessed[closed] += 1
            tally.drawer_points += DRAWER_POINTS if closed else 0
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
        if game.phase == Phase.GUESS and box == game.box and not game.open_doors[box] >> game.door & 1:
            tally.guesses_after_closing += 1
    elif Action.ROAD_DOOR <= action < Action.DOOR:
        tally.fills += 1
        for seat in range(game.players):
            drawing: DrawingBeliefs = beliefs.drawings[context.eyes[seat], game.drawing[game.box]]
            is_named = drawing.own_rank[ALL_DOORS] == 0
            tally.fills_named += is_named & (seat != game.seat)
