"""The sheets of a deck, with the distorted copies that keep a policy from memorising the originals."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.augment import Variations, render_augmented
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.placements import placement_of
from pixo_ai.drawings.untraced import distorted_picture, with_pictures

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection
    from pixo_ai.eyes.classifier import Classifier

CHUNK = 512  # it seeds the distortions, so stored decks depend on it
COPY_STRENGTH = 0.4  # mild, so that a copy is about as easy to name as its original


def _placed(drawings: "Collection", rows: np.ndarray, placement: str) -> tuple[np.ndarray, np.ndarray]:
    drawn = zip(drawings.ids(rows), drawings.spans(rows), strict=True)
    return pack_together([placement_of(placement, key_id).apply(drawings.points[a:b]) for key_id, (a, b) in drawn])


def _distorted(
    points: np.ndarray, spans: np.ndarray, size: int, seed: int, pattern: Pattern, strength: float
) -> np.ndarray:
    def with_ink(share: float) -> np.ndarray:
        variations = Variations.none(len(spans))._replace(ink=np.full(len(spans), share))
        return render_augmented(points, spans, size, np.random.default_rng(seed), strength, variations)

    if pattern.is_ordered:
        return np.stack([with_ink((end + 1) / pattern.regions) for end in range(pattern.regions)], 1)
    return with_ink(1.0)


class DeckSheets:
    """The sheets of a split, each followed by its copies. A copy is distorted alike at every size."""

    def __init__(
        self,
        drawings: "Collection",
        split: str,
        copies: int = 0,
        placement: str | None = None,
        strength: float = COPY_STRENGTH,
    ) -> None:
        self.drawings = drawings
        self.rows = drawings.rows(split).repeat(1 + copies)
        self.copies = copies
        self.placement = placement
        self.strength = strength

    def chunks(self) -> Iterator[np.ndarray]:
        """All the places, some at a time."""
        for first in range(0, len(self.rows), CHUNK):
            yield self._chunk_from(first)

    def _chunk_from(self, first: int) -> np.ndarray:
        return np.arange(first, min(first + CHUNK, len(self.rows)))

    def _is_copy(self, places: np.ndarray) -> np.ndarray:
        return places % (1 + self.copies) > 0

    def of_strokes(self, places: np.ndarray, pattern: Pattern, size: int) -> np.ndarray:
        drawings = self.drawings
        rows = self.rows[places]
        strokes = _placed(drawings, rows, self.placement) if self.placement else (drawings.points, drawings.spans(rows))
        sheets = pattern.render(*strokes, size)
        is_copy = self._is_copy(places)
        # The copies of a chunk share their random numbers, so they are all made, whichever are asked for.
        for first in np.unique(places[is_copy] // CHUNK * CHUNK).tolist():
            chunk = self._chunk_from(first)
            copies = chunk[self._is_copy(chunk)]
            distorted = _distorted(
                drawings.points, drawings.spans(self.rows[copies]), size, first, pattern, self.strength
            )
            is_here = np.isin(places, copies)
            sheets[is_here] = distorted[np.searchsorted(copies, places[is_here])]
        return sheets

    def _rendered(self, places: np.ndarray, pattern: Pattern, size: int, pictures: bool) -> np.ndarray:
        sheets = self.of_strokes(places, pattern, size)
        if not pictures:
            return sheets
        if self.placement and self.drawings.pictures_hash:
            raise PixoError("a placement moves strokes, and these eyes take pictures untraced. Leave placements out.")
        kept = self.drawings.pictures(self.rows[places])
        sheets = with_pictures(sheets, kept)
        for at in np.flatnonzero(self._is_copy(places)):
            if kept[at]:
                sheets[at] = distorted_picture(sheets[at], np.random.default_rng(places[at]), self.strength)
        return sheets

    def for_eyes(self, eyes: "Classifier", places: np.ndarray) -> np.ndarray:
        return eyes.sheets_from(partial(self._rendered, places, eyes.pattern))


def sheets_in_chunks(
    drawings: "Collection",
    split: str,
    size: int,
    copies: int,
    pattern: Pattern = QUADRANTS,
    placement: str | None = None,
) -> Iterator[tuple[slice, np.ndarray]]:
    """The strokes of all the `DeckSheets`, with their places."""
    sheets = DeckSheets(drawings, split, copies, placement)
    for places in sheets.chunks():
        yield slice(places[0], places[-1] + 1), sheets.of_strokes(places, pattern, size)
