"""Features that are a dict travel as a row of bytes each, so that every algorithm can store and shuffle them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

Packing = Sequence[Sequence[Any]]  # for each array: its name, the name of its dtype, and the shape of one row


def packing_of(features: Mapping[str, np.ndarray]) -> Packing:
    """Floats become float32, and flags and bytes stay as they are. Other whole numbers become int64."""
    packing = []
    for name, array in features.items():
        kind = {"f": "float32", "b": "bool"}.get(array.dtype.kind, "uint8" if array.dtype == np.uint8 else "int64")
        packing.append((name, kind, array.shape[1:]))
    return packing


def shapes_in(packing: Packing) -> dict[str, tuple[int, ...]]:
    return {name: tuple(shape) for name, _, shape in packing}


def packed(features: Mapping[str, Any], packing: Packing) -> np.ndarray:
    """uint8 `[rows, bytes]`."""
    arrays = [np.ascontiguousarray(features[name], kind).reshape(-1, math.prod(shape)) for name, kind, shape in packing]
    return np.concatenate([array.view(np.uint8) for array in arrays], 1)


class Unpacking:
    """From packed rows to the dict of tensors that the features gave."""

    def __init__(self, packing: Packing) -> None:
        self.packing = packing

    def __call__(self, rows: Tensor) -> dict[str, Tensor]:
        tensors = {}
        first = 0
        for name, kind, shape in self.packing:
            dtype = getattr(torch, kind)
            end = first + math.prod(shape) * dtype.itemsize
            own = rows[..., first:end].flatten().clone()  # the copy is aligned for its dtype
            tensors[name] = own.view(dtype).reshape((*rows.shape[:-1], *shape))
            first = end
        return tensors


def _unpack_first_argument(network: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    features, *others = arguments
    return (network.unpack(features) if isinstance(features, Tensor) else features, *others)


def let_unpack(network: nn.Module, packing: Packing) -> None:
    """The network can then be called on packed rows, and its `forward` is given their dict."""
    network.unpack = Unpacking(packing)  # type: ignore[assignment]
    network.register_forward_pre_hook(_unpack_first_argument)
