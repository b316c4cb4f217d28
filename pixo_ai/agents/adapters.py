"""Seat what another library has trained."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from pixo_ai.agents.protocol import Agent, Decisions
from pixo_ai.game.actions import CHOICES
from pixo_ai.table.layout import Layout


class NeedsOfSpaces(dict[str, Any]):
    """The seat that a model's spaces stand for in the board game. The other task reads the spaces in its own way."""

    actions: int
    size: int | None


class FunctionAgent(Agent):
    """An agent from any function of an observation and a mask. A bare function is seated as one of these.

    Args:
        function: Takes an observation, as `Pixo-v0` gives it, and a boolean mask. Returns a legal action.
        batched: Whether it takes a batch of each, and returns an action for each row. That is much faster.
        needs: The settings of the seat that it learned in, such as `{"guess": "words"}`.

    Example:
        >>> first_legal = pixo_ai.FunctionAgent(lambda observations, masks: masks.argmax(1), batched=True)
    """

    keeps_games_apart = False  # the function is a user's

    def __init__(
        self, function: Callable[[Any, np.ndarray], Any], batched: bool = False, needs: Mapping[str, Any] | None = None
    ) -> None:
        self.function, self.batched, self.needs = (
            function,
            batched,
            copy.copy(needs) if isinstance(needs, dict) else dict(needs or {}),
        )

    def act(self, decisions: Decisions) -> np.ndarray:
        if self.batched:
            return np.asarray(self.function(decisions.as_gymnasium(), decisions.mask))
        return np.array([self.function(decisions.as_gymnasium(row), mask) for row, mask in enumerate(decisions.mask)])


def senses_for(actions: int, sees_pixels: bool = False, size: int | None = None) -> dict[str, Any]:
    """The seat whose spaces a model was built for. `size` is that of its observation vector."""
    layout = Layout.of(size, actions) if size else Layout(actions - CHOICES)
    needs = NeedsOfSpaces(guess="words" if layout.words else "assisted", observe="pixels" if sees_pixels else "beliefs")
    needs.update(others_eyes="known" if layout.knows_eyes else "unknown", drafts=max(layout.drafts, 1))
    needs.actions, needs.size = actions, size
    return needs


def _predict(model: Any, observations: Any, masks: np.ndarray) -> np.ndarray:
    return model.predict(observations, action_masks=masks, deterministic=True)[0]


def from_model(model: Any) -> FunctionAgent:
    """A MaskablePPO of sb3-contrib, playing its likeliest action."""
    sees_pixels = hasattr(model.observation_space, "spaces")
    vector = model.observation_space["observation"] if sees_pixels else model.observation_space
    needs = senses_for(int(model.action_space.n), sees_pixels, vector.shape[0])
    return FunctionAgent(partial(_predict, model), batched=True, needs=needs)
