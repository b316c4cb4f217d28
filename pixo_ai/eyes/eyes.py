"""Trained eyes: a network, its words, and a temperature for each view."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from pixo_ai.core.arrays import fingerprint, save_arrays
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.eyes.classifier import Classifier, for_each_sheet
from pixo_ai.eyes.config import OUR_NETWORKS, ClassifierConfig
from pixo_ai.eyes.networks import flipped
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.nn.devices import full_precision, place
from pixo_ai.nn.quantise import dequantise, quantise

BATCH = 128
PIXELS = BATCH * 15 * 48**2  # in one pass of a model that runs once for each view


class Eyes(Classifier):
    _rounded: dict[str, np.ndarray] | None = None

    def __init__(
        self, network: nn.Module, shape: ClassifierConfig, words: Sequence[str], about: dict[str, Any]
    ) -> None:
        self.network = network.eval()
        self.shape = shape
        self.words = tuple(words)
        self.about = about
        self.size = shape.size
        self.pattern = shape.regions
        self.takes_pictures = shape.pictures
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
        ways = [False, True] if self.about.get("mirrors") else [False]
        if self.pattern.is_ordered:
            for column in shown:
                covered = self.pattern.cover(sheets, views[:, column])
                logits[:, [column]] = self.uncalibrated(covered, views[:, [column]], ways)
        elif len(shown):
            logits[:, shown] = self.uncalibrated(sheets, views[:, shown], ways)
        logits[views == 0] = 0  # words are dealt uniformly, so with nothing open, zeros are the prior
        return logits / self.temperatures[self.pattern.kind_of(views), None]

    @torch.no_grad()
    @full_precision()
    def uncalibrated(self, sheets: np.ndarray, views: np.ndarray, ways: Sequence[bool]) -> np.ndarray:
        """The mean of the network's logits over some passes. `ways` says of each whether it is of the mirror image."""
        logits = np.zeros((*views.shape, len(self.words)), np.float32)
        count = BATCH if self.shape.network in OUR_NETWORKS else max(PIXELS // (views.shape[1] * self.size**2), 1)
        for first in range(0, len(sheets), count):
            batch, doors = (torch.tensor(part[first : first + count], device=self.device) for part in (sheets, views))
            passes = []
            for is_mirrored in ways:
                flags = torch.full((len(batch),), is_mirrored, device=self.device)
                passes.append(self.network(*(flipped(batch, doors) if is_mirrored else (batch, doors)), flags))
            logits[first : first + count] = (sum(passes[1:], passes[0]) / len(passes)).cpu().numpy()
        return logits

    def _small_weights(self) -> dict[str, np.ndarray]:
        weights = weights_of(self.network)
        if bits := self.about.get("bits"):
            return quantise(weights, bits)
        return {name: _halved(array) for name, array in weights.items()}

    def as_stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The arrays and the header of its file."""
        header = {"shape": asdict(self.shape), "words": self.words, "about": self.about, "hash": self.hash}
        return (self._rounded or self._small_weights()) | {"temperatures": self.temperatures}, header

    def save(self, path: Path) -> None:
        save_arrays(path, "eyes", *self.as_stored(), packed="bits" in self.about)

    def round_as_stored(self) -> None:
        """So that what is calibrated and hashed is what a user will load. `about["bits"]` asks for fewer than 16."""
        self._rounded = self._small_weights()
        set_weights(self.network, dequantise(self._rounded))
        self.forget_hash()

    @classmethod
    def restored(cls, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> "Eyes":
        """From what its file holds."""
        shape = ClassifierConfig(**header["shape"])
        weights = dict(arrays)
        with torch.random.fork_rng([]):
            eyes = cls(shape.build(len(header["words"])), shape, header["words"], header["about"])
        eyes.temperatures = weights.pop("temperatures")
        eyes.hash = header["hash"]
        set_weights(eyes.network, dequantise(weights))
        return eyes


def _halved(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float16) if array.ndim > 1 and array.dtype == np.float32 else array
