"""A task: all that differs between one game and another."""

import copy
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.parts import import_class, resolve_part
from pixo_ai.drawings.splits import ALL, SPLITS
from pixo_ai.harness.agents import RandomAgent, Slices, TaskBriefing
from pixo_ai.harness.casting import Casting
from pixo_ai.harness.episodes import Episodes, vectors_of
from pixo_ai.harness.options import Option, options_of
from pixo_ai.harness.turns import Opposed, Turns

TRAIN, VALIDATION, TEST = "play_train", "play_val", "play_test"
DATA = "data"  # the option that gets the drawings
NOTHING: Mapping[str, Any] = MappingProxyType({})


class NoSplitYet:
    """A task that chose its data in `__init__` would keep that data on every split, and report it as theirs."""

    def __get__(self, task: Any, kind: type) -> Any:
        if task is None:
            return self
        raise PixoError(
            f"the task {task.name} has no split until it is played. Read self.split in episodes(), and not in "
            "__init__. To make episodes yourself, call task.on(split) first."
        )


class Task:
    """The base of tasks. Write `episodes`, and yours is trained on, compared, pooled and reported as ours are.

    The keywords of its `__init__` are its options, and become keys of the commands. Keep each in an attribute of the
    same name. One that is called `data` is given a list of the drawings that `data=` names, if it names any.

    Attributes:
        name: What results and policies call it. By default, the name of its class.
        version: Raise it when the observations or the actions change. A policy of another version is refused.
        split: `play_train` in a training, and in a comparison the split that was asked for. Each has seeds of its
            own. A task that has data must deal only that split's, and can read it once `__init__` is over.
        return_range: The least and the most that an episode can return, if that is known. Intervals then hold even
            where nearly all episodes end alike.
        slices: Names for parts of the observation vector, for `decisions[name]`.
        baselines: Its agents, by their names. `random` is always there.
        features: Its features, by their names, beside `raw`.
        networks: Its networks, by their names, beside `mlp` and `gru`.
        algorithms: Its algorithms, by their names, beside `ppo` and `dqn`.
        batch: How many episodes a comparison plays side by side. That is also the piece that it resumes by.
        opponent: In a task with `turns`, who has the other seats in a comparison: a baseline's name, or an agent.
        reporter: A subclass of `TaskReporter`, for tables, figures or a leading sentence of its own.

    Example:
        >>> class Maze(pixo_ai.Task):
        ...     def episodes(self, count):
        ...         return MazeEpisodes(count)
        >>> pixo_ai.train(task=Maze)
    """

    name = ""
    version = 0
    split: str = NoSplitYet()  # type: ignore[assignment]
    return_range: tuple[float, float] | None = None
    slices: Slices = NOTHING
    baselines: Mapping[str, Any] = NOTHING
    features: Mapping[str, Any] = NOTHING
    networks: Mapping[str, Any] = NOTHING
    algorithms: Mapping[str, Any] = NOTHING
    batch = 1024
    opponent: Any = "random"

    # Each of these four is None for the harness's own class, or else a subclass of that, which may be given as
    # `module:Class` so that it is imported only when it is needed.
    roster: Any = None  # learning.roster.Roster: how its agents are found and seated
    evaluation: Any = None  # harness.evaluator.Evaluation: how a comparison is cut into pieces, and what they score
    training: Any = None  # learning.training.Training: what a policy is shown, and where it learns
    reporter: Any = None  # reports.task_reporter.TaskReporter

    has_opponents = False
    benchmarks: Mapping[str, str] = NOTHING  # for `pixo bench`: each name, and the module with a function of that name
    adjusted: Mapping[str, Any] = NOTHING  # the values that it has chosen for options that were left alone

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__
        if "turns" in vars(cls):
            cls.has_opponents = True

    def episodes(self, count: int) -> Episodes:
        """A new batch. In a task with `turns`, it is by default one seat's games against its `opponent`.

        Args:
            count: How many episodes run side by side.
        """
        turns = self.turns(count)
        part = resolve_part("agent", self.opponent, baselines_of(self))
        agent = part.build()
        if agent is part.target:  # each batch has its own
            agent = copy.deepcopy(agent)
        Casting.prepare(part.name, agent, briefing_of(self, turns))
        return Opposed(turns, part.name, agent, self.slices)

    def turns(self, count: int, players: int | None = None) -> Turns:
        """For a task of several players: a new batch of games with every seat open. It then trains by `opponents=`.

        Args:
            count: How many games run side by side.
            players: One of `ppo.player_counts`, or None for the task's usual number.
        """
        raise NotImplementedError("a task needs an episodes(count) method, or a turns(count, players) method")

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Its keys, with their defaults."""
        return options_of(cls)

    def on(self, split: str) -> Self:
        """The same task, on another split.

        Args:
            split: `play_train`, `play_val`, `play_test` or `all`.
        """
        if "split" in self.options():
            raise PixoError(f"the harness sets the split of {self.name}. Take it out of __init__, and read self.split.")
        other = copy.copy(self)
        object.__setattr__(other, "split", check_choice("split", split, [*SPLITS, ALL]))  # it may be frozen
        return other


def seam_of(task: Any, name: str, usual: Any) -> Any:
    """The class that a task gives for one of its four seams, or else the usual one."""
    given = getattr(task, name) or usual
    return import_class(given) if isinstance(given, str) else given


def baselines_of(task: Task) -> dict[str, Any]:
    return {"random": RandomAgent, **task.baselines}


def option_values(task: Task) -> dict[str, Any]:
    """Those of its options that it keeps as attributes, for its agents. Its data would give them the answers."""
    return {name: getattr(task, name) for name in task.options() if hasattr(task, name) and name != DATA}


def briefing_of(task: Task, episodes: Episodes) -> TaskBriefing:
    sizes = (vectors_of(episodes.observation_space).shape[0], episodes.actions)
    capacity = episodes.count * (episodes.players if isinstance(episodes, Turns) else 1)
    return TaskBriefing(task.name, sizes, option_values(task), dict(task.slices), capacity, episodes.narrator)


def on_some_split(task: Task) -> Task:
    """On `play_train`, unless it has been given another."""
    return task if "split" in vars(task) else task.on(TRAIN)
