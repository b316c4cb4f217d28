"""What an agent is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from pixo_ai.core.chance import SEED_BITS
from pixo_ai.core.compiled import compiled
from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.harness.language.questions import Narrator, Question, check_narrator
from pixo_ai.harness.language.transcripts import Transcript

Slices = Mapping[str, slice]


class AgentError(PixoError):
    """An agent raised, or played an illegal action."""


@dataclass(frozen=True)
class TaskBriefing:
    """What an agent may know before it plays a task of your own.

    Args:
        task: The task's name.
        sizes: The length of an observation vector, and the number of actions.
        options: The task's options, by their names.
        slices: Where each named part of an observation lies.
        capacity: Every number in `Decisions.games` is below this.
        narrator: What puts the task into words, if it has one.
    """

    only_appends: ClassVar[bool] = False  # whether more slices and actions leave the first ones as they were
    optional_actions: ClassVar[int] = 0  # how many of the last actions an agent can do without
    task: str
    sizes: tuple[int, int]
    options: Mapping[str, Any]
    slices: Slices
    capacity: int = 0
    narrator: Narrator | None = field(default=None, compare=False)

    @property
    def rules_text(self) -> str:
        """The rules in play, in words."""
        return check_narrator(self.narrator).rules_text


@dataclass
class TaskDecisions:
    """A batch of choices to make, a row for each. `decisions[name]` is a named slice of the observations.

    Args:
        observation: What each seat sees.
        mask: Which actions are legal.
        games: One number for each seat of each game, to keep state under.
        new_game: Whether this is that seat's first decision of a game, so that its state must be cleared.
        streams: A random integer for each decision, the same in any batch and process.
        sheets: The covered sheets, for a seat that sees pixels.
        state: What is hidden, for a privileged agent only.
        slices: Where each named part of an observation lies.
        seats: The seat that decides, at the board.
        narrator: What puts these decisions into words.
        transcripts: What `keep` has been given, by the rows of the whole batch.
        first_row: Where these decisions begin in that batch.
    """

    observation: np.ndarray
    mask: np.ndarray
    games: np.ndarray
    new_game: np.ndarray
    streams: np.ndarray
    sheets: np.ndarray | None = None
    state: np.ndarray | None = None
    slices: Slices = field(default_factory=dict)
    seats: np.ndarray | None = None
    narrator: Narrator | None = None
    transcripts: dict[int, Transcript] = field(default_factory=dict)
    first_row: int = 0

    def __len__(self) -> int:
        return len(self.games)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.observation[:, self.slices[check_choice("slice of the observation", name, self.slices)]]

    def alone(self, row: int) -> Self:
        """One of the decisions, as that of game 0 in a batch of its own.

        Args:
            row: Which one.
        """
        columns = {name: column[row : row + 1] for name, column in vars(self).items() if isinstance(column, np.ndarray)}
        alone: dict[str, Any] = columns | {"games": np.zeros_like(columns["games"])}
        return replace(self, **alone, first_row=self.first_row + row)

    def text(self) -> list[str]:
        """Each decision in words: all that its seat may know, and what it may answer. Pictures are in `questions`."""
        return [question.text for question in self.questions()]

    def questions(self) -> list[Question]:
        """Each decision with its text, its pictures, and the reading of an answer."""
        narrator = check_narrator(self.narrator)
        return [narrator.question(self, row) for row in range(len(self))]

    def keep(self, row: int, transcript: Transcript) -> None:
        """Have a comparison count what was said at a decision, save it, and show it in the replay.

        Args:
            row: Which decision.
            transcript: Its messages, tokens and faults.
        """
        self.transcripts[self.first_row + check_integer("the row of a transcript", row, 0, len(self) - 1)] = transcript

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
        """The actions as they are. A task in which a guess takes a second decision fills that in here.

        Args:
            actions: An action for each decision.
        """
        return actions


def draw(weights: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """An index for each row of weights, by a number in [0, 1)."""
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    return (totals > (uniform * totals[:, -1])[:, None]).argmax(1)


@compiled
def pick_legal(masks: np.ndarray, streams: np.ndarray, listed: np.ndarray, actions: np.ndarray) -> None:
    for index in range(len(actions)):
        mask, legal = masks[index], np.uint64(0)
        for action in range(len(mask)):
            listed[legal] = action  # and kept only if it is legal, since the CPU could not predict a branch
            legal += np.uint64(mask[action])
        actions[index] = listed[streams[index] % np.int64(legal)] if legal else 0


def random_legal(masks: np.ndarray, streams: np.ndarray) -> np.ndarray:
    """A legal action for each row, by its random integer. It is quicker than `draw`."""
    actions = np.empty(len(masks), np.int64)
    listed = np.empty(masks.shape[1], np.int64)
    pick_legal(np.ascontiguousarray(masks).view(np.bool_), np.ascontiguousarray(streams), listed, actions)
    return actions


class Agent:
    """The base of agents, for any task. Any object with an `act` method will do as well.

    Attributes:
        needs: The settings that its seat must have: any of `eyes`, `memory`, `guess`, `observe` and `sheet_size`.
        reads_beliefs: Whether it cannot play without eyes. Where the seats have `eyes=none`, it keeps the default ones.
        privileged: Whether it is given the full state. Every result says so.
        keeps_games_apart: A promise that nothing which it keeps from one game bears on another. A comparison then
            plays the object itself, in whole batches, and not copies of it. A subclass does not inherit the promise.
        costly: Whether each decision is a paid call. A comparison then says beforehand how many it expects, plays the
            agent in its own process, records its games, and leaves out curves and held-out matches unless asked.
    """

    needs: Mapping[str, Any] = MappingProxyType({})
    costly = False
    reads_beliefs = False
    privileged = False
    keeps_games_apart = False

    def prepare(self, briefing: Any) -> None:
        """Called before play: in a comparison, once for each match or cost, and for each kind of seat.

        Args:
            briefing: What it may know beforehand, such as the rules, the words, and drawings to fit on.
        """

    def act(self, decisions: Any) -> np.ndarray:
        """Return one legal action for each decision.

        Args:
            decisions: The observations and masks of a batch of games.
        """
        raise NotImplementedError("an agent needs an act(decisions) method")


class RandomAgent(Agent):
    """Any legal action, each as likely as another."""

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        return decisions.sample(decisions.mask)
