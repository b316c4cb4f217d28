"""The part of a merged report that comes from people's games and studies."""

from pathlib import Path

from pixo_ai.arena.results import Row, interval
from pixo_ai.game.checking import check_record, read_record
from pixo_ai.views import people
from pixo_ai.views.pages import Section
from pixo_ai.views.replay import keys_of

STUDY_SUFFIX = ".study.jsonl"


def merge_people(loose: list[Path]) -> tuple[Row, list[Section], list[str]]:
    """The results, sections and caveats of some game records and studies. Each list of rows becomes a CSV file."""
    results: Row = {}
    sections, caveats = [], []
    if records := [read_record(path) for path in loose if not path.name.endswith(STUDY_SUFFIX)]:
        for record in records:
            check_record(record)
        results["players"] = people.players_in(records)
        sections.append(people.players_section(results["players"]))
    participants = [
        trials for path in loose if path.name.endswith(STUDY_SUFFIX) and (trials := people.read_trials(path))
    ]
    if participants:
        results["study"] = people.study_rows(participants)
        sections.append(people.study_section(results["study"], len(participants)))
    ids = [key_id for record in records for _, key_id in keys_of(record)] + [
        trial["drawing"] for trials in participants for trial in trials
    ]
    if any(key_id.startswith("doodle-") for key_id in ids):
        caveats.append("some drawings are generated doodles, so figures on them say nothing about real drawings.")
    return results, sections, caveats


def people_lead(results: Row) -> str:
    if results.get("study"):
        people, eyes = results["study"][-2:]
        return (
            f"With {people['doors']} doors open, people name {interval(people, 'accuracy')} of the drawings, and "
            f"the eyes {interval(eyes, 'accuracy')}."
        )
    if results.get("players"):
        rates = [f"{row['player']} {row['right'] / row['guesses']:.0%}" for row in results["players"] if row["guesses"]]
        return f"Guesses that were right in the recorded games: {', '.join(rates) or 'none was made'}."
    return ""
