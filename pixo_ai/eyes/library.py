"""The deck of some eyes on some drawings. A deck that is stored or cached needs no torch."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from pixo_ai.core.arrays import read_header
from pixo_ai.core.errors import PixoError, check_choice, notify, some
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.placements import PLACEMENTS
from pixo_ai.drawings.source import BY_IDS, EMBEDDED, Source, needs_pixels
from pixo_ai.drawings.splits import ALL, PLAY_SPLITS, SPLITS
from pixo_ai.eyes.deck import Deck
from pixo_ai.eyes.deck_cache import stored_deck
from pixo_ai.eyes.drawings import caveats, drawings_of
from pixo_ai.eyes.lazy_deck import LiveDeck, PlayDeck
from pixo_ai.eyes.loading import asks_calibration, embedded_file, eyes_file, eyes_for, is_embedded, members_of
from pixo_ai.eyes.no_eyes import blank_deck, is_no_eyes
from pixo_ai.eyes.recipes import DeckRecipe

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection

Made = TypeVar("Made")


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


def load_hands_deck(drawn: "Collection", source: Source, split: str, eyes: Any) -> PlayDeck:
    """What eyes make of a hand's drawings. If they are to be calibrated, it is on the source's, as for its own deck."""
    calibrated_on = drawings_of(source, "calibration") if asks_calibration(eyes) else None
    return DeckRecipe(drawn, split, eyes, calibrated_on=calibrated_on).for_play()


def _drawings_with(source: Source, split: str, what: str) -> "Collection":
    drawings = drawings_of(source, what)
    if not len(drawings.rows(split)):
        raise PixoError(f"none of the {len(drawings)} drawings of {source.name} falls in {split}. Use data.split=all.")
    return drawings


def _check_splits(eyes: Any, drawings: "Collection") -> None:
    """Eyes that learned from these drawings while they were split in another way know some of every split."""
    stored = eyes_file(eyes)
    about = read_header(stored, "eyes").get("about", {}) if stored else {}
    if about.get("data") == drawings.hash:
        return
    if about.get("data_by_ids") == drawings.hash_by_ids:
        raise PixoError(
            f"the eyes {name_of(eyes)} learned from these drawings when their folders split them in another way, so "
            "they know some that are now held out. Give data.split_by=folders, with the files where they were."
        )
    if about.get("split_by", BY_IDS) != BY_IDS and drawings.split_by == BY_IDS:
        notify(
            f"the eyes {name_of(eyes)} were trained with data.split_by=folders, so they may know any of its drawings."
        )
    if about.get("data") == drawings.hash_by_ids:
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


def _made(make: Callable[[DeckRecipe], Made], source: Source, recipe: DeckRecipe) -> Made:
    for eyes in members_of(recipe.eyes):
        _check_splits(eyes, recipe.drawings)
    deck = make(recipe)
    _give_notices(source, recipe.drawings, deck, recipe.all_words)
    return deck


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
    return _made(DeckRecipe.whole, source, DeckRecipe(drawings, split, eyes, copies, all_words, pattern, placement))


def load_play_deck(
    source: Source, split: str, eyes: Any = None, copies: int = 0, pattern: Pattern = QUADRANTS
) -> PlayDeck:
    """As `load_deck`, but slow eyes have not yet looked at any of it."""
    eyes = eyes_for(pattern, eyes)
    if source.name == EMBEDDED:
        return load_deck(source, split, eyes, copies, pattern=pattern)
    drawings = _drawings_with(source, split, "a deck")
    return _made(DeckRecipe.for_play, source, DeckRecipe(drawings, split, eyes, copies, pattern=pattern))


def load_live_deck(
    source: Source, split: str, pattern: Pattern, eyes: Any = None, copies: int = 0, all_words: bool = False
) -> LiveDeck:
    """For a pattern whose views are too many for `load_deck`."""
    check_choice("split", split, [*SPLITS, ALL])
    eyes = eyes_for(pattern, eyes)
    drawings = _drawings_with(source, split, f"pattern={pattern.name}")
    return _made(DeckRecipe.live, source, DeckRecipe(drawings, split, eyes, copies, all_words, pattern))


def load_train_deck(source: Source, eyes: Any = None, split: str = "play_train", pattern: Pattern = QUADRANTS) -> Deck:
    """What agents may be fitted on while `split` is in play. With a whole folder in play, that is the embedded deck."""
    eyes = eyes_for(pattern, eyes)
    if source.name != EMBEDDED and split != ALL:
        drawings = drawings_of(source, "a deck")
        if len(np.unique(drawings.word(drawings.rows("play_train")))) > 1:
            return DeckRecipe(drawings, "play_train", eyes, pattern=pattern).for_fitting()
    deck = stored_deck(embedded_file(eyes if is_embedded(eyes) else eyes_for(pattern), "play_train"))
    return blank_deck(deck.words, deck.ids, deck.word, deck.about) if is_no_eyes(eyes) else deck
