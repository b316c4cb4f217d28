"""`data=generated`: the learned hand's drawings of all its words.

A drawing follows from its id, and the ids are known ahead. So only the drawings that are looked at are made, and those
are kept in the cache.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.cache import Entry
from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.models import Model, all_models, model_named
from pixo_ai.core.paths import cache_root
from pixo_ai.drawings.collection import ENTRY, Collection
from pixo_ai.drawings.drawing import Drawing
from pixo_ai.drawings.source import GENERATED, GENERATED_ID, Source
from pixo_ai.drawings.splits import SHARES, SPLITS, hash_id, split_of
from pixo_ai.drawings.words import google_word, word_key
from pixo_ai.hands.sequences import LONGEST
from pixo_ai.hands.stored import LEARNED, drawing_hash, header_of

if TYPE_CHECKING:
    from pixo_ai.hands.learned import LearnedHand

ROUND = sum(SHARES.values())  # of every so many drawings of a word, each split has exactly its share
MOST_PER_WORD = 2000
SHELF = "shelf.safetensors"
NEIGHBOURS = 256  # made along with a drawing that is asked for alone, since a batch costs little more


def _start_of_ids(version: int) -> str:
    """So that a game's record shows which version of the hand drew for it."""
    return GENERATED_ID if version == 1 else f"{GENERATED_ID}v{version}-"


def source_name_of(ids: Iterable[object]) -> str:
    """`generated`, with the version of the hand that drew these, if that is not the newest."""
    texts = list(map(str, ids))
    hands = [model for model in all_models() if model.name == LEARNED]
    drew = [hand for hand in hands if any(text.startswith(_start_of_ids(hand.version)) for text in texts)]
    return drew[-1].short_name.replace(LEARNED, GENERATED) if drew else GENERATED


def ids_of(word: str, version: int) -> Iterator[tuple[str, int]]:
    """A word's ids, with their splits. One whose split has had its share of the round is passed over."""
    taken = Counter[int]()
    for number in count():
        key_id = f"{_start_of_ids(version)}{word}-{number}"
        split = split_of(key_id)
        if taken[split] < SHARES[SPLITS[split]] * (taken.total() // ROUND + 1):
            taken[split] += 1
            yield key_id, split


def _read_shelf(folder: Path) -> dict[str, np.ndarray]:
    """Drawings by their ids."""
    arrays, about = load_arrays(folder / SHELF, "drawings")
    return dict(zip(about["ids"], np.split(arrays["points"], arrays["ends"][:-1]), strict=True))


def _write_shelf(shelf: dict[str, np.ndarray], folder: Path) -> None:
    ends = np.cumsum([len(points) for points in shelf.values()])
    points = np.concatenate(list(shelf.values()))
    save_arrays(folder / SHELF, "drawings", {"ends": ends, "points": points}, {"ids": list(shelf)})


@lru_cache(1)
def _learned(path: Path) -> "LearnedHand":
    from pixo_ai.hands.learned import LearnedHand

    return LearnedHand(path)


class GeneratedCollection(Collection):
    """Each drawing has room in `points`, which is filled when its span is first asked for."""

    def __init__(self, source: Source, hand: Model) -> None:
        self._hand_file = hand.path
        header = header_of(hand.path)
        blocked = set(source.blocked)
        per_word = check_integer("with data=generated, per_word", source.per_word or ROUND, 1, MOST_PER_WORD)
        self.words = tuple(sorted(set(map(google_word, source.words or header["words"])), key=word_key))
        self.origins = dict.fromkeys(self.words, GENERATED)
        self.has_ids = True
        self.notices = []
        listed = [
            (key_id, number, split, place // ROUND)
            for number, word in enumerate(self.words)
            for place, (key_id, split) in enumerate(islice(ids_of(word, hand.version), per_word))
            if key_id not in blocked
        ]
        if not listed:
            raise PixoError("data.blocked leaves none of the generated drawings. Raise data.per_word.")
        self._key_ids, words, splits, self._rounds = zip(*listed, strict=True)
        self._entries = np.zeros(len(listed), ENTRY)
        self._word_numbers = np.arange(len(self.words), dtype=np.int32)
        self._entries["word"] = words
        self._entries["split"] = splits
        self._entries["key"] = range(len(listed))
        self._entries["points"] = LONGEST * np.arange(len(listed))[:, None]
        self.points = np.zeros((len(listed) * LONGEST, 3), np.uint8)
        self._hand_hash = drawing_hash(header)
        self.hash = self.hash_by_ids = fingerprint(GENERATED, self._hand_hash, self._key_ids)

    def __iter__(self) -> Iterator[Drawing]:
        for row, key_id in enumerate(self._key_ids):
            word = self.words[self._entries["word"][row]]
            yield Drawing(word, key_id, partial(self._points_at, row), file=GENERATED, word_from=GENERATED)

    def ids(self, rows: np.ndarray) -> tuple[str, ...]:
        return tuple(self._key_ids[row] for row in rows)

    def spans(self, rows: np.ndarray) -> np.ndarray:
        self._fill(np.unique(rows), may_draw=True)
        return super().spans(rows)

    def _points_at(self, row: int) -> np.ndarray:
        self._fill(np.array([row]), may_draw=False)
        if self._is_empty(row):
            alike = np.flatnonzero(self._entries["split"] == self._entries["split"][row])
            self.spans(alike[np.searchsorted(alike, row) :][:NEIGHBOURS])
        first, end = self._entries["points"][row]
        return self.points[first:end]

    def _is_empty(self, rows: np.ndarray | int) -> np.ndarray:
        return self._entries["points"][rows, 0] == self._entries["points"][rows, 1]

    def _fill(self, rows: np.ndarray, may_draw: bool) -> None:
        """The cache has a shelf for each round. Under its lock, processes and threads never make one drawing twice."""
        for round_number in sorted({self._rounds[row] for row in rows[self._is_empty(rows)]}):
            entry = Entry("drawings", (GENERATED, self._hand_hash, round_number))
            with entry.locked():
                folder = entry.find()
                shelf = _read_shelf(folder) if folder else {}
                wanted = [row for row in rows if self._rounds[row] == round_number and self._key_ids[row] not in shelf]
                if wanted and may_draw:
                    shelf |= self._drawn(np.array(wanted))
                    entry.store(partial(_write_shelf, shelf))
            self._take_from(shelf)

    def _take_from(self, shelf: dict[str, np.ndarray]) -> None:
        for row in np.flatnonzero(self._is_empty(np.arange(len(self)))):
            if (points := shelf.get(self._key_ids[row])) is not None:
                first = row * LONGEST
                self.points[first : first + len(points)] = points
                self._entries["points"][row, 1] = first + len(points)

    def _drawn(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        ids = self.ids(rows)
        words = [self.words[number] for number in self.word(rows)]
        return dict(zip(ids, _learned(self._hand_file).seeded(words, list(map(hash_id, ids))), strict=True))


@lru_cache(4)
def _collection(source: Source, hand: str, _cache: Path) -> GeneratedCollection:
    return GeneratedCollection(source, model_named(hand))


def generated_collection(source: Source) -> GeneratedCollection:
    hand = model_named(source.name.replace(GENERATED, LEARNED))
    return _collection(source, hand.full_name, cache_root())
