"""Train with an `Algorithm`, a built-in one or a user's, on vector environments."""

from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.errors import PixoError, check_integer, notify
from pixo_ai.core.sources import is_ours
from pixo_ai.learning.algorithms.base import Algorithm, Experience
from pixo_ai.learning.config import MAX_BATCH, MAX_GAMES
from pixo_ai.learning.experience import EnvCollector
from pixo_ai.learning.networks import device_of
from pixo_ai.nn.checkpoints import section
from pixo_ai.nn.modes import allow_gradients, refresh_statistics


def checked_batch(algorithm: Any, steps: int) -> tuple[int, int]:
    """An algorithm's games and their steps in a batch, which is no larger than the whole training."""
    name = type(algorithm).__name__
    if not isinstance(algorithm, Algorithm):
        raise PixoError(f"{name} is not an algorithm: derive it from pixo_ai.Algorithm. See docs/parts.md.")
    games = check_integer(f"the games of {name}", algorithm.games, 1, MAX_GAMES)
    rollout = check_integer(f"with {games} games, the rollout of {name}", algorithm.rollout, 1, MAX_BATCH // games)
    return min(games, -(-steps // rollout)), rollout


class EnvLearner:
    def __init__(self, network: nn.Module, algorithm: Algorithm, collectors: list[EnvCollector], rollout: int) -> None:
        self.network = network
        self.algorithm = algorithm
        self.collectors = collectors
        self.rollout = rollout
        attributes = vars(algorithm).values()
        self.networks = [one for one in attributes if isinstance(one, nn.Module) and one is not network]
        self.optimisers = [one for one in attributes if isinstance(one, torch.optim.Optimizer)]

    def learn(self, batch: int, progress: float, rng: np.random.Generator) -> tuple[int, dict[str, float]]:
        """Play one batch, and learn from it. Returns its number of steps, and its figures."""
        first, *others = (one.collect(self.network, self.algorithm, self.rollout, progress) for one in self.collectors)
        for field in fields(Experience) if others else ():
            setattr(first, field.name, torch.cat([getattr(part, field.name) for part in (first, *others)], 1))
        allow_gradients(self.network)
        logged = self.algorithm.update(first, progress) or {}
        self.network.eval()
        if not is_ours(type(self.network).__module__):
            refresh_statistics(self.network, first.features.flatten(0, 1))
        if not isinstance(logged, Mapping):
            raise PixoError(f"{type(self.algorithm).__name__}.update must return a dict of figures, or nothing.")
        figures = {str(name): _number(value) for name, value in logged.items()}
        if returns := [value for collector in self.collectors for value in collector.finished_returns]:
            figures["episode_return"] = float(np.mean(returns))
        return first.actions.numel(), figures

    def arrays(self) -> dict[str, np.ndarray]:
        """What a checkpoint needs, beside the networks and the optimisers."""
        arrays = {}
        for name, value in vars(self.algorithm).items():
            entries = {f"{name}/{key}": one for key, one in value.items()} if isinstance(value, dict) else {name: value}
            for key, entry in entries.items():
                if isinstance(entry, Tensor):
                    arrays[f"tensor/{key}"] = entry.detach().cpu().numpy()
                elif isinstance(entry, np.ndarray | Number):
                    arrays[f"{'number' if isinstance(entry, Number) else 'array'}/{key}"] = np.asarray(entry)
        for number, collector in enumerate(self.collectors):
            arrays |= {f"collector{number}/{name}": array for name, array in collector.arrays().items()}
        return arrays

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        attributes = vars(self.algorithm)
        to_tensor = partial(torch.tensor, device=device_of(self.network))
        for kind, convert in {"tensor/": to_tensor, "array/": np.array, "number/": np.ndarray.item}.items():
            for path, array in section(arrays, kind).items():
                name, _, key = path.partition("/")
                home, key = (attributes.setdefault(name, {}), key) if key else (attributes, name)
                if isinstance(home.get(key), Tensor) and home[key].requires_grad:  # an optimiser holds on to it
                    home[key].data = torch.tensor(array, device=home[key].device)
                else:
                    home[key] = convert(array)  # type: ignore[operator]
        for number, collector in enumerate(self.collectors):
            collector.restore(section(arrays, f"collector{number}/"))
        if lost := [name for name, value in attributes.items() if _has_unkept_state(value)]:
            notify(f"a checkpoint does not keep {', '.join(lost)} of the algorithm, so this run may end otherwise.")


def _number(value: Any) -> float:
    return float(value.item() if isinstance(value, Tensor | np.ndarray) else value)


def _has_unkept_state(value: Any) -> bool:
    is_kept = isinstance(value, nn.Module | torch.optim.Optimizer)
    return not is_kept and any(hasattr(value, method) for method in ("append", "state_dict", "bit_generator"))
