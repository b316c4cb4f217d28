"""The people in a study: their links, their moves, and going on from the files after a restart."""

import json
import secrets
import threading
import time
from datetime import UTC, datetime

from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import write_atomically
from pixo_ai.core.run_folders import read_json, write_json
from pixo_ai.harness.results import Row
from pixo_ai.play.studies.files import is_look
from pixo_ai.play.studies.study import Place, Study
from pixo_ai.play.web.links import hash_of, new_name, new_token, unknown_link
from pixo_ai.play.web.refusals import DeadLinkError, FullError, RefusedError

MAX_PARTICIPANTS = 10_000
CODE_LETTERS = "ACDEFHJKMNPRTWXY3479"  # none that is easily taken for another
CODE_LENGTH = 8


class Participant:
    """One person. Each move is saved before its view is shown, so not even a restart takes one back."""

    def __init__(self, study: Study, name: str, completion_code: str, is_resumed: bool) -> None:
        self.study = study
        self.completion_code = completion_code
        self.path = study.answers_folder / f"{name}{study.format.suffix}"
        self.moves = study.format.read(self.path) if is_resumed and self.path.exists() else []
        self.lock = threading.Lock()
        # After a restart nobody knows for how long the present view has been on show.
        self.shown_since = None if is_resumed else time.monotonic()

    def view(self) -> Row:
        """All that their browser is sent."""
        with self.lock:
            moves = self.moves
        place = self._place(moves)
        trials = self.study.plan.trials
        view = {"version": len(moves), "trial": place.trial, "trials": trials, "over": place.trial >= trials}
        if not view["over"]:
            return view | self.study.view(place)
        guesses = [move for move in moves if not is_look(move)]
        return view | {"completion_code": self.completion_code} | self.study.ending(guesses)

    def answer(self, version: int, typed: str | None, region: int | None = None) -> None:
        """Save a move.

        Args:
            version: That of the view at which it was made.
            typed: The guess. With no text and no region, the move is a pass.
            region: The one to uncover, in place of a guess.
        """
        study = self.study
        with self.lock:
            place = self._place(self.moves)
            if version != len(self.moves) or place.trial >= study.plan.trials:
                raise RefusedError("That question has been answered already.")
            seconds = None if self.shown_since is None else round(time.monotonic() - self.shown_since, 2)
            move = {
                "format": 1,
                **study.labels,
                "trial": place.trial,
                "drawing": study.design["drawings"][place.trial],
                **(self._guess(place, typed) if region is None else self._look(place, region)),
                "seconds": seconds,
            }
            moves = [*self.moves, move]
            write_atomically(self.path, "".join(json.dumps(line) + "\n" for line in moves))
            self.moves = moves
            self.shown_since = time.monotonic()

    def _place(self, moves: list[Row]) -> Place:
        guesses = 0
        regions = []
        for move in moves:
            if is_look(move):
                regions.append(move["region"])
            else:
                guesses += 1
                regions = []
        trial, step = divmod(guesses, self.study.format.guesses_per_trial)
        return Place(trial, step, regions)

    def _look(self, place: Place, region: int) -> Row:
        if region not in self.study.allowed(place):
            raise RefusedError("That part cannot be uncovered now.")
        return {"region": region}

    def _guess(self, place: Place, typed: str | None) -> Row:
        deck = self.study.materials.deck
        eyes_word, seen = self.study.guessed_at(place)
        word = deck.words[deck.word[self.study.drawings[place.trial]]]
        guess = None if typed is None else self._word_meant(typed)
        return {
            "word": word,
            **seen,
            "typed": typed and typed.encode(errors="replace").decode(),
            "guess": guess,
            "correct": guess == word,
            "eyes_guess": deck.words[eyes_word],
            "eyes_correct": deck.words[eyes_word] == word,
        }

    def _word_meant(self, typed: str) -> str:
        vocabulary = self.study.materials.vocabulary
        number = vocabulary.find(typed)
        if number is None:
            raise RefusedError(f"That is not one of the study's words. {vocabulary.advice(typed)}")
        return vocabulary.words[number]


class Participants:
    """Everybody who has begun a study, also before a restart."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.lock = threading.Lock()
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
        token = token or new_token()
        code = (code or "").strip() or None
        plan = self.study.plan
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
            write_atomically(self.study.answers_folder / f"{name}{self.study.format.suffix}", "")
            write_json(self.study.participants_folder / f"{name}.json", saved)
            self._admit(name, saved)
        return token

    def find(self, token: str) -> Participant:
        """The participant whom a link belongs to."""
        if hash_of(token) in self.people:
            return self.people[hash_of(token)]
        if hash_of(token) in self.strangers:
            raise DeadLinkError(
                "This link belongs to another study than the one that is running. Ask the experimenter."
            )
        raise unknown_link(token, "study")

    def _admit(self, name: str, saved: Row, is_resumed: bool = False) -> None:
        self.people[saved["link_hash"]] = Participant(self.study, name, saved["completion_code"], is_resumed)
        if saved["code"]:
            self.codes.add(saved["code"])
