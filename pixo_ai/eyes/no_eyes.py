"""`eyes=none`: a seat that gets nothing from any classifier. It sees the sheets, and names its words itself."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.drawings.doors import VIEWS
from pixo_ai.drawings.render import SHEET
from pixo_ai.eyes.deck import DEPTH, Deck

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection

NO_EYES = "none"
# The seat of an agent that cannot play without beliefs, where the seats have no eyes.
USUAL_SEAT = MappingProxyType({"eyes": None, "guess": "assisted", "observe": "beliefs", "sheet_size": SHEET})


def is_no_eyes(eyes: Any) -> bool:
    return isinstance(eyes, str) and eyes == NO_EYES


def implied_by(senses: Any) -> dict[str, str]:
    """The settings that a seat takes in place of its own, if it has no eyes."""
    if not is_no_eyes(senses.eyes):
        return {}
    return {"guess": "words", "observe": "pixels" if senses.observe == "beliefs" else senses.observe}


def blank_deck(words: Sequence[str], ids: Sequence[str], word: np.ndarray, about: dict[str, Any]) -> Deck:
    """A deck to deal from, in which all words are equally likely in every view."""
    depth = min(DEPTH, len(words))
    each_view = (len(word), VIEWS)
    return Deck(
        words=tuple(words),
        ids=tuple(ids),
        word=word.astype(np.int32),
        top_words=np.broadcast_to(np.arange(depth, dtype=np.int16), (*each_view, depth)),
        top_probabilities=np.broadcast_to(np.float16(1 / len(words)), (*each_view, depth)),
        rest=np.broadcast_to(np.float16(1 - depth / len(words)), each_view),
        true_rank=np.broadcast_to(word.astype(np.int16)[:, None], each_view),
        true_probability=np.broadcast_to(np.float16(1 / len(words)), each_view),
        about=about | {"eyes": NO_EYES},
    )


def blank_deck_of(drawings: "Collection", split: str, copies: int = 0) -> Deck:
    """In the order of any other deck of these drawings."""
    rows = drawings.rows(split)
    ids = [key_id for key_id in drawings.ids(rows) for _ in range(1 + copies)]
    present, word = np.unique(drawings.word(rows), return_inverse=True)
    about = {"split": split, "data": drawings.hash, "has_ids": drawings.has_ids}
    return blank_deck([drawings.words[number] for number in present], ids, word.repeat(1 + copies), about)
