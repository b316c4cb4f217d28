"""What `eyes_val` is for: following a training, and calibrating the eyes that come of it."""

import numpy as np

from pixo_ai.core.errors import notify
from pixo_ai.sketches.collection import Collection
from pixo_ai.vision.calibration import fit_temperature
from pixo_ai.vision.classifier import Classifier
from pixo_ai.vision.eyes import Eyes

CALIBRATION_DRAWINGS = 8192
CHUNK = 64  # drawings that share a random order of regions


def validation(eyes: Classifier, drawings: Collection, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Sheets, and their words."""
    rows = np.random.default_rng(0).permutation(drawings.rows("eyes_val"))[:most]
    return eyes.pattern.render(drawings.points, drawings.spans(rows), eyes.size), drawings.word(rows)


def validation_scores(eyes: Eyes, sheets: np.ndarray, word: np.ndarray) -> dict[str, float]:
    if not len(word):
        return {}
    is_right = eyes.logits(sheets, [eyes.pattern.all_open]).argmax(-1)[:, 0] == word
    return {"eyes_val_top1": float(is_right.mean())}


def logits_of_each_kind(eyes: Classifier, sheets: np.ndarray) -> np.ndarray:
    """`[sheets, kinds, words]`: for each view of a deck, or else for each number of regions, opened at random."""
    pattern, rng = eyes.pattern, np.random.default_rng(0)
    if pattern.views:
        return eyes.logits(sheets, pattern.views)
    chunks = (sheets[first : first + CHUNK] for first in range(0, len(sheets), CHUNK))
    orders = (np.cumsum([0, *1 << rng.permutation(pattern.regions)]).tolist() for _ in range(len(sheets)))
    return np.concatenate([eyes.logits(chunk, views) for chunk, views in zip(chunks, orders, strict=False)])


def fit_temperatures(logits: np.ndarray, word: np.ndarray) -> np.ndarray:
    """One for each kind of view. The first has nothing open, and needs none."""
    fitted = [fit_temperature(np.ascontiguousarray(logits[:, kind]), word) for kind in range(1, logits.shape[1])]
    return np.array([1, *fitted], np.float32)


def calibrate(eyes: Eyes, drawings: Collection) -> None:
    sheets, word = validation(eyes, drawings, CALIBRATION_DRAWINGS)
    if not len(word):
        notify("no drawing falls in eyes_val, so these eyes are not calibrated. Add drawings.")
        return
    eyes.temperatures = np.ones_like(eyes.temperatures)
    eyes.temperatures = fit_temperatures(logits_of_each_kind(eyes, sheets), word)
