"""What no seat may know, for critics. Nothing here may reach a policy's choice."""

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.core.records import Float32, RecordGrid, Records, Struct
from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.tasks.board.game.actions import box_at
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, MAX_WORDS, SEATS
from pixo_ai.tasks.board.game.state import Game, Phase, Slot
from pixo_ai.tasks.board.table.beliefs import Beliefs, reciprocal_rank
from pixo_ai.tasks.board.table.context import GameContext
from pixo_ai.tasks.board.table.layout import SIZE, Layout, bounds
from pixo_ai.tasks.board.table.observe import visible_doors
from pixo_ai.tasks.board.table.table import Table


class PrivilegedBox(Struct):
    """How near a seat's eyes are to a box's true word.

    A `rank` is 1 over that word's rank among those that are left, and `named` says whether it comes first.
    """

    rank_now: Float32
    named_now: Float32
    rank_with_all_doors: Float32
    named_with_all_doors: Float32
    rank_with_any_door: Float32  # the mean over the four doors, each added to those that the seat sees
    named_with_any_door: Float32
    rank_with_rolled_door: Float32
    named_with_rolled_door: Float32
    # Where the drawing of a box that is being turned came from.
    from_card: Float32
    from_stock: Float32


PRIVILEGED_FEATURES = len(PrivilegedBox.names())


def full_state(table: Table, row: int = 0) -> np.ndarray:
    """Every seat's observation, padded to six; then each box's word, and each seat's stock words, or -1."""
    players, game = table.setup.rules.players, table.games[row]
    views = np.zeros((SEATS, SIZE), np.float32)
    views[:players] = table.observe(np.arange(players), np.full(players, row)).observation[:, :SIZE]
    stock = np.where(game["slot"] == Slot.STOCK, game["slot_word"], -1)
    return np.concatenate([views.ravel(), game["word"], stock.ravel()], dtype=np.float32)


def state_bounds(table: Table) -> tuple[np.ndarray, np.ndarray]:
    low, high = bounds(table.setup.rules, Layout())
    words = np.ones(BOXES + SEATS * CARD_WORDS, np.float32)
    return np.concatenate([np.tile(low, SEATS), -words]), np.concatenate([np.tile(high, SEATS), MAX_WORDS * words])


@compiled
def _describe_boxes(
    games: Records[Game],
    contexts: Records[GameContext],
    beliefs: Beliefs,
    rows: np.ndarray,
    seats: np.ndarray,
    boxes: RecordGrid[PrivilegedBox],
) -> None:
    for index, row in enumerate(rows):
        game, context, seat = games[row], contexts[row], seats[index]
        for offset in range(BOXES):
            box, out = box_at(game, seat, offset), boxes[index, offset]
            if game.drawing[box] < 0:
                continue
            drawing, view = (
                beliefs.drawings[context.eyes[seat], game.drawing[box]],
                visible_doors(game, context, seat, box),
            )
            now = reciprocal_rank(game, drawing, box, view)
            whole = reciprocal_rank(game, drawing, box, ALL_DOORS)
            out.rank_now, out.named_now = now, now == 1
            out.rank_with_all_doors, out.named_with_all_doors = whole, whole == 1
            if game.phase == Phase.ROAD and box == game.box:
                out.from_card, out.from_stock = game.from_card, 1 - game.from_card
            for door in range(DOORS):
                then = reciprocal_rank(game, drawing, box, view | 1 << door)
                out.rank_with_any_door += then / DOORS
                out.named_with_any_door += (then == 1) / DOORS
                if door == game.face:
                    out.rank_with_rolled_door, out.named_with_rolled_door = then, then == 1


def privileged_features(table: Table, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """`[games, boxes, PRIVILEGED_FEATURES]`: a `PrivilegedBox` for each box, counted from the seat's own."""
    boxes = np.zeros((len(rows), BOXES), PrivilegedBox.dtype)
    _describe_boxes(table.games, table.contexts, table.beliefs, rows, np.ascontiguousarray(seats), boxes)
    return np.ndarray((len(rows), BOXES, PRIVILEGED_FEATURES), np.float32, boxes)
