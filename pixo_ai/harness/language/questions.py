"""A decision in words and pictures, and the action that an answer to it means."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.pictures import picture_of
from pixo_ai.drawings.words import word_key
from pixo_ai.harness.language.vocabulary import Vocabulary

UNREADABLE, ILLEGAL = "unreadable", "illegal"
ANSWER_MARK = re.compile(r"\banswer ?:", re.IGNORECASE)
ANSWER_IS = re.compile(r"^(the|my) (final )?answer is:? ", re.IGNORECASE)
MARKUP = re.compile(r"[*`]")
REMARK = re.compile(r"[:(].*")
BEFORE_A_WORD = re.compile(r"^(guess|say):? ", re.IGNORECASE)
FILLERS = frozenset(("a", "the", "at", "of", "box", "door", "region"))  # "guess at the red box" is "guess red"
LONGEST_ANSWER = 300

vocabulary_of = lru_cache(8)(Vocabulary)


class Reading(NamedTuple):
    """An answer's `action`, or else its `fault`, which is `unreadable` or `illegal`, and `advice` for another try."""

    action: int | None
    fault: str | None = None
    advice: str = ""


@dataclass(frozen=True)
class Question:
    """One decision in words and pictures. `decisions.questions()` gives one for each.

    Args:
        situation: All that the seat knows, and what it must decide.
        options: The legal actions, by the names that an answer gives them. Words are not among them.
        pictures: The sheets that the seat sees, each as a caption and an array.
        words: The vocabulary, if the seat names words.
        first_word: The action that says the first of them, if a word may be said now.
        other_options: The names of options that are not legal now. Such an answer is illegal, and not unreadable.
        passing: The action that passes, if that is legal.
    """

    situation: str
    options: Mapping[str, int] = field(default_factory=dict)
    pictures: Sequence[tuple[str, np.ndarray]] = ()
    words: Sequence[str] = ()
    first_word: int | None = None
    other_options: Collection[str] = ()
    passing: int | None = None

    @property
    def text(self) -> str:
        """The situation, and then the answers that it takes."""
        return f"{self.situation}\n{self._choices()}"

    def content(self) -> str | list[dict[str, Any]]:
        """Its captions, pictures and text, as the content of a message in OpenAI's protocol."""
        if not self.pictures:
            return self.text
        parts: list[dict[str, Any]] = []
        for caption, sheet in self.pictures:
            parts.append({"type": "text", "text": caption})
            parts.append({"type": "image_url", "image_url": {"url": picture_of(sheet)}})
        return [*parts, {"type": "text", "text": self.text}]

    def read(self, reply: str) -> Reading:
        """What a reply means: its `action`, or else None, a `fault`, and `advice` for another try.

        The answer is what follows the reply's last "Answer:", or else its last line. A word is read as the browser
        reads a person's, so it may have an article, be a plural or be a common other name.

        Args:
            reply: All that was said.
        """
        answer = answer_in(reply)
        for name, action in self.options.items():
            if _terms(name) == _terms(answer):
                return Reading(action)
        word = self._word_in(answer)
        if word is not None and self.first_word is not None:
            return Reading(self.first_word + word)
        if (meant := self._option_meant(answer)) is not None:
            return Reading(meant)
        if word is not None or _terms(answer) in map(_terms, self.other_options):
            return Reading(None, ILLEGAL, f"That is not allowed now. {self._choices()}")
        advice = f"That answer could not be read. {self._choices()}"
        if self.first_word is not None:
            advice += " " + vocabulary_of(tuple(self.words)).advice(BEFORE_A_WORD.sub("", answer))
        return Reading(None, UNREADABLE, advice)

    def _option_meant(self, answer: str) -> int | None:
        """By its end alone, as "2" for "uncover 2", or with a remark after it. One that fits two options fails."""
        terms = _terms(answer)
        before_remark = _terms(REMARK.sub("", answer))
        meant = [
            action
            for name, action in self.options.items()
            if len(_terms(name)) > 1 and (_terms(name)[-len(terms) :] == terms or _terms(name) == before_remark)
        ]
        return meant[0] if len(meant) == 1 else None

    def _word_in(self, answer: str) -> int | None:
        if not self.words:
            return None
        vocabulary = vocabulary_of(tuple(self.words))
        word = vocabulary.find(answer)
        return vocabulary.find(BEFORE_A_WORD.sub("", answer)) if word is None else word

    def _choices(self) -> str:
        choices = []
        if self.options:
            choices.append("one of these options: " + ", ".join(f'"{name}"' for name in self.options))
        if self.first_word is not None:
            choices.append("your guess, which must be a word of the list")
        return f"Answer with {', or with '.join(choices)}."


def answer_in(reply: str) -> str:
    """Without the thoughts and the reasons that came before it."""
    aloud = reply.rpartition("</think>")[2].partition("<think>")[0]
    *reasons, rest = ANSWER_MARK.split(MARKUP.sub("", aloud))
    lines = rest.strip().splitlines() or [""]
    answer = lines[0] if reasons else lines[-1]
    return ANSWER_IS.sub("", answer.strip()).strip("\"'")[:LONGEST_ANSWER]


@lru_cache(1024)
def _terms(name: str) -> tuple[str, ...]:
    return tuple(term for term in re.findall(r"\w+", word_key(name)) if term not in FILLERS)


def legal_options(named: Iterable[tuple[str, int]], mask: np.ndarray) -> dict[str, int]:
    """Those of some names and actions that a mask allows."""
    return {name: int(action) for name, action in named if mask[action]}


def listed_words(words: Sequence[str]) -> str:
    return f"The list of words has {len(words)}: {', '.join(words)}."


def chances_of(words: Sequence[str], candidates: np.ndarray | None, belief: np.ndarray) -> str:
    """A classifier's highest probabilities, with their words if the seat is shown those."""
    if candidates is None:
        return ", ".join(f"{chance:.1%}" for chance in belief)
    best = zip(candidates.astype(int), belief, strict=True)
    return ", ".join(f"{words[word]} {chance:.1%}" for word, chance in best if word >= 0)


class Narrator:
    """Puts a task's rules and decisions into words. Set one as the `narrator` of your episodes, and `chat` can play.

    It is given only what an agent is given, so its text can hold nothing that is hidden.
    """

    @property
    def rules_text(self) -> str:
        """The rules in play, for a reader who has never met the task."""
        raise NotImplementedError("a narrator needs a rules_text")

    def question(self, decisions: Any, row: int) -> Question:
        """One decision, as a question.

        Args:
            decisions: As an agent is given them.
            row: Which one.
        """
        raise NotImplementedError("a narrator needs a question(decisions, row) method")


def check_narrator(narrator: Narrator | None) -> Narrator:
    if narrator is None:
        raise PixoError(
            "this task cannot be put into words. Give its episodes a narrator, as docs/language_models.md shows."
        )
    return narrator
