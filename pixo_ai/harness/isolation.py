"""Keep an agent from carrying what it has seen from one game into another.

A belief is a fingerprint of its drawing, and drawings come again: at another cost, in another match, or in another game
of the same batch, since a deck is finite. An agent with a cache would know their words. So a user's agent never plays
itself. Each batch gets a copy, as it was after `prepare`, and if that copy changes as it plays, each seat of each game
gets its own. What no copy can part, such as a global variable, is tested by playing some games again.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from pixo_ai.core.errors import notify
from pixo_ai.core.intervals import mean_gap
from pixo_ai.core.snapshots import Snapshot, state_hash
from pixo_ai.harness.agents import AgentError, TaskDecisions
from pixo_ai.harness.casting import Casting
from pixo_ai.harness.players import Player

TRIAL_GAMES = 256  # that are played again, if state outside an agent has changed
SIGNIFICANCE = 0.001  # at which the results of an agent that plays at random count as changed
COPIES_BYTES = 2**28  # that the copies for single games may take together
PROMISE = "If nothing that it keeps from one game bears on another, give its class keeps_games_apart = True."


class Scored(Protocol):
    @property
    def scores(self) -> np.ndarray:
        """One for each row that was played."""


Played = TypeVar("Played", bound=Scored)


class CopyForEachGame:
    """An agent that asks a copy of another for each seat of each game."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.copies: dict[int, Any] = {}

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        actions = []
        for row, game in enumerate(decisions.games.tolist()):
            if game not in self.copies:
                self.copies[game] = self.snapshot.copy()
            actions.append(np.ravel(self.copies[game].act(decisions.alone(row))))
        return np.concatenate(actions)


class Prepared(NamedTuple):
    player: Player
    briefing: Any
    snapshot: Snapshot


class Lent(NamedTuple):
    """A copy that is playing a whole batch, and its state before that."""

    player: Player
    briefing: Any
    agent: Any
    content: bytes


class Isolation(Casting):
    """The agents of one match. An agent that keeps its games apart, as ours do, plays itself.

    Args:
        players: All who will play.
        capacity: For their briefings: enough for the largest batch.
        seats: Of a game. A row of a batch is that many games.
        has_repeats: Whether two rows of a batch may share a drawing. If not, a copy for each batch is enough.
    """

    def __init__(self, players: Sequence[Player], capacity: int, seats: int = 1, has_repeats: bool = True) -> None:
        super().__init__()
        self.copied = [player for player in players if not player.keeps_games_apart]
        self.capacity = capacity
        self.seats = seats
        self.has_repeats = has_repeats
        self.prepared: list[Prepared] = []
        self.lent: list[Lent] = []
        self.remembering: dict[Player, int] = {}  # the bytes of one copy of each
        self.is_on_trial = True
        self.states: dict[Player, str] = {}  # on trial: of what each shares with its copies, before they play
        self.suspects: set[Player] = set()

    def agent_for(self, player: Player, briefing: Any) -> Any:
        if player not in self.copied:
            return super().agent_for(player, briefing)
        snapshot = self._snapshot(player, briefing, 1 if player in self.remembering else self.capacity)
        if self.is_on_trial:
            self.states[player] = state_hash(player.agent)
        if player in self.remembering:
            return CopyForEachGame(snapshot)
        agent = snapshot.copy()
        if self.has_repeats:
            self.lent.append(Lent(player, briefing, agent, Snapshot(agent).content))
        return agent

    def _snapshot(self, player: Player, briefing: Any, capacity: int) -> Snapshot:
        """Of the agent, once it has been prepared. That happens once for each briefing."""
        briefing = replace(briefing, capacity=capacity)
        for known in self.prepared:
            if known.player is player and known.briefing == briefing:
                return known.snapshot
        self.prepare(player.name, player.agent, briefing)
        self.prepared.append(Prepared(player, briefing, Snapshot(player.agent, read_only=[briefing])))
        return self.prepared[-1].snapshot

    def play(self, play_rows: Callable[[slice], Played], rows: int) -> list[Played]:
        """What comes of some rows, in parts and in their order.

        Args:
            play_rows: Plays some of them as one batch, with agents from `agent_for`.
            rows: How many there are.
        """
        if not self.copied:
            return [self._batch(play_rows, slice(0, rows))]
        trial = range(min(TRIAL_GAMES // self.seats, rows))
        first = self._in_batches(play_rows, trial)
        self.is_on_trial = False
        rest = self._in_batches(play_rows, range(len(trial), rows))
        if self.suspects:
            replays = [self._in_batches(play_rows, trial) for _ in range(2)]
            if _have_changed(*map(_scores, (first, *replays))):
                raise _not_isolated(self.suspects)
            self.suspects.clear()
        return first + rest

    def _batch(self, play_rows: Callable[[slice], Played], rows: slice) -> Played:
        self.seated.clear()
        self.lent.clear()
        self.states.clear()
        outcomes = play_rows(rows)
        self.suspects |= {player for player, state in self.states.items() if state_hash(player.agent) != state}
        return outcomes

    def _in_batches(self, play_rows: Callable[[slice], Played], rows: range) -> list[Played]:
        """A batch in which a copy has changed does not count, and is played again."""
        played = []
        start = rows.start
        while start < rows.stop:
            size = max(COPIES_BYTES // max(sum(self.remembering.values()) * self.seats**2, 1), 1)
            stop = min(start + size, rows.stop)
            outcomes = self._batch(play_rows, slice(start, stop))
            if not self._find_remembering():
                played.append(outcomes)
                start = stop
        return played

    def _find_remembering(self) -> bool:
        changed = [lent for lent in self.lent if Snapshot(lent.agent).content != lent.content]
        for player, briefing, _, _ in changed:
            self.remembering[player] = len(self._snapshot(player, briefing, capacity=1).content)
            notify(f"{player.name} changes as it plays, so each game gets a copy of it, which is slower. {PROMISE}")
        return bool(changed)


def _scores(parts: Sequence[Scored]) -> np.ndarray:
    return np.concatenate([part.scores for part in parts])


def _have_changed(first: np.ndarray, replayed: np.ndarray, again: np.ndarray) -> bool:
    """Whether some games went otherwise when they were replayed, by more than the luck between two replays."""
    change = replayed != first
    luck = again != replayed
    if not luck.any():
        return bool(change.any())
    _, p_of_gain = mean_gap(replayed - first)
    excess, p_of_excess = mean_gap(change.astype(float) - luck)
    return p_of_gain < SIGNIFICANCE or (excess.value > 0 and p_of_excess < SIGNIFICANCE)


def _not_isolated(suspects: Iterable[Player]) -> AgentError:
    return AgentError(
        f"the agent {' or '.join(sorted(one.name for one in suspects))} keeps state in a global variable, a closure or "
        "a class attribute, and the same games went otherwise once it had played them. So it may know drawings that "
        f"come again. Keep that state in attributes of the agent itself, which we can reset. {PROMISE}"
    )
