"""The sheets of a deck, with the distorted copies that keep a policy from memorising the originals."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from pixo_ai.drawings.augment import Variations, render_augmented
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.placements import placement_of

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection

CHUNK = 512  # it seeds the distortions, so stored decks depend on it
COPY_STRENGTH = 0.4  # mild, so that a copy is about as easy to name as its original


def _placed(drawings: "Collection", rows: np.ndarray, placement: str) -> tuple[np.ndarray, np.ndarray]:
    drawn = zip(drawings.ids(rows), drawings.spans(rows), strict=True)
    return pack_together([placement_of(placement, key_id).apply(drawings.points[a:b]) for key_id, (a, b) in drawn])


def _distorted(points: np.ndarray, spans: np.ndarray, size: int, seed: int, pattern: Pattern) -> np.ndarray:
    def with_ink(share: float) -> np.ndarray:
        variations = Variations.none(len(spans))._replace(ink=np.full(len(spans), share))
        return render_augmented(points, spans, size, np.random.default_rng(seed), COPY_STRENGTH, variations)

    if pattern.is_ordered:
        return np.stack([with_ink((end + 1) / pattern.regions) for end in range(pattern.regions)], 1)
    return with_ink(1.0)


def sheets_in_chunks(
    drawings: "Collection",
    split: str,
    size: int,
    copies: int,
    pattern: Pattern = QUADRANTS,
    placement: str | None = None,
) -> Iterator[tuple[slice, np.ndarray]]:
    """A split's sheets, each followed by its copies, with their places. A copy is distorted alike at every size."""
    rows = drawings.rows(split).repeat(1 + copies)
    for first in range(0, len(rows), CHUNK):
        chunk = slice(first, first + CHUNK)
        points = drawings.points
        spans = drawings.spans(rows[chunk])
        sheets = pattern.render(*_placed(drawings, rows[chunk], placement) if placement else (points, spans), size)
        if copies:
            is_copy = np.arange(first, first + len(sheets)) % (1 + copies) > 0
            sheets[is_copy] = _distorted(points, spans[is_copy], size, first, pattern)
        yield chunk, sheets
