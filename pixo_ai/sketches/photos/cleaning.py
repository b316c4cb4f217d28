"""From a photo or a screenshot to strokes, with notes on what was taken away and what is doubtful."""

import numpy as np
from scipy import ndimage

from pixo_ai.sketches.drawing import pack_together
from pixo_ai.sketches.photos import light
from pixo_ai.sketches.photos.border import find_border
from pixo_ai.sketches.photos.light import blots_with, darkness, grown, pen_darkness, pen_width, shrunk
from pixo_ai.sketches.photos.ruling import Ruling, covers_the_sheet, find_ruling, tilt_of_lines
from pixo_ai.sketches.photos.sheet import find_sheet, flattened, turned
from pixo_ai.sketches.render import render
from pixo_ai.sketches.tracing import TRACED_SIDE, shrunk_to, trace_mask, trace_with_mask

SURROUNDINGS, SHADOW, RULING, BORDER = "what lies around the sheet", "a shadow", "the paper's ruling", "a border"
NO_DRAWING = "doubtful: no drawing was found on the sheet, so the whole picture was traced"
RUNS_OFF = "doubtful: its lines run off the sheet, so it is cut off, or something beside it was traced too"
CLUTTERED = "doubtful: it has more marks than a drawing usually has, so texture or writing may have been traced"
DARK_RULING = "doubtful: the ruling is about as dark as the pen, so lines along it may be lost"
FAINT = "doubtful: its lines are very faint"
SOLID = "doubtful: it has solid, shaded or pale parts, which do not trace well"
MAY_BE_BORDER = "doubtful: the rectangle around it was traced, but may be a canvas's border"

FAINTEST_PEN, WEAK_PEN = 0.05, 0.12  # darkness
# As shares of the longer side: bands along the sheet's edge, and the gap that parts a mark from the drawing.
RIM, OUTSKIRTS, GAP = 0.06, 0.16, 0.06
LEAST_TILT = np.radians(1)
MOST_MARKS, MOST_INK = 60, 0.25
ALIKE, UNLIKE = 0.005, 0.2  # differences between the cleaned and the plain tracing


class Page:
    """A picture on its way to bare ink. Each step names in `removed` what it took away."""

    def __init__(self, colours: np.ndarray) -> None:
        colours = colours.astype(np.float32)
        if light.has_light_ink(light.grey_of(colours)):
            colours = 255 - colours
        self.removed: list[str] = []
        self.doubts: list[str] = []
        self.grey = ndimage.gaussian_filter(light.grey_of(colours), 0.6)
        self.inside = np.ones(self.grey.shape, bool)
        self.side = max(self.grey.shape)
        self.is_clean, self.tilt = light.is_clean(self.grey), 0.0
        if not self.is_clean:
            self._cut_out_sheet(colours)
        self.dark = darkness(self.grey, self.inside)
        self._cut_off_border()
        self.ink = self._find_ink()
        marks = ndimage.label(grown(self.ink, 2), light.NEIGHBOURS)[1]
        self.doubts += [CLUTTERED] if marks > MOST_MARKS or self.ink[self.inside].mean() > MOST_INK else []
        self.doubts += [FAINT] if self.pen < WEAK_PEN else []

    def _cut_out_sheet(self, colours: np.ndarray) -> None:
        sheet = find_sheet(colours)
        if sheet is None:
            return
        self.removed.append(SURROUNDINGS)
        self.inside, self.tilt = sheet.inside, sheet.tilt
        if sheet.corners is not None:
            self.grey = flattened(self.grey, sheet.corners)
            self.inside = flattened(self.inside.astype(np.float32), sheet.corners) > 0.99
            self.tilt = 0.0

    def _cut_off_border(self) -> None:
        border = find_border(self.dark)
        if border and not (covers_the_sheet(self.dark, self.inside) and find_ruling(self.dark, self.inside)):
            if not border.is_sure:
                self.doubts.append(MAY_BE_BORDER)
                return
            self.removed.append(BORDER)
            self.grey, self.inside, self.dark = (part[border.within] for part in (self.grey, self.inside, self.dark))

    def _turn(self, tilt: float) -> None:
        if abs(tilt) > LEAST_TILT:
            self.grey, self.dark = turned(self.grey, tilt), turned(self.dark, tilt)
            self.inside = turned(self.inside.astype(np.float32), tilt) > 0.99

    def _drop_ruling(self) -> Ruling | None:
        """Lay the page upright, and take its ruling out of `dark`."""
        if covers_the_sheet(self.dark, self.inside):
            before = self.grey, self.dark, self.inside
            self._turn(tilt_of_lines(self.dark))
            if ruling := find_ruling(self.dark, self.inside):
                self.removed.append(RULING)
                self.dark = np.where(self.dark > 1.2 * ruling.darkness + 0.03, self.dark, 0)
                return ruling
            self.grey, self.dark, self.inside = before
        self._turn(self.tilt)
        return None

    def _find_ink(self) -> np.ndarray:
        ruling = self._drop_ruling()
        middle = shrunk(self.inside, RIM * self.side)
        self.pen = pen_darkness(self.dark * middle)
        faintest = np.clip(1.2 * ruling.level if ruling else 0, 0.35 * self.pen, 0.55 * self.pen)
        ink = self.dark > max(faintest, FAINTEST_PEN / 2)
        strong = self.dark > 0.65 * self.pen
        # The corner of a shadow is narrow enough to pass for ink, but it is not as sharp as the pen's line.
        sharp = darkness(self.grey, self.inside, 2 * pen_width(strong & middle) + 4)
        has_shadow, fills = self._shadow_and_fills()
        if has_shadow:
            self.removed.append(SHADOW)
        self.dark = np.where(fills, 1, self.dark)
        ink = blots_with(ink, (sharp > 0.5 * self.pen) & (self.dark > 0.5 * self.pen)) | fills
        self.doubts += [DARK_RULING] if ruling and self.pen < 1.4 * ruling.level else []
        if ruling:  # scraps of it are short, and lie wholly on its lines
            length = int(RIM * self.side) | 1
            is_long = ndimage.minimum_filter1d(ink, length, 0) | ndimage.minimum_filter1d(ink, length, 1)
            ink = blots_with(ink, is_long | ~grown(ruling.darkness > ruling.level / 3, 1))
        return _without_specks(self._without_strays(ink))

    def _shadow_and_fills(self) -> tuple[bool, np.ndarray]:
        """Of the dark areas that are wider than a pen, those that come in from the edge are shadows."""
        ground = self.ground = light.without_ink(np.where(self.inside, self.grey, 0))
        if self.is_clean:
            return False, (ground < 0.6 * ground.max()) & self.inside
        lit, edge = np.quantile(ground[::4, ::4][self.inside[::4, ::4]], 0.95), ~shrunk(self.inside, 4)
        has_shadow = (ground[edge & self.inside] < 0.8 * lit).mean() > 0.02
        is_black = (ground < 0.3 * lit) & self.inside
        return bool(has_shadow), is_black & ~blots_with(is_black, edge) if is_black.any() else is_black

    def _light_changes(self) -> np.ndarray:
        size = int(light.WIDEST_PEN * self.side)
        return ndimage.minimum_filter(self.ground, size) < 0.7 * ndimage.maximum_filter(self.ground, size)

    def _without_strays(self, ink: np.ndarray) -> np.ndarray:
        """Drop what lies apart near the edge: a sliver of desk, a page's holes, a pen beside the sheet."""
        edge, middle = ~shrunk(self.inside, 3), shrunk(self.inside, OUTSKIRTS * self.side)
        inner = shrunk(self.inside, RIM * self.side)
        if self.removed:
            ink = ink & ~blots_with(ink & ~blots_with(ink, inner), edge)
            # A desk's grain is paler than the pen, and a shadow's corner lies where the light changes.
            is_sure = ink & (self.dark > 0.8 * self.pen) & ~self._light_changes()
            ink &= blots_with(grown(ink, GAP * self.side / 2), is_sure if is_sure.any() else ink)
        drawing = ink & blots_with(grown(ink, GAP * self.side / 2), ink & middle)
        runs_off = (drawing & edge).any()
        if not drawing.any() or (runs_off and not self.removed):  # a picture that is cut close keeps all its lines
            return ink
        self.doubts += [RUNS_OFF] if runs_off else []
        groups, _ = ndimage.label(grown(ink & ~drawing, GAP * self.side / 2))
        width, kept = pen_width(drawing), ink.copy()
        for label, window in enumerate(ndimage.find_objects(groups), 1):
            marks = (groups[window] == label) & ink[window]
            is_small = self.removed and marks.sum() < 0.15 * drawing.sum() and (marks & ~inner[window]).any()
            if is_small or (marks & edge[window]).any() or pen_width(marks) > 1.7 * width:
                kept[window] &= ~marks
        if ink.sum() - kept.sum() > 0.05 * self.side and not self.removed:
            self.removed.append(SURROUNDINGS)
        return kept


def _without_specks(ink: np.ndarray) -> np.ndarray:
    """Dust, a page's dots and what is left of its ruling would shift the drawing's box."""
    marks, count = ndimage.label(ink, light.NEIGHBOURS)
    if not count:
        return ink
    sizes = np.bincount(marks[ink], minlength=count + 1)
    is_large = sizes >= min(0.02 * sizes.sum(), sizes.max())
    rows, columns = np.nonzero(is_large[marks])
    reach = int(0.1 * max(np.ptp(rows), np.ptp(columns)))
    near = np.zeros_like(ink)
    near[max(rows.min() - reach, 0) : rows.max() + reach, max(columns.min() - reach, 0) : columns.max() + reach] = True
    is_near = np.bincount(marks[ink & near], minlength=count + 1) > 0
    return (is_large | (sizes >= 0.005 * sizes.sum()) | (is_near & (sizes >= 0.001 * sizes.sum())))[marks] & ink


def _cut_out(ink: np.ndarray) -> np.ndarray:
    rows, columns = np.flatnonzero(ink.any(1)), np.flatnonzero(ink.any(0))
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return shrunk_to(ink, min(TRACED_SIDE / max(ink.shape), 2))


def _is_a_drawing(ink: np.ndarray) -> bool:
    """Whether its lines are long enough to cross its box, which crumbs of a solid shape are not."""
    if not ink.any():
        return False
    extent = max(np.ptp(np.flatnonzero(ink.any(axis))) for axis in (0, 1))
    return bool(extent > 0.04 * max(ink.shape) and ink.sum() / pen_width(ink) > 0.7 * extent)


def _difference(first: np.ndarray, second: np.ndarray) -> float:
    """The share of two tracings' ink that the other lacks."""
    one, other = render(*pack_together([first, second])) < 128
    return ((one & ~grown(other, 1)).sum() + (other & ~grown(one, 1)).sum()) / max(one.sum(), 1)


def _reaches_the_edge(mask: np.ndarray) -> bool:
    band = max(mask.shape) // 50
    return bool(mask[:band].any() or mask[-band:].any() or mask[:, :band].any() or mask[:, -band:].any())


def trace_photo(ink: np.ndarray, colours: np.ndarray, notes: list[str]) -> np.ndarray:
    """The points of the drawing in a picture. A clean picture is traced as it is.

    Args:
        ink: The whole picture in grey, with its ink light.
        colours: The picture as RGB, in a size that is quick to work on.
        notes: What was left out and what is doubtful is added to it.
    """
    (plain, plain_mask), page = trace_with_mask(ink), Page(colours)
    if page.pen < FAINTEST_PEN or not _is_a_drawing(page.ink):
        notes.append(SOLID if page.is_clean else NO_DRAWING)
        return plain
    notes += page.doubts
    cleaned = trace_mask(_cut_out(page.ink))
    difference = _difference(cleaned, plain)
    if not page.removed and _reaches_the_edge(plain_mask) and not _reaches_the_edge(grown(page.ink, RIM * page.side)):
        page.removed.append(SURROUNDINGS)
    if page.removed and difference > ALIKE:
        notes.append(f"left out of its tracing: {', '.join(page.removed)}")
        return cleaned
    notes += [SOLID] if difference > UNLIKE else []
    return plain
