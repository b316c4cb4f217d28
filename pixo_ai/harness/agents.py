"""What an agent is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from pixo_ai.core.chance import SEED_BITS
from pixo_ai.eyes.deck import Deck
from pixo_ai.tasks.board.game.actions import CHOICES
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.setup import Senses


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

    task: ClassVar[str] = "board"
    rules: Rules
    senses: Senses
    words: tuple[str, ...]
    train_deck: Deck
    capacity: int

    @property
    def sizes(self) -> tuple[int, int]:
        """The length of its seat's observation vector, and the number of its actions."""
        layout = self.senses.layout(len(self.words))
        return layout.size, layout.actions


@dataclass
class Decisions:
    """A batch of choices to make, a row for each. `decisions["belief"]` is a named slice of the observations.

    Args:
        observation: What each seat sees.
        mask: Which actions are legal.
        games: One number for each seat of each game, to keep state under.
        new_game: Whether this is that seat's first decision of a game, so that its state must be cleared.
        streams: A random integer for each decision, the same in any batch and process.
        sheets: The covered sheets, for a seat that sees pixels.
        state: The engine's records, for a privileged agent only.
    """

    observation: np.ndarray
    mask: np.ndarray
    games: np.ndarray
    new_game: np.ndarray
    streams: np.ndarray
    sheets: np.ndarray | None = None
    state: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.games)

    def __getitem__(self, name: str) -> np.ndarray:
        return named(self.observation, name)

    def alone(self, row: int) -> "Decisions":
        """One of the decisions, as that of game 0 in a batch of its own.

        Args:
            row: Which one.
        """
        columns = {name: column[row : row + 1] for name, column in vars(self).items() if isinstance(column, np.ndarray)}
        return replace(self, **columns | {"games": np.zeros_like(columns["games"])})

    def as_gymnasium(self, rows: int | slice = slice(None)) -> np.ndarray | dict[str, np.ndarray]:
        """The observations as the Gymnasium environments give them: an array, or with pixels a dict.

        Args:
            rows: One decision, or some.
        """
        if self.sheets is None:
            return self.observation[rows]
        return {"observation": self.observation[rows], "sheets": self.sheets[rows]}

    def uniform(self) -> np.ndarray:
        """A number in [0, 1) for each decision."""
        return self.streams / 2**SEED_BITS

    def sample(self, weights: np.ndarray) -> np.ndarray:
        """An action for each decision, with chances in proportion to its weights.

        Args:
            weights: `[decisions, actions]`, none negative, and 0 for an illegal action.
        """
        return draw(weights, self.uniform())

    def with_best_words(self, actions: np.ndarray) -> np.ndarray:
        """Where a word is due, which takes guess="words", say the one that the eyes like best.

        Where a draft is due and none has been chosen, take the first, which is the drawing that was dealt.

        Args:
            actions: An action for each decision. It is changed in place, and returned.
        """
        if self.mask.shape[1] > CHOICES:
            due = np.flatnonzero(self["phase"][:, Phase.WORD])
            actions[due] = CHOICES + self["candidates"][due, self["focus"][due].argmax(1), 0]
            undecided = np.flatnonzero((actions < CHOICES) & ~self.mask[:, :CHOICES].any(1))
            actions[undecided] = self.mask[undecided].argmax(1)
        return actions


def draw(weights: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    return (totals > (uniform * totals[:, -1])[:, None]).argmax(1)


class Agent:
    """The base of agents, for both tasks. Any object with an `act` method will do as well.

    Attributes:
        needs: The settings that its seat must have: any of `eyes`, `memory`, `guess` and `observe`.
        privileged: Whether it is given the full state. Every result says so.
        keeps_games_apart: A promise that nothing which it keeps from one game bears on another. A comparison then
            plays the object itself, in whole batches, and not copies of it. A subclass does not inherit the promise.
    """

    needs: Mapping[str, str] = MappingProxyType({})
    privileged = False
    keeps_games_apart = False

    def prepare(self, briefing: Briefing) -> None:
        """Called before play: in a comparison, once for each match or cost, and for each kind of seat.

        Args:
            briefing: The rules, the words, and drawings to fit on.
        """

    def act(self, decisions: Decisions) -> np.ndarray:
        """Return one legal action for each decision.

        Args:
            decisions: The observations and masks of a batch of games.
        """
        raise NotImplementedError("an agent needs an act(decisions) method")
