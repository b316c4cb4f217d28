"""Overrides to a config, through Hydra. It leaves Hydra's global state alone, so it works inside a user's Hydra app."""

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import cycle, islice
from typing import Any

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.parts import TARGET
from pixo_ai.core.paths import shipped
from pixo_ai.runs.defaults import defaults_of, keys_of
from pixo_ai.runs.tasks import OPTIONS, OWN, TASKS

Config = dict[str, Any]
OPEN_GROUPS = ("parts.", "suite.", f"{OPTIONS}.")  # a user chooses their keys
NO_FOLDER = "."  # Hydra's own folders, where a user has not chosen them


def register(command: str) -> None:
    """Tell Hydra of a command's defaults and of our resolver, in this process."""
    if not OmegaConf.has_resolver("in_turn"):
        OmegaConf.register_new_resolver("in_turn", lambda count, *values: list(islice(cycle(values), count)))
    if not OmegaConf.has_resolver("now"):
        setup_globals()
    if f"pixo_{command}.yaml" not in ConfigStore.instance().repo:
        ConfigStore.instance().store(f"pixo_{command}", defaults_of(command))


def flatten(config: Mapping[str, Any], prefix: str = "") -> Config:
    flat: Config = {}
    for key, value in config.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def command_of(config: Mapping[str, Any]) -> str:
    if "suite" in config:
        return "score"
    return "train" if "ppo" in config else "compare" if "agents" in config else "reveal"


def check_key(command: str, key: str, groups: Sequence[str] = ()) -> None:
    known = [*keys_of(command), *groups]
    if key not in known and not key.startswith(OPEN_GROUPS):
        by_last_part = [other for other in known if other.split(".")[-1] == key.split(".")[-1]]
        advice = suggestion(key, by_last_part or known) or f"See `pixo {command} --help`."
        raise PixoError(f"unknown override {key!r}. {advice}")


def plain(command: str, composed: DictConfig) -> Config:
    """As plain data. A key that nothing reads is refused, and a count such as `steps=1e6` becomes a whole number."""
    config: Any = OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)
    config.get(OPTIONS, {}).pop(TARGET, None)  # it has given `task` its value
    keys = keys_of(command)
    for key, value in flatten(config).items():
        if key not in keys:
            check_key(command, key)
        elif isinstance(value, float) and value.is_integer() and not isinstance(keys[key].default, float):
            group, _, name = key.rpartition(".")
            (config[group] if group else config)[name] = int(value)
    return config


def explained(error: Exception) -> PixoError:
    if isinstance(error, yaml.YAMLError):
        return PixoError(f"a preset is not valid YAML: {' '.join(str(error).split())}. Mend the file.")
    if isinstance(error, MissingConfigException) and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        advice = suggestion(option, error.options or ())
        return PixoError(f"unknown {group or 'config'} {option!r}. {advice} Files of your own need --config-dir.")
    reason = str(error).strip().splitlines()[0]
    return PixoError(f"cannot use these overrides: {reason}. Write key=value or key=[a,b]; a sweep needs -m.")


def for_hydra(overrides: Sequence[str]) -> list[str]:
    """To Hydra, `task` is a group of presets. Any task that has none shares one, which reads its name."""
    translated = []
    for override in overrides:
        key, _, value = override.partition("=")
        if key == "task" and not {name.strip("'\"") for name in value.split(",")} <= {*TASKS, OWN} and "(" not in value:
            translated += [f"task={OWN}", f"++{OPTIONS}.{TARGET}={value}"]
        else:
            translated.append(f"++{override}" if key.startswith(f"{OPTIONS}.") else override)
    return translated


def from_hydra(overrides: Sequence[str]) -> list[str]:
    """Undo `for_hydra`, for the command that a sweep's run records."""
    named = f"++{OPTIONS}.{TARGET}="
    texts = [override for override in overrides if override != f"task={OWN}"]
    texts = [text.replace(named, "task=").replace("\\:", ":") if named in text else text for text in texts]
    return [text.removeprefix("++") if text.startswith(f"++{OPTIONS}.") else text for text in texts]


def compose_with_hydra(command: str, overrides: Sequence[str], sweeping: bool = False) -> DictConfig:
    """Unresolved, and with Hydra's own node."""
    register(command)
    loader = ConfigLoaderImpl(create_config_search_path(str(shipped("configs"))))
    try:
        return loader.load_configuration(command, for_hydra(overrides), RunMode.MULTIRUN if sweeping else RunMode.RUN)
    except (HydraException, OmegaConfBaseException, ValueError, yaml.YAMLError) as error:
        raise explained(error) from None


def hydra_yaml(command: str, overrides: Sequence[str]) -> str:
    """Hydra's own node."""
    return OmegaConf.to_yaml({"hydra": compose_with_hydra(command, overrides).hydra})


def expand_globs(overrides: Sequence[str], composed: DictConfig) -> list[str]:
    """Spell `group=glob(...)` out. Hydra's sweepers would miss the presets of a search path that is an override."""
    search_path = ConfigSearchPathImpl()
    for source in composed.hydra.runtime.config_sources:
        search_path.append(source.provider, f"{source.schema}://{source.path}")
    repository = ConfigRepository(search_path)
    expanded = []
    for text, override in zip(overrides, OverridesParser.create().parse_overrides(list(overrides)), strict=True):
        group = override.key_or_group
        value = override.value()
        if isinstance(value, Glob):
            options = value.filter(repository.get_group_options(group))
            if not options:
                raise PixoError(f"{text} matches no preset. glob() chooses among experiment, setting or data files.")
            text = f"{group}={','.join(options)}"
        expanded.append(text)
    return expanded


def compose_config(command: str, overrides: Sequence[str]) -> Config:
    composed = compose_with_hydra(command, overrides)
    try:
        folder = str(composed.hydra.run.dir)
        if composed.hydra.job.chdir:
            raise PixoError("hydra.job.chdir is not offered: paths are taken from the folder that you work in.")
        with open_dict(composed):
            del composed["hydra"]
        config = plain(command, composed)
    except OmegaConfBaseException as error:
        raise explained(error) from None
    if folder != NO_FOLDER and not config["resume"]:
        if config["out"] not in (None, folder):
            raise PixoError("out= and hydra.run.dir= both name the run's folder. Give one of them.")
        config["out"] = folder
    return config


@lru_cache
def _default_config(command: str) -> Config:
    return compose_config(command, [])


def default_config(command: str) -> Config:
    """What the bare command runs."""
    return copy.deepcopy(_default_config(command))
