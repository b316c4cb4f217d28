"""What `eyes_val` is for: following a training, and calibrating the eyes that come of it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.calibration import ANY_RANGE, OUR_RANGE, fit_temperature
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.copies import CHUNK

if TYPE_CHECKING:
    from pixo_ai.eyes.eyes import Eyes

CALIBRATION_DRAWINGS = 8192
FEWEST_DRAWINGS = 30


def validation(eyes: Classifier, drawings: Collection, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Sheets, and their words."""
    rows = np.random.default_rng(0).permutation(drawings.rows("eyes_val"))[:most]
    return eyes.pattern.render(drawings.points, drawings.spans(rows), eyes.size), drawings.word(rows)


def validation_scores(eyes: Classifier, sheets: np.ndarray, word: np.ndarray) -> dict[str, float]:
    if not len(word):
        return {}
    is_right = eyes.logits(sheets, [eyes.pattern.all_open]).argmax(-1)[:, 0] == word
    return {"eyes_val_top1": float(is_right.mean())}


def fit_temperatures(
    eyes: Classifier, sheets: np.ndarray, word: np.ndarray, columns: Any, limits: tuple[float, float]
) -> np.ndarray:
    """What the eyes' logits should be divided by, for each kind of view. `word` indexes their words at `columns`."""
    pattern = eyes.pattern
    parts = []
    rng = np.random.default_rng(0)
    with progress("Calibrating", len(sheets)) as advance:
        for first in range(0, len(sheets), CHUNK):
            chunk = sheets[first : first + CHUNK]
            parts.append(eyes.logits(chunk, pattern.views or pattern.random_orders(len(chunk), rng))[..., columns])
            advance(len(chunk))
    _nothing_open, *kinds = np.concatenate(parts).swapaxes(0, 1)
    return np.array([1, *(fit_temperature(np.ascontiguousarray(logits), word, limits) for logits in kinds)], np.float32)


def calibrate(eyes: "Eyes", drawings: Collection) -> None:
    sheets, word = validation(eyes, drawings, CALIBRATION_DRAWINGS)
    if not len(word):
        notify("no drawing falls in eyes_val, so these eyes are not calibrated. Add drawings.")
        return
    eyes.temperatures = eyes.temperatures * fit_temperatures(eyes, sheets, word, slice(None), OUR_RANGE)
    eyes.forget_hash()


class CalibratedEyes(Classifier):
    """Any eyes, with temperatures fitted on the `eyes_val` of some drawings, among those drawings' words."""

    def __init__(self, eyes: Classifier, drawings: Collection) -> None:
        sheets, word = validation(eyes, drawings, CALIBRATION_DRAWINGS)
        if len(word) < FEWEST_DRAWINGS:
            raise PixoError(
                f"calibration takes the drawings of eyes_val, 4% of all, and only {len(word)} of these fall in it. "
                f"Give enough drawings for {FEWEST_DRAWINGS} or more."
            )
        self.eyes = eyes
        self.words = eyes.words
        self.size = eyes.size
        self.pattern = eyes.pattern
        self.device = getattr(eyes, "device", "cpu")
        columns = columns_of(eyes.words, drawings.words, drawings.origins)
        self.temperatures = fit_temperatures(eyes, sheets, word, columns, ANY_RANGE)
        self.hash = fingerprint(eyes.hash, self.temperatures)

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        return self.eyes.logits(sheets, views) / self.temperatures[self.pattern.kind_of(views), None]
