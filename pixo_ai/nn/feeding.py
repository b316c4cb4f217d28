"""Keep a GPU fed: threads make batches ahead of the step that needs them."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import torch
from torch import Tensor

MAX_THREADS = 6


def fed(
    batch_at: Callable[[int], Sequence[Tensor]], steps: range, device: torch.device
) -> Generator[list[Tensor], None, None]:
    """The batch of each step, on the device.

    Args:
        batch_at: A pure function of the step. Threads gain only where it lets go of the GIL, as compiled code does.
        steps: Those that are left.
        device: On the processor, a batch is made when it is needed, since the network has the cores.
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
