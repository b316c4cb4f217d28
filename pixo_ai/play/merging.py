"""One report of runs, and of people's games and studies."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pixo_ai.core.errors import PixoError
from pixo_ai.core.run_folders import REPORT, RESULTS, check_unused, new_folder, write_json
from pixo_ai.core.shell import command_line
from pixo_ai.core.tables import write_csv
from pixo_ai.drawings.source import generated_caveats
from pixo_ai.harness.results import Row
from pixo_ai.play.reports.games import drawings_in, players_in, players_lead, players_section, records_in
from pixo_ai.play.reports.study import StudyReport
from pixo_ai.play.reports.transcripts import folder_of, studies_in
from pixo_ai.play.tasks import TASKS, StudiedTask
from pixo_ai.reports.pages import Report, Section
from pixo_ai.reports.reporter import Merged
from pixo_ai.runs.api import Folder
from pixo_ai.runs.reporting import found_in, homes_in, merge_folders, merged_results
from pixo_ai.runs.run import Run

NOT_POOLED = (
    "these {} studies differ in their task, name, eyes, words, drawings or terms, or their files cannot show that they "
    "do not, so each is reported alone."
)


def merge_people(paths: Sequence[Path]) -> Merged:
    """Report on games and on studies of any task. A game or a participant that is there twice counts once.

    Args:
        paths: Files of lines of JSON. One whose name does not end as a study's do must be a game's record.
    """
    suffixes = tuple(task.study.format.suffix for task in TASKS.values())
    records = records_in([path for path in paths if not path.name.endswith(suffixes)])
    studies = [study for task in TASKS.values() for study in _studies_of(task, paths)]
    results: dict[str, list[Row]] = defaultdict(list)
    sections = []
    caveats = [NOT_POOLED.format(len(studies))] if len(studies) > 1 else []
    leads = []
    drawings = drawings_in(records)
    if records:
        results["players"] = players_in(records)
        sections.append(players_section(results["players"]))
    for study in studies:
        for key, rows in study.tables().items():
            results[key] += rows
        sections.append(study.section())
        caveats += study.caveats()
        leads.append(f"[{study.name}] {study.lead()}" if len(studies) > 1 else study.lead())
        drawings += [answer["drawing"] for answer in study.answers]
    if records and not studies:  # games are no controlled comparison, so a study leads where there is one
        leads.append(players_lead(results["players"]))
    caveats += generated_caveats(drawings, "some")
    return Merged(" ".join(leads), sections, dict(results), list(dict.fromkeys(caveats)))


def _studies_of(task: StudiedTask, paths: Sequence[Path]) -> list[StudyReport]:
    own = [path for path in paths if path.name.endswith(task.study.format.suffix)]
    folders = list(dict.fromkeys(map(folder_of, own)))
    studies = studies_in(own, task.study.format)
    return [task.report(name, participants, folders) for name, participants in studies.items()]


def write_report(folders: Sequence[Path], out: Path | None) -> tuple[Run, list[Section]]:
    """The report of some folders, and the sections of its page."""
    if not folders:
        raise PixoError("a report needs some folders. Give run folders, a sweep's, or that of `pixo play`.")
    for folder in folders:
        if not folder.exists():
            raise PixoError(f"there is no folder {folder}. Give run folders, a sweep's, or that of `pixo play`.")
    if out:
        check_unused(out)
    merged, runs = merge_folders(folders)
    homes = homes_in(folders)
    loose = [path for path in found_in(folders, "*.jsonl") if path.parent.parent not in homes]
    people = merge_people(loose)
    written = [*(key for key in merged.results if key.startswith(("pooled", "ranking"))), *people.results]
    used = [path.resolve() for path in (*homes, *loose)]
    empty = [folder for folder in folders if not any(path.is_relative_to(folder.resolve()) for path in used)]
    merged.lead = f"{merged.lead}\n\n{people.lead}".strip()
    merged.sections += people.sections
    merged.results |= people.results
    merged.caveats += [f"{folder} holds no whole run, game or study." for folder in empty] + people.caveats
    if not merged.sections:
        raise PixoError(f"found no finished run, game or study in {', '.join(map(str, folders))}. Check the folders.")
    folder = new_folder("report", out)
    commands = "\n".join(f"{run.name}: {run.manifest.get('command')}" for run in runs)
    recipe = list(filter(None, [command_line("report", *map(str, folders)), commands]))
    Report("PIXO report", merged.lead, merged.sections, merged.caveats, recipe).write(folder / REPORT)
    for key in written:
        if merged.results.get(key):
            write_csv(folder / f"{key}.csv", merged.results[key])
    write_json(folder / RESULTS, merged_results(merged))
    return Run(folder), merged.sections


def report(folders: Folder | Sequence[Folder], out: Folder | None = None) -> Run:
    """Merge runs, games and studies into one report, as `pixo report` does. Seeds are pooled, and the rest is ranked.

    Args:
        folders: One or a list: runs, their folders, a sweep's, or that of `pixo play`.
        out: A new folder for the report; by default one under runs/.

    Example:
        >>> pixo_ai.report(["runs/sweep"], out="merged").table("ranking")
    """
    try:
        listed = [folders] if isinstance(folders, str | os.PathLike) else folders
        paths = [Path(folder).expanduser() for folder in listed]
        place = None if out is None else Path(out).expanduser()
    except TypeError:
        raise PixoError("report takes runs or the paths of folders. Give compare an out=, and report that.") from None
    return write_report(paths, place)[0]
