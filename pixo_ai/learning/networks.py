"""What all policy networks share, and the plain ones. Each is built as `Class(inputs, actions, **arguments)`.

`forward(features)` gives `(logits, values)`. A network with a memory has `initial_state(n)`, and its
`forward(features, state)` gives `(logits, values, state)`. If the features are a dict, `inputs` is a dict of shapes.
"""

from typing import Any

import torch
from torch import Tensor, nn

from pixo_ai.core.errors import check_flag, check_integer
from pixo_ai.nn.devices import autocast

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


def has_memory(network: nn.Module) -> bool:
    return hasattr(network, "initial_state")


@torch.no_grad()
def initial_state(network: Any, rows: int) -> Tensor | None:
    """On the network's device; None if it has no memory."""
    return network.initial_state(rows).detach().to(device_of(network)) if has_memory(network) else None


def one_step(network: nn.Module, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor, Any]:
    """Logits, values and the next state, of any network. With no `state`, each row is the start of an episode."""
    if has_memory(network):
        logits, values, state = network(features, initial_state(network, len(features)) if state is None else state)
    else:
        logits, values = network(features)
    return logits, values.flatten(), state


def unroll(network: nn.Module, features: Tensor, states: Any = None, ended: Any = None) -> tuple[Tensor, Tensor]:
    """Logits and values, a row for each step of each sequence, with gradients through the memory.

    Args:
        network: One with a memory.
        features: `[steps, sequences, features]`.
        states: Those that it had before each step. They are read only at the first, and after an end.
            With none, each sequence is one whole episode.
        ended: Where the next step is of another trajectory.
    """
    outputs = []
    state: Any = None if states is None else states[0]
    for step in range(len(features)):
        if step and states is not None:
            state = torch.where(ended[step - 1].view(-1, *[1] * (state.ndim - 1)), states[step], state)
        logits, values, state = one_step(network, features[step], state)
        outputs.append((logits, values))
    logits, values = map(torch.cat, zip(*outputs, strict=True))
    return logits, values


class MLP(nn.Module):
    """Normalised layers that the actor and the critic share, on standardised inputs, with orthogonal weights.

    Attributes:
        precision: Of its hidden layers. A training sets it.
    """

    reads_dict = False
    precision = torch.float32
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

    def hidden(self, features: Tensor) -> Tensor:
        with autocast(features.device, self.precision):
            return self.body(torch.addcmul(-self.mean * self.scale, features, self.scale)).float()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.hidden(features)
        return self.actor(hidden), self.critic(hidden)[:, 0]


class GRU(MLP):
    """An MLP whose heads also read a gated recurrent unit (Cho et al., 2014).

    With `remembers=False` the unit starts afresh at every step: the control that has the same weights and no memory.
    """

    def __init__(self, inputs: int, actions: int, width: int = 128, depth: int = 2, remembers: bool = True) -> None:
        super().__init__(inputs, actions, width, depth)
        check_flag("the network's remembers", remembers)
        self.remembers = remembers
        self.memory = nn.GRUCell(width, width)

    def initial_state(self, rows: int) -> Tensor:
        return self.mean.new_zeros(rows, self.memory.hidden_size)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:  # type: ignore[override]
        hidden = self.hidden(features)
        state = self.memory(hidden, state if self.remembers else None)
        hidden = hidden + state
        return self.actor(hidden), self.critic(hidden)[:, 0], state
