"""The state of a training: its network, its optimisers and whatever else it needs to go on."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.core.errors import PixoError, notify

if TYPE_CHECKING:
    import torch

CHECKPOINT = "checkpoint.safetensors"


class DivergedError(PixoError):
    def __init__(self, step: int, folder: Path) -> None:
        super().__init__(
            f"the run has diverged at step {step:,}: its loss, weights or outputs are huge or no longer finite. Any "
            f"checkpoint in {folder} is the last good one. Start a new run with a lower learning rate."
        )
        self.step = step
        self.folder = folder

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it comes back from a launcher's worker."""
        return type(self), (self.step, self.folder)


def weights_of(network: "torch.nn.Module") -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in network.state_dict().items()}


def set_weights(network: "torch.nn.Module", weights: Mapping[str, np.ndarray]) -> None:
    import torch

    load_tensors(network, {name: torch.tensor(array) for name, array in weights.items()})


def load_tensors(network: "torch.nn.Module", tensors: Mapping[str, "torch.Tensor"], strict: bool = True) -> None:
    """Through the network's own state dict, which carries the versions of its layers. MnasNet asks for those."""
    state = network.state_dict()
    state.clear()
    state.update(tensors)
    network.load_state_dict(state, strict=strict)


def section(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def save_checkpoint(
    path: Path,
    networks: Sequence["torch.nn.Module"],
    optimisers: Sequence["torch.optim.Optimizer"],
    about: Mapping[str, Any],
    extra: Mapping[str, np.ndarray] | None = None,
) -> None:
    arrays = {f"extra/{name}": array for name, array in (extra or {}).items()}
    for index, network in enumerate(networks):
        arrays |= {f"network{index}/{name}": array for name, array in weights_of(network).items()}
    for index, optimiser in enumerate(optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            tensors = {name: value for name, value in state.items() if hasattr(value, "cpu")}
            arrays |= {f"optimiser{index}/{parameter}/{name}": value.cpu().numpy() for name, value in tensors.items()}
    if not all(np.isfinite(array).all() for name, array in arrays.items() if not name.startswith("extra/")):
        raise DivergedError(about["step"], path.parent)
    save_arrays(path, "checkpoint", arrays, about)


def check_settings(folder: Path, then: Mapping[str, Any] | None, now: Mapping[str, Any]) -> None:
    """Refuse to go on from a checkpoint that another training wrote. A setting that one side lacks is newer."""
    if then is None:
        notify(f"the checkpoint in {folder} does not say what settings it had, so we take them to be these.")
        return
    now = json.loads(json.dumps(now))
    if changes := [
        f"{key}: {then[key]!r} then, {now[key]!r} now" for key in now if then.get(key, now[key]) != now[key]
    ]:
        raise PixoError(f"{folder} holds another training ({'; '.join(changes)}). Restore that, or use a new folder.")


def load_checkpoint(
    path: Path,
    networks: Sequence["torch.nn.Module"],
    optimisers: Sequence["torch.optim.Optimizer"],
    settings: Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Restore the networks and optimisers in place, and return the rest. It must have been saved with `settings`."""
    import torch

    arrays, about = load_arrays(path, "checkpoint")
    check_settings(path.parent, about["settings"], settings)
    try:
        for index, network in enumerate(networks):
            set_weights(network, section(arrays, f"network{index}/"))
    except RuntimeError:
        raise PixoError(f"{path} holds the weights of another network. Use a new folder.") from None
    for index, optimiser in enumerate(optimisers):
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, array in section(arrays, f"optimiser{index}/").items():
            parameter, name = key.split("/")
            state.setdefault(int(parameter), {})[name] = torch.tensor(array)
        optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})
        _lay_out_as_weights(optimiser)
    return about, section(arrays, "extra/")


def _lay_out_as_weights(optimiser: "torch.optim.Optimizer") -> None:
    """A file holds contiguous arrays, and fused Adam reads its state in the strides of the weight."""
    import torch

    for weight, state in optimiser.state.items():
        for name, value in state.items():
            if weight.ndim > 1 and value.shape == weight.shape:
                state[name] = torch.empty_like(weight, dtype=value.dtype).copy_(value)
