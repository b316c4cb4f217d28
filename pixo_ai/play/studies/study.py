"""A study's design: which drawings everybody sees, through which doors, and where it is all kept."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.run_folders import read_json, write_json
from pixo_ai.drawings.doors import DOORS
from pixo_ai.play.studies.files import PARTICIPANTS
from pixo_ai.play.table.materials import Materials

NAME = re.compile(r"\w[\w-]{0,63}")
MAX_TEXT = 100_000
NOT_PLAIN_TEXT = re.compile(r"^(\{\\rtf|%PDF)|[\x00-\x08]")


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
            if text is not None and NOT_PLAIN_TEXT.search(text):
                raise PixoError(f"the file of {flag} is not plain text. In its own program, save it as a .txt file.")
            if text is not None and not 0 < len(text.strip()) <= MAX_TEXT:
                raise PixoError(f"the text of {flag} must have 1 to {MAX_TEXT:,} characters. Check the file.")

    def folder_in(self, out: Path) -> Path:
        return out / "studies" / self.name if self.name else out


class Study:
    """Everybody gets the same drawings, whose doors open one at a time in the same order."""

    def __init__(self, materials: Any, plan: StudyPlan, out: Path) -> None:
        deck = materials.deck
        if plan.trials > len(deck):
            raise PixoError(
                f"--trials is {plan.trials}, but the {materials.split} split of {materials.source.name} has only "
                f"{len(deck)} drawings. Ask for fewer trials, or give more data."
            )
        self.materials: Materials = materials
        self.plan = plan
        rng = np.random.default_rng(plan.seed)
        self.drawings: list[int] = rng.permutation(len(deck))[: plan.trials].tolist()
        # What every answer says of its study, so that no report pools it with another's.
        self.labels = {
            "study": plan.name,
            "eyes": deck.about["eyes"],
            "vocabulary": fingerprint(sorted(deck.words)),
            "data": deck.about["data"],
            "seed": plan.seed,
            "trials": plan.trials,
            **self._terms(),
        }
        shown = {"drawings": [deck.ids[drawing] for drawing in self.drawings], **self._arrange(rng)}
        self.design: dict[str, Any] = self.labels | {"words": list(deck.words)} | shown
        self.identity = fingerprint(self.design)
        self.shown = fingerprint(self.identity, plan.instructions, plan.consent)
        self.folder = plan.folder_in(out)
        self.answers_folder = self.folder / ("answers" if plan.name else "studies")
        self.participants_folder = self.folder / PARTICIPANTS
        if plan.name:
            self._keep_design(self.folder / "study.json")

    def _terms(self) -> dict[str, Any]:
        """What sets another task's study apart."""
        return {}

    def _arrange(self, rng: np.random.Generator) -> dict[str, Any]:
        """Settle what happens in each trial, and return what the design keeps of that."""
        self.views: list[list[int]] = [np.cumsum(1 << rng.permutation(DOORS)).tolist() for _ in self.drawings]
        return {"doors": self.views}

    def lobby(self) -> dict[str, Any]:
        """What anybody may know before they start."""
        texts = {key: getattr(self.plan, key) for key in ("trials", "instructions", "consent", "code_key")}
        hashes = {"study": self.identity, "shown": self.shown}
        return {"words": self.materials.deck.words, "notice": self.materials.notice, **hashes, **texts}

    def _keep_design(self, path: Path) -> None:
        """A design may change until the first participant has begun."""
        texts = {key: value for key, value in asdict(self.plan).items() if key in ("instructions", "consent")}
        if path.exists() and any(self.participants_folder.glob("*.json")):
            saved = read_json(path)
            asked = {"task": None} | self.design | texts
            if changed := [key for key, value in asked.items() if saved.get(key) != value]:
                raise PixoError(
                    f"the study {self.plan.name} has begun, and differs from this one in its {', '.join(changed)}. "
                    f"Start it as {path} records it, or choose another --name."
                )
        else:
            write_json(path, self.design | texts)
