"""Play a batch of whole games, and keep the learner's decisions seat by seat, in order."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.harness.agents import draw
from pixo_ai.harness.players import Player
from pixo_ai.harness.rewards import OwnReward, Transitions
from pixo_ai.tasks.board.agents.dispatch import CALLER, Dispatcher, decisions_of
from pixo_ai.tasks.board.agents.learned.pixels import doors_seen
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.agents.protocol import Decisions
from pixo_ai.tasks.board.envs.rewards import progress_potential
from pixo_ai.tasks.board.game.actions import CHOICES, Action
from pixo_ai.tasks.board.game.rules import BOXES, SEATS
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.lookahead.trials import Lookahead, Seating, critic_features, low_uniform
from pixo_ai.tasks.board.table.setup import Setup
from pixo_ai.tasks.board.table.table import Step, Table
from pixo_ai.tasks.board.tournament.matches import Conditions

LABELLED_SHARE = 0.02  # of the sheets that a pixel policy sees, those kept for its word loss


class LabelledSheets(NamedTuple):
    sheets: np.ndarray
    doors: np.ndarray
    words: np.ndarray


@dataclass
class Steps:
    """A step is a decision, or an afterstate: the table as a seat leaves it, where its only action is to pass."""

    features: np.ndarray
    privileged: np.ndarray
    mask: np.ndarray
    action: np.ndarray
    log_probabilities: np.ndarray
    potential: np.ndarray
    expected_advantages: np.ndarray | None  # from the lookahead
    observation: np.ndarray | None  # for a user's reward

    @property
    def is_decision(self) -> np.ndarray:
        return self.mask.sum(1) > 1


@dataclass
class Rollout(Steps):
    """The steps, episode after episode, and a row for each episode. An episode is one seat's game."""

    length: np.ndarray
    game: np.ndarray
    reward: np.ndarray  # a game pays only at its end, whoever's turn that is
    final_value: np.ndarray  # where the game was truncated, and else 0
    final_potential: np.ndarray
    labelled: LabelledSheets | None
    own_rewards: np.ndarray | None = None  # a user's, for each step, in place of `reward`

    @classmethod
    def joined(cls, parts: list["Rollout"]) -> "Rollout":
        """Of games that follow each other, and have no labelled sheets."""
        present = [name for name, column in vars(parts[0]).items() if column is not None]
        columns: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in present}
        whole = replace(parts[0], **columns)
        firsts = np.cumsum([0, *(part.game[-1] + 1 for part in parts[:-1])])
        whole.game += firsts.repeat([len(part.game) for part in parts])
        return whole


class Players(NamedTuple):
    learner: Player
    fields: list[Player | None]  # for each kind of opponent; None stands for the learner itself
    teacher: Player | None  # if there is one, it plays the learner's seats


class Seats(NamedTuple):
    """A row for each game."""

    seeds: np.ndarray
    learns: np.ndarray  # which of its seats are the learner's
    kind: np.ndarray  # of the opponent in the others


def _in_order(parts: list[Any], places: list[np.ndarray]) -> Any:
    """One column of all steps. Its rows are large, so each is copied once, straight to its place."""
    if parts[0] is None:
        return None
    column = np.empty((sum(map(len, places)), *parts[0].shape[1:]), parts[0].dtype)
    for part, place in zip(parts, places, strict=True):
        column[place] = part
    return column


class GameCollector:
    def __init__(
        self,
        players: Players,
        seats: Seats,
        config: LookaheadConfig,
        conditions: Conditions,
        setup: Setup,
        reward: OwnReward | None = None,
    ) -> None:
        self.config = config
        self.reward = reward
        self.is_taught = players.teacher is not None
        self.looks_ahead = config.lookahead and not self.is_taught
        self.table = Table(setup, len(seats.seeds))
        self.rivals, self.own, self.teachers = (Dispatcher(self.table) for _ in range(3))
        senses = np.zeros(seats.learns.shape, np.int64)
        for seat, usual in enumerate(conditions.seats):
            learns = seats.learns[:, seat]
            seated = [(self.own, players.learner, learns)]
            seated += [
                (self.rivals, rival, ~learns & (seats.kind == kind))
                for kind, rival in enumerate(players.fields)
                if rival
            ]
            for dispatcher, player, rows in seated:
                dispatcher.role[rows, seat] = dispatcher.add(player, player.senses(usual))
                senses[rows, seat] = setup.senses.index(player.senses(usual))
        if players.teacher:
            for _, own_senses in self.own.roles:
                self.teachers.add(players.teacher, own_senses)
        self.first = self.table.reset(seats.seeds, senses=senses)
        seating = Seating(self.own, self.rivals)
        judges = self.own.agents if self.looks_ahead else []
        self.lookaheads = [Lookahead(policy, seating, config) for policy in judges]  # for each of the learner's roles
        self.kept: list[Steps] = []
        self.episodes: list[np.ndarray] = []  # of the steps that are kept
        self.labelled: list[LabelledSheets] = []

    def play(self) -> Rollout:
        """The rivals play on until the learner is due in every game, so that its passes are few and large."""
        rewards = np.zeros((len(self.table.games), SEATS), np.float32)
        step = self.rivals.play_on(self.first)
        while True:
            rewards[step.rows] = step.status["rewards"]
            if (over := step.over).all():
                return self.rollout(rewards)
            actions = np.zeros(len(over), np.int64)
            roles = self.own.roles_to_act(step)
            for role in range(len(self.own.roles)):
                if len(which := np.flatnonzero(roles == role)):
                    actions[which] = self.decide(role, step, which)
            seats = step.seat[~over]
            step = self.table.step(actions[~over], step.rows[~over])
            for role in range(len(self.own.roles) if self.config.afterstates else 0):
                has_left = (roles[~over] == role) & (step.seat != seats) & ~step.over
                if has_left.any():
                    self.keep_afterstates(role, self.table.observe(seats[has_left], step.rows[has_left]))
            step = self.rivals.play_on(step)

    def rollout(self, rewards: np.ndarray) -> Rollout:
        for lookahead in self.lookaheads:
            lookahead.finish()
        episode = np.concatenate(self.episodes)
        episodes, length = np.unique(episode, return_counts=True)
        game, seat = np.divmod(episodes, SEATS)
        final_value, final_potential = self.final_values(game, seat)
        place = np.empty_like(episode)
        place[np.argsort(episode, kind="stable")] = np.arange(len(episode))
        places = np.split(place, np.cumsum([len(part) for part in self.episodes])[:-1])
        columns = {name: _in_order([getattr(part, name) for part in self.kept], places) for name in vars(self.kept[0])}
        rollout = Rollout(
            **columns,
            length=length,
            game=game,
            reward=rewards[game, seat],
            final_value=final_value,
            final_potential=final_potential,
            labelled=LabelledSheets(*map(np.concatenate, zip(*self.labelled, strict=True))) if self.labelled else None,
        )
        if self.reward:
            rollout.own_rewards = self.reward(self.transitions(rollout, seat))
            rollout.observation = None
        return rollout

    def transitions(self, rollout: Rollout, seat: np.ndarray) -> Transitions:
        """From each decision to the seat's next one. A training with a user's reward keeps no afterstates."""
        assert rollout.observation is not None
        last = rollout.length.cumsum() - 1
        end = self.table.observe(seat, rollout.game)
        following = np.roll(rollout.observation, -1, 0)
        following[last] = end.observation[:, : following.shape[1]]
        rewards = np.zeros(len(following), np.float32)
        rewards[last] = rollout.reward
        terminated, truncated = np.zeros((2, len(following)), np.bool_)
        terminated[last] = end.status["terminated"]
        truncated[last] = end.status["truncated"]
        return Transitions(rollout.observation, rollout.action.copy(), rewards, following, terminated, truncated)

    def decide(self, role: int, step: Step, which: np.ndarray) -> np.ndarray:
        decisions = decisions_of(step, which, self.own.roles[role][1])
        rows = step.rows[which]
        policy: BoardPolicy = self.own.agents[role]
        mask, expected = decisions.mask[:, :CHOICES], None
        # Saying the eyes' best word is no decision of the network's.
        kept = slice(None) if mask.shape == decisions.mask.shape else mask.any(1)
        if self.is_taught:
            features = policy.perceive(decisions)
            log_probabilities = np.zeros(mask.shape, np.float32)
            actions = np.minimum(self.teachers.agents[role].act(decisions), CHOICES - 1)
        else:
            features, log_probabilities, _ = policy.think(decisions)
            chances = np.exp(log_probabilities)
            if np.isnan(chances).any():
                raise FloatingPointError
            actions = draw(chances, decisions.uniform())
            if self.looks_ahead:
                uniform = low_uniform(decisions.streams[kept])
                expected = self.lookaheads[role].add(rows[kept], chances[kept], uniform)
        steps = Steps(
            features=features[kept],
            privileged=critic_features(self.table, rows[kept], step.seat[which][kept], self.config),
            mask=mask[kept],
            action=actions[kept].copy(),
            log_probabilities=log_probabilities[kept],
            potential=progress_potential(decisions.observation)[kept],
            expected_advantages=expected,
            observation=decisions.observation[kept, : policy.interface.columns] if self.reward else None,
        )
        self.keep(decisions.games[kept], steps)
        if decisions.sheets is not None and policy.encoder:
            self.keep_labelled(decisions, decisions.sheets)
        return decisions.with_best_words(actions)

    def keep(self, episodes: np.ndarray, steps: Steps) -> None:
        self.episodes.append(episodes)
        self.kept.append(steps)

    def keep_afterstates(self, role: int, left: Step) -> None:
        mask = np.zeros((len(left.rows), CHOICES), np.bool_)
        mask[:, Action.PASS] = True
        zeros = np.zeros(mask.shape, np.float32)
        steps = Steps(
            features=self.own.agents[role].features_at(left),
            privileged=critic_features(self.table, left.rows, left.seat, self.config),
            mask=mask,
            action=np.full(len(mask), int(Action.PASS)),
            log_probabilities=zeros,
            potential=progress_potential(left.observation),
            expected_advantages=zeros if self.looks_ahead else None,
            observation=None,
        )
        self.keep(left.rows * SEATS + left.seat, steps)

    def keep_labelled(self, decisions: Decisions, sheets: np.ndarray) -> None:
        (rows, seats) = np.divmod(decisions.games, SEATS)
        games = self.table.games
        doors = doors_seen(decisions)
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
