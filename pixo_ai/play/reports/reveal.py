"""People beside agents, in a study of one drawing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.intervals import Estimate, mean_share
from pixo_ai.drawings.source import generated_caveats
from pixo_ai.play.reports.board import participant_rows, turnout, turnout_text
from pixo_ai.play.reports.statistics import crossed_accuracy
from pixo_ai.play.studies.reveal_files import SoloSheet, solo_studies_in
from pixo_ai.reports.pages import Section
from pixo_ai.reports.style import MARKERS, error_bars, in_percent, panels, short, styled
from pixo_ai.tasks.board.tournament.results import Row, interval
from pixo_ai.tasks.reveal.frontier import as_return, as_share, mean_return
from pixo_ai.tasks.reveal.results import return_interval, terms
from pixo_ai.tasks.reveal.tables import ends_of

PEOPLE, THEIR_VIEWS = "people", "the eyes, on people's views"
ANSWER_COLUMNS = (
    "trial",
    "drawing",
    "word",
    "opened",
    "typed",
    "guess",
    "correct",
    "eyes_guess",
    "eyes_correct",
    "seconds",
)
METHOD = (
    "Every figure is a mean over the drawings that somebody guessed at, and a pass counts as wrong. People name the "
    "drawing themselves and agents say the eyes' best word, so the second row has the eyes name what people uncovered, "
    "which sets people's choices alone beside the agents'. People's intervals, and those of their lead over each "
    "row, cover both other participants and other drawings. An agent's cover other drawings. Each holds at 95% alone."
)


def _crossed(sheets: Sequence[SoloSheet], value_of: Callable[[Row], float]) -> np.ndarray:
    """`[participants, drawings]`, with NaN for no answer."""
    given = [{(one["word"], one["drawing"]): value_of(one) for one in sheet.answers} for sheet in sheets]
    drawings = sorted({drawing for answers in given for drawing in answers})
    return np.array([[answers.get(drawing, np.nan) for drawing in drawings] for answers in given if answers], float)


def _lead_over(ours: np.ndarray, theirs: np.ndarray, cost: float) -> Estimate:
    reach = 1 + cost  # of a difference of two returns, either way
    return Estimate(*(2 * reach * end - reach for end in crossed_accuracy((ours - theirs + reach) / (2 * reach))))


def _of_agent(name: str, key: str) -> Callable[[Row], float]:
    return lambda answer: answer["agents"][name][key]


def _played(sheets: Sequence[SoloSheet]) -> dict[str, tuple[np.ndarray, ...]]:
    """For people, and for each agent that every answer names: whether it was right, and the share that it uncovered."""
    answers, opened = [one for sheet in sheets for one in sheet.answers], _crossed(sheets, itemgetter("opened"))
    played: dict[str, tuple[np.ndarray, ...]] = {
        PEOPLE: (_crossed(sheets, itemgetter("correct")), opened),
        THEIR_VIEWS: (_crossed(sheets, itemgetter("eyes_correct")), opened),
    }
    for name, first in answers[0]["agents"].items():
        if all(name in answer["agents"] for answer in answers):
            who = name + " (an agent)" * (name in played) + " (privileged)" * bool(first.get("privileged"))
            played[who] = tuple(_crossed(sheets, _of_agent(name, key)) for key in ("correct", "opened"))
    return played


def score_rows(study: str, sheets: Sequence[SoloSheet]) -> list[Row]:
    if not any(sheet.answers for sheet in sheets):
        return []
    played, about, rows = _played(sheets), sheets[0].terms, []
    cost = about["cost"]
    returns = {who: right - cost * opened for who, (right, opened) in played.items()}
    for who, (right, opened) in played.items():
        if who in (PEOPLE, THEIR_VIEWS):
            mean, accuracy = as_return(crossed_accuracy(as_share(returns[who], cost)), cost), crossed_accuracy(right)
        else:
            mean, accuracy = mean_return(np.nanmean(returns[who], 0), cost), mean_share(np.nanmean(right, 0))
        lead = (None,) * 3 if who == PEOPLE else _lead_over(returns[PEOPLE], returns[who], cost)
        row = {"study": study, "who": who} | {key: about[key] for key in ("pattern", "cost", "budget")}
        row |= {"participants": len(right), "drawings": right.shape[1], "opened": float(np.nanmean(opened, 0).mean())}
        row |= zip(("mean_return", "low", "high"), mean, strict=True)
        row |= zip(("accuracy", "accuracy_low", "accuracy_high"), accuracy, strict=True)
        rows.append(row | dict(zip(("lead", "lead_low", "lead_high"), lead, strict=True)))
    return rows


@styled
def people_and_agents(rows: Sequence[Row]) -> Figure:
    first = rows[0]
    figure, axes = panels(
        f"People and agents on the same drawings, at {terms(first)} with pattern={short(first['pattern'])}\n"
        f"{first['participants']} participant(s), {first['drawings']} drawings; 95% intervals",
        width=7,
    )
    for place, row in enumerate(rows):
        values, arms = error_bars([(row["accuracy"], row["accuracy_low"], row["accuracy_high"])])
        look = {"fmt": MARKERS[place % len(MARKERS)], "capsize": 2, "elinewidth": 0.7}
        axes.errorbar(row["opened"], values, arms, label=short(row["who"]), **look)
    axes.set(xlabel="Share uncovered", ylabel="Named rightly", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    in_percent(axes.xaxis)
    in_percent(axes.yaxis)
    figure.legend(loc="outside right center")
    return figure


def _section(who: Row, rows: Sequence[Row]) -> Section:
    table = [
        {
            "Who": row["who"],
            "Return (95% interval)": return_interval(row),
            "Named": interval(ends_of(row, "accuracy"), "accuracy"),
            "Uncovered": f"{row['opened']:.1%}",
            "People's lead": "" if row["lead"] is None else return_interval(ends_of(row, "lead"), "difference"),
        }
        for row in rows
    ]
    title = "The study of one drawing" + f": {who['study']}" * (who["study"] != "unnamed")
    return Section(title, f"{turnout_text(who)} {METHOD}", table, [people_and_agents(rows)] if rows else [])


def _lead(who: Row, rows: Sequence[Row]) -> str:
    honest = [row for row in rows[2:] if not row["who"].endswith(" (privileged)")]
    if not honest:
        return turnout_text(who)
    best = max(honest, key=lambda row: row["mean_return"])
    return (
        f"At {terms(best)} with pattern={best['pattern']}, people return {return_interval(rows[0])}, and the best "
        f"agent, {best['who']}, {return_interval(best)}. {turnout_text(who)}"
    )


def merge_solo_studies(paths: Sequence[Path]) -> tuple[Row, list[Section], list[str], str]:
    """The results, sections, caveats and lead of some participants' files. Each list of rows becomes a CSV file."""
    results: dict[str, list[Row]] = defaultdict(list)
    studies, sections, leads, caveats = solo_studies_in(paths), [], [], []
    for name, sheets in studies.items():
        who, rows = turnout(name, sheets), score_rows(name, sheets)
        results["reveal_turnout"].append(who)
        results["reveal_study"] += rows
        results["reveal_participants"] += participant_rows(name, sheets)
        results["reveal_answers"] += [
            {"study": name, "participant": sheet.name, "open": " ".join(map(str, answer["open"]))}
            | {column: answer.get(column) for column in ANSWER_COLUMNS}
            for sheet in sheets
            for answer in sheet.answers
        ]
        named = [set(answer["agents"]) for sheet in sheets for answer in sheet.answers]
        if partial := sorted(set().union(*named) - set.intersection(*named or [set()])):
            caveats.append(
                f"{', '.join(partial)} did not play all the drawings of {name}, and so has no row. Start that study's "
                "server once with each --agent."
            )
        sections.append(_section(who, rows))
        leads.append(f"[{name}] " * (len(studies) > 1) + _lead(who, rows))
    if len(studies) > 1:
        caveats.append(
            f"{len(studies)} studies of one drawing differ in their name, terms or data, so each stands alone."
        )
    caveats += generated_caveats([answer["drawing"] for answer in results.get("reveal_answers", ())], "some")
    return dict(results), sections, caveats, " ".join(leads)
