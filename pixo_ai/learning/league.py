"""Who a policy trains against: fixed agents, itself and its past selves."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pixo_ai.harness.players import Player
from pixo_ai.learning.config import PAST, SELF
from pixo_ai.learning.policy import Policy
from pixo_ai.nn.checkpoints import section, set_weights, weights_of

MOST_PAST, SNAPSHOTS = 6, 20
FORGETTING = 0.1


def fixed_opponents(opponents: Sequence[Any], load: Callable[[Any], Player]) -> dict[int, Player]:
    """By their places in the list. One that is listed again is the same player."""
    players: dict[int, Player] = {}
    for place, spec in enumerate(opponents):
        if spec not in (SELF, PAST):
            players[place] = players.get(opponents.index(spec)) or load(spec)
    return players


class League:
    """How often each opponent is met, and the policy's latest past selves.

    Args:
        opponents: As `opponents=` lists them.
        is_prioritised: Whether the harder ones are met more often.
    """

    def __init__(self, opponents: Sequence[Any], is_prioritised: bool) -> None:
        self.has_past = PAST in opponents
        self.is_prioritised = is_prioritised
        self.past: list[dict[str, np.ndarray]] = []
        self.edge = np.ones(max(len(opponents), 1))  # the policy's wins against each, as a multiple of chance level

    def chances(self) -> np.ndarray:
        hardness = 1 / np.maximum(self.edge, 0.5) ** 2 if self.is_prioritised else np.ones(len(self.edge))
        return hardness / hardness.sum()

    def past_self(self, actor: Policy, rng: np.random.Generator) -> Policy | None:
        """A snapshot, if any opponent is one; before there is one, a copy of the actor."""
        if not self.has_past:
            return None
        old = actor.frozen()
        if self.past:
            set_weights(old.modules, self.past[rng.integers(len(self.past))])
        return old

    def note(self, places: np.ndarray, edges: np.ndarray) -> None:
        """Take in the finished episodes of one batch: the place of each one's opponent, and its edge."""
        for place in np.unique(places):
            self.edge[place] += FORGETTING * (edges[places == place].mean() - self.edge[place])

    def keep(self, policy: Policy, share_before: float, share_done: float) -> None:
        """Keep a past self, at even intervals of the training."""
        if self.has_past and int(share_done * SNAPSHOTS) > int(share_before * SNAPSHOTS):
            snapshot = {name: array.copy() for name, array in weights_of(policy.modules).items()}
            self.past = [*self.past, snapshot][-MOST_PAST:]

    def arrays(self) -> dict[str, np.ndarray]:
        past = {f"past{age}/{name}": array for age, weights in enumerate(self.past) for name, array in weights.items()}
        return {"edge": self.edge, **past}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.edge = arrays.get("edge", self.edge).copy()
        self.past = [weights for age in range(MOST_PAST) if (weights := section(arrays, f"past{age}/"))]
