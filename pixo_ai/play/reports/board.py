"""One study's part of a report: who took part, and people's accuracy beside the eyes'."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.drawings.doors import DOORS, door_letters
from pixo_ai.harness.statistics import win_rate
from pixo_ai.play.reports.statistics import crossed_accuracy
from pixo_ai.play.studies.files import Sheet
from pixo_ai.reports.pages import Section
from pixo_ai.reports.style import MARKERS, in_percent, panels, styled
from pixo_ai.tasks.board.tournament.results import Row, interval

ANSWER_COLUMNS = ("trial", "drawing", "word", "typed", "guess", "correct", "eyes_guess", "eyes_correct", "seconds")
METHOD = (
    "People's accuracy is the mean over drawings of the share of participants who named the drawing with that many "
    "doors open. It takes in every answer given, also by those who did not finish, and a pass counts as wrong. Its "
    "interval covers both other participants and other drawings. The eyes' accuracy is the mean over the same drawings "
    "and doors, and its interval covers other drawings."
)


def turnout(name: str, sheets: Sequence[Sheet]) -> Row:
    """`finished` is None where the files do not say how many trials there were."""
    finished, labels = [sheet.has_finished for sheet in sheets], sheets[0].labels
    return {
        "study": name,
        "began": len(sheets),
        "answered": sum(bool(sheet.answers) for sheet in sheets),
        "finished": None if None in finished else sum(map(bool, finished)),
        **{key: labels[key] for key in ("eyes", "vocabulary", "data")},
        "seeds": " ".join(sorted({str(sheet.labels["seed"]) for sheet in sheets})),
    }


def turnout_text(row: Row) -> str:
    if row["finished"] is None:
        return f"{row['began']} participant(s) answered, and their files do not say who finished."
    return f"{row['began']} participant(s) began, and {row['finished']} finished."


def participant_rows(name: str, sheets: Sequence[Sheet]) -> list[Row]:
    return [
        {
            "study": name,
            "participant": sheet.name,
            "code": sheet.enrolment.get("code"),
            "began": sheet.enrolment.get("began"),
            "answers": len(sheet.answers),
            "right": sum(answer["correct"] for answer in sheet.answers),
            "finished": sheet.has_finished,
            "completion_code": sheet.enrolment.get("completion_code") if sheet.has_finished else None,
        }
        for sheet in sheets
    ]


def answer_rows(name: str, sheets: Sequence[Sheet]) -> list[Row]:
    return [
        {"study": name, "participant": sheet.name}
        | {"doors": answer["doors"].bit_count(), "open": door_letters(answer["doors"])}
        | {column: answer.get(column) for column in ANSWER_COLUMNS}
        for sheet in sheets
        for answer in sheet.answers
    ]


def crossed(sheets: Sequence[Sheet], doors: int, key: str) -> np.ndarray:
    """`[participants, drawings]` of one key, for the answers with so many doors open. NaN is no answer."""
    given = [
        {
            (answer["word"], answer["drawing"]): answer[key]
            for answer in sheet.answers
            if answer["doors"].bit_count() == doors
        }
        for sheet in sheets
    ]
    drawings = sorted({drawing for answers in given for drawing in answers})
    return np.array([[answers.get(drawing, np.nan) for drawing in drawings] for answers in given if answers], float)


def accuracy_rows(name: str, sheets: Sequence[Sheet]) -> list[Row]:
    """People and the eyes, by the number of doors open."""
    rows = []
    for doors in range(1, DOORS + 1):
        people, eyes = (crossed(sheets, doors, key) for key in ("correct", "eyes_correct"))
        if not people.size:
            continue
        estimates = {"people": crossed_accuracy(people), "eyes": win_rate(np.nanmean(eyes, 0)[:, None])}
        counts = {"participants": len(people), "drawings": people.shape[1], "answers": int(np.isfinite(people).sum())}
        rows += [
            {"study": name, "who": who, "doors": doors, "accuracy": accuracy, "low": low, "high": high} | counts
            for who, (accuracy, low, high) in estimates.items()
        ]
    return rows


@styled
def study_plot(rows: Sequence[Row]) -> Figure:
    figure, axes = panels(
        f"People and eyes, on the same drawings and doors\n{rows[0]['participants']} participant(s), "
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
    figure.legend(loc="outside right center")
    return figure


def study_section(who: Row, rows: Sequence[Row]) -> Section:
    table = [
        {
            "Doors open": str(row["doors"]),
            "Who": row["who"],
            "Right (95% interval)": interval(row, "accuracy"),
            "Participants": str(row["participants"]) if row["who"] == "people" else "",
            "Drawings": str(row["drawings"]),
            "Answers": str(row["answers"]) if row["who"] == "people" else "",
        }
        for row in rows
    ]
    title = "The study" if who["study"] == "unnamed" else f"The study: {who['study']}"
    return Section(title, f"{turnout_text(who)} {METHOD}", table, [study_plot(rows)] if rows else [])
