"""The part of a merged report that comes from people's games and studies."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pixo_ai.drawings.source import generated_caveats
from pixo_ai.harness.results import Row
from pixo_ai.play.reports.games import drawings_in, players_in, players_lead, players_section, records_in
from pixo_ai.play.reports.study import StudyReport
from pixo_ai.play.reports.transcripts import folder_of, studies_in
from pixo_ai.play.tasks import TASKS, StudiedTask
from pixo_ai.reports.pages import Section

NOT_POOLED = (
    "these {} studies differ in their task, name, eyes, words, drawings or terms, or their files cannot show that they "
    "do not, so each is reported alone."
)


class Merged(NamedTuple):
    results: dict[str, list[Row]]  # each list of rows is a table, and becomes a CSV file
    sections: list[Section]
    caveats: list[str]
    lead: str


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
    return Merged(dict(results), sections, list(dict.fromkeys(caveats)), " ".join(leads))


def _studies_of(task: StudiedTask, paths: Sequence[Path]) -> list[StudyReport]:
    own = [path for path in paths if path.name.endswith(task.study.format.suffix)]
    folders = list(dict.fromkeys(map(folder_of, own)))
    studies = studies_in(own, task.study.format)
    return [task.report(name, participants, folders) for name, participants in studies.items()]
