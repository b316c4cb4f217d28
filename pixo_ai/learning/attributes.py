"""What a checkpoint keeps of an algorithm: those of its attributes that it knows how to store."""

from functools import partial
from numbers import Number
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.errors import notify
from pixo_ai.nn.checkpoints import section


def attributes_of(algorithm: Any, kind: type) -> list[Any]:
    """Those of a kind, alone or in a tuple."""
    groups = [value if type(value) is tuple else (value,) for value in vars(algorithm).values()]
    return [one for group in groups for one in group if isinstance(one, kind)]


def stored_attributes(algorithm: Any) -> dict[str, np.ndarray]:
    """Its tensors, arrays and numbers, alone or in a dict."""
    arrays = {}
    for name, value in vars(algorithm).items():
        entries = {f"{name}/{key}": one for key, one in value.items()} if isinstance(value, dict) else {name: value}
        for key, entry in entries.items():
            if isinstance(entry, Tensor):
                arrays[f"tensor/{key}"] = entry.detach().cpu().numpy()
            elif isinstance(entry, np.ndarray | Number):
                arrays[f"{'number' if isinstance(entry, Number) else 'array'}/{key}"] = np.asarray(entry)
    return arrays


def restore_attributes(algorithm: Any, arrays: dict[str, np.ndarray], device: torch.device) -> None:
    attributes = vars(algorithm)
    to_tensor = partial(torch.tensor, device=device)
    for kind, convert in {"tensor/": to_tensor, "array/": np.array, "number/": np.ndarray.item}.items():
        for path, array in section(arrays, kind).items():
            name, _, key = path.partition("/")
            home, key = (attributes.setdefault(name, {}), key) if key else (attributes, name)
            if isinstance(home.get(key), Tensor) and home[key].requires_grad:  # an optimiser holds on to it
                home[key].data = torch.tensor(array, device=home[key].device)
            else:
                home[key] = convert(array)  # type: ignore[operator]
    if lost := [name for name, value in attributes.items() if _has_unkept_state(value)]:
        notify(f"a checkpoint does not keep {', '.join(lost)} of the algorithm, so this run may end otherwise.")


def _has_unkept_state(value: Any) -> bool:
    is_kept = isinstance(value, nn.Module | torch.optim.Optimizer)
    return not is_kept and any(hasattr(value, method) for method in ("append", "state_dict", "bit_generator"))
