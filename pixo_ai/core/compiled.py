"""Compile with numba, into a cache that is keyed on every compiled source.

Numba's own cache misses a change to a function in another file, so an edited rule could run stale. It also writes
beside the source, which may be read-only.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from pixo_ai.core.paths import PACKAGE, cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# For each folder with compiled code, the folders whose functions, constants and record layouts it bakes in.
BAKED_IN = {
    "game": ("game",),
    "sketches": ("sketches",),
    "table": ("game", "table"),
    "agents/scripted": ("game", "table", "agents/scripted"),
    # Its compiled code is all in this one file, and numba does see an edit there.
    "agents/learned/features": ("game", "table", "agents/scripted"),
}


@cache
def sources_hash(folders: tuple[str, ...]) -> str:
    digest = hashlib.sha256(numba.__version__.encode() + Path(__file__).read_bytes())
    for source_folder in folders:
        for source in sorted((PACKAGE / source_folder).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _compile(function: Function, **options: Any) -> Function:
    # Numba fixes a function's cache folder when it is decorated, so other libraries keep theirs.
    config: Any = numba.config
    theirs = config.CACHE_DIR
    module = function.__module__.removeprefix("pixo_ai.").replace(".", "/")
    baked_in = next(folders for folder, folders in BAKED_IN.items() if module.startswith(folder))
    config.CACHE_DIR = str(cache_folder(f"compiled/{sources_hash(baked_in)}"))
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
    finally:
        config.CACHE_DIR = theirs


def compiled(function: Function) -> Function:
    """Compile a function that allocates no array, and so needs no reference counting, which is slow."""
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a hot function whose arguments cost more to pass than its body does to run."""
    return _compile(function, _nrt=False, forceinline=True)


def compiled_allocating(function: Function) -> Function:
    return _compile(function)
