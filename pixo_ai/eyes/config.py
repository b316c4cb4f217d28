"""The settings of eyes and of their training. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import FAULTS, PixoError, check_flag, check_integer, check_number
from pixo_ai.drawings.doors import ALL_DOORS
from pixo_ai.drawings.patterns import QUADRANTS, Pattern, restore_pattern
from pixo_ai.eyes.loading import load_classifier

if TYPE_CHECKING:
    from torch import nn

OUR_NETWORKS = ("quadrants", "regions")
USUAL_SIZES = (64, 80, 96, 112, 128, 224, 256, 304, 384, 448, 512)  # tried in turn, for a model that needs more
MAX_BATCH = 16_384
LEAST_STD = 0.001


def _check_channels(what: str, values: Any, least: float) -> None:
    if values is not None and not (isinstance(values, list | tuple) and len(values) == 3):
        raise PixoError(f"{what} must list three numbers, such as [0.5,0.5,0.5], not {values!r}.")
    for value in values or ():
        check_number(f"each of {what}", value, least, 1)


@dataclass(frozen=True)
class ClassifierConfig:
    """All that it takes to build a network again.

    Args:
        network: `quadrants`, `regions`, the name of a torchvision model, `timm/NAME` or `module:Class`.
        size: Of a sheet, in pixels. A model that needs a larger one gets it.
        width: The channels of the first convolution.
        joined: The width of the head that joins the regions.
        encoded: The width of each region's encoding, in the `regions` network.
        depth: The blocks of its head.
        pretrained: Whether a torchvision or timm model starts from its published weights, or a .safetensors file of
            weights to start from.
        mean: Of the red, green and blue pixels, from 0 to 1, as pretrained weights expect; by default their own.
        std: Their standard deviations.
        pattern: As `Pattern.stored` gives it.
        arguments: Keywords for the class of a model that is not ours.
        source: The hash of a user's class.
    """

    network: str = "quadrants"
    size: int = 48
    width: int = 64
    joined: int = 512
    encoded: int = 256
    depth: int = 2
    pretrained: bool | str = False
    mean: list[float] | None = None
    std: list[float] | None = None
    pattern: Any = QUADRANTS.name
    arguments: dict[str, Any] = field(default_factory=dict)
    source: str | None = None

    def __post_init__(self) -> None:
        check_integer("vision.width", self.width, 1, 1024)
        check_integer("vision.joined", self.joined, 1, 8192)
        check_integer("vision.encoded", self.encoded, 1, 8192)
        check_integer("vision.depth", self.depth, 0, 32)
        if not isinstance(self.pretrained, str):
            check_flag("vision.pretrained", self.pretrained)
        for name in ("mean", "std"):
            _check_channels(f"vision.{name}", getattr(self, name), LEAST_STD if name == "std" else 0)
        if self.network in OUR_NETWORKS and (self.pretrained or self.arguments):
            raise PixoError(
                f"the {self.network} network has no pretrained weights and no arguments. Start from eyes=sharp, or "
                "name a torchvision or timm model."
            )
        if self.network == "quadrants" and self.pattern != QUADRANTS.name and not self.regions.is_ordered:
            raise PixoError("the quadrants network reads only quadrants and strokes. Use eyes=regions.")
        if check_integer("vision.size", self.size, 32, 512) % 16:
            raise PixoError(f"vision.size must be a multiple of 16, such as 48 or 64, not {self.size}.")

    @property
    def regions(self) -> Pattern:
        return restore_pattern(self.pattern)

    def build(self, words: int, is_new: bool = False) -> "nn.Module":
        """With `is_new`, pretrained weights are fetched. Else it is about to be given stored ones."""
        from pixo_ai.eyes.backbones import Backbone, build_model, names_own_class
        from pixo_ai.eyes.networks import QuadrantNetwork
        from pixo_ai.eyes.regions import RegionNetwork

        pattern = self.regions
        if not pattern.is_ordered and not pattern.masks(self.size).any((1, 2)).all():
            raise PixoError(f"a region of the pattern has no pixel on a sheet of {self.size}. Raise vision.size.")
        if self.network == "quadrants":
            return QuadrantNetwork(words, self.size, self.width, self.joined, pattern.regions * pattern.is_ordered)
        if self.network == "regions":
            return RegionNetwork(words, pattern, self.size, self.width, self.encoded, self.joined, self.depth)
        model = build_model(self.network, words, self.size, self.arguments, self.source, is_new and self.pretrained)
        return Backbone(model, pattern, self.size, self._scaling(model), names_own_class(self.network))

    def _scaling(self, model: "nn.Module") -> tuple[list[float], list[float]] | None:
        from pixo_ai.eyes.backbones import scaling_of

        if not self.pretrained:
            return None
        mean, std = (self.mean, self.std) if self.mean and self.std else scaling_of(self.network, model)
        return list(map(float, self.mean or mean)), list(map(float, self.std or std))

    def fitted(self, words: int) -> "ClassifierConfig":
        """With the first size, from its own on, that its model takes, and with the scaling that its weights expect."""
        if self.network in OUR_NETWORKS:
            return self
        from pixo_ai.eyes.backbones import TIMM, Backbone, build_model, names_own_class, takes_sheets

        faults, model, is_own = [], None, names_own_class(self.network)
        for size in (self.size, *(size for size in USUAL_SIZES if size > self.size)):
            try:
                if model is None or is_own or self.network.startswith(TIMM):  # torchvision's are built for no size
                    model = build_model(self.network, words, size, self.arguments, self.source, weights=False)
                takes_sheets(Backbone(model, self.regions, size, None, is_own), self.network, words, size)
                mean, std = self._scaling(model) or (None, None)
                return replace(self, size=size, mean=mean, std=std)
            except PixoError:
                raise
            except FAULTS as error:
                faults.append(error)
        raise PixoError(
            f"{self.network} takes no sheet of {self.size} to {USUAL_SIZES[-1]} pixels: at {self.size} it raised "
            f"{faults[0]!r}. Check its arguments, or give the vision.size that it needs."
        ) from faults[0]


@dataclass(frozen=True)
class EyesConfig:
    """How eyes are trained.

    Args:
        batch: Drawings in a step.
        views: Of each drawing; with more than one, the first has every door open. By default 4, or 1 for strokes and
            for a model that is not ours.
        uncovered: With one view, the share of sheets on which all is open. 1 suits eyes that will only teach.
        learning_rate: At its peak. It falls to 0.
        warm_up: The steps that it takes to reach its peak.
        weight_decay: Of the hidden layers.
        augment: How strongly strokes are distorted.
        mirror: The share of sheets that are flipped, and flagged as such.
        both_ways: Whether a belief is the mean of those about a sheet and its mirror image, which takes twice as long.
            Only for quadrants.
        placed: The share of drawings that are shrunk and moved, put in one quadrant, or repeated in all four.
        clutter: The share of sheets with another pen, doubled lines or stray marks.
        teacher: Eyes to distil. They see each drawing whole, and their belief is the target for all its views.
        teacher_weight: How much of the target is the teacher's; the rest is the word.
        soften: A temperature for the teacher's beliefs.
        start: Eyes whose network and weights to start from.
        compile: Whether to compile the network, which pays on a GPU. A resumed run then differs in its last bits.
    """

    shape: ClassifierConfig = field(default_factory=ClassifierConfig)
    steps: int = 10_000
    batch: int = 384
    views: int | None = None
    uncovered: float = 0.25
    learning_rate: float = 6e-3
    warm_up: int = 20
    weight_decay: float = 0.1
    augment: float = 1.3
    mirror: float = 0.4
    both_ways: bool = True
    placed: float = 0.0
    clutter: float = 0.0
    teacher: Any = None
    teacher_weight: float = 0.8
    soften: float = 1.0
    compile: bool = False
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
        for name in ("mirror", "uncovered", "placed", "clutter", "teacher_weight"):
            check_number(f"vision.{name}", getattr(self, name), 0, 1)
        for name in ("both_ways", "compile"):
            check_flag(f"vision.{name}", getattr(self, name))
        check_integer("vision.warm_up", self.warm_up, 1)
        check_number("vision.soften", self.soften, 0.1, 100)
        if self.shape.regions.is_ordered and self.views_of_each > 1:
            raise PixoError("with strokes, each view is a sheet of its own. Leave vision.views unset.")
        check_number("checkpoint_seconds", self.checkpoint_seconds, 0)

    @property
    def views_of_each(self) -> int:
        if self.views is None:
            return 4 if self.shape.network in OUR_NETWORKS and not self.shape.regions.is_ordered else 1
        return self.views

    def unread(self) -> dict[str, str]:
        """The keys that this training does not read, each with the reason."""
        shape, reasons = self.shape, {}
        if self.start is not None:
            reasons[f"the eyes {self.start} keep their own shape"] = "size width joined encoded depth"
        elif shape.network not in OUR_NETWORKS:
            reasons[f"{shape.network} has a shape of its own"] = "width joined encoded depth"
        elif shape.network == "quadrants":
            reasons["it shapes eyes=regions"] = "encoded depth"
        if not shape.pretrained:
            reasons["it is for vision.pretrained"] = "mean std"
        if self.teacher is None:
            reasons["there is no vision.teacher"] = "teacher_weight soften"
        if self.views_of_each > 1:
            reasons["with several vision.views, the first has all open"] = "uncovered"
        if shape.regions != QUADRANTS:
            reasons["only quadrants are read in the mirror too"] = "both_ways"
        return {f"vision.{key}": reason for reason, keys in reasons.items() for key in keys.split()}

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it."""
        settings = asdict(self.shape) | vars(self) | {"views": self.views_of_each}
        for name in ("start", "teacher"):
            settings[name] = settings[name] and load_classifier(settings[name], "cpu").hash
        free = ("shape", "device", "compile", "checkpoint_seconds")
        return {key: value for key, value in settings.items() if key not in free}
