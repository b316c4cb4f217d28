"""What an agent is given in the task of one drawing."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pixo_ai.tasks.reveal.layout import Slices, size_of
from pixo_ai.tasks.reveal.library import TrainingSet
from pixo_ai.tasks.reveal.narrator import RevealNarrator
from pixo_ai.tasks.reveal.rules import REVEAL, RevealRules, RevealSenses
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.viewers import Viewer


@dataclass(frozen=True)
class RevealBriefing:
    """What an agent may know before play.

    Args:
        rules: The `pattern`, the `costs` and the `budget`, and the number of the action that is a `guess`.
        senses: How it sees and guesses.
        words: The vocabulary in play, in the order of the word actions.
        slices: Where each part of an observation lies.
        training: The drawings that it may be fitted on.
        capacity: Every number in `Decisions.games` is below this.
        hidden: The drawings in play, under any view, for a privileged agent only.
    """

    task: ClassVar[str] = REVEAL
    only_appends: ClassVar[bool] = True
    optional_actions: ClassVar[int] = 0
    rules: RevealRules
    senses: RevealSenses
    words: tuple[str, ...]
    slices: Slices
    training: TrainingSet
    capacity: int = 0
    hidden: Viewer | None = None

    @classmethod
    def of(cls, setup: RevealSetup, capacity: int = 0, hidden: Viewer | None = None) -> "RevealBriefing":
        return cls(setup.rules, setup.senses, setup.viewer.words, dict(setup.slices), setup.training, capacity, hidden)

    @property
    def rules_text(self) -> str:
        """The rules in play and how it sees, in words. A player who names words gets their list too."""
        return RevealNarrator(self.rules, self.senses, self.words, self.slices).rules_text

    @property
    def sizes(self) -> tuple[int, int]:
        """The length of its observation vector, and the number of its actions."""
        words = len(self.words) if self.senses.guess == "words" else 0
        return size_of(self.slices), self.rules.guess + 1 + words

    @property
    def train_deck(self) -> Any:
        """`play_train` as its eyes see it, true words included. It is loaded when it is asked for."""
        return self.training.viewer().deck
