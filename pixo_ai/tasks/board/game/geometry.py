"""Where the board's parts lie on a unit square, for every picture of it."""

import math
from dataclasses import dataclass

from pixo_ai.tasks.board.game.rules import BOXES, Rules

# Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#D55E00", "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9")
COLOUR_NAMES = ("red", "blue", "yellow", "green", "pink", "sky")
RING, BULGE, BOX_RING, BOX_SIDE = 0.415, 0.058, 0.252, 0.178
Point = tuple[float, float]


@dataclass(frozen=True)
class Geometry:
    fields: list[Point]
    shortcuts: list[tuple[int, int]]  # the fields that each joins
    boxes: list[Point]  # their centres
    field_radius: float
    box_side: float = BOX_SIDE


def geometry(rules: Rules) -> Geometry:
    """The road bulges outward between a shortcut's ends, and the shortcut cuts across, past its box."""
    entrance, exit_ = rules.shortcut_from, rules.shortcut_to
    middle = (entrance + exit_) / 2

    def point(field: float, radius: float) -> Point:
        angle = 2 * math.pi * (field - middle) / rules.lap
        return round(0.5 + radius * math.sin(angle), 4), round(0.5 - radius * math.cos(angle), 4)

    def bulge(field: int) -> float:
        return BULGE * math.sin(math.pi * (field - entrance) / (exit_ - entrance)) if entrance < field < exit_ else 0

    starts = range(0, rules.lap, rules.sector_length)
    return Geometry(
        [point(field, RING + bulge(field % rules.sector_length)) for field in range(rules.lap)],
        [(start + entrance, start + exit_) for start in starts],
        [point(box * rules.sector_length + middle, BOX_RING) for box in range(BOXES)],
        min(0.024, 0.95 / rules.lap),
    )
