"""The hand that draws nothing itself: it is dealt the data's own drawings."""

from collections.abc import Sequence

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.decks.drawings import drawings_of
from pixo_ai.hands.hand import Hand
from pixo_ai.sketches.drawing import Drawing, drawing_of
from pixo_ai.sketches.source import Source
from pixo_ai.store.arrays import fingerprint


class DealtHand(Hand):
    """For each word, one of a split's drawings of it, at random."""

    name = "dealt"

    def __init__(self, source: Source, split: str) -> None:
        self.drawings = drawings_of(source, "the hand dealt")
        self.rows = self.drawings.rows(split)
        if not len(self.rows):
            raise PixoError(f"none of the drawings of {source.name} falls in {split}. Use the split all.")
        present, self.firsts, self.counts = np.unique(
            self.drawings.word(self.rows), return_index=True, return_counts=True
        )
        self.words = tuple(self.drawings.words[number] for number in present)
        self.hash = fingerprint(self.name, self.drawings.hash, split)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        numbers = self.numbers_of(words)
        return self._points_at(self.rows[self.firsts[numbers] + rng.integers(self.counts[numbers])])

    def stock(self, words: Sequence[str], per_word: int, rng: np.random.Generator) -> list[Drawing]:
        """Each word's first drawings, so that none is there twice."""
        stock = []
        for word, number in zip(words, self.numbers_of(words), strict=True):
            rows = self.rows[self.firsts[number] :][: min(per_word, self.counts[number])]
            for key_id, points in zip(self.drawings.ids(rows), self._points_at(rows), strict=True):
                stock.append(drawing_of(word, key_id, points))
        return stock

    def _points_at(self, rows: np.ndarray) -> list[np.ndarray]:
        return [np.array(self.drawings.points[first:end]) for first, end in self.drawings.spans(rows)]
