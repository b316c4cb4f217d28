"""The decisions of a batch in the order of their play, and their way into `Experience`."""

from typing import Any

import numpy as np
import torch

from pixo_ai.harness.rewards import OwnReward, Transitions
from pixo_ai.learning.experience import Experience

OUTCOME = {
    "actions": np.int64,
    "log_probabilities": np.float32,
    "values": np.float32,
    "rewards": np.float32,
    "terminated": np.bool_,
    "truncated": np.bool_,
    "following": np.int64,  # the row of the seat's next view
}


class Buffer:
    """A row for each view that a seat had: its features and mask, and if it then decided, what came of that.

    Args:
        capacity: The most rows of a batch. Their memory serves every batch.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.columns: dict[str, np.ndarray] = {name: np.zeros(capacity, kind) for name, kind in OUTCOME.items()}
        self.count = 0

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def clear(self) -> None:
        self.count = 0
        for name in OUTCOME:
            self.columns[name].fill(0)

    def add(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        """Append some rows, and return their numbers."""
        first = self.count
        self.count += len(columns["features"])
        for name, values in columns.items():
            if name not in self.columns:
                self.columns[name] = np.empty((self.capacity, *values.shape[1:]), values.dtype)
            self.columns[name][first : self.count] = values
        return np.arange(first, self.count)

    def copies(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {name: column[rows] for name, column in self.columns.items()}

    def pay(self, rows: np.ndarray, reward: OwnReward) -> None:
        """Replace the rewards of some finished transitions with a user's."""
        observations = self["observations"]
        self["rewards"][rows] = reward(
            Transitions(
                observations=observations[rows],
                actions=self["actions"][rows],
                rewards=self["rewards"][rows],
                next_observations=observations[self["following"][rows]],
                terminated=self["terminated"][rows],
                truncated=self["truncated"][rows],
            )
        )

    def experience(self, rows: np.ndarray, steps: int) -> Experience:
        """Finished transitions, seat after seat, in columns of so many steps."""
        rows = np.ascontiguousarray(rows.reshape(-1, steps).T)
        following = self["following"][rows]
        tensors: dict[str, Any] = {name: self[name][rows] for name in OUTCOME if name != "following"}
        for name in self.columns.keys() & {"features", "masks", "states"}:
            tensors[name] = self[name].take(rows, 0)
            tensors[f"next_{name}"] = self[name].take(following, 0)
        if "labels" in self.columns:
            tensors["labels"] = self["labels"][rows]
        # Where the next row is not what followed, as where another seat's steps begin, the trajectory is cut off.
        is_cut_off = self["moments"][following[:-1]] != self["moments"][rows[1:]]
        tensors["truncated"][:-1] |= is_cut_off & ~tensors["terminated"][:-1]
        return Experience(**{name: torch.from_numpy(array) for name, array in tensors.items()})
