"""Hydra's overrides to a checked config, and a config to the plain arguments that the package takes."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pixo_ai.arena.matches import Conditions
from pixo_ai.core.errors import PixoError, check_choice, suggestion
from pixo_ai.core.paths import shipped
from pixo_ai.game.rules import RULE_NAMES
from pixo_ai.sketches.source import EMBEDDED, Source
from pixo_ai.store.runs import CONFIG
from pixo_ai.store.text import read_text
from pixo_ai.table.setup import SENSES, read_settings

Config = dict[str, Any]
GROUPS = ("experiment", "setting", "data")
PATHS = ("out", "resume", "data.path")
NAME_LISTS = ("agents", "field", "opponents", "baselines", "eyes", "data.words", "data.blocked")
FREE_ON_RESUME = ("out", "resume", "workers", "ray", "checkpoint_seconds")


def add_resolvers() -> None:
    OmegaConf.register_new_resolver("in_turn", lambda count, *values: list(islice(cycle(values), count)), replace=True)


def flatten(config: Mapping[str, Any], prefix: str = "") -> Config:
    flat: Config = {}
    for key, value in config.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def plain(config: DictConfig) -> Config:
    return OmegaConf.to_container(config, resolve=True)  # type: ignore[return-value]


def compose_config(command: str, overrides: Sequence[str]) -> Config:
    add_resolvers()
    try:
        with initialize_config_dir(str(shipped("configs")), version_base="1.3"):
            return plain(compose(command, list(overrides)))
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise PixoError(
            f"cannot use these overrides: {reason}. Write key=value or key=[a,b]; a sweep needs -m."
        ) from None


def quoted(text: str) -> str:
    """Text that Hydra takes as it is. It reads backslashes as escapes only before a quote or an interpolation."""
    text = re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
    return "'" + re.sub(r"(\\*)('|$)", lambda found: 2 * found[1] + ("\\'" if found[2] else ""), text) + "'"


def checked_overrides(command: str, overrides: Sequence[str], sweeping: bool = False) -> list[str]:
    """Name the nearest valid key for a mistyped one, and quote paths and names that Hydra's grammar would trip on."""
    defaults = compose_config(command, [])
    groups = [
        group for group in GROUPS if group == "data" or f"{group}:" in shipped(f"configs/{command}.yaml").read_text()
    ]
    known, checked = [*flatten(defaults), *groups], []
    for override in overrides:
        key, is_assignment, value = override.partition("=")
        key = key.lstrip("+")
        if key.startswith("hydra"):
            checked.append(override)
            continue
        if not is_assignment:
            raise PixoError(f"{override!r} is not of the form key=value. {suggestion(key.lstrip('-'), known)}")
        if key not in known:
            by_last_part = [other for other in known if other.split(".")[-1] == key.split(".")[-1]]
            raise PixoError(f"unknown override {key!r}. {suggestion(key, by_last_part or known)}")
        if key == "data" and os.path.exists(value) and not shipped(f"configs/data/{value}.yaml").exists():
            checked += ["data=folder", f"data.path={quoted(value)}"]
            continue
        for option in value.split(",") if key in groups else ():
            check_choice(key, option, sorted(path.stem for path in shipped(f"configs/{key}").glob("*.yaml")))
        is_bare = value != "null" and not value.startswith(("'", '"', "${"))
        if is_bare and (key in PATHS or (key in NAME_LISTS and not sweeping)):
            items = re.fullmatch(r"\[([^'\"]*)\]", value) if key in NAME_LISTS else None
            if items:
                value = "[" + ",".join(quoted(item.strip()) for item in items[1].split(",") if item.strip()) + "]"
            elif key in PATHS or not re.search(r"^\[|,", value):
                value = quoted(value)
        checked.append(f"{key}={value}")
    return checked


def read_config(folder: Path) -> Config:
    try:
        config = yaml.safe_load(read_text(folder / CONFIG))
    except (FileNotFoundError, NotADirectoryError):
        raise PixoError(f"{folder} has no {CONFIG}, so it is not a run folder. Check the path.") from None
    except (yaml.YAMLError, RecursionError):
        config = None
    if not isinstance(config, dict):
        raise PixoError(f"{folder / CONFIG} is damaged. Restore it, or start a new run.")
    return config


def resumed_config(command: str, config: Config, overrides: Sequence[str]) -> Config:
    """The run's own config. What was asked for again must agree with it."""
    saved = read_config(Path(config["resume"]).expanduser())
    now, then, defaults = flatten(config), flatten(saved), flatten(compose_config(command, []))
    if now.keys() != then.keys():
        raise PixoError(f"{config['resume']} is not a run of `pixo {command}`, or its {CONFIG} was edited.")
    given = {override.partition("=")[0] for override in overrides}
    asked = [key for key in now if key in given or key.split(".")[0] in given or now[key] != defaults[key]]
    asked += ["name"] if "experiment" in given else []
    now["data.path"] = now["data.path"] and os.path.abspath(os.path.expanduser(now["data.path"]))
    changes = [
        f"{key}: {then[key]!r} then, {now[key]!r} now"
        for key in dict.fromkeys(asked)
        if now[key] != then[key] and key not in FREE_ON_RESUME
    ]
    if changes:
        raise PixoError(
            f"a run must be resumed with the config that it began with, but {'; '.join(changes)}. Give only resume=."
        )
    return saved | {key: config[key] for key in FREE_ON_RESUME if key in config and (key in given or key == "resume")}


def source_of(config: Config) -> Source:
    data = config["data"]
    if data["name"] == "folder" and not data["path"]:
        raise PixoError("data=folder needs data.path=DIR, a file or folder of drawings.")
    if data["path"] and data["name"] not in ("folder", EMBEDDED):
        raise PixoError(f"data.path does not go with data={data['name']}. Use data=folder.")
    name = os.path.abspath(os.path.expanduser(str(data["path"]))) if data["path"] else data["name"]
    return Source(
        name, data["words"], data["per_word"], data["unrecognized"], blocked_ids(data["blocked"]), data["url"]
    )


def blocked_ids(blocked: Any) -> tuple[str, ...]:
    """A list of key_ids, or a text file of them."""
    if isinstance(blocked, str) and not blocked.isdecimal():
        if not os.path.isfile(blocked):
            raise PixoError(
                f"there is no file {blocked} of blocked key_ids. Give one with an id a line, or a list [id,id]."
            )
        return tuple(line.strip(" \t\",'") for line in read_text(Path(blocked)).splitlines() if line.strip())
    return blocked or ()


def conditions_of(config: Config, split: str) -> Conditions:
    settings = {name: config[name] for name in (*RULE_NAMES, *SENSES)}
    rules, seats, source, split = read_settings({**settings, "data": source_of(config), "split": split})
    return Conditions(rules, tuple(seats), source, split)
