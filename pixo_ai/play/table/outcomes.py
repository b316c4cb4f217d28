"""What came of each guess. A drawing and its word become public here, once its box is guessed or discarded."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.game.rules import DRAWER_POINTS, ROUND_POINTS


class Outcome(NamedTuple):
    number: int  # of its line in the record
    line: Line  # a guess or a discard
    fill: Line  # what the box held, which is secret unless `reveals`
    closed: int  # doors, at that moment

    @property
    def reveals(self) -> bool:
        return self.line["event"] == "discard" or self.line["correct"]

    def described(self) -> dict[str, Any]:
        """All that the table hears of it. A discard has no seat, and its word is the drawing's."""
        is_right = self.line.get("correct", False)
        return {
            "number": self.number,
            "box": self.line["box"],
            "seat": self.line.get("seat"),
            "drawer": self.fill["drawer"],
            "word": self.fill["word"] if self.reveals else self.line["word"],
            "correct": is_right,
            "reveals": self.reveals,
            "points": (self.closed or ROUND_POINTS) if is_right else 0,
            "drawer_points": DRAWER_POINTS if is_right and self.closed else 0,
        }


def outcomes_in(lines: Sequence[Line]) -> Iterator[Outcome]:
    fills: dict[int, Line] = {}
    closed: dict[int, int] = {}
    for number, line in enumerate(lines):
        if line["event"] == "fill":
            fills[line["box"]] = line
            closed[line["box"]] = DOORS
        elif line["event"] == "door":
            closed[line["box"]] += -1 if line["open"] else 1
        elif line["event"] in ("guess", "discard"):
            yield Outcome(number, line, fills[line["box"]], closed[line["box"]])
