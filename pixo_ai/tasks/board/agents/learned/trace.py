"""The part of a recurrent policy's state that holds words, which a small GRU cannot.

For each box it keeps the belief of the widest view that the seat has had, and puts that in place of a narrower one's.
It is built from the seat's own observations alone, so it misses doors that open and close between its decisions.
"""

import numpy as np

from pixo_ai.tasks.board.agents.protocol import Decisions
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import SHOWN

TRACE = np.dtype(
    [
        ("belief", np.float32, SHOWN),
        ("words", np.int16, SHOWN),
        ("doors", np.int8),
        ("witness", np.int16),  # a refuted word, or -1: once it is no longer refuted, the box has been refilled
        ("clock", np.float32),
    ]
)


class Trace:
    def __init__(self, capacity: int) -> None:
        self.kept = np.zeros((capacity, BOXES), TRACE)

    def recall(self, decisions: Decisions) -> None:
        """Update the trace, and write it over the beliefs and candidate words of the decisions."""
        kept = self.kept[decisions.games]
        refuted = decisions["refuted"]
        doors = decisions["seen"].sum(2)
        is_witnessed = (kept["witness"] >= 0) & (np.take_along_axis(refuted, kept["witness"][..., None], 2)[..., 0] > 0)
        is_same = (is_witnessed | (kept["clock"] == decisions["clock"])) & (decisions["on_board"] > 0)
        wrong = np.take_along_axis(refuted, kept["words"], 2)
        left = kept["belief"] * (1 - wrong) / np.maximum(1 - (kept["belief"] * wrong).sum(2, keepdims=True), 1e-6)
        recalls = is_same & ~decisions.new_game[:, None] & (kept["doors"] > doors) & left.any(2)
        order = np.argsort(-left, 2, kind="stable")
        decisions["belief"][recalls] = np.minimum(np.take_along_axis(left, order, 2)[recalls], 1)
        decisions["candidates"][recalls] = np.take_along_axis(kept["words"], order, 2)[recalls]
        kept["belief"], kept["words"] = decisions["belief"], decisions["candidates"]
        kept["doors"], kept["clock"] = np.where(recalls, kept["doors"], doors), decisions["clock"]
        kept["witness"] = np.where(decisions["wrong"] > 0, refuted.argmax(2), -1)
        self.kept[decisions.games] = kept
