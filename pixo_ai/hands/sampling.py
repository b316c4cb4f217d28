"""Draw with a generator, a point at a time, with classifier-free guidance.

Each drawing has a pair of rows in the batch: the first is told its word, and the second is not.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pixo_ai.drawings.render import CANVAS, PEN_DOWN
from pixo_ai.hands.config import Sampling
from pixo_ai.hands.network import Generator
from pixo_ai.hands.sequences import CLARITY, LIFT, LONGEST, NUMBER, START_X, START_Y, STOP, STYLE, X, Y

STILL_DRAWING = 0.9  # when a smaller share of the batch is, the finished drawings leave it
GPU_POINTS = 16  # between two looks at which drawings have finished, since a GPU must halt to be asked


class Reading:
    """A generator's way through a batch of drawings."""

    def __init__(self, generator: Generator, word: Tensor, clarity: float = 0) -> None:
        self.generator = generator
        self.clarity = clarity
        self.word = word[:, None]
        self.caches = generator.empty_caches(len(word))
        self.rows = torch.arange(len(word), device=word.device)

    def step(self, trail: Tensor, number: int) -> Tensor:
        style = self.caches.new_zeros(len(trail), 1, len(STYLE))
        style[..., CLARITY] = self.clarity
        caches = self.caches[:, :, : len(trail), :, : number + 1]
        return self.generator(self.word, style, trail[:, None], caches=caches)[:, 0]

    def keep(self, rows: Tensor, points: int) -> None:
        moved = (rows != self.rows[: len(rows)]).nonzero()[:, 0]
        self.word = self.word[rows]
        self.caches[:, :, moved, :, :points] = self.caches[:, :, rows[moved], :, :points]


def first_trail(drawings: int, grid: int, device: torch.device) -> Tensor:
    middle = grid // 2
    return torch.tensor([0, STOP, middle, middle, 0, 0, middle, middle], device=device).repeat(drawings, 1)


def followed(trail: Tensor, pen: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The trail after one more point."""
    start = torch.where(pen == LIFT, x, trail[:, START_X]), torch.where(pen == LIFT, y, trail[:, START_Y])
    return torch.stack([trail[:, NUMBER] + 1, pen, x, y, x - trail[:, X], y - trail[:, Y], *start], -1)


def pick(logits: Tensor, luck: Tensor, temperature: float, guidance: float, cutoff: float) -> Tensor:
    """One choice for each pair of rows, given for both. `luck` has a number from 0 to 1 for each pair."""
    own = logits[0::2]
    general = logits[1::2]
    is_unlikely = (own - own.amax(-1, keepdim=True)).exp() < cutoff
    guided = (own + guidance * (own - general)).masked_fill(is_unlikely, -torch.inf)
    below = (guided / temperature).softmax(-1).cumsum(-1)
    return _twice((below <= luck[:, None] * below[:, -1:]).sum(-1).clamp(max=own.shape[-1] - 1))


def _twice(values: Tensor) -> Tensor:
    return torch.stack([values, values], 1).flatten()


def _closed_up(is_drawing: Tensor) -> Tensor:
    """The places of those still drawing. The last ones fill the gaps, so that few caches have to move."""
    count = int(is_drawing.sum())
    kept = torch.arange(count, device=is_drawing.device)
    kept[~is_drawing[:count]] = count + is_drawing[count:].nonzero()[:, 0]
    return kept


@torch.inference_mode()
def sample(generator: Generator, words: np.ndarray, seeds: Sequence[int], sampling: Sampling) -> list[np.ndarray]:
    """The points of one drawing for each word's number. All the chance in a drawing comes from its own seed."""
    device = generator.pen.weight.device
    grid = generator.shape.grid
    pairs = np.stack([words, np.full_like(words, generator.any_word)], 1).ravel()
    reading = Reading(generator, torch.tensor(pairs, device=device), sampling.clarity)
    trail = first_trail(len(pairs), grid, device)
    chances = np.stack([np.random.default_rng(seed).random((LONGEST, 3), np.float32) for seed in seeds])
    luck = torch.tensor(chances, device=device)
    drawn = torch.full(chances.shape, STOP, device=device)
    drawings = torch.arange(len(words), device=device)
    is_drawing = torch.ones_like(drawings, dtype=torch.bool)
    for number in range(LONGEST - 1):
        strength = min(1, (number + 1) / sampling.ramp)
        for_pen = sampling.pen_temperature, strength * sampling.pen_guidance, sampling.cutoff
        for_place = sampling.temperature, strength * sampling.guidance, sampling.cutoff
        state = reading.step(trail, number)
        (pen_luck, x_luck, y_luck) = luck[drawings, number].unbind(-1)
        pen = pick(generator.pen(state), pen_luck, *for_pen) if number else torch.full_like(trail[:, X], LIFT)
        x = pick(generator.x(state, trail, pen), x_luck, *for_place)
        y = pick(generator.y(state, trail, pen, x), y_luck, *for_place)
        drawn[drawings, number] = torch.stack([pen, x, y], -1)[::2]
        trail = followed(trail, pen, x, y)
        is_drawing &= pen[::2] != STOP
        may_look = device.type == "cpu" or (number + 1) % GPU_POINTS == 0
        if may_look and is_drawing.sum() < STILL_DRAWING * len(drawings):
            if not len(kept := _closed_up(is_drawing)):
                break
            rows = torch.stack([2 * kept, 2 * kept + 1], 1).flatten()
            drawings = drawings[kept]
            is_drawing = is_drawing[kept]
            trail = trail[rows]
            reading.keep(rows, number + 1)
    return [_points(drawing, grid) for drawing in drawn.cpu().numpy()]


def _points(drawn: np.ndarray, grid: int) -> np.ndarray:
    pen, xs, ys = drawn[: np.argmax(drawn[:, 0] == STOP)].T
    scale = CANVAS / (grid - 1)
    return np.stack([np.rint(xs * scale), np.rint(ys * scale), (pen == LIFT) * PEN_DOWN], axis=1).astype(np.uint8)
