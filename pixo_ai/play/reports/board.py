"""People beside the eyes, by the number of doors open."""

from operator import itemgetter

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.drawings.doors import DOORS, door_letters
from pixo_ai.harness.results import Row, interval
from pixo_ai.harness.statistics import win_rate
from pixo_ai.play.reports.statistics import crossed_accuracy
from pixo_ai.play.reports.study import StudyReport
from pixo_ai.reports.pages import Cells
from pixo_ai.reports.style import MARKERS, error_bars, in_percent, panels, styled


class BoardReport(StudyReport):
    title = "The study"
    prefix = ""
    method = (
        "People's accuracy is the mean over drawings of the share of participants who named the drawing with that many "
        "doors open. It takes in every answer given, also by those who did not finish, and a pass counts as wrong. Its "
        "interval covers both other participants and other drawings. The eyes' accuracy is the mean over the same "
        "drawings and doors, and its interval covers other drawings."
    )

    def score(self) -> list[Row]:
        answered = sorted({answer["doors"].bit_count() for answer in self.answers})
        return [row for doors in answered for row in self._people_and_eyes(doors)]

    def _people_and_eyes(self, doors: int) -> list[Row]:
        def counts(answer: Row) -> bool:
            return answer["doors"].bit_count() == doors

        people = self.crossed(itemgetter("correct"), counts)
        eyes = self.crossed(itemgetter("eyes_correct"), counts)
        estimates = {"people": crossed_accuracy(people), "eyes": win_rate(np.nanmean(eyes, 0)[:, None])}
        sizes = {"participants": len(people), "drawings": people.shape[1], "answers": int(np.isfinite(people).sum())}
        return [
            {"who": who, "doors": doors, "accuracy": accuracy, "low": low, "high": high} | sizes
            for who, (accuracy, low, high) in estimates.items()
        ]

    def cells(self, row: Row) -> Cells:
        return {
            "Doors open": str(row["doors"]),
            "Who": row["who"],
            "Right (95% interval)": interval(row, "accuracy"),
            "Participants": str(row["participants"]) if row["who"] == "people" else "",
            "Drawings": str(row["drawings"]),
            "Answers": str(row["answers"]) if row["who"] == "people" else "",
        }

    @styled
    def figure(self) -> Figure:
        first = self.scores[0]
        figure, axes = panels(
            "People and eyes, on the same drawings and doors\n"
            f"{first['participants']} participant(s), {first['drawings']} drawings; 95% intervals"
        )
        for place, who in enumerate(("people", "eyes")):
            rows = [row for row in self.scores if row["who"] == who]
            doors = [row["doors"] + 0.04 * place - 0.02 for row in rows]
            values, arms = error_bars([(row["accuracy"], row["low"], row["high"]) for row in rows])
            axes.errorbar(doors, values, arms, marker=MARKERS[place], capsize=2, label=who)
        axes.set(xlabel="Doors open", ylabel="Named rightly", xticks=range(1, DOORS + 1), ylim=(-0.02, 1.02))
        in_percent(axes.yaxis)
        figure.legend(loc="outside right center")
        return figure

    def finding(self) -> str:
        people, eyes = self.scores[-2:]
        return (
            f"With {people['doors']} doors open, people name {interval(people, 'accuracy')} of the drawings, and "
            f"the eyes {interval(eyes, 'accuracy')}."
        )

    def question(self, answer: Row) -> Row:
        doors = {"doors": answer["doors"].bit_count(), "open": door_letters(answer["doors"])}
        return doors | {column: answer.get(column) for column in ("trial", "drawing", "word")}
