"""A suite's config, as scenarios. Each is the comparison that `pixo compare` would run with its keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.settings import Count, Settings
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.evaluator import Evaluation, Schedule
from pixo_ai.harness.options import AGENTS
from pixo_ai.harness.suites import Scenario
from pixo_ai.harness.task import DATA, TEST, VALIDATION
from pixo_ai.learning.roster import Roster, roster_of
from pixo_ai.runs.comparing import evaluation_of, task_of
from pixo_ai.runs.compose import compose_config, flatten
from pixo_ai.runs.job import Job
from pixo_ai.runs.keywords import Keywords
from pixo_ai.runs.tasks import options_of_task, task_part

MAX_SCENARIOS = 256
ALWAYS = "always"  # the pins that hold on every split
OF_THE_RUN = ("seed", "workers", "ray", "device")


@dataclass(frozen=True)
class Suite(Settings):
    """What a file under `suite/` holds.

    Args:
        name: What results call it.
        task: As `task=` takes it.
        scenarios: For each name, keywords of `compare`: the task's options, and any of `games`, `data` and `words`.
        settings: Those that all scenarios share.
        games: Of a scenario. On one drawing, null takes them all.
        split: It is played on this one, unless the command names another.
        parts: Opponents and eyes with arguments, by their names.
        pins: Hashes of what must be in play, under `always` or under a split.
        baseline: The agent to cite beside a new one.
        specialists: The keys in which the runs that make up one seed of a method may differ.
    """

    group = "suite."
    name: str
    task: str
    scenarios: dict[str, dict[str, Any]]
    settings: dict[str, Any] = field(default_factory=dict)
    games: Count | None = Schedule.games
    split: str = TEST
    parts: dict[str, dict[str, Any]] = field(default_factory=dict)
    pins: dict[str, dict[str, str]] = field(default_factory=dict)
    baseline: str | None = None
    specialists: tuple[str, ...] = ()

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Suite":
        for key in config:
            check_choice("key of a suite", key, [field.name for field in fields(cls)])
        if missing := [key for key in ("name", "task", "scenarios") if not config.get(key)]:
            raise PixoError(f"a suite needs {' and '.join(missing)}. See docs/benchmark.md.")
        suite = cls(**config)
        if len(suite.scenarios) > MAX_SCENARIOS:
            raise PixoError(f"a suite is limited to {MAX_SCENARIOS} scenarios, and this has {len(suite.scenarios)}.")
        return suite

    def name_on(self, split: str) -> str:
        return self.name + {TEST: "", VALIDATION: "-val"}.get(split, f"-{split}")

    @property
    def hash(self) -> str:
        """Of what is played. A part with no arguments only names an agent anew, which its pin then vouches for."""
        styled = {name: part for name, part in self.parts.items() if len(part) > 1}
        return fingerprint(self.task, self.scenarios, self.settings, self.games, styled, self.pins)


def _scenario(job: Job, suite: Suite, name: str) -> tuple[Scenario, Roster]:
    settings = suite.settings | suite.scenarios[name]
    options = options_of_task(task_part(suite.task))
    for key in settings:
        check_choice("setting", key, dict.fromkeys([*options, "games", DATA, "words"]))
    for key, option in options.items():
        if option.names == AGENTS and not settings.get(key):
            raise PixoError(f"it has no opponents. Give it a {key}.")
    keywords = {"task": suite.task, "games": suite.games, **settings}
    if job.config["games"] is not None:
        keywords["games"] = job.config["games"]
    overrides = Keywords("compare", keywords).overrides
    config = compose_config("compare", overrides)
    config |= {key: job.config[key] for key in OF_THE_RUN} | {"parts": dict(suite.parts)}
    if DATA not in settings:
        config[DATA] = job.config[DATA] | ({"words": config[DATA]["words"]} if "words" in settings else {})
    config[DATA] = config[DATA] | {"split": job.config[DATA]["split"]}
    comparison = Job("compare", config, overrides)
    task = task_of(comparison)
    roster = roster_of(task)

    def evaluation_of_one(agent: str, spec: Any) -> Evaluation:
        return evaluation_of(comparison, task, [Entrant(agent, spec, roster.load)])

    return Scenario(name, settings, flatten(comparison.config), evaluation_of_one), roster


def scenarios_of(job: Job, suite: Suite) -> tuple[list[Scenario], list[Roster]]:
    """On the job's split, each with what finds its agents. All that the suite pins must be in play."""
    scenarios = []
    rosters = []
    for name in suite.scenarios:
        try:
            scenario, roster = _scenario(job, suite, name)
        except PixoError as error:
            raise PixoError(f"in the scenario {name} of {suite.name}, {error}") from None
        scenarios.append(scenario)
        rosters.append(roster)
    _check_pins(suite, job.config[DATA]["split"], scenarios)
    return scenarios, rosters


def _check_pins(suite: Suite, split: str, scenarios: Sequence[Scenario]) -> None:
    splits = [name for name in suite.pins if name != ALWAYS]
    if splits and split not in splits:
        raise PixoError(f"{suite.name} is played on {' or '.join(splits)}, and not on {split}. Give one of those.")
    in_play = {value for scenario in scenarios for value in scenario.usual.hashes.values()}
    pins = suite.pins.get(ALWAYS, {}) | suite.pins.get(split, {})
    if changed := [name for name, value in pins.items() if value not in in_play]:
        raise PixoError(
            f"{suite.name} pins {', '.join(changed)}, and others are in play, so the score would not be that suite's. "
            "Leave data= out and restore what was changed, or write a suite of your own."
        )
