"""What slow eyes have answered, kept on disk by the very pixels that they were shown.

Each batch is a file of its own, which is never changed. So a stopped run loses one batch at most, and processes share
the cache without a lock. A file is named by its checksum, and one that does not match it is passed over.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.cache import LOOKS
from pixo_ai.core.errors import PixoError
from pixo_ai.core.paths import cache_places

KIND = "answers"
KEY_BYTES = 16


def key_of(sheet: np.ndarray) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(sheet).data).digest()[:KEY_BYTES]


class Answers:
    """Logits `[words]` in `known`, by the `key_of` a covered sheet.

    Args:
        folders: Where to look for them. New ones are written to the last.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders
        self.known: dict[bytes, np.ndarray] = {}
        self._read: set[Path] = set()

    def catch_up(self) -> None:
        """Read what earlier runs and other processes have stored."""
        stored = {path for folder in self.folders for path in folder.glob("*.safetensors")}
        for path in sorted(stored - self._read):
            self._read.add(path)
            with suppress(PixoError, OSError, KeyError):
                arrays, _ = load_arrays(path, KIND)
                if fingerprint(arrays["keys"], arrays["logits"]) == path.stem:
                    self._learn(arrays["keys"], arrays["logits"])

    def add(self, keys: Sequence[bytes], logits: np.ndarray) -> None:
        rows = np.frombuffer(b"".join(keys), np.uint8).reshape(-1, KEY_BYTES)
        path = self.folders[-1] / f"{fingerprint(rows, logits)}.safetensors"
        save_arrays(path, KIND, {"keys": rows, "logits": logits}, {})
        self._read.add(path)
        self._learn(rows, logits)

    def _learn(self, keys: np.ndarray, logits: np.ndarray) -> None:
        for key, answer in zip(keys, logits, strict=True):
            self.known.setdefault(key.tobytes(), answer)


_answers_in = lru_cache(4)(Answers)


def answers_of(eyes_hash: str) -> Answers:
    """Those of some eyes. A process reads each file once, however often it loads the eyes."""
    return _answers_in(tuple(cache_places(LOOKS, eyes_hash)))
