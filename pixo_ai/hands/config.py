"""The settings of a learned hand. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

from annotated_types import Interval, MultipleOf

from pixo_ai.core.settings import Amount, Count, Seed, Settings, Share

LEARNED_FROM = "eyes_train"
HELD_OUT = "eyes_val"
HEADS = 4  # of attention
Temperature = Annotated[float, Interval(ge=0.01, le=10)]
Guidance = Annotated[float, Interval(ge=0, le=20)]
PartialShare = Annotated[float, Interval(ge=0, le=0.9)]


@dataclass(frozen=True)
class GeneratorConfig(Settings):
    """All that it takes to build a generator of strokes again.

    Args:
        grid: How many places a point can take along each side of the sheet.
        width: Of the transformer.
        layers: Of the transformer.
        rater: Eyes that rank the drawings of each word by how clear they are. The generator is told each one's rank.
    """

    group = "generator."

    grid: Annotated[int, Interval(ge=8, le=256)] = 64
    width: Annotated[int, Interval(ge=HEADS, le=2048), MultipleOf(HEADS)] = 128
    layers: Annotated[int, Interval(ge=1, le=48)] = 4
    rater: str | None = None


@dataclass(frozen=True)
class Sampling(Settings):
    """How a learned hand picks each point.

    Args:
        temperature: Of where the pen goes. Lower is neater, and less varied.
        guidance: How far it leans away from what it would draw for any word, and so toward what marks this one out.
        pen_temperature: Of whether the pen goes on, lifts or stops.
        pen_guidance: The guidance for that choice.
        cutoff: A choice is left out if, before any guidance, it is less than this share as likely as the likeliest.
        ramp: Guidance grows to its full strength over this many points, which leaves a drawing's layout more varied.
        clarity: With a `rater`, the rank that it draws for: -1 is a word's least clear drawing, and 1 its clearest.
    """

    group = "generator."

    temperature: Temperature = 0.6
    guidance: Guidance = 4.0
    pen_temperature: Temperature = 0.6
    pen_guidance: Guidance = 2.0
    cutoff: Share = 0.02
    ramp: Count = 6
    clarity: Annotated[float, Interval(ge=-2, le=2)] = 0.0


@dataclass(frozen=True)
class HandConfig(Settings):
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
    steps: Count = 3_000
    batch: Annotated[int, Interval(ge=1, le=4096)] = 16
    learning_rate: Amount = 5e-3
    weight_decay: Amount = 0.05
    dropout: PartialShare = 0.0
    augment: Amount = 0.4
    mirror: PartialShare = 0.0
    shuffle: PartialShare = 0.0
    seed: Seed = 0
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: Amount = 30

    def key_of(self, name: str) -> str:
        return name if name in ("steps", "seed", "device", "precision", "checkpoint_seconds") else f"generator.{name}"

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it."""
        left_out = ("shape", "sampling", "device", "checkpoint_seconds")
        return asdict(self.shape) | {key: value for key, value in asdict(self).items() if key not in left_out}
