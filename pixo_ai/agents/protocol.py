"""What an agent is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from pixo_ai.decks.deck import Deck
from pixo_ai.game.actions import CHOICES
from pixo_ai.game.chance import SEED_BITS
from pixo_ai.game.rules import Rules
from pixo_ai.game.state import Phase
from pixo_ai.table.layout import named
from pixo_ai.table.setup import Senses


@dataclass(frozen=True)
class Briefing:
    """What an agent may know before play. It never gets the deck in play: a belief is a fingerprint of its drawing."""

    rules: Rules
    senses: Senses
    words: tuple[str, ...]  # the vocabulary in play, in the order of the word actions
    train_deck: Deck  # `play_train`, as this agent's eyes see it
    capacity: int  # every number in `Decisions.games` is below this


@dataclass
class Decisions:
    """A batch of choices to make, a row for each. `decisions["belief"]` is a named slice of the observations."""

    observation: np.ndarray
    mask: np.ndarray
    games: np.ndarray  # one number for each seat of each game, to keep state under
    new_game: np.ndarray  # whether this is that seat's first decision of a game
    streams: np.ndarray  # a random integer for each decision, the same in any batch
    sheets: np.ndarray | None = None  # with observe="pixels"
    state: np.ndarray | None = None  # the engine's records, for a privileged agent only

    def __len__(self) -> int:
        return len(self.games)

    def __getitem__(self, name: str) -> np.ndarray:
        return named(self.observation, name)

    def uniform(self) -> np.ndarray:
        """A number in [0, 1) for each decision."""
        return self.streams / 2**SEED_BITS

    def sample(self, weights: np.ndarray) -> np.ndarray:
        """An action for each decision, with chances in proportion to `weights`."""
        return draw(weights, self.uniform())

    def with_best_words(self, actions: np.ndarray) -> np.ndarray:
        """Where a word is due, which takes guess="words", say the one that the eyes like best."""
        if self.mask.shape[1] > CHOICES:
            due = np.flatnonzero(self["phase"][:, Phase.WORD])
            actions[due] = CHOICES + self["candidates"][due, self["focus"][due].argmax(1), 0]
        return actions


def draw(weights: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    return (totals > (uniform * totals[:, -1])[:, None]).argmax(1)


class Agent:
    needs: Mapping[str, str] = MappingProxyType({})  # any of eyes, memory, guess and observe
    privileged = False  # whether it is given the full state; every result says so

    def prepare(self, briefing: Briefing) -> None:
        """Called before play, and again before each new batch of games."""

    def act(self, decisions: Decisions) -> np.ndarray:
        """One legal action for each decision."""
        raise NotImplementedError("an agent needs an act(decisions) method")
