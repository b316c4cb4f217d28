"""The engineered features: what a policy's network is given of an observation."""

from typing import Any

import numpy as np

from pixo_ai.harness.episodes import vectors_of
from pixo_ai.tasks.board.agents.learned.features import features_of
from pixo_ai.tasks.board.agents.protocol import Briefing
from pixo_ai.tasks.board.agents.scripted.fitting import fit_deck
from pixo_ai.tasks.board.table.layout import named

USUAL_ACCURACY, ACCURACY_SCALE = 0.5, 0.2


class TacticalFeatures:
    """Engineered features, by box, opponent, slot and door. They know from `play_train` how much a door tells."""

    def prepare(self, briefing: Briefing) -> None:
        self.statistics = fit_deck(briefing.train_deck)

    def __call__(self, observations: Any) -> np.ndarray:
        vectors = vectors_of(observations)
        return features_of(vectors, self.statistics)


class InformedFeatures(TacticalFeatures):
    """The tactical features, and then the accuracy of the seat's eyes, and how much better each opponent's are."""

    def __call__(self, observations: Any) -> np.ndarray:
        vectors = vectors_of(observations)
        accuracy = named(vectors, "eyes_accuracy")
        eyes = (accuracy - accuracy[:, :1]) * named(vectors, "present")
        eyes[:, 0] = accuracy[:, 0] - USUAL_ACCURACY
        return np.concatenate([super().__call__(vectors), eyes / ACCURACY_SCALE], 1)


FEATURES = {"tactical": TacticalFeatures, "informed": InformedFeatures}
ENGINEERED = tuple(FEATURES)
