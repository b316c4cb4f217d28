"""A study's files: where they lie, and how a participant's moves are read.

A participant has a file of their enrolment, and one with a line for each move. A move is a guess or, in a task where
people choose what to see, a look at one more region.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pixo_ai.core.errors import PixoError
from pixo_ai.core.text import parse_json, read_text
from pixo_ai.harness.results import Row
from pixo_ai.play.defaults import Begun

PARTICIPANTS = "participants"
# Every move carries these of its study, so that no report pools it with another's.
LABELS = ("study", "eyes", "vocabulary", "data", "seed", "trials")


class Look(BaseModel):
    region: int


class Guess(BaseModel):
    """The keys that a report needs of a guess in any task. A line holds more."""

    drawing: str
    word: str
    correct: bool
    eyes_correct: bool


@dataclass(frozen=True)
class MoveFormat:
    """How one task's participants are stored.

    Args:
        suffix: How the names of their files of moves end.
        guess: What the line of a guess must hold.
        guesses_per_trial: How often they guess at one drawing.
        terms: The task's own labels, beside `LABELS`. Studies that differ in one are never pooled.
    """

    suffix: str
    guess: type[Guess]
    guesses_per_trial: int = 1
    terms: tuple[str, ...] = ()

    def read(self, path: Path) -> list[Row]:
        """A participant's moves, in their order."""
        lines = enumerate(read_text(path).splitlines(), 1)
        return [self._move(line, f"{path}, line {number}") for number, line in lines if line.strip()]

    def _move(self, line: str, place: str) -> Row:
        try:
            move = parse_json(line)
            (Look if is_look(move) else self.guess).model_validate(move, strict=True)
            return move
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'])) or 'the line'}: {first['msg']}"
        except (json.JSONDecodeError, PixoError, TypeError):
            cause = "it is not a JSON object"
        raise PixoError(f"{place}: this is no move of a study ({cause}). Mend or remove it.")


def is_look(move: Row) -> bool:
    return "region" in move


def study_folder(out: Path, name: str | None) -> Path:
    """Studies without a name share the server's folder."""
    return out / "studies" / name if name else out


def begun_study(out: Path, name: str | None, **alike: Any) -> Begun | None:
    """The study that a command goes on with, if anybody has started on it.

    Args:
        out: The server's folder.
        name: The study's. Without one, it is the latest that was begun alike.
        alike: What makes a start alike: `given`, and keys of the design such as `task` and `seed`.
    """
    unstated = {"task": "board", "given": alike.get("given")}
    for path in sorted((study_folder(out, name) / PARTICIPANTS).glob("*.json"), reverse=True):
        with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged file is for the study to report
            saved = parse_json(read_text(path))
            began = unstated | saved | saved["design"]
            if name or all(began.get(key) == value for key, value in alike.items()):
                return Begun(began["eyes"], list(began["drawings"]))
    return None
