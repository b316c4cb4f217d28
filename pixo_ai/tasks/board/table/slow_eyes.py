"""Slow eyes at a table: they look at a drawing when it comes into a game, and never at the rest of the deck.

They are shown all its views at once, since its drawer's observation holds them all. The engine stops for the road door
of every new box, before anybody can guess at it. So it is enough to look whenever it stops. That box is still off
the board, where a context keeps nothing that it worked out from a blank.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixo_ai.eyes.lazy_deck import LazyDeck, PlayDeck
from pixo_ai.tasks.board.game.rules import NOBODY
from pixo_ai.tasks.board.game.state import Phase, Slot
from pixo_ai.tasks.board.table.beliefs import Beliefs, known_beliefs

_looking = threading.Lock()  # tables in several threads may share their beliefs


class LazyPart(NamedTuple):
    """Where a lazy deck lies in a table's beliefs."""

    eyes: int
    first: int  # the number of its first drawing
    deck: LazyDeck


def lazy_parts(decks: Sequence[Sequence[PlayDeck]]) -> list[LazyPart]:
    """From a deck for each kind of eyes: first those of the data, and then those of each hand."""
    parts = []
    first = 0
    for by_eyes in decks:
        parts += [LazyPart(eyes, first, deck) for eyes, deck in enumerate(by_eyes) if isinstance(deck, LazyDeck)]
        first += len(by_eyes[0])
    return parts


def _in_sight(games: np.ndarray, has_eyes: np.ndarray, drafts: np.ndarray | None) -> np.ndarray:
    """The drawings that the seats in bool `[games, players]` may be told of: in boxes, their stock and their drafts."""
    players = has_eyes.shape[1]
    is_drawn = games["phase"] != Phase.DROP  # words are dropped before anything is drawn
    is_held = (games["slot"][:, :players] == Slot.STOCK) & (has_eyes & is_drawn[:, None])[..., None]
    drawings = [games["drawing"][has_eyes.any(1)].ravel(), games["slot_drawing"][:, :players][is_held]]
    if drafts is not None:
        drawings.append(drafts[has_eyes[np.arange(len(games)), games["seat"]]].ravel())
    return np.setdiff1d(np.concatenate(drawings), NOBODY)


def look_at_games(
    parts: Sequence[LazyPart], beliefs: Beliefs, games: np.ndarray, eyes: np.ndarray, drafts: np.ndarray | None
) -> None:
    """Fill in the beliefs that some games have come to need.

    Args:
        parts: The decks that they come from.
        beliefs: The table's.
        games: The engine's records.
        eyes: `[games, players]`, each seat's.
        drafts: `[games, drafts]`, what the seat that is to act is choosing among.
    """
    with _looking:
        for part in parts:
            records = beliefs.drawings[part.eyes, part.first : part.first + len(part.deck)]
            rows = _in_sight(games, eyes == part.eyes, drafts) - part.first
            rows = rows[(rows >= 0) & (rows < len(records))]
            new = rows[records["depth"][rows] == 0]
            if len(new):
                records[new] = known_beliefs(part.deck.part(new))
