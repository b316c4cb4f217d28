"""Trained eyes: a network, its words, and a temperature for each view."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from pixo_ai.core.errors import PixoError
from pixo_ai.game.rules import VIEWS
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.nn.devices import full_precision, place
from pixo_ai.nn.quantise import dequantise, quantise
from pixo_ai.sketches.patterns import QUADRANTS
from pixo_ai.store.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.vision.classifier import Classifier, for_each_sheet
from pixo_ai.vision.config import OUR_NETWORKS, ClassifierConfig
from pixo_ai.vision.networks import flipped

BATCH = 128
PIXELS = BATCH * 15 * 48**2  # in one pass of a model that runs once for each view


class Eyes(Classifier):
    _rounded: dict[str, np.ndarray] | None = None

    def __init__(
        self, network: nn.Module, shape: ClassifierConfig, words: Sequence[str], about: dict[str, Any]
    ) -> None:
        self.network, self.shape, self.words, self.about = network.eval(), shape, tuple(words), about
        self.size, self.pattern = shape.size, shape.regions
        self.temperatures = np.ones(VIEWS if self.pattern == QUADRANTS else self.pattern.regions + 1, np.float32)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def to(self, device: torch.device) -> "Eyes":
        place(self.network, device)
        return self

    @cached_property
    def hash(self) -> str:  # type: ignore[override]
        pattern = [] if self.pattern == QUADRANTS else [self.pattern.hash]
        return fingerprint(self.words, self.temperatures, *pattern, *weights_of(self.network).values())

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        views = for_each_sheet(views, sheets)
        logits = np.zeros((*views.shape, len(self.words)), np.float32)
        shown = np.flatnonzero(views.any(0))
        if self.pattern.is_ordered:
            for column in shown:
                covered = self.pattern.cover(sheets, views[:, column])
                logits[:, [column]] = self._uncalibrated(covered, views[:, [column]])
        elif len(shown):
            logits[:, shown] = self._uncalibrated(sheets, views[:, shown])
        logits[views == 0] = 0  # words are dealt uniformly, so with nothing open, zeros are the prior
        return logits / self.temperatures[self.pattern.kind_of(views), None]

    @torch.no_grad()
    @full_precision()
    def _uncalibrated(self, sheets: np.ndarray, views: np.ndarray) -> np.ndarray:
        logits = np.zeros((*views.shape, len(self.words)), np.float32)
        count = BATCH if self.shape.network in OUR_NETWORKS else max(PIXELS // (views.shape[1] * self.size**2), 1)
        for first in range(0, len(sheets), count):
            batch, doors = (torch.tensor(part[first : first + count], device=self.device) for part in (sheets, views))
            upright = torch.zeros(len(batch), dtype=torch.bool, device=self.device)
            found = self.network(batch, doors, upright)
            if self.about.get("mirrors"):
                found = (found + self.network(*flipped(batch, doors), ~upright)) / 2
            logits[first : first + count] = found.cpu().numpy()
        return logits

    def _stored(self) -> dict[str, np.ndarray]:
        weights = weights_of(self.network)
        if bits := self.about.get("bits"):
            return quantise(weights, bits)
        return {name: _halved(array) for name, array in weights.items()}

    def save(self, path: Path) -> None:
        header = {"shape": asdict(self.shape), "words": self.words, "about": self.about, "hash": self.hash}
        arrays = (self._rounded or self._stored()) | {"temperatures": self.temperatures}
        save_arrays(path, "eyes", arrays, header, packed="bits" in self.about)

    def round_as_stored(self) -> None:
        """So that what is calibrated and hashed is what a user will load. `about["bits"]` asks for fewer than 16."""
        self._rounded = self._stored()
        set_weights(self.network, dequantise(self._rounded))
        vars(self).pop("hash", None)

    @classmethod
    def load(cls, path: Path) -> "Eyes":
        arrays, header = load_arrays(path, "eyes")
        try:
            shape = ClassifierConfig(**header["shape"])
            with torch.random.fork_rng([]):
                eyes = cls(shape.build(len(header["words"])), shape, header["words"], header["about"])
            eyes.temperatures, eyes.hash = arrays.pop("temperatures"), header["hash"]
            set_weights(eyes.network, dequantise(arrays))
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise PixoError(f"the weights in {path} do not fit its network. Copy or train the eyes again.") from None
        return eyes


def _halved(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float16) if array.ndim > 1 and array.dtype == np.float32 else array
