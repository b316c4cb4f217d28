"""Find decks by what they are made of. A deck that is stored or cached needs no torch."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.errors import PixoError, check_choice, notify, some
from pixo_ai.core.paths import cache_folder
from pixo_ai.decks.deck import DEPTH, Deck
from pixo_ai.sketches.render import RENDERER_VERSION, SHEET
from pixo_ai.sketches.source import DOODLES, EMBEDDED, Source, needs_pixels
from pixo_ai.sketches.splits import ALL, PLAY_SPLITS, SPLITS
from pixo_ai.store.arrays import fingerprint, read_header
from pixo_ai.vision.loading import DEFAULT_EYES, embedded_file, eyes_file, is_embedded, load_classifier
from pixo_ai.vision.loading import EMBEDDED_EYES as EMBEDDED_EYES  # released under this name

if TYPE_CHECKING:
    from pixo_ai.sketches.collection import Collection


def drawings_of(source: Source, what: str) -> "Collection":
    from pixo_ai.sketches.collection import load_collection

    if source.name == EMBEDDED:
        raise needs_pixels(what)
    return load_collection(source)


@lru_cache(8)
def _stored_deck(path: Path, modified: int) -> Deck:
    return Deck.load(path)


def stored_deck(path: Path) -> Deck:
    return _stored_deck(path, path.stat().st_mtime_ns if path.exists() else 0)


def _embedded_deck(source: Source, split: str, eyes: Any, copies: int) -> Deck:
    for what, is_asked in {
        "a choice of words": source.words is not None,
        "a choice of drawings": source.per_word or source.blocked or source.unrecognized,
        f"eyes={eyes}": not is_embedded(eyes),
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
    key = fingerprint(eyes_hash, drawings.hash, drawings.words, split, DEPTH, RENDERER_VERSION, copies, all_words)
    path = cache_folder("decks") / f"{key}.safetensors"
    try:
        return stored_deck(path)
    except PixoError:  # not there yet, or damaged
        from pixo_ai.vision.building import build_deck

        build_deck(classifier or load_classifier(eyes), drawings, split, DEPTH, copies, all_words).save(path)
        return stored_deck(path)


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


def caveats(source: Source, deck: Deck) -> list[str]:
    """What a result on this deck must say about its drawings."""
    split, found = deck.about["split"], []
    if source.name == DOODLES:
        return ["these drawings are generated doodles, so figures on them say nothing about real drawings."]
    if split not in PLAY_SPLITS:
        found.append(
            f"split={split} takes in drawings that eyes and policies learn from or are tuned on, if they were "
            "in their data."
        )
    if not deck.about["has_ids"]:
        found.append("some drawings have no key_id, so an overlap with what the eyes learned from cannot be ruled out.")
    return found


def load_train_deck(source: Source, eyes: Any = DEFAULT_EYES, split: str = "play_train") -> Deck:
    """What agents may be fitted on while `split` is in play. With a whole folder in play, that is the embedded deck."""
    if source.name != EMBEDDED and split != ALL:
        drawings = drawings_of(source, "a deck")
        if len(np.unique(drawings.word(drawings.rows("play_train")))) > 1:
            return _cached_deck(drawings, "play_train", eyes)
    return stored_deck(embedded_file(eyes if is_embedded(eyes) else DEFAULT_EYES, "play_train"))


def load_sheets(source: Source, split: str, size: int = SHEET) -> np.ndarray:
    """The uncovered sheets of a split, in the order of its deck."""
    drawings = drawings_of(source, 'observe="pixels"')
    return drawings.sheets(drawings.rows(split), size)
