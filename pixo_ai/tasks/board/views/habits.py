"""An agent's habits, read from the table "decisions"."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas

KEYS = ("game", "seed", "turn", "seat", "line")
HABIT = np.dtype(
    [("confidence", np.float32), ("closed", np.int8), ("did", np.bool_), *((key, np.int64) for key in KEYS)]
)


def habits_in(decisions: "pandas.DataFrame") -> np.ndarray:
    """A `HABIT` for each chance to guess or to close a door, about the box on offer that the agent is surest of."""
    chances = decisions[decisions["surest_box"].notna()]
    habits = np.zeros(len(chances), HABIT)
    habits["confidence"] = chances["surest_confidence"]
    habits["closed"] = chances["surest_closed"]
    closes_it = (chances["action"] == "close") & (chances["box"] == chances["surest_box"])
    habits["did"] = (chances["action"] == "guess") | closes_it
    for key in KEYS:
        habits[key] = chances[key]
    return habits
