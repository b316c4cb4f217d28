"""Muon: momentum, orthogonalised. Torch's own takes only matrices, and most of our weights are convolutions."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
BLOCK = 128  # rows orthogonalised together: on a CPU, whole matrices would cost as much as the gradient
# A dead unit's velocity fades into subnormal numbers, on which a CPU is many times slower.
FADED = 1e-12


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value of a matrix, or of each in a stack, toward 1, keeping the singular vectors."""
    if matrix.shape[-2] > matrix.shape[-1]:
        return orthogonalise(matrix.mT).mT
    a, b, c = NEWTON_SCHULZ
    add_product = torch.addmm if matrix.ndim == 2 else torch.baddbmm
    matrix = matrix / ((matrix.norm() if matrix.ndim == 2 else matrix.norm(dim=(1, 2), keepdim=True)) + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.mT
        matrix = add_product(matrix, add_product(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so that the two share a learning rate."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.9})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike: dict[torch.Size, list[Tensor]] = {}
            for weight in group["params"]:
                if weight.grad is not None and weight.is_cpu:
                    self._step_in_blocks(weight, group)
                elif weight.grad is not None:
                    alike.setdefault(weight.shape, []).append(weight)
            for weights in alike.values():
                self._step_together(weights, group)

    def _velocity(self, weight: Tensor) -> Tensor:
        if "velocity" not in self.state[weight]:
            self.state[weight]["velocity"] = torch.zeros_like(weight.flatten(1))
        return self.state[weight]["velocity"]

    def _step_in_blocks(self, weight: Any, group: dict[str, Any]) -> None:
        gradient = weight.grad.flatten(1)
        velocity = self._velocity(weight)
        torch.hardshrink(velocity.mul_(group["momentum"]).add_(gradient), FADED, out=velocity)
        ahead = gradient.add(velocity, alpha=group["momentum"]).to(self.precision)
        weight.mul_(1 - group["lr"] * group["weight_decay"])
        blocks = -(-len(weight) // BLOCK)
        for rows, block in zip(weight.chunk(blocks), ahead.chunk(blocks), strict=True):
            rate = 0.2 * group["lr"] * max(block.shape) ** 0.5
            rows.add_(orthogonalise(block).reshape(rows.shape), alpha=-rate)

    def _step_together(self, weights: list[Any], group: dict[str, Any]) -> None:
        """Whole matrices, and all of one shape at once: on a GPU the cost is in the number of operations."""
        gradients = [weight.grad.flatten(1) for weight in weights]
        velocities = list(map(self._velocity, weights))
        torch._foreach_mul_(velocities, group["momentum"])
        torch._foreach_add_(velocities, gradients)
        ahead = torch.stack(torch._foreach_add(gradients, velocities, alpha=group["momentum"])).to(self.precision)
        changes = orthogonalise(ahead).to(weights[0].dtype).reshape(len(weights), *weights[0].shape)
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_add_(weights, changes.unbind(), alpha=-0.2 * group["lr"] * max(ahead.shape[1:]) ** 0.5)


def muon_and_adam(
    network: torch.nn.Module,
    lr: float,
    precision: torch.dtype = torch.float32,
    least_side: int = 16,
    takes_kernels: bool = False,
) -> tuple[torch.optim.Optimizer, ...]:
    """Muon for the matrices whose sides are no shorter than `least_side`, and Adam for all other weights.

    With `takes_kernels`, a convolution's weights count as a matrix.
    """
    wide: list[Tensor] = []
    others: list[Tensor] = []
    for weight in network.parameters():
        is_wide = (weight.ndim == 2 or (takes_kernels and weight.ndim > 2)) and min(
            weight.flatten(1).shape
        ) >= least_side
        (wide if is_wide else others).append(weight)
    optimisers: list[torch.optim.Optimizer] = [Muon(wide, lr, 0.01, precision)] if wide else []
    if others:
        optimisers.append(torch.optim.Adam(others, lr, (0.9, 0.99), fused=True))
    return tuple(optimisers)
