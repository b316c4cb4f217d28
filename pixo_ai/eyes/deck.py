"""A deck: drawings, sorted by word, with what some eyes believe about each of their 16 views."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.errors import PixoError

DEPTH = 10  # how many of the eyes' best words a deck keeps; `docs/eyes.md` says how often they run out
ARRAYS = ("word", "top_words", "top_probabilities", "rest", "true_rank", "true_probability")


@dataclass(frozen=True, eq=False)
class Deck:
    words: tuple[str, ...]
    ids: tuple[str, ...] = field(repr=False)
    word: np.ndarray = field(repr=False)  # [drawings], an index into `words`
    top_words: np.ndarray = field(repr=False)  # [drawings, views, depth], best first
    top_probabilities: np.ndarray = field(repr=False)
    rest: np.ndarray = field(repr=False)  # [drawings, views]: the probability of all other words together
    true_rank: np.ndarray = field(repr=False)  # [drawings, views], 0 for the best; for analysis only
    true_probability: np.ndarray = field(repr=False)  # for analysis only
    about: dict[str, Any] = field(default_factory=dict)  # the split, and the hashes of the eyes and the data

    def __len__(self) -> int:
        return len(self.word)

    def __deepcopy__(self, memo: object) -> "Deck":
        return self

    @cached_property
    def hash(self) -> str:
        return fingerprint(self.words, self.ids, self.word, self.top_words, self.top_probabilities)

    @property
    def hashes(self) -> dict[str, str]:
        return {"data": self.about["data"], "eyes": self.about["eyes"], "deck": self.hash}

    @property
    def first_drawing(self) -> np.ndarray:
        """The drawings of word `w` are those from `first_drawing[w]` up to `first_drawing[w + 1]`."""
        return first_drawings(self.word, len(self.words))

    def part(self, rows: np.ndarray) -> "Deck":
        """Some of its drawings.

        Args:
            rows: Their numbers, which must keep them sorted by word.
        """
        arrays = {name: getattr(self, name)[rows] for name in ARRAYS}
        return replace(self, ids=tuple(self.ids[row] for row in rows), **arrays)

    def _checksum(self) -> str:
        return fingerprint(self.words, self.ids, self.about, *(getattr(self, name) for name in ARRAYS))

    def save(self, path: Path, packed: bool = False) -> None:
        arrays = {name: getattr(self, name) for name in ARRAYS}
        header = {"words": self.words, "ids": self.ids, "about": self.about, "checksum": self._checksum()}
        save_arrays(path, "deck", arrays, header, packed)

    @classmethod
    def load(cls, path: Path) -> "Deck":
        arrays, header = load_arrays(path, "deck")
        with suppress(KeyError, TypeError):
            deck = cls(tuple(header["words"]), tuple(header["ids"]), about=header["about"], **arrays)
            if header["checksum"] in (None, deck._checksum()):
                return deck
        raise PixoError(f"the deck {path} is damaged. Copy or make it again.")


def first_drawings(word: np.ndarray, words: int) -> np.ndarray:
    return np.searchsorted(word, np.arange(words + 1)).astype(np.int64)


def summarise_beliefs(beliefs: np.ndarray, word: np.ndarray, depth: int = DEPTH) -> dict[str, np.ndarray]:
    """A deck's arrays, from probabilities `[drawings, views, words]`. A tie goes to the earlier word."""
    # Positive floats sort as their bits do. With the word below them, a plain sort is stable, and several times faster.
    keys = np.sort(-beliefs.astype(np.float32).view(np.int32).astype(np.int64) << 32 | np.arange(beliefs.shape[-1]))
    order = keys.astype(np.int32)
    ranked = (-(keys >> 32)).astype(np.int32).view(np.float32)
    return {
        "word": word.astype(np.int32),
        "top_words": order[..., :depth].astype(np.int16),
        "top_probabilities": ranked[..., :depth].astype(np.float16),
        "rest": ranked[..., depth:].sum(-1).astype(np.float16),
        "true_rank": (order == word[:, None, None]).argmax(-1).astype(np.int16),
        "true_probability": beliefs[np.arange(len(word)), :, word].astype(np.float16),
    }
