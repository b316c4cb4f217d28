"""Guess at a whole game from one seat's observation, with drawings from `play_train` standing in for hidden ones."""

from typing import NamedTuple

import numpy as np

from pixo_ai.core.chance import Purpose, random_number
from pixo_ai.core.compiled import compiled
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.eyes.deck import Deck
from pixo_ai.tasks.board.agents.scripted.position import Position, whole
from pixo_ai.tasks.board.game.actions import box_at, seat_at
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, MAX_SETTING, NOBODY
from pixo_ai.tasks.board.game.state import Game, Slot, is_joker
from pixo_ai.tasks.board.table.beliefs import Beliefs, DrawingBeliefs
from pixo_ai.tasks.board.table.layout import Observation

NEIGHBOURS, TRIES, OWN_TRIES = 200, 4, 48


class Pool(NamedTuple):
    word: np.ndarray  # [drawings]
    order: np.ndarray  # [views, drawings], from the least confident to the most
    confidence: np.ndarray  # in that order


def pool_of(deck: Deck) -> Pool:
    if len(np.unique(deck.word)) < len(deck.words):
        raise PixoError(
            f"a search imagines games with every word, and slow eyes saw only {len(deck)} drawings of play_train. "
            f"Give them sample_sheets={(VIEWS - 1) * len(deck.words)} or more, or choose fewer words."
        )
    confidence = np.ascontiguousarray(deck.top_probabilities[..., 0].T, np.float32)
    order = np.argsort(confidence, axis=1, kind="stable")
    return Pool(deck.word.astype(np.int64), order, np.take_along_axis(confidence, order, 1))


@compiled
def seat_of(game: Game, seen: Observation) -> int:
    """A seat from which the jokers lie as they are seen. Any such seat plays the same game."""
    for seat in range(game.players):
        agrees = True
        for offset in range(BOXES):
            agrees &= is_joker(game, box_at(game, seat, offset)) == (seen.joker[offset] != 0)
        if agrees:
            return seat
    return 0


@compiled
def like_belief(beliefs: Beliefs, pool: Pool, view: int, belief: np.ndarray, seed: int) -> int:
    """A drawing that the eyes are as sure of in this view. They are calibrated, so it is as often named rightly."""
    count = len(pool.word)
    low, high = 0, count
    while view and low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if pool.confidence[view, middle] < belief[0] else (low, middle)
    # Near either end of the pool, a wide window would reach to one side only.
    window = min(NEIGHBOURS, 2 * (min(low, count - low) + TRIES), count) if view else count
    first = max(min(low - window // 2, count - window), 0)
    best, nearest = 0, np.inf
    for attempt in range(TRIES if view else 1):
        drawing = pool.order[view, first + random_number(seed, Purpose.DRAWING, 0, attempt) % window]
        candidate: DrawingBeliefs = beliefs.drawings[0, drawing]
        distance = abs(candidate.views[view].probabilities[1] - belief[1])
        if distance < nearest:
            best, nearest = drawing, distance
    return best


@compiled
def like_own(beliefs: Beliefs, probability: np.ndarray, view: int, is_named: bool, seed: int) -> int:
    """A drawing on which the eyes fare about as they do on one of the seat's own."""
    best, nearest = 0, np.inf
    for attempt in range(OWN_TRIES):
        drawing = random_number(seed, Purpose.DRAWING, 1, attempt) % beliefs.drawings.shape[1]
        candidate: DrawingBeliefs = beliefs.drawings[0, drawing]
        distance = 4.0 if view and (candidate.own_rank[view] == 0) != is_named else 0.0
        for other in range(1, VIEWS):
            if other & view == view:
                distance += (candidate.own_probability[other] - probability[other]) ** 2
        if distance < nearest:
            best, nearest = drawing, distance
    return best


@compiled
def imagine(game: Game, seen: Observation, at: Position, beliefs: Beliefs, pool: Pool, seed: int) -> int:
    """Turn a new game into one that fits an observation made in a turn. Returns the observer's seat."""
    me = seat_of(game, seen)
    game.seed, game.max_turns, game.phase, game.face = seed, MAX_SETTING, at.phase, at.face
    game.seat, game.mover, game.turn = me, me, me + 1
    game.box = NOBODY if at.focus == NOBODY else box_at(game, me, at.focus)
    for offset in range(at.players):
        seat = seat_at(game, me, offset)
        game.progress[seat] = at.progress[offset]
        for slot in range(whole(seen.stock[offset] * CARD_WORDS)):
            drawing = random_number(seed, Purpose.STAND_IN, seat, slot) % len(pool.word)
            game.slot[seat, slot] = Slot.STOCK
            game.slot_word[seat, slot], game.slot_drawing[seat, slot] = pool.word[drawing], drawing
    for offset in range(BOXES):
        box, view = box_at(game, me, offset), at.seen[offset]
        box_seed = random_number(seed, Purpose.STAND_IN, 0, CARD_WORDS + offset)
        if at.drawer[offset] == 0:
            drawing = like_own(beliefs, seen.own_probability[offset], view, seen.own_rank[offset, view] == 1, box_seed)
        else:
            drawing = like_belief(beliefs, pool, view, seen.belief[offset], box_seed)
        game.drawer[box], game.drawing[box], game.word[box] = (
            seat_at(game, me, at.drawer[offset]),
            drawing,
            pool.word[drawing],
        )
        game.on_board[box], game.open_doors[box], game.seen_doors[box] = at.on_board[offset], at.open[offset], view
        game.turns_off[box] = whole(seen.wait[offset] * max(at.drawing_turns, 1))
        for door in range(DOORS):
            if at.road[offset] >> door & 1:
                game.road_door[box] = door
    return me
