"""The keywords of `train`, `compare` and `reveal`, as the overrides of their commands."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from pixo_ai.core.containers import without_omegaconf
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import TARGET, name_of
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.patterns import load_pattern
from pixo_ai.drawings.source import Source, is_a_path_first
from pixo_ai.harness.entrants import two_of_a_name
from pixo_ai.harness.options import AGENTS, PART
from pixo_ai.runs.compose import check_key
from pixo_ai.runs.defaults import keys_of, keys_that_name
from pixo_ai.runs.overrides import GROUPS, quoted
from pixo_ai.runs.tasks import own_keys

SHORT = {"split": "data.split", "words": "data.words"}  # as the environments have them


class Keywords:
    """A config holds only names, so each object gets one, and is kept in `objects`.

    They are kept by the key that they were given for, so that a name hides nothing under any other key.
    """

    def __init__(self, command: str, keywords: Mapping[str, Any]) -> None:
        self.command = command
        self.overrides: list[str] = []
        self.objects: dict[str, dict[str, Any]] = {}
        self.agent_keys = keys_that_name(command, AGENTS)
        self.part_keys = keys_that_name(command, AGENTS, PART)
        self.own = own_keys([keywords.get("task")], [*keys_of(command), *GROUPS[command], "split"])
        # The data first, since `words` and `split` go over it.
        for key in sorted(keywords, key=lambda key: key != "data"):
            self.add((SHORT | self.own).get(key, key), keywords[key])

    def add(self, key: str, value: Any) -> None:
        value = without_omegaconf(value)
        if key == "data" and not isinstance(value, Mapping):
            self.add_data(value)
        elif key == "pattern" and isinstance(value, list | tuple | np.ndarray):
            self.overrides.append(f"pattern={quoted(self.keep(key, 'masks', load_pattern(value)))}")
        elif key == "task" and not isinstance(value, str):
            self.overrides.append(f"task={quoted(self.name_for(key, value))}")
        elif key in GROUPS[self.command] and not isinstance(value, Mapping):
            self.overrides.append(f"{key}={value}")
        elif isinstance(value, Mapping) and key not in self.agent_keys:
            for name, inner in value.items():
                self.add(f"{key}.{name}", inner)
        elif key.startswith("hydra."):
            self.overrides.append(f"{key}={self.text(key, value)}")
        else:
            check_key(self.command, key, [*GROUPS[self.command], *self.own])
            if isinstance(value, Mapping):
                value = [self.keep(key, str(name), agent) for name, agent in value.items()]
            prefix = "++" if key.startswith("parts.") else ""  # whether or not a preset has defined it
            self.overrides.append(f"{prefix}{key}={self.text(key, value)}")

    def add_data(self, data: Any) -> None:
        if isinstance(data, Source):
            self.add_data(data.name)
            usual = asdict(Source(data.name))
            self.add("data", {key: value for key, value in asdict(data).items() if value != usual[key]})
        elif isinstance(data, str) and shipped(f"configs/data/{data}.yaml").exists() and not is_a_path_first(data):
            self.overrides.append(f"data={data}")
        elif data is not None:
            self.overrides += ["data=folder", f"data.path={quoted(Source(data).name)}"]

    def keep(self, key: str, name: str, thing: Any) -> str:
        if isinstance(thing, str) and thing == name:
            return name
        if self.objects.setdefault(key, {}).setdefault(name, thing) is not thing:
            raise two_of_a_name(name)
        return name

    def name_for(self, key: str, thing: Any) -> str:
        name = name_of(thing)
        number = 1
        # Results never name two things alike, but only agents have names that a user must choose.
        others = [named for other, named in self.objects.items() if other not in self.agent_keys]
        while key not in self.agent_keys and any(named.get(name, thing) is not thing for named in others):
            number += 1
            name = f"{name_of(thing)} {number}"
        return self.keep(key, name, thing)

    def list_text(self, key: str, items: list[Any]) -> str:
        named = {item for item in items if isinstance(item, str)}
        for item in items if key in self.part_keys else ():
            if not isinstance(item, str | os.PathLike | list | tuple) and name_of(item) in named:
                raise two_of_a_name(name_of(item))
        return f"[{','.join(self.text(key, item) for item in items)}]"

    def text(self, key: str, value: Any) -> str:
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if value is None or isinstance(value, bool):
            return {None: "null", True: "true", False: "false"}[value]
        if isinstance(value, int | float):
            return repr(value)
        if isinstance(value, str | os.PathLike):
            return quoted(os.fspath(value))
        if isinstance(value, Mapping) and key not in self.part_keys and not key.startswith("parts."):
            return "{" + ",".join(f"{name}:{self.text(key, inner)}" for name, inner in value.items()) + "}"
        if key.startswith("parts.") and (key.endswith(TARGET) or not isinstance(value, list | tuple)):
            return quoted(self.name_for(key, value))
        if isinstance(value, list | tuple) or (key not in self.part_keys and hasattr(value, "__iter__")):
            return self.list_text(key, list(value))
        if key not in self.part_keys:
            raise PixoError(f"{key} cannot be {value!r}. See `pixo {self.command} --help`.")
        return quoted(self.name_for(key, value))
