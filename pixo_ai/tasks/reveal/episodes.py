"""A batch of episodes, each with one drawing."""

from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import IllegalActionError, PixoError
from pixo_ai.tasks.reveal import stepping
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.stepping import EPISODE, NO_BUDGET
from pixo_ai.tasks.reveal.viewers import BEST_WORD, COLUMNS, SHOWN, Viewer


class Shown(NamedTuple):
    """All that a player is told of some episodes."""

    observation: np.ndarray
    mask: np.ndarray
    sheets: np.ndarray | None


class Episodes:
    """`viewer` may stand in for the setup's own."""

    def __init__(self, setup: RevealSetup, count: int, viewer: Viewer | None = None) -> None:
        self.setup, self.viewer = setup, viewer or setup.viewer
        self.state, self.rows = np.zeros(count, EPISODE), np.arange(count)
        self.summaries = np.zeros((count, COLUMNS), np.float32)
        self.mask = np.zeros((count, setup.actions), np.bool_)  # as it was last shown
        self.shares, self.costs = setup.rules.pattern.shares, np.array(setup.rules.costs)
        self.first_drawing = np.searchsorted(self.viewer.word, np.arange(len(self.viewer.words) + 1))
        # Behind no open region all drawings are alike, and the belief is the prior.
        self.blank = self.viewer.summaries(self.rows[:1], np.zeros(1, np.int64))[0]

    def deal(self, rows: np.ndarray, seeds: np.ndarray, drawings: np.ndarray | None = None) -> None:
        """Start anew in some rows, on the drawings that follow from the seeds, or on those that are given."""
        stepping.deal(self.state, rows, seeds, self.first_drawing, self.costs)
        if drawings is not None:
            self.state["drawing"][rows], self.state["word"][rows] = drawings, self.viewer.word[drawings]
        self.summaries[rows] = self.blank

    def checked(self, actions: Any) -> np.ndarray:
        actions = np.asarray(actions)
        if actions.shape != self.rows.shape or actions.dtype.kind not in "iu":
            raise PixoError(
                f"the actions must be {len(self.rows)} whole number(s), one for each episode, not {actions.dtype} of "
                f"shape {actions.shape}."
            )
        return actions.astype(np.int64)

    def is_illegal(self, actions: np.ndarray) -> np.ndarray:
        """An episode that is over ignores its action."""
        nearest = np.minimum(np.maximum(actions, 0), self.mask.shape[1] - 1)
        return ~(self.mask[self.rows, nearest] & (nearest == actions) | self.state["over"])

    def refusal(self, row: int, action: int) -> IllegalActionError:
        reason = self.setup.rules.why_illegal(int(self.state["view"][row]), int(action), self.mask.shape[1])
        return IllegalActionError(reason, row)

    def step(self, actions: np.ndarray) -> np.ndarray:
        """Play legal actions, and return their rewards."""
        rewards = np.empty(len(actions), np.float32)
        stepping.advance(self.state, actions, self.summaries[:, BEST_WORD], self.shares, rewards)
        rows = np.flatnonzero(~self.state["over"])
        self.summaries[rows] = self.viewer.summaries(self.state["drawing"][rows], self.state["view"][rows])
        return rewards

    def show(self, rows: np.ndarray | None = None) -> Shown:
        """New arrays, for some rows or for all."""
        setup, slices, pattern = self.setup, self.setup.slices, self.setup.rules.pattern
        which, rows = (slice(None), self.rows) if rows is None else (rows, rows)
        observation, mask = np.empty((len(rows), setup.size), np.float32), np.empty((len(rows), setup.actions), bool)
        budget = NO_BUDGET if setup.rules.budget is None else setup.rules.budget
        stepping.show(self.state, rows, observation[:, slices["open"]], mask, pattern.is_ordered, budget)
        observation[:, slices["belief"].start : slices["candidates"].stop] = self.summaries[which, :SHOWN]
        observation[:, slices["cost"].start] = self.state["cost"][which]
        drawings, views = self.state["drawing"][which], self.state["view"][which]
        if "features" in slices:
            observation[:, slices["features"]] = self.viewer.features(drawings, views)
        self.mask[which] = mask
        sheets = setup.covered(drawings, views)[:, None] if setup.senses.observe == "pixels" else None
        return Shown(observation, mask, sheets)

    def streams(self, rows: np.ndarray, purpose: Purpose) -> np.ndarray:
        """A random integer for the decision that is due in each row."""
        return random_numbers(random_numbers(self.state["seed"][rows], purpose) + self.state["opened"][rows], purpose)
