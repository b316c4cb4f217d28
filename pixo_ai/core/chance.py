"""Chance as a pure function of an episode's seed and a counter, so that no choice shifts anybody's luck."""

from enum import IntEnum

import numpy as np

from pixo_ai.core.compiled import compiled

SEED_BITS = 53  # derived seeds survive JSON readers that hold numbers as doubles
STREAMS = 6  # for each purpose, such as one for each seat


class Purpose(IntEnum):
    """What a number is drawn for. Each has streams of its own, and its value is part of every trajectory."""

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
def random_number(seed: int, purpose: int, stream: int, counter: int) -> int:
    """53 random bits. The key is folded in twice, so that a number cannot be run backwards to its seed."""
    key = scramble(scramble(np.uint64(seed)) ^ np.uint64(purpose * STREAMS + stream))
    return np.int64((scramble(key ^ scramble(np.uint64(counter))) + key) >> np.uint64(64 - SEED_BITS))  # type: ignore[return-value]


@compiled
def fill_random(numbers: np.ndarray, seeds: np.ndarray, purpose: int, counter: int) -> None:
    for index in range(len(seeds)):
        numbers[index] = random_number(seeds[index], purpose, 0, counter)


def random_numbers(seeds: np.ndarray, purpose: Purpose, counter: int = 0) -> np.ndarray:
    """`random_number` of stream 0, for each seed."""
    numbers = np.empty(len(seeds), np.int64)
    fill_random(numbers, np.ascontiguousarray(seeds, np.int64), int(purpose), counter)
    return numbers
