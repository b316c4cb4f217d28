"""Drawings of `play_train` that stand in for those in the boxes, one for each of some imagined games.

They are not drawn at random, but at even steps through all that fit, in the order of what matters next. So in a few
games a guess comes out right as often as the eyes expect, and a door tells as much as it usually does.
"""

from functools import lru_cache

import numpy as np

from pixo_ai.drawings.doors import VIEWS
from pixo_ai.eyes.deck import Deck
from pixo_ai.tasks.board.table.beliefs import drawing_beliefs

NEIGHBOURS = 600  # the drawings that count as being as sure as a given one
LEAST_NEIGHBOURS = 20
LEVELS = 200  # of confidence
NEAREST_OWN = 4
DECIDING = 10  # how much more the views that the next guesses will meet count, among those of an own drawing


class StandIns:
    def __init__(self, deck: Deck, worlds: int) -> None:
        beliefs = drawing_beliefs(deck)
        self.worlds = worlds
        # By view, and then by drawing.
        self.confidence = np.ascontiguousarray(beliefs["views"]["probabilities"][..., 0].T)
        self.probability = np.ascontiguousarray(beliefs["own_probability"].T)
        rank = np.ascontiguousarray(beliefs["own_rank"].T)
        self.reciprocal_rank = ((rank >= 0) / (1 + np.maximum(rank, 0))).astype(np.float32)
        self.is_named = rank == 0
        self.by_confidence = np.argsort(self.confidence, 1, kind="stable")
        self.known: dict[tuple[int, int, int], np.ndarray] = {}

    def for_another(self, view: int, next_view: int, confidence: float) -> np.ndarray:
        """For a box whose `view` the eyes are this sure of. They are calibrated, so they name it as often."""
        key = view, next_view, round(confidence * LEVELS) if view else 0
        if key not in self.known:
            self.known[key] = self._spread(view, next_view, key[2] / LEVELS)
        return self.known[key]

    def _spread(self, view: int, next_view: int, confidence: float) -> np.ndarray:
        alike = self.by_confidence[view]
        if view:
            # Near either end, a wide window would reach to one side only.
            middle = int(np.searchsorted(self.confidence[view, alike], confidence))
            reach = max(min(NEIGHBOURS // 2, middle, len(alike) - middle), LEAST_NEIGHBOURS)
            alike = alike[max(middle - reach, 0) : middle + reach]
        order = (self.confidence[next_view, alike], self.is_named[next_view, alike], self.is_named[view, alike])
        alike = alike[np.lexsort(order)]
        is_named = self.is_named[view, alike]
        weights = np.ones(len(alike))
        if 0 < (share := is_named.mean()) < 1:
            weights = np.where(is_named, confidence / share, (1 - confidence) / (1 - share))
        steps = (np.arange(self.worlds) + 0.5) / self.worlds * weights.sum()
        return alike[np.searchsorted(weights.cumsum(), steps)]

    def for_own(self, view: int, next_view: int, reciprocal_rank: np.ndarray, probability: np.ndarray) -> np.ndarray:
        """For a drawing of the seat's own, on which it knows how the eyes fare in every view."""
        distance = np.zeros(self.confidence.shape[1], np.float32)
        for other in range(1, VIEWS):
            if other & view == view:
                gaps = (
                    self.reciprocal_rank[other] - reciprocal_rank[other],
                    self.probability[other] - probability[other],
                )
                distance += (DECIDING if other in (view, next_view) else 1) * (gaps[0] ** 2 + gaps[1] ** 2)
        count = min(NEAREST_OWN, len(distance))
        return np.resize(np.sort(np.argpartition(distance, count - 1)[:count]), self.worlds)


@lru_cache(4)
def stand_ins_of(deck: Deck, worlds: int) -> StandIns:
    return StandIns(deck, worlds)
