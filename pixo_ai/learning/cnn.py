"""`network=cnn`: a convolutional network reads each sheet, and an MLP decides by what it has read."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.drawings.render import PAPER
from pixo_ai.learning.features import FOCUS, RULED_OUT, SHEETS
from pixo_ai.learning.networks import LEAST_SCALE, MAX_WIDTH, MLP
from pixo_ai.nn.devices import autocast

LAST_SIDE = 4  # a sheet is halved until it is no larger
CHANNELS = (32, 64, 128)  # after each halving; any further ones keep the last
READING = 256  # the numbers that a sheet is read into
SUMMARY = 16  # those that the MLP is given of each reading
TOP = 3  # it is also given the probabilities of so many best words
RULED_OUT_BY = 30.0


def sheet_reader(side: int) -> nn.Sequential:
    """From ink `[n, 1, side, side]` to `[n, READING]`."""
    layers = nn.Sequential(nn.Conv2d(1, CHANNELS[0], 5, 2, 2), nn.ReLU())
    channels = CHANNELS[0]
    side = math.ceil(side / 2)
    halvings = 1
    while side > LAST_SIDE:
        wider = CHANNELS[min(halvings, len(CHANNELS) - 1)]
        layers.extend([nn.Conv2d(channels, wider, 3, 2, 1), nn.ReLU()])
        if side <= 4 * LAST_SIDE:
            layers.extend([nn.Conv2d(wider, wider, 3, 1, 1), nn.ReLU()])
        channels = wider
        side = math.ceil(side / 2)
        halvings += 1
    layers.extend([nn.Flatten(), nn.Linear(channels * side**2, READING), nn.LayerNorm(READING), nn.ReLU()])
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)  # type: ignore[arg-type]
    return layers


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
        if len(shape) != 3 or shape[1] != shape[2]:
            raise PixoError(f"network=cnn needs features with {SHEETS} of the shape [count, side, side]. Try pixels.")
        self.first_word, end = words
        self.words = end - self.first_word
        self.top = min(TOP, self.words)
        self.others = [name for name in inputs if name not in (SHEETS, RULED_OUT)]
        size = sum(math.prod(inputs[name]) for name in self.others)

        self.reader = sheet_reader(shape[-1])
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
        ink = 1 - sheets.flatten(0, 1)[:, None] / PAPER
        with autocast(ink.device, self.precision):
            return self.reader(ink).float().unflatten(0, sheets.shape[:2])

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
