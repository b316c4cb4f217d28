"""The one reader: every drawing of a source, once each, with a count of what was left out."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError, notify, some, suggestion
from pixo_ai.core.progress import progress
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.drawing import DataError, Drawing, NoDrawingError
from pixo_ai.drawings.files import DataFile, Listing, listing_of, unpacked
from pixo_ai.drawings.ids import is_googles, twin_id
from pixo_ai.drawings.makers import MAKERS
from pixo_ai.drawings.naming import TRAIN
from pixo_ai.drawings.parsing import FORMS
from pixo_ai.drawings.picture_labels import LABEL_FILES
from pixo_ai.drawings.source import DOODLES, EMBEDDED, QUICKDRAW, Source, needs_pixels
from pixo_ai.drawings.trees import Folder
from pixo_ai.drawings.words import is_google_word, spelling, word_in_name, word_key

UNWANTED_RUN = 20  # drawings in a row, after which a file is checked for other words and perhaps left
SHARED_ID = "another drawing has its id, so its own was made longer. Both are kept, in one split"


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


def _short_hash(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "big", signed=True)


def key_of(drawing: Drawing) -> int:
    """Users number their own drawings from 1 in each word's file, so the word is part of a drawing's key."""
    return _short_hash(f"{drawing.word}\n{drawing.key_id}".encode(errors="replace"))


class Repeats:
    """Tells a drawing that is there twice from two drawings that share an id."""

    def __init__(self) -> None:
        self.ids = SeenKeys()
        self.contents = SeenKeys()

    def is_new(self, drawing: Drawing) -> bool:
        """If it is new but its id is not, it is given an id of its own."""
        key = key_of(drawing)
        has_new_id = self.ids.add(key)
        if not drawing.has_id:
            return has_new_id
        # Google's raw and simplified files have one drawing with other points, but with the same strokes.
        strokes = np.count_nonzero(drawing.points[:, 2])
        content = bytes(strokes) if is_googles(drawing.key_id) else drawing.points.tobytes()
        has_new_content = self.contents.add(key ^ _short_hash(content))
        if has_new_content and not has_new_id:
            drawing.key_id = twin_id(drawing.key_id, drawing.points.tobytes())
            drawing.notes.append(SHARED_ID)
        return has_new_content


def listing_for(source: Source) -> Listing:
    if source.name == EMBEDDED:
        raise needs_pixels("this")
    if source.name == QUICKDRAW:
        from pixo_ai.drawings.fetch import fetch_for, fetched_folder

        return Listing(Folder(fetched_folder()), fetch_for(source))
    return Listing(Folder(Path()), []) if source.kind in (DOODLES, *MAKERS) else listing_of(Path(source.name))


class Reader:
    """Iterate over it for a source's drawings. At the end it gives notice of all that was left out or doubtful.

    Args:
        source: Which drawings to read.
        repeats: Whether a drawing that is there twice is given twice.
        needs_words: Whether a class number without a name is an error.
    """

    def __init__(self, source: Source, repeats: bool = False, needs_words: bool = True) -> None:
        self.source = source
        self.repeats = repeats
        self.needs_words = needs_words
        self.listing = listing_for(source)
        self.files = [file.path for file in self.listing.files]
        self.counts: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()  # by reason
        self.origins: dict[str, str] = {}  # where each word was first met
        self.notices: list[str] = []
        self._notes: Counter[str] = Counter()
        self._examples: dict[str, str] = {}  # the first drawing of each reason and note
        self._other_files = list(self.listing.others)
        self._strays: list[NoDrawingError] = []
        self._unmatched = set(source.blocked)
        self._words: dict[str, str] = {}  # each spelling met, and each key, to the word
        self._wanted = None if source.words is None else {word_key(word) for word in source.words}

    def __iter__(self) -> Iterator[Drawing]:
        if self.source.kind in MAKERS:  # nothing here may touch their points, which are made only when asked for
            for drawing in MAKERS[self.source.kind](self.source):
                self.counts[drawing.word] += 1
                yield drawing
            return
        repeats = Repeats()
        blocked = set(self.source.blocked)
        for drawing in self._chosen():
            if drawing.is_blank:
                reason = "blank"
            elif drawing.key_id in blocked:
                reason = "blocked"
            elif not (drawing.recognized or self.source.unrecognized):
                reason = "not recognized by Quick, Draw!"
            elif not (self.repeats or repeats.is_new(drawing)):
                reason = "there twice"
            elif drawing.key_id in blocked:  # by the longer id that it has just been given
                self._unmatched.discard(drawing.key_id)
                reason = "blocked"
            else:
                self.counts[drawing.word] += 1
                yield drawing
                for note in drawing.notes:  # only now, since tracing a picture adds to them
                    self._notes[note] += 1
                    self._examples.setdefault(note, drawing.origin)
                continue
            self.skipped[reason] += 1
            self._examples.setdefault(reason, drawing.origin)
        self._sum_up()

    def _chosen(self) -> Iterator[Drawing]:
        """The drawings of the wanted words, until each has enough."""
        if self.source.name == DOODLES:
            for drawing in doodles():
                drawing.file = drawing.word_from = DOODLES
                if self._takes(drawing):
                    yield drawing
        with progress("Reading drawings", len(self.listing.files)) as advance:
            for file in self.listing.files:
                with unpacked(file) as archive:
                    members = archive.files if archive else [file]
                    self._other_files += archive.others if archive else []
                    for member in members:
                        if archive and member.kind == "archive":
                            self._other_files.append(member.path)
                        else:
                            yield from self._chosen_in(member)
                        advance(1 / len(members))

    def _chosen_in(self, file: DataFile) -> Iterator[Drawing]:
        if file.kind in ("picture", "SVG") and not self._needs(self._spelled(file.word, str(file.path))):
            return
        unwanted = 0
        is_checked = False
        try:
            for drawing in file.drawings():
                if self._takes(drawing):
                    unwanted = 0
                    yield drawing
                elif (unwanted := unwanted + 1) == UNWANTED_RUN and not is_checked:
                    is_checked = True
                    if file.has_only(drawing.word):
                        return
        except NoDrawingError as error:
            name = word_in_name(file.path)
            if file.path == self.listing.tree.root or (is_google_word(name) and name != TRAIN):
                raise
            if file.path.name not in LABEL_FILES:
                self._strays.append(error)

    def _takes(self, drawing: Drawing) -> bool:
        if drawing.word_fault and self.needs_words:
            raise DataError(f"{drawing.origin}: {drawing.word_fault}")
        self._unmatched.discard(drawing.key_id)
        drawing.word = self._words.get(drawing.word) or self._spelled(drawing.word, drawing.origin)
        return self._needs(drawing.word)

    def _spelled(self, word: str, origin: str) -> str:
        if word not in self._words:
            self._words[word] = self._words.setdefault(word_key(word), spelling(word))
        self.origins.setdefault(self._words[word], origin)
        return self._words[word]

    def _needs(self, word: str) -> bool:
        if self._wanted is not None and word_key(word) not in self._wanted:
            return False
        return self.source.per_word is None or self.counts[word] < self.source.per_word

    def _sum_up(self) -> None:
        source = self.source
        if not self.origins and (self._strays or self._other_files):
            raise PixoError(f"{source.name} holds no drawings. {self._strays[0] if self._strays else f'Give {FORMS}.'}")
        for word in source.words or ():
            if word_key(word) not in self._words:
                raise PixoError(f"{source.name} has no drawing of {word!r}. {suggestion(word, self.origins)}")
        self.notices += [*self._left_out(), *self._short_words()]
        for note, count in self._notes.items():
            self.notices.append(f"{self._examples[note]}{f' and {count - 1:,} more' if count > 1 else ''}: {note}.")
        for notice in self.notices:
            notify(notice)

    def _left_out(self) -> Iterator[str]:
        if self._other_files:
            yield (
                f"left out {len(self._other_files)} files of {self.source.name} that are in no form that we read, "
                f"such as {self._other_files[0].name}."
            )
        if self._strays:
            yield f"left out {len(self._strays)} files that hold no drawings; the first is {self._strays[0]}"
        for reason, count in self.skipped.items():
            yield f"left out {count:,} drawings that are {reason}; the first is {self._examples[reason]}."
        if unmatched := sorted(self._unmatched):
            are_cut = all(
                len(key_id) > 15 and key_id.isdecimal() and not key_id[15:].strip("0") for key_id in unmatched
            )
            hint = " They all end in 0, so a spreadsheet may have rounded them to 15 digits." if are_cut else ""
            yield (
                f"{len(unmatched):,} of the {len(set(self.source.blocked)):,} blocked ids matched no drawing that was "
                f"read: {some(unmatched, 3)}.{hint}"
            )

    def _short_words(self) -> Iterator[str]:
        source = self.source
        wanted = [word for word in self.origins if self._wanted is None or word_key(word) in self._wanted]
        if short := [f"{word} ({self.counts[word]})" for word in wanted if self.counts[word] < (source.per_word or 1)]:
            kind = "usable" if source.unrecognized else "recognized"
            yield f"{len(short)} words have fewer than {source.per_word or 1} {kind} drawings: {some(short)}."


def source_at(path: str | os.PathLike[str], blocked: Any = ()) -> Source:
    """All of a file or folder, recognized or not. A real folder goes before a built-in source of its name."""
    if not isinstance(path, str | os.PathLike):
        raise PixoError(f"give the path of a file or folder of drawings, not {path!r}.")
    name = os.fspath(path)
    is_shadowed = Source(name).kind in (EMBEDDED, DOODLES, QUICKDRAW, *MAKERS) and os.path.exists(name)
    return Source(os.path.abspath(name) if is_shadowed else name, unrecognized=True, blocked=blocked)


def read_drawings(path: str | os.PathLike[str], blocked: Any = ()) -> list[Drawing]:
    """Read every drawing in a file, folder or archive, whether Quick, Draw! recognized it or not.

    Strokes, bitmaps, SVG and photos are all read; `docs/forms.md` lists the forms. Whatever is left out or doubtful
    is given as a `PixoWarning`.

    Args:
        path: A file, a folder, a zip or a tar. `"generated"` gives the learned hand's drawings, and `"doodles"` twelve
            shapes, to try things with.
        blocked: The `key_id`s to leave out, as a list or as the path of a file of them.

    Returns:
        The drawings, once each. A drawing has its `word`, its `key_id`, its `strokes` as `[[xs, ys], ...]` on a sheet
        of 0 to 255, whether it was `recognized`, its `split`, the `file` that it came from, and `notes` on how it
        was read.

    Raises:
        PixoError: A file is damaged, in an unknown form, or past a limit. The message names the file and the place.

    Example:
        >>> drawings = pixo_ai.read_drawings("doodles")
        >>> drawings[0].word, len(drawings[0].strokes)
        ('clock', 2)
    """
    return [drawing.lightened() for drawing in Reader(source_at(path, blocked))]
