"""Who a policy trains against: fixed agents, itself and its past selves, the harder ones more often."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pixo_ai.harness.players import Player
from pixo_ai.learning.config import PAST, SELF
from pixo_ai.nn.checkpoints import section, set_weights, weights_of
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.agents.loading import load_player

MOST_PAST, SNAPSHOTS = 6, 20
FORGETTING = 0.1


def fixed_opponents(opponents: Sequence[Any]) -> dict[int, Player]:
    """By their places in the list. One that is listed again is the same player, asked once for all its games."""
    players: dict[int, Player] = {}
    for place, spec in enumerate(opponents):
        if spec not in (SELF, PAST):
            players[place] = players.get(opponents.index(spec)) or load_player(spec)
    return players


class League:
    def __init__(self, opponents: Sequence[Any], fixed: dict[int, Player], learner: Player) -> None:
        self.learner = learner
        self.kinds = opponents
        self.fixed = fixed
        self.past: list[dict[str, np.ndarray]] = []
        # The learner's wins against each kind, as a multiple of chance level.
        self.edge = np.ones(len(self.kinds))

    def chances(self) -> np.ndarray:
        hardness = 1 / np.maximum(self.edge, 0.5) ** 2
        return hardness / hardness.sum()

    def past_self(self, actor: Player, rng: np.random.Generator) -> Player:
        """A snapshot; before there is one, a copy of the actor."""
        old: BoardPolicy = actor.agent.frozen()
        if self.past:
            set_weights(old.modules, self.past[rng.integers(len(self.past))])
        return Player(PAST, old, actor.needs)

    def fields(self, actor: Player, rng: np.random.Generator) -> list[Player | None]:
        """A player for each kind of opponent; None stands for the learner itself, as which `actor` plays."""
        kinds = enumerate(self.kinds)
        return [self.past_self(actor, rng) if kind == PAST else self.fixed.get(place) for place, kind in kinds]

    def note(self, kind: np.ndarray, edge: np.ndarray, share_done: float, share_before: float) -> None:
        """Take in the games of one batch, and keep a past self at even intervals."""
        for place in np.unique(kind):
            self.edge[place] += FORGETTING * (edge[kind == place].mean() - self.edge[place])
        if PAST in self.kinds and int(share_done * SNAPSHOTS) > int(share_before * SNAPSHOTS):
            snapshot = {name: array.copy() for name, array in weights_of(self.learner.agent.modules).items()}
            self.past = [*self.past, snapshot][-MOST_PAST:]

    def arrays(self) -> dict[str, np.ndarray]:
        past = {f"past{age}/{name}": array for age, weights in enumerate(self.past) for name, array in weights.items()}
        return {"edge": self.edge, **past}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.edge = arrays["edge"].copy()
        self.past = [weights for age in range(MOST_PAST) if (weights := section(arrays, f"past{age}/"))]
