"""Play a batch of whole games, and keep the learner's decisions seat by seat, in order."""

from dataclasses import dataclass

import numpy as np

from pixo_ai.agents.dispatch import CALLER, Dispatcher, decisions_of
from pixo_ai.agents.learned.features import features_of
from pixo_ai.agents.learned.pixels import doors_seen
from pixo_ai.agents.learned.policy import Policy
from pixo_ai.agents.loading import Player
from pixo_ai.agents.protocol import Decisions, draw
from pixo_ai.arena.matches import Conditions
from pixo_ai.game.actions import CHOICES, Action
from pixo_ai.game.rules import BOXES, SEATS
from pixo_ai.learning.lookahead import Lookahead, potential_of
from pixo_ai.table.privileged import privileged_features
from pixo_ai.table.setup import Setup
from pixo_ai.table.table import Step, Table

LOW_BITS = 2**16
GLIMPSE_SHARE = 0.02  # of the sheets that a pixel policy sees, those kept for its word loss


@dataclass
class Rollout:
    """An episode is one seat's game. The first seven arrays have a row for each step, episode after episode.

    A step is a decision, or an afterstate: the table as a seat leaves it to the others. Its only action is to pass.
    """

    features: np.ndarray
    secrets: np.ndarray
    mask: np.ndarray
    action: np.ndarray
    log_probabilities: np.ndarray
    potential: np.ndarray
    lookahead: np.ndarray | None  # `Lookahead.gains`
    length: np.ndarray
    game: np.ndarray
    reward: np.ndarray  # a game pays only at its end, whoever's turn that is
    final_value: np.ndarray  # where the game was truncated, and else 0
    final_potential: np.ndarray
    glimpses: tuple[np.ndarray, ...]  # sheets, doors and true words

    @property
    def is_decision(self) -> np.ndarray:
        return self.mask.sum(1) > 1


class Collector:
    def __init__(
        self, learner: Player, teacher: Player | None, conditions: Conditions, setup: Setup, games: int
    ) -> None:
        self.learner, self.teacher, self.conditions = learner, teacher, conditions
        self.table = Table(setup, games)

    def seat(self, seeds: np.ndarray, learns: np.ndarray, kind: np.ndarray, fields: list[Player | None]) -> Step:
        """The learner takes the seats in `learns[game, seat]`, and `fields[kind[game]]` the others."""
        self.cast, self.own = Dispatcher(self.table), Dispatcher(self.table)
        senses = np.zeros(learns.shape, np.int64)
        for seat, usual in enumerate(self.conditions.seats):
            seated = [(self.own, self.learner, learns[:, seat])]
            seated += [
                (self.cast, rival, ~learns[:, seat] & (kind == place)) for place, rival in enumerate(fields) if rival
            ]
            for cast, player, rows in seated:
                cast.role[rows, seat] = cast.add(player, player.senses(usual))
                senses[rows, seat] = self.table.setup.senses.index(player.senses(usual))
        self.teachers = Dispatcher(
            self.table, [(self.teacher, kind) for _, kind in self.own.roles] if self.teacher else ()
        )
        return self.table.reset(seeds, senses=senses)

    def play(self, step: Step, afterstates: bool, lookahead: Lookahead | None) -> Rollout:
        self.lookahead, self.steps = lookahead, 0
        self.kept: list[tuple[np.ndarray, ...]] = []
        self.glimpses: list[tuple[np.ndarray, ...]] = []
        rewards = np.zeros((len(self.table.games), SEATS), np.float32)
        while not (over := step.over).all():
            actions, roles = self.cast.choose(step, self.cast.roles_to_act(step)), self.own.roles_to_act(step)
            for role in range(len(self.own.roles)):
                if len(which := np.flatnonzero(roles == role)):
                    actions[which] = self.decide(role, step, which)
            seats, step = step.seat[~over], self.cast.step(actions[~over], step.rows[~over])
            rewards[step.rows] = step.status["rewards"]
            for role in range(len(self.own.roles) if afterstates else 0):
                has_left = (roles[~over] == role) & (step.seat != seats) & ~step.over
                if has_left.any():
                    self.keep_afterstates(role, self.table.observe(seats[has_left], step.rows[has_left]))
        episode, *columns = (np.concatenate(column) for column in zip(*self.kept, strict=True))
        self.kept, order = [], np.argsort(episode, kind="stable")
        episodes, length = np.unique(episode, return_counts=True)
        game, seat = np.divmod(episodes, SEATS)
        glimpses = tuple(np.concatenate(column) for column in zip(*self.glimpses, strict=True))
        gains = lookahead.gains(np.exp(columns[4]))[order] if lookahead else None
        by_step = [*(column[order] for column in columns), gains]
        return Rollout(*by_step, length, game, rewards[game, seat], *self.final_values(game, seat), glimpses)  # type: ignore[call-arg,arg-type]

    def decide(self, role: int, step: Step, which: np.ndarray) -> np.ndarray:
        decisions = decisions_of(step, which, self.own.roles[role][1])
        policy: Policy = self.own.agents[role]
        mask = decisions.mask[:, :CHOICES]
        if self.teacher:
            features, log_probabilities = policy.perceive(decisions), np.zeros(mask.shape, np.float32)
            actions = np.minimum(self.teachers.agents[role].act(decisions), CHOICES - 1)
        else:
            features, log_probabilities, _ = policy.think(decisions)
            actions = draw(chances := np.exp(log_probabilities), decisions.uniform())
            if self.lookahead:
                uniform = decisions.streams % LOW_BITS / LOW_BITS  # the action was drawn with the high ones
                self.lookahead.try_actions(self.table, step.rows[which], self.steps, chances, uniform, policy.fit)
        secrets = privileged_features(self.table, step.rows[which], step.seat[which])
        choice = (mask, actions.copy(), log_probabilities)
        kept = (decisions.games, features, secrets, *choice, potential_of(decisions.observation))
        self.keep(*(kept if mask.shape == decisions.mask.shape else (part[mask.any(1)] for part in kept)))
        if decisions.sheets is not None and policy.sight:
            self.glimpse(decisions, decisions.sheets)
        return decisions.with_best_words(actions)

    def keep(self, *columns: np.ndarray) -> None:
        self.kept.append(columns)
        self.steps += len(columns[0])

    def keep_afterstates(self, role: int, left: Step) -> None:
        count = len(left.rows)
        features = features_of(left.observation, self.own.agents[role].fit)
        secrets, mask = privileged_features(self.table, left.rows, left.seat), np.zeros((count, CHOICES), np.bool_)
        mask[:, Action.PASS] = True
        choice = (mask, np.full(count, int(Action.PASS)), np.zeros(mask.shape, np.float32))
        self.keep(left.rows * SEATS + left.seat, features, secrets, *choice, potential_of(left.observation))

    def glimpse(self, decisions: Decisions, sheets: np.ndarray) -> None:
        (rows, seats), games, doors = np.divmod(decisions.games, SEATS), self.table.games, doors_seen(decisions)
        words = games["word"][rows[:, None], (games["colour"][rows, seats, None] + np.arange(BOXES)) % BOXES]
        is_kept = (doors > 0) & (decisions.streams % round(1 / GLIMPSE_SHARE) == 0)[:, None]
        self.glimpses.append((sheets[is_kept], doors[is_kept], words[is_kept]))

    def final_values(self, game: np.ndarray, seat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, potentials = np.zeros((2, len(game)), np.float32)
        roles = np.where(self.table.games["winner"][game] < 0, self.own.role[game, seat], CALLER)
        for role in np.unique(roles[roles != CALLER]):
            cut = np.flatnonzero(roles == role)
            step = self.table.observe(seat[cut], game[cut])
            decisions = decisions_of(step, np.arange(len(cut)), self.own.roles[role][1])
            values[cut] = self.own.agents[role].think(decisions, privileged_features(self.table, step.rows, step.seat))[
                2
            ]
            potentials[cut] = potential_of(step.observation)
        return values, potentials
