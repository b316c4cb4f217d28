"""Five fixed splits, so that eyes never play on a drawing that they learned from."""

import hashlib

from pixo_ai.drawings.ids import TWIN

SHARES = {"eyes_train": 78, "eyes_val": 4, "play_train": 9, "play_val": 3, "play_test": 6}
SPLITS = tuple(SHARES)
PLAY_SPLITS = SPLITS[2:]
ALL = "all"
_SPLIT_OF_PERCENTILE = [split for split, share in enumerate(SHARES.values()) for _ in range(share)]


def hash_id(key_id: str) -> int:
    """The first eight bytes of the id's SHA-256. The id itself will not do: its low 21 bits are always zero."""
    return int.from_bytes(hashlib.sha256(key_id.encode()).digest()[:8], "big")


def split_of(key_id: str) -> int:
    """The index in `SPLITS` of the drawing with this id. Drawings that came with one id share a split."""
    return _SPLIT_OF_PERCENTILE[hash_id(key_id.partition(TWIN)[0]) % 100]
