"""What an agent at the board is given."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pixo_ai.eyes.deck import Deck
from pixo_ai.harness.agents import TaskDecisions
from pixo_ai.tasks.board.agents.narrator import BoardNarrator
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOORS
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.setup import Senses, Setup

BOARD = "board"


@dataclass(frozen=True)
class Briefing:
    """What an agent may know before play.

    Args:
        rules: The rules in play.
        senses: How its seat sees and guesses.
        words: The vocabulary in play, in the order of the word actions.
        train_deck: `play_train` as its eyes see it, true words included, to fit on. A belief is a fingerprint of its
            drawing, so in a game on `play_train` an agent could look the hidden words up. Results there say so.
        capacity: Every number in `Decisions.games` is below this.
    """

    task: ClassVar[str] = BOARD
    only_appends: ClassVar[bool] = True
    rules: Rules
    senses: Senses
    words: tuple[str, ...]
    train_deck: Deck
    capacity: int

    @property
    def narrator(self) -> BoardNarrator:
        return BoardNarrator(self.rules, self.senses, self.words)

    @property
    def rules_text(self) -> str:
        """The rules in play and how its seat sees, in words. A seat that names words gets their list too."""
        return self.narrator.rules_text

    @property
    def sizes(self) -> tuple[int, int]:
        """The length of its seat's observation vector, and the number of its actions."""
        layout = self.senses.layout(len(self.words), self.rules.free_doors)
        return layout.size, layout.actions

    @property
    def optional_actions(self) -> int:
        """How many of the last actions an agent can do without: the free doors, if there are any."""
        return FREE_DOORS if self.rules.free_doors else 0

    @property
    def first_free_door(self) -> int | None:
        """Add `4 * box + door` to it for the action that moves that door. It is None where the die chooses."""
        return self.senses.layout(len(self.words)).first_free_door if self.rules.free_doors else None


def briefing_for(setup: Setup, senses: Senses, capacity: int = 0) -> Briefing:
    return Briefing(setup.rules, senses, setup.words, setup.train_deck_of(senses), capacity)


class Decisions(TaskDecisions):
    """A batch of choices at the board, a row for each. `decisions["belief"]` is a named slice of the observations.

    Args:
        observation: What each seat sees.
        mask: Which actions are legal.
        games: One number for each seat of each game, to keep state under.
        new_game: Whether this is that seat's first decision of a game, so that its state must be cleared.
        streams: A random integer for each decision, the same in any batch and process.
        sheets: The covered sheets, for a seat that sees pixels.
        state: The engine's records, for a privileged agent only.
        slices: Where each named part of an observation lies, in other tasks. The board's are those of `named`.
        seats: The seat that decides.
        narrator: What puts these decisions into words.
        transcripts: What `keep` has been given, by the rows of the whole batch.
        first_row: Where these decisions begin in that batch.
    """

    def __getitem__(self, name: str) -> np.ndarray:
        return named(self.observation, name)

    def with_best_words(self, actions: np.ndarray) -> np.ndarray:
        """Where a word is due, which takes guess="words", say the one that the eyes like best.

        Where a draft is due and none has been chosen, take the first, which is the drawing that was dealt.

        Args:
            actions: An action for each decision. It is changed in place, and returned.
        """
        if self.mask.shape[1] > CHOICES:
            if len(due := np.flatnonzero(self["phase"][:, Phase.WORD])):
                actions[due] = CHOICES + self["candidates"][due, self["focus"][due].argmax(1), 0]
            undecided = np.flatnonzero((actions < CHOICES) & ~self.mask[:, :CHOICES].any(1))
            actions[undecided] = self.mask[undecided].argmax(1)
        return actions
