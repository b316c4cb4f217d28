"""The network for any pattern: a trunk encodes each region alone, once, and a small head joins those that are open."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, silu

from pixo_ai.drawings.patterns import Pattern
from pixo_ai.eyes.networks import Linear, Residual, ink_of, open_regions
from pixo_ai.nn.devices import channels_last

SMALLEST_PIECE = 16  # a trunk halves a piece four times


def pixels_of_pieces(masks: np.ndarray) -> np.ndarray:
    """`[regions, height, width]`: each region's bounding box, as places in a flat sheet with one blank pixel added.

    All that is outside a region points at the blank pixel, so no ink reaches past a closed region.
    """
    found = [np.nonzero(mask) for mask in masks]
    height, width = (max(SMALLEST_PIECE, *(int(np.ptp(places[axis])) + 1 for places in found)) for axis in (0, 1))
    pixels = np.full((len(masks), height, width), masks[0].size)
    for region, (rows, columns) in enumerate(found):
        pixels[region, rows - rows.min(), columns - columns.min()] = rows * masks.shape[-1] + columns
    return pixels


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def block(width: int) -> Residual:
    return Residual(convolution(width, width), convolution(width, width))


def convolutional_trunk(width: int) -> nn.Module:
    return nn.Sequential(
        convolution(1, width, kernel=8, stride=4),
        block(width),
        convolution(width, 2 * width, stride=2),
        block(2 * width),
        block(2 * width),
        convolution(2 * width, 4 * width, stride=2),
    ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]


class SmallTrunk(nn.Module):
    """For the smallest pieces, of matrix products alone: a CPU is slow to convolve maps of 4x4 or less."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.patches = self._layer(8 * 8, width)
        self.squares = self._layer(4 * width, 3 * width)

    @staticmethod
    def _layer(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(inplace=True))

    def forward(self, pieces: Tensor) -> Tensor:
        """Patches of 8x8 pixels, four apart, and then squares of 2x2 patches, one apart."""
        patches = pieces[:, 0].unfold(1, 8, 4).unfold(2, 8, 4)
        maps = self.patches(patches.reshape(-1, 8 * 8)).view(len(pieces), 3, 3, -1)
        squares = torch.cat([maps[:, row : row + 2, column : column + 2] for row in (0, 1) for column in (0, 1)], -1)
        return self.squares(squares.flatten(0, 2)).view(len(pieces), 2, 2, -1).permute(0, 3, 1, 2)


class Gated(nn.Module):
    """A residual SwiGLU block. Its products let the evidence of one region depend on that of another."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = 32 * -(-width // 24)
        self.norm = nn.LayerNorm(width)
        self.wide = Linear(width, 2 * hidden)
        self.narrow = Linear(hidden, width)

    def forward(self, joined: Tensor) -> Tensor:
        gate, value = self.wide(self.norm(joined)).chunk(2, -1)
        return joined + self.narrow(silu(gate) * value)


class RegionNetwork(nn.Module):
    """With strokes, a sheet already shows just what is open, so it is one piece and has one view."""

    pixels: Tensor

    def __init__(
        self, words: int, pattern: Pattern, size: int, width: int, encoded: int, joined: int, depth: int
    ) -> None:
        super().__init__()
        self.regions = pattern.regions
        self.is_ordered = pattern.is_ordered
        masks = np.ones((1, size, size), bool) if pattern.is_ordered else pattern.masks(size)
        self.register_buffer("pixels", torch.from_numpy(pixels_of_pieces(masks)), persistent=False)
        is_small = self.pixels.shape[1:] == (SMALLEST_PIECE, SMALLEST_PIECE)
        self.trunk = SmallTrunk(width) if is_small else convolutional_trunk(width)
        with torch.no_grad():
            features = self.trunk.eval()(torch.zeros(1, 1, *self.pixels.shape[1:])).numel()
        self.trunk.train()
        self.encoder = nn.Sequential(nn.Dropout(0.1), Linear(features, encoded), nn.LayerNorm(encoded), nn.GELU())
        self.places = nn.ModuleList(Linear(encoded, joined) for _ in masks)
        self.opened = nn.Embedding(2 * (pattern.regions + 1), joined)  # by how many are open, upright and mirrored
        nn.init.zeros_(self.opened.weight)
        self.head = nn.Sequential(*(Gated(joined) for _ in range(depth)), nn.LayerNorm(joined))
        self.namer = Linear(joined, words)

    def encode(self, sheets: Tensor) -> Tensor:
        """`[n, regions, joined]`. A view's encoding is the sum of those of its open regions."""
        pieces = pad(ink_of(sheets).flatten(1), (0, 1))[:, self.pixels].flatten(0, 1)[:, None]
        features = self.trunk(pieces.contiguous(memory_format=channels_last(pieces.device)))
        encoded = self.encoder(features.permute(0, 2, 3, 1).flatten(1)).unflatten(0, (len(sheets), -1))
        return torch.stack([place(part) for place, part in zip(self.places, encoded.unbind(1), strict=True)], 1)

    def name(self, joined: Tensor, open_count: Tensor, mirrored: Tensor | bool = False) -> Tensor:
        """Logits, from the sum of the open regions' encodings and how many they are."""
        return self.namer(self.head(joined + self.opened(open_count + (self.regions + 1) * mirrored)))

    def forward(self, sheets: Tensor, views: Tensor, mirrored: Tensor) -> Tensor:
        parts = self.encode(sheets)
        is_open = open_regions(views, self.regions)
        joined = parts if self.is_ordered else is_open.to(parts.dtype) @ parts
        return self.name(joined, is_open.sum(-1), mirrored[:, None])
