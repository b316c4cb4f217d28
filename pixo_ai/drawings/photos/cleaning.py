"""From a photo or a screenshot to strokes, with notes on what was taken away and what is doubtful."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

import numpy as np
from PIL import Image
from scipy import ndimage

from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.photos import light
from pixo_ai.drawings.photos.border import find_border
from pixo_ai.drawings.photos.colouring import as_lines, coloured_in
from pixo_ai.drawings.photos.ink import FAINTEST_PEN, RIM, Ink
from pixo_ai.drawings.photos.light import blots_with, darkness, grown, pen_darkness, pen_width, shrunk
from pixo_ai.drawings.photos.ruling import Ruling, covers_the_sheet, find_ruling, tilt_of_lines
from pixo_ai.drawings.photos.sheet import find_sheet, flattened, turned
from pixo_ai.drawings.render import render
from pixo_ai.drawings.tracing import TRACED_SIDE, resized, shrunk_to, trace_mask, trace_with_mask

SURROUNDINGS, SHADOW, RULING, BORDER = "what lies around the sheet", "a shadow", "the paper's ruling", "a border"
NO_DRAWING = "doubtful: no drawing was found on the sheet, so the whole picture was traced"
RUNS_OFF = "doubtful: its lines run off the sheet, so it is cut off, or something beside it was traced too"
CLUTTERED = "doubtful: it has more marks than a drawing usually has, so texture or writing may have been traced"
DARK_RULING = "doubtful: the ruling is about as dark as the pen, so lines along it may be lost"
FAINT = "doubtful: its lines are very faint"
MAY_BE_BORDER = "doubtful: the rectangle around it was traced, but may be a canvas's border"

WEAK_PEN = 0.12  # darkness
# As shares of the longer side: a wide band along the sheet's edge, and the gap that parts a mark from the drawing.
OUTSKIRTS, GAP = 0.16, 0.06
BOLD = 0.04  # a pen's width, as a share of the drawing's
LEAST_TILT = np.radians(1)
MOST_MARKS, MOST_INK = 60, 0.25
ALIKE = 0.005  # the difference between the cleaned and the plain tracing


class Page:
    """A picture on its way to bare ink. Each step names in `removed` what it took away."""

    def __init__(self, colours: np.ndarray) -> None:
        colours = colours.astype(np.float32)
        if light.has_light_ink(colours):
            colours = 255 - colours
        self.removed: list[str] = []
        self.doubts: list[str] = []
        self.colours = ndimage.gaussian_filter(colours, (0.6, 0.6, 0))
        self.inside = np.ones(self.grey.shape, bool)
        self.side = max(self.grey.shape)
        self.is_clean, self.tilt = light.is_clean(self.grey), 0.0
        if not self.is_clean:
            self._cut_out_sheet(colours)
        self.dark = darkness(self.grey, self.inside)
        self._cut_off_border()
        self.ink = self._find_ink()
        marks = ndimage.label(grown(self.ink, 2), light.NEIGHBOURS)[1]
        share_of_lines = (self.ink & (self.dark < 1))[self.inside].mean()
        self.doubts += [CLUTTERED] if marks > MOST_MARKS or share_of_lines > MOST_INK else []
        self.doubts += [FAINT] if pen_darkness(self.dark) < WEAK_PEN else []

    @property
    def grey(self) -> np.ndarray:
        return light.grey_of(self.colours)

    def _move(self, transform: Callable[[np.ndarray], np.ndarray]) -> None:
        self.colours = np.dstack([transform(one) for one in np.moveaxis(self.colours, 2, 0)])
        self.inside = transform(self.inside.astype(np.float32)) > 0.99

    def _cut_out_sheet(self, colours: np.ndarray) -> None:
        sheet = find_sheet(colours)
        if sheet is None:
            return
        self.removed.append(SURROUNDINGS)
        self.inside, self.tilt = sheet.inside, sheet.tilt
        if sheet.corners is not None:
            self._move(partial(flattened, corners=sheet.corners))
            self.tilt = 0.0

    def _cut_off_border(self) -> None:
        border = find_border(self.dark)
        if border and not (covers_the_sheet(self.dark, self.inside) and find_ruling(self.dark, self.inside)):
            if not border.is_sure:
                self.doubts.append(MAY_BE_BORDER)
                return
            self.removed.append(BORDER)
            self._move(itemgetter(border.within))
            self.dark = self.dark[border.within]

    def _turn(self, tilt: float) -> None:
        if abs(tilt) > LEAST_TILT:
            self._move(partial(turned, tilt=tilt))
            self.dark = turned(self.dark, tilt)

    def _find_ruling(self) -> Ruling | None:
        """Lay the page upright, by its ruling if it has one."""
        if covers_the_sheet(self.dark, self.inside):
            before = self.colours, self.dark, self.inside
            self._turn(tilt_of_lines(self.dark))
            if ruling := find_ruling(self.dark, self.inside):
                self.removed.append(RULING)
                return ruling
            self.colours, self.dark, self.inside = before
        self._turn(self.tilt)
        return None

    def _find_ink(self) -> np.ndarray:
        ruling = self._find_ruling()
        self.found = found = Ink(self.colours, self.inside, self.dark, ruling, self.side)
        self.dark, self.pen, self.ground = found.dark, found.pen, light.grey_of(found.paper)
        if not self.is_clean and self._has_shadow():
            self.removed.append(SHADOW)
        self.doubts += [DARK_RULING] if ruling and self.pen < 1.4 * ruling.level else []
        return _without_specks(self._without_strays(found.mask))

    def _has_shadow(self) -> bool:
        lit = np.quantile(self.ground[::4, ::4][self.inside[::4, ::4]], 0.95)
        return bool((self.ground[self.inside & ~shrunk(self.inside, 4)] < 0.8 * lit).mean() > 0.02)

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


def _cut_out(page: Page) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The drawing's ink, all that is marked, and its colours as shares of the paper's, in the size that is traced."""
    (window,) = ndimage.find_objects(page.ink.astype(np.uint8))
    ink = page.ink[window]
    blur = min(pen_width(ink) / 5, 0.004 * max(ink.shape))  # a ragged edge would grow twigs
    ink = ndimage.gaussian_filter(ink.astype(np.float32), blur) > 0.35
    marked = ink | blots_with(page.found.marked, page.ink)[window]
    scale = min(TRACED_SIDE / max(ink.shape), 2)
    colours = np.moveaxis(page.colours[window] / (page.found.paper[window] + 1), 2, 0)
    colours = np.dstack([resized(one, scale, Image.Resampling.BOX) for one in colours])
    return shrunk_to(ink, scale), shrunk_to(marked, scale), colours


def _is_a_drawing(ink: np.ndarray) -> bool:
    """Whether its lines are long enough to cross its box, which a few specks are not."""
    if not ink.any():
        return False
    extent = max(np.ptp(np.flatnonzero(ink.any(axis))) for axis in (0, 1))
    return bool(extent > 0.04 * max(ink.shape) and ink.sum() / pen_width(ink) > 0.7 * extent)


def _difference(first: np.ndarray, second: np.ndarray) -> float:
    """The share of two tracings' ink that the other lacks."""
    one, other = render(*pack_together([first, second])) < 128
    return ((one & ~grown(other, 1)).sum() + (other & ~grown(one, 1)).sum()) / max(one.sum(), 1)


def _is_one_pen(page: Page, plain_mask: np.ndarray) -> bool:
    """Whether a plain threshold has found all the ink, and none of it is a scribble."""
    found = Image.fromarray(plain_mask.astype(np.float32)).resize(page.ink.shape[::-1], Image.Resampling.BOX)
    missed = page.ink & ~grown(np.asarray(found) > 0, 2)
    ink, marked, _ = _cut_out(page)
    is_bold = pen_width(ink) > BOLD * max(ink.shape)  # then lines that lie close are no scribble
    return missed.sum() < 0.02 * page.ink.sum() and (is_bold or not coloured_in(ink, marked).any())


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
    if pen_darkness(page.dark) < FAINTEST_PEN or not _is_a_drawing(page.ink):
        notes.append(NO_DRAWING)
        return plain
    notes += page.doubts
    if page.is_clean and not page.removed and _is_one_pen(page, plain_mask):
        return plain
    cleaned = trace_mask(as_lines(*_cut_out(page)))
    if not page.removed and _reaches_the_edge(plain_mask) and not _reaches_the_edge(grown(page.ink, RIM * page.side)):
        page.removed.append(SURROUNDINGS)
    if _difference(cleaned, plain) <= ALIKE:
        return plain
    notes += [f"left out of its tracing: {', '.join(page.removed)}"] if page.removed else []
    return cleaned
