"""What the table keeps for a game, beside the engine's state."""

from typing import Any

import numpy as np

from pixo_ai.core.compiled import inlined
from pixo_ai.game.rules import BOXES, SEATS, VIEWS
from pixo_ai.table.beliefs import BELIEF_ROOM

GAME_CONTEXT = np.dtype(
    [
        ("logged", np.int64),
        ("senses", np.int16, SEATS),
        *((name, np.uint8, SEATS) for name in ("eyes", "remembers", "names_words", "sees_pixels")),
        # A decision changes one box at most, so what was last worked out for each is kept, under a key; 0 is none.
        ("keys", np.int64, (BOXES, 2)),
        ("belief", np.float32, (BOXES, BELIEF_ROOM)),
        ("own", np.float32, (BOXES, 2, VIEWS)),
    ],
    align=True,
)
GameContext = Any  # one `GAME_CONTEXT` record
BELIEF, OWN = 0, 1


@inlined
def is_stale(context: GameContext, box: int, kind: int, drawing: int, wrong: int, eyes: int, view: int) -> bool:
    """Whether a kept result must be worked out anew. While a drawing stays, its count of wrong guesses names them."""
    key = 1 + (drawing << 28 | wrong << 12 | np.int64(eyes) << 4 | view)
    was, context.keys[box, kind] = context.keys[box, kind], key
    return was != key
