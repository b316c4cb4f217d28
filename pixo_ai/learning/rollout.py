"""Play a batch of whole games, and keep the learner's decisions seat by seat, in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pixo_ai.agents.dispatch import CALLER, Dispatcher, decisions_of
from pixo_ai.agents.learned.pixels import doors_seen
from pixo_ai.agents.learned.policy import Policy
from pixo_ai.agents.loading import Player
from pixo_ai.agents.protocol import Decisions, draw
from pixo_ai.arena.matches import Conditions
from pixo_ai.envs.rewards import progress_potential
from pixo_ai.game.actions import CHOICES, Action
from pixo_ai.game.rules import BOXES, SEATS
from pixo_ai.learning.config import PPOConfig
from pixo_ai.learning.trials import Lookahead, critic_features, low_uniform
from pixo_ai.table.setup import Setup
from pixo_ai.table.table import Step, Table

LABELLED_SHARE = 0.02  # of the sheets that a pixel policy sees, those kept for its word loss


class LabelledSheets(NamedTuple):
    sheets: np.ndarray
    doors: np.ndarray
    words: np.ndarray


class Steps(NamedTuple):
    """A step is a decision, or an afterstate: the table as a seat leaves it, where its only action is to pass."""

    episode: np.ndarray
    features: np.ndarray
    privileged: np.ndarray
    mask: np.ndarray
    action: np.ndarray
    log_probabilities: np.ndarray
    potential: np.ndarray


@dataclass
class Rollout:
    """An episode is one seat's game."""

    # A row for each step, episode after episode.
    episode: np.ndarray
    features: np.ndarray
    privileged: np.ndarray
    mask: np.ndarray
    action: np.ndarray
    log_probabilities: np.ndarray
    potential: np.ndarray
    expected_advantages: np.ndarray | None  # from the lookahead
    # A row for each episode.
    length: np.ndarray
    game: np.ndarray
    reward: np.ndarray  # a game pays only at its end, whoever's turn that is
    final_value: np.ndarray  # where the game was truncated, and else 0
    final_potential: np.ndarray
    labelled: LabelledSheets | None

    @property
    def is_decision(self) -> np.ndarray:
        return self.mask.sum(1) > 1


class GameCollector:
    def __init__(
        self,
        learner: Player,
        teacher: Player | None,
        config: PPOConfig,
        conditions: Conditions,
        setup: Setup,
        games: int,
    ) -> None:
        self.learner, self.teacher, self.config, self.conditions = learner, teacher, config, conditions
        self.table = Table(setup, games)

    def seat(self, seeds: np.ndarray, learns: np.ndarray, kind: np.ndarray, fields: list[Player | None]) -> Step:
        """The learner takes the seats in `learns[game, seat]`, and `fields[kind[game]]` the others."""
        self.rivals, self.own = Dispatcher(self.table), Dispatcher(self.table)
        senses = np.zeros(learns.shape, np.int64)
        for seat, usual in enumerate(self.conditions.seats):
            seated = [(self.own, self.learner, learns[:, seat])]
            seated += [
                (self.rivals, rival, ~learns[:, seat] & (kind == place)) for place, rival in enumerate(fields) if rival
            ]
            for dispatcher, player, rows in seated:
                dispatcher.role[rows, seat] = dispatcher.add(player, player.senses(usual))
                senses[rows, seat] = self.table.setup.senses.index(player.senses(usual))
        self.teachers = Dispatcher(self.table)
        for _, own_senses in self.own.roles if self.teacher else ():
            self.teachers.add(self.teacher, own_senses)  # type: ignore[arg-type]
        return self.table.reset(seeds, senses=senses)

    def play(self, step: Step, lookahead: Lookahead | None) -> Rollout:
        self.lookahead, self.step_count = lookahead, 0
        self.kept: list[Steps] = []
        self.labelled: list[LabelledSheets] = []
        rewards = np.zeros((len(self.table.games), SEATS), np.float32)
        while not (over := step.over).all():
            actions, roles = self.rivals.choose(step, self.rivals.roles_to_act(step)), self.own.roles_to_act(step)
            for role in range(len(self.own.roles)):
                if len(which := np.flatnonzero(roles == role)):
                    actions[which] = self.decide(role, step, which)
            seats, step = step.seat[~over], self.rivals.step(actions[~over], step.rows[~over])
            rewards[step.rows] = step.status["rewards"]
            for role in range(len(self.own.roles) if self.config.afterstates else 0):
                has_left = (roles[~over] == role) & (step.seat != seats) & ~step.over
                if has_left.any():
                    self.keep_afterstates(role, self.table.observe(seats[has_left], step.rows[has_left]))
        return self.rollout(rewards)

    def rollout(self, rewards: np.ndarray) -> Rollout:
        steps, self.kept = Steps(*map(np.concatenate, zip(*self.kept, strict=True))), []
        order = np.argsort(steps.episode, kind="stable")
        episodes, length = np.unique(steps.episode, return_counts=True)
        game, seat = np.divmod(episodes, SEATS)
        final_value, final_potential = self.final_values(game, seat)
        expected = self.lookahead.expected_advantages(np.exp(steps.log_probabilities)) if self.lookahead else None
        return Rollout(
            **{name: column[order] for name, column in steps._asdict().items()},
            expected_advantages=None if expected is None else expected[order],
            length=length,
            game=game,
            reward=rewards[game, seat],
            final_value=final_value,
            final_potential=final_potential,
            labelled=LabelledSheets(*map(np.concatenate, zip(*self.labelled, strict=True))) if self.labelled else None,
        )

    def decide(self, role: int, step: Step, which: np.ndarray) -> np.ndarray:
        decisions, rows = decisions_of(step, which, self.own.roles[role][1]), step.rows[which]
        policy: Policy = self.own.agents[role]
        mask = decisions.mask[:, :CHOICES]
        if self.teacher:
            features, log_probabilities = policy.perceive(decisions), np.zeros(mask.shape, np.float32)
            actions = np.minimum(self.teachers.agents[role].act(decisions), CHOICES - 1)
        else:
            features, log_probabilities, _ = policy.think(decisions)
            chances = np.exp(log_probabilities)
            if np.isnan(chances).any():
                raise FloatingPointError
            actions = draw(chances, decisions.uniform())
            if self.lookahead:
                uniform = low_uniform(decisions.streams)
                self.lookahead.try_actions(self.table, rows, self.step_count, chances, uniform, policy.features_of)
        steps = Steps(
            episode=decisions.games,
            features=features,
            privileged=critic_features(self.table, rows, step.seat[which], self.config),
            mask=mask,
            action=actions.copy(),
            log_probabilities=log_probabilities,
            potential=progress_potential(decisions.observation),
        )
        # Saying the eyes' best word is no decision of the network's.
        self.keep(steps if mask.shape == decisions.mask.shape else Steps(*(part[mask.any(1)] for part in steps)))
        if decisions.sheets is not None and policy.encoder:
            self.keep_labelled(decisions, decisions.sheets)
        return decisions.with_best_words(actions)

    def keep(self, steps: Steps) -> None:
        self.kept.append(steps)
        self.step_count += len(steps.episode)

    def keep_afterstates(self, role: int, left: Step) -> None:
        mask = np.zeros((len(left.rows), CHOICES), np.bool_)
        mask[:, Action.PASS] = True
        steps = Steps(
            episode=left.rows * SEATS + left.seat,
            features=self.own.agents[role].features_of(left.observation, left.sheets),
            privileged=critic_features(self.table, left.rows, left.seat, self.config),
            mask=mask,
            action=np.full(len(mask), int(Action.PASS)),
            log_probabilities=np.zeros(mask.shape, np.float32),
            potential=progress_potential(left.observation),
        )
        self.keep(steps)

    def keep_labelled(self, decisions: Decisions, sheets: np.ndarray) -> None:
        (rows, seats), games, doors = np.divmod(decisions.games, SEATS), self.table.games, doors_seen(decisions)
        words = games["word"][rows[:, None], (games["colour"][rows, seats, None] + np.arange(BOXES)) % BOXES]
        is_kept = (doors > 0) & (decisions.streams % round(1 / LABELLED_SHARE) == 0)[:, None]
        self.labelled.append(LabelledSheets(sheets[:, :BOXES][is_kept], doors[is_kept], words[is_kept]))

    def final_values(self, game: np.ndarray, seat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, potentials = np.zeros((2, len(game)), np.float32)
        roles = np.where(self.table.games["winner"][game] < 0, self.own.role[game, seat], CALLER)
        for role in np.unique(roles[roles != CALLER]):
            cut = np.flatnonzero(roles == role)
            step = self.table.observe(seat[cut], game[cut])
            decisions = decisions_of(step, np.arange(len(cut)), self.own.roles[role][1])
            privileged = critic_features(self.table, step.rows, step.seat, self.config)
            values[cut] = self.own.agents[role].think(decisions, privileged)[2]
            potentials[cut] = progress_potential(step.observation)
        return values, potentials
