"""What a seat knows, written into its observation. Nothing else in the package builds one."""

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.tasks.board.game.actions import CHOICES, box_at, legal_choices, seat_at
from pixo_ai.tasks.board.game.board import is_blocked, lap, shortcut_length
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, MAX_WORDS, NOBODY
from pixo_ai.tasks.board.game.state import Game, Phase, Slot, is_joker, is_refuted, stock_size
from pixo_ai.tasks.board.table.beliefs import Beliefs, DrawingBeliefs, believe, best_word, reciprocal_ranks, word_count
from pixo_ai.tasks.board.table.context import BELIEF, OWN, GameContext, is_stale
from pixo_ai.tasks.board.table.layout import SHOWN, WRONG_SCALE, Observation, WordIds
from pixo_ai.tasks.board.table.memory import copy_array

# Looked up, since a load is quicker than a division or four shifts.
DOOR_FLAGS = (np.arange(VIEWS)[:, None] >> np.arange(DOORS) & 1).astype(np.float32)
WRONG = (np.arange(MAX_WORDS + 1) / (np.arange(MAX_WORDS + 1) + WRONG_SCALE)).astype(np.float32)
# For each set of sectors with a free shortcut: their number, and the first two, or else one far past the finish.
ALL_SHORTCUTS = (1 << BOXES) - 1
_SECTORS = [[sector for sector in range(BOXES) if bits >> sector & 1] for bits in range(ALL_SHORTCUTS + 1)]
SHORTCUT_COUNT = np.array([len(sectors) for sectors in _SECTORS])
NEXT_SECTORS = np.array([[*sectors, 2 * BOXES, 2 * BOXES][:2] for sectors in _SECTORS])


@inlined
def visible_doors(game: Game, context: GameContext, seat: int, box: int) -> int:
    return game.seen_doors[box] if context.remembers[seat] else game.open_doors[box]


@inlined
def offset_of(game: Game, seat: int, other: int) -> int:
    return other - seat + game.players * (other < seat)


@compiled
def observe_turn(game: Game, seat: int, seen: Observation) -> None:
    if game.phase <= Phase.WORD:
        seen.phase[game.phase] = 1
        seen.to_act[offset_of(game, seat, game.seat)] = 1
    if game.turn:
        seen.mover[offset_of(game, seat, game.mover)] = 1
    if game.face != NOBODY:
        seen.face[game.face] = 1
    seen.clock[0] = game.turn / game.max_turns
    seen.rules[0], seen.rules[1], seen.rules[2] = game.sector_length, game.shortcut_from, game.shortcut_to
    seen.rules[3], seen.rules[4] = game.drawing_turns, game.wrong_guess_penalty


@compiled
def observe_pawns(game: Game, seat: int, seen: Observation) -> None:
    whole_lap, length, entrance = lap(game), game.sector_length, game.shortcut_from
    per_field, saving = 1 / whole_lap, shortcut_length(game) - 1
    free = 0  # a bit for each shortcut, twice over, so that a lap from any colour reads straight on
    for box in range(BOXES):
        free |= (1 - is_blocked(game, box)) * (1 + (1 << BOXES)) << box
    for offset in range(game.players):
        other = seat_at(game, seat, offset)
        progress, colour = game.progress[other], game.colour[other]
        field = progress + (colour - game.colour[seat]) * length
        field += whole_lap * ((field < 0) - (field >= whole_lap))
        seen.present[offset] = 1
        seen.progress[offset], seen.field[offset] = progress * per_field, field * per_field
        seen.stock[offset] = stock_size(game, other) / CARD_WORDS
        # The steps at which the pawn would come to the next two free shortcuts; no guess takes it past a third.
        passed = np.uint32(progress + length - 1 - entrance) // np.uint32(length)
        ahead = np.uint64(free >> colour & ALL_SHORTCUTS >> passed << passed)
        nearest = NEXT_SECTORS[ahead, 0] * length + entrance - progress
        second = NEXT_SECTORS[ahead, 1] * length + entrance - progress - saving
        seen.steps_left[offset] = (whole_lap - progress - saving * SHORTCUT_COUNT[ahead]) * per_field
        for step in range(DOORS):
            fields = step + 1 + saving * ((step >= nearest) + (step >= second))
            seen.advance[offset, step] = min(fields, whole_lap - progress) * per_field


@inlined
def observe_box(game: Game, seat: int, offset: int, visible: int, seen: Observation) -> None:
    box = box_at(game, seat, offset)
    seen.on_board[offset] = game.on_board[box]
    seen.joker[offset] = is_joker(game, box)
    seen.focus[offset] = box == game.box
    seen.wrong[offset] = WRONG[game.wrong_guesses[box]]
    is_open, road = game.open_doors[box], 1 << game.road_door[box] + 1 >> 1
    copy_array(seen.open[offset], DOOR_FLAGS[np.uint64(is_open)])
    copy_array(seen.seen[offset], DOOR_FLAGS[np.uint64(visible)])
    copy_array(seen.road_door[offset], DOOR_FLAGS[np.uint64(road)])
    if game.drawer[box] == NOBODY:
        return
    drawer = offset_of(game, seat, game.drawer[box])
    seen.drawer[offset, drawer] = 1
    if game.turn and not game.on_board[box]:
        seen.away[drawer] = 1
        seen.wait[offset] = game.turns_off[box] / max(game.drawing_turns, 1)
        if (game.drawer[box] - game.turn) % game.players < game.turns_off[box]:
            seen.skips_next[drawer] = 1


@compiled
def work_out_own(game: Game, drawing: DrawingBeliefs, box: int, context: GameContext) -> None:
    reciprocal_ranks(game, drawing, box, context.own[box, 0])
    copy_array(context.own[box, 1], drawing.own_probability)


@compiled
def work_out_belief(game: Game, drawing: DrawingBeliefs, words: int, box: int, view: int, context: GameContext) -> None:
    believe(game, drawing, words, box, view, context.belief[box])


@inlined
def observe_drawing(
    game: Game, context: GameContext, beliefs: Beliefs, seat: int, offset: int, visible: int, seen: Observation
) -> None:
    box, eyes = box_at(game, seat, offset), context.eyes[seat]
    drawing, wrong = game.drawing[box], game.wrong_guesses[box]
    if not game.on_board[box]:
        context.keys[box, BELIEF] = context.keys[box, OWN] = 0
    else:
        if is_stale(context, box, BELIEF, drawing, wrong, eyes, visible):
            work_out_belief(game, beliefs.drawings[eyes, drawing], word_count(beliefs), box, visible, context)
        copy_array(seen.belief[offset], context.belief[box])
    if game.drawer[box] == seat and drawing != NOBODY:
        if is_stale(context, box, OWN, drawing, wrong, eyes, 0):
            work_out_own(game, beliefs.drawings[eyes, drawing], box, context)
        copy_array(seen.own_rank[offset], context.own[box, 0])
        copy_array(seen.own_probability[offset], context.own[box, 1])


@inlined
def observe_stock(game: Game, beliefs: Beliefs, eyes: int, seat: int, seen: Observation) -> None:
    for slot in range(CARD_WORDS):
        if game.slot[seat, slot] == Slot.STOCK:
            seen.held[slot] = 1
            seen.held_ease[slot] = beliefs.word_ease[eyes, game.slot_word[seat, slot]]
            if game.phase != Phase.DROP:  # words are dropped before anything is drawn
                drawing: DrawingBeliefs = beliefs.drawings[eyes, game.slot_drawing[seat, slot]]
                copy_array(seen.held_probability[slot], drawing.own_probability)


@inlined
def observe(game: Game, context: GameContext, beliefs: Beliefs, seat: int, seen: Observation) -> None:
    """Fill in an observation that starts as zeros."""
    eyes = context.eyes[seat]
    observe_turn(game, seat, seen)
    observe_pawns(game, seat, seen)
    for offset in range(BOXES):
        box = box_at(game, seat, offset)
        visible = visible_doors(game, context, seat, box)
        observe_box(game, seat, offset, visible, seen)
        observe_drawing(game, context, beliefs, seat, offset, visible, seen)
    observe_stock(game, beliefs, eyes, seat, seen)


@compiled
def observe_words(
    game: Game, context: GameContext, beliefs: Beliefs, seat: int, ids: WordIds, refuted: np.ndarray
) -> None:
    """What a seat with guess="words" sees besides."""
    for offset in range(BOXES):
        box = box_at(game, seat, offset)
        visible = visible_doors(game, context, seat, box)
        drawing = beliefs.drawings[context.eyes[seat], game.drawing[box]]
        for place in range(SHOWN):
            word = best_word(game, drawing, word_count(beliefs), box, visible, place) if game.on_board[box] else NOBODY
            ids.candidates[offset, place] = word
        ids.own_word[offset] = game.word[box] if game.drawer[box] == seat else NOBODY
        for word in range(refuted.shape[1] if game.wrong_guesses[box] else 0):
            refuted[offset, word] = is_refuted(game, box, word)
    for slot in range(CARD_WORDS):
        ids.held_word[slot] = game.slot_word[seat, slot] if game.slot[seat, slot] == Slot.STOCK else NOBODY


@inlined
def fill_mask(game: Game, seat: int, mask: np.ndarray) -> None:
    """Mark the legal actions in a mask that starts as False. A seat that is not to act has none."""
    if seat == game.seat:
        legal = legal_choices(game)
        for action in range(CHOICES):
            mask[action] = legal >> action & 1
        if game.phase == Phase.WORD:
            mask[CHOICES:].fill(True)
