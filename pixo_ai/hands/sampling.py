"""Draw with a generator, a point at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pixo_ai.hands.config import Sampling
from pixo_ai.hands.network import Generator, StrokeNetwork
from pixo_ai.hands.sequences import LIFT, LONGEST, NUMBER, START_X, START_Y, STOP, STYLE, X, Y
from pixo_ai.sketches.render import CANVAS, PEN_DOWN

GUIDE = "small"
STILL_DRAWING = 0.75  # when a smaller share of the batch is, the finished drawings leave it


class Reading:
    """One network's way through a batch of drawings."""

    def __init__(self, network: StrokeNetwork, word: Tensor) -> None:
        self.network, self.word, self.caches = network, word[:, None], network.empty_caches(len(word))

    def step(self, trail: Tensor, number: int) -> Tensor:
        style = self.caches.new_zeros(len(trail), 1, len(STYLE))
        caches = self.caches[:, :, : len(trail), :, : number + 1]
        return self.network(self.word, style, trail[:, None], caches=caches)[:, 0]

    def keep(self, rows: Tensor, points: int) -> None:
        self.word = self.word[rows]
        self.caches[:, :, : len(rows), :, :points] = self.caches[:, :, rows, :, :points]


def first_trail(drawings: int, grid: int, device: torch.device) -> Tensor:
    middle = grid // 2
    return torch.tensor([0, STOP, middle, middle, 0, 0, middle, middle], device=device).repeat(drawings, 1)


def followed(trail: Tensor, pen: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The trail after one more point."""
    start = torch.where(pen == LIFT, x, trail[:, START_X]), torch.where(pen == LIFT, y, trail[:, START_Y])
    return torch.stack([trail[:, NUMBER] + 1, pen, x, y, x - trail[:, X], y - trail[:, Y], *start], -1)


def pick(own: Tensor, guide: Tensor, luck: Tensor, temperature: float, guidance: float, cutoff: float) -> Tensor:
    """A choice for each row, from the drawer's logits and the guide's, by a number from 0 to 1."""
    is_unlikely = (own - own.amax(-1, keepdim=True)).exp() < cutoff
    logits = (own + guidance * (own - guide)).masked_fill(is_unlikely, -torch.inf)
    below = (logits / temperature).softmax(-1).cumsum(-1)
    return (below <= luck[:, None] * below[:, -1:]).sum(-1).clamp(max=own.shape[-1] - 1)


@torch.inference_mode()
def sample(generator: Generator, words: np.ndarray, seeds: Sequence[int], sampling: Sampling) -> list[np.ndarray]:
    """The points of one drawing for each word's number. All the chance in a drawing comes from its own seed."""
    drawer, guide, device = generator.drawer, generator.guide, generator.drawer.pen.weight.device
    word = torch.tensor(words, device=device)
    guide = drawer if GUIDE == "own" else guide
    readings = (
        Reading(drawer, word),
        Reading(guide, word if GUIDE == "auto" else torch.full_like(word, generator.no_word)),
    )
    luck = torch.tensor(np.stack([np.random.default_rng(seed).random((LONGEST, 3), np.float32) for seed in seeds]))
    luck = luck.to(device)
    for_pen = sampling.pen_temperature, sampling.pen_guidance, sampling.cutoff
    for_place = sampling.temperature, sampling.guidance, sampling.cutoff
    drawn = torch.full((len(words), LONGEST, 3), STOP, device=device)
    rows, trail = torch.arange(len(words), device=device), first_trail(len(words), generator.shape.grid, device)
    is_drawing = torch.ones_like(rows, dtype=torch.bool)
    for number in range(LONGEST - 1):
        own, other = (reading.step(trail, number) for reading in readings)
        pen_luck, x_luck, y_luck = luck[rows, number].unbind(-1)
        pen = pick(drawer.pen(own), guide.pen(other), pen_luck, *for_pen) if number else torch.full_like(rows, LIFT)
        x = pick(drawer.x(own, trail, pen), guide.x(other, trail, pen), x_luck, *for_place)
        y = pick(drawer.y(own, trail, pen, x), guide.y(other, trail, pen, x), y_luck, *for_place)
        drawn[rows, number], trail = torch.stack([pen, x, y], -1), followed(trail, pen, x, y)
        is_drawing &= pen != STOP
        if device.type != "cpu" and (number + 1) % 16:  # a GPU must halt to be asked
            continue
        if is_drawing.sum() < STILL_DRAWING * len(rows):
            kept = is_drawing.nonzero()[:, 0]
            if not len(kept):
                break
            rows, trail, is_drawing = rows[kept], trail[kept], is_drawing[kept]
            for reading in readings:
                reading.keep(kept, number + 1)
    return [_points(drawing, generator.shape.grid) for drawing in drawn.cpu().numpy()]


def _points(drawn: np.ndarray, grid: int) -> np.ndarray:
    pen, xs, ys = drawn[: np.argmax(drawn[:, 0] == STOP)].T
    scale = CANVAS / (grid - 1)
    return np.stack([np.rint(xs * scale), np.rint(ys * scale), (pen == LIFT) * PEN_DOWN], axis=1).astype(np.uint8)
