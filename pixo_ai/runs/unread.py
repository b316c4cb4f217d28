"""The keys and parts of a config that its run will not read. `Job.leave_unread` refuses those that the user gave."""

from collections.abc import Iterator, Mapping
from typing import Any

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.parts import Part
from pixo_ai.drawings.source import QUICKDRAW
from pixo_ai.eyes.loading import names_in
from pixo_ai.harness.options import AGENTS, PART
from pixo_ai.harness.results import EYES, HAND
from pixo_ai.harness.task import DATA
from pixo_ai.runs.compose import Config, command_of, flatten
from pixo_ai.runs.defaults import OF_EVERY_TRAINING, POLICY, RunOptions, keys_of, keys_that_name
from pixo_ai.runs.tasks import OPTIONS, built_in_tasks, options_of_task

Reasons = dict[str, str]  # for each key, why it is not read

EVERY_TRAINING = ("name", "out", "resume", "trains", "task", "parts", "data", "eyes", "threads", *OF_EVERY_TRAINING)
SUPERVISED_KEYS = {EYES: ("vision", "pattern"), HAND: ("generator",)}
ADVICE = {EYES: "choose the network with eyes=, and see the keys under vision", HAND: "see the keys under generator"}


def _group(key: str) -> str:
    return key.partition(".")[0]


def _keys_of_task(task: type) -> list[str]:
    return [*task.options(), *(["opponents"] if task.has_opponents else [])]  # type: ignore[attr-defined]


def _of_other_tasks(command: str, config: Config, task: Part) -> Reasons:
    """Such a key is a conflict even in a preset, which was then written for another task."""
    keys = keys_of(command)
    values = flatten(config)
    read = _keys_of_task(task.target) if task.is_built_in else []
    if getattr(task.target, "has_opponents", True):  # of a function, only the task that it makes can say
        read.append("opponents")
    foreign = {
        key: f"is for task={name}, and this is task={task.name}"
        for name, other in built_in_tasks().items()
        for key in _keys_of_task(other)
        if key in keys and key not in read
    }
    if DATA not in options_of_task(task):
        drawings = [key for key in keys if _group(key) == DATA and key not in ("data.split", "data.url")]
        foreign |= dict.fromkeys(drawings, f"is for a task that has the option data, which {task.name} has not")
    for key, reason in foreign.items() if not config["resume"] else ():
        if values[key] != keys[key].default:
            raise PixoError(f"{key}={values[key]} {reason}. Drop one of them.")
    return {key: f"it {reason}" for key, reason in foreign.items()}


def _check_options(config: Config, task: Part | None) -> None:
    taken = options_of_task(task).keys() - {DATA} if task and not task.is_built_in else set()
    for name in config.get(OPTIONS, {}):
        if not taken:
            raise PixoError(f"nothing reads {OPTIONS}.{name}: this run has no task of your own that takes options.")
        check_choice(f"option of task={config['task']}:", name, sorted(taken))


def _of_other_trainings(config: Config) -> Reasons:
    trains = check_choice("value of trains", config["trains"], (POLICY, EYES, HAND))
    if trains == POLICY:
        owners = {"vision": EYES, "generator": HAND}
        theirs = [key for key in keys_of("train") if _group(key) in owners]
        return {key: f"it is for experiment={owners[_group(key)]}, and this trains a policy" for key in theirs}
    if config["task"] != RunOptions.task:
        raise PixoError(f"experiment={trains} serves every task, so leave task= out. Eyes take a pattern=.")
    read = (*EVERY_TRAINING, *SUPERVISED_KEYS[trains])
    reason = f"experiment={trains} has no use for it; {ADVICE[trains]}"
    return {key: reason for key in keys_of("train") if _group(key) not in (*read, OPTIONS)}


def unread_keys(command: str, config: Config, task: Part | None) -> Reasons:
    """As far as the config alone says. An algorithm or a network may leave more, and says so once it is built."""
    unread: Reasons = {}
    if config["data"]["name"] != QUICKDRAW:
        unread["data.url"] = "only data=quickdraw is fetched"
    if command == "reveal":
        return unread
    _check_options(config, task)
    if config["ray"]:
        unread["workers"] = "with ray=, the cluster plays in place of local processes"
    if command == "train":
        unread |= _of_other_trainings(config)
    if task and config.get("trains", POLICY) == POLICY:
        unread |= _of_other_tasks(command, config, task)
    return unread


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(inner)


def unused_parts(config: Config, objects: Mapping[str, Any]) -> list[str]:
    """The names under `parts` that no key uses, by itself, after an `@`, or under a label that Python gave it."""
    part_keys = keys_that_name(command_of(config), PART, AGENTS)
    places = {key: value for key, value in flatten(config).items() if key in part_keys}
    labelled = {key: named for key, named in objects.items() if key in part_keys}
    used = set()
    for text in texts_in([places, labelled]):
        used |= {text, *text.replace("=", "@").split("@")}
    used |= {one for name in used for one in names_in(name)}
    return [name for name in config["parts"] if name not in used]
