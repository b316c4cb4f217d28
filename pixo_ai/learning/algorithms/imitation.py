"""Behavioural cloning, with which `ppo.imitate` begins the training of any algorithm that has no `imitate` method."""

import torch
from torch import nn

from pixo_ai.learning.algorithms.base import Algorithm
from pixo_ai.learning.experience import Experience
from pixo_ai.learning.networks import masked_log_softmax

LEARNING_RATE = 2e-3
MINIBATCH = 512


class Imitation(Algorithm):
    """The critic learns the teacher's values meanwhile, by one-step TD with the discount `gamma`."""

    def __init__(self, network: nn.Module, gamma: float) -> None:
        super().__init__(network)
        self.gamma = gamma
        self.optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)

    def update(self, batch: Experience, progress: float) -> dict[str, float]:
        history = []
        returns = (batch.rewards + self.gamma * batch.next_values(self.network)).flatten()
        steps = batch.flat()
        for rows in batch.minibatches(MINIBATCH):
            logits, values = batch.outputs(self.network, rows)
            imitation_loss = -masked_log_softmax(logits, steps.masks[rows]).gather(1, steps.actions[rows, None]).mean()
            value_loss = (values - returns[rows]).square().mean()

            self.optimiser.zero_grad()
            (imitation_loss + value_loss).backward()
            self.optimiser.step()
            history.append(torch.stack([imitation_loss, value_loss]).detach())
        return dict(zip(("imitation_loss", "value_loss"), torch.stack(history).mean(0).tolist(), strict=True))
