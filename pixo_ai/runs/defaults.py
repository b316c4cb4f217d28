"""The keys of each command, with their defaults and what they mean. Both come from the classes that take them."""

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from pixo_ai.core.settings import Settings
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.hands.config import GeneratorConfig, HandConfig, Sampling
from pixo_ai.learning.config import DQNConfig, PPOConfig, TrainingConfig
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.tournament.evaluation import Schedule
from pixo_ai.tasks.board.tournament.matches import Conditions
from pixo_ai.tasks.reveal.rules import BOARD, CURVE

NAMED_OTHERWISE = ("network", "pattern", "arguments", "source")  # by eyes=, pattern= and parts
COMMANDS = ("train", "compare", "reveal")
POLICY, EYES, HAND = "policy", "eyes", "hand"
AGENT_LISTS = ("agents", "field", "opponents", "baselines")
PART_KEYS = (
    *AGENT_LISTS,
    "eyes",
    "hand",
    "features",
    "network",
    "algorithm",
    "ppo.start",
    "ppo.imitate",
    "ppo.sight",
    "ppo.table_eyes",
    "vision.teacher",
    "pattern",
)


@dataclass
class RunOptions:
    """What only the commands take.

    Args:
        name: Of the run's folder, unless `out` is given.
        out: A new folder for the run; by default one under runs/.
        trains: What a training makes: policy, eyes or hand. An experiment sets it.
        resume: A run folder to go on with.
        parts: Names for parts with arguments, as in +parts.mine._target_=module.Class +parts.mine.early=0.1.
        path: The file or folder of drawings, for data=folder.
        split: What results are reported on; all takes a whole folder.
        agents: Each is a baseline, pretrained, a run folder, module:Class or a name from parts. Add @key=value to seat
            one with a setting of its own.
        field: Fixed opponents: an agent, or a list of them.
        baselines: Agents to show beside the policy, against the same field.
        threads: Torch's; by default, as many as there are cores.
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
    path: str | None = None
    split: str = Conditions.split
    agents: tuple[str, ...] = ("greedy", "information", "tactician", "pretrained")
    baselines: tuple[str, ...] = ("random", "greedy", "threshold", "information", "tactician")
    threads: int | None = None
    all_words: bool = False
    pattern: str = "quadrants"
    placements: tuple[str, ...] = ()
    calibrate: bool = False
    device: str = "auto"
    field: Any = None


@dataclass
class TaskOptions:
    """The keys of the task of one drawing.

    Args:
        task: board, or reveal: one drawing, whose regions are uncovered at a price. There, games limits the drawings.
        cost: For task=reveal, the price of the whole sheet: 0.4, or 0 with a budget. From a list, a training draws one
            for each episode, and results are given at each.
        budget: For task=reveal, exactly so many regions are uncovered before the guess.
        curve: For task=reveal, the costs along the report's curves; [] leaves them out.
    """

    task: str = BOARD
    cost: Any = None
    budget: int | None = None
    curve: tuple[float, ...] = CURVE


class Key(NamedTuple):
    default: Any
    meaning: str


def _meanings(kind: type) -> dict[str, str]:
    """The entries under `Args:` in a docstring."""
    section = (inspect.getdoc(kind) or "").partition("Args:\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^    (\w+): (.*(?:\n        .*)*)", section, re.MULTILINE)
    return {name: " ".join(text.replace("`", "").split()) for name, text in entries}


def _keys(kind: Any, group: str = "", only: Iterable[str] | None = None, but: Iterable[str] = ()) -> dict[str, Key]:
    defaults = kind if issubclass(kind, Settings) else kind()  # making one would import pydantic
    meanings = _meanings(kind)
    keys = {}
    for name in only or [one.name for one in fields(kind) if one.name not in but]:
        default = getattr(defaults, name)
        keys[group + name] = Key(list(default) if isinstance(default, tuple) else default, meanings.get(name, ""))
    return keys


def keys_of(command: str) -> dict[str, Key]:
    """By dotted names."""
    keys = _keys(RunOptions, only=("name", "out", "resume", "parts")) | _keys(Schedule, only=["seed"])
    keys["name"] = keys["name"]._replace(default="ppo" if command == "train" else command)
    keys |= _keys(Source, "data.") | _keys(RunOptions, "data.", only=("path", "split"))
    keys["data.name"] = keys["data.name"]._replace(meaning="Choose it with data=NAME, or with data=PATH.")
    keys["data.url"] = keys["data.url"]._replace(default=f"${{oc.env:PIXO_URL,{Source.url}}}")
    keys |= _keys(RunOptions, only=("pattern", "device"))
    if command == "reveal":
        keys["eyes"] = Key(Senses.eyes, "A built-in name, a run folder or module:Class, or a list of them to compare.")
        return keys | _keys(RunOptions, only=("all_words", "placements", "calibrate"))
    keys |= _keys(Rules) | _keys(Senses) | _keys(Schedule) | _keys(RunOptions, only=["field"]) | _keys(TaskOptions)
    if command == "compare":
        return keys | _keys(RunOptions, only=["agents"])
    keys |= _keys(RunOptions, only=("trains", "baselines", "threads"))
    keys |= _keys(TrainingConfig, but=("seed", "ppo", "dqn"))
    keys |= _keys(PPOConfig, "ppo.") | _keys(DQNConfig, "dqn.")
    keys |= _keys(ClassifierConfig, "vision.", but=NAMED_OTHERWISE)
    keys |= _keys(GeneratorConfig, "generator.") | _keys(Sampling, "generator.")
    keys |= _keys(HandConfig, "generator.", but=("shape", "sampling", *keys))
    shared = ("shape", "steps", "start", "seed", "device", "precision", "checkpoint_seconds")
    return keys | _keys(EyesConfig, "vision.", but=shared)


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for key, value in flat.items():
        group, _, name = key.rpartition(".")
        (config.setdefault(group, {}) if group else config)[name] = value
    return config


def defaults_of(command: str) -> dict[str, Any]:
    """With no preset."""
    return nested({name: key.default for name, key in keys_of(command).items()})
