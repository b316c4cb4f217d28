"""The keys of each command, with their defaults and what they mean. Both come from the classes that take them."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pixo_ai.core.parts import import_class
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.eyes.loading import DEFAULT_EYES
from pixo_ai.hands.config import GeneratorConfig, HandConfig, Sampling
from pixo_ai.harness.evaluator import Schedule
from pixo_ai.harness.options import AGENTS, PART, Option, options_of
from pixo_ai.harness.task import TEST, seam_of
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.runs.tasks import OPTIONS, TASKS, built_in_options, built_in_tasks

Keys = dict[str, Option]  # by their dotted names

COMMANDS = ("train", "compare", "reveal", "score")
POLICY = "policy"
NAMED_OTHERWISE = ("network", "pattern", "arguments", "source")  # by eyes=, pattern= and parts
OF_EVERY_TRAINING = ("steps", "seed", "device", "precision", "checkpoint_seconds")
NAMING = {
    AGENTS: ("agents", "opponents", "baselines"),
    PART: ("task", "eyes", "pattern", "features", "network", "algorithm", "reward", "callbacks", "teacher"),
}


@dataclass
class RunOptions:
    """What only the commands take.

    Args:
        name: Of the run's folder, unless `out` is given.
        out: A new folder for the run; by default one under runs/.
        trains: What a training makes: policy, eyes or hand. An experiment sets it.
        resume: A run folder to go on with.
        parts: Names for parts with arguments, as in +parts.mine._target_=module.Class +parts.mine.early=0.1.
        task: board, reveal (one drawing, whose regions are uncovered at a price), or a task of your own.
        options: Those of a task of your own. Give one as NAME=VALUE, or as options.NAME=VALUE if we have such a key.
        path: The file or folder of drawings, for data=folder.
        split: What results are reported on; all takes a whole folder.
        agents: Each is one of the task's, a run folder, module:Class or a name from parts; null takes all the task's.
            Add @key=value to seat one with a setting of its own.
        baselines: Agents to show beside the policy; null takes all the task's.
        threads: Torch's; by default, as many as there are cores.
        eyes: The classifier: a built-in name, a run folder or module:Class, or a list of them to compare.
        all_words: Whether the eyes choose among all the words that they know, and not only those of the data.
        pattern: quadrants, grid3, grid4, strokes, a .npy file of masks, or a module:function that gives them.
        placements: Also measure with the drawings placed: any of half, quadrant and copies.
        calibrate: Whether to calibrate eyes that are not ours on eyes_val. Anywhere, NAME+calibrated does the same.
        device: Where eyes and hands run, if their decks are not cached: auto, cpu, cuda, cuda:N or mps.
    """

    name: str = ""
    out: str | None = None
    trains: str = POLICY
    resume: str | None = None
    parts: dict[str, Any] = field(default_factory=dict)
    task: str = next(iter(TASKS))
    options: dict[str, Any] = field(default_factory=dict)
    path: str | None = None
    split: str = TEST
    agents: tuple[str, ...] | None = None
    baselines: tuple[str, ...] | None = None
    threads: int | None = None
    eyes: str = DEFAULT_EYES
    all_words: bool = False
    pattern: str = "quadrants"
    placements: tuple[str, ...] = ()
    calibrate: bool = False
    device: str = "auto"


@dataclass
class ScoreOptions:
    """What only `pixo score` takes.

    Args:
        agents: As for compare; null takes the suite's baseline. Trainings that differ only in their seed are scored as
            one method, and so are those in a sweep's folder, and the agents of a list inside this one.
        games: For each scenario, in place of the suite's own number.
    """

    agents: tuple[str, ...] | None = None
    games: int | None = None


def _keys(owner: Any, group: str = "", only: Iterable[str] | None = None, but: Iterable[str] = ()) -> Keys:
    parts = (*NAMING[PART], *getattr(owner, "part_names", ()))
    agents = (*NAMING[AGENTS], *getattr(owner, "agent_names", ()))
    options = options_of(owner, parts, agents)
    return {group + name: options[name] for name in only or options if name not in but}


def _algorithm_keys() -> Keys:
    """Those of our algorithms and our tasks' trainings, whose files need torch."""
    from pixo_ai.learning.method import ALGORITHMS
    from pixo_ai.learning.training import Training

    tasks = built_in_tasks().values()
    algorithms: list[Any] = [import_class(name) for task in tasks for name in task.algorithms.values()]
    owners = [seam_of(task, "training", Training).practice_class for task in tasks]
    owners += [algorithm.settings_class for algorithm in (*ALGORITHMS.values(), *algorithms)]
    keys: Keys = {}
    for owner in sorted(owners, key=lambda owner: owner.group, reverse=True):
        keys |= {key: option for key, option in _keys(owner, owner.group).items() if key not in keys}
    return keys


@cache
def grouped_keys(command: str) -> dict[str, Keys]:
    """By the titles that `--help` gives them."""
    run = _keys(RunOptions, only=("name", "out", "resume", "parts")) | _keys(Schedule, only=["seed"])
    run["name"] = run["name"]._replace(default="ppo" if command == "train" else command)
    data = _keys(Source, "data.") | _keys(RunOptions, "data.", only=("path", "split"))
    data["data.url"] = data["data.url"]._replace(default=f"${{oc.env:PIXO_URL,{Source.url}}}")
    if command == "reveal":
        measures = _keys(RunOptions, only=("eyes", "pattern", "all_words", "placements", "calibrate", "device"))
        return {"the run": run, "the drawings": data, "the measures": measures}
    if command == "score":
        scoring = _keys(ScoreOptions) | _keys(Schedule, only=("workers", "ray", "max_calls"))
        scoring |= _keys(RunOptions, only=["device"])
        return {"the run": run, "the drawings": data, "the scoring": scoring}
    task = _keys(RunOptions, only=("task", OPTIONS)) | built_in_options()
    schedule = _keys(Schedule, but=["seed"])
    groups = {"the run": run, "the drawings": data, "the task": task}
    if command == "compare":
        return groups | {"the comparison": _keys(RunOptions, only=("agents", "device")) | schedule}
    training = _keys(RunOptions, only=("trains", "threads")) | _keys(TrainingConfig, but=("seed", "grouped"))
    eyes = _keys(ClassifierConfig, "vision.", but=NAMED_OTHERWISE)
    eyes |= _keys(EyesConfig, "vision.", but=("shape", "start", *OF_EVERY_TRAINING))
    hand = _keys(GeneratorConfig, "generator.") | _keys(Sampling, "generator.")
    hand |= _keys(HandConfig, "generator.", but=("shape", "sampling", *OF_EVERY_TRAINING))
    return groups | {
        "the training": training,
        "the algorithm": _algorithm_keys(),
        "the comparison that ends it": _keys(RunOptions, only=["baselines"]) | schedule,
        "the eyes": eyes,
        "the hand": hand,
    }


def keys_of(command: str) -> Keys:
    return {key: option for keys in grouped_keys(command).values() for key, option in keys.items()}


def keys_that_name(command: str, *what: str) -> list[str]:
    """Those whose values are parts, or agents."""
    return [key for key, option in keys_of(command).items() if option.names in what]


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for key, value in flat.items():
        group, _, name = key.rpartition(".")
        (config.setdefault(group, {}) if group else config)[name] = value
    return config


def defaults_of(command: str) -> dict[str, Any]:
    """With no preset."""
    return nested({name: copy.deepcopy(key.default) for name, key in keys_of(command).items()})
