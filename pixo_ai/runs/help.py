"""The keys that one experiment reads, for `--help`."""

from typing import Any

from pixo_ai.core.parts import Part
from pixo_ai.harness.task import DATA
from pixo_ai.runs.compose import Config, flatten
from pixo_ai.runs.defaults import POLICY, grouped_keys, keys_of
from pixo_ai.runs.overrides import GROUPS
from pixo_ai.runs.tasks import OPTIONS, options_of_task, own_keys, task_part
from pixo_ai.runs.unread import unread_keys

Explained = dict[str, tuple[Any, str]]  # for each key, its value and its meaning


def _named(config: Config, key: str) -> Any:
    name = config[key]
    return Part.defined(name, config["parts"][name]) if name in config["parts"] else name


def _unread_by_algorithm(config: Config, task: Part) -> set[str]:
    from pixo_ai.learning.first_policy import named_part  # these need torch
    from pixo_ai.learning.method import ALGORITHMS
    from pixo_ai.learning.training import training_class

    kind: Any = task.target if isinstance(task.target, type) else task.build()
    algorithm = named_part("algorithm", _named(config, "algorithm"), kind, ALGORITHMS, kind.algorithms)
    return grouped_keys("train")["the algorithm"].keys() - training_class(algorithm, kind).read_keys(algorithm, kind)


def _own_options(command: str, config: Config, task: Part) -> Explained:
    short = own_keys([task.target], [*keys_of(command), *GROUPS[command]])
    return {
        name if name in short else f"{OPTIONS}.{name}": (config[OPTIONS].get(name, option.default), option.meaning)
        for name, option in options_of_task(task).items()
        if name != DATA
    }


def read_keys(command: str, config: Config) -> dict[str, Explained]:
    """By the titles of their groups."""
    task = task_part(_named(config, "task")) if "task" in config else None
    unread = {*unread_keys(command, config, task), OPTIONS}
    if task and config.get("trains") == POLICY:
        unread |= _unread_by_algorithm(config, task)
    values = config | flatten(config)
    groups = {
        title: {key: (values[key], option.meaning) for key, option in keys.items() if key not in unread}
        for title, keys in grouped_keys(command).items()
    }
    if task and task.is_built_in and config.get("trains", POLICY) == POLICY:
        own = options_of_task(task)
        groups["the task"] |= {key: (values[key], own[key].meaning) for key in own.keys() & groups["the task"].keys()}
    elif task and not task.is_built_in:
        groups["the task"] |= _own_options(command, config, task)
    return {title: keys for title, keys in groups.items() if keys}
