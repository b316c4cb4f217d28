"""A study's design: which drawings everybody sees and on which terms. A task fills in what happens in a trial."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.run_folders import read_json, write_json
from pixo_ai.harness.results import Row
from pixo_ai.play.materials import Materials
from pixo_ai.play.studies.files import PARTICIPANTS, MoveFormat, study_folder

TaskMaterials = TypeVar("TaskMaterials", bound=Materials)
NAME = re.compile(r"\w[\w-]{0,63}")
MAX_TEXT = 100_000
DOCUMENT_STARTS = ("{\\rtf", "%PDF")  # which may hold nothing but text, and so are read without complaint


@dataclass(frozen=True)
class StudyPlan:
    """What an experimenter chooses.

    Args:
        trials: How many drawings each participant sees.
        seed: It picks the drawings, and the order of their doors.
        name: With a name, the study has a folder of its own and keeps to one design.
        instructions: Plain text, shown in place of ours.
        consent: Plain text, which a participant must agree to before they start.
        completion_code: What everybody is given at the end. Without it, each gets a random code of their own.
        code_key: The key under which a link's query holds the participant's code.
        given: Which of `data` and `eyes` the experimenter named, and did not leave to the defaults.
    """

    trials: int
    seed: int
    name: str | None = None
    instructions: str | None = None
    consent: str | None = None
    completion_code: str | None = None
    code_key: str = "participant"
    given: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_integer("--trials", self.trials, 1)
        check_integer("--seed", self.seed, 0)
        if self.name is not None and not NAME.fullmatch(self.name):
            raise PixoError(f"{self.name!r} cannot name a study's folder. Use up to 64 letters, digits, - and _.")
        for flag, text in (("--instructions", self.instructions), ("--consent", self.consent)):
            if text is not None and text.startswith(DOCUMENT_STARTS):
                raise PixoError(
                    f"the file of {flag} is a formatted document. In its own program, save it as plain text."
                )
            if text is not None and not 0 < len(text.strip()) <= MAX_TEXT:
                raise PixoError(f"the text of {flag} must have 1 to {MAX_TEXT:,} characters. Check the file.")


class Place(NamedTuple):
    """How far a participant has come."""

    trial: int
    step: int  # how often they have guessed in this trial
    regions: list[int]  # those that they have uncovered since their last guess


class Study(ABC, Generic[TaskMaterials]):
    """Everybody gets the same drawings in the same order, and is told no answer.

    Args:
        materials: The drawings, eyes and agents.
        plan: What the experimenter chose.
        out: The server's folder.
    """

    format: ClassVar[MoveFormat]

    def __init__(self, materials: TaskMaterials, plan: StudyPlan, out: Path) -> None:
        deck = materials.deck
        if materials.split != "play_test":
            raise PixoError(
                f"a study shows drawings of play_test, and {materials.source.name} has too few. Give more data."
            )
        if plan.trials > len(deck):
            raise PixoError(
                f"--trials is {plan.trials}, but the {materials.split} split of {materials.source.name} has only "
                f"{len(deck)} drawings. Ask for fewer trials, or give more data."
            )
        self.materials = materials
        self.plan = plan
        self.folder = study_folder(out, plan.name)
        self.answers_folder = self.folder / ("answers" if plan.name else "studies")
        self.participants_folder = self.folder / PARTICIPANTS
        self.labels = {
            "study": plan.name,
            "eyes": deck.about["eyes"],
            "vocabulary": fingerprint(sorted(deck.words)),
            "data": deck.about["data"],
            "seed": plan.seed,
            "trials": plan.trials,
            **self.terms(),
        }
        rng = np.random.default_rng(plan.seed)
        self.drawings: list[int] = rng.permutation(len(deck))[: plan.trials].tolist()
        self.design: Row = {
            **self.labels,
            "words": list(deck.words),
            "drawings": [deck.ids[drawing] for drawing in self.drawings],
            **self.arrange(rng),
        }
        self.identity = fingerprint(self.design)
        self.shown = fingerprint(self.identity, plan.instructions, plan.consent)
        if plan.name:
            self._keep_design(self.folder / "study.json")

    def terms(self) -> Row:
        """The task's own labels, which every move carries."""
        return {}

    @abstractmethod
    def arrange(self, rng: np.random.Generator) -> Row:
        """Settle what happens in each trial, and return what the design keeps of that."""

    @abstractmethod
    def view(self, place: Place) -> Row:
        """All that a browser is sent of the drawing. It holds no ink that is covered."""

    def allowed(self, place: Place) -> list[int]:
        """The regions that the participant may uncover now."""
        return []

    @abstractmethod
    def guessed_at(self, place: Place) -> tuple[int, Row]:
        """For a guess here: the number of the eyes' best word, and what its line says of the view.

        Raises:
            RefusedError: If the participant may not guess yet.
        """

    def ending(self, guesses: Sequence[Row]) -> Row:
        """What a participant who has finished is told, beside their completion code."""
        return {}

    def lobby(self) -> Row:
        """What anybody may know before they start."""
        return {
            "words": self.materials.deck.words,
            "notice": self.materials.notice,
            "study": self.identity,
            "shown": self.shown,
            "trials": self.plan.trials,
            "instructions": self.plan.instructions,
            "consent": self.plan.consent,
            "code_key": self.plan.code_key,
        }

    def _keep_design(self, path: Path) -> None:
        """A design may change until the first participant has begun."""
        texts = {"instructions": self.plan.instructions, "consent": self.plan.consent}
        if path.exists() and any(self.participants_folder.glob("*.json")):
            saved = read_json(path)
            asked = {"task": None} | self.design | texts  # the board game's design names no task
            if changed := [key for key, value in asked.items() if saved.get(key) != value]:
                raise PixoError(
                    f"the study {self.plan.name} has begun, and differs from this one in its {', '.join(changed)}. "
                    f"Start it as {path} records it, or choose another --name."
                )
        else:
            write_json(path, self.design | texts)
