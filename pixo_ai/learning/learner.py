"""One batch of any training: choose its opponents, have it played, and let the algorithm learn from it."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.errors import PixoError
from pixo_ai.harness.evaluator import torch_threads
from pixo_ai.learning.algorithms.base import Algorithm
from pixo_ai.learning.algorithms.imitation import Imitation
from pixo_ai.learning.attributes import attributes_of, restore_attributes, stored_attributes
from pixo_ai.learning.collector import Collector, Order, Played
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.league import League
from pixo_ai.learning.networks import device_of, one_step
from pixo_ai.learning.policy import Policy
from pixo_ai.nn.checkpoints import section, set_weights, weights_of
from pixo_ai.nn.modes import allow_gradients, refresh_statistics

MOST_COLLECTORS = 8  # more would only wait for Python's lock
USUAL_DISCOUNT = 0.99


def share_out(threads: int, overlap: bool, device: torch.device) -> tuple[int, int]:
    """How many threads may collect games, and how many torch has for an update.

    Torch gets half at most. Its threads meet after every operation, so one that loses its core holds all of them up.
    """
    updaters = max(threads // 2, 1) if device.type == "cpu" else 1
    collectors = threads - updaters if overlap and device.type == "cpu" else threads
    return min(max(collectors, 1), MOST_COLLECTORS), updaters


class Learner:
    """With `algorithm.overlap`, a batch is played by the weights from before the last update, while that update runs.

    Args:
        config: The training's.
        policy: What learns.
        algorithm: Built around the policy's network.
        collector: What plays the batches.
        league: What chooses their opponents.
        taught_share: The share of the steps that a teacher plays.
    """

    def __init__(
        self,
        config: TrainingConfig,
        policy: Policy,
        algorithm: Algorithm,
        collector: Collector,
        league: League,
        taught_share: float,
    ) -> None:
        self.config = config
        self.policy = policy
        self.algorithm = algorithm
        self.collector = collector
        self.league = league
        self.taught_share = taught_share
        self.networks = [one for one in attributes_of(algorithm, nn.Module) if one is not policy.network]
        self.optimisers = attributes_of(algorithm, torch.optim.Optimizer)
        self.imitate: Any = getattr(algorithm, "imitate", None)
        if taught_share and not self.imitate:
            gamma = getattr(getattr(algorithm, "config", algorithm), "gamma", USUAL_DISCOUNT)
            imitation = Imitation(policy.network, gamma)
            self.imitate = imitation.update
            self.optimisers.append(imitation.optimiser)
        self.next_actor: Policy | None = None
        self.ahead: Played | None = None  # the next batch, if it has been played
        self.before_ahead: dict[str, np.ndarray] = {}  # the collector as it was then, since a checkpoint holds no batch

    def order(self, number: int, steps_done: int, actor: Policy) -> Order:
        progress = steps_done / self.config.steps
        rng = np.random.default_rng([self.config.seed, number, 2])
        past = self.league.past_self(actor, rng)
        return Order(number, progress, actor, past, self.league.chances(), progress < self.taught_share, rng)

    def learn(self, number: int, steps_done: int) -> tuple[int, dict[str, float]]:
        """Play one batch, and learn from it. Returns its number of steps, and its figures."""
        threads = torch.get_num_threads()
        overlap = self.algorithm.overlap
        collectors, updaters = 1, threads
        if self.collector.is_threaded(overlap):
            collectors, updaters = share_out(threads, overlap, device_of(self.policy.network))
        played = self.ahead
        self.ahead = None
        with torch_threads(updaters), ThreadPoolExecutor(1) as pool:
            if played is None:
                played = self.collector.play(self.order(number, steps_done, self.next_actor or self.policy), collectors)
            steps_after = steps_done + played.steps
            self.league.note(played.places, played.edges)
            self.league.keep(self.policy, steps_done / self.config.steps, steps_after / self.config.steps)

            playing = None
            self.next_actor = self.policy.frozen() if overlap and steps_after < self.config.steps else None
            if self.next_actor and updaters < threads:
                self.before_ahead = self.collector.arrays()
                order = self.order(number + 1, steps_after, self.next_actor)
                playing = pool.submit(self.collector.play, order, collectors)
            figures = self.update(played.batch, steps_done / self.config.steps)
        self.ahead = playing.result() if playing else None
        return played.steps, figures | played.figures

    def update(self, batch: Any, progress: float) -> dict[str, float]:
        network = self.policy.network
        is_taught = progress < self.taught_share
        allow_gradients(network)
        logged = (self.imitate if is_taught else self.algorithm.update)(batch, progress) or {}
        network.eval()
        if "network" in self.policy.own_parts:
            features = torch.as_tensor(batch.features).flatten(0, -2).to(device_of(network))
            refresh_statistics(network, features, one_step)
        if not isinstance(logged, Mapping):
            raise PixoError(f"{type(self.algorithm).__name__}.update must return a dict of figures, or nothing.")
        figures = {str(name): _number(value) for name, value in logged.items()}
        return figures | ({"imitating": is_taught} if self.taught_share else {})

    def arrays(self) -> dict[str, np.ndarray]:
        """What a checkpoint needs, beside the networks and the optimisers."""
        actor = weights_of(self.next_actor.modules) if self.next_actor else {}
        arrays = self.before_ahead if self.ahead else self.collector.arrays()
        arrays = arrays | stored_attributes(self.algorithm) | self.league.arrays()
        return arrays | {f"actor/{name}": array for name, array in actor.items()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        restore_attributes(self.algorithm, arrays, device_of(self.policy.network))
        self.league.restore(arrays)
        self.collector.restore(arrays)
        self.ahead = None
        self.next_actor = None
        if weights := section(arrays, "actor/"):
            self.next_actor = self.policy.frozen()
            set_weights(self.next_actor.modules, weights)


def _number(value: Any) -> float:
    return float(value.item() if isinstance(value, Tensor | np.ndarray) else value)
