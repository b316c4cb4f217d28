"""Other people's image classifiers as the network of eyes: torchvision's, timm's, or a user's own class."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from pixo_ai.core.errors import FAULTS, PixoError, check_choice, suggestion
from pixo_ai.core.parts import Part, recall_part
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.drawings.render import DOOR_GREY, PAPER
from pixo_ai.eyes.networks import ink_of, open_regions
from pixo_ai.nn.checkpoints import load_tensors
from pixo_ai.nn.devices import channels_last

TIMM = "timm/"
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # the mean and the standard deviation of its channels
# The builders of these add a step of their own to ImageNet's scaling, which comes to this.
INCEPTIONS = ("googlenet", "inception_v3")
INCEPTION = ((0.5,) * 3, (0.5,) * 3)
TINT = 0.25  # how much darker the blue channel of a mirrored sheet is
Scaling = tuple[Sequence[float], Sequence[float]]


class Backbone(nn.Module):
    """A classifier of pictures `[n, 3, size, size]`, run once for each view.

    From scratch, its channels are the ink, the closed regions and the mirror flag. From pretrained weights, they are
    the covered sheet as a photograph would give it, standardised by `scaling`: the mean and the standard deviation
    that those weights expect. Unless the model is a user's own, which may `view` its maps, it is laid out for speed.
    With `takes_pictures`, its sheets may be in RGB, and no colour is then free to flag a mirrored one.
    """

    masks: Tensor
    scaling: Tensor | None

    def __init__(
        self,
        model: nn.Module,
        pattern: Pattern,
        size: int,
        scaling: Scaling | None,
        is_own: bool,
        takes_pictures: bool = False,
    ) -> None:
        super().__init__()
        self.takes_pictures = takes_pictures
        self.model = model if is_own else model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.is_own = is_own
        self.is_ordered = pattern.is_ordered
        self.register_buffer("scaling", None if scaling is None else torch.tensor(scaling), persistent=False)
        masks = torch.ones(1, size, size) if pattern.is_ordered else torch.from_numpy(pattern.masks(size)).float()
        self.register_buffer("masks", masks, persistent=False)

    def _channels(self, sheets: Tensor, visible: Tensor, mirrored: Tensor) -> Tensor:
        """`[n, views, size, size, 3]`, from where each view is open."""
        if self.takes_pictures and self.scaling is not None:
            colours = sheets if sheets.ndim == 4 else sheets[..., None]
            covered = torch.where(visible[..., None] > 0, colours[:, None].float(), DOOR_GREY)
            return (covered / PAPER - self.scaling[0]) / self.scaling[1]
        ink = ink_of(sheets)[:, None] * visible
        closed = 1 - visible
        flag = mirrored[:, None, None, None].expand_as(visible).float()
        if self.scaling is not None:
            grey = 1 - ink - closed * (1 - DOOR_GREY / PAPER)
            return (torch.stack([grey, grey, grey - TINT * flag], dim=-1) - self.scaling[0]) / self.scaling[1]
        return torch.stack([ink, closed, flag], dim=-1)

    def forward(self, sheets: Tensor, views: Tensor, mirrored: Tensor) -> Tensor:
        is_open = open_regions(views, len(self.masks)).float()
        visible = (is_open @ self.masks.flatten(1)).unflatten(-1, self.masks.shape[1:]).float()
        pictures = self._channels(sheets, visible, mirrored).flatten(0, 1).permute(0, 3, 1, 2)
        layout = torch.contiguous_format if self.is_own else channels_last(pictures.device)
        output = self.model(pictures.contiguous(memory_format=layout))
        return getattr(output, "logits", output).reshape(*views.shape, -1)


def names_own_class(name: str) -> bool:
    return ":" in name and not name.startswith(TIMM)


def scaling_of(name: str, model: nn.Module) -> Scaling:
    """What a model's published weights expect. A user's own may say so as timm's do, and else gets ImageNet's."""
    if published := getattr(model, "pretrained_cfg", None):
        return published["mean"], published["std"]
    if names_own_class(name):
        return IMAGENET
    if name in INCEPTIONS:
        return INCEPTION
    import torchvision

    transforms = torchvision.models.get_model_weights(name)["DEFAULT"].transforms()
    return transforms.mean, transforms.std


def _torchvision_model(name: str, words: int, arguments: Mapping[str, Any], weights: bool | str) -> nn.Module:
    import torchvision

    check_choice("network", name, ["quadrants", "regions", *torchvision.models.list_models(torchvision.models)])
    quiet = {"init_weights": True} if name in INCEPTIONS else {}  # else they warn of a new default
    model = torchvision.models.get_model(name, num_classes=words, **quiet | dict(arguments))
    for child_name, child in model.named_children():
        if child_name.lower().startswith("aux"):  # no loss uses these heads, and torchrun refuses unused weights
            child.requires_grad_(False)
    if weights is True:
        published = torchvision.models.get_model_weights(name)["DEFAULT"]
        _take_weights(model, published.get_state_dict(progress=False, weights_only=True), name)
    elif weights:
        _take_weights(model, _read_weights(Path(weights)), weights)
    return model


def _timm_model(name: str, words: int, size: int, arguments: Mapping[str, Any], weights: bool | str) -> nn.Module:
    try:
        import timm
    except ImportError:
        raise PixoError(f"{TIMM}{name} needs timm. Install it with: pip install 'pixo-ai[backbones]'") from None
    if ":" in name or not timm.is_model(name):
        raise PixoError(f"timm has no model {name!r}. {suggestion(name, timm.list_models())}")
    options = {"num_classes": words, "pretrained": bool(weights), **arguments}
    if isinstance(weights, str):
        options["pretrained_cfg_overlay"] = {"state_dict": _read_weights(Path(weights))}
    if timm.get_pretrained_cfg_value(name, "fixed_input_size"):
        options["img_size"] = size
    model = timm.create_model(name, **options)
    patch = getattr(getattr(model, "patch_embed", None), "patch_size", (1,))
    if size % (patch[0] if isinstance(patch, tuple | list) else patch):
        raise ValueError(f"its patches of {patch} would leave out the edge of a sheet of {size}")
    return model


def _read_weights(path: Path) -> dict[str, Tensor]:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        return {name: weight.float() for name, weight in load_file(path.expanduser()).items()}
    except (OSError, SafetensorError):
        raise PixoError(f"vision.pretrained={path} is not a .safetensors file. Give one, or true.") from None


def _take_weights(model: nn.Module, weights: Mapping[str, Tensor], origin: object) -> None:
    """All but the last layer's, which were for other classes."""
    own = model.state_dict()
    # DenseNet's were published with dots in the layers' names, as in `norm.1` for `norm1`.
    own_names = {name.replace(".", ""): name for name in own}
    named = {name if name in own else own_names.get(name.replace(".", ""), name): one for name, one in weights.items()}
    fitting = {name: weight for name, weight in named.items() if name in own and weight.shape == own[name].shape}
    if 2 * len(fitting) < len(own):
        raise PixoError(f"only {len(fitting)} of the network's {len(own)} arrays are in {origin}. Give its weights.")
    load_tensors(model, fitting, strict=False)


def _own_model(part: Part, words: int, size: int, weights: bool | str) -> nn.Module:
    model = part.build(words)
    if not isinstance(model, nn.Module):
        raise PixoError(
            f"{part.name} is not a torch module. To train it, make it one that is built as Class(words) and maps "
            "pictures [n, 3, size, size] to logits. Finished eyes go to `pixo reveal`, or to vision.teacher."
        )
    if any(map(is_lazy, chain(model.parameters(), model.buffers()))):
        with torch.no_grad():
            model.eval()(torch.zeros(2, 3, size, size))
    if isinstance(weights, str):
        _take_weights(model, _read_weights(Path(weights)), weights)
    return model


def build_model(
    name: str, words: int, size: int, arguments: Mapping[str, Any], source: str | None, weights: bool | str
) -> nn.Module:
    """The classifier that a name stands for.

    Args:
        name: A torchvision model, `timm/NAME` or `module:Class`.
        words: How many classes it has.
        size: Of its pictures.
        arguments: Keywords for its class.
        source: The hash of a user's class when it was trained.
        weights: Whether to start from its published weights, or a file of them.
    """
    if names_own_class(name):
        described = {"target": name, "arguments": arguments, "hash": source}
        return _own_model(recall_part("network", described, {}, Path("the eyes")), words, size, weights)
    try:
        if name.startswith(TIMM):
            return _timm_model(name.removeprefix(TIMM), words, size, arguments, weights)
        return _torchvision_model(name, words, arguments, weights)
    except PixoError:
        raise
    except FAULTS as error:
        if weights:
            raise PixoError(
                f"the pretrained weights of {name} could not be loaded ({error!r}). Check the connection, or give a "
                "file of them as vision.pretrained=FILE."
            ) from error
        raise


def takes_sheets(network: nn.Module, name: str, words: int, size: int) -> None:
    """Try a network as training will call it. Whatever it raises is passed on."""
    views = torch.ones(2, 1, dtype=torch.int64)
    with torch.no_grad():
        logits = network.train()(torch.zeros(2, size, size, dtype=torch.uint8), views, torch.zeros(2, dtype=torch.bool))
    if logits.shape[-1] != words:
        raise PixoError(f"{name} must give {words} logits for each picture, one a word, not {logits.shape[-1]}.")
