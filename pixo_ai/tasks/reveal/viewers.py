"""What some eyes believe about any view of some drawings: looked up in a deck, or computed from encoded regions."""

from functools import lru_cache
from typing import Any

import numpy as np

from pixo_ai.drawings.patterns import Pattern
from pixo_ai.eyes.deck import Deck

DEPTH = 5  # how many of the eyes' best words an observation holds
NO_WORD = -1  # in place of a word, where there are fewer
# The columns of a summary. A player is shown the first SHOWN; the last is for fitting, and for the oracle.
BELIEF, REST, CANDIDATES = slice(0, DEPTH), DEPTH, slice(DEPTH + 1, 2 * DEPTH + 1)
CONFIDENCE, BEST_WORD, SHOWN = BELIEF.start, CANDIDATES.start, CANDIDATES.stop
TRUE_PROBABILITY, COLUMNS = SHOWN, SHOWN + 1


class Viewer:
    """Drawings, sorted by word, as some eyes see them under a pattern.

    Attributes:
        word: For each drawing, an index into `words`.
        about: The split, and the hashes of the eyes and the data, as a deck has them.
        feature_size: The length of the eyes' encoding of a view; 0 if only their beliefs are kept.
    """

    feature_size = 0

    def __init__(self, deck: Any, pattern: Pattern) -> None:
        self.deck = deck
        self.pattern = pattern
        self.words = deck.words
        self.ids = deck.ids
        self.word = deck.word
        self.about = deck.about

    def __len__(self) -> int:
        return len(self.word)

    def __deepcopy__(self, memo: object) -> "Viewer":
        return self

    def summaries(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        """float32 `[n, COLUMNS]`, for a view of each drawing."""
        raise NotImplementedError

    def features(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        """float32 `[n, feature_size]`."""
        return np.zeros((len(drawings), 0), np.float32)

    def survey(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        """`[n, views, COLUMNS]`, for the same `[views]` of every drawing, or for `[n, views]` of their own."""
        drawings, views = np.broadcast_arrays(drawings[:, None], views)
        return self.summaries(drawings.ravel(), views.ravel()).reshape(*views.shape, COLUMNS)

    def is_right(self, drawings: np.ndarray, survey: np.ndarray) -> np.ndarray:
        """`[n, views]`: whether the eyes' best word is the drawing's."""
        return survey[..., BEST_WORD] == self.word[drawings, None]


def _summaries_of(deck: Deck) -> np.ndarray:
    """`[drawings * views, COLUMNS]`."""
    kept = deck.top_probabilities.astype(np.float32)
    rest = deck.rest.astype(np.float32)
    depth = min(DEPTH, kept.shape[-1])
    table = np.zeros((*rest.shape, COLUMNS), np.float32)
    table[..., CANDIDATES] = NO_WORD
    table[..., BELIEF][..., :depth] = kept[..., :depth]
    table[..., CANDIDATES][..., :depth] = deck.top_words[..., :depth]
    table[..., REST] = np.minimum(rest + kept[..., depth:].sum(-1), 1)
    table[..., TRUE_PROBABILITY] = deck.true_probability
    return table.reshape(-1, COLUMNS)


class LazyViewer(Viewer):
    """For slow eyes, which are asked about just these views. It gives what their whole deck would."""

    def summaries(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        if not len(drawings):
            return np.zeros((0, COLUMNS), np.float32)
        return _summaries_of(self.deck.part(drawings, views[:, None]))


class DeckViewer(Viewer):
    def __init__(self, deck: Deck, pattern: Pattern) -> None:
        super().__init__(deck, pattern)
        self.views = deck.rest.shape[1]
        self.table = _summaries_of(deck)

    def summaries(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        places = np.bitwise_count(views) if self.pattern.is_ordered else views
        return self.table.take(drawings * self.views + places, 0)


deck_viewer = lru_cache(8)(DeckViewer)


class NoViewer(Viewer):
    """For `eyes=none`: no word is ahead of another, and there is no confidence to speak of."""

    def summaries(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        summaries = np.full((len(drawings), COLUMNS), np.nan, np.float32)
        summaries[:, CANDIDATES] = NO_WORD
        return summaries


class RememberingViewer(Viewer):
    """Asks another about each view only once. An agent meets mostly the same views at every cost."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer.deck, viewer.pattern)
        self.viewer = viewer
        self.feature_size = viewer.feature_size
        self.known: dict[tuple[int, int], np.ndarray] = {}

    def summaries(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        keys = list(zip(drawings.tolist(), views.tolist(), strict=True))
        if new := [key for key in dict.fromkeys(keys) if key not in self.known]:
            self.known.update(zip(new, self.viewer.summaries(*np.array(new).T), strict=True))
        return np.array([self.known[key] for key in keys], np.float32).reshape(-1, COLUMNS)

    def features(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        return self.viewer.features(drawings, views)
