"""Train with the default method: batches of whole games at the table, against a league."""

import copy
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.harness.evaluator import torch_threads
from pixo_ai.harness.players import Player
from pixo_ai.harness.rewards import OwnReward
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.nn.checkpoints import section, set_weights, weights_of
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.lookahead.algorithm import LookaheadPPO
from pixo_ai.tasks.board.lookahead.league import League
from pixo_ai.tasks.board.lookahead.rollout import GameCollector, Players, Rollout, Seats
from pixo_ai.tasks.board.table.setup import Setup
from pixo_ai.tasks.board.tournament.matches import Conditions

MOST_COLLECTORS = 8  # more would only wait for Python's lock
LEAST_GAMES = 128  # of one collector, for the same reason
DECISIONS_A_GAME = 50  # roughly, for one seat


def plays_in_any_thread(player: Player) -> bool:
    """Whether it is compiled code of ours, whose choice in one game does not depend on the others in its batch."""
    if isinstance(player.agent, BoardPolicy):
        return player.agent.compiles and not player.agent.own_parts and not player.agent.encoder
    return player.part is not None and player.part.is_built_in


def share_out(threads: int, overlap: bool, device: torch.device) -> tuple[int, int]:
    """How many threads collect games, and how many torch has for an update.

    Torch gets half at most. Its threads meet after every operation, so one that loses its core holds all of them up.
    """
    updaters = max(threads // 2, 1) if device.type == "cpu" else 1
    collectors = threads - updaters if overlap and device.type == "cpu" else threads
    return min(max(collectors, 1), MOST_COLLECTORS), updaters


class Batch(NamedTuple):
    """Games that are yet to be played. They depend on nothing that an update changes."""

    players: Players
    seats: Seats
    conditions: Conditions
    setup: Setup


class LeagueLearner:
    """With `ppo.overlap`, a batch is played by the weights from before the last update, while that update runs."""

    def __init__(
        self,
        config: TrainingConfig,
        conditions: Conditions,
        algorithm: LookaheadPPO,
        league: League,
        teacher: Player | None,
        reward: OwnReward | None = None,
    ) -> None:
        self.config = config
        self.ppo = ppo = algorithm.config
        self.conditions = conditions
        self.algorithm = algorithm
        self.league = league
        self.teacher = teacher
        self.reward = reward
        counts = ppo.player_counts or (conditions.rules.players,)
        eyes = ppo.table_eyes or ((),)
        for seat in ppo.seats or ():
            check_integer("each of ppo.seats", seat, 0, min(counts) - 1)
        if teacher and teacher.privileged:
            raise PixoError(f"{teacher.name} is privileged, so a policy cannot imitate it. Try ppo.imitate=tactician.")
        in_turn = list(islice(zip(cycle(counts), cycle(eyes)), math.lcm(len(counts), len(eyes))))
        laid = {place: self._laid_for(*in_turn[place]) for place in set(map(in_turn.index, in_turn))}
        self.tables = [laid[in_turn.index(table)] for table in in_turn]
        self.networks: list[nn.Module] = []
        self.optimisers = [*algorithm.network_optimisers, *algorithm.encoder_optimisers]
        players = [league.learner, *league.fixed.values(), *([teacher] if teacher else [])]
        self.is_threaded = all(map(plays_in_any_thread, players)) and not reward
        self.ahead: tuple[int, Batch, Rollout] | None = None  # the next batch, if it has been played, and its number
        self.stored_actor: dict[str, np.ndarray] = {}  # the weights that had played it, from a checkpoint

    def _laid_for(self, players: int, eyes: tuple[Any, ...]) -> tuple[Conditions, Setup]:
        usual, ppo = self.conditions, self.ppo
        rules = replace(usual.rules, players=players, max_turns=min(usual.rules.max_turns, ppo.horizon))
        seats = tuple(islice(cycle(usual.seats), players))
        if eyes:
            seats = tuple(replace(seat, eyes=kind) for seat, kind in zip(seats, cycle(eyes)))
        conditions = replace(usual, rules=rules, seats=seats)
        return conditions, conditions.setup_for(self.league.learner, *self.league.fixed.values(), copies=ppo.copies)

    def arrays(self) -> dict[str, np.ndarray]:
        actor = weights_of(self.ahead[1].players.learner.agent.modules) if self.ahead else {}
        return self.league.arrays() | {f"actor/{name}": array for name, array in actor.items()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.league.restore(arrays)
        self.ahead = None
        self.stored_actor = section(arrays, "actor/")

    def deal(self, number: int, progress: float) -> Batch:
        """Draw a batch's games and opponents, for the policy as it is now."""
        ppo = self.ppo
        (conditions, setup) = self.tables[number % len(self.tables)]
        rng = np.random.default_rng([self.config.seed, number, 2])
        players = conditions.rules.players
        actor = replace(self.league.learner, agent=self.algorithm.policy.frozen())
        if self.stored_actor:
            set_weights(actor.agent.modules, self.stored_actor)
            self.stored_actor = {}
        fields = self.league.fields(actor, rng)
        chances = self.league.chances()
        is_self = np.array([rival is None for rival in fields])
        seats_a_game = chances @ np.where(is_self, players, len(ppo.seats or [0]))
        games = math.ceil(min(ppo.games, self.config.steps / DECISIONS_A_GAME / 4) / seats_a_game)
        kind = rng.choice(len(fields), games, p=chances)
        learns = np.arange(players) == rng.integers(players, size=(games, 1))
        if ppo.seats:
            learns[:] = np.isin(np.arange(players), ppo.seats)
        learns[is_self[kind]] = True
        teacher = self.teacher if progress < ppo.imitate_share else None
        seats = Seats(rng.integers(2**53, size=games), learns, kind)
        return Batch(Players(actor, fields, teacher), seats, conditions, setup)

    def collect(self, batch: Batch, threads: int = 1) -> Rollout:
        """Play a batch. It comes out the same in any number of threads."""
        count = max(min(threads, len(batch.seats.seeds) // LEAST_GAMES), 1)
        shares = [Seats(*share) for share in zip(*(np.array_split(one, count) for one in batch.seats), strict=True)]

        def play(seats: Seats) -> Rollout:
            players = copy.deepcopy(batch.players) if count > 1 else batch.players
            return GameCollector(players, seats, self.ppo, batch.conditions, batch.setup, self.reward).play()

        if count == 1:
            return play(batch.seats)
        with ThreadPoolExecutor(count) as pool:
            return Rollout.joined(list(pool.map(play, shares)))

    def learn(self, number: int, progress: float, rng: np.random.Generator) -> tuple[int, dict[str, float]]:
        """Play one batch of games, and learn from it. Returns its number of steps, and its figures."""
        overlap = self.ppo.overlap
        threads = torch.get_num_threads()
        collectors, updaters = share_out(threads, overlap, self.algorithm.device) if self.is_threaded else (1, threads)
        ahead = self.ahead
        self.ahead = None
        if ahead is None or ahead[0] != number:
            batch = self.deal(number, progress)
            ahead = number, batch, self.collect(batch, collectors)
        _, batch, rollout = ahead
        steps = int(rollout.is_decision.sum())
        won = rollout.reward > 0
        imitating = batch.players.teacher is not None
        progress_after = progress + steps / self.config.steps
        edge = won * batch.conditions.rules.players
        self.league.note(batch.seats.kind[rollout.game], edge, progress_after, progress)

        following = self.deal(number + 1, progress_after) if overlap and progress_after < 1 else None
        is_concurrent = self.is_threaded and threads > 1
        with ThreadPoolExecutor(1) as pool, torch_threads(updaters):
            playing = pool.submit(self.collect, following, collectors) if following and is_concurrent else None
            figures = self.algorithm.update(rollout, progress, imitating, rng)
        if following:
            self.ahead = number + 1, following, playing.result() if playing else self.collect(following)
        return steps, {**figures, "imitating": imitating, "training_win_rate": float(won.mean())}
