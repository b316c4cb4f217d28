"""A tournament, on its own or at the end of a training."""

import re
from pathlib import Path

from pixo_ai.core.files import write_atomically
from pixo_ai.core.tables import write_csv
from pixo_ai.harness.entrants import Entrant, pairings
from pixo_ai.runs import solo
from pixo_ai.runs.contents import GAMES, latex_of
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run
from pixo_ai.tasks.board.game.record import write_record
from pixo_ai.tasks.board.tournament.evaluation import introduce, play_tournament
from pixo_ai.tasks.board.tournament.results import Row, Tournament
from pixo_ai.tasks.board.views import tables
from pixo_ai.tasks.reveal.results import RevealComparison

UNFINISHED = "unfinished"
GAME_COLUMNS = ("agent", "field", "deal", "seed", "seat", "winner", "won", "truncated", "turns", "privileged")


def write_tournament(folder: Path, tournament: Tournament, results: Row) -> None:
    write_csv(folder / GAMES, tournament.games(), GAME_COLUMNS)
    write_csv(folder / "matches.csv", tables.flat_matches(results))
    for name in ("matches", "styles"):
        write_atomically(folder / f"{name}.tex", latex_of(name, results))
    for number, match in enumerate(tournament.matches):
        names = "-".join(re.sub(r"\W+", "_", name)[-40:] for name in (match.agent, match.field))
        for game, record in enumerate(match.outcomes.records):
            write_record(folder / "games" / f"{number}-{names}-{game}.jsonl", record)


def pairs_of(job: Job) -> list[tuple[Entrant, Entrant]]:
    return pairings(job.agents("agents"), job.agents("field"))


def compare_into_folder(job: Job) -> tuple[Tournament, Run]:
    from pixo_ai.tasks.board.views.reporter import compare_report

    conditions, schedule, pairs = job.conditions, job.schedule, pairs_of(job)
    introduction = introduce(pairs, conditions)
    with job.opened(introduction.hashes, introduction.parts) as folder:
        tournament = play_tournament(pairs, conditions, schedule, folder / UNFINISHED)
        results = tournament.results()
        write_tournament(folder, tournament, results)
        return tournament, job.finish(results, compare_report(results))


def compare(job: Job) -> Tournament | RevealComparison:
    """It writes a run folder only if it is given one."""
    has_folder = job.config["out"] is not None or job.config["resume"]
    if job.is_solo:
        return solo.compare_into_folder(job)[0] if has_folder else solo.compare(job)
    return compare_into_folder(job)[0] if has_folder else play_tournament(pairs_of(job), job.conditions, job.schedule)


def work(job: Job) -> Run:
    return (solo.compare_into_folder if job.is_solo else compare_into_folder)(job)[1]
