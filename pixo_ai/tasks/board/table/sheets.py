"""The pixels that a seat is shown. A sheet that it may not see, or that does not exist, is all grey."""

import numpy as np

from pixo_ai.drawings.doors import ALL_DOORS
from pixo_ai.drawings.render import DOOR_GREY, cover
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, NOBODY
from pixo_ai.tasks.board.game.state import Phase, Slot

# For each value of `observe`: the boxes behind their doors, then the seat's own boxes and its stock, uncovered.
SHEET_COUNTS = {"beliefs": 0, "pixels": BOXES, "pixels_with_own": BOXES + BOXES + CARD_WORDS}


def glimpses_of(
    games: np.ndarray,
    contexts: np.ndarray,
    rows: np.ndarray,
    seats: np.ndarray,
    counts: np.ndarray,
    drafts: np.ndarray | None = None,
) -> np.ndarray:
    """`[rows, counts.max(), 2]`: for each sheet of a seat, its drawing and the doors that it may see behind.

    `counts` is how many each kind of senses is shown, and `drafts` has the drawings that each seat is choosing among.
    """
    most = counts.max()
    boxes = (rows[:, None], (games["colour"][rows, seats, None] + np.arange(BOXES)) % BOXES)
    remembers = contexts["remembers"][rows, seats, None] > 0
    drawings = games["drawing"][boxes]
    doors = np.where(remembers, games["seen_doors"][boxes], games["open_doors"][boxes])
    if most > BOXES:
        is_own = (games["drawer"][boxes] == seats[:, None]) & (drawings != NOBODY)
        is_drawn = games["phase"][rows, None] != Phase.DROP  # words are dropped before anything is drawn
        is_held = (games["slot"][rows, seats] == Slot.STOCK) & is_drawn
        drawings = np.hstack([drawings, drawings, games["slot_drawing"][rows, seats]])
        doors = np.hstack([doors, is_own * ALL_DOORS, is_held * ALL_DOORS])
    if drafts is not None and most > drawings.shape[1]:
        drawings = np.hstack([drawings, drafts])[:, :most]
        doors = np.hstack([doors, (drafts != NOBODY) * ALL_DOORS])[:, :most]
    is_shown = np.arange(most) < counts[contexts["senses"][rows, seats], None]
    return np.stack([drawings, doors * is_shown], -1)


def covered(sheets: Sheets, glimpses: np.ndarray, size: int) -> np.ndarray:
    """`[rows, count, size, size]`, from some of `glimpses_of`."""
    drawings, doors = glimpses[..., 0], glimpses[..., 1]
    shown = np.full((*doors.shape, size, size), DOOR_GREY, np.uint8)
    is_seen = doors > 0
    shown[is_seen] = cover(sheets.at(drawings[is_seen], size), doors[is_seen])
    return shown
