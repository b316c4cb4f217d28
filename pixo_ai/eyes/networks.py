"""The network of `sharp` and `weak`, and the layers that the other networks of eyes share with it.

Each network takes uncovered sheets `[n, size, size]` and views `[n, views]`, hides what those views hide, and gives
logits `[n, views, words]`. `mirrored` marks the training sheets that were flipped, so that a network can learn shapes
from them without forgetting which way people really draw things.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import conv3d, pad

from pixo_ai.drawings.render import PAPER
from pixo_ai.nn.devices import channels_last

LANES = 32
LARGE = 2**16  # numbers in an input


def ink_of(sheets: Tensor) -> Tensor:
    return 1 - sheets.float() / PAPER


def open_regions(views: Tensor, regions: int = 4) -> Tensor:
    return (views[..., None] >> torch.arange(regions, device=views.device) & 1).bool()


class LaneConvolution(nn.Conv3d):
    """It avoids a fault of oneDNN 3.12, which torch uses on a CPU.

    In bfloat16, the gradient of a kernel three deep, on padded maps two deep, is wrong and often infinite. Those are
    the maps of a sheet of 32 pixels. With the padding made beforehand it is right.
    """

    def forward(self, input: Tensor) -> Tensor:
        if input.shape[2] < self.kernel_size[0] and input.is_cpu and torch.is_autocast_enabled("cpu"):
            margin = int(self.padding[0])
            padded = pad(input, (0, 0, margin, margin, margin, margin))
            return conv3d(padded, self.weight, self.bias, self.stride)
        return super().forward(input)


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, padding: int = 1) -> nn.Sequential:
    """A 2D convolution over `[n, channels, height, width, lanes]`, which treats each lane alone."""
    flat = LaneConvolution(inputs, outputs, (kernel, kernel, 1), (stride, stride, 1), (padding, padding, 0), bias=False)
    return nn.Sequential(flat, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


class Linear(nn.Linear):
    """Large predictions go through oneDNN, since torch's usual library is three times slower on AMD's CPUs."""

    def forward(self, input: Tensor) -> Tensor:
        is_plain = input.is_cpu and not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
        if is_plain and input.numel() >= LARGE and torch.backends.mkldnn.is_available():
            return super().forward(input.contiguous().to_mkldnn()).to_dense()
        return super().forward(input)


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class QuadrantTrunk(nn.Module):
    """Sheets to `[n, 4, features]`. Each quadrant is encoded alone, so no ink reaches past a closed door.

    The feature maps are only a few pixels wide, too narrow for a CPU's kernels. So quadrants lie side by side in
    lanes, along a third axis that no kernel spans, which halves the time of a convolution.
    """

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.patches = nn.Conv2d(1, width, kernel_size=8, stride=4, padding=2, bias=False)
        self.layers = nn.Sequential(
            nn.BatchNorm3d(width),
            nn.ReLU(inplace=True),
            Residual(convolution(width, width)),
            convolution(width, 2 * width, stride=2),
            Residual(convolution(2 * width, 2 * width)),
            convolution(2 * width, 4 * width, kernel=2, padding=0),
        ).to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
        self.patches.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.features = 4 * width * (size // 16 - 1) ** 2

    def forward(self, sheets: Tensor) -> Tensor:
        count = len(sheets)
        half = sheets.shape[-1] // 2
        quadrants = ink_of(sheets).view(count, 2, half, 2, half).transpose(2, 3).reshape(-1, 1, half, half)
        lanes = self.patches(quadrants).unflatten(0, (-1, math.gcd(4 * count, LANES))).permute(0, 2, 3, 4, 1)
        features = self.layers(lanes.contiguous(memory_format=channels_last(lanes.device, 5)))
        return Relaid.apply(features).permute(0, 4, 2, 3, 1).reshape(count, 4, self.features)


class Relaid(torch.autograd.Function):
    """Hands gradients back in the layout of the features. In any other, every layer below takes a slow path."""

    @staticmethod
    def forward(context: object, features: Tensor) -> Tensor:
        return features.view_as(features)

    @staticmethod
    def backward(context: object, gradient: Tensor) -> Tensor:  # type: ignore[override]
        return gradient.contiguous(memory_format=channels_last(gradient.device, 5))


class QuadrantNetwork(nn.Module):
    """A trunk encodes each quadrant once; a small head joins those that a view shows.

    With `strokes`, the number of regions of that pattern, a sheet already shows just what is open. The head then joins
    all four quadrants, and is told how many of the regions are on them.
    """

    def __init__(self, words: int, size: int, width: int, joined: int, strokes: int = 0) -> None:
        super().__init__()
        self.strokes = strokes
        self.trunk = QuadrantTrunk(size, width)
        self.dropout = nn.Dropout(0.1)
        self.places = nn.ModuleList(Linear(self.trunk.features, joined, bias=False) for _ in range(4))
        self.view = nn.Embedding(32, joined)
        nn.init.zeros_(self.view.weight)
        self.head = nn.Sequential(
            Residual(nn.LayerNorm(joined), Linear(joined, 2 * joined), nn.GELU(), Linear(2 * joined, joined)),
            nn.LayerNorm(joined),
            nn.GELU(),
        )
        self.namer = Linear(joined, words)

    def forward(self, sheets: Tensor, doors: Tensor, mirrored: Tensor) -> Tensor:
        features = self.dropout(self.trunk(sheets))
        parts = torch.stack([place(part) for place, part in zip(self.places, features.unbind(1), strict=True)], 1)
        if self.strokes:
            opened = open_regions(doors, self.strokes).sum(-1)
            return self.namer(self.head(parts.sum(1, keepdim=True) + self.view(opened + 16 * mirrored[:, None])))
        joined = open_regions(doors).to(parts.dtype) @ parts + self.view(doors + 16 * mirrored[:, None])
        return self.namer(self.head(joined))


def flipped(sheets: Tensor, doors: Tensor) -> tuple[Tensor, Tensor]:
    """The mirror image of sheets, and of the doors on them."""
    return sheets.flip(2), (doors & 0b0101) << 1 | (doors & 0b1010) >> 1
