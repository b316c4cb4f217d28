"""The engineered features: what a policy's network is given of an observation."""

from typing import Any

import numpy as np

from pixo_ai.harness.episodes import vectors_of
from pixo_ai.learning.features import FOCUS, RULED_OUT, SHEETS, PixelFeatures
from pixo_ai.tasks.board.agents.learned.features import features_of
from pixo_ai.tasks.board.agents.learned.move_features import move_features_of
from pixo_ai.tasks.board.agents.protocol import Briefing
from pixo_ai.tasks.board.agents.scripted.fitting import fit_deck
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import SIZE, named

USUAL_ACCURACY, ACCURACY_SCALE = 0.5, 0.2


class TacticalFeatures:
    """Engineered features, by box, opponent, slot and door. They know from `play_train` how much a door tells.

    With free doors, those of each box's doors come last.
    """

    def prepare(self, briefing: Briefing) -> None:
        self.statistics = fit_deck(briefing.train_deck)
        self.has_free_doors = briefing.rules.free_doors

    def of_eyes(self, vectors: np.ndarray) -> list[np.ndarray]:
        return []

    def __call__(self, observations: Any) -> np.ndarray:
        vectors = vectors_of(observations)
        features = features_of(vectors, self.statistics)
        appended = self.of_eyes(vectors)
        if self.has_free_doors:
            appended.append(move_features_of(vectors, features, self.statistics))
        return np.concatenate([features, *appended], 1) if appended else features


class InformedFeatures(TacticalFeatures):
    """The tactical features, and then the accuracy of the seat's eyes, and how much better each opponent's are."""

    def of_eyes(self, vectors: np.ndarray) -> list[np.ndarray]:
        accuracy = named(vectors, "eyes_accuracy")
        eyes = (accuracy - accuracy[:, :1]) * named(vectors, "present")
        eyes[:, 0] = accuracy[:, 0] - USUAL_ACCURACY
        return [eyes / ACCURACY_SCALE]


class BoardPixelFeatures(PixelFeatures):
    """For a seat that names words, the sheet that it must name and the refuted words stand in for the word ids."""

    def prepare(self, briefing: Briefing) -> None:
        self.names_words = briefing.senses.guess == "words"
        self.after_words = briefing.senses.layout(len(briefing.words)).eyes_start

    def __call__(self, observations: Any) -> dict[str, np.ndarray]:
        features = super().__call__(observations)
        if not self.names_words:
            return features
        vectors, sheets = features["observation"], features[SHEETS]
        own_sheets = (0, sheets.shape[1] - BOXES)
        return {
            "observation": np.concatenate([vectors[:, :SIZE], vectors[:, self.after_words :]], 1),
            SHEETS: sheets,
            FOCUS: np.pad(named(vectors, "focus") > 0, ((0, 0), own_sheets)),
            RULED_OUT: np.pad(named(vectors, "refuted") > 0, ((0, 0), own_sheets, (0, 0))),
        }


FEATURES = {"tactical": TacticalFeatures, "informed": InformedFeatures}
ENGINEERED = tuple(FEATURES)
