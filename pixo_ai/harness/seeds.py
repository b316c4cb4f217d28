"""The seeds of episodes."""

import secrets
from typing import Any

import numpy as np

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError, check_integer


def episode_seeds(seed: Any, previous: np.ndarray | None, count: int) -> np.ndarray:
    """For an environment: episode `i` gets `seed + i`. With no seed, it follows from the last, or else from entropy."""
    if seed is None and previous is not None:
        return random_numbers(previous, Purpose.NEXT_GAME)
    if np.ndim(seed) == 0:
        first = secrets.randbits(52) if seed is None else check_integer("seed", seed, 0)
        seed = range(first, first + count)
    if len(seed) != count:
        raise PixoError(f"{count} games need one seed, or {count} of them, not {len(seed)}.")
    return np.array(
        [secrets.randbits(52) if one is None else check_integer("seed", one, 0) % 2**63 for one in seed], np.int64
    )


def deal_seeds(seed: int, deals: int) -> np.ndarray:
    """For a comparison. The first are the same however many are asked for, and two seeds share none."""
    first = random_numbers(np.array([check_integer("seed", seed, 0, 2**63 - 1)]), Purpose.NEXT_GAME, 1)
    return random_numbers(first + np.arange(deals), Purpose.NEXT_GAME, 2)


def streams_of(seeds: np.ndarray, steps: np.ndarray, purpose: Purpose) -> np.ndarray:
    """A random integer for the decision that is due in each episode, after so many steps."""
    return random_numbers(random_numbers(seeds, purpose) + steps, purpose)
