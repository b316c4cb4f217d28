"""The one pooler of any task's runs: a sweep's seeds are pooled, and all else stands side by side."""

from collections.abc import Sequence
from math import isfinite, nan
from typing import Any

from pixo_ai.core.errors import some
from pixo_ai.core.parts import CLASS_NAME
from pixo_ai.harness.results import COMPARISON, PRIVILEGED, TRAINING, Row
from pixo_ai.harness.task import VALIDATION
from pixo_ai.reports.choosing import Candidate, Choice, choices
from pixo_ai.reports.grouping import UNSET, Group, grouped, varying
from pixo_ai.reports.merged_reporter import CURVES, pooled_curves
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.ranking import Standings, averaged, best_first, pooled
from pixo_ai.reports.reporter import Merged

FEWEST_SEEDS = 3
MOST_LEADS = 3  # sets of terms that the lead speaks of, if none has more candidates than the others
AXES = ("step", "cpu_seconds")
RANKING = (
    "Ranks start again wherever the terms differ, and privileged agents have none. Trainings that are reported on "
    "play_test are ranked on play_val. Where every group has the same agents, each agent's score is its mean over them."
)


class Pool:
    """The runs of one task, in groups of seeds.

    Args:
        reporters: A `TaskReporter` for each run, which knows what its figures mean and how they are worded.
    """

    def __init__(self, reporters: Sequence[Any]) -> None:
        self.reporters = {reporter.run.name: reporter for reporter in reporters}
        self.task = reporters[0]
        runs = [reporter.run for reporter in reporters]
        self.groups, self.caveats = grouped(
            runs, lambda run: [row[self.task.score] for row in run.results[self.task.rows]]
        )

    def reporter_of(self, group: Group) -> Any:
        return self.reporters[group.runs[0].name]

    def rows_of(self, group: Group) -> list[Row]:
        """Each row of the task's main table, over a group's seeds."""
        alike = zip(*(run.results[self.task.rows] for run in group.runs), strict=True)
        return [{"group": group.name} | self.reporter_of(group).pooled_row(rows) for rows in alike]

    def every_row_of(self, group: Group) -> list[Row]:
        """Those, and any that sum several up."""
        overall = self.reporter_of(group).overall_rows([run.results for run in group.runs])
        return self.rows_of(group) + [{"group": group.name} | row for row in overall]

    def standings_of(self, group: Group) -> Standings:
        seeds = [self.reporters[run.name].standings() for run in group.runs]
        reporter = self.reporter_of(group)
        return pooled(seeds, reporter.over_seeds, reporter.gap_over_seeds)

    def _are_tables_of_the_same_agents(self, groups: Sequence[Group], standings: Sequence[Standings]) -> bool:
        """Whether the groups are one comparison under several conditions, as a sweep over fields or rules gives."""
        kinds = {
            (tuple(sorted(one.scores)), tuple(self.reporter_of(group).hashes_of(*one.scores)), one.wording, one.split)
            for group, one in zip(groups, standings, strict=True)
        }
        return len(groups) > 1 and len(kinds) == 1 and not any(key.startswith("parts.") for key in varying(groups))

    def ranking(self) -> tuple[str, list[Choice]]:
        """The lead, and who competes on which terms. Trainings go before comparisons."""
        trained = [group for group in self.groups if self.reporter_of(group).is_training]
        groups = sorted(trained or self.groups, key=lambda group: group.name)
        standings = list(map(self.standings_of, groups))
        if not trained and self._are_tables_of_the_same_agents(groups, standings):
            return self._over_groups(groups, standings)
        candidates = []
        for group, one in zip(groups, standings, strict=True):
            agents = [self.reporter_of(group).leader(one)] if trained else one.scores
            candidates += [Candidate(group.name, agent, one, group.validation(self.task.score)) for agent in agents]
        honest = [one for one in candidates if not one.agent.endswith(PRIVILEGED)]
        found = choices(honest or candidates, are_trained=bool(trained))
        fullest = [choice for choice in found if len(choice.candidates) == len(found[0].candidates)]
        leads = [self._lead_of(choice, bool(trained)) for choice in fullest[:MOST_LEADS]]
        if len(found) > 1:
            leads.append(f"The runs were measured on {len(found)} different terms, and those are ranked apart.")
        return " ".join(leads), found

    def _lead_of(self, choice: Choice, is_trained: bool) -> str:
        home, agent, standings, _ = choice.candidates[0]
        seeds = f"as the mean of {standings.seeds} seeds" if standings.seeds > 1 else "with a single seed"
        sentences = [f"In {home}, {standings.claim(agent)} on {standings.split}, {seeds}{_chance(standings)}."]
        if all(one.home == home for one in choice.candidates):
            sentences.append(standings.verdict(agent, is_trained))
        else:
            sentences.append(choice.verdict("groups" if is_trained else "agents"))
            if is_trained and min(one.standings.seeds for one in choice.candidates[:2]) == 1:
                sentences.append("A single seed speaks for one trained policy, and not for its method.")
        (group,) = (group for group in self.groups if group.name == home)
        sentences.append(self.task.warning(agent, [self.reporters[run.name] for run in group.runs]))
        return " ".join(filter(None, sentences))

    def _over_groups(self, groups: Sequence[Group], standings: Sequence[Standings]) -> tuple[str, list[Choice]]:
        """Each agent's mean over all of them, since its best is its luckiest."""
        overall = averaged(standings)
        leader = overall.ranked[0]
        sentences = [f"{overall.claim(leader)} on {overall.split}{_chance(overall)}.", overall.verdict(leader)]
        if len(overall.scores) > 1:
            tops = [group.name for group, one in zip(groups, standings, strict=True) if one.ranked[0] == leader]
            sentences.append(f"It has the highest score in {len(tops)} of those groups.")
        else:
            by_score = sorted(zip(groups, standings, strict=True), key=lambda pair: pair[1].scores[leader].value)
            ends = [f"{one.wording.score(one.scores[leader])} in {group.name}" for group, one in by_score]
            sentences.append(f"Its scores run from {ends[0]} to {ends[-1]}.")
        sentences.append(self.task.warning(leader, list(self.reporters.values())))
        candidates = [Candidate("all", agent, overall) for agent in overall.scores]
        return " ".join(filter(None, sentences)), choices(candidates)

    def every_run_row(self) -> list[Row]:
        return [
            {"run": name, **row}
            for name, reporter in self.reporters.items()
            for row in reporter.results[self.task.rows]
        ]

    def curve_rows(self) -> list[Row]:
        """Of the groups whose runs all have a curve on `play_val`."""
        key = f"{VALIDATION}_{self.task.curve_score}"
        return [
            {"group": group.name, "run": run.name} | {name: row[name] for name in (*AXES, key) if name in row}
            for group in self.groups
            if all(any(key in row for row in run.curve) for run in group.runs)
            for run in group.runs
            for row in run.curve
            if isfinite(row.get(key, nan))
        ]

    def curves(self, rows: Sequence[Row]) -> list[Any]:
        """By steps and by CPU time, of the groups whose runs all recorded it."""
        figures = []
        for against in AXES:
            lacking = {row["group"] for row in rows if against not in row}
            if drawn := [row for row in rows if row["group"] not in lacking]:
                figures.append(pooled_curves(drawn, f"{self.task.score_label} on {VALIDATION}", against))
        return figures

    def merged(self) -> Merged:
        task, groups = self.task, self.groups
        by_name = {group.name: group for group in groups}
        pooled_rows = [row for group in groups for row in self.every_row_of(group)]
        cells = [
            {"Group": row["group"]} | self.reporter_of(by_name[row["group"]]).pooled_cells(row)
            for row in best_first(pooled_rows, task.pooled_score, (*task.ranked_within, "split"))
        ]
        group_of = {run.name: group.name for group in groups for run in group.runs}
        each = [
            {"Run": name, "Group": group_of.get(name, "a repeat"), "Seed": str(reporter.run.config["seed"])}
            | reporter.score_cells(row)
            for name, reporter in self.reporters.items()
            for row in reporter.ranked()[task.rows]
        ]
        lead, found = self.ranking()
        ranking = [(rank, one, choice) for choice in found for rank, one in enumerate(choice.candidates, 1)]
        curves = self.curve_rows()
        sections = [Section(f"{task.subject()}, over seeds", task.pooled_method, cells, self.curves(curves), True)]
        if len(groups) > 1 and len(ranking) > len(found):
            table = [ranking_cells(*entry) for entry in ranking]
            sections.insert(0, Section(f"{task.subject()}: who is best", RANKING, table, is_printed=True))
        if varying(groups):
            sections.append(groups_section(groups))
        sections.append(Section("Each run", task.method, each))
        results = {
            "ranking": [
                {"task": task.results["task"], "rank": rank, "group": one.home, "agent": one.agent}
                | dict(zip(("score", "low", "high"), one.score, strict=True))
                | {"seeds": one.standings.seeds, "where": one.standings.where.strip(), "split": one.standings.split}
                for rank, one, _ in ranking
            ],
            task.rows: self.every_run_row(),
            task.pooled_rows: pooled_rows,
            CURVES: curves,
            "groups": {group.name: [run.name for run in group.runs] for group in groups},
        }
        return Merged(lead, sections, results, self.caveats + pooling_caveats(groups))


def _chance(standings: Standings) -> str:
    return f"; chance level is {standings.chance:.1%}" if standings.chance else ""


def ranking_cells(rank: int, one: Candidate, choice: Choice) -> Cells:
    standings = one.standings
    return {
        "Rank": str(rank),
        "Group": one.home,
        "Agent": one.agent,
        "Score (95% interval)": standings.wording.score(one.score),
        "Measured": f"{standings.where} on {standings.split}".strip(),
        "Ranked on": choice.chosen_on,
    }


def groups_section(groups: Sequence[Group]) -> Section:
    """A comparison lacks all of a training's keys, so a key counts only if it differs among those that have it."""
    kinds = [[group for group in groups if group.runs[0].results["kind"] == kind] for kind in (TRAINING, COMPARISON)]
    within = {key for alike in kinds for key in varying(alike)}
    keys = [key for key in varying(groups) if key in within or all(key in group.settings for group in groups)]
    table = [{"Setting": key, **{group.name: group.settings.get(key, UNSET) for group in groups}} for key in keys]
    return Section("What sets the groups apart", "A group's name gives only enough to tell it from the others.", table)


def pooling_caveats(groups: Sequence[Group]) -> list[str]:
    caveats = []
    if few := [group.name for group in groups if 1 < len(group.runs) < FEWEST_SEEDS]:
        caveats.append(f"two seeds give a very wide interval, and cannot show a stray run: {some(few)}.")
    for group in groups:
        agents = group.runs[0].results["agents"]
        own = [name for name in agents if CLASS_NAME.match(name)]
        if own and len(group.runs) > 1 and not all("parts" in run.manifest for run in group.runs):
            caveats.append(
                f"the runs of {group.name} hold no hash of the source of {some(own)}, so an edit between their "
                "seeds would go unseen."
            )
    return caveats
