"""Copies of a user's object, and a hash of the state that such copies would still share."""

import inspect
import io
import pickle
import random
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.sources import Hasher, is_installed, is_ours, is_standard, is_torch

PLAIN = (type(None), bool, int, float, str, bytes, bytearray, tuple, list, dict, set, frozenset, pickle.PickleBuffer)
RANDOM = (random.Random, np.random.Generator, np.random.RandomState)
PROTOCOL = 5


def _is_read_only(value: Any) -> bool:
    """Such as a deck, which says so by being its own copy."""
    return is_ours(type(value).__module__) and hasattr(value, "__deepcopy__") and value.__deepcopy__({}) is value


def _is_shared(value: Any) -> bool:
    if type(value) in PLAIN:
        return False
    if isinstance(value, type) or inspect.isfunction(value) or _is_read_only(value):
        return True
    if isinstance(value, RANDOM) or is_torch(value, "Generator"):  # or every copy would draw the same numbers
        return True
    try:
        return isinstance(value.__reduce_ex__(PROTOCOL), str)
    except Exception:  # a lock, a connection or an open file
        return True


class Snapshot:
    """An object as it is now, to make copies of.

    `copy.deepcopy` would fail on a lock or a connection, which these copies share, and could not show a change.

    Args:
        thing: Any object.
        read_only: What it may refer to that needs no copy.

    Attributes:
        content: Two snapshots of one object have the same, unless it has changed in between.
    """

    def __init__(self, thing: Any, read_only: Sequence[Any] = ()) -> None:
        self.shared = {id(one): one for one in read_only}
        shared = self.shared
        stream = io.BytesIO()
        places = {identity: place for place, identity in enumerate(shared)}

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                if id(value) not in places and _is_shared(value):
                    places[id(value)], shared[id(value)] = len(places), value
                return places.get(id(value))

        Pickler(stream, PROTOCOL).dump(thing)
        self.content = stream.getvalue()

    def copy(self) -> Any:
        """A new object, equal to the one that was taken."""
        return _Unpickler(self.content, list(self.shared.values())).load()


class _Unpickler(pickle.Unpickler):
    """It reads only what a `Snapshot` has just written in this process, and never a file."""

    def __init__(self, content: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(content))
        self.shared = shared

    def persistent_load(self, place: int) -> Any:
        return self.shared[place]


class _StateHasher(Hasher):
    """It reads the live variables of a user's classes and functions, in place of their files."""

    def add(self, value: Any, *depth: int) -> None:  # type: ignore[override]
        if isinstance(value, str | Path):
            self.text(value)
        elif isinstance(value, type) or not _is_read_only(value):
            super().add(list(value) if isinstance(value, deque) else value, *depth)

    def add_definition(self, definition: Any) -> None:
        module = definition.__module__ or ""
        if not (is_ours(module) or is_standard(module) or is_installed(module)):
            self.add_variables(definition)
            self.add_surroundings(definition)


def state_hash(thing: Any) -> str:
    """A hash of an object, with the class attributes, global variables and closures that its code can reach."""
    hasher = _StateHasher()
    hasher.add(thing)
    return hasher.digest.hexdigest()
