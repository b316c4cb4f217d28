"""The part of a merged report that comes from people's games and studies."""

from collections import defaultdict
from operator import itemgetter
from pathlib import Path

from pixo_ai.drawings.source import generated_caveats
from pixo_ai.play.reports import board as study_report
from pixo_ai.play.reports import games as people
from pixo_ai.play.reports.copies import without_copies
from pixo_ai.play.studies.files import STUDY_SUFFIX, Sheet, studies_in
from pixo_ai.reports.pages import Section
from pixo_ai.tasks.board.game.checking import check_record, read_record
from pixo_ai.tasks.board.tournament.results import Row, interval
from pixo_ai.tasks.board.views.replay import keys_of


def merge_people(loose: list[Path]) -> tuple[Row, list[Section], list[str]]:
    """The results, sections and caveats of some game records and studies. Each list of rows becomes a CSV file."""
    results: dict[str, list[Row]] = defaultdict(list)
    sections = []
    games = [(path.name, read_record(path)) for path in loose if not path.name.endswith(STUDY_SUFFIX)]
    if records := [record for _, record in without_copies(games, itemgetter(0), lambda game: game[1].lines)]:
        for record in records:
            check_record(record)
        results["players"] = people.players_in(records)
        sections.append(people.players_section(results["players"]))
    studies = studies_in([path for path in loose if path.name.endswith(STUDY_SUFFIX)])
    for name, sheets in studies.items():
        turnout, accuracy = study_report.turnout(name, sheets), study_report.accuracy_rows(name, sheets)
        results["turnout"].append(turnout)
        results["study"] += accuracy
        results["participants"] += study_report.participant_rows(name, sheets)
        results["answers"] += study_report.answer_rows(name, sheets)
        sections.append(study_report.study_section(turnout, accuracy))
    caveats = study_caveats(studies)
    ids = [key_id for record in records for _, key_id in keys_of(record)]
    ids += [answer["drawing"] for answer in results.get("answers", ())]
    return dict(results), sections, caveats + generated_caveats(ids, "some")


def study_caveats(studies: dict[str, list[Sheet]]) -> list[str]:
    caveats = []
    if len(studies) > 1:
        caveats.append(
            f"these {len(studies)} studies differ in their name, eyes, words or drawings, or their files cannot show "
            "that they do not, so each is reported alone."
        )
    if any(not sheets[0].labels["vocabulary"] for sheets in studies.values()):
        caveats.append(
            "some study files name no word list. They are pooled only if their eyes, seed, drawings and the eyes' "
            "guesses all agree."
        )
    return caveats


def study_lead(turnout: Row, rows: list[Row]) -> str:
    if not rows:
        return study_report.turnout_text(turnout)
    people_row, eyes_row = rows[-2:]
    return (
        f"With {people_row['doors']} doors open, people name {interval(people_row, 'accuracy')} of the drawings, and "
        f"the eyes {interval(eyes_row, 'accuracy')}. {study_report.turnout_text(turnout)}"
    )


def people_lead(results: Row) -> str:
    """A report's first sentences, from the results of `merge_people`."""
    if results.get("turnout"):
        leads = {
            who["study"]: study_lead(who, [row for row in results["study"] if row["study"] == who["study"]])
            for who in results["turnout"]
        }
        return " ".join(f"[{name}] {lead}" if len(leads) > 1 else lead for name, lead in leads.items())
    if results.get("players"):
        rates = [f"{row['player']} {row['right'] / row['guesses']:.0%}" for row in results["players"] if row["guesses"]]
        return f"Guesses that were right in the recorded games: {', '.join(rates) or 'none was made'}."
    return ""
