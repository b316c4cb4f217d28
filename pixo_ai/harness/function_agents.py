"""Seat what another library has trained."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.harness.agents import Agent, TaskDecisions


class FunctionAgent(Agent):
    """An agent from any function of an observation and a mask. A bare function is seated as one of these.

    Args:
        function: Takes an observation, as an environment gives it, and a boolean mask. Returns a legal action.
        batched: Whether it takes a batch of each, and returns an action for each row. That is much faster.
        needs: The settings of the seat that it learned in, such as `{"guess": "words"}`.

    Example:
        >>> first_legal = pixo_ai.FunctionAgent(lambda observations, masks: masks.argmax(1), batched=True)
    """

    needs: Mapping[str, Any]
    keeps_games_apart = False  # the function is a user's

    def __init__(
        self, function: Callable[[Any, np.ndarray], Any], batched: bool = False, needs: Mapping[str, Any] | None = None
    ) -> None:
        self.function = function
        self.batched = batched
        self.needs = dict(needs or {})

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        if self.batched:
            return np.asarray(self.function(decisions.as_gymnasium(), decisions.mask))
        return np.array([self.function(decisions.as_gymnasium(row), mask) for row, mask in enumerate(decisions.mask)])


class ModelAgent(FunctionAgent):
    """A model of another library. A task may tell from its spaces which seat it needs.

    Args:
        function: From a batch of observations and masks to their actions.
        size: Of its observation vector.
        actions: How many its action space has.
        sheets: The shape of those in its observations: how many, and their size twice.
    """

    keeps_games_apart = True

    def __init__(self, function: Callable[..., Any], size: int, actions: int, sheets: tuple[int, ...] = ()) -> None:
        super().__init__(function, batched=True)
        self.size = size
        self.actions = actions
        self.sheet_count = sheets[0] if sheets else 0
        self.sheet_needs = {"sheet_size": sheets[-1]} if sheets else {}

    def prepare(self, briefing: Any) -> None:
        size, actions = briefing.sizes
        if size != self.size or self.actions not in (actions, actions - briefing.optional_actions):
            raise PixoError(
                f"this model has {self.size} inputs and {self.actions} actions, and here there are {size} and "
                f"{actions}, so it learned another task, or with other words, pattern or eyes. Give the task= and the "
                "settings that it learned with."
            )

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        return np.asarray(self.function(decisions.as_gymnasium(), decisions.mask[:, : self.actions]))
