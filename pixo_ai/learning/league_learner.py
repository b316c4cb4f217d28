"""Train with the default method: batches of whole games at the table, against a league."""

import math
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from torch import nn

from pixo_ai.agents.loading import Player
from pixo_ai.arena.matches import Conditions
from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.learning.algorithms.lookahead import LookaheadPPO
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.league import League
from pixo_ai.learning.rollout import GameCollector, Rollout
from pixo_ai.learning.trials import Lookahead
from pixo_ai.table.setup import Setup

DECISIONS_A_GAME = 50  # roughly, for one seat


class LeagueLearner:
    def __init__(
        self,
        config: TrainingConfig,
        conditions: Conditions,
        algorithm: LookaheadPPO,
        league: League,
        teacher: Player | None,
    ) -> None:
        self.config, self.conditions, self.algorithm = config, conditions, algorithm
        self.league, self.teacher = league, teacher
        self.player_counts = config.ppo.player_counts or (conditions.rules.players,)
        for seat in config.ppo.seats or ():
            check_integer("each of ppo.seats", seat, 0, min(self.player_counts) - 1)
        if teacher and teacher.privileged:
            raise PixoError(f"{teacher.name} is privileged, so a policy cannot imitate it. Try ppo.imitate=tactician.")
        self.tables = {count: self._laid_for(count) for count in self.player_counts}
        self.networks: list[nn.Module] = []
        self.optimisers = [*algorithm.network_optimisers, *algorithm.encoder_optimisers]
        self.arrays, self.restore = league.arrays, league.restore

    def _laid_for(self, players: int) -> tuple[Conditions, Setup]:
        usual, ppo = self.conditions, self.config.ppo
        rules = replace(usual.rules, players=players, max_turns=min(usual.rules.max_turns, ppo.horizon))
        conditions = replace(usual, rules=rules, seats=tuple(islice(cycle(usual.seats), players)))
        return conditions, conditions.setup_for(self.league.learner, *self.league.fixed.values(), copies=ppo.copies)

    def collect(self, batch: int, imitating: bool, rng: np.random.Generator) -> tuple[Rollout, np.ndarray, int]:
        """A rollout, the kind of opponent in each of its episodes, and the number of players."""
        ppo, players = self.config.ppo, self.player_counts[batch % len(self.player_counts)]
        fields, chances = self.league.fields(rng), self.league.chances()
        is_self = np.array([rival is None for rival in fields])
        seats_a_game = chances @ np.where(is_self, players, len(ppo.seats or [0]))
        games = math.ceil(min(ppo.games, self.config.steps / DECISIONS_A_GAME / 4) / seats_a_game)
        kind = rng.choice(len(fields), games, p=chances)
        learns = np.arange(players) == rng.integers(players, size=(games, 1))
        if ppo.seats:
            learns[:] = np.isin(np.arange(players), ppo.seats)
        learns[is_self[kind]] = True
        teacher = self.teacher if imitating else None
        collector = GameCollector(self.league.learner, teacher, ppo, *self.tables[players], games)
        first = collector.seat(rng.integers(2**53, size=games), learns, kind, fields)
        looks_ahead = ppo.lookahead and not imitating
        lookahead = Lookahead(self.algorithm.policy, ppo, self.algorithm.precision) if looks_ahead else None
        rollout = collector.play(first, lookahead)
        return rollout, kind[rollout.game], players

    def learn(self, batch: int, progress: float, rng: np.random.Generator) -> tuple[int, dict[str, float]]:
        """Play one batch of games, and learn from it. Returns its number of steps, and its figures."""
        imitating = self.teacher is not None and progress < self.config.ppo.imitate_share
        rollout, kind, players = self.collect(batch, imitating, rng)
        figures = self.algorithm.update(rollout, progress, imitating, rng)
        steps, won = int(rollout.is_decision.sum()), rollout.reward > 0
        self.league.note(kind, won * players, progress + steps / self.config.steps, progress)
        return steps, {**figures, "imitating": imitating, "training_win_rate": float(won.mean())}
