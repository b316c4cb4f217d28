"""The built-in features: what a policy's network is given of an observation."""

from typing import Any

import numpy as np

from pixo_ai.drawings.render import PAPER
from pixo_ai.harness.agents import Briefing
from pixo_ai.tasks.board.agents.learned.features import features_of
from pixo_ai.tasks.board.agents.scripted.fitting import fit_deck
from pixo_ai.tasks.board.table.layout import named

USUAL_ACCURACY, ACCURACY_SCALE = 0.5, 0.2


class RawFeatures:
    """The observation as it is. Any sheets follow it, flat, with 0 for paper and 1 for ink."""

    def __call__(self, observations: Any) -> np.ndarray:
        if not isinstance(observations, dict):
            return observations
        ink = 1 - observations["sheets"].reshape(len(observations["sheets"]), -1) / np.float32(PAPER)
        return np.concatenate([observations["observation"], ink], 1)


class TacticalFeatures:
    """Engineered features, by box, opponent, slot and door. They know from `play_train` how much a door tells."""

    def prepare(self, briefing: Briefing) -> None:
        self.statistics = fit_deck(briefing.train_deck)

    def __call__(self, observations: Any) -> np.ndarray:
        vectors = observations["observation"] if isinstance(observations, dict) else observations
        return features_of(vectors, self.statistics)


class InformedFeatures(TacticalFeatures):
    """The tactical features, and then the accuracy of the seat's eyes, and how much better each opponent's are."""

    def __call__(self, observations: Any) -> np.ndarray:
        vectors = observations["observation"] if isinstance(observations, dict) else observations
        accuracy = named(vectors, "eyes_accuracy")
        eyes = (accuracy - accuracy[:, :1]) * named(vectors, "present")
        eyes[:, 0] = accuracy[:, 0] - USUAL_ACCURACY
        return np.concatenate([super().__call__(vectors), eyes / ACCURACY_SCALE], 1)


FEATURES = {"tactical": TacticalFeatures, "informed": InformedFeatures, "raw": RawFeatures}
ENGINEERED = ("tactical", "informed")
