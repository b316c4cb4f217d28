"""The settings of eyes and of their training. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Interval, Len, MultipleOf

from pixo_ai.core.errors import FAULTS, PixoError
from pixo_ai.core.settings import Amount, Count, Seed, Settings, Share
from pixo_ai.drawings.doors import ALL_DOORS
from pixo_ai.drawings.patterns import QUADRANTS, Pattern, restore_pattern

if TYPE_CHECKING:
    from torch import nn

OUR_NETWORKS = ("quadrants", "regions")
USUAL_SIZES = (64, 80, 96, 112, 128, 224, 256, 304, 384, 448, 512)  # tried in turn, for a model that needs more
MAX_BATCH = 16_384
Spread = Annotated[float, Interval(ge=0.001, le=1)]


@dataclass(frozen=True)
class ClassifierConfig(Settings):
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
        pictures: Whether a model that is not ours takes pictures untraced, with their colour and shading.
        pattern: As `Pattern.stored` gives it.
        arguments: Keywords for the class of a model that is not ours.
        source: The hash of a user's class.
    """

    group = "vision."

    network: str = "quadrants"
    size: Annotated[int, Interval(ge=32, le=512), MultipleOf(16)] = 48
    width: Annotated[int, Interval(ge=1, le=1024)] = 64
    joined: Annotated[int, Interval(ge=1, le=8192)] = 512
    encoded: Annotated[int, Interval(ge=1, le=8192)] = 256
    depth: Annotated[int, Interval(ge=0, le=32)] = 2
    pretrained: bool | str = False
    mean: Annotated[tuple[Share, ...], Len(3, 3)] | None = None
    std: Annotated[tuple[Spread, ...], Len(3, 3)] | None = None
    pictures: bool = False
    pattern: Any = QUADRANTS.name
    arguments: dict[str, Any] = field(default_factory=dict)
    source: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network in OUR_NETWORKS and (self.pretrained or self.arguments):
            raise PixoError(
                f"the {self.network} network has no pretrained weights and no arguments. Start from eyes=sharp, or "
                "name a torchvision or timm model."
            )
        if self.pictures and self.network in OUR_NETWORKS:
            raise PixoError(
                f"the {self.network} network reads ink alone. For vision.pictures, name a torchvision or timm model, "
                "as in eyes=resnet18, or a class of your own."
            )
        if self.pictures and self.regions.is_ordered:
            raise PixoError("a picture has no order of strokes. Leave out vision.pictures, or choose another pattern.")
        if self.network == "quadrants" and self.pattern != QUADRANTS.name and not self.regions.is_ordered:
            raise PixoError("the quadrants network reads only quadrants and strokes. Use eyes=regions.")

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
        return Backbone(model, pattern, self.size, self._scaling(model), names_own_class(self.network), self.pictures)

    def _scaling(self, model: "nn.Module") -> tuple[tuple[float, ...], tuple[float, ...]] | None:
        from pixo_ai.eyes.backbones import scaling_of

        if not (self.pretrained or self.pictures):
            return None
        mean, std = (self.mean, self.std) if self.mean and self.std else scaling_of(self.network, model)
        return tuple(map(float, self.mean or mean)), tuple(map(float, self.std or std))

    def fitted(self, words: int) -> "ClassifierConfig":
        """With the first size, from its own on, that its model takes, and with the scaling that its weights expect."""
        if self.network in OUR_NETWORKS:
            return self
        from pixo_ai.eyes.backbones import TIMM, Backbone, build_model, names_own_class, takes_sheets

        faults = []
        model = None
        is_own = names_own_class(self.network)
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
class EyesConfig(Settings):
    """How eyes are trained.

    Args:
        batch: Drawings in a step.
        views: Of each drawing; with more than one, the first has every door open. By default 4, or 1 for strokes and
            for a model that is not ours.
        uncovered: With one view, the share of sheets on which all is open. 1 suits eyes that will only teach.
        learning_rate: At its peak. It falls to 0.
        warm_up: The steps that it takes to reach its peak.
        weight_decay: Of the hidden layers.
        dropout: Of the features that the trunk of one of our networks gives its head.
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
    steps: Count = 10_000
    batch: Annotated[int, Interval(ge=2, le=MAX_BATCH)] = 384
    views: Annotated[int, Interval(ge=1, le=ALL_DOORS)] | None = None
    uncovered: Share = 0.25
    learning_rate: Amount = 6e-3
    warm_up: Count = 20
    weight_decay: Amount = 0.1
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.1
    augment: Amount = 1.3
    mirror: Share = 0.4
    both_ways: bool = True
    placed: Share = 0.0
    clutter: Share = 0.0
    teacher: Any = None
    teacher_weight: Share = 0.8
    soften: Annotated[float, Interval(ge=0.1, le=100)] = 1.0
    compile: bool = False
    start: str | None = None
    seed: Seed = 0
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: Amount = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shape.regions.is_ordered and self.views_of_each > 1:
            raise PixoError("with strokes, each view is a sheet of its own. Leave vision.views unset.")

    def key_of(self, name: str) -> str:
        return name if name in ("steps", "seed", "device", "precision", "checkpoint_seconds") else f"vision.{name}"

    @property
    def views_of_each(self) -> int:
        if self.views is None:
            return 4 if self.shape.network in OUR_NETWORKS and not self.shape.regions.is_ordered else 1
        return self.views

    def unread(self) -> dict[str, str]:
        """The keys that this training does not read, each with the reason."""
        shape = self.shape
        reasons = {}
        if self.start is not None:
            reasons[f"the eyes {self.start} keep their own shape"] = "size width joined encoded depth"
        elif shape.network not in OUR_NETWORKS:
            reasons[f"{shape.network} has a shape of its own"] = "width joined encoded depth"
        elif shape.network == "quadrants":
            reasons["it shapes eyes=regions"] = "encoded depth"
        if shape.network not in OUR_NETWORKS:
            reasons["it is for our own networks"] = "dropout"
        if not (shape.pretrained or shape.pictures):
            reasons["it is for vision.pretrained"] = "mean std"
        if shape.pictures:
            reasons["it changes strokes, and vision.pictures has none"] = "placed clutter"
        if self.teacher is None:
            reasons["there is no vision.teacher"] = "teacher_weight soften"
        if self.views_of_each > 1:
            reasons["with several vision.views, the first has all open"] = "uncovered"
        if shape.regions != QUADRANTS:
            reasons["only quadrants are read in the mirror too"] = "both_ways"
        return {f"vision.{key}": reason for reason, keys in reasons.items() for key in keys.split()}

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it, but for the eyes that it starts from and is taught by."""
        settings = asdict(self.shape) | vars(self) | {"views": self.views_of_each}
        free = ("shape", "start", "teacher", "device", "compile", "checkpoint_seconds")
        return {key: value for key, value in settings.items() if key not in free}
