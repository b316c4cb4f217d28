"""A suite: some scenarios of one task, played as one evaluation, with one score for each agent."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PausedError, PixoError
from pixo_ai.core.intervals import ALPHA
from pixo_ai.harness.evaluator import Entry, Evaluation, Introduction, Piece, Schedule
from pixo_ai.harness.language.transcripts import Talk, replaced_caveats
from pixo_ai.harness.results import Comparison, Row, Sample
from pixo_ai.harness.suite_statistics import suite_difference, suite_score

ANY_AGENT = "random"  # every task has it, and it asks nothing of its seat
PRIVILEGED = "privileged"


@dataclass
class Scenario:
    """One comparison of a suite.

    Args:
        name: What results call it.
        settings: Those that the suite spells out. No agent may ask for another value of one.
        config: All the keys of its comparison.
        evaluation_of: Makes its evaluation of one agent, from that agent's name and what names it.
    """

    name: str
    settings: Mapping[str, Any]
    config: Mapping[str, Any]
    evaluation_of: Callable[[str, Any], Evaluation]

    def __post_init__(self) -> None:
        self.usual = self.evaluation_of(ANY_AGENT, ANY_AGENT).introduction

    def asked_for(self, seated: Row) -> dict[str, Any]:
        """The settings in which an agent's seat differs from the usual one."""
        usual = self.usual.seated[ANY_AGENT]
        return {key: value for key, value in seated.items() if value != usual.get(key) and key != PRIVILEGED}

    def seat(self, name: str, spec: Any) -> Evaluation:
        evaluation = self.evaluation_of(name, spec)
        for key, value in self.asked_for(evaluation.introduction.seated[name]).items():
            if key in self.settings:
                raise PixoError(
                    f"it asks for {key}={value}, and the suite gives every agent {key}={self.settings[key]}."
                )
        return evaluation


class Policy(NamedTuple):
    """One agent, or one seed of a method.

    Args:
        name: What results call it.
        spec_for: What names the agent that plays a scenario. A seed may have trained one for each kind.
    """

    name: str
    spec_for: Callable[[Scenario], Any]


class Contender(NamedTuple):
    """What gets a score: one policy, or the seeds of a method."""

    name: str
    policies: Sequence[Policy]


@dataclass
class Attempt:
    """One policy in one scenario. It ends with a sample, or with why there is none."""

    scenario: Scenario
    policy: str
    evaluation: Evaluation | None = None
    sample: Sample | None = None
    why_not: str | None = None
    talks: Sequence[Talk] = ()

    @property
    def seated(self) -> Row:
        return self.evaluation.introduction.seated[self.policy] if self.evaluation else {}


@dataclass
class Guarded(Entry):
    """An agent's fault costs it its total, and stops no other agent. A piece with no arrays holds the reason."""

    entry: Entry

    def start(self) -> None:
        self.started = copy.copy(self.entry)
        self.started.start()

    def play(self, deal: Any) -> Piece:
        try:
            return self.started.play(deal)
        except PausedError:  # no fault of the agent's
            raise
        except PixoError as error:
            return Piece({}, [str(error)])

    def expected_calls(self, deals: Sequence[Any]) -> dict[str, float]:
        return self.started.expected_calls(deals)


Attempts = list[list[Attempt]]  # of one contender: `[seed][scenario]`


class SuiteEvaluation(Evaluation):
    """The entries of every policy in every scenario that it can sit down to.

    Args:
        scenarios: Of the suite.
        contenders: Who is scored.
        schedule: Where they are played. Each scenario has its own games.
    """

    def __init__(self, scenarios: Sequence[Scenario], contenders: Sequence[Contender], schedule: Schedule) -> None:
        self.scenarios = scenarios
        self.attempts = {
            contender.name: [[_attempt(scenario, policy) for scenario in scenarios] for policy in contender.policies]
            for contender in contenders
        }
        super().__init__(None, [], schedule)

    def seated(self) -> list[tuple[Attempt, Evaluation]]:
        every = (attempt for seeds in self.attempts.values() for policy in seeds for attempt in policy)
        return [(attempt, attempt.evaluation) for attempt in every if attempt.evaluation]

    def introduce(self) -> Introduction:
        known = [scenario.usual for scenario in self.scenarios] + [own.introduction for _, own in self.seated()]
        introduction = Introduction(hashes=hashes_of(known))
        for one in known:
            introduction.parts |= one.parts
            introduction.is_costly |= one.is_costly
            introduction.note(*one.caveats)
        # Finished pieces are kept by their numbers, so a run can go on only with the same list of attempts.
        plan = [(attempt.policy, attempt.scenario.name) for attempt, _ in self.seated()]
        introduction.hashes["who plays which scenario"] = fingerprint(plan)
        return introduction

    def entries(self) -> list[tuple[Entry, Sequence[Any]]]:
        own = [evaluation.entries() for _, evaluation in self.seated()]
        self.counts = list(map(len, own))
        return [(Guarded(entry), deals) for entries in own for entry, deals in entries]

    def conclude(self, played: list[list[Piece]]) -> "SuiteScores":
        in_order = iter(played)
        for (attempt, evaluation), count in zip(self.seated(), self.counts, strict=True):
            own = [next(in_order) for _ in range(count)]
            if faults := [piece.records[0] for pieces in own for piece in pieces if not piece.arrays]:
                attempt.why_not = faults[0]
                continue
            comparison = evaluation.conclude(own)
            attempt.sample = comparison.sample(attempt.policy)
            attempt.talks = [Talk({"scenario": attempt.scenario.name}, talk.said) for talk in comparison.talks()]
            counted = replaced_caveats(comparison.calls())  # the suite sums those up
            self.introduction.note(*(one for one in comparison.results()["caveats"] if one not in counted))
        return SuiteScores(self.attempts, self.introduction.caveats)


def _attempt(scenario: Scenario, policy: Policy) -> Attempt:
    try:
        return Attempt(scenario, policy.name, scenario.seat(policy.name, policy.spec_for(scenario)))
    except PixoError as error:
        return Attempt(scenario, policy.name, why_not=str(error))


def hashes_of(introductions: Sequence[Introduction]) -> dict[str, str]:
    """Where scenarios have different things under one name, such as their eyes, it has all their hashes."""
    hashes: dict[str, dict[str, None]] = {}
    for introduction in introductions:
        for name, value in introduction.hashes.items():
            hashes.setdefault(name, {})[value] = None
    return {name: " ".join(values) for name, values in hashes.items()}


def _samples(attempts: Attempts) -> list[list[Sample]] | None:
    """None, unless every seed has played every scenario."""
    samples = [[attempt.sample for attempt in policy if attempt.sample] for policy in attempts]
    return samples if list(map(len, samples)) == list(map(len, attempts)) else None


def _figures(attempts: Attempts) -> Row:
    samples = _samples(attempts)
    return dict(zip(("score", "low", "high"), suite_score(samples) if samples else (None,) * 3, strict=True))


def _why_no_total(attempts: Attempts) -> str | None:
    failed = [attempt for policy in attempts for attempt in policy if attempt.why_not]
    if not failed:
        return None
    names = list(dict.fromkeys(attempt.scenario.name for attempt in failed))
    others = f", nor {len(names) - 1} more of the {len(attempts[0])} scenarios" if len(names) > 1 else ""
    who = failed[0].policy if len(attempts) > 1 else "it"
    return f"{who} cannot play {names[0]}{others}: {failed[0].why_not}"


@dataclass
class SuiteScores(Comparison):
    """What came of a suite."""

    attempts: dict[str, Attempts]
    caveats: list[str]

    def scores(self) -> list[Row]:
        """From the best to the worst, and last those with no total."""
        rows = []
        for agent, attempts in self.attempts.items():
            every = [attempt for policy in attempts for attempt in policy]
            asked = [f"{key}={value}" for one in every for key, value in one.scenario.asked_for(one.seated).items()]
            row = {"agent": agent, **_figures(attempts), "seeds": len(attempts)}
            row["episodes"] = sum(len(attempt.sample.values) for attempt in attempts[0] if attempt.sample)
            row[PRIVILEGED] = any(attempt.seated.get(PRIVILEGED) for attempt in every)
            rows.append(row | {"seat": " ".join(dict.fromkeys(asked)), "reason": _why_no_total(attempts)})
        return ranked(rows)

    def talks(self) -> Iterator[Talk]:
        every = (attempt for attempts in self.attempts.values() for policy in attempts for attempt in policy)
        return (talk for attempt in every for talk in attempt.talks)

    def by_scenario(self) -> list[Row]:
        rows = []
        for agent, attempts in self.attempts.items():
            for alike in zip(*attempts, strict=True):
                reason = next((attempt.why_not for attempt in alike if attempt.why_not), None)
                figures = _figures([[attempt] for attempt in alike])
                rows.append({"agent": agent, "scenario": alike[0].scenario.name, **figures, "reason": reason})
        return rows

    def by_seed(self) -> list[Row]:
        return [
            {"agent": agent, "policy": policy[0].policy, **_figures([policy])}
            for agent, attempts in self.attempts.items()
            if len(attempts) > 1
            for policy in attempts
        ]

    def differences(self) -> list[Row]:
        """Of each two agents that have a total, the better one first. All intervals hold together at 95%."""
        in_order = {row["agent"]: _samples(self.attempts[row["agent"]]) for row in self.scores()}
        pairs = list(combinations([(agent, samples) for agent, samples in in_order.items() if samples], 2))
        rows = []
        for (agent, first), (other, second) in pairs:
            difference, low, high = suite_difference(first, second, ALPHA / len(pairs))
            rows.append({"agent": agent, "other": other, "difference": difference, "low": low, "high": high})
        return rows

    def results(self) -> Row:
        every = (attempt for attempts in self.attempts.values() for policy in attempts for attempt in policy)
        sample = next((attempt.sample for attempt in every if attempt.sample), None)
        results = {
            "measure": sample.measure if sample else None,
            "chance_level": sample.chance_level if sample else None,
            "scores": self.scores(),
            "scenarios": self.by_scenario(),
            "seeds": self.by_seed(),
            "differences": self.differences(),
            "caveats": self.caveats,
        }
        return self.with_calls(results)


def ranked(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row["score"] is None, -(row["score"] or 0)))
