"""Chance as a pure function of a game's seed and a counter, so that no choice shifts anybody's luck."""

from enum import IntEnum

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.tasks.board.game import engine
from pixo_ai.tasks.board.game.rules import CARD_WORDS, FACES, SEATS
from pixo_ai.tasks.board.game.state import Game, Phase

FACE_COUNT = len(FACES)
SEED_BITS = 53  # derived seeds survive JSON readers that hold numbers as doubles


class Purpose(IntEnum):
    DIE = 1
    WORD = 2
    DRAWING = 3
    LOTS = 4
    AGENT = 5
    NEXT_GAME = 6
    LEARNER = 7
    STAND_IN = 8
    DRAFT = 9


@compiled
def scramble(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@compiled
def random_number(seed: int, purpose: int, seat: int, counter: int) -> int:
    """53 random bits. The key is folded in twice, so that a number cannot be run backwards to its seed."""
    key = scramble(scramble(np.uint64(seed)) ^ np.uint64(purpose * SEATS + seat))
    return np.int64((scramble(key ^ scramble(np.uint64(counter))) + key) >> np.uint64(64 - SEED_BITS))  # type: ignore[return-value]


@compiled
def fill_random(numbers: np.ndarray, seeds: np.ndarray, purpose: int, counter: int) -> None:
    for index in range(len(seeds)):
        numbers[index] = random_number(seeds[index], purpose, 0, counter)


def random_numbers(seeds: np.ndarray, purpose: Purpose, counter: int = 0) -> np.ndarray:
    """`random_number` of seat 0, for each seed."""
    numbers = np.empty(len(seeds), np.int64)
    fill_random(numbers, np.ascontiguousarray(seeds, np.int64), int(purpose), counter)
    return numbers


@compiled
def card_word(game: Game, first_drawing: np.ndarray, seat: int, card: int, slot: int) -> tuple[int, int]:
    """A word, and one of its drawings: those of word `w` run from `first_drawing[w]` up to `first_drawing[w + 1]`."""
    counter = card * CARD_WORDS + slot
    word = random_number(game.seed, Purpose.WORD, seat, counter) % (len(first_drawing) - 1)
    drawings = first_drawing[word + 1] - first_drawing[word]
    return word, first_drawing[word] + random_number(game.seed, Purpose.DRAWING, seat, counter) % drawings


@compiled
def take_chance(game: Game, first_drawing: np.ndarray) -> None:
    """Make the transition of a game that waits for no player."""
    seat = game.seat
    if game.phase == Phase.TURN:
        engine.begin_turn(game)
    elif game.phase == Phase.ROLL:
        engine.roll(game, random_number(game.seed, Purpose.DIE, seat, game.rolls[seat]) % FACE_COUNT)
    elif game.phase == Phase.CARD:
        word, drawing = card_word(game, first_drawing, seat, game.cards[seat] + 1, game.colour[seat])
        engine.take_card(game, word, drawing)
    elif game.phase == Phase.LOTS:
        others, first = divmod(random_number(game.seed, Purpose.LOTS, 0, 0), game.players)
        engine.draw_lots(game, first, (first + 1 + others % (game.players - 1)) % game.players)
    elif game.phase == Phase.DEAL:
        for seat in range(game.players if game.players < SEATS else 0):
            for slot in range(CARD_WORDS):
                word, drawing = card_word(game, first_drawing, seat, 0, slot)
                engine.deal(game, seat, slot, word, drawing)
        engine.end_deal(game)
