"""The reporter of a stored run, and one report from many."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pixo_ai.core.errors import PixoError
from pixo_ai.core.metrics import METRICS, read_metrics
from pixo_ai.core.parts import recall_part
from pixo_ai.core.run_folders import CONFIG, MANIFEST, RESULTS, read_json, read_manifest, read_results, why_unfinished
from pixo_ai.harness.results import COMPARISON, EYES, HAND, SCORE, TRAINING, Row
from pixo_ai.harness.task import seam_of
from pixo_ai.reports.eyes_reporter import EyesReporter
from pixo_ai.reports.hand_reporter import HandReporter
from pixo_ai.reports.merged_reporter import MERGED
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
    merged = Merged()
    alike = defaultdict(list)
    for run in sorted(
        runs, key=lambda run: (run.results["task"] is None, str(run.results["task"] or run.results["kind"]))
    ):
        if run.results["kind"] in REPORTERS:
            alike[run.results["task"], None if run.results["task"] else run.results["kind"]].append(reporter_of(run))
        else:
            merged.caveats.append(f"{run.name} holds no results that a report can merge, and is left out.")
    merged.caveats[:0] = _whose_caveats([reporter for reporters in alike.values() for reporter in reporters])
    for reporters in alike.values():
        part = reporters[0].merge(reporters)
        merged.lead = f"{merged.lead}\n\n{part.lead}".strip()
        merged.sections += part.sections
        merged.caveats += part.caveats
        for key, value in part.results.items():
            merged.results[key] = _together(merged.results[key], value) if key in merged.results else value
    merged.caveats = list(dict.fromkeys(merged.caveats))
    return merged


def _whose_caveats(reporters: Sequence[Reporter]) -> list[str]:
    """Each says which runs it is about, unless that is all of them."""
    runs = defaultdict(list)
    for reporter in reporters:
        for caveat in reporter.caveats():
            runs[caveat].append(reporter.run.name)
    return [
        caveat if len(names) == len(reporters) else f"in {', '.join(names)}: {caveat}" for caveat, names in runs.items()
    ]


def found_in(folders: Sequence[Path], pattern: str) -> list[Path]:
    found = (path for folder in folders for path in (sorted(folder.rglob(pattern)) if folder.is_dir() else [folder]))
    return list(
        {path.resolve(): path for path in found if path.match(pattern) and not path.name.startswith(".")}.values()
    )


def homes_in(folders: Sequence[Path]) -> list[Path]:
    """The folders of the runs in some folders, finished or not."""
    return [path.parent for path in found_in(folders, MANIFEST) if (path.parent / CONFIG).exists()]


def merge_folders(folders: Sequence[Path]) -> tuple[Merged, list[FinishedRun]]:
    """The finished runs in some folders, and their report, with a caveat for each run that it does not show."""
    homes = homes_in(folders)
    runs = [finished_run(home) for home in homes if (home / RESULTS).exists()]
    try:
        merged = merge_runs(runs)
    except PixoError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, StopIteration) as error:
        raise PixoError(
            f"a run's {RESULTS}, {MANIFEST} or {CONFIG} was edited or damaged ({error!r}). Report the runs "
            "one by one to find it."
        ) from None
    unfinished = [home for home in homes if not (home / RESULTS).exists()]
    merged.caveats += [f"{home} {why_unfinished(home)}, and is left out." for home in unfinished]
    for name, missing in ((MANIFEST, CONFIG), (CONFIG, MANIFEST)):
        beside = [path.parent for path in found_in(folders, name) if (path.parent / RESULTS).exists()]
        lacking = [home for home in beside if not (home / missing).exists()]
        merged.caveats += [f"{home} has no {missing}, and is left out." for home in lacking]
    return merged, runs


def merged_results(merged: Merged) -> Row:
    return {"kind": MERGED, "task": None} | merged.results | {"lead": merged.lead, "caveats": merged.caveats}


def results_of_many(folder: Path) -> Row | None:
    """Those of a folder that `pixo report` wrote, or of a sweep's, which are merged now. Otherwise None."""
    if (folder / MANIFEST).exists() or (folder / CONFIG).exists():
        return None
    if (folder / RESULTS).exists():
        stored = read_json(folder / RESULTS)
        del stored["format"]
        return stored | {"kind": MERGED, "task": None} if "lead" in stored else None
    if not any(folder.glob(f"*/{MANIFEST}")):
        return None
    merged, runs = merge_folders([folder])
    if not runs:
        raise PixoError(f"no run in {folder} has finished. Go on with each, as resume=FOLDER.")
    return merged_results(merged)


def _together(first: list[Row] | Row, second: list[Row] | Row) -> list[Row] | Row:
    """Two tasks' rows, or their groups' runs."""
    if isinstance(first, dict) and isinstance(second, dict):
        return {name: first.get(name, []) + second.get(name, []) for name in first | second}
    return [*first, *second]  # type: ignore[list-item]
