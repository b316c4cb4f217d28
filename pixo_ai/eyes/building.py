"""Run eyes once over every view of some drawings, to make a deck."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.progress import progress
from pixo_ai.drawings.words import word_key
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.copies import DeckSheets
from pixo_ai.eyes.deck import ARRAYS, DEPTH, Deck, summarise_beliefs

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection


def columns_of(known_words: Sequence[str], words: Sequence[str], origins: dict[str, str] | None = None) -> list[int]:
    """Where each of a deck's words stands among the eyes'."""
    known = {word_key(word): column for column, word in enumerate(known_words)}
    for word in words:
        if word_key(word) not in known:
            place = f"{origins[word]}: " if origins else ""
            raise PixoError(
                f"{place}the eyes do not know the word {word!r}. {suggestion(word, known_words)} Correct the word, "
                "choose others with data.words=[...], or train eyes on your words with `pixo train experiment=eyes`."
            )
    return [known[word_key(word)] for word in words]


def look(eyes: Classifier, sheets: np.ndarray, word: np.ndarray, columns: list[int], depth: int) -> dict[str, Any]:
    return summarise_beliefs(softmax(eyes.logits(sheets, eyes.pattern.views)[..., columns]), word, depth)


def contents_of(
    eyes: Classifier, drawings: "Collection", split: str, copies: int, all_words: bool
) -> tuple[dict[str, Any], list[int]]:
    """A deck's `words`, `ids`, `word` and `about`, and where its words stand among the eyes'."""
    rows = drawings.rows(split).repeat(1 + copies)
    present, word = np.unique(drawings.word(rows), return_inverse=True)
    words = tuple(drawings.words[number] for number in present)
    columns = columns_of(eyes.words, words, drawings.origins)
    if all_words:
        words = eyes.words
        word = np.take(columns, word)
        columns = list(range(len(eyes.words)))
    about: dict[str, Any] = {"split": split, "eyes": eyes.hash, "data": drawings.hash, "has_ids": drawings.has_ids}
    if (device := str(getattr(eyes, "device", "cpu"))) != "cpu":
        about["device"] = device
    if eyes.computed_in != Classifier.computed_in:
        about["precision"] = eyes.computed_in
    return {"words": words, "ids": drawings.ids(rows), "word": word.astype(np.int32), "about": about}, columns


def build_deck(
    eyes: Classifier,
    drawings: "Collection",
    split: str,
    depth: int = DEPTH,
    copies: int = 0,
    all_words: bool = False,
    placement: str | None = None,
) -> Deck:
    """`copies` adds that many distorted renderings of each drawing, for a policy that would memorise the originals."""
    (contents, columns) = contents_of(eyes, drawings, split, copies, all_words)
    sheets = DeckSheets(drawings, split, copies, placement)
    parts = []
    with progress(f"Looking at {split}", len(contents["ids"])) as advance:
        for places in sheets.chunks():
            parts.append(look(eyes, sheets.for_eyes(eyes, places), contents["word"][places], columns, depth))
            advance(len(places))
    contents |= {name: np.concatenate([part[name] for part in parts]) for name in ARRAYS}
    return Deck(**contents)
