"""A researcher's own hand, whose strokes are checked as they come."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, blamed
from pixo_ai.drawings.drawing import DataError, points_of
from pixo_ai.drawings.render import CANVAS
from pixo_ai.hands.hand import NOT_PEOPLES, Hand


class ForeignHand(Hand):
    """Any object with `draw(words, rng)`, which returns a list of strokes for each word."""

    def __init__(self, part: Part, drawer: Any) -> None:
        self.name = part.name
        self.drawer = drawer
        if not callable(getattr(drawer, "draw", None)):
            raise PixoError(f"the hand {self.name} needs a `draw(words, rng)` method. See docs/hands.md.")
        self.hash = part.described()["hash"]
        self.caveats = (NOT_PEOPLES.format(self.name),)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        with blamed(f"the hand {self.name}"):
            drawings = self.drawer.draw(list(words), rng)
        is_list = isinstance(drawings, list | tuple) or (isinstance(drawings, np.ndarray) and drawings.ndim > 0)
        if not is_list or len(drawings) != len(words):
            found = f"a list of {len(drawings)}" if is_list else f"a {type(drawings).__name__}"
            raise PixoError(
                f"the hand {self.name} was asked for {len(words)} words, and returned {found}. Its `draw` must return "
                "a list with one drawing for each word."
            )
        return [self._checked(word, strokes) for word, strokes in zip(words, drawings, strict=True)]

    def _checked(self, word: str, strokes: Any) -> np.ndarray:
        try:
            points = points_of(strokes, in_place=True)
            if not len(points):
                raise DataError("the drawing is blank. Give it at least one point.")
            coordinates = np.array([value for stroke in strokes for axis in stroke[:2] for value in axis], np.float64)
            if len(outside := coordinates[(coordinates < -0.5) | (coordinates > CANVAS + 0.5)]):
                raise DataError(f"the coordinate {outside[0]:g} is off the sheet. Keep x and y from 0 to {CANVAS}.")
        except DataError as error:
            raise PixoError(f"the hand {self.name} drew a bad {word!r}: {error}") from None
        return points
