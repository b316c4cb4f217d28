"""The hand that offers one drawing in several placements."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.drawings.drawing import Drawing, drawing_of
from pixo_ai.drawings.ids import TWIN
from pixo_ai.drawings.placements import Placement, in_quadrant
from pixo_ai.hands.hand import Hand

CHANGES = {
    "mirrored": Placement(mirrored=True),
    "turned right": Placement(turns=1),
    "upside down": Placement(turns=2),
    "turned left": Placement(turns=3),
    "shrunk": Placement(0.5),
    **{f"under {letter}": in_quadrant(door) for door, letter in enumerate("PIXO")},
    "repeated": Placement(0.5, repeated=True),
}
PLACEMENTS = ("as drawn", *CHANGES)


def placed(drawing: Drawing, placement: str) -> Drawing:
    """Its id is that of a twin, so it stays in the drawing's split."""
    points = CHANGES[placement].apply(drawing.points) if placement in CHANGES else drawing.points
    return drawing_of(drawing.word, f"{drawing.key_id}{TWIN}{placement}", points)


class PlacedHand(Hand):
    """Another hand's drawings: as they are, mirrored, turned by quarters, shrunk, moved under a door, or repeated."""

    name = "placed"
    group = len(PLACEMENTS)

    def __init__(self, hand: Hand) -> None:
        self.hand = hand
        self.words = hand.words
        self.caveats = hand.caveats
        self.hash = fingerprint(self.name, list(map(astuple, CHANGES.values())), hand.hash)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        return [drawing.points for drawing in self.drawings(words, rng)]

    def drawings(self, words: Sequence[str], rng: np.random.Generator) -> list[Drawing]:
        return [placed(drawing, PLACEMENTS[rng.integers(self.group)]) for drawing in self.hand.drawings(words, rng)]

    def stock(self, words: Sequence[str], per_word: int, rng: np.random.Generator) -> list[Drawing]:
        """Each drawing in every placement, in the order of `PLACEMENTS`."""
        stock = self.hand.stock(words, per_word, rng)
        return [placed(drawing, placement) for drawing in stock for placement in PLACEMENTS]
