"""Versioned files of arrays: safetensors with a JSON header, and never a pickle."""

import hashlib
import json
import math
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import write_atomically
from pixo_ai.core.migrations import migrated_header
from pixo_ai.core.run_folders import MANIFEST, RESULTS, unfinished_error

FORMAT = 1
PACKED_FORMAT = 2  # each array is compressed, and the header gives its type and shape
MAX_PACKED = 2**30  # bytes in all, once unpacked


def _pack(array: np.ndarray) -> np.ndarray:
    """Byte by byte: the first bytes of all the numbers are alike, and so are the second."""
    planes = array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T
    packer = zlib.compressobj(strategy=zlib.Z_FILTERED if array.itemsize > 1 else zlib.Z_HUFFMAN_ONLY)
    return np.frombuffer(packer.compress(planes.tobytes()) + packer.flush(), np.uint8)


def _unpack(packed: Mapping[str, np.ndarray], layouts: Mapping[str, Any]) -> dict[str, np.ndarray]:
    arrays = {}
    room = MAX_PACKED
    for name, (type_name, shape) in layouts.items():
        dtype = np.dtype(type_name)
        unpacker = zlib.decompressobj()
        size = math.prod(shape) * dtype.itemsize
        room -= size
        if dtype.kind not in "biuf" or size < 0 or room < 0:
            raise ValueError(name)
        planes = np.frombuffer(unpacker.decompress(packed[name].tobytes(), size + 1), np.uint8)
        if not unpacker.eof:  # only at the end is its checksum read
            raise ValueError(name)
        arrays[name] = planes.reshape(dtype.itemsize, -1).T.copy().view(dtype).reshape(shape)
    return arrays


def save_arrays(
    path: Path, kind: str, arrays: Mapping[str, np.ndarray], about: Mapping[str, Any], packed: bool = False
) -> None:
    """`packed` compresses the arrays, for the files that we ship."""
    header = {"kind": kind, "format": FORMAT, **about}
    stored = {name: np.array(array, order="C") for name, array in arrays.items()}
    if packed:
        layouts = {name: (array.dtype.str, array.shape) for name, array in stored.items()}
        header |= {"format": PACKED_FORMAT, "packed": layouts}
        stored = {name: _pack(array) for name, array in stored.items()}
    write_atomically(path, safetensors.numpy.save(stored, metadata={"pixo": json.dumps(header)}))


def read_header(path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file():
        if (path.parent / MANIFEST).is_file() and not (path.parent / RESULTS).exists():
            raise unfinished_error(path.parent)
        raise PixoError(f"there is no {kind} file at {path}. Check the path, and that it is a run of that kind.")
    try:
        with safetensors.safe_open(path, framework="numpy") as stored:
            about = json.loads((stored.metadata() or {})["pixo"])
        stored_kind = about.pop("kind")
        version = int(about.pop("format"))
    except (safetensors.SafetensorError, KeyError, ValueError, TypeError, AttributeError):
        raise PixoError(f"{path} is damaged, or is not a pixo-ai {kind} file. Copy or make it again.") from None
    if stored_kind != kind:
        raise PixoError(f"{path} is a {stored_kind} file, but a {kind} file is needed here.")
    if version > (PACKED_FORMAT if "packed" in about else FORMAT):
        raise PixoError(f"{path} has format {version}, which is newer than this version reads. Upgrade pixo-ai.")
    try:
        return migrated_header(kind, about)
    except (KeyError, TypeError):
        raise PixoError(f"{path} is damaged. Copy or make it again.") from None


def load_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    about = read_header(path, kind)
    try:
        arrays = safetensors.numpy.load_file(path)
        return _unpack(arrays, about.pop("packed")) if "packed" in about else arrays, about
    except (safetensors.SafetensorError, zlib.error, TypeError, AttributeError, KeyError, ValueError):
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
