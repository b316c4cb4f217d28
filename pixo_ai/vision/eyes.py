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
from pixo_ai.game.rules import ALL_DOORS, VIEWS
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.store.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.vision.classifier import Classifier
from pixo_ai.vision.config import ClassifierConfig
from pixo_ai.vision.networks import flipped

BATCH = 128


class Eyes(Classifier):
    def __init__(
        self, network: nn.Module, shape: ClassifierConfig, words: Sequence[str], about: dict[str, Any]
    ) -> None:
        self.network, self.shape, self.words, self.about = network.eval(), shape, tuple(words), about
        self.size = shape.size
        self.temperatures = np.ones(VIEWS, np.float32)

    @cached_property
    def hash(self) -> str:  # type: ignore[override]
        return fingerprint(self.words, self.temperatures, *weights_of(self.network).values())

    @torch.no_grad()
    def logits(self, sheets: np.ndarray, views: Sequence[int] = range(ALL_DOORS + 1)) -> np.ndarray:
        device = next(self.network.parameters()).device
        logits = np.zeros((len(sheets), len(views), len(self.words)), np.float32)
        shown = np.flatnonzero(views)  # words are dealt uniformly, so with no door open, zeros are the prior
        for first in range(0, len(sheets) if len(shown) else 0, BATCH):
            batch = torch.tensor(sheets[first : first + BATCH], device=device)
            doors = torch.tensor(np.take(views, shown), device=device).expand(len(batch), -1)
            upright = torch.zeros(len(batch), dtype=torch.bool, device=device)
            found = self.network(batch, doors, upright)
            if self.about.get("mirrors"):
                found = (found + self.network(*flipped(batch, doors), ~upright)) / 2
            logits[first : first + BATCH, shown] = found.cpu().numpy()
        return logits / self.temperatures[list(views), None]

    def save(self, path: Path) -> None:
        arrays = {name: _stored(array) for name, array in weights_of(self.network).items()}
        header = {"shape": asdict(self.shape), "words": self.words, "about": self.about, "hash": self.hash}
        save_arrays(path, "eyes", {**arrays, "temperatures": self.temperatures}, header)

    def round_as_stored(self) -> None:
        """So that what is calibrated and hashed is what a user will load."""
        set_weights(self.network, {name: _stored(array) for name, array in weights_of(self.network).items()})

    @classmethod
    def load(cls, path: Path) -> "Eyes":
        arrays, header = load_arrays(path, "eyes")
        try:
            shape = ClassifierConfig(**header["shape"])
            with torch.random.fork_rng([]):
                eyes = cls(shape.build(len(header["words"])), shape, header["words"], header["about"])
            eyes.temperatures, eyes.hash = arrays.pop("temperatures"), header["hash"]
            set_weights(eyes.network, arrays)
        except (KeyError, TypeError, RuntimeError):
            raise PixoError(f"the weights in {path} do not fit its network. Copy or train the eyes again.") from None
        return eyes


def _stored(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float16) if array.ndim > 1 and array.dtype == np.float32 else array
