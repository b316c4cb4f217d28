"""The short form for experiments: doors open one at a time, with a guess after each, and no answer is told."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.errors import suggestion
from pixo_ai.game.rules import DOORS
from pixo_ai.play.materials import Materials
from pixo_ai.play.sitting import RefusedError, new_name
from pixo_ai.sketches.words import word_key
from pixo_ai.store.files import write_atomically


class Study:
    """One participant. Everybody with the same seed gets the same drawings, and the same order of doors."""

    def __init__(self, materials: Materials, trials: int, seed: int, folder: Path) -> None:
        self.materials, self.seed, self.path = materials, seed, folder / "studies" / f"{new_name()}.study.jsonl"
        rng = np.random.default_rng(seed)
        self.drawings = rng.permutation(len(materials.deck))[:trials].tolist()
        self.views = [np.cumsum(1 << rng.permutation(DOORS)).tolist() for _ in self.drawings]
        self.answers: list[dict[str, Any]] = []
        self.shown = self.visited = time.monotonic()

    @property
    def is_over(self) -> bool:
        return len(self.answers) == DOORS * len(self.drawings)

    def view(self) -> dict[str, Any]:
        self.visited = time.monotonic()
        trial, step = divmod(len(self.answers), DOORS)
        view: dict[str, Any] = {
            "version": len(self.answers),
            "trial": trial,
            "trials": len(self.drawings),
            "over": self.is_over,
        }
        if not self.is_over:
            pictures = self.materials.pictures(self.drawings[trial])
            view["pictures"] = [
                picture if self.views[trial][step] >> door & 1 else None for door, picture in enumerate(pictures)
            ]
        return view

    def answer(self, version: int, guess: str | None) -> None:
        if version != len(self.answers) or self.is_over:
            raise RefusedError("That question has been answered already.")
        deck, (trial, step) = self.materials.deck, divmod(version, DOORS)
        said = next((word for word in deck.words if word_key(word) == word_key(guess or "")), None)
        if guess is not None and said is None:
            raise RefusedError(f"That is not one of the study's words. {suggestion(guess, deck.words)}")
        drawing, doors = self.drawings[trial], self.views[trial][step]
        word, eyes_guess = deck.words[deck.word[drawing]], deck.words[deck.top_words[drawing, doors, 0]]
        answer = {
            "format": 1,
            "seed": self.seed,
            "eyes": deck.about["eyes"],
            "trial": trial,
            "drawing": deck.ids[drawing],
            "word": word,
            "doors": doors,
        }
        answer |= {"guess": said, "correct": said == word, "eyes_guess": eyes_guess, "eyes_correct": eyes_guess == word}
        answers = [*self.answers, answer | {"seconds": round(time.monotonic() - self.shown, 2)}]
        write_atomically(self.path, "".join(json.dumps(line) + "\n" for line in answers))
        self.answers, self.shown = answers, time.monotonic()
