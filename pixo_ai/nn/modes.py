"""A policy must be one function while it plays and while it learns, or the ratio of its probabilities is false.

So its network stays in evaluation mode: dropout is off, and a normalisation uses its running statistics.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

STATISTICS_ROWS = 4096


def allow_gradients(network: nn.Module) -> None:
    """cuDNN takes a recurrent layer's gradient only in training mode, which without dropout changes nothing else."""
    for module in network.modules():
        if isinstance(module, nn.RNNBase) and not module.dropout:
            module.train()


@torch.no_grad()
def refresh_statistics(network: nn.Module, features: Tensor, run: Callable[[nn.Module, Tensor], Any]) -> None:
    """After an update, let layers such as BatchNorm move their running statistics toward those of its `features`.

    `run` passes some of them through the network.
    """
    keepers = [module for module in network.modules() if list(module.buffers(recurse=False))]
    if keepers and len(features) > 1:
        for module in keepers:
            module.training = True
        run(network, features[torch.randperm(len(features), device=features.device)[:STATISTICS_ROWS]])
        network.eval()
