"""Find the viewer of some drawings, and the drawings that agents may be fitted on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.drawings.source import EMBEDDED, Source
from pixo_ai.drawings.splits import ALL
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.lazy_deck import LazyDeck
from pixo_ai.eyes.library import load_live_deck, load_play_deck, load_train_deck
from pixo_ai.eyes.loading import asks_calibration, is_embedded, source_hashes
from pixo_ai.eyes.no_eyes import is_no_eyes
from pixo_ai.harness.task import TRAIN
from pixo_ai.tasks.reveal.viewers import LazyViewer, NoViewer, Viewer, deck_viewer


class NothingToFitError(PixoError):
    """An agent must be fitted, and no drawings are set aside for that."""


def load_viewer(source: Source, split: str, eyes: Any, pattern: Pattern, copies: int = 0) -> Viewer:
    if is_no_eyes(eyes):
        return NoViewer(load_play_deck(source, split, eyes, copies), pattern)
    if pattern.views:
        deck = load_play_deck(source, split, eyes, copies, pattern)
        return LazyViewer(deck, pattern) if isinstance(deck, LazyDeck) else deck_viewer(deck, pattern)
    from pixo_ai.tasks.reveal.live import LiveViewer

    return LiveViewer(load_live_deck(source, split, pattern, eyes, copies))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The `play_train` of the data in play. If that has none, or is all in play, it is the eyes' embedded one.

    Args:
        words, split: Those that are in play.
    """

    pattern: Pattern
    eyes: Any
    eyes_hash: str
    source: Source
    words: tuple[str, ...] = field(repr=False)
    split: str

    @cached_property
    def is_own(self) -> bool:
        """Whether the drawings are a user's."""
        if self.source.name == EMBEDDED or self.split == ALL:
            return False
        drawings = drawings_of(self.source, "fitting")
        return len(np.unique(drawings.word(drawings.rows(TRAIN)))) > 1

    @cached_property
    def made_of(self) -> tuple[Any, ...]:
        """All that decides what is fitted on it, as values that JSON can hold."""
        data = drawings_of(self.source, "fitting").hash if self.is_own else EMBEDDED
        eyes = (self.eyes_hash, asks_calibration(self.eyes), *source_hashes(self.eyes).values())
        return self.pattern.hash, *eyes, data, self.words

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingSet) and self.made_of == other.made_of

    def __hash__(self) -> int:
        return hash(self.made_of)

    def viewer(self) -> Viewer:
        if not self.is_own and not (is_embedded(self.eyes) and self.pattern.views):
            reason = "split=all puts them all in play" if self.split == ALL else "too few of them fall in it"
            raise NothingToFitError(
                f"agents for these eyes must be fitted on the {TRAIN} drawings of {self.source.name}, but {reason}. "
                "Give more data and play on play_val or play_test, or choose agents that need no fitting."
            )
        viewer = load_viewer(self.source if self.is_own else Source(), TRAIN, self.eyes, self.pattern)
        if not isinstance(viewer.deck, LazyDeck):
            return viewer
        # Slow eyes are shown only a sample.
        if self.pattern.views:
            return deck_viewer(load_train_deck(self.source, self.eyes, self.split, self.pattern), self.pattern)
        from pixo_ai.tasks.reveal.live import LiveViewer

        return LiveViewer(viewer.deck.sampled())
