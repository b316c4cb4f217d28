"""A trained hand: a generator of strokes, its words, and how it samples."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.progress import progress
from pixo_ai.hands.config import GeneratorConfig, Sampling
from pixo_ai.hands.hand import NOT_PEOPLES, Hand
from pixo_ai.hands.network import Generator
from pixo_ai.hands.sampling import sample
from pixo_ai.hands.stored import drawing_hash, header_of
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.nn.choice import chosen_device
from pixo_ai.nn.devices import pick_device
from pixo_ai.nn.quantise import dequantise, quantise

BATCH = 256
LONG_WORK = 1024  # drawings. Fewer come from a caller that has a progress bar of its own, or needs none
BITS = 7


def save_hand(
    path: Path, generator: Generator, words: Sequence[str], sampling: Sampling, about: Mapping[str, Any]
) -> None:
    """The weights are rounded, so measure the hand that is loaded from the file."""
    stored = quantise(weights_of(generator), BITS)
    header = {"shape": asdict(generator.shape), "words": words, "sampling": asdict(sampling), "about": about}
    save_arrays(path, "hand", stored, header | {"hash": fingerprint(*stored.values())}, packed=True)


class LearnedHand(Hand):
    """What `save_hand` wrote.

    Args:
        path: Its file.
        name: What results call it.
        changes: Settings of `Sampling`, in place of the stored ones.
    """

    def __init__(self, path: Path, name: str = "learned", changes: Mapping[str, Any] | None = None) -> None:
        header = header_of(path)
        arrays = load_arrays(path, "hand")[0]
        for key in changes or {}:
            check_choice(f"argument of the hand {name}", key, [field.name for field in fields(Sampling)])
        try:
            header["sampling"] |= changes or {}
            self.words = tuple(header["words"])
            self.sampling = Sampling(**header["sampling"])
            with torch.random.fork_rng([]):
                self.generator = Generator(len(self.words), GeneratorConfig(**header["shape"]))
            set_weights(self.generator, dequantise(arrays))
        except (TypeError, RuntimeError):
            raise PixoError(f"the weights in {path} do not fit its network. Copy or train the hand again.") from None
        if "clarity" in (changes or {}) and not self.generator.shape.rater:
            raise PixoError(f"the hand {name} learned without a generator.rater, so it has no clarity. Leave that out.")
        self.generator.eval().to(pick_device(chosen_device()))
        self.name = name
        self.hash = drawing_hash(header)
        self.caveats = (NOT_PEOPLES.format(name),)

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        return self.seeded(words, rng.integers(2**63, size=len(words)).tolist())

    def seeded(self, words: Sequence[str], seeds: Sequence[int]) -> list[np.ndarray]:
        """A drawing follows from its word and its seed, but for rounding, which differs by batch and by machine."""
        numbers = self.numbers_of(words)
        drawings = list[np.ndarray]()
        is_long = len(words) > LONG_WORK
        with progress("Drawing", len(words)) if is_long else nullcontext(lambda amount: None) as advance:
            for first in range(0, len(words), BATCH):
                batch = slice(first, first + BATCH)
                drawings += sample(self.generator, numbers[batch], seeds[batch], self.sampling)
                advance(len(numbers[batch]))
        return drawings
