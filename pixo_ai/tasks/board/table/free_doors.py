"""Free doors as a seat numbers them, after its words and drafts. A table with the die never runs any of this."""

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Records
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.game.actions import FREE_DOOR, FREE_DOORS, box_at
from pixo_ai.tasks.board.game.state import Game, Phase
from pixo_ai.tasks.board.table.context import GameContext
from pixo_ai.tasks.board.table.stepping import Status

NO_DOOR = FREE_DOOR + FREE_DOORS  # the engine finds it illegal


@inlined
def mark_free_doors(game: Game, first: int, mask: np.ndarray) -> None:
    """Allow the seat that is to act every door of the boxes on the board, from its action `first` on."""
    for number in range(FREE_DOORS):
        mask[first + number] = game.on_board[box_at(game, game.seat, number // DOORS)]


@compiled
def show_free_doors(
    games: Records[Game],
    contexts: Records[GameContext],
    firsts: np.ndarray,
    rows: np.ndarray,
    statuses: Records[Status],
    masks: np.ndarray,
) -> None:
    """`firsts` holds the first free door of each of the setup's senses."""
    for index, row in enumerate(rows):
        game, seat = games[row], statuses[index].seat
        first = firsts[contexts[row].senses[seat]]
        if game.phase == Phase.DOOR and seat == game.seat:
            mark_free_doors(game, first, masks[index])
        elif game.phase == Phase.WORD:  # the engine has allowed all that follows the words too
            masks[index, first:].fill(False)


@compiled
def renumber_free_doors(
    games: Records[Game], contexts: Records[GameContext], firsts: np.ndarray, rows: np.ndarray, actions: np.ndarray
) -> None:
    """Turn the seats' numbers into the engine's, in place."""
    for index, row in enumerate(rows):
        game = games[row]
        if game.phase == Phase.DOOR and actions[index] >= FREE_DOOR:
            number = actions[index] - firsts[contexts[row].senses[game.seat]]
            actions[index] = FREE_DOOR + number if number >= 0 else NO_DOOR
