"""Eyes that say that they are slow. They are asked in batches, and about no covered sheet twice."""

from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import check_integer
from pixo_ai.core.progress import progress
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.eyes.answers import answers_of, key_of
from pixo_ai.eyes.classifier import SAMPLE_SHEETS, ForeignEyes, for_each_sheet

BATCH = 64
FEWEST_SAMPLE_SHEETS = 500


class SlowEyes(ForeignEyes):
    """An object as `ForeignEyes` takes it, with `is_slow = True`.

    Args:
        model: That object. It may have `sample_sheets`, and an `identity` that changes whenever its answers would.
        pattern: What covers its sheets.
        source: The hash of its class and arguments, if it was built from those.
    """

    is_slow = True

    def __init__(self, model: Any, pattern: Pattern | None = None, source: str | None = None) -> None:
        self.source = source
        super().__init__(model, pattern)
        given = getattr(model, "sample_sheets", SAMPLE_SHEETS)
        self.sample_sheets = check_integer("sample_sheets", given, FEWEST_SAMPLE_SHEETS)

    def _fingerprint(self) -> str:
        about = (self.name, self.words, self.size, self.takes_pictures)
        if (identity := getattr(self.model, "identity", None)) is not None:
            return fingerprint(*about, str(identity))
        probe = self.sheets(doodles(1))
        views = np.resize([self.pattern.all_open, 1, 3], len(probe))
        return fingerprint(*about, self._code_hash(), self.source, self._logits_of(probe, views))

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        views = for_each_sheet(views, sheets)
        answers = answers_of(self.hash)
        rows, columns = np.nonzero(views)
        shown = views[rows, columns]
        keys: list[bytes] = []
        for first in range(0, len(rows), BATCH):  # all the views of a chunk at once would fill the memory
            keys += map(key_of, self._covered(sheets[rows[first : first + BATCH]], shown[first : first + BATCH]))
        if any(key not in answers.known for key in keys):
            answers.catch_up()
        if new := list({key: place for place, key in enumerate(keys) if key not in answers.known}.values()):
            with progress(f"Asking {self.name}", len(new)) as advance:
                for first in range(0, len(new), BATCH):
                    batch = new[first : first + BATCH]
                    answers.add([keys[place] for place in batch], self._logits_of(sheets[rows[batch]], shown[batch]))
                    advance(len(batch))
        logits = np.zeros((*views.shape, len(self.words)), np.float32)
        for row, column, key in zip(rows, columns, keys, strict=True):
            logits[row, column] = answers.known[key]
        return logits
