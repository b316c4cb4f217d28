"""The lookahead: what the critic makes of each action that a policy might have played, on copies of the true game.

All the actions of a decision meet the same drawings and dice, so the differences between them hold far less luck than
the advantage of the one that was sampled. This is for training only: it reads what no seat may know.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from pixo_ai.agents.learned.policy import Policy
from pixo_ai.envs.rewards import progress_potential
from pixo_ai.learning.config import PPOConfig
from pixo_ai.nn.devices import CPU, autocast
from pixo_ai.table.privileged import privileged_features
from pixo_ai.table.table import Table

SURE_TRIAL = 0.03  # a less likely action is tried only now and then, and counts for more when it is
JUDGED_TOGETHER, PADDING = 1024, 256  # the CPU's kernels are generated anew for each size of batch
LOW_BITS = 2**16


def low_uniform(streams: np.ndarray) -> np.ndarray:
    """A number strictly between 0 and 1 from the low bits, since the action was drawn with the high ones.

    At 0, an action would be tried however small its chance, and its ratio of probabilities would know no bound.
    """
    return (streams % LOW_BITS + 0.5) / LOW_BITS


def critic_features(table: Table, rows: np.ndarray, seats: np.ndarray, config: PPOConfig) -> np.ndarray:
    """What the critic knows beyond the observation. Without a privileged critic, that is nothing."""
    return privileged_features(table, rows, seats) * np.float32(config.privileged_critic)


class Trials(NamedTuple):
    step: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    discount: np.ndarray


class Lookahead:
    def __init__(self, policy: Policy, config: PPOConfig, precision: torch.dtype) -> None:
        self.policy, self.config, self.precision = policy, config, precision
        self.trials: list[Trials] = []
        self.waiting: list[tuple[np.ndarray, np.ndarray]] = []
        self.values: list[np.ndarray] = []

    def try_actions(
        self,
        table: Table,
        rows: np.ndarray,
        first_step: int,
        chances: np.ndarray,
        uniform: np.ndarray,
        features_of: Callable[[np.ndarray, np.ndarray | None], np.ndarray],
    ) -> None:
        """For the decisions that are due in `rows`, which are numbered from `first_step`."""
        is_tried = chances / SURE_TRIAL > uniform[:, None]
        decision, action = np.nonzero(is_tried & (is_tried.sum(1, keepdims=True) > 1))
        if not len(decision):
            return
        copies, then = table.what_if(action, rows[decision])
        discount = np.float32(self.config.gamma) * ~then.status["terminated"]
        reward = then.status["rewards"][then.rows, then.seat]
        reward += discount * self.config.shaping * progress_potential(then.observation)
        self.trials.append(Trials(first_step + decision, action, reward, discount))
        privileged = critic_features(copies, then.rows, then.seat, self.config)
        self.waiting.append((features_of(then.observation, then.sheets), privileged))
        if sum(len(features) for features, _ in self.waiting) >= JUDGED_TOGETHER:
            self._judge()

    @torch.no_grad()
    def _judge(self) -> None:
        count = sum(len(features) for features, _ in self.waiting)
        features, privileged = (
            torch.from_numpy(np.concatenate([*parts, parts[0][:1].repeat(-count % PADDING, 0)]))
            for parts in zip(*self.waiting, strict=True)
        )
        with autocast(CPU, self.precision):
            self.values.append(self.policy.evaluate(features.to(self.precision), None, privileged)[1].numpy()[:count])
        self.waiting = []

    def action_values(self, shape: tuple[int, ...]) -> np.ndarray:
        """`[steps, actions]`, with NaN for an action that was not tried."""
        values = np.full(shape, np.nan, np.float32)
        if self.waiting:
            self._judge()
        if self.trials:
            trials = Trials(*map(np.concatenate, zip(*self.trials, strict=True)))
            values[trials.step, trials.action] = trials.reward + trials.discount * np.concatenate(self.values)
        return values

    def expected_advantages(self, chances: np.ndarray) -> np.ndarray:
        """`[steps, actions]`: each action's chance times its advantage, which is its share of the policy gradient."""
        values = self.action_values(chances.shape)
        # Measured from the likeliest action, which is always tried, so that one that is not adds nothing.
        gains = np.nan_to_num(values - np.take_along_axis(values, chances.argmax(1)[:, None], 1))
        # An action's chance over its chance of being tried, with no division by a number that may be tiny.
        weighted = np.maximum(chances, np.float32(SURE_TRIAL)) * gains
        return weighted - chances * weighted.sum(1, keepdims=True)
