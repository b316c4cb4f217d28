"""What an algorithm learns from."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from pixo_ai.learning.networks import one_step, unroll

NO_LABEL = -1


@dataclass
class Experience:
    """Trajectories, laid end to end in columns. Every tensor starts `[steps, games]`.

    A trajectory is one seat's, also where the policy plays several seats of a game. One that ends, or is cut off, is
    followed by another. A column need not go on in the next batch.

    Args:
        features: What the network was given. A dict is packed into bytes, which the network takes as they are.
            `network.unpack(features)` gives the dict.
        masks: Which actions were legal.
        actions: What was played.
        log_probabilities: Of those actions, by the masked softmax of the network's logits.
        values: The network's, at the time.
        rewards: All that came until the seat's next decision.
        next_features: What followed. Where a game ended, they are of its end, and not of the next game.
        next_masks: Which actions were legal then.
        terminated: The game is over, and nothing more will come.
        truncated: The game or the trajectory was cut off, so its value must be bootstrapped.
        states: The memory that the network was given, if it has one.
        next_states: The memory that goes with `next_features`.
        labels: For an algorithm that `reads_labels`: the number of the true word, or -1 where none is to be named.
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
    states: Tensor | None = None
    next_states: Tensor | None = None
    labels: Tensor | None = None

    def _mapped(self, change: Callable[[Tensor], Tensor]) -> "Experience":
        return Experience(**{name: change(tensor) for name, tensor in vars(self).items() if tensor is not None})

    def to(self, device: torch.device) -> "Experience":
        """The same, on a device. An algorithm is handed its batches on its network's.

        Args:
            device: Where its tensors are to be.
        """
        return self._mapped(lambda tensor: tensor.to(device))

    def flat(self) -> "Experience":
        """The same, with one row for each transition."""
        return self._mapped(lambda tensor: tensor.flatten(0, 1))

    def minibatches(self, size: int) -> list[Tensor]:
        """Rows of `flat()`, each once, in a random order. With a memory, a minibatch holds whole columns.

        Args:
            size: About how many rows are in each.
        """
        steps, games = self.actions.shape
        device = self.actions.device
        if self.states is None:
            return list(torch.randperm(steps * games, device=device).split(size))
        firsts = games * torch.arange(steps, device=device)[:, None]
        columns = torch.randperm(games, device=device).split(max(size // steps, 1))
        return [(firsts + some).flatten() for some in columns]

    def outputs(self, network: nn.Module, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and values of a minibatch. A memory is run through its steps, so that it gets gradients.

        Args:
            network: With or without a memory.
            rows: One of `minibatches`.
        """
        features = self.features.flatten(0, 1).index_select(0, rows)
        if self.states is None:
            return one_step(network, features)[:2]
        sequences = (len(self.actions), -1)
        states = self.states.flatten(0, 1)[rows].unflatten(0, sequences)
        ended = (self.terminated | self.truncated).flatten()[rows].unflatten(0, sequences)
        return unroll(network, features.unflatten(0, sequences), states, ended)

    @torch.no_grad()
    def next_values(self, network: nn.Module) -> Tensor:
        """The value of what followed each step, `[steps, games]`. It is 0 where a game terminated.

        Args:
            network: It judges the steps after which a trajectory was cut off. For the others, `values` has it.
        """
        values = self.values.roll(-1, 0)
        is_cut_off = self.truncated.clone()
        is_cut_off[-1] = True
        states = None if self.next_states is None else self.next_states[is_cut_off]
        values[is_cut_off] = one_step(network, self.next_features[is_cut_off], states)[1]
        return values * ~self.terminated
