"""Muon: momentum, orthogonalised. Torch's own takes only matrices, and most of our weights are convolutions."""

from collections.abc import Iterable

import torch
from torch import Tensor

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
BLOCK = 128  # rows orthogonalised together: on a CPU, whole matrices would cost as much as the gradient
# A dead unit's velocity fades into subnormal numbers, on which a CPU is many times slower.
FADED = 1e-12


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value toward 1, keeping the singular vectors."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so that the two share a learning rate."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.9})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                gradient = weight.grad.flatten(1)
                velocity = self.state[weight].setdefault("velocity", torch.zeros_like(gradient))
                torch.hardshrink(velocity.mul_(group["momentum"]).add_(gradient), FADED, out=velocity)
                ahead = gradient.add(velocity, alpha=group["momentum"]).to(self.precision)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                blocks = -(-len(weight) // BLOCK)
                for rows, block in zip(weight.chunk(blocks), ahead.chunk(blocks), strict=True):
                    rate = 0.2 * group["lr"] * max(block.shape) ** 0.5
                    rows.add_(orthogonalise(block).reshape(rows.shape), alpha=-rate)
