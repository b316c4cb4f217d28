"""The people in a study: their links, their answers, and going on from the files after a restart."""

import json
import secrets
import threading
import time
from datetime import UTC, datetime
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import write_atomically
from pixo_ai.core.run_folders import read_json, write_json
from pixo_ai.drawings.doors import DOORS
from pixo_ai.play.studies.files import STUDY_SUFFIX, read_trials
from pixo_ai.play.studies.study import Study
from pixo_ai.play.web.links import hash_of, new_name, new_token, unknown_link
from pixo_ai.play.web.refusals import DeadLinkError, FullError, RefusedError

MAX_PARTICIPANTS = 10_000
CODE_LETTERS, CODE_LENGTH = "ACDEFHJKMNPRTWXY3479", 8  # none that is easily taken for another


class Participant:
    """One person, who guesses after each door and is told no answer."""

    suffix, read = STUDY_SUFFIX, staticmethod(read_trials)

    def __init__(self, study: Study, name: str, completion_code: str, is_resumed: bool = False) -> None:
        self.study, self.completion_code = study, completion_code
        self.path = study.answers_folder / f"{name}{self.suffix}"
        self.answers = self.read(self.path) if is_resumed and self.path.exists() else []
        self.lock = threading.Lock()
        # After a restart nobody knows for how long the present view has been on show.
        self.shown = None if is_resumed else time.monotonic()

    @property
    def is_over(self) -> bool:
        return len(self.answers) >= DOORS * self.study.plan.trials

    def view(self) -> dict[str, Any]:
        with self.lock:
            version, is_over = len(self.answers), self.is_over
        study, (trial, step) = self.study, divmod(version, DOORS)
        view: dict[str, Any] = {"version": version, "trial": trial, "trials": study.plan.trials, "over": is_over}
        if is_over:
            return view | {"completion_code": self.completion_code}
        pictures, doors = study.materials.pictures(study.drawings[trial]), study.views[trial][step]
        return view | {"pictures": [picture if doors >> door & 1 else None for door, picture in enumerate(pictures)]}

    def answer(self, version: int, typed: str | None, region: int | None = None) -> None:
        """Save a guess at the view of this version, or in the other task a region to uncover. No text is a pass."""
        with self.lock:
            if version != len(self.answers) or self.is_over:
                raise RefusedError("That question has been answered already.")
            answers = [*self.answers, self._line_for(version, typed, region)]
            write_atomically(self.path, "".join(json.dumps(line) + "\n" for line in answers))
            self.answers, self.shown = answers, time.monotonic()

    def _seconds(self) -> float | None:
        return None if self.shown is None else round(time.monotonic() - self.shown, 2)

    def _guess_of(self, typed: str | None) -> str | None:
        vocabulary = self.study.materials.vocabulary
        number = None if typed is None else vocabulary.find(typed)
        if typed is not None and number is None:
            raise RefusedError(f"That is not one of the study's words. {vocabulary.advice(typed)}")
        return None if number is None else self.study.materials.deck.words[number]

    def _line_for(self, version: int, typed: str | None, region: int | None) -> dict[str, Any]:
        deck, (trial, step) = self.study.materials.deck, divmod(version, DOORS)
        drawing, doors = self.study.drawings[trial], self.study.views[trial][step]
        word, guess = deck.words[deck.word[drawing]], self._guess_of(typed)
        eyes_guess = deck.words[deck.top_words[drawing, doors, 0]]
        return {
            "format": 1,
            **self.study.labels,
            "trial": trial,
            "drawing": deck.ids[drawing],
            "word": word,
            "doors": doors,
            "typed": typed and typed.encode(errors="replace").decode(),
            "guess": guess,
            "correct": guess == word,
            "eyes_guess": eyes_guess,
            "eyes_correct": eyes_guess == word,
            "seconds": self._seconds(),
        }


class Participants:
    def __init__(self, study: Study, kind: type[Participant] = Participant) -> None:
        self.study, self.kind, self.lock = study, kind, threading.Lock()
        self.people: dict[str, Participant] = {}  # by the hash of their link
        self.codes: set[str] = set()
        self.strangers: set[str] = set()  # the hashes of links to other studies in the same folder
        for path in sorted(study.participants_folder.glob("*.json")):
            saved = read_json(path)
            try:
                if saved["design"] == study.design:
                    self._admit(path.stem, saved, is_resumed=True)
                else:
                    self.strangers.add(saved["link_hash"])
            except KeyError as error:
                raise PixoError(f"{path} has no {error}. Put the saved file back, or remove it.") from None

    def enrol(self, token: str | None, code: str | None, has_agreed: bool, shown: str | None = None) -> str:
        """The token of a new participant. One who comes again with their own token stays the same participant.

        Args:
            token: One that their browser drew.
            code: From their link.
            has_agreed: To the consent text on their page.
            shown: The hash of what their page showed, which may date from before a restart.
        """
        token, code, plan = token or new_token(), (code or "").strip() or None, self.study.plan
        with self.lock:
            if hash_of(token) in self.people:
                return token
            if plan.consent and not has_agreed:
                raise RefusedError("Please read the consent text, and agree to it if you wish to take part.")
            if shown != self.study.shown and (shown or plan.consent):
                raise RefusedError("The study has changed since this page was opened. Please read it again.")
            if code in self.codes:
                raise RefusedError("Somebody has begun with this code. Go on in the browser in which you began.")
            if len(self.people) >= MAX_PARTICIPANTS:
                raise FullError(f"This study is full: it holds {MAX_PARTICIPANTS:,} participants at most.")
            own_code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            saved = {
                "link_hash": hash_of(token),
                "code": code,
                "completion_code": plan.completion_code or own_code,
                "began": datetime.now(UTC).isoformat(timespec="seconds"),
                "agreed_to": plan.consent,
                "instructions": plan.instructions,
                "given": plan.given,
                "design": self.study.design,
            }
            name = new_name()
            while (self.study.participants_folder / f"{name}.json").exists():
                name = new_name()
            # The file of answers is there from the start, since a report counts who began.
            write_atomically(self.study.answers_folder / f"{name}{self.kind.suffix}", "")
            write_json(self.study.participants_folder / f"{name}.json", saved)
            self._admit(name, saved)
        return token

    def find(self, token: str) -> Participant:
        if hash_of(token) in self.people:
            return self.people[hash_of(token)]
        if hash_of(token) in self.strangers:
            raise DeadLinkError(
                "This link belongs to another study than the one that is running. Ask the experimenter."
            )
        raise unknown_link(token, "study")

    def _admit(self, name: str, saved: dict[str, Any], is_resumed: bool = False) -> None:
        self.people[saved["link_hash"]] = self.kind(self.study, name, saved["completion_code"], is_resumed)
        if saved["code"]:
            self.codes.add(saved["code"])
