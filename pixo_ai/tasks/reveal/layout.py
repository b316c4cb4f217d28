"""The named slices of an observation of one drawing, and their bounds."""

from itertools import accumulate

import numpy as np

from pixo_ai.tasks.reveal.rules import MAX_COST
from pixo_ai.tasks.reveal.viewers import DEPTH, NO_WORD

MAX_FEATURE = 1e4  # the eyes' encodings are far smaller, but a space needs bounds that do not depend on the drawings
Slices = dict[str, slice]


def slices_for(regions: int, features: int = 0, has_eyes: bool = True) -> Slices:
    beliefs = {"belief": DEPTH, "rest": 1, "candidates": DEPTH} if has_eyes else {}
    sizes = {"open": regions, **beliefs, "cost": 1, "features": features}
    ends = accumulate(sizes.values())
    return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True) if size}


def size_of(slices: Slices) -> int:
    return max(part.stop for part in slices.values())


def bounds(slices: Slices, words: int) -> tuple[np.ndarray, np.ndarray]:
    low = np.zeros(size_of(slices), np.float32)
    high = np.ones(size_of(slices), np.float32)
    ranges = {"candidates": (NO_WORD, words - 1), "cost": (0, MAX_COST), "features": (-MAX_FEATURE, MAX_FEATURE)}
    for name in ranges.keys() & slices.keys():
        low[slices[name]], high[slices[name]] = ranges[name]
    return low, high
