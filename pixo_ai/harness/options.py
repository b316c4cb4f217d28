"""A task's options, as the commands' keys."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from pixo_ai.core.errors import PixoError
from pixo_ai.core.settings import meanings
from pixo_ai.drawings.source import EMBEDDED, Source

PART, AGENTS = "part", "agents"


class Option(NamedTuple):
    """A key.

    Args:
        default: Its value, unless one is given.
        owner: The class or function that takes it, whose docstring explains it.
        argument: What the owner calls it.
        names: `PART` or `AGENTS`, if its value names those.
    """

    default: Any
    owner: Any
    argument: str
    names: str | None = None

    @property
    def meaning(self) -> str:
        return meanings(self.owner).get(self.argument, "")


def options_of(
    owner: Callable[..., Any], parts: Collection[str] = (), agents: Collection[str] = ()
) -> dict[str, Option]:
    """The keywords that a class or a function takes. One that has no default gets None.

    Args:
        owner: The class or function.
        parts: Those of its keywords that name parts.
        agents: Those that name agents.
    """
    factories = {field.name: field.default_factory for field in getattr(owner, "__dataclass_fields__", {}).values()}
    options = {}
    for name, parameter in inspect.signature(owner).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        default = None if parameter.default is parameter.empty else parameter.default
        if name in factories and factories[name] in (dict, list):
            default = factories[name]()
        names = PART if name in parts else AGENTS if name in agents else None
        options[name] = Option(list(default) if isinstance(default, tuple) else default, owner, name, names)
    return options


def source_of(data: Mapping[str, Any]) -> Source:
    """The drawings that a config's group `data` names."""
    if data["name"] == "folder" and not data["path"]:
        raise PixoError("data=folder needs data.path=DIR, a file or folder of drawings.")
    if data["path"] and data["name"] not in ("folder", EMBEDDED):
        raise PixoError(f"data.path does not go with data={data['name']}. Use data=folder.")
    settings = {field.name: data[field.name] for field in fields(Source)}
    return Source(**settings | {"name": data["path"] or data["name"]})
