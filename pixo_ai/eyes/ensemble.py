"""The eyes `keen`: several networks that vote, and that look closer at a small drawing."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from pixo_ai.core.arrays import fingerprint, save_arrays
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.doors import ALL_DOORS, DOORS, VIEWS
from pixo_ai.drawings.render import PAPER
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.calibration import ANY_RANGE, fit_temperature
from pixo_ai.eyes.classifier import Classifier, for_each_sheet
from pixo_ai.eyes.copies import sheets_in_chunks
from pixo_ai.eyes.eyes import BATCH, Eyes
from pixo_ai.eyes.zoom import IS_OPEN, VisibleInk, enlarged, halved, visible_ink
from pixo_ai.nn.checkpoints import section

# Little ink may be the edge of a large drawing or of a small one, which the networks cannot tell apart. So a view's
# temperature goes by where its ink lies. These divide the ink's extent into classes; the first is a blank view.
EXTENTS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
KINDS_OF_VIEW = (DOORS + 1, len(EXTENTS) + 1, 3, 2)  # by open doors, extent, seams, and whether it reaches the margin
FEWEST_VIEWS = 100  # to fit a temperature on


class Glance(NamedTuple):
    """One pass of one network. A shifted one would carry ink past a door, so it counts only when all are open."""

    member: int
    mirrored: bool = False
    shift: int = 0  # in the network's pixels, down and to the right


def shifted(sheets: np.ndarray, shift: int) -> np.ndarray:
    size = sheets.shape[-1]
    margin = abs(shift)
    padded = np.pad(sheets, ((0, 0), (margin, margin), (margin, margin)), constant_values=PAPER)
    kept = slice(margin - shift, margin - shift + size)
    return padded[:, kept, kept]


def kinds_of_views(ink: VisibleInk) -> np.ndarray:
    """`[sheets, views]`: numbers that are the same for views which share a temperature."""
    traits = (IS_OPEN.sum(-1), np.searchsorted(EXTENTS, ink.extent), ink.seams, ink.reaches_margin)
    return np.ravel_multi_index(traits, KINDS_OF_VIEW)


class Ensemble(Classifier):
    """Its logits are the mean of its glances'. Its sheets are twice as fine as its members', to enlarge from.

    Args:
        members: Eyes for quadrants, with the same words and size.
        glances: The passes that it makes. At least one is not shifted.
    """

    def __init__(self, members: Sequence[Eyes], glances: Sequence[Glance]) -> None:
        if any(glance.member not in range(len(members)) for glance in glances):
            raise ValueError("a glance names a member that is not there")
        self.members = list(members)
        self.glances = list(glances)
        self.words = members[0].words
        self.size = 2 * members[0].size
        self.temperatures = np.ones(math.prod(KINDS_OF_VIEW) + 1, np.float32)  # the last is for close-ups

    @property
    def device(self) -> torch.device:
        return self.members[0].device

    def to(self, device: torch.device) -> "Ensemble":
        for member in self.members:
            member.to(device)
        return self

    @cached_property
    def hash(self) -> str:  # type: ignore[override]
        return fingerprint([member.hash for member in self.members], self.glances, self.temperatures)

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        logits, kinds = self.uncalibrated(sheets, for_each_sheet(views, sheets))
        logits /= self.temperatures[kinds, None]
        return logits

    def uncalibrated(self, sheets: np.ndarray, views: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Logits for `[sheets, views]`, and which of the temperatures each takes."""
        logits = np.zeros((*views.shape, len(self.words)), np.float32)
        shown = views.any(0)
        if shown.any():
            logits[:, shown] = self._vote(halved(sheets), views[:, shown])
        logits[views == 0] = 0  # the prior

        ink = visible_ink(sheets)
        each_sheet = np.arange(len(sheets))[:, None]
        close_ups = ink.close_ups[each_sheet, views]
        count = close_ups.sum(-1)
        logits[count > 0] = 0
        needed = np.argwhere(close_ups.any(1))
        for first in range(0, len(needed), BATCH):
            rows, parts = needed[first : first + BATCH].T
            larger = enlarged(sheets[rows], parts, ink.boxes[rows, parts])
            readings = self._vote(larger, np.full((len(rows), 1), ALL_DOORS))
            for row, part, reading in zip(rows, parts, readings, strict=True):
                uses = close_ups[row, :, part]
                logits[row, uses] += reading / count[row, uses, None]

        return logits, np.where(count > 0, len(self.temperatures) - 1, kinds_of_views(ink)[each_sheet, views])

    def _vote(self, sheets: np.ndarray, views: np.ndarray) -> np.ndarray:
        """From sheets of the members' size."""
        total = np.zeros((*views.shape, len(self.words)), np.float32)
        count = np.zeros(views.shape, np.float32)
        rows, columns = np.nonzero(views == ALL_DOORS)
        for member, mirrored, shift in self.glances:
            if shift:
                moved = shifted(sheets[rows], shift)
                all_open = views[rows, columns, None]
                total[rows, columns] += self.members[member].uncalibrated(moved, all_open, [mirrored])[:, 0]
                count[rows, columns] += 1
            else:
                total += self.members[member].uncalibrated(sheets, views, [mirrored])
                count += 1
        total /= count[..., None]
        return total

    def calibrate(self, drawings: Collection) -> None:
        """Fit the temperatures on `eyes_val`, with each drawing as it is dealt, and every second also at half size."""
        word = np.take(columns_of(self.words, drawings.words), drawings.word(drawings.rows("eyes_val")))
        found = []
        with progress("Calibrating", 2 * len(word)) as advance:
            # Play is mostly on full-size drawings, and with as many small ones the eyes are too modest about those.
            for placement, every in ((None, 1), ("half", 2)):
                for chunk, sheets in sheets_in_chunks(drawings, "eyes_val", self.size, 0, placement=placement):
                    used = sheets[::every]
                    logits, kinds = self.uncalibrated(used, for_each_sheet(range(1, VIEWS), used))
                    found.append((logits, kinds, np.broadcast_to(word[chunk][::every, None], kinds.shape)))
                    advance(len(sheets))
        logits, kinds, words = map(np.concatenate, zip(*found, strict=True))
        for kind in np.flatnonzero(np.bincount(kinds.ravel()) >= FEWEST_VIEWS):
            self.temperatures[kind] = fit_temperature(logits[kinds == kind], words[kinds == kind], ANY_RANGE)
        self.forget_hash()

    def save(self, path: Path) -> None:
        arrays = {"temperatures": self.temperatures}
        headers = []
        for number, member in enumerate(self.members):
            own, header = member.as_stored()
            arrays |= {f"member{number}/{name}": array for name, array in own.items()}
            headers.append(header)
        about = {"shape": headers[0]["shape"], "words": self.words, "hash": self.hash}
        save_arrays(path, "eyes", arrays, about | {"members": headers, "glances": self.glances}, packed=True)

    @classmethod
    def restored(cls, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> "Ensemble":
        """From what its file holds."""
        members = [Eyes.restored(section(arrays, f"member{at}/"), own) for at, own in enumerate(header["members"])]
        ensemble = cls(members, [Glance(*glance) for glance in header["glances"]])
        ensemble.temperatures = arrays["temperatures"]
        ensemble.hash = header["hash"]
        return ensemble
