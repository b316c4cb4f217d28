"""Read participants' files, and sort them into the studies that may be pooled."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.run_folders import read_json
from pixo_ai.harness.results import Row
from pixo_ai.play.reports.copies import without_copies
from pixo_ai.play.studies.files import LABELS, PARTICIPANTS, MoveFormat, is_look

SHOWN_HASH = 6


class Transcript:
    """One participant's answers, and what was saved when they began, if that is at hand.

    Args:
        path: Their file of moves.
        format: That of their task.
    """

    def __init__(self, path: Path, format: MoveFormat) -> None:
        self.format = format
        self.name = path.name.removesuffix(format.suffix)
        self.answers = answers_in(format.read(path))
        enrolment = folder_of(path) / PARTICIPANTS / f"{self.name}.json"
        self.enrolment: Row = read_json(enrolment) if enrolment.exists() else {}
        design = self.enrolment.get("design")
        self.design: Row = design if isinstance(design, dict) else {}
        first = self.answers[0] if self.answers else self.design
        keys = (*LABELS, *format.terms)
        if any(answer.get(key) != first.get(key) for answer in self.answers for key in keys):
            raise PixoError(f"{path} holds answers from several studies. Give each participant a file of their own.")
        self.labels: Row = {key: first[key] if isinstance(first.get(key), str | int | float) else None for key in keys}

    @property
    def has_finished(self) -> bool | None:
        """None if the file does not say how many trials there were."""
        trials = self.labels["trials"]
        return len(self.answers) >= self.format.guesses_per_trial * trials if isinstance(trials, int) else None

    @property
    def names_words(self) -> bool:
        """The first release's files name no word list, and no data either."""
        return bool(self.labels["vocabulary"])

    @property
    def pooled_by(self) -> tuple[str, ...]:
        return ("eyes", "vocabulary", "data") if self.names_words else ("eyes", "seed")

    @cached_property
    def traces(self) -> dict[tuple[Any, ...], Any]:
        """What is the same for everybody who had one seed, one deck and one word list."""
        traces: dict[tuple[Any, ...], Any] = {}
        for place, answer in enumerate(self.answers):
            trial = answer.get("trial", place // self.format.guesses_per_trial)
            traces["drawing", str(trial)] = answer["word"], answer["drawing"]
            traces["eyes_guess", answer["word"], answer["drawing"], answer.get("doors")] = answer.get("eyes_guess")
        return traces

    def agrees_with(self, other: "Transcript") -> bool:
        return all(other.traces.get(key, value) == value for key, value in self.traces.items())


def folder_of(path: Path) -> Path:
    """That of the study which a file of moves belongs to."""
    return path.absolute().parent.parent


def answers_in(moves: Sequence[Row]) -> list[Row]:
    """The guesses. Each has the `seconds` of the looks before it too, or None if a restart fell into them."""
    answers = []
    seconds: list[Any] = []
    for move in moves:
        seconds.append(move.get("seconds"))
        if not is_look(move):
            is_timed = all(isinstance(one, int | float) for one in seconds)
            answers.append(move | {"seconds": round(sum(seconds), 2) if is_timed else None})
            seconds = []
    return answers


def studies_in(paths: Sequence[Path], format: MoveFormat) -> dict[str, list[Transcript]]:
    """The participants of each study in one task's files, under a short name. Each counts once."""
    found = [one for one in (Transcript(path, format) for path in paths) if one.answers or one.design]
    found.sort(key=lambda one: not one.enrolment)  # a copy that has lost its enrolment yields to one that has it
    alike = defaultdict(list)
    for one in without_copies(found, attrgetter("name"), attrgetter("answers")):
        alike[tuple((key, one.labels[key]) for key in ("study", *one.pooled_by, *format.terms))].append(one)
    groups = []
    for same in alike.values():
        groups += [same] if same[0].names_words else agreeing(same)
    return dict(zip(names_for([group[0] for group in groups]), groups, strict=True))


def agreeing(transcripts: Sequence[Transcript]) -> list[list[Transcript]]:
    """Split files that name no word list by what they show of it.

    Under one seed, another deck shows other drawings, and under another word list the eyes say other words. A file that
    is too short to tell which of two groups it belongs to stands apart from both.
    """
    groups: list[list[Transcript]] = []
    for one in sorted(transcripts, key=lambda one: -len(one.answers)):
        fitting = [group for group in groups if one.agrees_with(group[0])]
        if len(fitting) == 1:
            fitting[0].append(one)
        else:
            groups.append([one])
    return groups


def names_for(firsts: Sequence[Transcript]) -> list[str]:
    """From one participant of each study: its own name, and what sets it apart from the others that bear it."""
    names = []
    for first in firsts:
        own = first.labels
        namesakes = [other.labels for other in firsts if other.labels["study"] == own["study"]]
        apart = [
            f"{key} {own[key] if key == 'seed' else str(own[key])[:SHOWN_HASH]}"
            for key in first.pooled_by
            if any(other[key] != own[key] for other in namesakes)
        ]
        names.append(", ".join([str(own["study"] or "unnamed"), *apart]))
    return [
        f"{name}, group {names[:place].count(name) + 1}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
