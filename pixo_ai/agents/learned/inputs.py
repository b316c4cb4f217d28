"""The built-in features: what a policy's network is given of an observation."""

from typing import Any

import numpy as np

from pixo_ai.agents.learned.features import features_of
from pixo_ai.agents.protocol import Briefing
from pixo_ai.agents.scripted.fitting import fit_deck
from pixo_ai.sketches.render import PAPER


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


FEATURES = {"tactical": TacticalFeatures, "raw": RawFeatures}
