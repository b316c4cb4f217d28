"""`network=cnn`: a convolutional network reads each sheet, and an MLP decides by what it has read."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.drawings.render import DOOR_GREY
from pixo_ai.eyes.networks import Residual, ink_of
from pixo_ai.eyes.sheets import LEAST_SIZE
from pixo_ai.learning.features import FOCUS, RULED_OUT, SHEETS
from pixo_ai.learning.networks import LEAST_SCALE, MAX_WIDTH, MLP
from pixo_ai.nn.devices import autocast

CHANNELS = (32, 64, 128)  # after each halving; any further ones keep the last
LAST_SIDE = 3  # a quadrant's maps are halved until they are no larger
ROWS_TOGETHER = 64  # torch builds a kernel for each size of batch, so quadrants are read in multiples of this
READING = 256  # the numbers that a sheet is read into
SUMMARY = 16  # those that the MLP is given of each reading
TOP = 3  # it is also given the probabilities of so many best words
RULED_OUT_BY = 30.0


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, padding: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(layer, nn.GroupNorm(1, outputs), nn.ReLU())


class SheetReader(nn.Module):
    """From sheets `[n, side, side]` to `[n, READING]`. One trunk encodes each quadrant, unless it is wholly covered."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.trunk = convolution(1, CHANNELS[0], kernel=8, stride=4, padding=2)
        channels = CHANNELS[0]
        side = side // 8
        for wider in chain(CHANNELS[1:], repeat(CHANNELS[-1])):
            self.trunk.append(Residual(convolution(channels, channels)))
            if side <= LAST_SIDE:
                break
            self.trunk.append(convolution(channels, wider, stride=2))
            channels = wider
            side = math.ceil(side / 2)
        self.trunk.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.size = channels * side**2
        self.places = nn.Linear(4 * self.size, READING)
        self.head = nn.Sequential(
            Residual(nn.LayerNorm(READING), nn.Linear(READING, READING), nn.GELU(), nn.Linear(READING, READING)),
            nn.LayerNorm(READING),
            nn.GELU(),
        )

    def forward(self, sheets: Tensor) -> Tensor:
        half = sheets.shape[-1] // 2
        quadrants = sheets.reshape(-1, 2, half, 2, half).transpose(2, 3).reshape(-1, 1, half, half)
        shown = (quadrants != DOOR_GREY).flatten(1).any(1).nonzero()[:, 0]
        padded = pad(shown, (0, ROWS_TOGETHER - len(shown) % ROWS_TOGETHER))
        encoded = self.trunk(ink_of(quadrants[padded]))[: len(shown)].flatten(1)
        encodings = encoded.new_zeros(len(quadrants), self.size).index_copy(0, shown, encoded)
        return self.head(self.places(encodings.view(-1, 4 * self.size)))


class CNN(nn.Module):
    """If its seat names words, it classifies each sheet, and the MLP decides only whether to say the best word.

    Args:
        inputs: The shape of each of its features. `sheets` is `[count, side, side]`, from 0 for ink to 255 for paper.
            `focus` `[count]` may mark the sheet that a word is said of, which is else the first, and `ruled_out`
            `[count, words]` the words that a sheet does not show. All others go to the MLP.
        actions: How many there are.
        width: Of the MLP.
        words: The first action that names a word, and the one after the last.

    Attributes:
        precision: Of its convolutions. A training sets it.
    """

    reads_dict = True
    precision = torch.float32
    mean: Tensor
    scale: Tensor

    def __init__(
        self, inputs: Mapping[str, Sequence[int]], actions: int, width: int = 128, words: Sequence[int] = (0, 0)
    ) -> None:
        super().__init__()
        check_integer("the network's width", width, 2, MAX_WIDTH)
        shape = tuple(inputs.get(SHEETS, ()))
        if len(shape) != 3 or shape[1] != shape[2] or shape[1] % 2 or shape[1] < LEAST_SIZE:
            raise PixoError(
                f"network=cnn needs features with {SHEETS} of the shape [count, side, side], whose side is even and "
                f"{LEAST_SIZE} or more. Try features=pixels."
            )
        self.first_word, end = words
        self.words = end - self.first_word
        self.top = min(TOP, self.words)
        self.others = [name for name in inputs if name not in (SHEETS, RULED_OUT)]
        size = sum(math.prod(inputs[name]) for name in self.others)

        self.reader = SheetReader(shape[-1])
        self.summariser = nn.Linear(READING, SUMMARY)
        self.classifier = nn.Linear(READING, self.words) if self.words else None
        choices = actions - self.words + bool(self.words)  # all the words are one choice, which comes last
        self.decider = MLP(size + shape[0] * (SUMMARY + self.top), choices, width)
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def vectors(self, features: Mapping[str, Tensor]) -> Tensor:
        rows = len(features[SHEETS])
        parts = [features[name][..., None].flatten(1).float() for name in self.others]
        return torch.cat([self.mean.new_zeros(rows, 0), *parts], 1)

    def standardise(self, features: Mapping[str, Tensor]) -> None:
        """Fix the mean and scale of all but the sheets, once, from a sample of random play."""
        vectors = self.vectors(features)
        self.mean = vectors.mean(0)
        self.scale = 1 / (vectors.std(0) + LEAST_SCALE)

    def read(self, sheets: Tensor) -> Tensor:
        """`[n, count, READING]`."""
        with autocast(sheets.device, self.precision):
            return self.reader(sheets.flatten(0, 1)).float().unflatten(0, sheets.shape[:2])

    def forward(self, features: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        readings = self.read(features[SHEETS])
        seen = [(self.vectors(features) - self.mean) * self.scale, self.summariser(readings).flatten(1)]
        if self.classifier is None:
            return self.decider(torch.cat(seen, 1))

        words = self.classifier(readings)
        if RULED_OUT in features:
            words = words - RULED_OUT_BY * features[RULED_OUT]
        confidences = words.detach().softmax(-1).topk(self.top).values
        choices, values = self.decider(torch.cat([*seen, 4 * confidences.flatten(1) - 2], 1))

        words = (words * features[FOCUS][..., None]).sum(1) if FOCUS in features else words[:, 0]
        words = choices[:, -1:] + words - words.amax(1, keepdim=True)  # the best word has the logit of the choice
        return torch.cat([choices[:, : self.first_word], words, choices[:, self.first_word : -1]], 1), values
