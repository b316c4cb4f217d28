"""Decks on disk: those that are shipped, and those that were built once and cached."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from pixo_ai.core.cache import cached
from pixo_ai.core.files import stamp
from pixo_ai.drawings.render import RENDERER_VERSION
from pixo_ai.eyes.deck import DEPTH, Deck

CACHE_VERSION = 2  # a deck of version 1 may have been built from damaged strokes
FILE = "deck.safetensors"


@lru_cache(8)
def _stored_deck(path: Path, _stamp: object) -> Deck:
    return Deck.load(path)


def stored_deck(path: Path) -> Deck:
    """The deck in a file, which is read again only if it has changed."""
    return _stored_deck(path, path.exists() and stamp(path))


def cached_deck(made_of: tuple[object, ...], build: Callable[[], Deck]) -> Deck:
    """A deck from the cache. If it is missing or damaged, it is built and stored.

    Args:
        made_of: All that decides its contents, as values that JSON can hold.
        build: Makes the deck.
    """
    folder = cached("decks", (CACHE_VERSION, DEPTH, RENDERER_VERSION, *made_of), lambda new: build().save(new / FILE))
    return stored_deck(folder / FILE)
