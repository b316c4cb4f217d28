"""The one pooler of any task's runs: a sweep's seeds are pooled, and all else stands side by side."""

from collections.abc import Sequence
from typing import Any

from pixo_ai.core.errors import some
from pixo_ai.core.parts import CLASS_NAME
from pixo_ai.harness.results import COMPARISON, TRAINING, Row
from pixo_ai.harness.task import VALIDATION
from pixo_ai.reports.choosing import Candidate, choose
from pixo_ai.reports.grouping import HASH, UNSET, Group, grouped, varying
from pixo_ai.reports.pages import Section
from pixo_ai.reports.reporter import Merged

FEWEST_SEEDS = 3
TASK_SETTINGS = ("options.", f"{HASH}task")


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
        overall = self.reporter_of(group).overall_rows([run.results[self.task.rows] for run in group.runs])
        return self.rows_of(group) + [{"group": group.name} | row for row in overall]

    def lead(self) -> str:
        """The result of the group that does best on `play_val`. Trainings go before comparisons."""
        task = self.task
        trained = [group for group in self.groups if group.runs[0].results["kind"] == TRAINING]
        led = [
            (group, self.reporter_of(group).leading(self.rows_of(group), task.pooled_score))
            for group in trained or self.groups
        ]
        rivals = [(group, row) for group, row in led if task.can_compete(row, led[0][1])]
        rivals = [(group, row) for group, row in rivals if not row["privileged"]] or rivals
        candidates = []
        for group, row in rivals:
            scale = task.scale(row)
            validation = group.validation(task.score)
            validation = None if validation is None else scale * validation
            candidates.append(Candidate(scale * row[task.pooled_score], row["split"], validation))
        place, how = choose(candidates, "groups" if len(rivals) == len(led) else "groups on those terms")
        group, best = rivals[place]
        seeds = f"as the mean of {best['seeds']} seeds" if best["seeds"] > 1 else "with a single seed"
        lead = f"In {group.name}, {task.pooled_claim(best)} on {best['split']}, {seeds}{task.yardstick(best)}."
        if len(rivals) > 1:
            differences = [what for what, keys in task.conditions.items() if _differ([row for _, row in rivals], keys)]
            if any(key.startswith(TASK_SETTINGS) for key in varying([group for group, _ in rivals])):
                differences.append("tasks' options or code")
            lead += f" {how}; their {' and '.join(differences)} differ." if differences else f" {how}."
        return lead + task.warning(best, self.every_run_row())

    def every_run_row(self) -> list[Row]:
        return [
            {"run": name, **row}
            for name, reporter in self.reporters.items()
            for row in reporter.results[self.task.rows]
        ]

    def curves(self) -> list[Any]:
        """By steps and by CPU time, of the groups whose runs all recorded it."""
        from pixo_ai.reports.score_plots import AXIS_NAMES, learning_curves

        key = f"{VALIDATION}_{self.task.curve_score}"
        figures = []
        for against in AXIS_NAMES:
            curves = {
                group.name: [run.curve for run in group.runs]
                for group in self.groups
                if all(any({against, key} <= row.keys() for row in run.curve) for run in group.runs)
            }
            if curves:
                figures.append(learning_curves(curves, [key], f"{self.task.score_label} on {VALIDATION}", against))
        return figures

    def merged(self) -> Merged:
        task, groups = self.task, self.groups
        pooled = [(group, row) for group in groups for row in self.every_row_of(group)]
        cells = [{"Group": group.name} | self.reporter_of(group).pooled_cells(row) for group, row in pooled]
        group_of = {run.name: group.name for group in groups for run in group.runs}
        each = [
            {"Run": name, "Group": group_of.get(name, "a repeat"), "Seed": str(reporter.run.config["seed"]), **row}
            for name, reporter in self.reporters.items()
            for row in reporter.cells(task.rows)
        ]
        sections = [Section(f"{task.subject()}, over seeds", task.pooled_method, cells, self.curves())]
        if varying(groups):
            sections.append(groups_section(groups))
        sections.append(Section("Each run", task.method, each))
        results = {
            task.rows: self.every_run_row(),
            task.pooled_rows: [row for _, row in pooled],
            "groups": {group.name: [run.name for run in group.runs] for group in groups},
        }
        return Merged(self.lead(), sections, results, self.caveats + pooling_caveats(groups))


def _differ(rows: Sequence[Row], keys: Sequence[str]) -> bool:
    return any(row[key] != rows[0][key] for row in rows for key in keys)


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
