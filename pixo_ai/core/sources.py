"""Hashes of a user's own code and objects, so that two versions of one part are never taken for each other."""

import ast
import hashlib
import inspect
import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

PLAIN = (type(None), bool, int, float, complex, bytes, np.generic)
# How far into an object its hash looks. Weights lie far nearer, and an object may lead on to all of a program.
MAX_DEPTH, MAX_OBJECTS = 40, 50_000
PLUMBING = ("logging", "threading", "_io", "sys", "builtins")


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == "pixo_ai"


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names - {"__main__"}


def file_of(module: str) -> Path | None:
    """None for a script or a notebook, which hold much besides the part."""
    name = getattr(sys.modules.get(module), "__file__", None)
    return Path(name) if name and module not in ("__main__", "__mp_main__") and os.path.isfile(name) else None


def is_installed(module: str) -> bool:
    path = file_of(module)
    libraries = [sysconfig.get_path("purelib"), *site.getsitepackages()]
    return path is not None and any(map(path.is_relative_to, libraries))


def _imported_names(path: Path, package: list[str]) -> Iterator[list[str]]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parent = package[: len(package) + 1 - node.level] if node.level else []
                base = parent + (node.module.split(".") if node.module else [])
                yield from (base, *([*base, alias.name] for alias in node.names))


def files_behind(module: str, path: Path) -> list[Path]:
    """A module's file, and those of the same project that it imports, however indirectly."""
    if is_installed(module) and module.partition(".")[0] in ("torch", "numpy"):
        return [path]
    root = path.parents[module.count(".") + (path.stem == "__init__")]
    only_package = module.partition(".")[0] if is_installed(module) else None
    found = [path]
    for source in found:
        for names in _imported_names(source, list(source.parent.relative_to(root).parts)):
            if names and not is_ours(names[0]) and only_package in (None, names[0]):
                place = root.joinpath(*names)
                candidates = (place.with_suffix(".py"), place / "__init__.py")
                found += [other for other in candidates if other.is_file() and other not in found]
    return found


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


@cache
def _files_hash(definition: Any) -> str:
    """Kept for each class or function, since an edit to its file changes nothing until it is imported again."""
    module = definition.__module__
    files = files_behind(module, file_of(module) or Path())
    # Line ends depend on the editor and on git, and mean nothing.
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in files)).hexdigest()


def is_torch(value: Any, kind: str) -> bool:
    """Without importing torch: if nobody has, nothing is of its kinds."""
    return isinstance(value, getattr(sys.modules.get("torch.nn" if kind == "Module" else "torch"), kind, ()))


class Hasher:
    """Takes in values, and the code of whatever classes and functions a user wrote."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.seen: dict[int, Any] = {}  # each is kept alive, so that its id stays its own

    def text(self, value: object) -> None:
        self.digest.update(repr(value).encode())

    def add(self, value: Any, depth: int = MAX_DEPTH) -> None:
        if isinstance(value, PLAIN):
            self.text(value)
        elif isinstance(value, str | Path):
            self.text(os.fspath(value))
            if os.path.isfile(value):  # such as a file of weights
                with open(value, "rb") as file:
                    self.digest.update(hashlib.file_digest(file, "sha256").digest())
        elif isinstance(value, np.ndarray):
            self.text((value.dtype, value.shape, value.dtype.hasobject or hashlib.sha256(value.tobytes()).digest()))
        elif is_torch(value, "Tensor"):
            self.add(value.detach().cpu().double().numpy())
        elif isinstance(value, type) or inspect.isfunction(value):
            self.text(value.__qualname__)
            if self.is_new(value):
                self.add_definition(value)
        elif depth and not inspect.ismodule(value) and (isinstance(value, tuple) or self.is_new(value)):
            for content in self.contents(value):
                self.add(content, depth - 1)

    def is_new(self, value: Any) -> bool:
        is_new = id(value) not in self.seen and len(self.seen) < MAX_OBJECTS
        self.seen[id(value)] = value
        return is_new

    def contents(self, value: Any) -> list[Any]:
        if isinstance(value, CodeType):
            return [value.co_code, value.co_names, value.co_consts]
        if isinstance(value, Mapping):
            return [part for key in sorted(value, key=repr) for part in (key, value[key])]
        if isinstance(value, list | tuple):
            return list(value)
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, property):
            return [value.fget]
        if hasattr(value, "__func__"):
            return [value.__func__, getattr(value, "__self__", None)]
        if is_torch(value, "Module"):
            settings = {name: setting for name, setting in vars(value).items() if not name.startswith("_")}
            return [type(value), settings, list(value.children()), value.state_dict()]
        return [type(value), None if type(value).__module__ in PLUMBING else getattr(value, "__dict__", None)]

    def add_definition(self, definition: Any) -> None:
        module = definition.__module__ or ""
        if is_ours(module) or is_standard(module):
            return
        if file_of(module):
            self.text(_files_hash(definition))
        else:
            self.add_variables(definition)
        self.add_surroundings(definition)

    def add_variables(self, definition: Any) -> None:
        """A class's members, or a function's code and the global variables that it names."""
        if isinstance(definition, type):
            members = vars(definition).items()
            self.add({name: member for name, member in members if not name.startswith("__") or callable(member)})
        else:
            used = {name: definition.__globals__.get(name) for name in _names_in(definition.__code__)}
            self.add([definition.__code__, definition.__defaults__, definition.__kwdefaults__, used])

    def add_surroundings(self, definition: Any) -> None:
        """A function's closure, or a class's bases."""
        for cell in getattr(definition, "__closure__", None) or ():
            with suppress(ValueError):  # an empty cell
                self.add(cell.cell_contents)
        for base in getattr(definition, "__bases__", ()):
            self.add(base)


def source_hash(*values: Any) -> str:
    """A short hash of classes, functions, objects and arguments: their code, their state and any files they name."""
    hasher = Hasher()
    for value in values:
        hasher.add(value)
    return hasher.digest.hexdigest()[:16]
