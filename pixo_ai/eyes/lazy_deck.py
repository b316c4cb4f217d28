"""Decks that list their drawings, and compute a belief when it is asked for. Slow eyes play on the lazy kind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.copies import CHUNK, DeckSheets
from pixo_ai.eyes.deck import ARRAYS, Deck, first_drawings, summarise_beliefs


@dataclass(frozen=True, eq=False)
class LiveDeck(ABC):
    """Drawings, sorted by word, with the eyes that look at them. `words`, `ids`, `word` and `about` are a `Deck`'s."""

    words: tuple[str, ...]
    ids: tuple[str, ...] = field(repr=False)
    word: np.ndarray = field(repr=False)
    about: dict[str, Any]
    eyes: Any = field(repr=False)
    columns: list[int] = field(repr=False)  # where its words stand among the eyes'

    def __len__(self) -> int:
        return len(self.word)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def pattern(self) -> Pattern:
        return self.eyes.pattern

    @cached_property
    def hash(self) -> str:
        return fingerprint(self.words, self.ids, self.about["data"], self.about["eyes"], self.pattern.hash)

    @property
    def hashes(self) -> dict[str, str]:
        return {"data": self.about["data"], "eyes": self.about["eyes"], "deck": self.hash}

    @property
    def first_drawing(self) -> np.ndarray:
        return first_drawings(self.word, len(self.words))

    @abstractmethod
    def beliefs(self, rows: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """Probabilities `[n, words]` for the drawings at `rows`, each with its bool `[regions]` open."""


@dataclass(frozen=True, eq=False)
class LazyDeck(LiveDeck):
    """It keeps no belief and no sheet: the eyes cache their answers, and a sheet is quick to make beside those."""

    eyes: Classifier = field(repr=False)
    sheets: DeckSheets = field(repr=False)
    places: np.ndarray = field(repr=False)  # of its drawings, among those sheets

    def _beliefs(self, rows: np.ndarray, views: np.ndarray) -> np.ndarray:
        """`[n, views, words]`, for a row of views of each drawing."""
        beliefs = np.empty((*views.shape, len(self.words)), np.float32)
        for first in range(0, len(rows), CHUNK):
            chunk = slice(first, first + CHUNK)
            sheets = self.sheets.for_eyes(self.eyes, self.places[rows[chunk]])
            beliefs[chunk] = softmax(self.eyes.logits(sheets, views[chunk])[..., self.columns])
        return beliefs

    def beliefs(self, rows: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        return self._beliefs(rows, self.pattern.view_of(is_open)[:, None])[:, 0]

    def part(self, rows: np.ndarray, views: np.ndarray | None = None) -> Deck:
        """One or more of its drawings as a deck, with all the pattern's views, or with `[n, views]` of their own."""
        if views is None:
            views = np.tile(np.array(self.pattern.views), (len(rows), 1))
        chunks = [slice(first, first + CHUNK) for first in range(0, len(rows), CHUNK)]
        parts = [summarise_beliefs(self._beliefs(rows[one], views[one]), self.word[rows[one]]) for one in chunks]
        arrays: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in ARRAYS}
        return Deck(self.words, tuple(self.ids[row] for row in rows), about=self.about, **arrays)

    def sampled(self) -> "LazyDeck":
        """As many drawings as the eyes' `sample_sheets` allow, spread over the words, and the same ones every time."""
        views = len(self.pattern.views) - 1 if self.pattern.views else self.pattern.regions
        shuffled = np.random.default_rng(0).permutation(len(self))
        by_word = shuffled[np.argsort(self.word[shuffled], kind="stable")]
        turn = np.empty(len(self), np.int64)  # each word's first drawing comes before any word's second
        turn[by_word] = np.arange(len(self)) - self.first_drawing[self.word]
        rows = np.sort(shuffled[np.argsort(turn[shuffled], kind="stable")][: self.eyes.sample_sheets // views])
        return replace(self, ids=tuple(self.ids[row] for row in rows), word=self.word[rows], places=self.places[rows])


PlayDeck = Deck | LazyDeck
