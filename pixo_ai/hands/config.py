"""The settings of a learned hand. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import asdict, dataclass, field
from typing import Any

from pixo_ai.core.errors import PixoError, check_integer, check_number

LEARNED_FROM, HELD_OUT = "eyes_train", "eyes_val"
HEADS = 4  # of attention


@dataclass(frozen=True)
class GeneratorConfig:
    """All that it takes to build a generator of strokes again.

    Args:
        grid: How many places a point can take along each side of the sheet.
        width: Of the transformer.
        layers: Of the transformer.
    """

    grid: int = 64
    width: int = 128
    layers: int = 4

    def __post_init__(self) -> None:
        check_integer("generator.grid", self.grid, 8, 256)
        check_integer("generator.layers", self.layers, 1, 48)
        if check_integer("generator.width", self.width, HEADS, 2048) % HEADS:
            raise PixoError(f"generator.width must be a multiple of {HEADS}, not {self.width}.")


@dataclass(frozen=True)
class Sampling:
    """How a learned hand picks each point.

    Args:
        temperature: Of where the pen goes. Lower is neater, and less varied.
        guidance: How far it leans away from what it would draw for any word, and so toward what marks this one out.
        pen_temperature: Of whether the pen goes on, lifts or stops.
        pen_guidance: The guidance for that choice.
        cutoff: A choice is left out if, before any guidance, it is less than this share as likely as the likeliest.
        ramp: Guidance grows to its full strength over this many points, which leaves a drawing's layout more varied.
    """

    temperature: float = 0.6
    guidance: float = 4.0
    pen_temperature: float = 0.6
    pen_guidance: float = 2.0
    cutoff: float = 0.02
    ramp: int = 6

    def __post_init__(self) -> None:
        for name in ("temperature", "pen_temperature"):
            check_number(f"generator.{name}", getattr(self, name), 0.01, 10)
        for name in ("guidance", "pen_guidance"):
            check_number(f"generator.{name}", getattr(self, name), 0, 20)
        check_number("generator.cutoff", self.cutoff, 0, 1)
        check_integer("generator.ramp", self.ramp, 1)


@dataclass(frozen=True)
class HandConfig:
    """How a hand is trained.

    Args:
        batch: Rows of 128 points in a step. A row holds three or four drawings.
        learning_rate: At its peak. It falls to 0.
        weight_decay: Of the hidden layers.
        dropout: Of what each layer adds.
        augment: The strongest distortion of strokes. The generator is told each drawing's, and draws with none.
        mirror: The share of drawings that are flipped, and flagged as such.
        shuffle: The share whose strokes come in another order and direction, and are flagged as such.
    """

    shape: GeneratorConfig = field(default_factory=GeneratorConfig)
    sampling: Sampling = field(default_factory=Sampling)
    steps: int = 3_000
    batch: int = 16
    learning_rate: float = 5e-3
    weight_decay: float = 0.05
    dropout: float = 0.0
    augment: float = 0.4
    mirror: float = 0.0
    shuffle: float = 0.0
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: float = 30

    def __post_init__(self) -> None:
        check_integer("steps", self.steps, 1)
        check_integer("generator.batch", self.batch, 1, 4096)
        check_integer("seed", self.seed, 0)
        for name in ("learning_rate", "weight_decay", "augment"):
            check_number(f"generator.{name}", getattr(self, name), 0)
        for name in ("dropout", "mirror", "shuffle"):
            check_number(f"generator.{name}", getattr(self, name), 0, 0.9)
        check_number("checkpoint_seconds", self.checkpoint_seconds, 0)

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it."""
        left_out = ("shape", "sampling", "device", "checkpoint_seconds")
        return asdict(self.shape) | {key: value for key, value in asdict(self).items() if key not in left_out}
