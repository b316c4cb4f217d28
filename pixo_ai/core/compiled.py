"""Compile with numba, into a cache that is keyed on every source that is baked in.

Numba's own cache misses a change to a function in another file, so an edited rule could run stale.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy

from pixo_ai.core.code_cache import keep_in_cache
from pixo_ai.core.paths import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])

# For compiled code under each path, the other files and folders whose functions, constants and record layouts it
# bakes in. A function's own file always counts. Code that is not listed is keyed on the whole package.
GAME, TABLE, AGENTS = (f"tasks/board/{name}" for name in ("game", "table", "agents"))
ENGINE = ("core/chance.py", "drawings/doors.py", GAME)
FEATURES = (*ENGINE, TABLE, f"{AGENTS}/scripted", f"{AGENTS}/learned/feature_columns.py")
BAKED_IN = {
    "core/chance": (),
    "harness": (),
    GAME: ENGINE,
    "drawings/augment": ("drawings/render.py",),
    "drawings/render": (),
    "drawings/skeleton": (),
    "hands/sequences": ("drawings/augment.py", "drawings/render.py"),
    "tasks/reveal/stepping": ("core/chance.py",),
    TABLE: (*ENGINE, TABLE),
    f"{AGENTS}/scripted": (*ENGINE, TABLE, f"{AGENTS}/scripted"),
    f"{AGENTS}/learned/compiled": (
        "drawings/doors.py",
        f"{GAME}/actions.py",
        f"{GAME}/rules.py",
        f"{TABLE}/memory.py",
        *(
            f"{AGENTS}/learned/{name}.py"
            for name in ("compiled_layers", "compiled_network", "feature_columns", "features", "network")
        ),
    ),
    f"{AGENTS}/learned/features": FEATURES,
    f"{AGENTS}/learned/move_features": FEATURES,
}
# Files in those folders from which no compiled code of another file reads anything.
NEVER_BAKED_IN = {
    "game": ("checking", "geometry", "record", "scene", "scripted"),
    "table": ("appended", "drafts", "frames", "offers", "setup", "sheets", "slow_eyes", "table"),
}


@cache
def sources_hash(paths: tuple[str, ...]) -> str:
    """A hash of some files and folders of the package, and of the compiler's version."""
    digest = hashlib.sha256(f"{numba.__version__} {numpy.__version__}".encode())
    for path in (PACKAGE / relative for relative in paths):
        for source in [path] if path.is_file() else sorted(path.rglob("*.py")):
            if source == path or source.stem not in NEVER_BAKED_IN.get(source.parent.name, ()):
                digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _compile(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**options)(function)
    own_file = Path(inspect.getfile(function))
    if own_file.is_file() and not function.__closure__:  # else nothing tells one version of it from another
        module = function.__module__.removeprefix("pixo_ai.").replace(".", "/")
        baked_in = next((paths for start, paths in BAKED_IN.items() if module.startswith(start)), (".",))
        name = (module, function.__qualname__, function.__code__.co_firstlineno)
        made_of = (name, options, sources_hash((str(own_file),)), sources_hash(baked_in))
        keep_in_cache(dispatcher, hashlib.sha256(repr(made_of).encode()).hexdigest()[:16])
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Compile a function that allocates no array, and so needs no reference counting.

    `_nrt` is the one private name of numba's that we use. No public option turns the counting off, and with it a step
    of `make_vec` takes a third longer.
    """
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a hot function whose arguments cost more to pass than its body does to run.

    Without `forceinline` a step of `make_vec` takes 15% longer.
    """
    return _compile(function, _nrt=False, forceinline=True)


def compiled_allocating(function: Function) -> Function:
    """Compile a function that makes arrays or draws from a generator."""
    return _compile(function)
