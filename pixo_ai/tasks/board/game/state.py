"""A batch of games is one plain array of `GAME` records, which can be copied, edited and saved."""

from enum import IntEnum

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Struct, array
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, COLOURS, MAX_WORDS, NOBODY, NUMBERS, SEATS, Rules


class Phase(IntEnum):
    """What a game waits for: a player up to `WORD`, and chance or nothing after it.

    An agent meets only the first eight, which are the columns of the observation's `phase` slice.

    Attributes:
        DROP: With 4 or 5 players, a seat drops two of the six words of its first card, one at a time.
        FILL: A box's drawer chooses between a drawing from its stock and a new card.
        ROAD: The drawer turns the box that it has filled, and so chooses its road door.
        DOOR: The die shows a letter. The mover opens or closes that door on a box, or with free doors any door.
        PUSH: The die shows `+` or `-`. The mover pushes an opponent a step forward or back.
        GUESS: The mover picks a box to guess at, or passes.
        ROUND: All four doors of a box are open, and a seat guesses at it or passes.
        WORD: The guesser says its word. Only a seat with `guess="words"` is asked.
        DEAL: The first cards are yet to be dealt.
        LOTS: Lots are yet to be drawn for the joker boxes.
        CARD: A drawer has asked for a new card.
        TURN: The next turn is about to begin.
        ROLL: The die is about to be rolled.
        OVER: A pawn has finished, or `max_turns` has been reached.

    Example:
        >>> is_guessing = named(observations, "phase")[:, Phase.GUESS] == 1
    """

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


class Game(Struct):
    """The whole state of one game, hidden words included.

    Seats and boxes have their true numbers, and a set of doors is a 4-bit mask. Numbers share one type, since numba
    compiles a function again for each type that it is called with.
    """

    seed: int

    # The `Rules`.
    players: int
    sector_length: int
    shortcut_from: int
    shortcut_to: int
    drawing_turns: int
    max_turns: int
    wrong_guess_penalty: int
    free_doors: int

    phase: int
    seat: int  # who decides now
    mover: int  # whose turn it is
    turn: int  # 0 while setting up
    face: int  # of the die, or NOBODY
    box: int  # the box that is being filled or guessed at, or was just touched
    door: int  # the latest that was moved
    round_step: int  # how far a guessing round has gone from its opener, or NOBODY
    from_card: int  # whether the latest box was filled from a new card
    winner: int

    colour: np.ndarray = array(np.int64, SEATS)
    progress: np.ndarray = array(np.int64, SEATS)  # fields by road from the seat's own start
    rolls: np.ndarray = array(np.int64, SEATS)  # with `cards`, the counters of each seat's chance
    cards: np.ndarray = array(np.int64, SEATS)

    drawer: np.ndarray = array(np.int64, BOXES)
    word: np.ndarray = array(np.int64, BOXES)
    drawing: np.ndarray = array(np.int64, BOXES)  # its number in the deck
    road_door: np.ndarray = array(np.int64, BOXES)
    open_doors: np.ndarray = array(np.int64, BOXES)
    seen_doors: np.ndarray = array(np.int64, BOXES)  # those that have been open since the box was filled
    on_board: np.ndarray = array(np.int64, BOXES)
    turns_off: np.ndarray = array(np.int64, BOXES)  # until a new drawing is finished
    wrong_guesses: np.ndarray = array(np.int64, BOXES)  # how many different words have been refuted

    event_count: int
    events: np.ndarray = array(np.int32, MAX_EVENTS, EVENT_SIZE)  # of the latest transition

    slot: np.ndarray = array(np.int8, SEATS, CARD_WORDS)  # a `Slot` for each word of each seat's first card
    slot_word: np.ndarray = array(np.int32, SEATS, CARD_WORDS)
    slot_drawing: np.ndarray = array(np.int32, SEATS, CARD_WORDS)
    refuted: np.ndarray = array(np.int64, MAX_WORDS // 64, BOXES)  # a bit for each word


GAME = Game.dtype


def new_games(rules: Rules, count: int = 1) -> np.ndarray:
    """Games that wait for their first cards."""
    games = np.zeros(count, GAME)
    for name in (*NUMBERS, "free_doors"):
        games[name] = getattr(rules, name)
    for name in ("face", "box", "door", "round_step", "winner", "colour", "drawer", "word", "drawing", "road_door"):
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
