"""A reward of a user's own, in place of a task's."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, blamed, resolve_part

WIN = "win"  # the task's own reward


@dataclass
class Transitions:
    """What a reward function is given: a row for each step, from one decision of a seat to its next, or to the end.

    Args:
        observations: The vectors that the seat saw.
        actions: What it played.
        rewards: What the task itself paid for that step.
        next_observations: The vectors that it saw next.
        terminated: Whether the episode ended there.
        truncated: Whether it was cut off there.

    Example:
        >>> def hasty(steps):
        ...     return steps.rewards - 0.01
        >>> pixo_ai.train(reward=hasty)
    """

    observations: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    next_observations: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray


class OwnReward:
    """A user's function of `Transitions`, with its answers checked."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.function: Callable[[Transitions], Any] = part.build()
        if not callable(self.function):
            raise PixoError(f"the reward {part.name} is not a function of a batch of steps. See docs/tasks.md.")

    def __call__(self, steps: Transitions) -> np.ndarray:
        with blamed(f"the reward {self.part.name}"):
            rewards = np.array(self.function(steps), np.float32)
        if rewards.shape != steps.actions.shape:
            raise PixoError(
                f"the reward {self.part.name} must give a number for each of {len(steps.actions)} steps, but gave an "
                f"array of shape {rewards.shape}."
            )
        if not np.isfinite(rewards).all():
            raise PixoError(f"the reward {self.part.name} gave NaN or infinity. Let it give finite numbers.")
        return rewards


def own_reward(reward: Any, built_in: Collection[str] = (WIN,)) -> OwnReward | None:
    """What `reward=` names, or None if the task itself pays that one."""
    if isinstance(reward, OwnReward | None):
        return reward
    part = resolve_part("reward", reward, dict.fromkeys(built_in))
    return None if part.is_built_in else OwnReward(part)
