"""The settings of eyes and of their training. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import PixoError, check_integer, check_number
from pixo_ai.game.rules import ALL_DOORS
from pixo_ai.vision.loading import load_classifier

if TYPE_CHECKING:
    from torch import nn

MAX_BATCH = 16_384


@dataclass(frozen=True)
class ClassifierConfig:
    """All that it takes to build a network again.

    Args:
        network: `quadrants`, or the name of a torchvision model.
        size: Of a sheet, in pixels.
        width: The channels of the first convolution.
        joined: The width of the head that joins the quadrants.
    """

    network: str = "quadrants"
    size: int = 48
    width: int = 64
    joined: int = 512

    def __post_init__(self) -> None:
        check_integer("vision.width", self.width, 1, 1024)
        check_integer("vision.joined", self.joined, 1, 8192)
        if check_integer("vision.size", self.size, 32, 512) % 16:
            raise PixoError(f"vision.size must be a multiple of 16, such as 48 or 64, not {self.size}.")

    def build(self, words: int) -> "nn.Module":
        import torch

        from pixo_ai.vision.networks import QuadrantNetwork, TorchvisionNetwork

        if self.network == "quadrants":
            return QuadrantNetwork(words, self.size, self.width, self.joined)
        return TorchvisionNetwork(self.network, words).to(memory_format=torch.channels_last)  # type: ignore[call-overload]


@dataclass(frozen=True)
class EyesConfig:
    """How eyes are trained.

    Args:
        batch: Drawings in a step.
        views: Of each drawing; with more than one, the first has every door open. By default 4, or 1 for a torchvision
            model.
        learning_rate: At its peak. It falls to 0.
        weight_decay: Of the hidden layers.
        augment: How strongly strokes are distorted.
        mirror: The share of sheets that are flipped, and flagged as such.
        start: Eyes whose network and weights to start from.
        device: auto, cuda, mps or cpu.
    """

    shape: ClassifierConfig = field(default_factory=ClassifierConfig)
    steps: int = 10_000
    batch: int = 384
    views: int | None = None
    learning_rate: float = 6e-3
    weight_decay: float = 0.1
    augment: float = 1.3
    mirror: float = 0.4
    start: str | None = None
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: float = 30

    def __post_init__(self) -> None:
        check_integer("steps", self.steps, 1)
        check_integer("vision.batch", self.batch, 2, MAX_BATCH)
        check_integer("vision.views", self.views_of_each, 1, ALL_DOORS)
        check_integer("seed", self.seed, 0)
        for name in ("learning_rate", "weight_decay", "augment"):
            check_number(f"vision.{name}", getattr(self, name), 0)
        check_number("vision.mirror", self.mirror, 0, 1)
        check_number("checkpoint_seconds", self.checkpoint_seconds, 0)

    @property
    def views_of_each(self) -> int:
        if self.views is None:
            return 4 if self.shape.network == "quadrants" else 1
        return self.views

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it."""
        settings = asdict(self.shape) | asdict(self) | {"views": self.views_of_each}
        settings["start"] = self.start and load_classifier(self.start).hash
        return {key: value for key, value in settings.items() if key not in ("shape", "device", "checkpoint_seconds")}
