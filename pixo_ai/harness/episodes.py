"""What a task's batch of episodes must do."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.errors import PixoError
from pixo_ai.harness.agents import draw
from pixo_ai.harness.language.questions import Narrator

Observations = Any  # float32 `[rows, size]`, or a dict of that as `observation`, and of `sheets`
Transition = tuple[np.ndarray, np.ndarray, np.ndarray]  # rewards, terminated, truncated


class Episodes:
    """A batch of episodes of one task. Write `reset`, `step`, `observe` and `mask`; the rest is optional.

    Each method takes `rows`, a rising array of the numbers of some episodes, and answers with a new array that has a
    row for each. All chance must follow from an episode's seed, so that it is the same in any batch and process.

    Args:
        count: How many episodes run side by side.
        observation_space: Of one episode: a float32 `Box` with one axis, or a `Dict` of that as `observation` and of
            `sheets`.
        actions: How many there are.

    Attributes:
        narrator: A `Narrator`, which puts the rules and the observations into words for language models.
        word_actions: The range of the actions that each name a word or class, if there are any. See `labels`.
    """

    narrator: Narrator | None = None
    word_actions = range(0)

    def __init__(self, count: int, observation_space: spaces.Space[Any], actions: int) -> None:
        self.count = count
        self.observation_space = observation_space
        self.actions = actions

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        """Start new episodes.

        Args:
            rows: Where.
            seeds: One for each.
        """
        raise NotImplementedError("episodes need a reset(rows, seeds) method")

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        """Play an action in some episodes, and return their rewards, `terminated` and `truncated`.

        Args:
            rows: Episodes that are not over.
            actions: A legal one for each.
        """
        raise NotImplementedError("episodes need a step(rows, actions) method")

    def observe(self, rows: np.ndarray) -> Observations:
        """All that the player may know, and nothing else.

        Args:
            rows: Of any episodes, also of those that are over.
        """
        raise NotImplementedError("episodes need an observe(rows) method")

    def mask(self, rows: np.ndarray) -> np.ndarray:
        """Booleans `[rows, actions]`: which are legal. Until an episode is over, at least one is.

        Args:
            rows: Of any episodes.
        """
        raise NotImplementedError("episodes need a mask(rows) method")

    def measures(self, rows: np.ndarray) -> Mapping[str, np.ndarray]:
        """Numbers by their names, which a comparison keeps for each episode and averages for each agent.

        Args:
            rows: Episodes that are over.
        """
        return {}

    def hidden(self, rows: np.ndarray) -> np.ndarray:
        """What the player may not know. It is an environment's `state()`, and is given to privileged agents.

        Args:
            rows: Of any episodes.
        """
        raise PixoError("this task shows no hidden state. Give its episodes a hidden(rows) method.")

    def labels(self, rows: np.ndarray) -> np.ndarray:
        """For a supervised loss: which of the `word_actions` is right, counted from 0, or -1 where none is due.

        Args:
            rows: Of any episodes.
        """
        raise PixoError("this task has no labels to learn from. Give its episodes a labels(rows) method.")

    def info(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Further entries for an environment's `info`.

        Args:
            rows: Of any episodes.
        """
        return {}

    def choose(self, rows: np.ndarray, options: Mapping[str, Any]) -> None:
        """Take the `options` of an environment's `reset`, just after the episodes have started.

        Args:
            rows: Those that have started.
            options: As the caller gave them.
        """

    def stand_in(self, rows: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Random legal actions, which an environment plays in place of illegal ones.

        Args:
            rows: Where they are needed.
            uniform: A number in [0, 1) for each, which follows from its seed.
        """
        return draw(self.mask(rows), uniform)

    def why_illegal(self, row: int, action: int) -> str:
        """A sentence for an error.

        Args:
            row: The episode.
            action: What was tried.
        """
        return f"action {action} is not legal now."

    def lend(self, out: np.ndarray | None) -> None:
        """An offer of memory for the observation vectors after the next step, to save a copy. It may be ignored.

        Args:
            out: float32 `[count, size]`, or None to take an earlier offer back.
        """

    def text(self, row: int) -> str:
        """A frame for `render_mode="ansi"`.

        Args:
            row: The episode.
        """
        raise PixoError("this task has no text to render. Give its episodes a text(row) method.")

    def picture(self, row: int) -> np.ndarray:
        """A frame for `render_mode="rgb_array"`, as uint8 `[height, width, 3]`.

        Args:
            row: The episode.
        """
        raise PixoError("this task has no picture to render. Give its episodes a picture(row) method.")


def vectors_of(observations: Observations) -> Any:
    """The vector of observations, or of their space, without any sheets."""
    return observations["observation"] if isinstance(observations, Mapping) else observations


def sheets_of(observations: Observations) -> np.ndarray | None:
    return observations.get("sheets") if isinstance(observations, Mapping) else None


def taken(observations: Observations, rows: Any) -> Observations:
    """One row, or some."""
    if isinstance(observations, dict):
        return {name: part[rows] for name, part in observations.items()}
    return observations[rows]
