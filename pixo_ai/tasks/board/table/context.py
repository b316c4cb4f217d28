"""What the table keeps for a game, beside the engine's state."""

import numpy as np

from pixo_ai.core.compiled import inlined
from pixo_ai.core.records import Struct, array
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.tasks.board.game.rules import BOXES, SEATS
from pixo_ai.tasks.board.table.layout import SHOWN


class GameContext(Struct):
    """Who sits at one game, and what has already been worked out for it."""

    logged: int  # events so far, in a recorded game
    senses: np.ndarray = array(np.int16, SEATS)  # an index into the setup's; the next three follow from it
    eyes: np.ndarray = array(np.uint8, SEATS)
    remembers: np.ndarray = array(np.uint8, SEATS)
    names_words: np.ndarray = array(np.uint8, SEATS)
    # A decision changes one box at most, so what was last worked out for each is kept, under a key; 0 is none.
    keys: np.ndarray = array(np.int64, BOXES, 2)  # that of its `BELIEF`, and that of its `OWN`
    belief: np.ndarray = array(np.float32, BOXES, SHOWN)
    own: np.ndarray = array(np.float32, BOXES, 2, VIEWS)  # the true word's reciprocal rank, and its probability


GAME_CONTEXT = GameContext.dtype
BELIEF, OWN = 0, 1


@inlined
def is_stale(context: GameContext, box: int, kind: int, drawing: int, wrong: int, eyes: int, view: int) -> bool:
    """Whether a kept result must be worked out anew. While a drawing stays, its count of wrong guesses names them."""
    key = 1 + (drawing << 28 | wrong << 12 | np.int64(eyes) << 4 | view)
    was, context.keys[box, kind] = context.keys[box, kind], key
    return was != key
