"""The deck of some eyes on some drawings. A deck that is stored or cached needs no torch."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.errors import PixoError, check_choice, notify, some
from pixo_ai.core.parts import name_of
from pixo_ai.decks.cache import cached_deck
from pixo_ai.decks.cache import stored_deck as stored_deck
from pixo_ai.decks.deck import DEPTH, Deck
from pixo_ai.decks.drawings import caveats as caveats
from pixo_ai.decks.drawings import drawings_of as drawings_of
from pixo_ai.decks.drawings import load_sheets as load_sheets
from pixo_ai.sketches.source import EMBEDDED, Source, needs_pixels
from pixo_ai.sketches.splits import ALL, PLAY_SPLITS, SPLITS
from pixo_ai.store.arrays import read_header
from pixo_ai.vision.loading import DEFAULT_EYES, embedded_file, eyes_file, eyes_part, is_embedded, load_classifier
from pixo_ai.vision.loading import EMBEDDED_EYES as EMBEDDED_EYES  # released under this name

if TYPE_CHECKING:
    from pixo_ai.sketches.collection import Collection


def _embedded_deck(source: Source, split: str, eyes: Any, copies: int) -> Deck:
    for what, is_asked in {
        "a choice of words": source.words is not None,
        "a choice of drawings": source.per_word or source.blocked or source.unrecognized,
        f"eyes={name_of(eyes)}": not is_embedded(eyes),
        f"split={split}": split not in PLAY_SPLITS,
        "a deck with distorted copies": copies,
    }.items():
        if is_asked:
            raise needs_pixels(what)
    return stored_deck(embedded_file(eyes, split))


def _cached_deck(drawings: "Collection", split: str, eyes: Any, copies: int = 0, all_words: bool = False) -> Deck:
    stored = eyes_file(eyes)
    classifier = None if stored else load_classifier(eyes)
    eyes_hash = read_header(stored, "eyes")["hash"] if stored else classifier.hash  # type: ignore[union-attr]

    def build() -> Deck:
        from pixo_ai.vision.building import build_deck

        return build_deck(classifier or load_classifier(eyes), drawings, split, DEPTH, copies, all_words)

    # A user's eyes are known by their answers on a few doodles, which an argument or an imported file may not change.
    source = [part.described()["hash"]] if (part := eyes_part(eyes)).is_definition else []
    return cached_deck((eyes_hash, *source, drawings.hash, drawings.words, split, copies, all_words), build)


def load_deck(source: Source, split: str, eyes: Any = DEFAULT_EYES, copies: int = 0, all_words: bool = False) -> Deck:
    """With `all_words` the eyes choose among all that they know, not just the deck's. No game can use such a deck."""
    check_choice("split", split, [*SPLITS, ALL])
    if source.name == EMBEDDED:
        return _embedded_deck(source, split, eyes, copies)
    drawings = drawings_of(source, "a deck")
    if not len(drawings.rows(split)):
        raise PixoError(f"none of the {len(drawings)} drawings of {source.name} falls in {split}. Use data.split=all.")
    deck = _cached_deck(drawings, split, eyes, copies, all_words)
    if missing := sorted(set(drawings.words) - set(deck.words)) * (not all_words):
        notify(f"{len(missing)} words have no drawing in {split}, and leave its deck: {some(missing)}.")
    for caveat in caveats(source, deck):
        notify(caveat)
    return deck


def load_train_deck(source: Source, eyes: Any = DEFAULT_EYES, split: str = "play_train") -> Deck:
    """What agents may be fitted on while `split` is in play. With a whole folder in play, that is the embedded deck."""
    if source.name != EMBEDDED and split != ALL:
        drawings = drawings_of(source, "a deck")
        if len(np.unique(drawings.word(drawings.rows("play_train")))) > 1:
            return _cached_deck(drawings, "play_train", eyes)
    return stored_deck(embedded_file(eyes if is_embedded(eyes) else DEFAULT_EYES, "play_train"))
