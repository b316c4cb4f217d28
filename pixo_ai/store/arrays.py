"""Versioned files of arrays: safetensors with a JSON header, and never a pickle."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pixo_ai.core.errors import PixoError
from pixo_ai.store.files import write_atomically

FORMAT = 1


def save_arrays(path: Path, kind: str, arrays: Mapping[str, np.ndarray], about: Mapping[str, Any]) -> None:
    header = json.dumps({"kind": kind, "format": FORMAT, **about})
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    write_atomically(path, safetensors.numpy.save(contiguous, metadata={"pixo": header}))


def read_header(path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file():
        raise PixoError(f"there is no {kind} file at {path}. Check the path, and that the run has finished.")
    try:
        with safetensors.safe_open(path, framework="numpy") as stored:
            about = json.loads((stored.metadata() or {})["pixo"])
        stored_kind, version = about.pop("kind"), int(about.pop("format"))
    except (safetensors.SafetensorError, KeyError, ValueError, TypeError, AttributeError):
        raise PixoError(f"{path} is damaged, or is not a pixo-ai {kind} file. Copy or make it again.") from None
    if stored_kind != kind:
        raise PixoError(f"{path} is a {stored_kind} file, but a {kind} file is needed here.")
    if version > FORMAT:
        raise PixoError(f"{path} has format {version}, and this version reads up to {FORMAT}. Upgrade pixo-ai.")
    return about


def load_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    about = read_header(path, kind)
    try:
        return safetensors.numpy.load_file(path), about
    except (safetensors.SafetensorError, TypeError, AttributeError):  # a type that NumPy lacks
        raise PixoError(f"{path} is damaged. Copy or make it again.") from None


def fingerprint(*parts: object) -> str:
    """A short hash of arrays and of anything that JSON can hold."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            digest.update(json.dumps(part, sort_keys=True).encode())
    return digest.hexdigest()[:16]
