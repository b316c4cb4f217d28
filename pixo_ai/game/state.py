"""A batch of games is one plain array of `GAME` records, which can be copied, edited and saved."""

from enum import IntEnum
from typing import Any

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.game.rules import BOXES, CARD_WORDS, COLOURS, MAX_WORDS, NOBODY, RULE_NAMES, SEATS, Rules

Game = Any  # one `GAME` record


class Phase(IntEnum):
    """What a game waits for: a player up to `WORD`, and chance or nothing after it."""

    DROP = 0
    FILL = 1
    ROAD = 2
    DOOR = 3
    PUSH = 4
    GUESS = 5
    ROUND = 6
    WORD = 7
    DEAL = 8
    LOTS = 9
    CARD = 10
    TURN = 11
    ROLL = 12
    OVER = 13


class Slot(IntEnum):
    """What became of a word on a seat's first card."""

    NONE = 0
    STOCK = 1
    USED = 2


class Event(IntEnum):
    FILL = 0
    ROLL = 1
    SKIP = 2
    DOOR = 3
    PUSH = 4
    GUESS = 5
    PASS = 6
    MOVE = 7
    DISCARD = 8
    END = 9


MAX_EVENTS = 4  # in one transition: a guess, two moves and the end
EVENT_SIZE = 7  # its kind, then its values in the order of the record's keys

# Numbers share one type, since numba compiles a function again for each type that it is called with.
GAME = np.dtype(
    [
        ("seed", np.int64),
        *((name, np.int64) for name in RULE_NAMES),
        ("phase", np.int64),
        ("seat", np.int64),  # who decides now
        ("mover", np.int64),  # whose turn it is
        ("turn", np.int64),  # 0 while setting up
        ("face", np.int64),
        ("box", np.int64),  # the box that is being filled or guessed at, or was just touched
        ("round_step", np.int64),  # how far a guessing round has gone from its opener, or NOBODY
        ("from_card", np.int64),
        ("winner", np.int64),
        *((name, np.int64, SEATS) for name in ("colour", "progress", "rolls", "cards")),
        *((name, np.int64, BOXES) for name in ("drawer", "word", "drawing", "road_door", "open_doors", "seen_doors")),
        *((name, np.int64, BOXES) for name in ("on_board", "turns_off", "wrong_guesses")),
        ("event_count", np.int64),
        ("events", np.int32, (MAX_EVENTS, EVENT_SIZE)),  # of the latest transition
        ("slot", np.int8, (SEATS, CARD_WORDS)),
        ("slot_word", np.int32, (SEATS, CARD_WORDS)),
        ("slot_drawing", np.int32, (SEATS, CARD_WORDS)),
        ("refuted", np.int64, (MAX_WORDS // 64, BOXES)),
    ],
    align=True,
)


def new_games(rules: Rules, count: int = 1) -> np.ndarray:
    """Games that wait for their first cards."""
    games = np.zeros(count, GAME)
    for name in RULE_NAMES:
        games[name] = getattr(rules, name)
    for name in ("face", "box", "round_step", "winner", "colour", "drawer", "word", "drawing", "road_door"):
        games[name] = NOBODY
    for seat, colour in enumerate(COLOURS[rules.players]):
        games["colour"][:, seat] = colour
        games["drawer"][:, colour] = seat
        if rules.players == 3:
            games["drawer"][:, (colour + 3) % BOXES] = seat
    games["phase"] = Phase.DEAL
    return games


@inlined
def count_doors(doors: int) -> int:
    return (doors & 1) + (doors >> 1 & 1) + (doors >> 2 & 1) + (doors >> 3 & 1)


@inlined
def is_joker(game: Game, box: int) -> bool:
    return (box == 5 and game.players in (4, 5)) or (box == 2 and game.players == 4)


@compiled
def is_away(game: Game, seat: int) -> bool:
    for box in range(BOXES):  # noqa: SIM110 - numba compiles no generator
        if game.drawer[box] == seat and not game.on_board[box]:
            return True
    return False


@inlined
def stock_size(game: Game, seat: int) -> int:
    size = 0
    for slot in range(CARD_WORDS):
        size += game.slot[seat, slot] == Slot.STOCK
    return size


@inlined
def is_refuted(game: Game, box: int, word: int) -> bool:
    return game.refuted[word >> 6, box] >> (word & 63) & 1 == 1


@compiled
def refute(game: Game, box: int, word: int) -> None:
    if not is_refuted(game, box, word):
        game.refuted[word >> 6, box] |= 1 << (word & 63)
        game.wrong_guesses[box] += 1


@compiled
def emit(game: Game, kind: Event, values: tuple[int, ...]) -> None:
    game.events[game.event_count, 0] = kind.value
    for index, value in enumerate(values):
        game.events[game.event_count, 1 + index] = value
    game.event_count += 1
