"""The one reader: every drawing of a source, once each, with a count of what was left out."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pixo_ai.core.errors import PixoError, notify, some, suggestion
from pixo_ai.core.progress import progress
from pixo_ai.sketches.doodles import doodles
from pixo_ai.sketches.drawing import Drawing
from pixo_ai.sketches.files import data_files, read_file, word_of_file
from pixo_ai.sketches.source import DOODLES, EMBEDDED, QUICKDRAW, Source, needs_pixels
from pixo_ai.sketches.words import spelling, word_key


class SeenKeys:
    """A set of 64-bit keys that takes eight bytes for each, so that it holds all 50 million of Google's."""

    def __init__(self) -> None:
        self.settled = np.zeros(1, np.int64)
        self.recent: set[int] = set()

    def add(self, key: int) -> bool:
        """Whether the key is new."""
        if key in self.recent or self.settled[self.settled.searchsorted(key) % len(self.settled)] == key:
            return False
        self.recent.add(key)
        if len(self.recent) > 50_000 + len(self.settled) // 32:
            self.settled = np.concatenate([self.settled, np.fromiter(self.recent, np.int64)])
            self.settled.sort(kind="stable")
            self.recent.clear()
        return True


def key_of(drawing: Drawing) -> int:
    """Users number their own drawings from 1 in each word's file, so the word is part of a drawing's key."""
    digest = hashlib.blake2b(f"{drawing.word}\n{drawing.key_id}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def files_of(source: Source) -> list[Path]:
    if source.name == EMBEDDED:
        raise needs_pixels("this")
    if source.name == QUICKDRAW:
        from pixo_ai.sketches.fetch import fetch_for

        return fetch_for(source)
    return [] if source.name == DOODLES else data_files(Path(source.name))


class Reader:
    def __init__(self, source: Source, repeats: bool = False) -> None:
        """With `repeats`, a drawing that is there twice is given twice."""
        self.repeats = repeats
        self.source, self.files = source, files_of(source)
        self.counts: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()  # by reason
        self.origins: dict[str, str] = {}  # where each word was first met
        self.notices: list[str] = []
        self._examples: dict[str, str] = {}
        self._words: dict[str, str] = {}  # each spelling met, and each key, to the word
        self._wanted = None if source.words is None else {word_key(word) for word in source.words}

    def __iter__(self) -> Iterator[Drawing]:
        seen, blocked = SeenKeys(), set(self.source.blocked)
        for origin, drawing in self._chosen():
            if drawing.is_blank:
                reason = "blank"
            elif drawing.key_id in blocked:
                reason = "blocked"
            elif not (drawing.recognized or self.source.unrecognized):
                reason = "not recognized by Quick, Draw!"
            elif not (self.repeats or seen.add(key_of(drawing))):
                reason = "there twice"
            else:
                self.counts[drawing.word] += 1
                yield drawing
                continue
            self.skipped[reason] += 1
            self._examples.setdefault(reason, f"{origin} {drawing.place}".strip())
        self._sum_up()

    def _chosen(self) -> Iterator[tuple[object, Drawing]]:
        """The drawings of the wanted words, until each has enough."""
        if self.source.name == DOODLES:
            yield from ((DOODLES, drawing) for drawing in doodles() if self._is_wanted(drawing, DOODLES))
        with progress("Reading drawings", len(self.files)) as advance:
            for path in self.files:
                named, is_of_one_word = word_key(word_of_file(path)), True
                for count, drawing in enumerate(read_file(path)):
                    if self._is_wanted(drawing, path):
                        yield path, drawing
                    # Google's files are large, and hold the word that they are named for and no other.
                    elif is_of_one_word and count >= 20:
                        break
                    is_of_one_word = is_of_one_word and self._words.get(named) == drawing.word
                advance(1)

    def _is_wanted(self, drawing: Drawing, origin: object) -> bool:
        if drawing.word not in self._words:
            self._words[drawing.word] = self._words.setdefault(word_key(drawing.word), spelling(drawing.word))
            self.origins.setdefault(self._words[drawing.word], f"{origin} {drawing.place}".strip())
        drawing.word = self._words[drawing.word]
        if self._wanted is not None and word_key(drawing.word) not in self._wanted:
            return False
        return self.source.per_word is None or self.counts[drawing.word] < self.source.per_word

    def _sum_up(self) -> None:
        source = self.source
        for word in source.words or ():
            if word_key(word) not in self._words:
                raise PixoError(f"{source.name} has no drawing of {word!r}. {suggestion(word, self.origins)}")
        for reason, count in self.skipped.items():
            self.notices.append(
                f"left out {count:,} drawings that are {reason}; the first is {self._examples[reason]}."
            )
        wanted = [word for word in self.origins if self._wanted is None or word_key(word) in self._wanted]
        short = [f"{word} ({self.counts[word]})" for word in wanted if self.counts[word] < (source.per_word or 1)]
        if short:
            kind = "usable" if source.unrecognized else "recognized"
            self.notices.append(
                f"{len(short)} words have fewer than {source.per_word or 1} {kind} drawings: {some(short)}."
            )
        for notice in self.notices:
            notify(notice)


def source_at(path: str | os.PathLike[str], blocked: tuple[str, ...] = ()) -> Source:
    """All of a file or folder, recognized or not. A real folder called `doodles` goes before the generated ones."""
    name = os.fspath(path)
    is_shadowed = name in (EMBEDDED, DOODLES, QUICKDRAW) and os.path.exists(name)
    return Source(os.path.abspath(name) if is_shadowed else name, unrecognized=True, blocked=blocked)


def read_drawings(path: str | os.PathLike[str], blocked: tuple[str, ...] = ()) -> list[Drawing]:
    """Every drawing in a file or folder, recognized or not, each with its `word`, `key_id` and `strokes`."""
    return list(Reader(source_at(path, blocked)))
