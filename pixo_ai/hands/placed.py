"""The hand that offers one drawing in several placements."""

from collections.abc import Sequence

import numpy as np

from pixo_ai.hands.hand import Hand, on_the_sheet
from pixo_ai.sketches.drawing import Drawing, drawing_of
from pixo_ai.sketches.render import CANVAS, IN_PLACE
from pixo_ai.store.arrays import fingerprint

QUADRANTS = {"P": (-1, -1), "I": (1, -1), "X": (-1, 1), "O": (1, 1)}
TURNS = {"mirrored": [[-1, 0], [0, 1]], "turned right": [[0, 1], [-1, 0]], "upside down": [[-1, 0], [0, -1]]}
TURNS["turned left"] = [[0, -1], [1, 0]]
PLACEMENTS = ("as drawn", *TURNS, "shrunk", *(f"under {door}" for door in QUADRANTS), "repeated")


def placed(points: np.ndarray, placement: str) -> np.ndarray:
    if placement == "as drawn":
        return points
    if placement == "repeated":
        return np.concatenate([placed(points, f"under {door}") for door in QUADRANTS])
    points = on_the_sheet(points).copy()
    around = points[:, :2] - CANVAS / 2
    if placement in TURNS:
        around = around @ np.array(TURNS[placement])
    else:
        around = around / 2 + np.array(QUADRANTS.get(placement[-1], (0, 0))) * CANVAS / 4
    points[:, :2] = np.rint(around + CANVAS / 2)
    points[0, 2] |= IN_PLACE
    return points


class PlacedHand(Hand):
    """Another hand's drawings: as they are, mirrored, turned by quarters, shrunk, moved under a door, or repeated."""

    name = "placed"
    group = len(PLACEMENTS)

    def __init__(self, hand: Hand) -> None:
        self.hand, self.words, self.caveats = hand, hand.words, hand.caveats
        self.hash = fingerprint(self.name, PLACEMENTS, hand.hash)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        return [placed(points, PLACEMENTS[rng.integers(self.group)]) for points in self.hand.points(words, rng)]

    def stock(self, words: Sequence[str], per_word: int, rng: np.random.Generator) -> list[Drawing]:
        """Each drawing in every placement, in the order of `PLACEMENTS`."""
        return [
            drawing_of(drawing.word, f"{drawing.key_id} {placement}", placed(drawing.points, placement))
            for drawing in self.hand.stock(words, per_word, rng)
            for placement in PLACEMENTS
        ]
