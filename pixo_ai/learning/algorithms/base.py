"""What an algorithm must do."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from pixo_ai.learning.experience import Experience
from pixo_ai.learning.networks import masked_log_softmax


class Algorithm:
    """The base of algorithms. It is built as `Class(network, **arguments)`.

    A checkpoint keeps those of its attributes that are modules, optimisers, tensors, arrays or numbers, and torch is
    seeded anew for each batch, so that a resumed run ends as an unbroken one. Make modules and optimisers in
    `__init__`. The network is in evaluation mode, so that `update` meets the very function that played; an algorithm
    that needs no such ratio may call its `train()`. The trained policy plays the legal action with the highest logit.

    Args:
        network: From features to `(logits, values)`. `Experience.outputs` also runs one that has a memory.

    Attributes:
        games: How many are played side by side.
        rollout: The steps of each in one batch.
        overlap: Whether the next batch is played during an update, on another core, by the weights from before it.
            That suits an algorithm that corrects for older weights, as PPO's ratio does.
        generator: For the chance in `explore`, so that it does not depend on the update that runs beside it.
        reads_labels: Whether its batches hold the true words, which no seat may know, for a supervised loss.
        word_actions: If it reads labels, the training sets this to the range of the actions that each name a word.
        settings_class: For ours, the record of keys such as `ppo.clip`, which it is given after the network.
        training: For one that needs more of its task than `Experience`: a subclass of the task's `Training`.
    """

    games = 512
    rollout = 32
    overlap = False
    generator: torch.Generator | None = None
    reads_labels = False
    word_actions = range(0)
    settings_class: Any = None
    training: Any = None

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    def narrowed(self, logits: Tensor, masks: Tensor) -> Tensor:
        """Return the legal actions that it chooses among while it learns: by default all. A batch holds these masks.

        Args:
            logits: The network's, `[games, actions]`.
            masks: Which actions are legal.
        """
        return masks

    def explore(self, logits: Tensor, masks: Tensor, progress: float) -> Tensor:
        """Return a legal action for each game. By default it is sampled from the masked softmax.

        Args:
            logits: The network's, `[games, actions]`.
            masks: Which actions are legal.
            progress: The share of the training that is done.
        """
        return torch.multinomial(masked_log_softmax(logits, masks).softmax(1), 1, generator=self.generator)[:, 0]

    def update(self, batch: Experience, progress: float) -> Mapping[str, float] | None:
        """Learn from a batch. Return any figures that are to go into the learning curves.

        Args:
            batch: What has been played since the last update.
            progress: The share of the training that is done.
        """
        raise NotImplementedError("an algorithm needs an update(batch, progress) method")
