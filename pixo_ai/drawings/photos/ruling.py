"""Find the printed lines of ruled or squared paper.

They are told from a drawn ladder or grid by what no hand does: they are many, evenly spaced, and cross the whole sheet.
Each family of lines is followed from strip to strip of the picture, so perspective and a bent page do no harm.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from pixo_ai.drawings.photos.light import pen_darkness

FAINTEST = 0.03  # darkness
STRIPS = 14
LEAST_LINES, SURELY_RULING = 5, 12
SHIFTS = np.arange(-3, 3.1, 0.75)  # pixels by which a line may stray, from one strip to the next


@dataclass
class Ruling:
    darkness: np.ndarray  # of the lines alone
    level: float  # the darkness of a usual line


def covers_the_sheet(dark: np.ndarray, inside: np.ndarray) -> bool:
    """Whether there are marks all over, as there must be on ruled paper."""
    side = max(dark.shape) // 10
    height, width = dark.shape[0] // side, dark.shape[1] // side

    def shares(mask: np.ndarray) -> np.ndarray:
        return mask[: height * side, : width * side].reshape(height, side, width, side).mean((1, 3))

    is_paper = shares(inside) > 0.8
    return bool(is_paper.any() and (shares(dark > FAINTEST)[is_paper] > 0.5 / side).mean() > 0.6)


def tilt_of_lines(dark: np.ndarray) -> float:
    """The usual angle of lines to the nearest axis. Faint lines count as much as dark ones."""
    smooth = ndimage.gaussian_filter(dark.clip(0, 3 * FAINTEST), 1.2)
    down, across = np.gradient(smooth)
    slopes = (across + 1j * down)[::2, ::2]
    squared = slopes * slopes
    return float(np.angle((squared * squared / (np.abs(squared) + 1e-9)).sum()) / 4)


def find_ruling(dark: np.ndarray, inside: np.ndarray) -> Ruling | None:
    """The ruling of a sheet that is about upright."""
    across, down = _level_lines(dark, inside), _level_lines(dark.T, inside.T)
    found = [lines for lines in (across, down and (down[0].T, *down[1:])) if lines]
    if not any(count for _, _, count in found):
        return None
    lines = 1 - np.prod([1 - lines for lines, _, _ in found], axis=0)  # darker where two cross
    level = max(level for _, level, count in found if count)
    ink = pen_darkness(np.where(lines < level / 3, dark, 0))
    is_many = max(count for _, _, count in found) >= SURELY_RULING
    return Ruling(lines, level) if ink > (0.6 if is_many else 1.3) * level else None


def _level_lines(dark: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, float, int] | None:
    """The lines that cross the sheet from left to right, their darkness, and their number if they are evenly spaced."""
    rows, columns = np.arange(dark.shape[0], dtype=np.float32), np.flatnonzero(inside.any(0))
    strips = np.array_split(columns, STRIPS)
    profiles = [np.minimum(dark[:, strip[0] : strip[-1] + 1], 0.25).mean(1) for strip in strips]
    shifts = _follow(profiles)
    middles = [strip.mean() for strip in strips]
    top, bottom = (_extended(np.arange(dark.shape[1]), middles, end) for end in shifts.T)
    bend = top + (bottom - top) * rows[:, None] / len(rows)
    every = np.arange(dark.shape[1])
    level_rows = np.rint(rows[:, None] + bend).astype(int).clip(0, len(rows) - 1)
    # A line's darkness is what most of its length has. A drawn stroke is too short to count.
    along = ndimage.maximum_filter1d(dark, 3, axis=0)[level_rows, every][:, ::4]
    shown = inside[level_rows, every][:, ::4]
    ranked, counts = np.sort(np.where(shown, along, 1), axis=1), shown.sum(1)
    usual, least = (ranked[rows.astype(int), (share * counts).astype(int)] for share in (0.5, 0.25))
    is_long = counts > 0.15 * counts.max()
    profile = np.where(is_long, np.minimum(usual, 2 * least), 0)
    peaks = _peaks(profile)
    if not len(peaks):
        return None
    gaps = np.diff(peaks)
    is_even = len(peaks) >= LEAST_LINES and np.mean(np.abs(np.diff(gaps)) <= 0.15 * gaps[1:] + 1.5) > 0.6
    is_ruling = is_even and peaks[-1] - peaks[0] > 0.55 * is_long.sum()
    if not is_ruling:  # only a margin's line, which goes from edge to edge
        profile = np.where(ranked[rows.astype(int), (0.08 * counts).astype(int)] > 0.4 * profile, profile, 0)
    lines = np.zeros_like(dark)
    lines[level_rows, every] = profile[:, None]
    return ndimage.maximum_filter1d(lines, 3, axis=0), float(np.median(profile[peaks])), len(peaks) * bool(is_ruling)


def _peaks(profile: np.ndarray) -> np.ndarray:
    """The middle row of each line."""
    floor = ndimage.minimum_filter1d(profile, 15)
    is_line = profile - floor > np.maximum(FAINTEST, 0.5 * (ndimage.maximum_filter1d(profile, 7) - floor))
    changes = np.flatnonzero(np.diff(is_line, prepend=False, append=False))
    return (changes[0::2] + changes[1::2]) // 2


def _extended(places: np.ndarray, known: list[float], values: np.ndarray) -> np.ndarray:
    """A smooth curve through the values, which goes on past the first and the last."""
    return np.polynomial.Polynomial.fit(known, values, 4)(places)


def _follow(profiles: list[np.ndarray]) -> np.ndarray:
    """How far the lines of each strip lie below those of the middle one, at the top and at the bottom."""
    rows = np.arange(len(profiles[0]))
    share = rows / len(rows)
    details = [profile - ndimage.uniform_filter1d(profile, 15) for profile in profiles]
    details = [np.sign(detail) * np.sqrt(np.abs(detail)) for detail in details]  # a dark stroke must not outvote them
    tries = np.stack(np.meshgrid(SHIFTS, SHIFTS), axis=-1).reshape(-1, 2)
    shifts, middle = np.zeros((len(profiles), 2)), len(profiles) // 2
    known = details[middle].copy()
    for distance in range(1, middle + 1):
        for side in (-1, 1):
            strip, last = middle + side * distance, middle + side * (distance - 1)
            if strip == len(profiles):
                continue
            trend = shifts[last] - shifts[last - side]
            ends = shifts[last] + trend + tries * (1 if distance == 1 else 0.6)
            moved = np.interp(rows + ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * share, rows, details[strip])
            fits = moved @ known
            best = (fits - 0.01 * np.abs(fits).max() * np.abs(tries).sum(1)).argmax()
            shifts[strip] = ends[best]
            known += moved[best]
    return shifts
