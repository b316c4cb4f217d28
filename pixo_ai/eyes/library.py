"""The deck of some eyes on some drawings. A deck that is stored or cached needs no torch."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.arrays import read_header
from pixo_ai.core.errors import PixoError, check_choice, notify, some
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.placements import PLACEMENTS
from pixo_ai.drawings.source import EMBEDDED, Source, needs_pixels
from pixo_ai.drawings.splits import ALL, PLAY_SPLITS, SPLITS
from pixo_ai.eyes.deck import DEPTH, Deck
from pixo_ai.eyes.deck_cache import cached_deck, stored_deck
from pixo_ai.eyes.drawings import caveats, drawings_of
from pixo_ai.eyes.loading import (
    asks_calibration,
    embedded_file,
    eyes_file,
    eyes_for,
    eyes_part,
    is_embedded,
    uncalibrated,
)

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection
    from pixo_ai.eyes.classifier import Classifier
    from pixo_ai.eyes.live_decks import LiveDeck


def _embedded_deck(source: Source, split: str, eyes: Any, copies: int, placement: str | None) -> Deck:
    for what, is_asked in {
        "a choice of words": source.words is not None,
        "a choice of drawings": source.per_word or source.blocked or source.unrecognized,
        f"eyes={name_of(eyes)}": not is_embedded(eyes),
        f"split={split}": split not in PLAY_SPLITS,
        "a deck with distorted copies": copies,
        "a placement": placement,
    }.items():
        if is_asked:
            raise needs_pixels(what)
    return stored_deck(embedded_file(eyes, split))


def _as_asked(eyes: Any, classifier: "Classifier", drawings: "Collection") -> "Classifier":
    from pixo_ai.eyes.validation import CalibratedEyes

    return CalibratedEyes(classifier, drawings) if asks_calibration(eyes) else classifier


def _cached_deck(
    drawings: "Collection",
    split: str,
    eyes: Any,
    copies: int = 0,
    all_words: bool = False,
    pattern: Pattern = QUADRANTS,
    placement: str | None = None,
    calibrated_on: "Collection | None" = None,
) -> Deck:
    stored = eyes_file(eyes)
    own = None if stored else uncalibrated(eyes, pattern=pattern)
    eyes_hash = read_header(stored, "eyes")["hash"] if stored else own.hash  # type: ignore[union-attr]

    def build() -> Deck:
        from pixo_ai.eyes.building import build_deck

        classifier = _as_asked(eyes, own or uncalibrated(eyes), calibrated_on or drawings)
        return build_deck(classifier, drawings, split, DEPTH, copies, all_words, placement)

    # A user's eyes are known by their answers on a few doodles, which an argument or an imported file may not change.
    source = [part.described()["hash"]] if (part := eyes_part(eyes)).is_definition else []
    made_of = [eyes_hash, *source, drawings.hash, drawings.words, split, copies, all_words]
    if pattern != QUADRANTS or placement or asks_calibration(eyes):
        made_of += [pattern.hash, placement, asks_calibration(eyes)]
    return cached_deck((*made_of, calibrated_on.hash) if calibrated_on else tuple(made_of), build)


def load_hands_deck(drawn: "Collection", source: Source, split: str, eyes: Any) -> Deck:
    """What eyes make of a hand's drawings. If they are to be calibrated, it is on the source's, as for its own deck."""
    calibrated_on = drawings_of(source, "calibration") if asks_calibration(eyes) else None
    return _cached_deck(drawn, split, eyes, calibrated_on=calibrated_on)


def _drawings_with(source: Source, split: str, what: str) -> "Collection":
    drawings = drawings_of(source, what)
    if not len(drawings.rows(split)):
        raise PixoError(f"none of the {len(drawings)} drawings of {source.name} falls in {split}. Use data.split=all.")
    return drawings


def _check_splits(eyes: Any, drawings: "Collection") -> None:
    """Eyes that learned from these drawings while they were split by wrong ids know some of every split."""
    stored = drawings.hash != drawings.hash_by_ids and eyes_file(eyes)
    if stored and read_header(stored, "eyes").get("about", {}).get("data") == drawings.hash_by_ids:
        raise PixoError(
            f"the eyes {name_of(eyes)} learned from these drawings when their ids alone split them, so they know some "
            "that are now held out. Train them again, or measure them on other drawings."
        )


def _give_notices(source: Source, drawings: "Collection", deck: Any, all_words: bool) -> None:
    missing = sorted(set(drawings.words) - set(deck.words))
    if missing and not all_words:
        notify(f"{len(missing)} words have no drawing in {deck.about['split']}, and leave its deck: {some(missing)}.")
    for caveat in caveats(source, deck):
        notify(caveat)


def load_deck(
    source: Source,
    split: str,
    eyes: Any = None,
    copies: int = 0,
    all_words: bool = False,
    pattern: Pattern = QUADRANTS,
    placement: str | None = None,
) -> Deck:
    """With `all_words` the eyes choose among all that they know, not just the deck's. No game can use such a deck."""
    check_choice("split", split, [*SPLITS, ALL])
    if placement is not None:
        check_choice("placement", placement, PLACEMENTS)
    if not pattern.views:
        raise PixoError(f"pattern={pattern.name} has too many views for a deck. Measure it with `pixo reveal`.")
    eyes = eyes_for(pattern, eyes)
    if source.name == EMBEDDED:
        return _embedded_deck(source, split, eyes, copies, placement)
    drawings = _drawings_with(source, split, "a deck")
    _check_splits(eyes, drawings)
    deck = _cached_deck(drawings, split, eyes, copies, all_words, pattern, placement)
    _give_notices(source, drawings, deck, all_words)
    return deck


def load_live_deck(
    source: Source, split: str, pattern: Pattern, eyes: Any = None, copies: int = 0, all_words: bool = False
) -> "LiveDeck":
    """For a pattern whose views are too many for `load_deck`."""
    from pixo_ai.eyes.live_decks import build_live_deck

    check_choice("split", split, [*SPLITS, ALL])
    eyes = eyes_for(pattern, eyes)
    drawings = _drawings_with(source, split, f"pattern={pattern.name}")
    _check_splits(eyes, drawings)
    deck = build_live_deck(
        _as_asked(eyes, uncalibrated(eyes, pattern=pattern), drawings), drawings, split, copies, all_words
    )
    _give_notices(source, drawings, deck, all_words)
    return deck


def load_train_deck(source: Source, eyes: Any = None, split: str = "play_train", pattern: Pattern = QUADRANTS) -> Deck:
    """What agents may be fitted on while `split` is in play. With a whole folder in play, that is the embedded deck."""
    eyes = eyes_for(pattern, eyes)
    if source.name != EMBEDDED and split != ALL:
        drawings = drawings_of(source, "a deck")
        if len(np.unique(drawings.word(drawings.rows("play_train")))) > 1:
            return _cached_deck(drawings, "play_train", eyes, pattern=pattern)
    return stored_deck(embedded_file(eyes if is_embedded(eyes) else eyes_for(pattern), "play_train"))
