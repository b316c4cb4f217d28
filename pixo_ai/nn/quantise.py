"""Weights in a few bits each, for the networks that we ship. Stored packed, a weight takes a little under its bits."""

from collections.abc import Mapping

import numpy as np

STEP = "/step"  # ends the name of the array that holds a matrix's step for each row
SMALL = 4096  # a matrix of fewer weights is not worth the error


def quantise(weights: Mapping[str, np.ndarray], bits: int) -> dict[str, np.ndarray]:
    """Round each row of the large matrices to a grid of its own, of 2 to 8 bits. What is left stays as it is."""
    stored = dict(weights)
    levels = 2 ** (bits - 1) - 1
    for name, array in weights.items():
        if array.ndim > 1 and array.size >= SMALL and array.dtype == np.float32:
            largest = np.abs(array).max(tuple(range(1, array.ndim)), keepdims=True)
            step = np.maximum(largest / levels, np.finfo(np.float32).tiny).astype(np.float32)
            stored[name] = np.rint(array / step).astype(np.int8)
            stored[name + STEP] = step
    return stored


def dequantise(stored: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The weights that `quantise` stands for. Arrays that it never touched come back as they are."""
    names = [name for name in stored if not name.endswith(STEP)]
    return {name: stored[name] * stored[name + STEP] if name + STEP in stored else stored[name] for name in names}
