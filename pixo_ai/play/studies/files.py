"""Read participants' files, and sort them into the studies that may be pooled."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from pixo_ai.core.errors import PixoError
from pixo_ai.core.run_folders import read_json
from pixo_ai.core.text import parse_json, read_text
from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.play.reports.copies import without_copies
from pixo_ai.tasks.board.tournament.results import Row

STUDY_SUFFIX, PARTICIPANTS = ".study.jsonl", "participants"
TRIAL_KEYS = {"drawing": str, "word": str, "doors": int, "correct": bool, "eyes_correct": bool}
LABELS = ("study", "eyes", "vocabulary", "data", "seed", "trials")
SHOWN_HASH = 6


def read_trials(path: Path) -> list[Row]:
    trials = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            trial = parse_json(line) if line.strip() else None
            if trial is not None and (
                any(type(trial[key]) is not kind for key, kind in TRIAL_KEYS.items()) or not 0 < trial["doors"] < VIEWS
            ):
                raise TypeError
        except (json.JSONDecodeError, PixoError, KeyError, TypeError):
            raise PixoError(
                f"{path}, line {number}: a study's line needs {', '.join(TRIAL_KEYS)}. Mend or remove it."
            ) from None
        trials += [trial] if trial else []
    return trials


@dataclass
class Sheet:
    """One participant's answers, and what their enrolment says if it is at hand."""

    name: str
    answers: list[Row]
    enrolment: Row

    @cached_property
    def labels(self) -> Row:
        source = self.answers[0] if self.answers else self.enrolment["design"]
        return {key: source[key] if isinstance(source.get(key), str | int) else None for key in LABELS}

    @property
    def has_finished(self) -> bool | None:
        """None if the file does not say how many trials there were."""
        trials = self.labels["trials"]
        return len(self.answers) >= DOORS * trials if isinstance(trials, int) else None

    @cached_property
    def traces(self) -> dict[tuple[Any, ...], Any]:
        """What is the same for everybody who had one seed, one deck and one word list."""
        traces: dict[tuple[Any, ...], Any] = {}
        for place, answer in enumerate(self.answers):
            traces["drawing", str(answer.get("trial", place // DOORS))] = answer["word"], answer["drawing"]
            traces["eyes_guess", answer["word"], answer["drawing"], answer["doors"]] = answer.get("eyes_guess")
        return traces


AnySheet = TypeVar("AnySheet", bound=Sheet)


def enrolment_of(path: Path, name: str) -> Row:
    """What was saved when the participant of a file of answers began, if it is at hand."""
    beside = path.absolute().parent.parent / PARTICIPANTS / f"{name}.json"
    return read_json(beside) if beside.exists() else {}


def read_sheet(path: Path) -> Sheet | None:
    name = path.name.removesuffix(STUDY_SUFFIX)
    sheet = Sheet(name, read_trials(path), enrolment_of(path, name))
    if any(answer.get(key) != sheet.answers[0].get(key) for answer in sheet.answers for key in LABELS):
        raise PixoError(f"{path} holds answers from several studies. Give each participant a file of their own.")
    return sheet if sheet.answers or isinstance(sheet.enrolment.get("design"), dict) else None


def each_once(sheets: Iterable[AnySheet]) -> list[AnySheet]:
    """A copy that was made without the enrolments yields to one that has them."""
    ranked = sorted(sheets, key=lambda sheet: not sheet.enrolment)
    return without_copies(ranked, attrgetter("name"), attrgetter("answers"))


def agreeing(sheets: Sequence[Sheet]) -> list[list[Sheet]]:
    """Split files that name no word list by what they show of it.

    Under one seed, another deck shows other drawings, and under another word list the eyes say other words. A file that
    is too short to tell which of two groups it belongs to stands apart from both.
    """
    groups: list[list[Sheet]] = []
    for sheet in sorted(sheets, key=lambda sheet: -len(sheet.answers)):
        fitting = [
            group
            for group in groups
            if all(group[0].traces.get(key, value) == value for key, value in sheet.traces.items())
        ]
        if len(fitting) == 1:
            fitting[0].append(sheet)
        else:
            groups.append([sheet])
    return groups


def studies_in(paths: Sequence[Path]) -> dict[str, list[Sheet]]:
    """The participants of each study, under a short name."""
    alike = defaultdict(list)
    for sheet in each_once(filter(None, map(read_sheet, paths))):
        keys = ("study", "eyes", "vocabulary", "data") if sheet.labels["vocabulary"] else ("eyes", "seed")
        alike[tuple((key, sheet.labels[key]) for key in keys)].append(sheet)
    groups = [
        group for same in alike.values() for group in ([same] if same[0].labels["vocabulary"] else agreeing(same))
    ]
    return dict(zip(names_for(groups), groups, strict=True))


def names_for(groups: Sequence[Sequence[Sheet]]) -> list[str]:
    """A study's own name, and what sets it apart from the others that bear it."""
    labels, names = [group[0].labels for group in groups], []
    for own in labels:
        namesakes = [other for other in labels if other["study"] == own["study"]]
        apart = [
            f"{key} {own[key] if key == 'seed' else str(own[key])[:SHOWN_HASH]}"
            for key in (("eyes", "vocabulary", "data") if own["vocabulary"] else ("eyes", "seed"))
            if any(other[key] != own[key] for other in namesakes)
        ]
        names.append(", ".join([str(own["study"] or "unnamed"), *apart]))
    return [
        f"{name}, group {names[:place].count(name) + 1}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
