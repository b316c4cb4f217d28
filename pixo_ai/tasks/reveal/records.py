"""The record of one drawing: JSON Lines with a start, each region that was uncovered, and the guess."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import write_atomically
from pixo_ai.drawings.patterns import restore_pattern
from pixo_ai.tasks.reveal.rules import REVEAL, RevealRules

FORMAT = 1


class Line(BaseModel):
    model_config = ConfigDict(strict=True)


class Start(Line):
    event: Literal["start"] = "start"
    format: int = FORMAT
    task: str = REVEAL
    agent: str
    pattern: str | list[list[int]]
    cost: float
    budget: int | None
    split: str
    word: str
    drawing: str


class Uncover(Line):
    event: Literal["uncover"] = "uncover"
    region: int


class Guess(Line):
    event: Literal["guess"] = "guess"
    word: str
    correct: bool
    named_by: Literal["agent", "eyes"]


Kind = TypeVar("Kind", bound=Line)


class Episode(NamedTuple):
    """A record that keeps the rules."""

    path: Path
    rules: RevealRules
    start: Start
    views: list[int]  # before each decision
    guess: Guess

    @property
    def lines(self) -> range:
        return range(1, len(self.views) + 2)

    @property
    def is_finished(self) -> bool:
        return True


def write_record(path: Path, start: Start, looks: Sequence[Uncover], guess: Guess) -> None:
    write_atomically(path, "".join(line.model_dump_json() + "\n" for line in (start, *looks, guess)))


def is_episode(lines: Sequence[Any]) -> bool:
    """Whether a record is of this task."""
    return isinstance(lines[0], dict) and lines[0].get("task") == REVEAL


def _parsed(kind: type[Kind], line: Any) -> Kind:
    try:
        return kind.model_validate(line)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f'"{fault["loc"][0]}"' if fault["loc"] else "the line"
        raise PixoError(f'the event "{kind.__name__.lower()}" is due here, and in {where}: {fault["msg"]}.') from None


def _rules_of(start: Start) -> RevealRules:
    try:
        pattern = restore_pattern(start.pattern)
    except (KeyError, ValueError, OverflowError):
        raise PixoError('"pattern" must be the name of one of ours, or a square of region numbers.') from None
    return RevealRules.of(pattern, start.cost, start.budget)


def _after(view: int, region: int, rules: RevealRules) -> int:
    pattern = rules.pattern
    if not 0 <= region < pattern.regions:
        raise PixoError(f"the regions run from 0 to {pattern.regions - 1}.")
    opened = view.bit_count()
    if view >> region & 1 or opened == rules.budget or (pattern.is_ordered and region != opened):
        raise PixoError(rules.why_illegal(view, region, pattern.regions))
    return view | 1 << region


def checked_episode(path: Path, numbers: Sequence[int], lines: Sequence[Any]) -> Episode:
    """An error names the first line that breaks a rule.

    Args:
        path: Of the record.
        numbers: Of its lines, in the file.
        lines: As JSON gives them.
    """
    place = 0
    try:
        if lines[0].get("format") != FORMAT:
            raise PixoError(f"this version reads records of format {FORMAT}. Upgrade pixo-ai.")
        start = _parsed(Start, lines[0])
        rules = _rules_of(start)
        views = [0]
        for place in range(1, len(lines) - 1):
            views.append(_after(views[-1], _parsed(Uncover, lines[place]).region, rules))
        place = len(lines) - 1
        guess = _parsed(Guess, lines[place])
        if rules.budget not in (None, len(views) - 1):
            raise PixoError(rules.why_illegal(views[-1], rules.guess, rules.guess + 1))
        if guess.correct != (guess.word == start.word):
            raise PixoError('a guess is "correct" exactly if it is the word of the first line.')
    except PixoError as error:
        raise PixoError(f"{path}, line {numbers[place]}: {error}") from None
    return Episode(path, rules, start, views, guess)
