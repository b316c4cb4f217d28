"""Several eyes as one. Each sees sheets of its own kind, and their log-probabilities are added with weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.drawings.words import word_key
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.classifier import SAMPLE_SHEETS, Classifier, Render, for_each_sheet


class CombinedEyes(Classifier):
    """It knows the words that all its members know. A sheet of it is a record, with a field for each member's.

    Args:
        name: For errors.
        members: Any eyes, for one pattern.
        weights: `[open regions, members]`. By default it takes the mean.
    """

    def __init__(self, name: str, members: Sequence[Classifier], weights: np.ndarray | None = None) -> None:
        self.name = name
        self.members = list(members)
        self.pattern = members[0].pattern
        if any(member.pattern != self.pattern for member in members):
            raise PixoError(f"the eyes of {name} are for different patterns. Combine eyes for one pattern.")
        shared = set.intersection(*(set(map(word_key, member.words)) for member in members))
        self.words = tuple(word for word in members[0].words if word_key(word) in shared)
        if len(self.words) < 2:
            raise PixoError(f"the eyes of {name} have fewer than two words in common. Combine eyes that share words.")
        self.columns = [columns_of(member.words, self.words) for member in members]
        self.size = max(member.size for member in members)
        self.takes_pictures = any(member.takes_pictures for member in members)
        self.is_slow = any(member.is_slow for member in members)
        samples = [member.sample_sheets for member in members if member.is_slow]
        self.sample_sheets = min(samples, default=SAMPLE_SHEETS)
        self.device = getattr(members[0], "device", "cpu")
        self.computed_in = " and ".join(sorted({member.computed_in for member in members}))
        equal = np.full((self.pattern.regions + 1, len(members)), 1 / len(members), np.float32)
        self.weights = equal if weights is None else weights
        self.hash = fingerprint([member.hash for member in members], self.weights)

    @property
    def takes_strokes(self) -> bool:
        return any(member.takes_strokes for member in self.members)

    def sheets_from(self, render: Render) -> np.ndarray:
        parts = {str(number): member.sheets_from(render) for number, member in enumerate(self.members)}
        sheets = np.empty(len(parts["0"]), [(name, part.dtype, part.shape[1:]) for name, part in parts.items()])
        for name, part in parts.items():
            sheets[name] = part
        return sheets

    def votes(self, sheets: np.ndarray, views: np.ndarray) -> np.ndarray:
        """`[sheets, views, words, members]`: the logits of each member."""
        votes = [
            member.logits(np.ascontiguousarray(sheets[str(number)]), views)[..., columns]
            for number, (member, columns) in enumerate(zip(self.members, self.columns, strict=True))
        ]
        return np.stack(votes, -1)

    def logits(self, sheets: np.ndarray, views: Any = range(VIEWS)) -> np.ndarray:
        views = for_each_sheet(views, sheets)
        weights = self.weights[self.pattern.open_in(views).sum(-1)]
        return (self.votes(sheets, views) * weights[:, :, None]).sum(-1)
