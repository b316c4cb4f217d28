"""What all hands offer, ours or a researcher's own."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.drawings.drawing import Drawing, content_id, drawing_of, strokes_of
from pixo_ai.drawings.placements import Placement
from pixo_ai.drawings.render import IN_PLACE
from pixo_ai.drawings.source import GENERATED_ID
from pixo_ai.drawings.words import word_key

NOT_PEOPLES = "the drawings of the hand {} are generated, so figures on them say nothing about real drawings."
Strokes = list[list[list[int]]]


class Hand(ABC):
    """Something that draws words.

    Attributes:
        name: What results call it.
        hash: Changes whenever its drawings may.
        words: Those that it can draw, or None if it does not say.
        group: How many drawings in a row of its `stock` are one drawing, placed in different ways.
        caveats: What a result on its drawings must say.
    """

    name: str
    hash: str
    words: tuple[str, ...] | None = None
    group: int = 1
    caveats: tuple[str, ...] = ()

    @abstractmethod
    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        """One drawing of each word, as the rows of x, y and flags that the renderer takes."""

    def draw(self, words: Iterable[str], rng: np.random.Generator | int | None = None) -> list[Strokes]:
        """Draw each word once.

        Args:
            words: A list of words, in which one may stand many times.
            rng: A NumPy generator, or a seed for one.

        Returns:
            For each word its strokes, `[[xs, ys], ...]`, where they stand on a sheet of 0 to 255.
        """
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            raise PixoError(f"draw takes a list of words, even for one, such as ['cat'], not {words!r}.")
        try:
            rng = np.random.default_rng(rng)
        except (TypeError, ValueError):
            raise PixoError(f"rng must be a NumPy generator or a seed of 0 or more, not {rng!r}.") from None
        return [strokes_of(on_the_sheet(points)) for points in self.points(list(words), rng)]

    def stock(self, words: Sequence[str], per_word: int, rng: np.random.Generator) -> list[Drawing]:
        """What a deck is made of: up to `per_word` groups of drawings of each word, in the order of the words."""
        return self.drawings([word for word in words for _ in range(per_word)], rng)

    def drawings(self, words: Sequence[str], rng: np.random.Generator) -> list[Drawing]:
        """Like `points`, with ids. An id keeps a real drawing in its split, and marks any other as generated."""
        drawn = zip(words, self.points(words, rng), strict=True)
        return [drawing_of(word, GENERATED_ID + content_id(points), points) for word, points in drawn]

    def numbers_of(self, words: Sequence[Any]) -> np.ndarray:
        """Where each word stands among the hand's own, however it is spelled."""
        own = self.words or ()
        known = {word_key(word): number for number, word in enumerate(own)}
        for word in words:
            if not isinstance(word, str) or word_key(word) not in known:
                raise PixoError(f"the hand {self.name} cannot draw {word!r}. {suggestion(word, own)}".strip())
        return np.array([known[word_key(word)] for word in words], np.int64)


def on_the_sheet(points: np.ndarray) -> np.ndarray:
    """A drawing where the renderer would put it, and flagged so that it is not moved again."""
    return points if points[0, 2] & IN_PLACE else Placement().apply(points)
