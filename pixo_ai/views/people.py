"""People beside agents: games from the browser table, and the study's trials."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.arena.results import Row, interval
from pixo_ai.arena.statistics import win_rate
from pixo_ai.core.errors import PixoError
from pixo_ai.game.checking import Record
from pixo_ai.game.rules import DOORS
from pixo_ai.store.text import parse_json, read_text
from pixo_ai.views.pages import Section
from pixo_ai.views.replay import names_of
from pixo_ai.views.style import MARKERS, in_percent, panels, styled

TRIAL_KEYS = {"drawing": str, "word": str, "doors": int, "correct": bool, "eyes_correct": bool}


def players_in(records: Sequence[Record]) -> list[Row]:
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


def read_trials(path: Path) -> list[Row]:
    trials = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            trial = parse_json(line) if line.strip() else None
            if trial is not None and (
                any(type(trial[key]) is not kind for key, kind in TRIAL_KEYS.items()) or not 0 < trial["doors"] < 16
            ):
                raise TypeError
        except (json.JSONDecodeError, PixoError, KeyError, TypeError):
            raise PixoError(
                f"{path}, line {number}: a study's line needs {', '.join(TRIAL_KEYS)}. Mend or remove it."
            ) from None
        trials += [trial] if trial else []
    return trials


def study_rows(participants: Sequence[Sequence[Row]]) -> list[Row]:
    """By the number of doors open. The unit is the drawing, over which participants are averaged."""
    rows = []
    for doors in range(1, DOORS + 1):
        by_drawing = defaultdict(list)
        for trial in (trial for trials in participants for trial in trials if trial["doors"].bit_count() == doors):
            by_drawing[trial["word"], trial["drawing"]].append((trial["correct"], trial["eyes_correct"]))
        means = np.array([np.mean(answers, 0) for answers in by_drawing.values()])
        for column, who in enumerate(("people", "eyes") if by_drawing else ()):
            accuracy, low, high = win_rate(means[:, column : column + 1])
            answers = sum(map(len, by_drawing.values()))
            rows.append(
                {
                    "who": who,
                    "doors": doors,
                    "accuracy": accuracy,
                    "low": low,
                    "high": high,
                    "drawings": len(means),
                    "answers": answers,
                }
            )
    return rows


@styled
def study_plot(rows: Sequence[Row], participants: int) -> Figure:
    figure, axes = panels(
        f"People and eyes, on the same drawings and doors\n{participants} participant(s), "
        f"{rows[0]['drawings']} drawings; 95% intervals"
    )
    for place, who in enumerate(("people", "eyes")):
        doors, accuracy, low, high = np.array(
            [[row[key] for key in ("doors", "accuracy", "low", "high")] for row in rows if row["who"] == who]
        ).T
        axes.errorbar(
            doors + 0.04 * place - 0.02,
            accuracy,
            [accuracy - low, high - accuracy],
            marker=MARKERS[place],
            capsize=2,
            label=who,
        )
    axes.set(xlabel="Doors open", ylabel="Named rightly", xticks=range(1, DOORS + 1), ylim=(-0.02, 1.02))
    in_percent(axes.yaxis)
    axes.legend()
    return figure


def study_section(rows: Sequence[Row], participants: int) -> Section:
    table = [
        {
            "Doors open": str(row["doors"]),
            "Who": row["who"],
            "Right (95% interval)": interval(row, "accuracy"),
            "Answers": str(row["answers"]),
        }
        for row in rows
    ]
    text = (
        "Nobody is told an answer, and a pass counts as wrong. Intervals take the drawing as their unit, and are "
        "conditional on these participants."
    )
    return Section("The study", text, table, [study_plot(rows, participants)])
