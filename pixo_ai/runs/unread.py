"""The keys and parts of a config that its run will not read. `Job.leave_unread` refuses those that the user gave."""

from collections.abc import Iterator, Mapping
from typing import Any

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.drawings.source import QUICKDRAW
from pixo_ai.eyes.loading import CALIBRATED
from pixo_ai.runs.compose import Config, flatten
from pixo_ai.runs.defaults import EYES, HAND, PART_KEYS, POLICY, keys_of
from pixo_ai.tasks.board.game.rules import RULE_NAMES
from pixo_ai.tasks.board.table.setup import SENSES
from pixo_ai.tasks.reveal.rules import BOARD, REVEAL, REVEAL_SENSES, TASKS

Reasons = dict[str, str]  # for each key, why it is not read

TABLE_KEYS = (*RULE_NAMES, *(sense for sense in SENSES if sense not in REVEAL_SENSES))
TASK_KEYS = {
    BOARD: (*TABLE_KEYS, "field", "records", "held_out", "duplicate", "opponents", "reward"),
    REVEAL: ("cost", "budget", "curve", "pattern"),
}
EVERY_TRAINING = (
    *("name", "out", "resume", "trains", "task", "parts", "data", "eyes", "seed", "steps"),
    *("device", "threads", "precision", "checkpoint_seconds"),
)
SUPERVISED_KEYS = {EYES: ("vision", "pattern"), HAND: ("generator",)}
ADVICE = {EYES: "choose the network with eyes=, and see the keys under vision", HAND: "see the keys under generator"}


def _group(key: str) -> str:
    return key.partition(".")[0]


def _of_the_other_task(command: str, config: Config) -> Reasons:
    """Such a key is a conflict even in a preset, which was then written for the other task."""
    task, keys = config["task"], keys_of(command)
    (other,) = set(TASKS) - {task}
    foreign = [key for key in TASK_KEYS[other] if key in keys]
    for key in foreign:
        if config[key] != keys[key].default:
            raise PixoError(f"{key}={config[key]} is for task={other}, and this is task={task}. Drop one of them.")
    return dict.fromkeys(foreign, f"it is for task={other}, and this is task={task}")


def _of_other_trainings(config: Config) -> Reasons:
    trains = check_choice("value of trains", config["trains"], (POLICY, EYES, HAND))
    if trains == POLICY:
        owners = {"vision": EYES, "generator": HAND}
        theirs = [key for key in keys_of("train") if _group(key) in owners]
        return {key: f"it is for experiment={owners[_group(key)]}, and this trains a policy" for key in theirs}
    if config["task"] == REVEAL:
        raise PixoError(f"experiment={trains} serves both tasks, so leave task= out. Eyes take a pattern=.")
    read = (*EVERY_TRAINING, *SUPERVISED_KEYS[trains])
    reason = f"experiment={trains} has no use for it; {ADVICE[trains]}"
    return {key: reason for key in keys_of("train") if _group(key) not in read}


def unread_keys(command: str, config: Config) -> Reasons:
    """As far as the config alone says. An algorithm or a network may leave more, and says so once it is built."""
    unread: Reasons = {}
    if config["data"]["name"] != QUICKDRAW:
        unread["data.url"] = "only data=quickdraw is fetched"
    if command == "reveal":
        return unread
    check_choice("task", config["task"], TASKS)
    if config["ray"]:
        unread["workers"] = "with ray=, the cluster plays in place of local processes"
    if command == "train":
        unread |= _of_other_trainings(config)
    if config.get("trains", POLICY) == POLICY:
        unread |= _of_the_other_task(command, config)
    return unread


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner)


def unused_parts(config: Config, objects: Mapping[str, Any]) -> list[str]:
    """The names under `parts` that no key uses, by itself, after an `@`, or under a label that Python gave it."""
    places = {key: value for key, value in flatten(config).items() if key in PART_KEYS}
    labelled = {key: named for key, named in objects.items() if key in PART_KEYS}
    used = set()
    for text in _texts([places, labelled]):
        used |= {text, *text.replace("=", "@").split("@")}
    used |= {name.removesuffix(CALIBRATED) for name in used}
    return [name for name in config["parts"] if name not in used]
