"""Find the sheet of paper in a photo, and the transform that lays it flat and upright."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.measure import approximate_polygon

from pixo_ai.drawings.photos.light import WIDEST_PEN, grey_of, grown, shrunk, without_ink

STEP = 4  # the sheet is looked for in a picture this many times smaller
LIGHT_EDGE, TINT_EDGE = 0.05, 0.018  # changes across three pixels that part two regions
SAME_TINT = 0.035  # a shadow changes the paper's tint by less than this
DEEPEST_SHADOW = 0.27  # of the paper's light
LEAST_REGION, LEAST_SHEET = 0.006, 0.1  # shares of the picture
MOST_REGIONS = 4  # that may or may not be paper
MOST_SKEW, MOST_TILT = np.radians([24, 21])  # between a sheet's sides, and of a sheet that is not all in view


@dataclass
class Sheet:
    inside: np.ndarray  # which pixels are paper
    corners: np.ndarray | None  # x and y, clockwise from the top left, if all four sides show
    tilt: float  # in radians, clockwise, from the sides that show


def _smaller(picture: np.ndarray, step: int) -> np.ndarray:
    height, width = picture.shape[0] // step * step, picture.shape[1] // step * step
    parts = [picture[row:height:step, column:width:step] for row in range(step) for column in range(step)]
    return np.asarray(np.mean(parts, axis=0, dtype=np.float32))


class _Regions:
    """A picture without its ink, cut at every edge. Paper is one region, or a few if a shadow falls on it."""

    def __init__(self, colours: np.ndarray) -> None:
        half = _smaller(colours, 2)
        bare = without_ink(half)
        lost = grey_of(bare - half)
        self.grain = _smaller(lost, STEP // 2)
        self.ink = _smaller(ndimage.maximum_filter(lost / (grey_of(bare) + 30), 2), STEP // 2)
        # A blue line on dim paper is lighter than the paper in its own colour.
        ground = ndimage.grey_opening(_smaller(bare, STEP // 2), (5, 5, 1)) + 8
        self.light, self.tint = grey_of(ground), ground / ground.sum(2, keepdims=True)
        is_edge = ndimage.morphological_gradient(np.log(self.light), 3) > LIGHT_EDGE
        is_edge |= ndimage.morphological_gradient(self.tint, (3, 3, 1)).max(2) > TINT_EDGE
        # A pale desk may differ from paper only in its grain, which unlike ink or ruling covers most of it.
        grain, (height, width) = ndimage.median_filter(lost[::2, ::2], 5), is_edge.shape
        of_paper = np.quantile(grain[height // 3 : -height // 3, width // 3 : -width // 3], 0.8)
        is_edge |= grain[:height, :width] > 1.4 * of_paper + 2
        labels, _ = ndimage.label(~grown(is_edge, 1))  # so that no region leaks through a gap in a faint edge
        labels = ndimage.maximum_filter(labels, 3)
        sizes = np.bincount(labels.ravel())
        self.masks = [labels == label for label in np.flatnonzero(sizes > LEAST_REGION * labels.size) if label]
        self.rim = ~shrunk(np.ones(labels.shape, bool), 1)

    def brightest_in_the_middle(self) -> np.ndarray:
        rows, columns = np.ogrid[-1 : 1 : self.light.shape[0] * 1j, -1 : 1 : self.light.shape[1] * 1j]  # type: ignore[misc]
        weight = np.exp(-4 * (rows**2 + columns**2)) * self.light**2
        return max(self.masks, key=lambda mask: weight[mask].sum())

    def looks_like(self, region: np.ndarray, paper: np.ndarray, tolerance: float = SAME_TINT) -> bool:
        """Whether a region could be the same paper in another light."""
        tint = np.abs(self.tint[region].mean(0) - self.tint[paper].mean(0)).max()
        is_smooth = np.median(self.grain[region]) < 1.3 * np.median(self.grain[paper]) + 0.7
        is_lit = self.light[region].mean() > DEEPEST_SHADOW * self.light[paper].mean()
        return bool(tint < tolerance and is_smooth and is_lit)

    def ends_at(self, outline: np.ndarray) -> bool:
        """Whether something else lies beyond an outline. Beyond a drawn one, the same paper goes on."""
        sheet = _filled(outline, self.light.shape)
        widest = WIDEST_PEN * max(sheet.shape)
        return not any(self._goes_on(sheet, gap) for gap in (3, 1.6 * widest, 2.8 * widest))

    def _goes_on(self, sheet: np.ndarray, gap: float) -> bool:
        beyond = grown(sheet, gap + 3) & ~grown(sheet, gap)
        within = shrunk(sheet, 2) & ~shrunk(sheet, 5) & grown(beyond, gap + 6)
        if not within.any():
            return False
        is_as_light = abs(np.log(np.median(self.light[beyond]) / np.median(self.light[within]))) < LIGHT_EDGE / 2
        return bool(is_as_light and self.looks_like(beyond, within))

    def drawn_on(self, paper: np.ndarray) -> list[np.ndarray]:
        """The paper, and the regions into which its ink runs on."""
        is_ink = self.ink > 0.65 * np.quantile(self.ink[paper], 0.999)
        near = grown(is_ink & shrunk(paper, 2), 0.05 * max(paper.shape))
        reached = [mask for mask in self.masks if (near & is_ink & shrunk(mask, 1)).sum() > 4]
        return [paper, *(mask for mask in reached if self.looks_like(mask, paper, 2.5 * SAME_TINT))]

    def has_surroundings(self, paper: np.ndarray) -> bool:
        """Within a white margin, a region is part of the drawing, unless it is much like a sheet on a white desk."""
        margin, own = np.quantile(self.light[self.rim], 0.2), np.median(self.light[paper])
        is_grained = np.median(self.grain[self.rim]) > 1.4 * np.median(self.grain[paper]) + 1
        if margin < 0.97 * own or is_grained or (paper & self.rim).any():
            return True
        is_pale = np.abs(self.tint[paper].mean(0) - 1 / 3).max() < SAME_TINT
        return bool(0.7 * margin < own < 0.97 * margin and paper.mean() > 0.25 and is_pale)


def find_sheet(colours: np.ndarray) -> Sheet | None:
    """The sheet in a picture of dark ink; None if paper is all that shows."""
    regions = _Regions(colours)
    if not regions.masks:
        return None
    paper = regions.brightest_in_the_middle()
    if not regions.has_surroundings(paper):
        return None
    drawn, shape = regions.drawn_on(paper), paper.shape
    alike = [
        mask for mask in regions.masks if regions.looks_like(mask, paper) and not any(mask is one for one in drawn)
    ]
    alike = sorted(alike, key=np.count_nonzero, reverse=True)[:MOST_REGIONS]
    # A grey desk looks like paper in a shadow, so the sheet is the largest choice of regions that has four sides.
    sure, unsure = np.vstack([_outline(mask) for mask in drawn]), [_outline(mask) for mask in alike]
    choices = [chosen for count in range(len(alike) + 1) for chosen in combinations(range(len(alike)), count)]
    choices.sort(key=lambda chosen: -sum(np.count_nonzero(alike[number]) for number in chosen))
    outlines = [_hull(np.vstack([sure, *(unsure[number] for number in chosen)])) for chosen in choices]
    outline = next((outline for outline in outlines if _corners(_sides(outline, shape)) is not None), outlines[0])
    inside, sides = grown(_filled((outline + 0.5) * STEP, colours.shape), STEP / 2 + 1), _sides(outline, shape)
    if not LEAST_SHEET < inside.mean() < 0.99 or not regions.ends_at(outline):
        return None
    corners = _corners(sides)
    return Sheet(inside, None if corners is None else (corners + 0.5) * STEP, _tilt(sides, max(shape)))


def _filled(outline: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    picture = Image.new("1", (shape[1], shape[0]))
    ImageDraw.Draw(picture).polygon(outline.ravel().tolist(), 1)
    return np.asarray(picture)


def _outline(mask: np.ndarray) -> np.ndarray:
    return _hull(np.argwhere(mask & ~shrunk(mask, 1))[:, ::-1].astype(float))


def _hull(points: np.ndarray) -> np.ndarray:
    return points[ConvexHull(points, qhull_options="QJ").vertices]


def _sides(outline: np.ndarray, shape: tuple[int, ...]) -> dict[int, np.ndarray]:
    """The two ends of the longest straight stretch at the top (0), right, bottom and left (3)."""
    middle, last = (outline.min(0) + outline.max(0)) / 2, np.array(shape[::-1]) - 1
    outline = np.roll(outline, -np.hypot(*(outline - middle).T).argmax(), axis=0)  # to start at a corner
    polygon = approximate_polygon(np.vstack([outline, outline[:1]]), 1.5)
    sides: dict[int, np.ndarray] = {}
    for ends in sorted(np.stack([polygon[:-1], polygon[1:]], axis=1), key=_length):
        is_pictures_edge = (ends < 1).all(0).any() or (ends > last - 1).all(0).any()
        if _length(ends) > 0.12 * max(shape) and not is_pictures_edge:
            across, down = np.abs(ends[1] - ends[0])
            right, below = ends.mean(0) > middle
            sides[(2 if below else 0) if across > down else (1 if right else 3)] = ends
    return sides


def _length(ends: np.ndarray) -> float:
    return float(np.hypot(*(ends[1] - ends[0])))


def _slant(ends: np.ndarray) -> float:
    """A line's angle to the nearest axis."""
    across, down = ends[1] - ends[0]
    return float((np.arctan2(down, across) + np.pi / 4) % (np.pi / 2) - np.pi / 4)


def _corners(sides: dict[int, np.ndarray]) -> np.ndarray | None:
    """Where four sides meet, if they could be a rectangle in perspective."""
    if len(sides) < 4 or np.ptp([_slant(ends) for ends in sides.values()]) > MOST_SKEW:
        return None
    lines = [np.cross(*np.column_stack([sides[side], np.ones(2)])) for side in range(4)]
    crossings = np.array([np.cross(lines[side - 1], lines[side]) for side in range(4)])
    corners = crossings[:, :2] / crossings[:, 2:]
    shown = [_length(sides[side]) / _length(corners[[side, (side + 1) % 4]]) for side in range(4)]
    return corners if min(shown) > 0.4 and np.mean(shown) > 0.75 else None


def _tilt(sides: dict[int, np.ndarray], size: int) -> float:
    long_sides = [ends for ends in sides.values() if _length(ends) > 0.4 * size]
    slants = [_slant(ends) for ends in long_sides]
    if not slants or np.ptp(slants) > MOST_SKEW or abs(np.mean(slants)) > MOST_TILT:
        return 0
    return float(np.average(slants, weights=list(map(_length, long_sides))))


def flattened(grey: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The sheet between four corners, as if seen from straight above."""
    top, right, bottom, left = (_length(corners[[side, (side + 1) % 4]]) for side in range(4))
    size = np.array([top + bottom, left + right]) / 2
    size *= min(1, max(grey.shape) / size.max())
    target = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    equations = [
        row
        for (x, y), (u, v) in zip(target, corners, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    coefficients = np.linalg.solve(equations, corners.ravel()).tolist()
    shape = (round(size[0]), round(size[1]))
    return np.asarray(
        Image.fromarray(grey).transform(shape, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR)
    )


def turned(picture: np.ndarray, tilt: float) -> np.ndarray:
    """A picture of floats with a clockwise tilt taken out. What comes into view is zero."""
    return np.asarray(Image.fromarray(picture).rotate(np.degrees(tilt), Image.Resampling.BILINEAR, expand=True))
