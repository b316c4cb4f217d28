"""What all eyes offer, ours or a researcher's own."""

import hashlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.errors import FAULTS, PixoError, check_integer
from pixo_ai.game.rules import VIEWS, parse_doors
from pixo_ai.sketches.doodles import doodles
from pixo_ai.sketches.drawing import DataError, pack_together, points_of_any
from pixo_ai.sketches.render import SHEET, cover, render
from pixo_ai.store.arrays import fingerprint
from pixo_ai.vision.calibration import softmax

MAX_SHEET = 2048


def sheets(drawings: Iterable[Any], doors: int | str = "PIXO", size: int = SHEET) -> np.ndarray:
    """Render drawings exactly as eyes of your own are shown them, to train those on.

    Args:
        drawings: What `read_drawings` gives, or stroke lists `[[xs, ys], ...]`.
        doors: The open doors, as letters or as a mask from 0 to 15.
        size: The side of a sheet in pixels, an even number.

    Returns:
        uint8 `[drawings, size, size]`: white paper, black ink and grey (128) doors.

    Example:
        >>> pixo_ai.sheets([[[[0, 255], [0, 255]]]], doors="PI", size=32).shape
        (1, 32, 32)
    """
    if check_integer("size", size, 2, MAX_SHEET) % 2:
        raise PixoError(f"size must be even, so that four doors cover the sheet, not {size}.")
    points = []
    for index, drawing in enumerate(drawings):
        try:
            points.append(points_of_any(drawing))
        except DataError as error:
            raise DataError(f"drawings[{index}]: {error} Pass a list of drawings, even for one.") from None
    return cover(render(*pack_together(points), size), parse_doors(doors))


class Classifier(ABC):
    words: tuple[str, ...]
    size: int
    hash: str

    @abstractmethod
    def logits(self, sheets: np.ndarray, views: Sequence[int] = range(VIEWS)) -> np.ndarray:
        """Calibrated logits `[sheets, views, words]` for uncovered sheets."""

    def predict(self, drawings: Iterable[Any], doors: int | str = 0b1111) -> np.ndarray:
        """Probabilities `[drawings, words]`, for stroke lists `[[xs, ys], ...]` seen through the open `doors`."""
        return softmax(self.logits(self.sheets(drawings), [parse_doors(doors)])[:, 0])

    def sheets(self, drawings: Iterable[Any]) -> np.ndarray:
        return sheets(drawings, size=self.size)


class ForeignEyes(Classifier):
    """Any object with `words` and a `predict` from covered sheets `[n, size, size]` to probabilities `[n, words]`."""

    def __init__(self, model: Any) -> None:
        self.model, self.name = model, type(model).__name__
        if not hasattr(model, "words") or not callable(getattr(model, "predict", None)):
            raise PixoError(f"the eyes {self.name} need `words` and a `predict(sheets)` method. See docs/eyes.md.")
        self.words, self.size = tuple(map(str, model.words)), int(getattr(model, "size", SHEET))
        # Their weights are out of our sight, so their code and their answers on some doodles stand for them.
        code = b""
        with suppress(TypeError, OSError):
            code = Path(inspect.getfile(type(model))).read_bytes()
        answers = self.logits(self.sheets(doodles(1)), (1, 6, 15))
        self.hash = fingerprint(self.name, self.words, self.size, hashlib.sha256(code).hexdigest(), answers)

    def logits(self, sheets: np.ndarray, views: Sequence[int] = range(VIEWS)) -> np.ndarray:
        logits = np.zeros((len(sheets), len(views), len(self.words)), np.float32)
        for column, doors in enumerate(views):
            if doors and len(sheets):
                logits[:, column] = np.log(self._ask(cover(sheets, doors)) + 1e-30)
        return logits

    def _ask(self, covered: np.ndarray) -> np.ndarray:
        try:
            answer = self.model.predict(covered)
            beliefs = np.asarray(answer.detach().cpu() if hasattr(answer, "detach") else answer, np.float64)
        except FAULTS as error:
            raise PixoError(
                f"{self.name}.predict raised {error!r}. It is given uint8 sheets {covered.shape}."
            ) from error
        wanted = (len(covered), len(self.words))
        if beliefs.shape != wanted:
            raise PixoError(f"{self.name}.predict must return an array of shape {wanted}, not {beliefs.shape}.")
        if not (np.isfinite(beliefs).all() and (beliefs >= 0).all() and np.allclose(beliefs.sum(1), 1, atol=0.02)):
            raise PixoError(f"{self.name}.predict must return probabilities that sum to 1. Apply a softmax to logits.")
        return beliefs
