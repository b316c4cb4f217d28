"""The one list of shipped models, and which version a name stands for.

`NAME.v1` never changes, and `NAME` is the newest version. A run or a game notes what the plain names stood for when it
began, and goes on under `using_versions`.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.paths import shipped

EMBEDDED_FOLDER = shipped("data/embedded")
REGISTRY = EMBEDDED_FOLDER / "models.json"
VERSION_MARK = ".v"

_in_force: ContextVar[Mapping[str, int] | None] = ContextVar("versions", default=None)


@dataclass(frozen=True)
class Model:
    """One version of a shipped model.

    Args:
        name: Without its version.
        version: From 1 on.
        kind: `eyes`, `hand`, `policy` for the board game, `reveal policy`, or `fit`.
        file: Its path under `data/embedded`.
        hash: As runs and game records have it. For a fit, it is that of the file.
        learned_from: The drawings that it has seen.
        figures: How good it is, on `play_test`.
        recipe: The commands that make it, which `scripts/rebuild.py` runs.
    """

    name: str
    version: int
    kind: str
    file: str
    hash: str
    learned_from: str
    figures: str
    recipe: list[str]

    @property
    def full_name(self) -> str:
        """With its version."""
        return f"{self.name}{VERSION_MARK}{self.version}"

    @property
    def is_newest(self) -> bool:
        """Whether the plain name stands for it."""
        return model_named(self.name) is self

    @property
    def short_name(self) -> str:
        """Without its version, if that still names it."""
        return self.name if self.is_newest else self.full_name

    @property
    def path(self) -> Path:
        """Of its file."""
        return EMBEDDED_FOLDER / self.file


@dataclass(frozen=True)
class Shipped:
    """Stands for a model's file among the built-in parts. The version is settled each time that it is asked for."""

    name: str


@cache
def all_models() -> tuple[Model, ...]:
    """The versions of one name stand together, the oldest first."""
    return tuple(Model(**entry) for entry in json.loads(REGISTRY.read_text(encoding="utf-8")))


def versions_of(name: str) -> list[Model]:
    """Of a plain name, from the oldest up to the one that it stands for."""
    versions = [model for model in all_models() if model.name == name]
    in_force = _in_force.get()
    return versions if in_force is None else versions[: in_force.get(name, 1)]


def find_model(name: Any) -> Model | None:
    """What a name stands for, with a version or without. None if it is anything else."""
    if not isinstance(name, str):
        return None
    named = versions_of(name) or [model for model in all_models() if model.full_name == name]
    return named[-1] if named else None


def model_named(name: str) -> Model:
    """As `find_model`, but any other name is an error."""
    if model := find_model(name):
        return model
    names = [known for model in all_models() for known in (model.name, model.full_name)]
    raise PixoError(f"no shipped model is called {name!r}. {suggestion(name, names)} `pixo models` lists them.")


def model_with_hash(digest: object) -> Model | None:
    """The one that a stored game or study names by its hash, if it is ours."""
    return next((model for model in all_models() if model.hash == digest), None)


def shipped_parts(kind: str) -> dict[str, Shipped]:
    """Every name of the models of a kind, the plain ones first."""
    models = [model for model in all_models() if model.kind == kind]
    names = [model.name for model in models] + [model.full_name for model in models]
    return {name: Shipped(name) for name in names}


def versions_in_force() -> dict[str, int]:
    """What a run or a game must note. A name that it leaves out stands for its first version."""
    return {model.name: model.version for model in all_models() if model.version > 1 and model.is_newest}


@contextmanager
def using_versions(versions: Any) -> Iterator[None]:
    """Let the plain names stand for what they did when `versions_in_force` gave these."""
    known = [(model.name, model.version) for model in all_models()]
    if not isinstance(versions, Mapping) or any(pair not in known for pair in versions.items()):
        raise PixoError(f"this began with the models {versions!r}, and this version lacks some. Upgrade pixo-ai.")
    before = _in_force.set({name: int(version) for name, version in versions.items()})
    try:
        yield
    finally:
        _in_force.reset(before)
