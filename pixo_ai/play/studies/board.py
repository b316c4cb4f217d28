"""A study of the board game's doors: they open one at a time in a seeded order, with a guess after each."""

import numpy as np
from pydantic import Field

from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.harness.results import Row
from pixo_ai.play.studies.files import Guess, MoveFormat
from pixo_ai.play.studies.study import Place, Study
from pixo_ai.play.table.materials import BoardMaterials


class BoardGuess(Guess):
    doors: int = Field(gt=0, lt=VIEWS)


class BoardStudy(Study[BoardMaterials]):
    format = MoveFormat(".study.jsonl", BoardGuess, guesses_per_trial=DOORS)

    def arrange(self, rng: np.random.Generator) -> Row:
        self.doors: list[list[int]] = [np.cumsum(1 << rng.permutation(DOORS)).tolist() for _ in self.drawings]
        return {"doors": self.doors}

    def view(self, place: Place) -> Row:
        doors = self.doors[place.trial][place.step]
        pictures = self.materials.pictures(self.drawings[place.trial])
        return {"pictures": [picture if doors >> door & 1 else None for door, picture in enumerate(pictures)]}

    def guessed_at(self, place: Place) -> tuple[int, Row]:
        doors = self.doors[place.trial][place.step]
        shown = self.materials.deck.part(np.array([self.drawings[place.trial]]))
        return shown.top_words[0, doors, 0], {"doors": doors}
