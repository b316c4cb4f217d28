"""What eyes learn from. A batch is a pure function of the seed and the step, so a run resumes as if unbroken."""

from copy import deepcopy
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pixo_ai.drawings.augment import Variations, render_augmented
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.doors import ALL_DOORS
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.placements import QUADRANT_MIDDLES
from pixo_ai.drawings.render import FILL
from pixo_ai.drawings.untraced import distorted_picture, with_pictures
from pixo_ai.eyes.config import EyesConfig

CALM_SHARE = 0.15
ANYWHERE = 0.6  # this and the next two are shares of the placed drawings
IN_A_QUADRANT = 0.25
REPEATED = 0.15
SCALES_ANYWHERE = (0.35, 0.75)
SCALES_IN_A_QUADRANT = (0.38, 0.55)
SCALES_OF_MARKS = (0.15, 0.4)
PENS = (0.6, 1.4)


class Batch(NamedTuple):
    sheets: Tensor
    views: Tensor
    mirrored: Tensor
    word: Tensor
    whole: Tensor  # for a teacher: the same distorted drawings, neither placed, cluttered, cut short nor mirrored


def place(variations: Variations, rows: np.ndarray, rng: np.random.Generator) -> None:
    kind = rng.choice(3, len(rows), p=(ANYWHERE, IN_A_QUADRANT, REPEATED))
    is_free = kind == 0
    is_repeated = kind == 2
    scale = np.where(is_free, rng.uniform(*SCALES_ANYWHERE, len(rows)), rng.uniform(*SCALES_IN_A_QUADRANT, len(rows)))
    door = np.where(is_repeated, 0, rng.integers(len(QUADRANT_MIDDLES), size=len(rows)))
    middles = np.where(is_free[:, None], 0.5, np.take(QUADRANT_MIDDLES, door, axis=0))
    room = (np.where(is_free, 1, 0.5) - scale * FILL) / 2
    variations.x[rows], variations.y[rows] = middles.T + rng.uniform(-room, room, (2, len(rows)))
    variations.scale[rows] = scale
    variations.repeated[rows] = is_repeated


def random_views(pattern: Pattern, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Views with something open and something closed. Beyond quadrants, each number of open regions is as likely."""
    if pattern == QUADRANTS:
        return rng.integers(1, ALL_DOORS, shape)
    counts = rng.integers(1, pattern.regions, shape)
    order = np.broadcast_to(np.arange(pattern.regions), (*shape, pattern.regions))
    return pattern.view_of((order if pattern.is_ordered else rng.permuted(order, axis=-1)) < counts[..., None])


class Batches:
    """The batches of a training.

    Args:
        drawings: Only those of `eyes_train` are used.
        config: The training's.
        size: Of the sheets.
        pattern: Of the views.
        teacher_size: Of the teacher's sheets, if there is one.
        teacher_takes_pictures: Whether those are in RGB, with pictures untraced.
    """

    def __init__(
        self,
        drawings: Collection,
        config: EyesConfig,
        size: int,
        pattern: Pattern = QUADRANTS,
        teacher_size: int = 0,
        teacher_takes_pictures: bool = False,
    ) -> None:
        self.drawings = drawings
        self.config = config
        self.size = size
        self.pattern = pattern
        self.rows = drawings.rows("eyes_train")
        self.teacher_size = teacher_size
        self.teacher_takes_pictures = teacher_takes_pictures
        self.shuffled = lru_cache(4)(
            lambda epoch: np.random.default_rng([config.seed, 0, epoch]).permutation(self.rows)
        )

    def at(self, step: int, rank: int = 0, processes: int = 1) -> Batch:
        config = self.config
        pattern = self.pattern
        rng, others = (np.random.default_rng([config.seed, stream, step, rank]) for stream in (1, 3))
        epochs, places = np.divmod(step * config.batch + np.arange(rank, config.batch, processes), len(self.rows))
        rows = np.concatenate([self.shuffled(epoch)[places[epochs == epoch]] for epoch in np.unique(epochs).tolist()])
        points = self.drawings.points
        spans = self.drawings.spans(rows)
        # Distortion fades toward the end, so that the last steps see drawings as they will be in play.
        strength = config.augment * min(1, 0.4 + 0.6 * (1 - step / config.steps) / CALM_SHARE)
        whole = np.zeros(0, np.uint8)
        if self.teacher_size:
            whole = render_augmented(points, spans, self.teacher_size, deepcopy(rng), strength)
        if self.teacher_takes_pictures:
            whole = with_pictures(whole, self.drawings.pictures(rows))

        variations = Variations.none(len(rows))
        place(variations, np.flatnonzero(others.random(len(rows)) < config.placed), others)
        is_cluttered = (others.random(len(rows)) < config.clutter) & (variations.scale == 0)
        variations.pen[is_cluttered] = others.uniform(*PENS, is_cluttered.sum())
        if pattern.is_ordered:  # its view decides how much of a drawing is rendered
            views = self._views(len(rows), others)
            variations.ink[:] = pattern.open_in(views[:, 0]).mean(1)
        sheets = render_augmented(points, spans, self.size, rng, strength, variations)
        self._clutter(sheets, np.flatnonzero(is_cluttered), spans, others)
        if config.shape.pictures:
            sheets = self._with_pictures(sheets, rows, others, strength)
        mirrored = rng.random(len(rows)) < config.mirror
        sheets[mirrored] = sheets[mirrored, :, ::-1]
        if not pattern.is_ordered:
            views = self._views(len(rows), rng)
        word = self.drawings.word(rows).astype(np.int64)
        return Batch(*map(torch.from_numpy, (sheets, views, mirrored, word, whole)))

    def _with_pictures(
        self, sheets: np.ndarray, rows: np.ndarray, rng: np.random.Generator, strength: float
    ) -> np.ndarray:
        pictures = self.drawings.pictures(rows)
        sheets = with_pictures(sheets, pictures)
        for at, picture in enumerate(pictures):
            if picture:
                sheets[at] = distorted_picture(sheets[at], rng, strength)
        return sheets

    def _views(self, count: int, rng: np.random.Generator) -> np.ndarray:
        each = self.config.views_of_each
        views = random_views(self.pattern, (count, each), rng)
        views[rng.random(count) < (1 if each > 1 else self.config.uncovered), 0] = self.pattern.all_open
        return views

    def _clutter(self, sheets: np.ndarray, chosen: np.ndarray, spans: np.ndarray, rng: np.random.Generator) -> None:
        """People with more time draw limbs as outlines, and add details. A third each get these, or just their pen."""
        doubled = chosen[0::3]
        marked = chosen[1::3]
        shift = np.rint(rng.uniform(-0.04, 0.04, 2) * self.size).astype(int)
        sheets[doubled] = np.minimum(sheets[doubled], np.roll(sheets[doubled], tuple(shift), (1, 2)))
        marks = Variations.none(len(marked))
        marks.scale[:] = rng.uniform(*SCALES_OF_MARKS, len(marked))
        marks.ink[:] = rng.uniform(0.2, 0.7, len(marked))
        marks.x[:], marks.y[:] = rng.uniform(0.25, 0.75, (2, len(marked)))
        strays = render_augmented(self.drawings.points, rng.choice(spans, len(marked)), self.size, rng, 1, marks)
        sheets[marked] = np.minimum(sheets[marked], strays)
