"""The lookahead: what the critic makes of each action that a policy might have played, on copies of the true game.

All the actions of a decision meet the same drawings and dice, so the differences between them hold far less luck than
the advantage of the one that was sampled. With `ppo.rounds`, each copy is played on before it is judged. What a door
gives away to the opponents then shows in their moves, and need not be foreseen by the critic.

This is for training only: it reads what no seat may know.
"""

from typing import NamedTuple

import numpy as np

from pixo_ai.tasks.board.agents.dispatch import CALLER, Dispatcher
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.envs.rewards import progress_potential
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.table.privileged import privileged_features
from pixo_ai.tasks.board.table.table import Table

TRIED_TOGETHER = 2048  # more would not fit the cache
WAITING_DECISIONS = 512
LOW_BITS = 2**16


def low_uniform(streams: np.ndarray) -> np.ndarray:
    """A number strictly between 0 and 1 from the low bits, since the action was drawn with the high ones.

    At 0, an action would be tried however small its chance, and its ratio of probabilities would know no bound.
    """
    return (streams % LOW_BITS + 0.5) / LOW_BITS


def critic_features(table: Table, rows: np.ndarray, seats: np.ndarray, config: LookaheadConfig) -> np.ndarray:
    """What the critic knows beyond the observation. Without a privileged critic, that is nothing."""
    privileged = privileged_features(table, rows, seats)
    return privileged if config.privileged_critic else np.zeros_like(privileged)


class Seating(NamedTuple):
    """Who plays the seats of a batch of games."""

    own: Dispatcher  # the learner, which in a copy takes its likeliest actions
    rivals: Dispatcher

    def at_copies(self, copies: Table, rows: np.ndarray) -> "Seating":
        return Seating(self.own.at_copies(copies, rows), self.rivals.at_copies(copies, rows))


def _play_rounds(seating: Seating, seats: np.ndarray, turns: np.ndarray) -> None:
    """Play each game until its seat has a decision in a given turn or a later one."""
    table = seating.own.table
    step = table.observe()
    while True:
        is_there = (step.seat == seats[step.rows]) & (table.games["turn"][step.rows] >= turns[step.rows])
        if not (goes_on := ~(step.over | is_there)).any():
            return
        own, rivals = (side.choose(step, np.where(goes_on, side.roles_to_act(step), CALLER)) for side in seating)
        step = table.step(np.maximum(own, rivals)[goes_on], step.rows[goes_on])


def _values_after(
    actions: np.ndarray, policy: BoardPolicy, seating: Seating, rows: np.ndarray, config: LookaheadConfig
) -> np.ndarray:
    table = seating.own.table
    copies, then = table.what_if(actions, rows)
    if config.rounds:
        turns = table.games["turn"][rows] + config.rounds * table.setup.rules.players
        _play_rounds(seating.at_copies(copies, rows), then.seat, turns)
        then = copies.observe(then.seat)
    privileged = critic_features(copies, then.rows, then.seat, config)
    values = policy.predict(policy.features_at(then), None, privileged)[1]
    if config.shaping:
        values += config.shaping * progress_potential(then.observation)
    return then.status["rewards"][then.rows, then.seat] + config.gamma * ~then.status["terminated"] * values


def actions_to_try(chances: np.ndarray, uniform: np.ndarray, sure_trial: float) -> np.ndarray:
    """Bool `[decisions, actions]`. Where only one would be tried there is nothing to compare, and none is."""
    is_tried = chances > (sure_trial * uniform)[:, None]
    is_tried[np.arange(len(chances)), chances.argmax(1)] = True
    return is_tried & (is_tried.sum(1, keepdims=True) > 1)


def expected_advantages(values: np.ndarray, chances: np.ndarray, sure_trial: float) -> np.ndarray:
    """`[decisions, actions]`: each action's chance times its advantage, which is its share of the policy gradient."""
    # Measured from the likeliest action, which is always tried, so that one that is not adds nothing.
    gains = values - np.take_along_axis(values, chances.argmax(1)[:, None], 1)
    gains[np.isnan(gains)] = 0
    # An action's chance over its chance of being tried, with no division by a number that may be tiny.
    weighted = np.maximum(chances, np.float32(sure_trial)) * gains
    return weighted - chances * weighted.sum(1, keepdims=True)


class Waiting(NamedTuple):
    """Some decisions of one step."""

    advantages: np.ndarray  # of all that step's decisions
    places: np.ndarray  # of these among them
    chances: np.ndarray
    is_tried: np.ndarray


class Lookahead:
    """Decisions wait here, on copies of their games, until there are enough for large passes of the table and critic.

    Args:
        policy: Whose critic judges.
        seating: Of the games that are being played.
        config: The training's.
    """

    def __init__(self, policy: BoardPolicy, seating: Seating, config: LookaheadConfig) -> None:
        self.policy = policy
        self.seating = seating
        self.config = config
        # The game that each copy is of.
        self.origins = np.zeros(WAITING_DECISIONS + len(seating.own.table.games), np.int64)
        self.copies = seating.own.table.copies(self.origins)
        self.count = 0
        self.waiting = list[Waiting]()

    def add(self, rows: np.ndarray, chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """For the decisions that are due in `rows`: their `expected_advantages`, which are 0 until `finish`."""
        is_tried = actions_to_try(chances, uniform, self.config.sure_trial)
        advantages = np.zeros_like(chances)
        if len(places := np.flatnonzero(is_tried.any(1))):
            free = slice(self.count, self.count + len(places))
            self.copies.overwrite(free, self.seating.own.table, rows[places])
            self.origins[free], self.count = rows[places], free.stop
            self.waiting.append(Waiting(advantages, places, chances[places], is_tried[places]))
        if self.count >= WAITING_DECISIONS:
            self.finish()
        return advantages

    def finish(self) -> None:
        """Try the actions of all the decisions that wait."""
        if not self.waiting:
            return
        is_tried = np.concatenate([part.is_tried for part in self.waiting])
        values = np.full(is_tried.shape, np.nan, np.float32)
        seating = self.seating.at_copies(self.copies, self.origins)
        for trials in np.array_split(np.argwhere(is_tried), -(-is_tried.sum() // TRIED_TOGETHER)):
            decision, action = np.ascontiguousarray(trials.T)
            values[decision, action] = _values_after(action, self.policy, seating, decision, self.config)
        ends = np.cumsum([len(part.places) for part in self.waiting])
        for part, own in zip(self.waiting, np.split(values, ends[:-1]), strict=True):
            part.advantages[part.places] = expected_advantages(own, part.chances, self.config.sure_trial)
        self.count = 0
        self.waiting = []
