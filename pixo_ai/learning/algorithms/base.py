"""What an algorithm is handed, and what it must do."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn

from pixo_ai.learning.networks import masked_log_softmax


@dataclass
class Experience:
    """Some steps of many games. Every tensor starts `[steps, games]`. A game that ends is followed by a new one.

    Args:
        features: What the network was given.
        masks: Which actions were legal.
        actions: What was played.
        log_probabilities: Of those actions, by the masked softmax of the network's logits.
        values: The network's, at the time.
        rewards: All that came until the seat's next decision.
        next_features: What followed. Where a game ended, they are of its end, and not of the next game.
        next_masks: Which actions were legal then.
        terminated: The game is over, and nothing more will come.
        truncated: The game was cut off, so its value must be bootstrapped.
    """

    features: Tensor
    masks: Tensor
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    rewards: Tensor
    next_features: Tensor
    next_masks: Tensor
    terminated: Tensor
    truncated: Tensor

    def to(self, device: torch.device) -> "Experience":
        """The same, on a device. An algorithm is handed its batches on its network's.

        Args:
            device: Where its tensors are to be.
        """
        return Experience(**{field.name: getattr(self, field.name).to(device) for field in fields(self)})

    def flat(self) -> "Experience":
        """The same, with one row for each transition."""
        return Experience(**{field.name: getattr(self, field.name).flatten(0, 1) for field in fields(self)})


class Algorithm:
    """The base of algorithms. It is built as `Class(network, **arguments)`.

    A checkpoint keeps those of its attributes that are modules, optimisers, tensors, arrays or numbers, and torch is
    seeded anew for each batch, so that a resumed run ends as an unbroken one. Make modules and optimisers in
    `__init__`. The network is in evaluation mode, so that `update` meets the very function that played; an algorithm
    that needs no such ratio may call its `train()`. The trained policy plays the legal action with the highest logit.

    Args:
        network: From features to `(logits, values)`.

    Attributes:
        games: How many are played side by side.
        rollout: The steps of each in one batch.
    """

    games = 512
    rollout = 32

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    def explore(self, logits: Tensor, masks: Tensor, progress: float) -> Tensor:
        """Return a legal action for each game. By default it is sampled from the masked softmax.

        Args:
            logits: The network's, `[games, actions]`.
            masks: Which actions are legal.
            progress: The share of the training that is done.
        """
        return torch.multinomial(masked_log_softmax(logits, masks).exp(), 1)[:, 0]

    def update(self, batch: Experience, progress: float) -> Mapping[str, float] | None:
        """Learn from a batch. Return any figures that are to go into the learning curves.

        Args:
            batch: What has been played since the last update.
            progress: The share of the training that is done.
        """
        raise NotImplementedError("an algorithm needs an update(batch, progress) method")
