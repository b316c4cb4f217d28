"""The drawings that the shipped models learned from or were measured on, known by their strokes.

A split follows from an id, and an id is easily lost: a spreadsheet cuts it, or a program numbers the rows. So a known
drawing has the split that it had for those models, whatever its id is now.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.ids import is_googles
from pixo_ai.drawings.render import PEN_DOWN
from pixo_ai.drawings.splits import SPLITS, split_of

KNOWN_FILE, KIND = shipped("data/embedded/known_drawings.safetensors"), "known drawings"
HASH_BYTES = 6  # of all Google's 50 million drawings, 0.02 are expected to be taken for a known one
FEW_POINTS = 4  # different people have drawn the very same line, or the same three corners


def stroke_hash(points: np.ndarray) -> int:
    """Of a drawing's strokes, wherever they lie on the sheet."""
    columns = points.T.copy()
    columns[:2] -= columns[:2].min(1, keepdims=True)
    columns[2] &= PEN_DOWN
    return int.from_bytes(hashlib.blake2b(columns.tobytes(), digest_size=HASH_BYTES).digest(), "big")


@cache
def _known() -> dict[int, int]:
    """The split of each hash. One that is in several has the first, which is the one that is most learned from."""
    hashes, known = load_arrays(KNOWN_FILE, KIND)[0], dict[int, int]()
    for number, split in reversed(list(enumerate(SPLITS))):
        known |= dict.fromkeys(hashes[split].tolist(), number)
    return known


def split_of_drawing(key_id: str, points: np.ndarray) -> int:
    """The index in `SPLITS`: the known one if its strokes are known, and else that of its id."""
    if not len(points) or (len(points) <= FEW_POINTS and is_googles(key_id)):
        return split_of(key_id)
    known = _known().get(stroke_hash(points))
    return split_of(key_id) if known is None else known


def save_known(drawings: Iterable[tuple[str, np.ndarray]], path: Path = KNOWN_FILE) -> None:
    """Write the file, from the ids and points of drawings whose ids are right."""
    hashes: dict[str, set[int]] = {split: set() for split in SPLITS}
    for key_id, points in drawings:
        hashes[SPLITS[split_of(key_id)]].add(stroke_hash(points))
    save_arrays(path, KIND, {split: np.array(sorted(own), np.uint64) for split, own in hashes.items()}, {}, packed=True)
