"""Networks that name a drawing from some of its quadrants.

Each takes uncovered sheets `[n, size, size]` and sets of doors `[n, views]`, hides what those doors hide, and gives
logits `[n, views, words]`. `mirrored` marks the training sheets that were flipped, so that a network can learn shapes
from them without forgetting which way people really draw things.
"""

from typing import Any

import torch
from torch import Tensor, nn

from pixo_ai.sketches.render import PAPER
from pixo_ai.store.errors import check_choice


def ink_of(sheets: Tensor) -> Tensor:
    return 1 - sheets.float() / PAPER


def open_quadrants(doors: Tensor) -> Tensor:
    return (doors[..., None] >> torch.arange(4, device=doors.device) & 1).bool()


def convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class QuadrantNetwork(nn.Module):
    """A trunk encodes each quadrant alone, once; a small head joins those that a view shows."""

    def __init__(self, words: int, size: int, width: int = 64, joined: int = 512, head: str = "sum") -> None:
        super().__init__()
        self.head_kind = head
        self.trunk = nn.Sequential(
            convolution(1, width // 2, stride=2, kernel=4),
            convolution(width // 2, width, stride=2),
            Residual(convolution(width, width)),
            convolution(width, 2 * width, stride=2),
            Residual(convolution(2 * width, 2 * width), convolution(2 * width, 2 * width)),
            convolution(2 * width, 4 * width, stride=2),
        )
        if head == "sum":
            features = 4 * width * 4
            self.places = nn.ModuleList(nn.Linear(features, joined, bias=False) for _ in range(4))
            self.dropout = nn.Dropout(0.1)
            self.view = nn.Embedding(32, joined)
            nn.init.zeros_(self.view.weight)
            self.head = nn.Sequential(
                *(Residual(nn.LayerNorm(joined), nn.Linear(joined, 2 * joined), nn.GELU(), nn.Linear(2 * joined, joined)) for _ in range(1)),
                nn.LayerNorm(joined),
                nn.GELU(),
            )
        else:
            self.squeeze = convolution(4 * width, 3 * width, kernel=1)
            self.place = nn.Parameter(torch.zeros(2, 2, 4, 3 * width, 2, 2))
            self.head = nn.Sequential(Residual(convolution(3 * width, 3 * width)), convolution(3 * width, joined, kernel=3))
            self.head[1][0].padding = (0, 0)
        self.namer = nn.Linear(joined, words)

    def forward(self, sheets: Tensor, doors: Tensor, mirrored: Tensor) -> Tensor:
        count, half = len(sheets), sheets.shape[-1] // 2
        quadrants = ink_of(sheets).view(count, 2, half, 2, half).transpose(2, 3).reshape(-1, 1, half, half)
        features = self.trunk(quadrants)
        if self.head_kind == "sum":
            features = self.dropout(features.permute(0, 2, 3, 1).reshape(count, 4, -1))
            parts = torch.stack([place(features[:, q]) for q, place in enumerate(self.places)], 1)
            joined = open_quadrants(doors).to(parts.dtype) @ parts + self.view(doors + 16 * mirrored[:, None])
            return self.namer(self.head(joined))
        features = self.squeeze(features).view(count, 1, 4, -1, 2, 2)
        place = self.place[mirrored.long()][:, None].to(features.dtype)
        x = torch.where(open_quadrants(doors)[..., None, None, None], features + place[:, :, 0], place[:, :, 1])
        c = x.shape[3]
        x = x.view(-1, 2, 2, c, 2, 2).permute(0, 1, 4, 2, 5, 3).reshape(-1, 4, 4, c).permute(0, 3, 1, 2)
        return self.namer(self.head(x).mean((2, 3))).view(count, doors.shape[1], -1)


class TorchvisionNetwork(nn.Module):
    """Any torchvision classifier, run once for each view. Its channels are ink, doors and the mirror flag."""

    def __init__(self, name: str, words: int) -> None:
        import torchvision

        super().__init__()
        check_choice("network", name, ["quadrants", *torchvision.models.list_models(torchvision.models)])
        self.model = torchvision.models.get_model(name, num_classes=words)

    def forward(self, sheets: Tensor, doors: Tensor, mirrored: Tensor) -> Tensor:
        half = sheets.shape[-1] // 2
        visible = open_quadrants(doors).unflatten(-1, (2, 2)).repeat_interleave(half, -1).repeat_interleave(half, -2)
        flag = mirrored[:, None, None, None].expand_as(visible)
        channels = torch.stack([ink_of(sheets)[:, None] * visible, (~visible).float(), flag.float()], dim=-1)
        output = self.model(channels.flatten(0, 1).permute(0, 3, 1, 2))
        return getattr(output, "logits", output).view(*doors.shape, -1)


def build_network(name: str, words: int, size: int, **shape: Any) -> nn.Module:
    network = QuadrantNetwork(words, size, **shape) if name == "quadrants" else TorchvisionNetwork(name, words)
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
