"""Widen a trained network without changing what it computes (Chen et al., 2016), so that it can learn more."""

import torch
from torch import nn

from pixo_ai.tasks.board.agents.learned.features import PARTS
from pixo_ai.tasks.board.agents.learned.network import SharedNetwork


def _joined_inputs(network: SharedNetwork) -> dict[str, list[int]]:
    """The layers whose input is several things side by side, and the sizes of those."""
    width = network.width
    return {"summary.0.0": [PARTS["table"][1], width, width // 2], "critic.0": [2 * width, width // 2]}


@torch.no_grad()
def grow(old: SharedNetwork, new: SharedNetwork) -> None:
    """Copy the old units into a new network that is no narrower. They start by ignoring all that is new."""
    old_layers = dict(old.named_modules())
    for name, layer in new.named_modules():
        if not isinstance(layer, nn.Linear):
            continue
        if name not in old_layers:
            layer.weight.zero_()
            continue
        trained = old_layers[name]
        units = layer.weight[: trained.out_features].zero_()
        targets = units.split(_joined_inputs(new).get(name, [layer.in_features]), 1)
        sources = trained.weight.split(_joined_inputs(old).get(name, [trained.in_features]), 1)
        for target, source in zip(targets, sources, strict=True):
            target[:, : source.shape[1]] = source
        if layer.bias is not None:
            layer.bias[: trained.out_features] = trained.bias
