"""What plays a training's batches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.sources import is_ours
from pixo_ai.harness.rewards import OwnReward
from pixo_ai.learning.algorithms.base import Algorithm
from pixo_ai.learning.buffer import Buffer
from pixo_ai.learning.config import MAX_BATCH, MAX_GAMES
from pixo_ai.learning.games import Games
from pixo_ai.learning.networks import device_of
from pixo_ai.learning.policy import Policy
from pixo_ai.learning.trajectories import Actors, Trajectories
from pixo_ai.nn.checkpoints import section


class Order(NamedTuple):
    """A batch that is yet to be played."""

    number: int
    progress: float
    actor: Policy
    past: Policy | None
    chances: np.ndarray  # of each opponent
    is_taught: bool
    rng: np.random.Generator


class Played(NamedTuple):
    batch: Any  # for the algorithm
    steps: int
    places: np.ndarray  # for each finished episode, that of its opponent in the list
    edges: np.ndarray  # and 0, or the number of players if it was won
    figures: dict[str, float]


class Collector:
    """What a `Learner` needs of whatever plays its batches."""

    def play(self, order: Order, threads: int) -> Played:
        raise NotImplementedError

    def is_threaded(self, overlap: bool) -> bool:
        """Whether it plays in threads of its own. A user's code stays in the user's thread."""
        return False

    def arrays(self) -> dict[str, np.ndarray]:
        """What a checkpoint must keep of it. Later play does not change them."""
        return {}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        """Go on from a checkpoint."""


def checked_batch(algorithm: Any, steps: int) -> tuple[int, int]:
    """An algorithm's games and their steps in a batch, which is no larger than the whole training."""
    name = type(algorithm).__name__
    if not isinstance(algorithm, Algorithm):
        raise PixoError(f"{name} is not an algorithm: derive it from pixo_ai.Algorithm. See docs/parts.md.")
    games = check_integer(f"the games of {name}", algorithm.games, 1, MAX_GAMES)
    rollout = check_integer(f"with {games} games, the rollout of {name}", algorithm.rollout, 1, MAX_BATCH // games)
    return min(games, -(-steps // rollout)), rollout


def shares_of(total: int, chances: np.ndarray) -> np.ndarray:
    """Whole numbers that add up to the total, in the proportions of the chances."""
    return np.diff(np.rint(total * np.cumsum(chances)).astype(np.int64), prepend=0)


class ExperienceCollector(Collector):
    """It gives any algorithm `Experience`, in which each opponent has its share of the columns.

    Args:
        algorithm: What explores.
        tables: To take in turn, one for each batch: its games against each opponent.
        rollout: The steps in a column.
        reward: A user's.
        is_ours: Whether the task, the features and the agents are all our own code.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        tables: Sequence[Sequence[Games]],
        rollout: int,
        reward: OwnReward | None,
        is_ours: bool,
    ) -> None:
        self.algorithm = algorithm
        self.rollout = rollout
        self.reward = reward
        self.is_ours = is_ours
        self.columns = sum(len(games.rows) for games in tables[0])
        # Beside its transitions, a batch holds open decisions, last views, and what its last step brings too many.
        chairs = max(sum(games.returns.size for games in table) for table in tables)
        self.buffer = Buffer(2 * self.columns * rollout + 12 * chairs)
        every = dict.fromkeys(games for table in tables for games in table)
        self.trajectories = {
            games: Trajectories(games, self.buffer, reward is not None, algorithm.reads_labels) for games in every
        }
        self.tables = tables

    def is_threaded(self, overlap: bool) -> bool:
        chooses_by_our_code = all(is_ours(one.__module__) for one in (self.algorithm.narrowed, self.algorithm.explore))
        return overlap and self.is_ours and not self.reward and chooses_by_our_code

    def play(self, order: Order, threads: int) -> Played:
        algorithm = self.algorithm
        if algorithm.overlap:
            seed = int(order.rng.integers(2**62))
            algorithm.generator = torch.Generator(device_of(order.actor.network)).manual_seed(seed)
        actors = Actors(
            network=order.actor.network,
            narrowed=algorithm.narrowed,
            explore=lambda logits, masks: algorithm.explore(logits, masks, order.progress),
            past=order.past.network if order.past else None,
            is_taught=order.is_taught,
        )
        table = self.tables[order.number % len(self.tables)]
        self.buffer.clear()
        finished = []
        places: list[int] = []
        returns: list[float] = []
        for place, share in enumerate(shares_of(self.columns, order.chances)):
            if share:
                trajectories = self.trajectories[table[place]]
                finished.append(trajectories.play(actors, share * self.rollout))
                places += [place] * len(trajectories.returns)
                returns += trajectories.returns
        rows = np.concatenate(finished)
        if self.reward:
            self.buffer.pay(rows, self.reward)
        batch = self.buffer.experience(rows, self.rollout).to(device_of(algorithm.network))
        edges = (np.array(returns) > 0) * np.array([table[place].table_size for place in places], np.int64)
        figures = {"episode_return": float(np.mean(returns))} if returns else {}
        if returns and table[0].table_size > 1:
            figures["training_win_rate"] = float(np.mean(edges > 0))
        return Played(batch, len(rows), np.array(places, np.int64), edges, figures)

    def arrays(self) -> dict[str, np.ndarray]:
        numbered = enumerate(self.trajectories.values())
        return {f"collector{number}/{name}": array for number, one in numbered for name, array in one.arrays().items()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        for number, trajectories in enumerate(self.trajectories.values()):
            trajectories.restore(section(arrays, f"collector{number}/"))
