"""What `eyes_val` is for: following a training, and calibrating the eyes that come of it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.drawings.untraced import with_pictures
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.calibration import ANY_RANGE, OUR_RANGE, fit_temperature, fit_weights
from pixo_ai.eyes.classifier import Classifier, Render
from pixo_ai.eyes.combined import CombinedEyes
from pixo_ai.eyes.copies import CHUNK

if TYPE_CHECKING:
    from pixo_ai.eyes.eyes import Eyes

CALIBRATION_DRAWINGS = 8192
FEWEST_DRAWINGS = 30


def validation(eyes: Classifier, drawings: Collection, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Sheets, and their words."""
    rows = np.random.default_rng(0).permutation(drawings.rows("eyes_val"))[:most]

    def render(size: int, pictures: bool) -> np.ndarray:
        sheets = eyes.pattern.render(drawings.points, drawings.spans(rows), size)
        return with_pictures(sheets, drawings.pictures(rows)) if pictures else sheets

    return eyes.sheets_from(render), drawings.word(rows)


def validation_scores(eyes: Classifier, sheets: np.ndarray, word: np.ndarray) -> dict[str, float]:
    if not len(word):
        return {}
    is_right = eyes.logits(sheets, [eyes.pattern.all_open]).argmax(-1)[:, 0] == word
    return {"eyes_val_top1": float(is_right.mean())}


def _by_open_count(ask: Callable[..., np.ndarray], sheets: np.ndarray, pattern: Pattern, columns: Any) -> np.ndarray:
    """`[open regions, sheets, words, ...]`: what `ask(sheets, views)` says along one random order for each sheet."""
    rng = np.random.default_rng(0)
    return _in_chunks(lambda chunk: ask(chunk, pattern.random_orders(len(chunk), rng))[:, :, columns], sheets)


def _in_chunks(ask: Callable[[np.ndarray], np.ndarray], sheets: np.ndarray) -> np.ndarray:
    """`[views, sheets, ...]`, from answers `[sheets, views, ...]`."""
    parts = []
    with progress("Calibrating", len(sheets)) as advance:
        for first in range(0, len(sheets), CHUNK):
            parts.append(ask(sheets[first : first + CHUNK]))
            advance(len(parts[-1]))
    return np.concatenate(parts).swapaxes(0, 1)


def fit_temperatures(
    eyes: Classifier, sheets: np.ndarray, word: np.ndarray, columns: Any, limits: tuple[float, float]
) -> np.ndarray:
    """What the eyes' logits should be divided by, for each kind of view. `word` indexes their words at `columns`."""
    pattern = eyes.pattern
    # Of a few sheets, most is learned if each is of another drawing. So slow eyes are not shown every view.
    shows_all = pattern.views and not eyes.is_slow
    if shows_all:
        _nothing_open, *kinds = _in_chunks(lambda chunk: eyes.logits(chunk, pattern.views)[..., columns], sheets)
    else:
        _nothing_open, *kinds = _by_open_count(eyes.logits, sheets, pattern, columns)
    fitted = [fit_temperature(np.ascontiguousarray(logits), word, limits) for logits in kinds]
    temperatures = np.array([1, *fitted], np.float32)
    if pattern.views and not shows_all:
        return temperatures[pattern.open_in(pattern.views).sum(-1)]
    return temperatures


def calibrate(eyes: "Eyes", drawings: Collection) -> None:
    sheets, word = validation(eyes, drawings, CALIBRATION_DRAWINGS)
    if not len(word):
        notify("no drawing falls in eyes_val, so these eyes are not calibrated. Add drawings.")
        return
    eyes.temperatures = eyes.temperatures * fit_temperatures(eyes, sheets, word, slice(None), OUR_RANGE)
    eyes.forget_hash()


class CalibratedEyes(Classifier):
    """Any eyes, with a temperature for each kind of view."""

    def __init__(self, eyes: Classifier, temperatures: np.ndarray) -> None:
        self.eyes = eyes
        self.words = eyes.words
        self.size = eyes.size
        self.pattern = eyes.pattern
        self.device = getattr(eyes, "device", "cpu")
        self.takes_pictures = eyes.takes_pictures
        self.is_slow = eyes.is_slow
        self.sample_sheets = eyes.sample_sheets
        self.computed_in = eyes.computed_in
        self.temperatures = temperatures
        self.hash = fingerprint(eyes.hash, self.temperatures)

    def sheets_from(self, render: Render) -> np.ndarray:
        return self.eyes.sheets_from(render)

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        return self.eyes.logits(sheets, views) / self.temperatures[self.pattern.kind_of(views), None]


def _weighed(eyes: CombinedEyes, sheets: np.ndarray, word: np.ndarray, columns: list[int]) -> CombinedEyes:
    """With the most likely weights of its members, for each number of open regions."""
    _nothing_open, *by_count = _by_open_count(eyes.votes, sheets, eyes.pattern, columns)
    weights = np.array([eyes.weights[0], *(fit_weights(votes, word) for votes in by_count)])
    return CombinedEyes(eyes.name, eyes.members, weights)


def calibrated(eyes: Classifier, drawings: Collection) -> CalibratedEyes:
    """Any eyes, fitted on the `eyes_val` of some drawings, among those drawings' words."""
    most = max(eyes.sample_sheets // eyes.pattern.regions, FEWEST_DRAWINGS) if eyes.is_slow else CALIBRATION_DRAWINGS
    sheets, word = validation(eyes, drawings, most)
    if len(word) < FEWEST_DRAWINGS:
        raise PixoError(
            f"calibration takes the drawings of eyes_val, 4% of all, and only {len(word)} of these fall in it. "
            f"Give enough drawings for {FEWEST_DRAWINGS} or more."
        )
    columns = columns_of(eyes.words, drawings.words, drawings.origins)
    if isinstance(eyes, CombinedEyes):
        eyes = _weighed(eyes, sheets, word, columns)
    return CalibratedEyes(eyes, fit_temperatures(eyes, sheets, word, columns, ANY_RANGE))
