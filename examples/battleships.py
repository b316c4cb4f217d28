"""A task of one's own: find a hidden ship with as few misses as you can. `docs/tasks.md` walks through it.

pixo compare task=battleships:Battleships
pixo train task=battleships:Battleships size=6
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from matplotlib.figure import Figure

import pixo_ai


def placements(size: int, length: int) -> np.ndarray:
    """Booleans `[placements, cells]`: every way in which the ship can lie."""
    across = np.zeros((size, size - length + 1, size, size), bool)
    for row in range(size):
        for start in range(size - length + 1):
            across[row, start, row, start : start + length] = True
    down = across.swapaxes(2, 3)
    return np.concatenate([across, down]).reshape(-1, size * size)


class Searches(pixo_ai.Episodes):
    """Action `i` uncovers cell `i`. A miss costs 1, and the episode ends once all of the ship is found."""

    def __init__(self, count: int, size: int, length: int) -> None:
        cells = size * size
        super().__init__(count, spaces.Box(0, 1, (2 * cells,), np.float32), actions=cells)
        self.placements = placements(size, length)
        self.ship = np.zeros((count, cells), bool)
        self.uncovered = np.zeros((count, cells), bool)

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        chosen = [np.random.default_rng(seed).integers(len(self.placements)) for seed in seeds]
        self.ship[rows] = self.placements[chosen]
        self.uncovered[rows] = False

    def step(self, rows: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.uncovered[rows, actions] = True
        rewards = np.where(self.ship[rows, actions], 0.0, -1.0)
        terminated = ~(self.ship[rows] & ~self.uncovered[rows]).any(1)
        truncated = np.zeros(len(rows), bool)
        return rewards, terminated, truncated

    def observe(self, rows: np.ndarray) -> np.ndarray:
        hits = self.uncovered[rows] & self.ship[rows]
        misses = self.uncovered[rows] & ~self.ship[rows]
        return np.concatenate([hits, misses], 1).astype(np.float32)

    def mask(self, rows: np.ndarray) -> np.ndarray:
        return ~self.uncovered[rows]

    def hidden(self, rows: np.ndarray) -> np.ndarray:
        return self.ship[rows]

    def measures(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {"shots": self.uncovered[rows].sum(1)}


class Counter(pixo_ai.Agent):
    """It counts the placements that fit all that it has seen, and tries the cell that most of them cover."""

    def prepare(self, briefing: Any) -> None:
        self.placements = placements(briefing.options["size"], briefing.options["length"]).astype(np.float32)

    def act(self, decisions: Any) -> np.ndarray:
        covers_hits = decisions["hits"] @ self.placements.T == decisions["hits"].sum(1, keepdims=True)
        avoids_misses = decisions["misses"] @ self.placements.T == 0
        counts = (covers_hits & avoids_misses) @ self.placements * decisions.mask
        return decisions.sample(counts == counts.max(1, keepdims=True))


class Oracle(pixo_ai.Agent):
    """It is shown the ship, and every result says so."""

    privileged = True

    def act(self, decisions: Any) -> np.ndarray:
        return (decisions.state & decisions.mask).argmax(1)


class SearchReporter(pixo_ai.TaskReporter):
    """The usual report, and how many shots each agent needed."""

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        shots = self.read("episodes").groupby("agent", sort=False)["shots"]
        spread = shots.agg(["min", "median", "max"]).reset_index()
        return super().tables() | {"shots": spread.to_dict("records")}

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"shots": self.shots}

    def shots(self) -> Figure:
        figure = Figure((5.6, 3.2), layout="constrained")
        axes = figure.subplots()
        for agent, episodes in self.read("episodes").groupby("agent", sort=False):
            axes.ecdf(episodes["shots"], label=agent)
        axes.set(xlabel="Shots", ylabel="Share of ships found")
        axes.legend()
        return figure


class Battleships(pixo_ai.Task):
    """One ship lies hidden on a square grid.

    Args:
        size: The cells along each side of the grid.
        length: The cells of the ship.
    """

    name = "battleships"
    reporter = SearchReporter

    def __init__(self, size: int = 5, length: int = 3) -> None:
        if not 2 <= length <= size:
            raise pixo_ai.PixoError(f"a ship of length={length} does not fit size={size}. Give 2 <= length <= size.")
        self.size = size
        self.length = length
        cells = size * size
        self.slices = {"hits": slice(0, cells), "misses": slice(cells, 2 * cells)}
        self.return_range = (length - cells, 0)
        self.baselines = {"counter": Counter, "oracle": Oracle}

    def episodes(self, count: int) -> Searches:
        return Searches(count, self.size, self.length)


def hits_pay(steps: pixo_ai.Transitions) -> np.ndarray:
    """A reward of one's own, for `reward=battleships:hits_pay`: a miss costs 1 as before, and a hit pays 1."""
    return np.where(steps.rewards < 0, -1.0, 1.0)
