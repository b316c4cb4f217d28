"""A learned hand's file, as far as it can be read without torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pixo_ai.core.arrays import fingerprint, read_header
from pixo_ai.core.errors import PixoError

HAND_FILE = "hand.safetensors"
LEARNED = "learned"  # the shipped one
SAMPLER_VERSION = 1  # raise it whenever the same weights and seed come to give another drawing


def header_of(path: Path) -> dict[str, Any]:
    header = read_header(path, "hand")
    if not header.keys() >= {"shape", "words", "sampling", "about", "hash"}:
        raise PixoError(f"{path} is damaged. Copy or train the hand again.")
    return header


def drawing_hash(header: Mapping[str, Any]) -> str:
    """Of all that decides what a hand draws."""
    return fingerprint(SAMPLER_VERSION, header["hash"], header["words"], header["sampling"])
