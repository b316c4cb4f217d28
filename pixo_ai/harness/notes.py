"""What is noted of each decision in a comparison's first games, on its way to the table "decisions"."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

Notes = dict[str, np.ndarray]  # columns, with an entry for each decision. Where nothing was noted, there are none.


def joined_notes(parts: Iterable[Notes]) -> Notes:
    filled = [part for part in parts if part]
    return {name: np.concatenate([part[name] for part in filled]) for name in filled[0]} if filled else {}


def by_game(steps: Iterable[Notes]) -> Notes:
    """A batch's notes come step by step. Here each `game` has its own together, and still in their order."""
    notes = joined_notes(steps)
    order = np.argsort(notes["game"], kind="stable") if notes else None
    return {name: column[order] for name, column in notes.items()}


def rows_of(columns: Mapping[str, Any], **constants: Any) -> Iterator[dict[str, Any]]:
    """The rows of some arrays or lists, after cells that all rows share."""
    listed = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()]
    for cells in zip(*listed, strict=True):
        yield constants | dict(zip(columns, cells, strict=True))


class EpisodeNotes:
    """Notes the steps of a batch of episodes.

    Args:
        first: The number of the batch's first episode in its comparison.
        limit: Episodes with lower numbers are noted.
        situation: Further columns for some rows of the batch, as they stand before a step.
        recorded: Episodes with lower numbers get a record, so they are noted too, and keep their transcripts.
    """

    def __init__(
        self, first: int, limit: int, situation: Callable[[np.ndarray], Notes] = lambda rows: {}, recorded: int = 0
    ) -> None:
        self.first = first
        self.limit = max(limit, recorded)
        self.recorded = recorded
        self.situation = situation
        self.steps: list[Notes] = []

    def before(self, rows: np.ndarray, steps: np.ndarray, actions: np.ndarray) -> None:
        self.rows = rows = rows[rows + self.first < self.limit]
        if len(rows):
            self.steps.append({"game": rows + self.first, "turn": steps[rows] + 1, "action": actions[rows]})
            self.steps[-1] |= self.situation(rows)

    def after(self, rewards: np.ndarray) -> None:
        if len(self.rows):
            self.steps[-1]["points"] = rewards[self.rows]

    def columns(self) -> Notes:
        return by_game(self.steps)
