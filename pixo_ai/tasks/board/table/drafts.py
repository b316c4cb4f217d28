"""Hands and drafts: a seat's drawings come from its hand, and it may choose among several before it turns its box.

The engine knows of neither. It stops at `Phase.ROAD` after every fill, and the table steps in there. A table with
neither never runs, or compiles, any of this.
"""

from typing import NamedTuple

import numpy as np

from pixo_ai.core.chance import Purpose, random_number
from pixo_ai.core.compiled import compiled
from pixo_ai.core.records import RecordGrid, Records, Struct, array
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.tasks.board.game.chance import card_word
from pixo_ai.tasks.board.game.rules import CARD_WORDS, MAX_WORDS
from pixo_ai.tasks.board.game.state import Game, Phase, Slot
from pixo_ai.tasks.board.table.beliefs import Beliefs, DrawingBeliefs
from pixo_ai.tasks.board.table.context import GameContext
from pixo_ai.tasks.board.table.layout import DRAFTS_SIZE, MAX_DRAFTS, DraftsOffered
from pixo_ai.tasks.board.table.stepping import NO_ACTION, Status
from pixo_ai.tasks.board.table.tally import Tally

MOST_OF_A_WORD = 2**24  # drawings; with more, two of them would only share their random numbers


class Drawer(Struct):
    """How the seats with one kind of senses draw."""

    hand: int  # 0 is the deck's own drawings
    group: int  # how many drawings in a row are placements of one; with 1, any of the word's may be a draft
    drafts: int
    first_action: int
    first_column: int


class Drawers(NamedTuple):
    """The hands at a table, as compiled code reads them."""

    by_senses: Records[Drawer]
    first_drawing: np.ndarray  # [hands, words + 1]


class Offer(Struct):
    """The drafts for the box that one game is filling."""

    has_stock: bool  # whether the hands have drawn the first cards
    is_made: bool  # for this box
    due: int  # how many wait for a choice, or 0
    drawings: np.ndarray = array(np.int64, MAX_DRAFTS)


@compiled
def draw_stock(game: Game, context: GameContext, drawers: Drawers) -> None:
    for seat in range(game.players):
        first_drawing = drawers.first_drawing[drawers.by_senses[context.senses[seat]].hand]
        for slot in range(CARD_WORDS):
            game.slot_drawing[seat, slot] = card_word(game, first_drawing, seat, 0, slot)[1]


@compiled
def make_offer(game: Game, drawer: Drawer, first_drawing: np.ndarray, offer: Offer) -> None:
    """Draft 0 is the drawing that the card dealt. No draft comes twice until all that could have come."""
    seat, box = game.seat, game.box
    card, word = game.cards[seat] * game.from_card, game.word[box]
    if game.from_card:
        game.drawing[box] = card_word(game, first_drawing, seat, card, game.colour[seat])[1]
    first, place = first_drawing[word], game.drawing[box] - first_drawing[word]
    key = random_number(game.seed, Purpose.DRAFT, seat, (card * MAX_WORDS + word) * MOST_OF_A_WORD + place)
    choices = first_drawing[word + 1] - first
    if drawer.group > 1:
        first, choices = first + place - place % drawer.group, drawer.group
    offer.drawings[0], count, attempt = game.drawing[box], 1, 0
    while count < drawer.drafts:
        drawing = offer.drawings[count] = first + random_number(key, Purpose.DRAFT, seat, attempt) % choices
        is_new = True
        for earlier in range(count - count % choices, count):
            is_new &= offer.drawings[earlier] != drawing
        count, attempt = count + is_new, attempt + 1
    offer.is_made, offer.due = True, count if count > 1 else 0


@compiled
def make_offers(
    games: Records[Game],
    contexts: Records[GameContext],
    offers: Records[Offer],
    drawers: Drawers,
    rows: np.ndarray,
    has_changed: np.ndarray,
) -> None:
    """Let the hands draw what the engine has just dealt."""
    for index, row in enumerate(rows):
        game, context, offer = games[row], contexts[row], offers[row]
        if not offer.has_stock:
            draw_stock(game, context, drawers)
            offer.has_stock = has_changed[index] = True
        if game.phase == Phase.ROAD and not offer.is_made:
            drawer = drawers.by_senses[context.senses[game.seat]]
            make_offer(game, drawer, drawers.first_drawing[drawer.hand], offer)
            has_changed[index] = True


@compiled
def check_drafts(
    games: Records[Game],
    contexts: Records[GameContext],
    offers: Records[Offer],
    drawers: Drawers,
    rows: np.ndarray,
    actions: np.ndarray,
    legal: np.ndarray,
) -> None:
    """Where a draft is due, nothing else is legal."""
    for index, row in enumerate(rows):
        if offers[row].due:
            drawer = drawers.by_senses[contexts[row].senses[games[row].seat]]
            legal[index] = 0 <= actions[index] - drawer.first_action < offers[row].due


@compiled
def take_draft(game: Game, drawing: int) -> None:
    """It takes the dealt drawing's place in the stock too, so that a record's stock names what went into the box."""
    seat = game.seat
    for slot in range(0 if game.from_card else CARD_WORDS):
        if game.slot[seat, slot] == Slot.USED and game.slot_drawing[seat, slot] == game.drawing[game.box]:
            game.slot_drawing[seat, slot] = drawing
            break
    game.drawing[game.box] = drawing


@compiled
def take_drafts(
    games: Records[Game],
    contexts: Records[GameContext],
    offers: Records[Offer],
    drawers: Drawers,
    tallies: RecordGrid[Tally],
    rows: np.ndarray,
    actions: np.ndarray,
) -> None:
    """Play those of some legal actions that choose a draft, and strike them out, since the engine has none such."""
    for index, row in enumerate(rows):
        game, offer = games[row], offers[row]
        if actions[index] == NO_ACTION:
            continue
        if offer.due:
            drawer = drawers.by_senses[contexts[row].senses[game.seat]]
            take_draft(game, offer.drawings[actions[index] - drawer.first_action])
            tallies[row, game.seat].decisions += 1
            offer.due, actions[index] = 0, NO_ACTION
        else:
            offer.is_made = False


@compiled
def describe_drafts(offer: Offer, drawings: Records[DrawingBeliefs], shown: DraftsOffered) -> None:
    for draft in range(offer.due):
        drawing = drawings[offer.drawings[draft]]
        shown.draft_offered[draft] = 1
        for view in range(VIEWS):
            rank = drawing.own_rank[view]
            shown.draft_rank[draft, view] = 1 / (rank + 1) if rank >= 0 else 0
            shown.draft_probability[draft, view] = drawing.own_probability[view]
            shown.draft_confidence[draft, view] = drawing.views[view].probabilities[0] if view else 0


@compiled
def show_drafts(
    games: Records[Game],
    contexts: Records[GameContext],
    offers: Records[Offer],
    drawers: Drawers,
    beliefs: Beliefs,
    rows: np.ndarray,
    statuses: Records[Status],
    observations: np.ndarray,
    masks: np.ndarray,
    shown: Records[DraftsOffered],
    shown_flat: np.ndarray,
) -> None:
    """Show drafts to their drawer alone. `shown` is one record to write in, and `shown_flat` is the same memory."""
    for index, row in enumerate(rows):
        context, offer, seat = contexts[row], offers[row], statuses[index].seat
        drawer = drawers.by_senses[context.senses[seat]]
        is_due = offer.due > 0 and seat == games[row].seat
        # Where a word is due, the engine has allowed all that follows the words too.
        for action in range(0 if is_due else drawer.first_action, masks.shape[1]):
            masks[index, action] = is_due and 0 <= action - drawer.first_action < offer.due
        if is_due:
            shown_flat.fill(0)
            describe_drafts(offer, beliefs.drawings[context.eyes[seat]], shown[0])
            for column in range(DRAFTS_SIZE):
                observations[index, drawer.first_column + column] = shown_flat[column]
