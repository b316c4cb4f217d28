"""Seat what another library has trained."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.harness.agents import Agent, Briefing, Decisions
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import Layout


class FunctionAgent(Agent):
    """An agent from any function of an observation and a mask. A bare function is seated as one of these.

    Args:
        function: Takes an observation, as `Pixo-v0` gives it, and a boolean mask. Returns a legal action.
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
        self.function, self.batched, self.needs = function, batched, dict(needs or {})

    def act(self, decisions: Decisions) -> np.ndarray:
        if self.batched:
            return np.asarray(self.function(decisions.as_gymnasium(), decisions.mask))
        return np.array([self.function(decisions.as_gymnasium(row), mask) for row, mask in enumerate(decisions.mask)])


class ModelAgent(FunctionAgent):
    """A model of another library. If its spaces are those of a seat at the board, it asks for that seat.

    Args:
        function: From a batch of observations and masks to their actions.
        size: Of its observation vector.
        actions: How many its action space has.
        sheets: How many its observations have.
    """

    keeps_games_apart = True

    def __init__(self, function: Callable[..., Any], size: int, actions: int, sheets: int = 0) -> None:
        super().__init__(function, batched=True)
        self.size, self.actions, self.sheets = size, actions, sheets
        layout = Layout.of(size, actions)
        self.is_for_board = (layout.size, layout.actions) == (size, actions)
        if self.is_for_board:
            self.needs = {
                "guess": "words" if layout.words else "assisted",
                "observe": "pixels_with_own" if sheets > BOXES else "pixels" if sheets else "beliefs",
                "others_eyes": "known" if layout.knows_eyes else "unknown",
                "drafts": max(layout.drafts, 1),
            }
        self.fixed_needs = self.needs

    def prepare(self, briefing: Briefing) -> None:
        if briefing.sizes == (self.size, self.actions):
            return
        if self.is_for_board != (briefing.task == Briefing.task):
            learned = "the board game. Leave out" if self.is_for_board else "one drawing, or neither of ours. Add"
            raise PixoError(f"this model learned another task: {learned} task=reveal.")
        raise PixoError(
            f"this model has {self.size} inputs and {self.actions} actions, and here there are {briefing.sizes[0]} and "
            f"{briefing.sizes[1]}. Give the words, the pattern and the eyes that it learned with."
        )
