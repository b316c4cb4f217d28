"""A hand's drawings, made ahead of play and cached, so that the table keeps its speed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.cache import cached
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.drawing import Drawing, pack_together, strokes_of
from pixo_ai.hands.hand import Hand, Strokes, on_the_sheet

KIND = "portfolio"
FILE = "portfolio.safetensors"
VERSION = 1
DRAWINGS_A_WORD = 24  # about as many as the embedded `play_test` has
LEAST_GROUPS = 4  # of a word, where each group is one drawing in all its placements
WORDS_A_CALL = 32


class Portfolio(Collection):
    """What one hand has drawn for one split, word by word. All eyes at a table look at the same one."""

    def __init__(self, words: Sequence[str], key_ids: Sequence[str], arrays: dict[str, np.ndarray]) -> None:
        self.words = tuple(words)
        self.key_ids = tuple(key_ids)
        self.arrays = arrays
        self.points = arrays["points"]
        self.origins = {}
        self.notices = []
        self.has_ids = True
        self.hash = fingerprint(self.words, self.key_ids, arrays["points"], arrays["spans"], arrays["word"])

    def __len__(self) -> int:
        return len(self.key_ids)

    def rows(self, split: str) -> np.ndarray:
        return np.arange(len(self))

    def word(self, rows: np.ndarray) -> np.ndarray:
        return self.arrays["word"][rows]

    def spans(self, rows: np.ndarray) -> np.ndarray:
        return self.arrays["spans"][rows]

    def ids(self, rows: np.ndarray) -> tuple[str, ...]:
        return tuple(self.key_ids[row] for row in rows)

    def strokes(self, row: int) -> Strokes:
        first, end = self.arrays["spans"][row]
        return strokes_of(self.points[first:end])

    def save(self, path: Path) -> None:
        save_arrays(path, KIND, self.arrays, {"words": self.words, "ids": self.key_ids})

    @classmethod
    def load(cls, path: Path) -> "Portfolio":
        arrays, header = load_arrays(path, KIND)
        return cls(header["words"], header["ids"], arrays)


def _drawn(hand: Hand, words: Sequence[str], split: str, groups: int) -> Portfolio:
    rng = np.random.default_rng(int(fingerprint(split), 16))  # so that no two splits share a drawing
    drawings: list[Drawing] = []
    with progress(f"The hand {hand.name} draws for {split}", len(words)) as advance:
        for first in range(0, len(words), WORDS_A_CALL):
            some_words = words[first : first + WORDS_A_CALL]
            drawings += hand.stock(some_words, groups, rng)
            advance(len(some_words))
    points, spans = pack_together([on_the_sheet(drawing.points) for drawing in drawings])
    number_of = {word: number for number, word in enumerate(words)}
    word = np.array([number_of[drawing.word] for drawing in drawings], np.int32)
    return Portfolio(words, [drawing.key_id for drawing in drawings], {"points": points, "spans": spans, "word": word})


def load_portfolio(hand: Hand, words: Sequence[str], split: str) -> Portfolio:
    """From the cache. If it is missing or damaged, the hand draws it now."""
    groups = max(DRAWINGS_A_WORD // hand.group, LEAST_GROUPS)

    def write(folder: Path) -> None:
        _drawn(hand, words, split, groups).save(folder / FILE)

    return Portfolio.load(cached("decks", (KIND, VERSION, hand.hash, words, split, groups), write) / FILE)
