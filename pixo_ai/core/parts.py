"""The one way to name a part, whether it is an agent, eyes, features, a network or an algorithm.

A part is a built-in name, a run folder, `module:Class`, an object, or a `Part`, which adds arguments to one of those.
"""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from traceback import walk_tb
from typing import Any

from pixo_ai.core.errors import FAULTS, PixoError, notify, suggestion
from pixo_ai.core.models import Shipped, find_model, model_named
from pixo_ai.core.sources import is_installed, is_ours, is_standard, source_hash

CLASS_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
TARGET = "_target_"  # Hydra's key for a class, beside its arguments

# What was given from Python and cannot be imported, so that a policy which is made of it loads in this process.
_objects: dict[str, Any] = {}


class Named:
    """What already has the name that results give it."""

    name: str


@dataclass(frozen=True)
class Part(Named):
    """A part, with its arguments.

    Args:
        name: What results call it.
        target: Anything that names a part. Once it is resolved: a class, a function, an object or a path.
        arguments: Keywords for its class. One that is a dict with `_target_` is built in its turn.
        reference: Once it is resolved, how a file names it: a built-in name, or `module:Class`.
    """

    name: str
    target: Any = field(hash=False)
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)
    reference: str | None = None

    @classmethod
    def defined(cls, name: str, definition: Any) -> "Part":
        """From Hydra's form, `{"_target_": "module.Class", "argument": value}`."""
        if not isinstance(definition, Mapping) or not definition.get(TARGET):
            raise PixoError(f"the part {name} has no class. Add +parts.{name}.{TARGET}=module.Class.")
        target = definition[TARGET]
        if isinstance(target, str) and ":" not in target and not (os.path.exists(target) or find_model(target)):
            dotted = ":".join(target.rsplit(".", 1))
            target = dotted if CLASS_NAME.fullmatch(dotted) else target
        return cls(name, target, {key: value for key, value in definition.items() if key != TARGET})

    @property
    def is_built_in(self) -> bool:
        return self.reference is not None and ":" not in self.reference

    @property
    def is_definition(self) -> bool:
        """Whether it is a class or a function, and not an object or a path."""
        return _is_definition(self.target)

    @property
    def is_importable(self) -> bool:
        """Whether another process can find it by its `reference`."""
        return not re.search("<|^__main__:", self.reference or "")

    def build(self, *inputs: Any) -> Any:
        """An instance of a class, or what a factory makes. Any other function gets its arguments; an object stays."""
        if not self.is_definition:
            if self.arguments:
                raise PixoError(f"{self.name} is not a class, so it takes no arguments. Remove {list(self.arguments)}.")
            return self.target
        arguments = {key: _built(f"{self.name}.{key}", value) for key, value in self.arguments.items()}
        if not isinstance(self.target, type) and not _takes(self.target, *inputs, **arguments):
            return partial(self.target, **arguments) if arguments else self.target
        try:
            return self.target(*inputs, **arguments)
        except PixoError:
            raise
        except FAULTS as error:
            fix = "Fix the class."
            if not _takes(self.target, *inputs, **arguments):
                fix = (
                    f"It takes {inspect.signature(self.target)}. Give it arguments as in "
                    f"+parts.NAME.{TARGET}={self.reference} +parts.NAME.ARGUMENT=VALUE."
                )
            raise PixoError(f"making {self.name} raised {error!r}. {fix}") from error

    def described(self) -> dict[str, Any]:
        """What a manifest or a policy's file records of it."""
        nested = [part.target for part in _nested_parts(self.name, self.arguments)]
        arguments = {key: _plain(value) for key, value in self.arguments.items()}
        digest = source_hash(self.reference if self.is_built_in else self.target, self.arguments, nested)
        return {"target": self.reference, "arguments": arguments, "hash": digest}


def _is_definition(target: Any) -> bool:
    return isinstance(target, type) or inspect.isfunction(target)


def _takes(function: Callable[..., Any], *inputs: Any, **arguments: Any) -> bool:
    try:
        inspect.signature(function).bind(*inputs, **arguments)
    except TypeError:
        return False
    except ValueError:  # it has no signature to read
        pass
    return True


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value if value is None or isinstance(value, str | int | float) else f"<{type(value).__name__}>"


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping) and TARGET in value


def _built(name: str, value: Any) -> Any:
    return resolve_part("part", Part.defined(name, value)).build() if _is_nested(value) else value


def _nested_parts(name: str, arguments: Mapping[str, Any]) -> list[Part]:
    found = []
    for key, value in arguments.items():
        if _is_nested(value):
            part = resolve_part("part", Part.defined(f"{name}.{key}", value))
            found += [part, *_nested_parts(part.name, part.arguments)]
    return found


@contextmanager
def blamed(who: str, but: type[Exception] = PixoError) -> Iterator[None]:
    """Turn what a user's code raises into an error that names it, and the last line of theirs that it passed."""
    try:
        yield
    except (PixoError, OSError, MemoryError, but):
        raise
    except FAULTS as error:
        frames = [(frame.f_globals.get("__name__", ""), frame, line) for frame, line in walk_tb(error.__traceback__)]
        theirs = [entry for entry in frames if not any(test(entry[0]) for test in (is_ours, is_standard, is_installed))]
        _, frame, line = (theirs or frames)[-1]
        raise PixoError(f"{who} raised {error!r} at {frame.f_code.co_filename}, line {line}.") from error


def names_a_class(name: object) -> bool:
    return isinstance(name, str) and bool(CLASS_NAME.fullmatch(name)) and not os.path.exists(name)


def name_of(spec: Any) -> str:
    """What results call a part."""
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    if isinstance(spec, Named):
        return spec.name
    return spec.__name__ if _is_definition(spec) else type(spec).__name__


def import_class(name: str) -> Any:
    """What `module:Class` names, in an installed module or one in the working folder."""
    module_name, class_name = name.split(":")
    module_name = module_name.removesuffix(".py")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    importlib.invalidate_caches()
    try:
        found = importlib.import_module(module_name)
    except FAULTS as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise PixoError(f"there is no module {module_name!r}. Run this from the folder that holds it.") from None
        raise PixoError(f"importing {module_name} raised {error!r}. Fix the module.") from error
    for attribute in class_name.split("."):
        if not hasattr(found, attribute):
            classes = [other for other, value in vars(found).items() if isinstance(value, type)]
            raise PixoError(f"{module_name} has no class {class_name!r}. {suggestion(attribute, classes)}")
        found = getattr(found, attribute)
    return found


def reference_of(target: Any) -> str:
    definition = target if _is_definition(target) else type(target)
    return f"{definition.__module__}:{definition.__qualname__}" + ("" if definition is target else " <object>")


def resolve_part(kind: str, spec: Any, built_in: Mapping[str, Any] | None = None, stored: bool = False) -> Part:
    """Find what a name stands for.

    Args:
        kind: What is being named, for errors.
        spec: A built-in name, `module:Class`, a class, a function, an object or a `Part`.
        built_in: The built-in names. Each stands for a class, a shipped model, or a `module:Class` to import on use.
        stored: Whether a run folder or a file can stand for this kind. The `target` is then its path.
    """
    part = spec if isinstance(spec, Part) else Part(name_of(spec), spec)
    built_in = built_in or {}
    target = part.target
    if part.reference is not None:
        return part
    if isinstance(target, str) and target in built_in:
        found = built_in[target]
        if isinstance(found, Shipped):
            found = model_named(found.name).path
        return replace(part, target=import_class(found) if isinstance(found, str) else found, reference=target)
    if names_a_class(target):
        return replace(part, target=import_class(target), reference=target)
    if stored and isinstance(target, str | os.PathLike) and (path := Path(target).expanduser()).exists():
        return replace(part, target=path, reference=os.fspath(target))
    if target is None or isinstance(target, str | os.PathLike | int | float | list | tuple | dict):
        others = "A run folder or module:Class" if stored else "Your own, as module:Class,"
        shown = os.fspath(target) if isinstance(target, os.PathLike) else target
        raise PixoError(f"unknown {kind} {shown!r}. {suggestion(shown, built_in)} {others} will do too.")
    return replace(part, reference=reference_of(target))


def remember_part(part: Part) -> dict[str, Any]:
    """Describe a part for a file, and keep it at hand if nothing could import it."""
    described = part.described()
    if not part.is_importable:
        _objects[described["hash"]] = part
    return described


def _check_import(reference: Any, arguments: Any, what: str) -> None:
    """A file from somebody else must not make us call any function that it likes, with arguments of its choice."""
    if not names_a_class(reference) or not isinstance(arguments, Mapping):
        raise PixoError(f"{what} was given as an object, which a file cannot hold. Train with a class or a function.")
    module = reference.partition(":")[0]
    refusal = PixoError(f"{what} is {reference}, which is not a part. Do not trust that file.")
    if is_standard(module):
        raise refusal
    if module not in sys.modules:
        notify(f"{what} is {reference}, so the module {module} is imported, and its code runs.")
    target = import_class(reference)
    home = getattr(target, "__module__", None) or "builtins"
    is_network = isinstance(target, type) and issubclass(target, getattr(sys.modules.get("torch.nn"), "Module", ()))
    is_library = is_installed(home) or is_ours(home)
    if is_standard(home) or (is_library and arguments and not is_network):
        raise refusal
    for key, value in arguments.items():
        if _is_nested(value):
            nested = Part.defined(key, value)
            _check_import(nested.target, nested.arguments, what)


def recall_part(kind: str, described: Mapping[str, Any], built_in: Mapping[str, Any], path: Path) -> Part:
    """A part that a file names, and not the user. So we say which module it imports, and whether that has changed."""
    reference = described["target"]
    arguments = described["arguments"]
    what = f"the {kind} of {path}"
    if described.get("hash") in _objects:
        return _objects[described["hash"]]
    if reference not in built_in:
        try:
            _check_import(reference, arguments, what)
        except PixoError as error:
            raise error if what in str(error) else PixoError(f"{what} is {reference}, but {error}") from None
    elif any(map(_is_nested, arguments.values())):
        raise PixoError(f"{what} has arguments that {reference} does not take. Do not trust that file.")
    part = resolve_part(kind, Part(reference, reference, arguments), built_in)
    if not part.is_built_in and part.described()["hash"] != described["hash"]:
        notify(f"the source of {reference} has changed since {path} was trained with it.")
    return part
