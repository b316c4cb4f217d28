"""The uncovered sheets of the drawings in play, at any size. Each is rendered when it is first asked for."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.render import SHEET
from pixo_ai.eyes.copies import COPY_STRENGTH, DeckSheets

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection

LEAST_SIZE, MOST_SIZE = 8, 1024
KEPT_BYTES = 2**29  # sheets that would take more are rendered anew each time
MOST_BYTES = 2**33  # for distorted copies, which must all be kept
LEARNING_STRENGTH = 1.2  # of the copies that a seat learns to see from. It would memorise mild ones
NO_POINTS = np.zeros((0, 3), np.uint8)


def check_sheet_size(size: Any) -> int:
    size = check_integer("sheet_size", size, LEAST_SIZE, MOST_SIZE)
    if size % 2:
        raise PixoError(f"a door covers half of a sheet's side, so sheet_size must be even. Try {size + 1}.")
    return size


class Sheets:
    """Drawings are numbered as in their deck, and those of any `others` on from there.

    Args:
        drawings: A source's.
        split: The one in play.
        copies: Distorted ones that follow each drawing.
        pattern: For strokes, a drawing has a sheet after each region.
        others: What hands have drawn.
        has_eyes: Whether whoever is shown them has beliefs too, which must be of the same copies.
    """

    def __init__(
        self,
        drawings: "Collection",
        split: str,
        copies: int = 0,
        pattern: Pattern = QUADRANTS,
        others: Sequence["Collection"] = (),
        has_eyes: bool = True,
    ) -> None:
        self.copies = copies
        self.pattern = pattern
        own = DeckSheets(drawings, split, copies, strength=COPY_STRENGTH if has_eyes else LEARNING_STRENGTH)
        self.parts = [own, *(DeckSheets(other, split) for other in others)]
        self.count = sum(len(part.rows) for part in self.parts)
        self.added: dict[int, np.ndarray] = {}
        self.kept: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by size: the sheets, and which are rendered

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"kept": {}}

    def with_drawing(self, number: int, points: np.ndarray) -> "Sheets":
        """The same, with one more that is made during a game."""
        other = copy.copy(self)
        other.kept = self.kept
        other.added = self.added | {number: points}
        return other

    def at(self, numbers: np.ndarray, size: int = SHEET) -> np.ndarray:
        """uint8 `[n, size, size]`, as the pattern renders them."""
        shape = (self.pattern.regions, size, size) if self.pattern.is_ordered else (size, size)
        fits = self.count * np.prod(shape) <= KEPT_BYTES
        if not (fits or self.copies) or (numbers >= self.count).any():
            distinct, places = np.unique(numbers, return_inverse=True)
            return self._rendered(distinct, shape)[places]
        if size not in self.kept:
            self.kept[size] = self._room(shape)
        sheets, is_rendered = self.kept[size]
        if len(missing := np.unique(numbers[~is_rendered[numbers]])):
            sheets[missing] = self._rendered(missing, shape)
            is_rendered[missing] = True
        return sheets[numbers]

    def _room(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Copies are distorted a chunk at a time, as their deck's are, so they are all rendered at once."""
        if (needed := self.count * np.prod(shape)) > MOST_BYTES:
            fitting = max((1 + self.copies) * MOST_BYTES // needed - 1, 0)
            raise PixoError(
                f"{self.count:,} sheets of {shape[-1]} pixels would take {needed / 2**30:.0f} GB, and the limit is "
                f"{MOST_BYTES >> 30}. Give ppo.copies={fitting} or fewer, or a smaller sheet_size."
            )
        sheets = np.empty((self.count, *shape), np.uint8)
        is_rendered = np.zeros(self.count, np.bool_)
        for numbers in self.parts[0].chunks() if self.copies else ():
            sheets[numbers] = self._rendered(numbers, shape)
            is_rendered[numbers] = True
        return sheets, is_rendered

    def _rendered(self, numbers: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        sheets = np.empty((len(numbers), *shape), np.uint8)
        first = 0
        for part in self.parts:
            if (own := (numbers >= first) & (numbers < first + len(part.rows))).any():
                sheets[own] = part.of_strokes(numbers[own] - first, self.pattern, shape[-1])
            first += len(part.rows)
        if (own := numbers >= first).any():
            added = [self.added.get(number, NO_POINTS) for number in numbers[own].tolist()]
            sheets[own] = self.pattern.render(*pack_together(added), shape[-1])
        return sheets
