"""Compare eyes on the same drawings: by the share that is uncovered, and with the drawings placed."""

from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pixo_ai.core.intervals import paired_differences
from pixo_ai.core.progress import progress
from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.drawings.placements import door_of
from pixo_ai.eyes.calibration import calibration_error
from pixo_ai.eyes.copies import CHUNK
from pixo_ai.eyes.deck import Deck, summarise_beliefs
from pixo_ai.eyes.measures import accuracy

if TYPE_CHECKING:
    from pixo_ai.eyes.lazy_deck import LiveDeck

Row = dict[str, Any]


class Trial(NamedTuple):
    """How some eyes fared under one condition. Its arrays are `[drawings, views]`."""

    condition: Row
    rank: np.ndarray
    confidence: np.ndarray

    @property
    def named(self) -> np.ndarray:
        return self.rank == 0

    def row(self) -> Row:
        """The calibration error is that of its worst view."""
        error = max(map(calibration_error, self.confidence.T, self.named.T))
        return self.condition | accuracy(self.named.mean(1), (self.rank < 5).mean(1)) | {"ece": error}


def _of_deck(deck: Deck, condition: Row, views: Any) -> Trial:
    drawings = np.arange(len(deck))[:, None]
    return Trial(condition, deck.true_rank[drawings, views], deck.top_probabilities[drawings, views, 0])


def _uncovered(pattern: Pattern, count: int) -> Row:
    return {"open": count, "share": count / pattern.regions}


def uncovering(deck: "Deck | LiveDeck", pattern: Pattern, seed: int) -> list[Trial]:
    """A trial for each number of open regions: all the views of a deck, or else one random order for each drawing."""
    counts = range(1, pattern.regions + 1)
    if isinstance(deck, Deck):
        opened = pattern.open_in(pattern.views).sum(1)
        return [_of_deck(deck, _uncovered(pattern, count), np.flatnonzero(opened == count)) for count in counts]
    orders = pattern.random_orders(len(deck), np.random.default_rng(seed))
    parts = []
    with progress("Uncovering", len(deck)) as advance:
        for rows in np.array_split(np.arange(len(deck)), -(-len(deck) // CHUNK)):
            beliefs = [deck.beliefs(rows, pattern.open_in(orders[rows, count])) for count in counts]
            parts.append(summarise_beliefs(np.stack(beliefs, 1), deck.word[rows], depth=1))
            advance(len(rows))
    rank, best = (np.concatenate([part[name] for part in parts]) for name in ("true_rank", "top_probabilities"))
    return [Trial(_uncovered(pattern, count), rank[:, [at]], best[:, at]) for at, count in enumerate(counts)]


def placed(deck: Deck, placement: str) -> Trial:
    """From a deck of placed drawings: through the doors that the placement is judged by."""
    own_doors = np.array([[1 << door_of(key_id)] for key_id in deck.ids])
    views = {"half": [ALL_DOORS], "quadrant": own_doors, "copies": 1 << np.arange(DOORS)}
    return _of_deck(deck, {"placement": placement}, views[placement])


def rows_of(trials: Mapping[str, list[Trial]]) -> list[Row]:
    return [{"eyes": name, **trial.row()} for name, own in trials.items() for trial in own]


def differences(trials: Mapping[str, list[Trial]]) -> list[Row]:
    """In top-1 accuracy, between every two eyes under every condition. The corrections span them all."""
    compared = [
        (name, other, first, second)
        for name, other in combinations(trials, 2)
        for first, second in zip(trials[name], trials[other], strict=True)
    ]
    found = paired_differences([(first.named, second.named) for *_, first, second in compared]) if compared else []
    return [
        {"eyes": name, "other": other, **first.condition}
        | {"difference": gap.value, "low": gap.low, "high": gap.high, "p_value": p_value}
        for (name, other, first, _), (gap, p_value) in zip(compared, found, strict=True)
    ]
