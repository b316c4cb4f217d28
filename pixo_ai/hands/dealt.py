"""The hand that draws nothing itself: it is dealt the data's own drawings."""

from collections.abc import Sequence

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.drawing import Drawing, drawing_of
from pixo_ai.drawings.source import Source, generated_caveats
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.hands.hand import Hand


class DealtHand(Hand):
    """For each word, one of a split's drawings of it, at random."""

    name = "dealt"

    def __init__(self, source: Source, split: str) -> None:
        self.data = drawings_of(source, "the hand dealt")
        self.rows = self.data.rows(split)
        if not len(self.rows):
            raise PixoError(f"none of the drawings of {source.name} falls in {split}. Use the split all.")
        present, self.firsts, self.counts = np.unique(self.data.word(self.rows), return_index=True, return_counts=True)
        self.words = tuple(self.data.words[number] for number in present)
        self.caveats = tuple(generated_caveats(self.data.ids(self.rows)))
        self.hash = fingerprint(self.name, self.data.hash, split)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        return [drawing.points for drawing in self.drawings(words, rng)]

    def drawings(self, words: Sequence[str], rng: np.random.Generator) -> list[Drawing]:
        numbers = self.numbers_of(words)
        return self._at(self.rows[self.firsts[numbers] + rng.integers(self.counts[numbers])])

    def stock(self, words: Sequence[str], per_word: int, rng: np.random.Generator) -> list[Drawing]:
        """Each word's first drawings, so that none is there twice."""
        places = [
            self.firsts[number] + place
            for number in self.numbers_of(words)
            for place in range(min(per_word, int(self.counts[number])))
        ]
        return self._at(self.rows[places])

    def _at(self, rows: np.ndarray) -> list[Drawing]:
        data = self.data
        return [
            drawing_of(data.words[word], key_id, np.array(data.points[first:end]))
            for word, key_id, (first, end) in zip(data.word(rows), data.ids(rows), data.spans(rows), strict=True)
        ]
