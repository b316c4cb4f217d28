"""`pixo compare`, and the tournament that ends a training."""

import re
from pathlib import Path

from pixo_ai.arena.results import Row, Tournament
from pixo_ai.arena.tournament import Schedule, introduce, pairings, play_tournament
from pixo_ai.cli.experiments import Run
from pixo_ai.cli.terminal import show_table
from pixo_ai.game.record import write_record
from pixo_ai.runs.config import Config, conditions_of
from pixo_ai.store.files import write_atomically
from pixo_ai.store.tables import latex_table, write_csv
from pixo_ai.views import tables

UNFINISHED = "unfinished"
GAME_COLUMNS = ("agent", "field", "deal", "seed", "seat", "winner", "won", "truncated", "turns", "privileged")


def schedule_of(config: Config) -> Schedule:
    return Schedule(*(config[name] for name in ("games", "seed", "records", "workers", "ray")))


def write_tournament(folder: Path, tournament: Tournament, results: Row) -> None:
    write_csv(folder / "games.csv", tournament.games(), GAME_COLUMNS)
    write_csv(folder / "matches.csv", tables.flat_matches(results))
    for name, rows in {"matches": tables.matches(results), "styles": tables.styles(results)}.items():
        caption = f"One agent against {tournament.rules.players - 1} copies of the field."
        write_atomically(
            folder / f"{name}.tex", latex_table(list(rows[0]), [list(row.values()) for row in rows], caption)
        )
    for number, match in enumerate(tournament.matches):
        names = "-".join(re.sub(r"\W+", "_", name)[-40:] for name in (match.agent, match.field))
        for game, record in enumerate(match.outcomes.records):
            write_record(folder / "games" / f"{number}-{names}-{game}.jsonl", record)
    show_table(tables.matches(results))


def run(run: Run) -> float:
    from pixo_ai.views.reports import compare_report

    config = run.config
    conditions, schedule = conditions_of(config, config["data"]["split"]), schedule_of(config)
    pairs = pairings(config["agents"], config["field"])
    with run.opened(introduce(pairs, conditions)[2]) as folder:
        tournament = play_tournament(pairs, conditions, schedule, folder / UNFINISHED)
        results = tournament.results()
        write_tournament(folder, tournament, results)
        show_table(tables.seating(results))
        run.finish(results, compare_report(results))
    return float("nan") if conditions.split == "play_test" else results["matches"][0]["win_rate"]
