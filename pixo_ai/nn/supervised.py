"""The loop that trains eyes and hands. A step follows from the seed, so a resumed run ends as an unbroken one."""

import os
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.errors import PixoError
from pixo_ai.core.metrics import Metrics
from pixo_ai.core.progress import progress
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import keep_freed_memory

MAX_THREADS = 6  # that make batches
DECAY_SHARE = 0.7  # of the steps, over which the learning rate falls to 0
REPORTS = 20


def fed(
    batch_at: Callable[[int], Sequence[Tensor]], steps: range, device: torch.device
) -> Generator[list[Tensor], None, None]:
    """The batch of each step, on the device. To keep a GPU fed, threads make them ahead.

    Args:
        batch_at: A pure function of the step. Threads gain only where it lets go of the GIL, as compiled code does.
        steps: Those that are left.
        device: On the CPU, a batch is made when it is needed, since the network has the cores.
    """
    if device.type == "cpu":
        yield from (list(batch_at(step)) for step in steps)
        return

    def ready(step: int) -> list[Tensor]:
        return [part.pin_memory() if device.type == "cuda" else part for part in batch_at(step)]

    threads = min(MAX_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[list[Tensor]]] = deque(pool.submit(ready, step) for step in steps[: 2 * threads])
        for step in steps:
            if step + 2 * threads in steps:
                ahead.append(pool.submit(ready, step + 2 * threads))
            yield [part.to(device, non_blocking=device.type == "cuda") for part in ahead.popleft().result()]


class Schedule(NamedTuple):
    steps: int
    learning_rate: float
    warm_up: int
    seed: int
    checkpoint_seconds: float

    def rate_at(self, step: int) -> float:
        return self.learning_rate * min((step + 1) / self.warm_up, 1, (1 - step / self.steps) / DECAY_SHARE)


class SupervisedTraining(ABC):
    """Making one checks the settings and the drawings, and writes nothing.

    Attributes:
        title: For the progress bar.
        optimisers: A group of weights may have a `pace`, by which its learning rate is multiplied.
        settings: All that decides which weights come of it, but for the drawings.
        data_hash: Of the drawings.
        curve: The rows of the learning curves, once it has run.
        rank: Under `torchrun`, this process's. Only rank 0 reports and writes.
    """

    title: str
    network: nn.Module
    optimisers: Sequence[torch.optim.Optimizer]
    device: torch.device
    precision: torch.dtype
    schedule: Schedule
    settings: Mapping[str, Any]
    data_hash: str
    curve: list[dict[str, float]]
    rank = 0

    @abstractmethod
    def batch_at(self, step: int) -> Sequence[Tensor]:
        """On the CPU. It may be asked ahead, and from another thread."""

    @abstractmethod
    def loss_of(self, batch: Sequence[Tensor]) -> Tensor:
        """It must not wait for the device."""

    @abstractmethod
    def scores(self) -> dict[str, float]:
        """For the learning curves."""

    def learn(self, step: int, batch: Sequence[Tensor]) -> Tensor:
        torch.manual_seed(int(np.random.default_rng([self.schedule.seed, 2, step, self.rank]).integers(2**62)))
        self.network.train()
        loss = self.loss_of(batch)
        loss.backward()
        self.network.eval()
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.schedule.rate_at(step) * group.get("pace", 1)
            optimiser.step()
            optimiser.zero_grad()
        return loss.detach()

    def resumed(self, folder: Path) -> dict[str, Any]:
        """The state of the training in `folder`, with the weights restored from its checkpoint if it has one."""
        state: dict[str, Any] = {"step": 0, "cpu_seconds": 0.0, "metrics": [], "data": self.data_hash}
        if (folder / CHECKPOINT).exists():
            state |= load_checkpoint(folder / CHECKPOINT, [self.network], self.optimisers, self.settings)[0]
        if state["data"] != self.data_hash:
            raise PixoError(f"the drawings have changed since {folder} was started. Restore them, or start a new run.")
        return state | {"settings": self.settings}

    def take_steps(self, state: dict[str, Any], folder: Path) -> None:
        """Those that are left. `state` is kept up to date."""
        keep_freed_memory()
        total = self.schedule.steps
        steps = range(state["step"], self.schedule.steps)
        saved = -np.inf
        started = time.process_time()
        self.curve = state["metrics"]
        with (
            nullcontext() if self.rank else closing(Metrics(folder, state["metrics"], steps.start)) as metrics,
            closing(fed(self.batch_at, steps, self.device)) as batches,
            progress(self.title, total, steps.start) as advance,
        ):
            for step, batch in zip(steps, batches, strict=True):
                loss = self.learn(step, batch)
                is_last = step + 1 == total
                state["step"] = step + 1
                state["cpu_seconds"] = state["cpu_seconds"] + time.process_time() - started
                is_reported = is_last or (step + 1) % max(total // REPORTS, 1) == 0
                # Reading the loss makes us wait for a GPU. What has diverged stays so, and no checkpoint takes it.
                if (loss.is_cpu or is_reported) and not torch.isfinite(loss):
                    raise DivergedError(step, folder)
                if metrics and is_reported:
                    scores = self.scores()
                    metrics.add(step + 1, loss=loss.item(), cpu_seconds=state["cpu_seconds"], **scores)
                    advance(0, **scores)
                if metrics and (is_last or time.monotonic() - saved > self.schedule.checkpoint_seconds):
                    save_checkpoint(folder / CHECKPOINT, [self.network], self.optimisers, state)
                    saved = time.monotonic()
                started = time.process_time()
                advance(1, **{"loss": loss.item()} if loss.is_cpu or is_reported else {})
        self.network.eval()
