"""What an agent is given in the task of one drawing. It is the board game's protocol, with this task's slices."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from pixo_ai.core.chance import Purpose
from pixo_ai.core.errors import check_choice
from pixo_ai.harness.agents import Decisions
from pixo_ai.tasks.reveal.episodes import Episodes
from pixo_ai.tasks.reveal.layout import Slices, size_of
from pixo_ai.tasks.reveal.library import TrainingSet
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
    def sizes(self) -> tuple[int, int]:
        """The length of its observation vector, and the number of its actions."""
        words = len(self.words) if self.senses.guess == "words" else 0
        return size_of(self.slices), self.rules.guess + 1 + words

    @property
    def train_deck(self) -> Any:
        """`play_train` as its eyes see it, true words included. It is loaded when it is asked for."""
        return self.training.viewer().deck


@dataclass
class RevealDecisions(Decisions):
    """`decisions["open"]`, `"belief"`, `"rest"`, `"candidates"`, `"cost"` and `"features"` have a row for each."""

    slices: Slices = field(default_factory=dict)

    @classmethod
    def of(cls, episodes: Episodes, rows: np.ndarray, is_privileged: bool = False) -> "RevealDecisions":
        shown, state = episodes.show(rows), episodes.state[rows]
        return cls(
            observation=shown.observation,
            mask=shown.mask,
            games=rows.copy(),
            new_game=state["opened"] == 0,
            streams=episodes.streams(rows, Purpose.AGENT),
            sheets=shown.sheets,
            state=state if is_privileged else None,
            slices=dict(episodes.setup.slices),
        )

    def __getitem__(self, name: str) -> np.ndarray:
        return self.observation[:, self.slices[check_choice("slice of the observation", name, self.slices)]]

    def with_best_words(self, actions: np.ndarray) -> np.ndarray:
        """As they are, since saying the best word is always an action of its own here."""
        return actions
