"""Who is scored. Trainings that differ only in their seed are one method, whether listed or in a sweep's folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pixo_ai.core.arrays import read_header
from pixo_ai.core.errors import PixoError, some
from pixo_ai.core.parts import name_of
from pixo_ai.core.run_folders import MANIFEST, RESULTS, read_results, why_unfinished
from pixo_ai.harness.entrants import two_of_a_name
from pixo_ai.harness.players import Seated
from pixo_ai.harness.results import TRAINING
from pixo_ai.harness.suites import Contender, Policy, Scenario
from pixo_ai.learning.roster import POLICY_FILE, Roster
from pixo_ai.reports.grouping import HASH, Group, grouped, name_groups, varying
from pixo_ai.reports.reporter import FinishedRun
from pixo_ai.runs.reporting import finished_run

MAX_POLICIES = 1000


class Listed(NamedTuple):
    """One item of `agents`."""

    name: str
    is_labelled: bool
    spec: Any


def _listed(spec: Any) -> Listed:
    if isinstance(spec, Seated) and not spec.settings and not isinstance(spec.agent, str):
        return Listed(spec.name, True, spec.agent)
    if isinstance(spec, list):
        return Listed(f"[{','.join(map(name_of, spec))}]", False, spec)
    return Listed(name_of(spec), False, spec)


def _bare(spec: Any) -> Any:
    """Without any label or seat."""
    return _bare(spec.agent) if isinstance(spec, Seated) else spec


def _has_seat(spec: Any) -> bool:
    return isinstance(spec, Seated) and bool(spec.settings or _has_seat(spec.agent))


def _is_training(folder: Path) -> bool:
    return (folder / RESULTS).is_file() and read_results(folder)["kind"] == TRAINING


def _weights(run: FinishedRun) -> str:
    return read_header(run.folder / POLICY_FILE, "policy")["learned"]["hash"]


def _specialist(runs: Sequence[FinishedRun], keys: Sequence[str], scenario: Scenario) -> str:
    """The run that trained for a scenario's kind. With none, the first is asked, and says why it cannot play."""
    fitting = (run for run in runs if all(run.config.get(key) == scenario.config.get(key) for key in keys))
    return next(fitting, runs[0]).name


class Methods:
    """Reads the agents that a user has listed.

    Args:
        rosters: Of the suite's scenarios.
        specialists: The keys in which the runs of one seed may differ.

    Attributes:
        caveats: What was left out or set apart.
    """

    def __init__(self, rosters: Sequence[Roster], specialists: Sequence[str]) -> None:
        self.rosters = rosters
        self.specialists = specialists
        self.caveats: list[str] = []

    def contenders(self, agents: Any) -> list[Contender]:
        contenders = []
        loose = []  # trainings that were listed one by one, with no name
        for listed in map(_listed, agents if isinstance(agents, list) else [agents]):
            runs = self._runs(listed.spec)
            if isinstance(listed.spec, list):
                contenders.append(self._method(listed, runs))
            elif runs and self._is_sweep(listed.spec):
                contenders += self._named_after(listed.name, self._groups(runs))
            elif runs and not listed.is_labelled:
                loose += runs
            else:
                contenders.append(Contender(listed.name, [self._policy(listed.name, listed.spec)]))
        contenders += [self._contender(self._loose_name(group), group) for group in self._groups(loose)]
        _check_names(contenders)
        return contenders

    def _folder(self, spec: Any) -> Path | None:
        name = _bare(spec)
        if not isinstance(name, str) or any(name in roster.built_in for roster in self.rosters):
            return None
        return Path(name).expanduser() if os.path.isdir(os.path.expanduser(name)) else None

    def _is_sweep(self, spec: Any) -> bool:
        folder = self._folder(spec)
        return bool(folder and not (folder / MANIFEST).exists() and not (folder / POLICY_FILE).exists())

    def _runs(self, spec: Any) -> list[FinishedRun] | None:
        """None, unless it names nothing but finished trainings, as they are."""
        if isinstance(spec, list):
            each = [self._runs(one) for one in spec]
            return [run for runs in each for run in runs or ()] if all(each) else None
        folder = self._folder(spec)
        if folder and self._is_sweep(spec):
            if _has_seat(spec):
                raise PixoError(f"a sweep takes no @. List its runs, as in agents=[[{folder}/0@KEY=VALUE,...]].")
            return self._runs_in(folder)
        return [finished_run(folder)] if folder and _is_training(folder) and not _has_seat(spec) else None

    def _runs_in(self, sweep: Path) -> list[FinishedRun]:
        homes = [path.parent for path in sorted(sweep.rglob(MANIFEST))]
        for home in homes:
            if not (home / RESULTS).exists():
                self.caveats.append(f"{home} {why_unfinished(home)}, and is left out, which may flatter its method.")
        if not (runs := [finished_run(home) for home in homes if _is_training(home)]):
            raise PixoError(f"{sweep} holds no finished training of a policy. Give a run's folder, or a sweep's.")
        return runs

    def _groups(self, runs: Sequence[FinishedRun]) -> list[Group]:
        """Those of a report, but with the groups of one method's specialists joined."""
        groups, caveats = grouped(runs, _weights)
        self.caveats += caveats
        joined: list[Group] = []
        for group in groups:
            if partner := next((other for other in joined if self._are_specialists(other, group)), None):
                partner.runs += group.runs
                partner.settings = dict(partner.settings.items() & group.settings.items())
            else:
                joined.append(Group(group.settings, list(group.runs)))
        name_groups(joined)
        return joined

    def _are_specialists(self, first: Group, second: Group) -> bool:
        """Hashes are not compared, since they follow from the keys in which specialists differ."""
        kinds = [[run.config.get(key) for key in self.specialists] for run in (second.runs[0], *first.runs)]
        differences = [key for key in varying([first, second]) if not key.startswith(HASH)]
        return kinds[0] not in kinds[1:] and set(differences) <= set(self.specialists)

    def _contender(self, name: str, group: Group) -> Contender:
        by_seed: dict[int, list[FinishedRun]] = {}
        for run in group.runs:
            by_seed.setdefault(run.config["seed"], []).append(run)
        policies = [
            Policy(" + ".join(run.name for run in runs), partial(_specialist, runs, self.specialists))
            for runs in by_seed.values()
        ]
        return Contender(name, policies)

    def _named_after(self, name: str, groups: Sequence[Group]) -> list[Contender]:
        return [self._contender(f"{name} {group.name}" if len(groups) > 1 else name, group) for group in groups]

    @staticmethod
    def _loose_name(group: Group) -> str:
        others = len(group.runs) - 1
        return f"{group.runs[0].name} and {others} more" if others else group.runs[0].name

    def _method(self, listed: Listed, runs: Sequence[FinishedRun] | None) -> Contender:
        """From a list. Only trainings of ours can be checked, so any other agents are taken to be seeds as they are."""
        if not listed.spec or any(isinstance(_bare(one), list) for one in listed.spec):
            raise PixoError(f"{listed.name} must list the seeds of one method, as in agents=[[runs/a,runs/b]].")
        if runs is None:
            if any(map(self._is_sweep, listed.spec)):
                raise PixoError(f"{listed.name} lists a sweep beside agents that are no trainings. Score them apart.")
            names = [f"{listed.name} #{number}" for number in range(1, len(listed.spec) + 1)]
            return Contender(listed.name, list(map(self._policy, names, listed.spec)))
        groups = self._groups(runs)
        if len(groups) > 1:
            raise PixoError(
                f"the runs of {listed.name} are not seeds of one method: they differ in "
                f"{some(varying(groups) or ['their weights, with one seed'])}. List each method apart."
            )
        return self._contender(listed.name, groups[0])

    def _policy(self, name: str, spec: Any) -> Policy:
        """A name that no scenario knows is a mistake, and not an agent that cannot play."""
        for roster in self.rosters[1:]:
            with suppress(PixoError):
                roster.part(_bare(spec))
                break
        else:
            self.rosters[0].part(_bare(spec))
        return Policy(name, lambda scenario: spec)


def _check_names(contenders: Sequence[Contender]) -> None:
    if not contenders:
        raise PixoError("there is no agent to score. Give some, as in agents=[random].")
    if sum(len(contender.policies) for contender in contenders) > MAX_POLICIES:
        raise PixoError(f"a run scores at most {MAX_POLICIES:,} policies. Give fewer.")
    names = [contender.name for contender in contenders]
    for name in names:
        if names.count(name) > 1:
            raise two_of_a_name(name)
