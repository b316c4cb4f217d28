"""The ways to divide a drawing into regions that are uncovered one by one.

A view is a number whose bit `i` says that region `i` is open, as the doors of a box are.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.containers import without_omegaconf
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Named, name_of, resolve_part
from pixo_ai.drawings.render import DOOR_GREY, PAPER, render

MAX_REGIONS = 62  # a view must fit a signed 64-bit number
MAX_SIDE = 512
NO_REGION = -1
MASKS_FORM = "A pattern is a list of square masks of one size, which are true inside their region and do not overlap."


@dataclass(frozen=True, eq=False)
class Pattern(Named):
    """Regions of the sheet, or stretches of the pen's path.

    Args:
        name: What results call it.
        regions: How many there are.
        labels: `[side, side]`, the region of each part of the sheet, which is scaled to any size. None for strokes.
    """

    name: str
    regions: int
    labels: np.ndarray | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self.hash == other.hash

    def __hash__(self) -> int:
        return hash(self.hash)

    @cached_property
    def hash(self) -> str:
        """The same for the same regions, whatever they are called."""
        return fingerprint(self.regions, self.labels)

    @property
    def is_ordered(self) -> bool:
        """Whether the regions open in their order, as strokes do, so that the one choice is when to stop."""
        return self.labels is None

    @property
    def all_open(self) -> int:
        return (1 << self.regions) - 1

    @property
    def views(self) -> tuple[int, ...] | None:
        """The views that its deck holds, in their order; None if they are too many for a deck."""
        if self.is_ordered:
            return tuple((1 << count) - 1 for count in range(self.regions + 1))
        return tuple(range(self.all_open + 1)) if self == QUADRANTS else None

    @property
    def shares(self) -> np.ndarray:
        """What each region is of all of them together, by area or by ink."""
        if self.labels is None:
            return np.full(self.regions, 1 / self.regions)
        areas = np.bincount(self.labels[self.labels != NO_REGION])
        return areas / areas.sum()

    def masks(self, size: int) -> np.ndarray:
        """bool `[regions, size, size]`: the pixels of each region."""
        if self.labels is None:
            raise PixoError(f"the regions of pattern={self.name} differ for each drawing, so they have no masks.")
        nearest = ((np.arange(size) + 0.5) * len(self.labels) / size).astype(int)
        return self.labels[nearest][:, nearest] == np.arange(self.regions)[:, None, None]

    def view_of(self, is_open: np.ndarray) -> np.ndarray:
        """Views, from bool `[..., regions]`."""
        return np.asarray(is_open, np.int64) @ (1 << np.arange(self.regions, dtype=np.int64))

    def open_in(self, views: Any) -> np.ndarray:
        """bool `[..., regions]`, from views."""
        return np.asarray(views, np.int64)[..., None] >> np.arange(self.regions) & 1 == 1

    def kind_of(self, views: Any) -> np.ndarray:
        """What eyes are calibrated by: for quadrants the view itself, and else the number of open regions."""
        return np.asarray(views, np.int64) if self == QUADRANTS else self.open_in(views).sum(-1)

    def random_orders(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """`[count, regions + 1]`: the views that are passed as regions open at random, from none to all."""
        order = np.broadcast_to(np.arange(self.regions), (count, self.regions))
        opened = 1 << (order if self.is_ordered else rng.permuted(order, axis=1))
        return np.pad(opened.cumsum(1), ((0, 0), (1, 0)))

    def render(self, points: np.ndarray, spans: np.ndarray, size: int) -> np.ndarray:
        """Uncovered sheets `[n, size, size]`. For strokes, `[n, regions, size, size]`: the sheet after each region."""
        if not self.is_ordered:
            return render(points, spans, size)
        return np.stack([render(points, spans, size, ink=(end + 1) / self.regions) for end in range(self.regions)], 1)

    def cover(self, sheets: np.ndarray, views: Any) -> np.ndarray:
        """What one view, or one for each, shows of the sheets that `render` gave, or of `[n, size, size, 3]` in RGB."""
        is_open = self.open_in(np.broadcast_to(views, len(sheets)))
        if self.is_ordered:
            counts = is_open.sum(1)
            return np.where(counts[:, None, None] > 0, sheets[np.arange(len(sheets)), counts - 1], np.uint8(PAPER))
        masks = self.masks(sheets.shape[1])
        is_shown = is_open[:, masks.argmax(0)] & masks.any(0)
        return np.where(is_shown[..., None] if sheets.ndim == 4 else is_shown, sheets, np.uint8(DOOR_GREY))

    def stored(self) -> Any:
        """How a file holds it, for `restore_pattern`."""
        return self.name if self.labels is None or PATTERNS.get(self.name) == self else self.labels.tolist()


def _grid(name: str, side: int) -> Pattern:
    return Pattern(name, side**2, np.arange(side**2, dtype=np.int64).reshape(side, side))


QUADRANTS = _grid("quadrants", 2)
PATTERNS = {one.name: one for one in (QUADRANTS, _grid("grid3", 3), _grid("grid4", 4), Pattern("strokes", 8))}


def _coarsest(labels: np.ndarray) -> np.ndarray:
    """So that masks which draw a grid are that grid, at whatever size they came."""
    for step in range(len(labels), 1, -1):
        coarse = labels[::step, ::step]
        if len(labels) % step == 0 and np.array_equal(coarse.repeat(step, 0).repeat(step, 1), labels):
            return coarse
    return labels


def _of_masks(name: str, given: Any) -> Pattern:
    try:
        masks = np.asarray(given)
    except (TypeError, ValueError):
        masks = np.zeros(0)
    if masks.ndim != 3 or masks.shape[1] != masks.shape[2] or masks.dtype.kind not in "biuf":
        raise PixoError(f"the pattern {name} is not numbers of the shape [regions, side, side]. {MASKS_FORM}")
    if not 2 <= len(masks) <= MAX_REGIONS or not 2 <= masks.shape[1] <= MAX_SIDE:
        raise PixoError(
            f"the pattern {name} has {len(masks)} masks of side {masks.shape[1]}. Give 2 to {MAX_REGIONS} masks, with "
            f"a side of 2 to {MAX_SIDE}."
        )
    if not np.isin(masks, (0, 1, PAPER)).all():
        raise PixoError(f"the pattern {name} holds values other than 0 and 1 (or 255). {MASKS_FORM}")
    masks = masks != 0
    if (masks.sum(0) > 1).any():
        raise PixoError(f"the masks of the pattern {name} overlap. {MASKS_FORM}")
    if not (has_pixels := masks.any((1, 2))).all():
        raise PixoError(f"mask {has_pixels.argmin()} of the pattern {name} is empty. Remove it.")
    return Pattern(name, len(masks), _coarsest(np.where(masks.any(0), masks.argmax(0), NO_REGION).astype(np.int64)))


def _read_masks(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")  # it reads no pickle, and no more than it must
    except (OSError, ValueError, EOFError):
        raise PixoError(f"{path} is not a NumPy file of masks. Save them with numpy.save. {MASKS_FORM}") from None


def load_pattern(pattern: Any = QUADRANTS) -> Pattern:
    """Find a pattern.

    Args:
        pattern: `quadrants`, `grid3`, `grid4`, `strokes`, a list of pixel masks, a `.npy` file of them, or a
            `module:function` that returns them.
    """
    if isinstance(pattern := without_omegaconf(pattern), Pattern):
        return pattern
    if isinstance(pattern, list | tuple | np.ndarray):
        return _of_masks("masks", pattern)
    found = resolve_part("pattern", pattern, PATTERNS, stored=True).build()
    if isinstance(found, Pattern):
        return found
    return _of_masks(name_of(pattern), _read_masks(found) if isinstance(found, Path) else found)


def restore_pattern(stored: Any) -> Pattern:
    """A pattern from what `Pattern.stored` gave. A file never makes us import anything for it."""
    if isinstance(stored, str):
        return PATTERNS[stored]
    labels = np.array(stored, np.int64)
    return _of_masks("masks", labels == np.arange(min(labels.max(), MAX_REGIONS) + 1)[:, None, None])
