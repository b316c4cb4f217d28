"""What the critic makes of each action that a policy might have played, on copies of the true game.

All the actions of a decision meet the same drawings and dice, so the differences between them hold far less luck than
the advantage of the one that was sampled. This is for training only: it reads what no seat may know.
"""

import numpy as np
import torch

from pixo_ai.agents.learned.features import features_of
from pixo_ai.agents.learned.network import PolicyNetwork
from pixo_ai.agents.scripted.fitting import DeckStatistics
from pixo_ai.game.actions import CHOICES
from pixo_ai.learning.plan import Plan
from pixo_ai.nn.devices import CPU, autocast
from pixo_ai.table.layout import named
from pixo_ai.table.privileged import privileged_features
from pixo_ai.table.table import Table

SURE_TRIAL = 0.03  # a less likely action is tried only now and then, and counts for more when it is
JUDGED_TOGETHER, PADDING = 1024, 256  # the CPU's kernels are generated anew for each size of batch


def potential_of(observation: np.ndarray) -> np.ndarray:
    """A seat's lead over the mean of its opponents, in laps."""
    steps, players = named(observation, "steps_left"), named(observation, "present").sum(1)
    return steps[:, 1:].sum(1) / (players - 1) - steps[:, 0]


class Lookahead:
    def __init__(self, network: PolicyNetwork, plan: Plan, precision: torch.dtype) -> None:
        self.network, self.plan, self.precision = network, plan, precision
        self.trials: list[tuple[np.ndarray, ...]] = []
        self.waiting: list[tuple[np.ndarray, np.ndarray]] = []
        self.values: list[np.ndarray] = []

    def try_actions(
        self,
        table: Table,
        rows: np.ndarray,
        first_step: int,
        chances: np.ndarray,
        uniform: np.ndarray,
        fit: DeckStatistics,
    ) -> None:
        """For the decisions that are due in `rows`, which are numbered from `first_step`."""
        tried_share = np.minimum(chances / SURE_TRIAL, 1)
        is_tried = tried_share > uniform[:, None]
        decision, action = np.nonzero(is_tried & (is_tried.sum(1, keepdims=True) > 1))
        if not len(decision):
            return
        copies, then = table.what_if(action, rows[decision])
        discount = np.float32(self.plan.gamma) * ~then.status["terminated"]
        reward = then.status["rewards"][then.rows, then.seat]
        reward += discount * self.plan.shaping * potential_of(then.observation)
        self.trials.append((first_step + decision, action, tried_share[decision, action], reward, discount))
        self.waiting.append((features_of(then.observation, fit), privileged_features(copies, then.rows, then.seat)))
        if sum(len(features) for features, _ in self.waiting) >= JUDGED_TOGETHER:
            self._judge()

    @torch.no_grad()
    def _judge(self) -> None:
        count = sum(len(features) for features, _ in self.waiting)
        features, secrets = (
            torch.from_numpy(np.concatenate([*parts, parts[0][:1].repeat(-count % PADDING, 0)]))
            for parts in zip(*self.waiting, strict=True)
        )
        with autocast(CPU, self.precision):
            self.values.append(self.network(features.to(self.precision), None, secrets)[1].numpy()[:count])
        self.waiting = []

    def gains(self, chances: np.ndarray) -> np.ndarray:
        """`[steps, actions]`: each action's chance times its advantage, which is its share of the policy gradient."""
        values = np.zeros((len(chances), CHOICES), np.float32)
        if not self.trials:
            return values
        if self.waiting:
            self._judge()
        step, action, tried_share, reward, discount = map(np.concatenate, zip(*self.trials, strict=True))
        values[step, action] = reward + discount * np.concatenate(self.values)
        # Measured from the likeliest action, which is always tried, so that one that is not adds nothing.
        values[step, action] = (values[step, action] - values[step, chances.argmax(1)[step]]) / tried_share
        return chances * (values - (chances * values).sum(1, keepdims=True))
