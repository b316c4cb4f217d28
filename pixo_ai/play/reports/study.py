"""One study's part of a report. Who took part is the same in every task, and a task fills in how they did."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.harness.results import Row
from pixo_ai.play.reports.transcripts import Transcript
from pixo_ai.reports.pages import Cells, Section

GUESS_COLUMNS = ("typed", "guess", "correct", "eyes_guess", "eyes_correct", "seconds")


class StudyReport(ABC):
    """The participants of one study, pooled.

    Args:
        name: The study's, in this report.
        participants: Each of them once.
        folders: Every study's folder in which files of this task were found, backups too.
    """

    title: ClassVar[str]
    method: ClassVar[str]  # how the scores and their intervals are made
    prefix: ClassVar[str]  # of the names of the task's tables

    def __init__(self, name: str, participants: Sequence[Transcript], folders: Sequence[Path]) -> None:
        self.name = name
        self.participants = participants
        self.labels = participants[0].labels
        self.answers = [answer for participant in participants for answer in participant.answers]

    @abstractmethod
    def score(self) -> list[Row]:
        """How people did, and those whom they are compared with. It is asked only once there is an answer."""

    @abstractmethod
    def cells(self, row: Row) -> Cells:
        """One row of the scores, as the page shows it."""

    @abstractmethod
    def figure(self) -> Figure:
        """The scores, drawn."""

    @abstractmethod
    def finding(self) -> str:
        """The scores in a sentence."""

    @abstractmethod
    def question(self, answer: Row) -> Row:
        """The columns that say what an answer was a guess at."""

    def caveats(self) -> list[str]:
        if self.participants[0].names_words:
            return []
        return [
            "some study files name no word list. They are pooled only if their eyes, seed, drawings and the eyes' "
            "guesses all agree."
        ]

    @cached_property
    def scores(self) -> list[Row]:
        return [{"study": self.name} | row for row in self.score()] if self.answers else []

    @cached_property
    def turnout(self) -> Row:
        """`finished` is None where the files do not say how many trials there were."""
        finished = [participant.has_finished for participant in self.participants]
        return {
            "study": self.name,
            "began": len(self.participants),
            "answered": sum(bool(participant.answers) for participant in self.participants),
            "finished": None if None in finished else finished.count(True),
            **{key: self.labels[key] for key in ("eyes", "vocabulary", "data")},
            "seeds": " ".join(sorted({str(participant.labels["seed"]) for participant in self.participants})),
        }

    def tables(self) -> dict[str, list[Row]]:
        """Each by its key in the results, which also names its CSV file."""
        tables = {
            "turnout": [self.turnout],
            "study": self.scores,
            "participants": [self._participant_row(participant) for participant in self.participants],
            "answers": [self._answer_row(one, answer) for one in self.participants for answer in one.answers],
        }
        return {self.prefix + key: rows for key, rows in tables.items()}

    def section(self) -> Section:
        title = self.title if self.name == "unnamed" else f"{self.title}: {self.name}"
        table = [self.cells(row) for row in self.scores]
        return Section(title, f"{self._turnout_text()} {self.method}", table, [self.figure()] if table else [])

    def lead(self) -> str:
        finding = self.finding() if self.scores else ""
        return f"{finding} {self._turnout_text()}".strip()

    def crossed(self, value_of: Callable[[Row], float], counts: Callable[[Row], bool] = bool) -> np.ndarray:
        """`[participants, drawings]` of a value, for the answers that count. NaN is no answer.

        A participant or a drawing with no such answer is left out.
        """
        given = [
            {(answer["word"], answer["drawing"]): value_of(answer) for answer in filter(counts, participant.answers)}
            for participant in self.participants
        ]
        drawings = sorted({drawing for values in given for drawing in values})
        return np.array([[values.get(drawing, np.nan) for drawing in drawings] for values in given if values], float)

    def _turnout_text(self) -> str:
        if self.turnout["finished"] is None:
            return f"{self.turnout['began']} participant(s) answered, and their files do not say who finished."
        return f"{self.turnout['began']} participant(s) began, and {self.turnout['finished']} finished."

    def _participant_row(self, participant: Transcript) -> Row:
        enrolment = participant.enrolment
        return {
            "study": self.name,
            "participant": participant.name,
            "code": enrolment.get("code"),
            "began": enrolment.get("began"),
            "answers": len(participant.answers),
            "right": sum(answer["correct"] for answer in participant.answers),
            "finished": participant.has_finished,
            "completion_code": enrolment.get("completion_code") if participant.has_finished else None,
        }

    def _answer_row(self, participant: Transcript, answer: Row) -> Row:
        guess = {column: answer.get(column) for column in GUESS_COLUMNS}
        return {"study": self.name, "participant": participant.name} | self.question(answer) | guess
