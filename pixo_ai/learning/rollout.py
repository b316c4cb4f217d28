"""Play a batch of whole games, and keep the learner's decisions seat by seat, in order."""

from dataclasses import dataclass

import numpy as np

from pixo_ai.agents.cast import CALLER, Cast, decisions_of
from pixo_ai.agents.loading import Player
from pixo_ai.agents.policy import Policy
from pixo_ai.agents.protocol import Decisions, draw
from pixo_ai.agents.sight import doors_seen
from pixo_ai.arena.matches import Conditions
from pixo_ai.game.actions import CHOICES
from pixo_ai.game.rules import BOXES, SEATS
from pixo_ai.table.layout import named
from pixo_ai.table.secrets import box_secrets
from pixo_ai.table.setup import Setup
from pixo_ai.table.table import Step, Table

GLIMPSE_SHARE = 0.02  # of the sheets that a pixel policy sees, those kept for its word loss


@dataclass
class Rollout:
    """An episode is one seat's game. The first seven arrays have a row for each decision, episode after episode."""

    features: np.ndarray
    secrets: np.ndarray
    mask: np.ndarray
    action: np.ndarray
    log_probability: np.ndarray
    value: np.ndarray
    potential: np.ndarray
    length: np.ndarray
    game: np.ndarray
    reward: np.ndarray  # a game pays only at its end, whoever's turn that is
    final_value: np.ndarray  # where the game was truncated, and else 0
    final_potential: np.ndarray
    glimpses: tuple[np.ndarray, ...]  # sheets, doors and true words


def potential_of(observation: np.ndarray) -> np.ndarray:
    """A seat's lead over the mean of its opponents, in laps."""
    steps, players = named(observation, "steps_left"), named(observation, "present").sum(1)
    return steps[:, 1:].sum(1) / (players - 1) - steps[:, 0]


class Collector:
    def __init__(
        self, learner: Player, teacher: Player | None, conditions: Conditions, setup: Setup, games: int
    ) -> None:
        self.learner, self.teacher, self.conditions = learner, teacher, conditions
        self.table = Table(setup, games)

    def seat(self, seeds: np.ndarray, learns: np.ndarray, kind: np.ndarray, fields: list[Player | None]) -> Step:
        """The learner takes the seats in `learns[game, seat]`, and `fields[kind[game]]` the others."""
        self.cast, self.own = Cast(self.table), Cast(self.table)
        senses = np.zeros(learns.shape, np.int64)
        for seat, usual in enumerate(self.conditions.seats):
            seated = [(self.own, self.learner, learns[:, seat])]
            seated += [
                (self.cast, rival, ~learns[:, seat] & (kind == place)) for place, rival in enumerate(fields) if rival
            ]
            for cast, player, rows in seated:
                cast.role[rows, seat] = cast.add(player, player.senses(usual))
                senses[rows, seat] = self.table.setup.senses.index(player.senses(usual))
        self.teachers = Cast(self.table, [(self.teacher, kind) for _, kind in self.own.roles] if self.teacher else ())
        return self.table.reset(seeds, senses=senses)

    def play(self, step: Step) -> Rollout:
        self.kept: list[tuple[np.ndarray, ...]] = []
        self.glimpses: list[tuple[np.ndarray, ...]] = []
        rewards = np.zeros((len(self.table.games), SEATS), np.float32)
        while len(step.rows):
            over = step.over
            rewards[step.rows[over]] = step.status["rewards"][over]
            actions, roles = self.cast.choose(step, self.cast.roles_to_act(step)), self.own.roles_to_act(step)
            for role in np.unique(roles[roles != CALLER]):
                which = np.flatnonzero(roles == role)
                actions[which] = self.decide(role, step, which)
            step = self.cast.step(actions[~over], step.rows[~over])
        episode, *columns = (np.concatenate(column) for column in zip(*self.kept, strict=True))
        self.kept, order = [], np.argsort(episode, kind="stable")
        episodes, length = np.unique(episode, return_counts=True)
        game, seat = np.divmod(episodes, SEATS)
        glimpses = tuple(np.concatenate(column) for column in zip(*self.glimpses, strict=True))
        by_decision = [column[order] for column in columns]
        return Rollout(*by_decision, length, game, rewards[game, seat], *self.final_values(game, seat), glimpses)  # type: ignore[call-arg,arg-type]

    def think(self, role: int, step: Step, which: np.ndarray) -> tuple[Decisions, np.ndarray, tuple[np.ndarray, ...]]:
        policy: Policy = self.own.agents[role]
        decisions = decisions_of(step, which, self.own.roles[role][1])
        secrets = box_secrets(self.table, step.rows[which], step.seat[which])
        return decisions, secrets, policy.think(decisions, secrets)

    def decide(self, role: int, step: Step, which: np.ndarray) -> np.ndarray:
        decisions, secrets, (features, log_probabilities, values) = self.think(role, step, which)
        mask = decisions.mask[:, :CHOICES]
        if self.teacher:
            actions = np.minimum(self.teachers.agents[role].act(decisions), CHOICES - 1)
        else:
            actions = draw(np.exp(log_probabilities), decisions.uniform())
        chosen = log_probabilities[np.arange(len(which)), actions]
        kept = (
            decisions.games,
            features,
            secrets,
            mask,
            actions.copy(),
            chosen,
            values,
            potential_of(decisions.observation),
        )
        self.kept.append(kept if mask.shape == decisions.mask.shape else tuple(part[mask.any(1)] for part in kept))
        if decisions.sheets is not None:
            self.glimpse(decisions, decisions.sheets)
        return decisions.with_best_words(actions)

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
            values[cut] = self.think(role, step, np.arange(len(cut)))[2][2]
            potentials[cut] = potential_of(step.observation)
        return values, potentials
