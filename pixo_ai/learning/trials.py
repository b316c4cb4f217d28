"""The lookahead: what the critic makes of each action that a policy might have played, on copies of the true game.

All the actions of a decision meet the same drawings and dice, so the differences between them hold far less luck than
the advantage of the one that was sampled. This is for training only: it reads what no seat may know.
"""

import numpy as np

from pixo_ai.agents.learned.policy import Policy
from pixo_ai.envs.rewards import progress_potential
from pixo_ai.learning.config import PPOConfig
from pixo_ai.table.privileged import privileged_features
from pixo_ai.table.table import Table

TRIED_TOGETHER = 1024  # more would not fit the cache
LOW_BITS = 2**16


def low_uniform(streams: np.ndarray) -> np.ndarray:
    """A number strictly between 0 and 1 from the low bits, since the action was drawn with the high ones.

    At 0, an action would be tried however small its chance, and its ratio of probabilities would know no bound.
    """
    return (streams % LOW_BITS + 0.5) / LOW_BITS


def critic_features(table: Table, rows: np.ndarray, seats: np.ndarray, config: PPOConfig) -> np.ndarray:
    """What the critic knows beyond the observation. Without a privileged critic, that is nothing."""
    privileged = privileged_features(table, rows, seats)
    return privileged if config.privileged_critic else np.zeros_like(privileged)


def _values_after(actions: np.ndarray, policy: Policy, table: Table, rows: np.ndarray, config: PPOConfig) -> np.ndarray:
    copies, then = table.what_if(actions, rows)
    privileged = critic_features(copies, then.rows, then.seat, config)
    values = policy.predict(policy.features_of(then.observation, then.sheets), None, privileged)[1]
    if config.shaping:
        values += config.shaping * progress_potential(then.observation)
    return then.status["rewards"][then.rows, then.seat] + config.gamma * ~then.status["terminated"] * values


def action_values(
    policy: Policy, table: Table, rows: np.ndarray, chances: np.ndarray, uniform: np.ndarray, config: PPOConfig
) -> np.ndarray:
    """`[decisions, actions]` for the decisions that are due in `rows`, with NaN for an action that was not tried."""
    is_tried = chances > (config.sure_trial * uniform)[:, None]
    is_tried[np.arange(len(rows)), chances.argmax(1)] = True
    decision, action = np.nonzero(is_tried & (is_tried.sum(1, keepdims=True) > 1))
    values = np.full(chances.shape, np.nan, np.float32)
    for start in range(0, len(decision), TRIED_TOGETHER):
        some = slice(start, start + TRIED_TOGETHER)
        values[decision[some], action[some]] = _values_after(action[some], policy, table, rows[decision[some]], config)
    return values


def expected_advantages(values: np.ndarray, chances: np.ndarray, sure_trial: float) -> np.ndarray:
    """`[decisions, actions]`: each action's chance times its advantage, which is its share of the policy gradient."""
    # Measured from the likeliest action, which is always tried, so that one that is not adds nothing.
    gains = values - np.take_along_axis(values, chances.argmax(1)[:, None], 1)
    gains[np.isnan(gains)] = 0
    # An action's chance over its chance of being tried, with no division by a number that may be tiny.
    weighted = np.maximum(chances, np.float32(sure_trial)) * gains
    return weighted - chances * weighted.sum(1, keepdims=True)
