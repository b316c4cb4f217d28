"""The hand that offers one drawing in several placements."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from pixo_ai.hands.hand import Hand
from pixo_ai.sketches.drawing import Drawing, drawing_of
from pixo_ai.sketches.placements import Placement, in_quadrant
from pixo_ai.store.arrays import fingerprint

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


def placed(points: np.ndarray, placement: str) -> np.ndarray:
    return CHANGES[placement].apply(points) if placement in CHANGES else points


class PlacedHand(Hand):
    """Another hand's drawings: as they are, mirrored, turned by quarters, shrunk, moved under a door, or repeated."""

    name = "placed"
    group = len(PLACEMENTS)

    def __init__(self, hand: Hand) -> None:
        self.hand, self.words, self.caveats = hand, hand.words, hand.caveats
        self.hash = fingerprint(self.name, list(map(astuple, CHANGES.values())), hand.hash)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        return [placed(points, PLACEMENTS[rng.integers(self.group)]) for points in self.hand.points(words, rng)]

    def stock(self, words: Sequence[str], per_word: int, rng: np.random.Generator) -> list[Drawing]:
        """Each drawing in every placement, in the order of `PLACEMENTS`."""
        return [
            drawing_of(drawing.word, f"{drawing.key_id} {placement}", placed(drawing.points, placement))
            for drawing in self.hand.stock(words, per_word, rng)
            for placement in PLACEMENTS
        ]
