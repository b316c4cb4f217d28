"""What the scripted agents learn from `play_train`: how much one more door tells."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pixo_ai.core.compiled import inlined
from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.eyes.deck import Deck

LEVELS, OUTCOMES = 8, 4
ENOUGH = 8 * OUTCOMES


class DeckStatistics(NamedTuple):
    accuracy: np.ndarray  # [view]
    # [view, door, level of confidence now, equally likely outcome]: the best two probabilities once that door is seen
    outlook: np.ndarray
    hope: np.ndarray  # [view, door, level]: the mean of the best probability over those outcomes


@inlined
def level_of(confidence: float) -> int:
    return min(int(confidence * LEVELS), LEVELS - 1)


@lru_cache(8)
def fit_deck(deck: Deck) -> DeckStatistics:
    best = deck.top_probabilities[..., :2].astype(np.float32)
    levels = np.minimum((best[..., 0] * LEVELS).astype(np.int8), LEVELS - 1)
    outlook = np.zeros((VIEWS, DOORS, LEVELS, OUTCOMES, 2), np.float32)
    for after in range(1, VIEWS):
        order = np.argsort(best[:, after, 0], kind="stable")
        outcomes = best[order, after]
        for door in range(DOORS):
            if after >> door & 1:
                before = after ^ 1 << door
                levels_before = levels[order, before]
                for level in range(LEVELS):
                    alike = outcomes[levels_before == level]
                    alike = alike if len(alike) >= ENOUGH else outcomes.repeat(OUTCOMES if len(deck) < ENOUGH else 1, 0)
                    edges = np.arange(OUTCOMES + 1) * len(alike) // OUTCOMES
                    outlook[before, door, level] = np.add.reduceat(alike, edges[:-1]) / np.diff(edges)[:, None]
    return DeckStatistics((deck.true_rank == 0).mean(0), outlook, outlook[..., 0].mean(-1))
