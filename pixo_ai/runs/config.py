"""The config that a run folder keeps, and going on from it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from pixo_ai.core.errors import PixoError
from pixo_ai.core.migrations import migrated_config, with_moved_agents
from pixo_ai.core.run_folders import CONFIG, MANIFEST, read_manifest
from pixo_ai.core.text import read_text
from pixo_ai.runs.compose import OPEN_GROUPS, Config, command_of, default_config, flatten
from pixo_ai.runs.defaults import defaults_of
from pixo_ai.runs.overrides import key_of

FREE_ON_RESUME = ("out", "resume", "workers", "ray", "checkpoint_seconds", "device", "max_calls")


def migrated(config: Config) -> Config:
    return migrated_config(config, defaults_of(command_of(config)))


def _read_yaml(folder: Path) -> Config:
    try:
        config = yaml.safe_load(read_text(folder / CONFIG))
    except (FileNotFoundError, NotADirectoryError):
        raise PixoError(f"{folder} has no {CONFIG}, so it is not a run folder. Check the path.") from None
    except (yaml.YAMLError, RecursionError):
        config = None
    with suppress(TypeError, KeyError):
        if isinstance(config, dict) and isinstance(config.get("data"), dict):
            return migrated(config)
    raise PixoError(f"{folder / CONFIG} is damaged. Restore it, or start a new run.")


def read_config(folder: Path) -> Config:
    """What really ran. That is the manifest's copy, where it has one: `config.yaml` is there to be read, and edited."""
    kept = read_manifest(folder)["config"] if (folder / MANIFEST).is_file() else None
    return migrated(kept) if isinstance(kept, dict) else _read_yaml(folder)


def _changes(then: Config, now: Config, keys: Sequence[str]) -> str:
    changed = [key for key in keys if then.get(key) != now.get(key) and key not in FREE_ON_RESUME]
    return "; ".join(f"{key}: {then.get(key)!r} then, {now.get(key)!r} now" for key in dict.fromkeys(changed))


def absolute_data(config: Config) -> Config:
    """So that a run can go on from another folder."""
    path = config["data"]["path"]
    return config | {"data": config["data"] | {"path": path and os.path.abspath(os.path.expanduser(str(path)))}}


def resumed_config(command: str, config: Config, overrides: Sequence[str]) -> Config:
    """The run's own config. What was asked for again must agree with it."""
    folder = Path(config["resume"]).expanduser()
    saved = read_config(folder)
    now = flatten(absolute_data(config))
    then = flatten(saved)
    defaults = flatten(default_config(command))
    if command_of(saved) != command:
        raise PixoError(f"{folder} is not a run of `pixo {command}`. Use `pixo {command_of(saved)}`.")
    if unknown := [key for key in then if key not in defaults and not key.startswith(OPEN_GROUPS)]:
        raise PixoError(f"{folder} has the setting {unknown[0]}, which this version lacks. Upgrade pixo-ai.")
    if (folder / CONFIG).exists() and (
        edits := _changes(then, edited := flatten(_read_yaml(folder)), [*then, *edited])
    ):
        raise PixoError(f"{folder / CONFIG} was edited ({edits}). Undo that, or start a new run.")
    given = set(map(key_of, overrides))
    asked = [key for key in now if key in given or key.split(".")[0] in given or now[key] != defaults.get(key)]
    asked += ["name"] if "experiment" in given else []
    adjusted = read_manifest(folder)["adjusted"]
    if changes := _changes(then, now, [key for key in asked if key not in adjusted or adjusted[key] != now[key]]):
        raise PixoError(f"a run must be resumed with the config that it began with, but {changes}. Give only resume=.")
    free = {key: config[key] for key in FREE_ON_RESUME if key in config and (key in given or key == "resume")}
    return with_moved_agents(saved) | free
