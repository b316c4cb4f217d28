"""A batch of episodes, each with one drawing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.render import PAPER
from pixo_ai.harness.episodes import Episodes, Observations, Transition
from pixo_ai.tasks.reveal import stepping
from pixo_ai.tasks.reveal.layout import bounds
from pixo_ai.tasks.reveal.narrator import RevealNarrator
from pixo_ai.tasks.reveal.rendering import Frame
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.stepping import EPISODE, NO_BUDGET
from pixo_ai.tasks.reveal.viewers import BEST_WORD, COLUMNS, SHOWN, Viewer


class RevealEpisodes(Episodes):
    """`viewer` may stand in for the setup's own."""

    def __init__(self, setup: RevealSetup, count: int, viewer: Viewer | None = None) -> None:
        self.setup = setup
        self.viewer = viewer or setup.viewer
        space: spaces.Space[Any] = spaces.Box(*bounds(setup.slices, len(self.viewer.words)))
        if setup.senses.observe == "pixels":
            side = setup.senses.sheet_size
            space = spaces.Dict({"observation": space, "sheets": spaces.Box(0, PAPER, (1, side, side), np.uint8)})
        super().__init__(count, space, setup.actions)
        self.narrator = RevealNarrator(setup.rules, setup.senses, self.viewer.words, dict(setup.slices))
        self.word_actions = range(setup.rules.guess + 1, setup.actions)
        self.pattern = setup.rules.pattern
        self.shares = self.pattern.shares
        self.costs = np.array(setup.rules.costs)
        self.budget = NO_BUDGET if setup.rules.budget is None else setup.rules.budget
        self.first_drawing = np.searchsorted(self.viewer.word, np.arange(len(self.viewer.words) + 1))
        self.state = np.zeros(count, EPISODE)
        self.summaries = np.zeros((count, COLUMNS), np.float32)
        # Behind no open region all drawings are alike, and the belief is the prior.
        self.blank = self.viewer.summaries(np.zeros(1, np.int64), np.zeros(1, np.int64))[0]

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        stepping.deal(self.state, rows, seeds, self.first_drawing, self.costs)
        self.summaries[rows] = self.blank

    def choose(self, rows: np.ndarray, options: Mapping[str, Any]) -> None:
        """With `drawing`, which has a number for every episode of the batch, those drawings are dealt."""
        if (given := options.get("drawing")) is None:
            return
        drawings = np.asarray(given).reshape(-1)
        is_whole = drawings.dtype.kind in "iu" and len(drawings) == self.count
        if not is_whole or drawings.min() < 0 or drawings.max() >= len(self.viewer):
            raise PixoError(
                f"the option drawing takes a number from 0 to {len(self.viewer) - 1} for each episode, not {given!r}."
            )
        self.state["drawing"][rows] = drawings[rows]
        self.state["word"][rows] = self.viewer.word[drawings[rows]]

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        rewards = np.empty(len(rows), np.float32)
        stepping.advance(self.state, rows, actions, self.summaries[:, BEST_WORD], self.shares, rewards)
        has_guessed = actions >= self.pattern.regions
        looking = rows[~has_guessed]
        self.summaries[looking] = self.viewer.summaries(self.state["drawing"][looking], self.state["view"][looking])
        return rewards, has_guessed, np.zeros(len(rows), np.bool_)

    def observe(self, rows: np.ndarray) -> Observations:
        vectors = np.empty((len(rows), self.setup.size), np.float32)
        shown = SHOWN if self.setup.senses.has_eyes else 0
        stepping.show(self.state, rows, self.summaries, self.pattern.regions, shown, vectors)
        if self.setup.senses.observe == "beliefs":
            return vectors
        drawings, views = self.state["drawing"][rows], self.state["view"][rows]
        if self.setup.senses.observe == "pixels":
            return {"observation": vectors, "sheets": self.setup.covered(drawings, views)[:, None]}
        vectors[:, self.setup.slices["features"]] = self.viewer.features(drawings, views)
        return vectors

    def mask(self, rows: np.ndarray) -> np.ndarray:
        mask = np.empty((len(rows), self.actions), np.bool_)
        stepping.fill_mask(self.state, rows, self.pattern.regions, self.pattern.is_ordered, self.budget, mask)
        if not self.setup.senses.has_eyes:
            mask[:, self.setup.rules.guess] = False
        return mask

    def hidden(self, rows: np.ndarray) -> np.ndarray:
        return self.state[rows]

    def labels(self, rows: np.ndarray) -> np.ndarray:
        return self.state["word"][rows]

    def why_illegal(self, row: int, action: int) -> str:
        if action == self.setup.rules.guess and not self.setup.senses.has_eyes:
            return f"action {action} says the eyes' best word, and there are none. The words start at {action + 1}."
        return self.setup.rules.why_illegal(int(self.state["view"][row]), action, self.actions)

    def text(self, row: int) -> str:
        return Frame(self.setup, self.state[row], self.summaries[row]).text()

    def picture(self, row: int) -> np.ndarray:
        return Frame(self.setup, self.state[row], self.summaries[row]).picture()
