"""The reporter of a stored run, and one report from many."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pixo_ai.core.errors import PixoError
from pixo_ai.core.metrics import METRICS, read_metrics
from pixo_ai.core.parts import recall_part
from pixo_ai.core.run_folders import RESULTS, read_manifest, read_results
from pixo_ai.harness.results import COMPARISON, EYES, HAND, SCORE, TRAINING, Row
from pixo_ai.harness.task import seam_of
from pixo_ai.reports.eyes_reporter import EyesReporter
from pixo_ai.reports.hand_reporter import HandReporter
from pixo_ai.reports.reporter import FinishedRun, Merged, Reporter
from pixo_ai.reports.suite_reporter import SuiteReporter
from pixo_ai.reports.task_reporter import TaskReporter
from pixo_ai.runs.compose import flatten
from pixo_ai.runs.config import read_config
from pixo_ai.runs.tasks import TASKS, task_part

REPORTERS = {TRAINING: TaskReporter, COMPARISON: TaskReporter, EYES: EyesReporter, HAND: HandReporter}
REPORTERS[SCORE] = SuiteReporter


def finished_run(folder: Path, results: Row | None = None) -> FinishedRun:
    """As its folder holds it, or with `results` that are yet to be written."""
    curve = read_metrics(folder) if (folder / METRICS).exists() else ()
    return FinishedRun(
        folder, flatten(read_config(folder)), read_manifest(folder), results or read_results(folder), curve
    )


def reporter_of(run: FinishedRun) -> Reporter:
    """Only a task that brought a reporter of its own has its module imported for this, and a note says so."""
    results = run.results
    if results["kind"] not in REPORTERS:
        raise PixoError(f"{run.folder / RESULTS} is of a kind that this version cannot report. Upgrade pixo-ai.")
    if "reporter" in results:
        kind = recall_part("reporter", results["reporter"], {}, run.folder).target
        if not (isinstance(kind, type) and issubclass(kind, TaskReporter)):
            raise PixoError(f"the reporter of {run.folder} is not a subclass of pixo_ai.TaskReporter.")
        return kind(run)
    if results["task"] in TASKS:
        return seam_of(task_part(results["task"]).target, "reporter", TaskReporter)(run)
    return REPORTERS[results["kind"]](run)


def merge_runs(runs: Sequence[FinishedRun]) -> Merged:
    """Each task's runs are pooled apart from any other's. Eyes and hands follow them."""
    merged = Merged(caveats=[caveat for run in runs for caveat in run.results["caveats"]])
    alike = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.results["task"] is None):
        if run.results["kind"] in REPORTERS:
            alike[run.results["task"], None if run.results["task"] else run.results["kind"]].append(reporter_of(run))
        else:
            merged.caveats.append(f"{run.name} holds no results that a report can merge, and is left out.")
    for reporters in alike.values():
        part = reporters[0].merge(reporters)
        merged.lead = f"{merged.lead} {part.lead}".strip()
        merged.sections += part.sections
        merged.caveats += part.caveats
        for key, value in part.results.items():
            merged.results[key] = _together(merged.results[key], value) if key in merged.results else value
    merged.caveats = list(dict.fromkeys(merged.caveats))
    return merged


def _together(first: list[Row] | Row, second: list[Row] | Row) -> list[Row] | Row:
    """Two tasks' rows, or their groups' runs."""
    if isinstance(first, dict) and isinstance(second, dict):
        return {name: first.get(name, []) + second.get(name, []) for name in first | second}
    return [*first, *second]  # type: ignore[list-item]
