"""The sheets of a deck, with the distorted copies that keep a policy from memorising the originals."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from pixo_ai.sketches.augment import render_augmented

if TYPE_CHECKING:
    from pixo_ai.sketches.collection import Collection

CHUNK = 512  # it seeds the distortions, so stored decks depend on it
COPY_STRENGTH = 0.4  # mild, so that a copy is about as easy to name as its original


def sheets_in_chunks(drawings: "Collection", split: str, size: int, copies: int) -> Iterator[tuple[slice, np.ndarray]]:
    """A split's sheets, each followed by its copies, with their places. A copy is distorted alike at every size."""
    rows = drawings.rows(split).repeat(1 + copies)
    for first in range(0, len(rows), CHUNK):
        chunk = slice(first, first + CHUNK)
        sheets = drawings.sheets(rows[chunk], size)
        if copies:
            is_copy = np.arange(first, first + len(sheets)) % (1 + copies) > 0
            spans, rng = drawings.spans(rows[chunk][is_copy]), np.random.default_rng(first)
            sheets[is_copy] = render_augmented(drawings.points, spans, size, rng, COPY_STRENGTH)
        yield chunk, sheets
