"""What all policy networks share, and the plain one. Each is built as `Class(inputs, actions, **arguments)`."""

import torch
from torch import Tensor, nn

from pixo_ai.core.errors import check_integer

MAX_WIDTH = 4096
ILLEGAL = -1e9  # finite, so that an illegal action's probability times its logarithm is 0
LEAST_SCALE = 0.1  # added to each input's deviation, so that a rare flag is not blown up


def masked_log_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """Log-probabilities over the last axis, with no chance for an illegal action.

    Args:
        logits: What a network gives.
        mask: Booleans of the same shape: which actions are legal.
    """
    return torch.where(mask, logits.float(), ILLEGAL).log_softmax(-1)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters(), torch.empty(0)).device


class MLP(nn.Module):
    """Normalised layers that the actor and the critic share, on standardised inputs, with orthogonal weights."""

    mean: Tensor
    scale: Tensor

    def __init__(self, inputs: int, actions: int, width: int = 128, depth: int = 2) -> None:
        super().__init__()
        check_integer("the network's width", width, 2, MAX_WIDTH)
        check_integer("the network's depth", depth, 1, 64)
        self.body = nn.Sequential()
        for size in [inputs] + [width] * (depth - 1):
            self.body.extend([nn.Linear(size, width), nn.LayerNorm(width), nn.ReLU()])
        self.actor = nn.Linear(width, actions)
        self.critic = nn.Linear(width, 1)
        for linear in self.modules():
            if isinstance(linear, nn.Linear):
                nn.init.orthogonal_(linear.weight, 0.01 if linear in (self.actor, self.critic) else 2**0.5)
                nn.init.zeros_(linear.bias)
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))

    def standardise(self, features: Tensor) -> None:
        """Fix the inputs' mean and scale, once, from a sample of random play."""
        self.mean = features.mean(0)
        self.scale = 1 / (features.std(0) + LEAST_SCALE)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(torch.addcmul(-self.mean * self.scale, features, self.scale))
        return self.actor(hidden), self.critic(hidden)[:, 0]


NETWORKS = {"mlp": MLP}
