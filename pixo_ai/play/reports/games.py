"""People beside agents, in games from the browser table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pixo_ai.harness.results import Row, interval
from pixo_ai.harness.statistics import win_rate
from pixo_ai.play.reports.copies import without_copies
from pixo_ai.reports.pages import Section
from pixo_ai.tasks.board.game.checking import Record, check_record, read_record
from pixo_ai.tasks.board.views.replay import keys_of, names_of


def records_in(paths: Sequence[Path]) -> list[Record]:
    """Each game once, checked against the rules."""
    records = without_copies(map(read_record, paths), lambda record: record.path.name, lambda record: record.lines)
    for record in records:
        check_record(record)
    return records


def drawings_in(records: Sequence[Record]) -> list[str]:
    """The ids of the drawings that were played."""
    return [key_id for record in records for _, key_id in keys_of(record)]


def players_in(records: Sequence[Record]) -> list[Row]:
    """A row for each player and size of table."""
    counts: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    shares: dict[tuple[str, int], dict[object, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for number, record in enumerate(records):
        start = record.lines[0]
        keys = [(name, start["players"]) for name in names_of(start)]
        for seat, key in enumerate(keys):
            counts[key]["seats"] += 1
            if record.is_finished:  # games of one seed are one deal
                shares[key][str(start.get("seed", f"game {number}"))].append(record.lines[-1]["winner"] == seat)
        for line in record.lines:
            if line["event"] in ("guess", "pass"):
                counts[keys[line["seat"]]].update(
                    {line["event"]: 1, "right": line["event"] == "guess" and line["correct"]}
                )
    rows = []
    for key, count in sorted(counts.items()):
        deals = np.array([[np.mean(wins)] for wins in shares[key].values()])
        rate = dict(zip(("win_rate", "low", "high"), win_rate(deals) if len(deals) else (None,) * 3, strict=True))
        rows.append(
            {
                "player": key[0],
                "players": key[1],
                "seats": count["seats"],
                "deals": len(deals),
                **rate,
                "guesses": count["guess"],
                "right": int(count["right"]),
                "passes": count["pass"],
            }
        )
    return rows


def players_lead(rows: Sequence[Row]) -> str:
    rates = [f"{row['player']} {row['right'] / row['guesses']:.0%}" for row in rows if row["guesses"]]
    return f"Guesses that were right in the recorded games: {', '.join(rates) or 'none was made'}."


def players_section(rows: Sequence[Row]) -> Section:
    table = [
        {
            "Player": row["player"],
            "Table of": str(row["players"]),
            "Seats taken": str(row["seats"]),
            "Deals finished": str(row["deals"]),
            "Wins (95% interval)": interval(row) if row["deals"] else "",
            "Guesses": str(row["guesses"]),
            "Right": f"{row['right'] / row['guesses']:.1%}" if row["guesses"] else "",
            "Passes": str(row["passes"]),
        }
        for row in rows
    ]
    return Section(
        "Recorded games",
        "Wins are for one seat, over finished games. Opponents differ from game to game, so this is no "
        "controlled comparison.",
        table,
    )
