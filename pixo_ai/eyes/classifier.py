"""What all eyes offer, ours or a researcher's own."""

import hashlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import FAULTS, PixoError, check_integer, notify
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.doors import VIEWS, parse_doors
from pixo_ai.drawings.drawing import DataError, Drawing, pack_together, points_of_any
from pixo_ai.drawings.patterns import QUADRANTS, Pattern, load_pattern
from pixo_ai.drawings.render import SHEET
from pixo_ai.drawings.untraced import in_colour, with_pictures
from pixo_ai.eyes.calibration import softmax

MAX_SHEET = 2048
SAMPLE_SHEETS = 1000
# Gives the uncovered sheets of some drawings, from their size and whether they are in RGB, with pictures untraced.
Render = Callable[[int, bool], np.ndarray]


def packed(drawings: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The points and spans of what a user gave as drawings."""
    points = []
    for index, drawing in enumerate(drawings):
        try:
            points.append(points_of_any(drawing))
        except DataError as error:
            raise DataError(f"drawings[{index}]: {error} Pass a list of drawings, even for one.") from None
    return pack_together(points)


def rendered(drawings: Sequence[Any], pattern: Pattern, size: int, pictures: bool) -> np.ndarray:
    """With its first two arguments, the `Render` of what a user gave as drawings."""
    if not pictures:
        return pattern.render(*packed(drawings), size)
    kept = [drawing.picture if isinstance(drawing, Drawing) else b"" for drawing in drawings]
    strokes: list[Any] = [[] if picture else drawing for drawing, picture in zip(drawings, kept, strict=True)]
    return with_pictures(pattern.render(*packed(strokes), size), kept)


def sheets(drawings: Iterable[Any], doors: int | str = "PIXO", size: int = SHEET, pictures: bool = False) -> np.ndarray:
    """Render drawings exactly as eyes of your own are shown them, to train those on.

    Args:
        drawings: What `read_drawings` gives, or stroke lists `[[xs, ys], ...]`.
        doors: The open doors, as letters or as a mask from 0 to 15.
        size: The side of a sheet in pixels, an even number.
        pictures: Whether the sheets are for eyes with `takes_pictures`: in RGB, and with each picture untraced.

    Returns:
        uint8 `[drawings, size, size]`: white paper, black ink and grey (128) doors. With `pictures`, a last axis has
        the three colours.

    Example:
        >>> pixo_ai.sheets([[[[0, 255], [0, 255]]]], doors="PI", size=32).shape
        (1, 32, 32)
    """
    if check_integer("size", size, 2, MAX_SHEET) % 2:
        raise PixoError(f"size must be even, so that four doors cover the sheet, not {size}.")
    return QUADRANTS.cover(rendered(list(drawings), QUADRANTS, size, pictures), parse_doors(doors))


def for_each_sheet(views: Any, sheets: np.ndarray) -> np.ndarray:
    """`[sheets, views]`, from views that all the sheets share, or from a row of them for each."""
    given = np.asarray(views, np.int64)
    return np.broadcast_to(given, (len(sheets), given.shape[-1]))


class Classifier(ABC):
    words: tuple[str, ...]
    size: int
    hash: str
    pattern: Pattern = QUADRANTS
    takes_pictures = False
    is_slow = False
    sample_sheets = SAMPLE_SHEETS  # if it is slow: how many it is asked about for each thing that is fitted to it
    computed_in = "float32"

    @property
    def takes_strokes(self) -> bool:
        """Whether a picture must be traced for it."""
        return not self.takes_pictures or self.pattern.is_ordered

    @abstractmethod
    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        """Calibrated logits `[sheets, views, words]` for uncovered sheets, as `sheets_from` gives them.

        `views` is a list that all sheets share, or an array with a row for each.
        """

    def predict(self, drawings: Iterable[Any], doors: int | str | None = None) -> np.ndarray:
        """Probabilities `[drawings, words]`, for stroke lists `[[xs, ys], ...]` seen through the open `doors`.

        By default all are open. With another pattern, `doors` is a number whose bit `i` opens region `i`.
        """
        view = self.pattern.all_open if doors is None else doors
        if self.pattern == QUADRANTS:
            view = parse_doors(view)
        view = check_integer("doors", view, 0, self.pattern.all_open)
        if self.pattern.is_ordered and view & (view + 1):
            raise PixoError(f"strokes open in their order, so doors is 0, 1, 3, 7 and so on, not {view}.")
        return softmax(self.logits(self.sheets(drawings), [view])[:, 0])

    def sheets(self, drawings: Iterable[Any]) -> np.ndarray:
        return self.sheets_from(partial(rendered, list(drawings), self.pattern))

    def sheets_of_points(self, drawings: list[np.ndarray]) -> np.ndarray:
        """From `Drawing.points`. They are grey, which eyes that take pictures take too."""
        return self.sheets_from(lambda size, _pictures: self.pattern.render(*pack_together(drawings), size))

    def sheets_from(self, render: Render) -> np.ndarray:
        """Uncovered sheets of the kind that it takes."""
        return render(self.size, not self.takes_strokes)

    def forget_hash(self) -> None:
        """For eyes that work their hash out when it is asked for: call this when weights or temperatures change."""
        vars(self).pop("hash", None)


class ForeignEyes(Classifier):
    """Any object with `words` and a `predict` from covered sheets `[n, size, size]` to probabilities `[n, words]`.

    Args:
        model: That object. It may say in `pattern` what it was trained for, and with `takes_pictures = True` its
            sheets are `[n, size, size, 3]`.
        pattern: What covers its sheets; by default its own, or else quadrants.
    """

    def __init__(self, model: Any, pattern: Pattern | None = None) -> None:
        self.model = model
        self.name = type(model).__name__
        self.device = getattr(model, "device", "cpu")
        trained_for = load_pattern(getattr(model, "pattern", QUADRANTS))
        self.pattern = pattern or trained_for
        if self.pattern != trained_for:
            notify(
                f"the eyes {self.name} do not say that they were trained for pattern={self.pattern.name}, and eyes "
                "that were not can do very badly on it. If they were, give their class that `pattern`."
            )
        if not hasattr(model, "words") or not callable(getattr(model, "predict", None)):
            raise PixoError(f"the eyes {self.name} need `words` and `predict(sheets)`. See docs/eyes.md.")
        self.words = tuple(map(str, model.words))
        self.size = int(getattr(model, "size", SHEET))
        self.takes_pictures = getattr(model, "takes_pictures", False) is True
        self.computed_in = str(getattr(model, "computed_in", self.computed_in))
        self.hash = self._fingerprint()

    def _code_hash(self) -> str:
        code = b""
        with suppress(TypeError, OSError):
            code = Path(inspect.getfile(type(self.model))).read_bytes()
        return hashlib.sha256(code).hexdigest()

    def _fingerprint(self) -> str:
        """Their weights are out of our sight, so their code and their answers on some doodles stand for them."""
        views = (1, 6, 15) if self.pattern == QUADRANTS else (1, self.pattern.all_open)
        answers = self.logits(self.sheets(doodles(1)), views)
        return fingerprint(self.name, self.words, self.size, self._code_hash(), answers)

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        views = for_each_sheet(views, sheets)
        logits = np.zeros((*views.shape, len(self.words)), np.float32)
        for column, doors in enumerate(views.T):
            if doors.any():
                logits[doors > 0, column] = self._logits_of(sheets[doors > 0], doors[doors > 0])
        return logits

    def _covered(self, sheets: np.ndarray, views: Any) -> np.ndarray:
        covered = self.pattern.cover(sheets, views)
        return in_colour(covered) if self.takes_pictures else covered

    def _logits_of(self, sheets: np.ndarray, views: np.ndarray) -> np.ndarray:
        """`[sheets, words]`, for one view of each."""
        return np.log(self._ask(self._covered(sheets, views)) + 1e-30).astype(np.float32)

    def _ask(self, covered: np.ndarray) -> np.ndarray:
        try:
            answer = self.model.predict(covered)
            beliefs = np.asarray(answer.detach().cpu().double() if hasattr(answer, "detach") else answer, np.float64)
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
