"""A trained hand: a generator of strokes, its words, and how it samples."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.parts import Part
from pixo_ai.hands.config import GeneratorConfig, Sampling
from pixo_ai.hands.hand import Hand
from pixo_ai.hands.network import Generator
from pixo_ai.hands.sampling import sample
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.nn.quantise import dequantise, quantise
from pixo_ai.store.arrays import fingerprint, load_arrays, save_arrays

BATCH = 256
BITS = 8
GENERATED = "the hand {name} generates its drawings, so figures on them say nothing about people's."


class LearnedHand(Hand):
    def __init__(
        self,
        generator: Generator,
        shape: GeneratorConfig,
        words: Sequence[str],
        sampling: Sampling,
        about: dict[str, Any],
        name: str = "learned",
    ) -> None:
        self.generator, self.shape, self.words, self.sampling = generator.eval(), shape, tuple(words), sampling
        self.about, self.name, self.caveats = about, name, (GENERATED.format(name=name),)
        self.hash = fingerprint(self.words, asdict(sampling), *weights_of(generator).values())

    def points(self, words: Sequence[str], rng: np.random.Generator) -> list[np.ndarray]:
        numbers = self.numbers_of(words)
        batches = np.array_split(numbers, -(-len(numbers) // BATCH)) if len(numbers) else []
        return [points for batch in batches for points in sample(self.generator, batch, rng, self.sampling)]

    def save(self, path: Path) -> None:
        """The weights are rounded, so measure the hand that `load` gives."""
        header = {"shape": asdict(self.shape), "words": self.words, "sampling": asdict(self.sampling)}
        stored = quantise(weights_of(self.generator), BITS)
        save_arrays(path, "hand", stored, header | {"about": self.about}, packed=True)

    @classmethod
    def load(cls, path: Path, part: Part | None = None) -> "LearnedHand":
        """The `part` gives it its name, and its arguments replace the stored settings of `Sampling`."""
        arrays, header = load_arrays(path, "hand")
        name, changes = (part.name, part.arguments) if part else (str(path), {})
        for key in changes:
            check_choice(f"argument of the hand {name}", key, [field.name for field in fields(Sampling)])
        try:
            shape, sampling = GeneratorConfig(**header["shape"]), Sampling(**header["sampling"])
            with torch.random.fork_rng([]):
                generator = Generator(len(header["words"]), shape)
            set_weights(generator, dequantise(arrays))
            return cls(generator, shape, header["words"], replace(sampling, **changes), header["about"], name)
        except (KeyError, TypeError, RuntimeError):
            raise PixoError(f"the weights in {path} do not fit its network. Copy or train the hand again.") from None
