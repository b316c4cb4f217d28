"""What no seat may know, for critics. Nothing here may reach a policy's choice."""

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.game.actions import box_at
from pixo_ai.game.rules import ALL_DOORS, BOXES, CARD_WORDS, DOORS, MAX_WORDS, SEATS
from pixo_ai.game.state import Phase, Slot
from pixo_ai.table.beliefs import Beliefs, reciprocal_rank
from pixo_ai.table.layout import SIZE, bounds
from pixo_ai.table.observe import visible_doors
from pixo_ai.table.table import Table

PRIVILEGED_FEATURES = 10


def full_state(table: Table, row: int = 0) -> np.ndarray:
    """Every seat's observation, padded to six; then each box's word, and each seat's stock words, or -1."""
    players, game = table.setup.rules.players, table.games[row]
    views = np.zeros((SEATS, SIZE), np.float32)
    views[:players] = table.observe(np.arange(players), np.full(players, row)).observation[:, :SIZE]
    stock = np.where(game["slot"] == Slot.STOCK, game["slot_word"], -1)
    return np.concatenate([views.ravel(), game["word"], stock.ravel()], dtype=np.float32)


def state_bounds(table: Table) -> tuple[np.ndarray, np.ndarray]:
    low, high = bounds(table.setup.rules, 0, names_words=False)
    words = np.ones(BOXES + SEATS * CARD_WORDS, np.float32)
    return np.concatenate([np.tile(low, SEATS), -words]), np.concatenate([np.tile(high, SEATS), MAX_WORDS * words])


@compiled
def _fill(
    games: np.ndarray, contexts: np.ndarray, beliefs: Beliefs, rows: np.ndarray, seats: np.ndarray, out: np.ndarray
) -> None:
    for index, row in enumerate(rows):
        game, seat = games[row], seats[index]
        eyes = contexts[row].eyes[seat]
        for offset in range(BOXES):
            box = box_at(game, seat, offset)
            if game.drawing[box] < 0:
                continue
            card, view = beliefs.drawings[eyes, game.drawing[box]], visible_doors(game, contexts[row], seat, box)
            now = reciprocal_rank(game, card, box, view)
            whole = reciprocal_rank(game, card, box, ALL_DOORS)
            out[index, offset, 0], out[index, offset, 1] = now, now == 1
            out[index, offset, 2], out[index, offset, 3] = whole, whole == 1
            if game.phase == Phase.ROAD and box == game.box:
                out[index, offset, 8], out[index, offset, 9] = game.from_card, 1 - game.from_card
            for door in range(DOORS):
                then = reciprocal_rank(game, card, box, view | 1 << door)
                out[index, offset, 4] += then / DOORS
                out[index, offset, 5] += (then == 1) / DOORS
                if door == game.face:
                    out[index, offset, 6], out[index, offset, 7] = then, then == 1


def privileged_features(table: Table, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """For each box, how near a seat's eyes are to the true word: now, with all doors, one more, and the rolled one.

    The last two columns say whether a box that is being turned was filled from a card or from stock.
    """
    secrets = np.zeros((len(rows), BOXES, PRIVILEGED_FEATURES), np.float32)
    _fill(table.games, table.contexts, table.beliefs, rows, np.ascontiguousarray(seats), secrets)
    return secrets
