"""From eyes and drawings to a deck: a whole one, which is cached, or for slow eyes one that is filled in play."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.arrays import read_header
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.eyes.building import build_deck, contents_of
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.copies import DeckSheets
from pixo_ai.eyes.deck import DEPTH, Deck
from pixo_ai.eyes.deck_cache import cached_deck
from pixo_ai.eyes.lazy_deck import LazyDeck, LiveDeck, PlayDeck
from pixo_ai.eyes.loading import asks_calibration, definition_hashes, eyes_file, uncalibrated
from pixo_ai.eyes.no_eyes import blank_deck_of, is_no_eyes

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection


@dataclass(frozen=True, eq=False)
class DeckRecipe:
    """All that decides a deck. Eyes in a file are loaded only if the deck is not in the cache.

    Args:
        eyes: As a user named them.
        calibrated_on: The drawings whose `eyes_val` calibrates them, if that is asked for; by default the deck's.
    """

    drawings: "Collection"
    split: str
    eyes: Any
    copies: int = 0
    all_words: bool = False
    pattern: Pattern = QUADRANTS
    placement: str | None = None
    calibrated_on: "Collection | None" = None

    @cached_property
    def _as_they_come(self) -> Classifier:
        return uncalibrated(self.eyes, pattern=self.pattern)

    @cached_property
    def _classifier(self) -> Classifier:
        if not asks_calibration(self.eyes):
            return self._as_they_come
        from pixo_ai.eyes.validation import calibrated

        return calibrated(self._as_they_come, self.calibrated_on or self.drawings)

    @property
    def _is_slow(self) -> bool:
        return not eyes_file(self.eyes) and self._as_they_come.is_slow

    def _made_of(self) -> tuple[object, ...]:
        stored = eyes_file(self.eyes)
        eyes_hash = read_header(stored, "eyes")["hash"] if stored else self._as_they_come.hash
        drawings = self.drawings
        # A user's eyes are known by their answers on a few doodles, which an argument or an import may not change.
        made_of = [eyes_hash, *definition_hashes(self.eyes), drawings.hash, drawings.words]
        made_of += [self.split, self.copies, self.all_words]
        if self.pattern != QUADRANTS or self.placement or asks_calibration(self.eyes):
            made_of += [self.pattern.hash, self.placement, asks_calibration(self.eyes)]
        if self.calibrated_on:
            made_of.append(self.calibrated_on.hash)
        if drawings.pictures_hash:
            made_of.append(drawings.pictures_hash)
        if self._is_slow:
            made_of.append(self._as_they_come.sample_sheets)
        return tuple(made_of)

    def whole(self) -> Deck:
        """Every view of every drawing."""

        def build() -> Deck:
            eyes = self._classifier
            return build_deck(eyes, self.drawings, self.split, DEPTH, self.copies, self.all_words, self.placement)

        return cached_deck(self._made_of(), build)

    def _lazy(self) -> LazyDeck:
        eyes = self._classifier
        contents, columns = contents_of(eyes, self.drawings, self.split, self.copies, self.all_words)
        contents["about"]["sample_sheets"] = eyes.sample_sheets
        sheets = DeckSheets(self.drawings, self.split, self.copies, self.placement)
        return LazyDeck(**contents, eyes=eyes, columns=columns, sheets=sheets, places=np.arange(len(sheets.rows)))

    def for_play(self) -> PlayDeck:
        if is_no_eyes(self.eyes):
            return blank_deck_of(self.drawings, self.split, self.copies)
        return self._lazy() if self._is_slow else self.whole()

    def for_fitting(self) -> Deck:
        """Of slow eyes it is a sample, in which a word may have no drawing."""
        if is_no_eyes(self.eyes):
            return blank_deck_of(self.drawings, self.split)
        if not self._is_slow:
            return self.whole()

        def build() -> Deck:
            sample = self._lazy().sampled()
            return sample.part(np.arange(len(sample)))

        return cached_deck((*self._made_of(), "sample"), build)

    def live(self) -> LiveDeck:
        """For a pattern whose views are too many for a whole deck."""
        if self._is_slow:
            return self._lazy()
        from pixo_ai.eyes.live_decks import build_live_deck

        return build_live_deck(self._classifier, self.drawings, self.split, self.copies, self.all_words)
