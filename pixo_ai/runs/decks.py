"""Decks, by the environments' keywords."""

from collections.abc import Sequence
from typing import Any

from pixo_ai.drawings.patterns import load_pattern
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import library
from pixo_ai.eyes.deck import Deck
from pixo_ai.harness.task import TEST


def load_deck(
    split: str = TEST,
    eyes: Any = None,
    data: Any = None,
    words: Sequence[str] | None = None,
    all_words: bool = False,
    pattern: Any = "quadrants",
    placement: str | None = None,
) -> Deck:
    """What some eyes believe about each drawing of a split, under each of the 16 sets of doors.

    Args:
        split: Fit on `play_train`, choose on `play_val`, and report on `play_test`. `all` takes a whole folder.
        eyes: A built-in name, a run, `module:Class` or an object. By default `sharp`, or ours for the pattern.
        data: A file or folder of drawings, `generated`, `doodles` or `quickdraw`. By default, the embedded beliefs.
        words: The words to keep.
        all_words: Whether the eyes choose among all the words that they know, and not only those of the data.
        pattern: `quadrants`, or `strokes`, whose deck has a view for each number of eighths from 0 to 8.
        placement: `half`, `quadrant` or `copies`, to shrink and move the drawings first.

    Example:
        >>> deck = pixo_ai.load_deck("play_val")
        >>> (deck.true_rank[:, 15] == 0).mean()  # top-1, with all doors open
    """
    return library.load_deck(Source.of(data, words), split, eyes, 0, all_words, load_pattern(pattern), placement)
