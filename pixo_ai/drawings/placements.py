"""Where a drawing lies on its sheet. People do not fill the sheet, and a player may choose not to."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pixo_ai.core.errors import check_choice
from pixo_ai.drawings.render import CANVAS, FILL, IN_PLACE, PEN_DOWN
from pixo_ai.drawings.splits import hash_id

QUADRANT_MIDDLES = ((0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75))  # as x and y, in the order of the doors


@dataclass(frozen=True)
class Placement:
    """By default a drawing fills its sheet, as it does when it is dealt.

    Args:
        scale: Its size, as a share of the usual one. The pen stays as wide as it was.
        x: Where its middle lies, as a share of the sheet's side from the left.
        y: The same, from the top.
        mirrored: Whether left and right change places.
        turns: Quarter turns, clockwise.
        repeated: Whether a copy lies in the middle of each quadrant, in place of one at `x` and `y`.
    """

    scale: float = 1.0
    x: float = 0.5
    y: float = 0.5
    mirrored: bool = False
    turns: int = 0
    repeated: bool = False

    def apply(self, points: np.ndarray) -> np.ndarray:
        """A drawing's points, placed. They are marked so that the renderer leaves them where they are."""
        if not len(points):
            return points
        coordinates = points[:, :2].astype(np.float64)
        low, high = coordinates.min(0), coordinates.max(0)
        xs, ys = ((coordinates - (low + high) / 2) * FILL * self.scale / max((high - low).max(), 1e-6)).T
        if self.mirrored:
            xs = -xs
        for _ in range(self.turns % 4):
            xs, ys = -ys, xs
        pen = np.where(points[:, 2], PEN_DOWN, 0)
        middles = QUADRANT_MIDDLES if self.repeated else [(self.x, self.y)]
        copies = [np.stack([(xs + x) * CANVAS, (ys + y) * CANVAS, pen], axis=1) for x, y in middles]
        placed = np.clip(np.rint(np.concatenate(copies)), 0, CANVAS).astype(np.uint8)
        placed[0, 2] |= IN_PLACE
        return placed


def anywhere(scale: float, rng: np.random.Generator) -> Placement:
    """At a random place where all of the drawing is on the sheet."""
    room = (1 - scale * FILL) / 2
    return Placement(scale, *(0.5 + rng.uniform(-room, room, 2)))


def in_quadrant(door: int, scale: float = 0.5) -> Placement:
    return Placement(scale, *QUADRANT_MIDDLES[door])


def door_of(key_id: str) -> int:
    """The quadrant in which the placement `quadrant` puts a drawing."""
    return hash_id(f"quadrant {key_id}") % len(QUADRANT_MIDDLES)


# The placements on which eyes are tested. Each follows from the drawing's id, so all eyes meet the same sheets.
PLACEMENTS: dict[str, Callable[[str], Placement]] = {
    "half": lambda key_id: anywhere(0.5, np.random.default_rng(hash_id(key_id))),
    "quadrant": lambda key_id: in_quadrant(door_of(key_id)),
    "copies": lambda key_id: Placement(0.5, repeated=True),
}


def placement_of(name: str, key_id: str) -> Placement:
    return PLACEMENTS[check_choice("placement", name, PLACEMENTS)](key_id)
