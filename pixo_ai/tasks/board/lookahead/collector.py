"""The lookahead's batches: whole games, dealt anew for each."""

import copy
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.harness.players import Player
from pixo_ai.harness.rewards import OwnReward
from pixo_ai.learning.collector import Collector, Order, Played
from pixo_ai.learning.config import PAST
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.lookahead.rollout import GameCollector, Players, Rollout, Seats
from pixo_ai.tasks.board.table.setup import Setup
from pixo_ai.tasks.board.tournament.matches import Conditions

LEAST_GAMES = 128  # of one thread, since with fewer it would only wait for Python's lock
DECISIONS_A_GAME = 50  # roughly, for one seat


def plays_in_any_thread(player: Player) -> bool:
    """Whether it is compiled code of ours, whose choice in one game does not depend on the others in its batch."""
    if isinstance(player.agent, BoardPolicy):
        return player.agent.compiles and not player.agent.own_parts and not player.agent.encoder
    return player.part is not None and player.part.is_built_in


class Batch(NamedTuple):
    """Games that are yet to be played. They depend on nothing that an update changes."""

    players: Players
    seats: Seats
    conditions: Conditions
    setup: Setup


@dataclass
class WholeGames(Collector):
    """It keeps nothing from one batch to the next.

    Args:
        config: The algorithm's.
        steps: Of the whole training.
        tables: To take in turn.
        learner: The policy, with the settings of its seat.
        opponents: For each place in the list: `self`, `past` or a player.
        teacher: The agent that is imitated, if there is one.
        reward: A user's.
    """

    config: LookaheadConfig
    steps: int
    tables: Sequence[tuple[Conditions, Setup]]
    learner: Player
    opponents: Sequence[Any]
    teacher: Player | None
    reward: OwnReward | None

    def is_threaded(self, overlap: bool) -> bool:
        players = [one for one in (self.learner, *self.opponents, self.teacher) if isinstance(one, Player)]
        return all(map(plays_in_any_thread, players)) and not self.reward

    def deal(self, order: Order) -> Batch:
        """Draw a batch's games and their opponents."""
        config, rng = self.config, order.rng
        conditions, setup = self.tables[order.number % len(self.tables)]
        players = conditions.rules.players
        actor = replace(self.learner, agent=order.actor.frozen())
        past = Player(PAST, order.past, actor.needs)
        fields = [one if isinstance(one, Player) else past if one == PAST else None for one in self.opponents]
        is_self = np.array([rival is None for rival in fields])
        seats_a_game = order.chances @ np.where(is_self, players, len(config.seats or [0]))
        games = math.ceil(min(config.games, self.steps / DECISIONS_A_GAME / 4) / seats_a_game)
        kind = rng.choice(len(fields), games, p=order.chances)
        learns = np.arange(players) == rng.integers(players, size=(games, 1))
        if config.seats:
            learns[:] = np.isin(np.arange(players), config.seats)
        learns[is_self[kind]] = True
        seats = Seats(rng.integers(2**53, size=games), learns, kind)
        return Batch(Players(actor, fields, self.teacher if order.is_taught else None), seats, conditions, setup)

    def collect(self, batch: Batch, threads: int = 1) -> Rollout:
        """Play a batch. It comes out the same in any number of threads."""
        count = max(min(threads, len(batch.seats.seeds) // LEAST_GAMES), 1)
        shares = [Seats(*share) for share in zip(*(np.array_split(one, count) for one in batch.seats), strict=True)]

        def play(seats: Seats) -> Rollout:
            players = copy.deepcopy(batch.players) if count > 1 else batch.players
            return GameCollector(players, seats, self.config, batch.conditions, batch.setup, self.reward).play()

        if count == 1:
            return play(batch.seats)
        with ThreadPoolExecutor(count) as pool:
            return Rollout.joined(list(pool.map(play, shares)))

    def play(self, order: Order, threads: int) -> Played:
        batch = self.deal(order)
        rollout = self.collect(batch, threads)
        won = rollout.reward > 0
        return Played(
            batch=rollout,
            steps=int(rollout.is_decision.sum()),
            places=batch.seats.kind[rollout.game],
            edges=won * batch.conditions.rules.players,
            figures={"training_win_rate": float(won.mean())},
        )
