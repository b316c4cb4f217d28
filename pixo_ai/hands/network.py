"""A transformer that takes one step for each point, and then names its pen, its x and its y in turn."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, gelu, scaled_dot_product_attention

from pixo_ai.hands.config import HEADS, GeneratorConfig
from pixo_ai.hands.sequences import CLARITY, LONGEST, NUMBER, PEN, PEN_MOVES, START_X, START_Y, STOP, TRAIL, X, Y

WAVES = 24  # the sines and cosines that stand for a number
SHORTEST_WAVE = 3


class Waves(nn.Module):
    """Whole numbers as sines and cosines, so that near ones look alike."""

    table: Tensor

    def __init__(self, grid: int) -> None:
        super().__init__()
        self.most = max(grid, LONGEST)
        periods = np.geomspace(SHORTEST_WAVE, 4 * self.most, WAVES // 2)
        angles = 2 * math.pi * np.arange(-self.most, self.most + 1)[:, None] / periods
        table = torch.tensor(np.concatenate([np.sin(angles), np.cos(angles)], axis=1), dtype=torch.float32)
        self.register_buffer("table", table, persistent=False)

    def forward(self, pen: Tensor, *numbers: Tensor) -> Tensor:
        spread_pen = pen * (self.most // len(PEN_MOVES))
        return self.table[torch.stack([spread_pen, *numbers], -1) + self.most].flatten(-2)


def _rolled(rows: Tensor, by: Tensor) -> Tensor:
    length = rows.shape[-1]
    places = torch.arange(2 * length, device=rows.device) % length
    return rows.gather(-1, places.unfold(0, length, 1)[-by % length])


class Roll(torch.autograd.Function):
    """Roll each row by its own amount. The gradient of a plain `gather` is slow on CUDA when it must be repeatable."""

    @staticmethod
    def forward(context: Any, rows: Tensor, by: Tensor) -> Tensor:
        context.save_for_backward(by)
        return _rolled(rows, by)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return _rolled(gradient, -context.saved_tensors[0]), None


class Coordinate(nn.Module):
    """Logits for each place along one side: those of the place itself, plus those of the move that reaches it."""

    def __init__(self, width: int, known: int, grid: int) -> None:
        super().__init__()
        self.grid = grid
        self.hidden = nn.Linear(width + known * WAVES, 2 * width)
        self.out = nn.Linear(2 * width, 3 * grid)
        nn.init.zeros_(self.out.weight)

    def forward(self, state: Tensor, known: Tensor, before: Tensor) -> Tensor:
        places, moves = self.out(gelu(self.hidden(torch.cat([state, known], -1)))).split([self.grid, 2 * self.grid], -1)
        return (places + Roll.apply(moves, before)[..., : self.grid]).float()


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    """On a CPU, the gradient of torch's fused attention is several times slower than that of the plain products."""
    if mask is None or not queries.is_cpu:
        return scaled_dot_product_attention(queries, keys, values, mask)
    scores = queries * queries.shape[-1] ** -0.5 @ keys.mT
    return scores.add_(torch.where(mask, scores.new_zeros(()), -torch.inf)).softmax(-1) @ values


class Layer(nn.Module):
    def __init__(self, width: int, dropped: float) -> None:
        super().__init__()
        self.dropped = dropped
        self.word_gain = nn.Parameter(torch.full((width,), 0.3))
        self.before_attention = nn.LayerNorm(width)
        self.before_mlp = nn.LayerNorm(width)
        self.queries_keys_values = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width, bias=False)
        self.up = nn.Linear(width, 4 * width, bias=False)
        self.down = nn.Linear(4 * width, width, bias=False)

    def forward(self, state: Tensor, word: Tensor, mask: Tensor | None, cache: Tensor | None) -> Tensor:
        """With a `cache` of keys and values, `state` is one point, which takes the cache's last place."""
        state = torch.addcmul(state, word, self.word_gain)
        parts = self.queries_keys_values(self.before_attention(state)).unflatten(-1, (3, HEADS, -1))
        queries, keys, values = (part.transpose(1, 2) for part in parts.unbind(2))
        if cache is not None:
            cache[0, :, :, -1:] = keys
            cache[1, :, :, -1:] = values
            keys, values = cache
        found = attend(queries, keys, values, mask).transpose(1, 2).flatten(2)
        state = state + dropout(self.mix(found), self.dropped, self.training)
        return state + dropout(self.down(gelu(self.up(self.before_mlp(state)))), self.dropped, self.training)


class Generator(nn.Module):
    """It takes a word's number, or `any_word`, from which it learns how people draw in general."""

    def __init__(self, words: int, shape: GeneratorConfig, dropped: float = 0) -> None:
        super().__init__()
        grid = shape.grid
        width = shape.width
        self.shape = shape
        self.any_word = words
        self.waves = Waves(grid)
        self.words = nn.Embedding(words + 1, width)
        self.styles = nn.Linear(CLARITY, width, bias=False)  # of all that comes before the clarity
        self.trails = nn.Linear((len(TRAIL) + 2) * WAVES, width)
        self.layers = nn.ModuleList(Layer(width, dropped) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)
        self.pen = nn.Linear(width, len(PEN_MOVES))
        self.x_head = Coordinate(width, 1, grid)
        self.y_head = Coordinate(width, 4, grid)
        if shape.rater:
            # What makes a drawing clear is partly common to all words, and partly each word's own.
            self.clear = nn.Parameter(torch.randn(width) / 2)
            self.clear_words = nn.Embedding(words + 1, width)
            nn.init.zeros_(self.clear_words.weight)

    def empty_caches(self, drawings: int) -> Tensor:
        """For each layer, room for the keys and values of every point."""
        return self.pen.weight.new_empty(len(self.layers), 2, drawings, HEADS, LONGEST, self.shape.width // HEADS)

    def forward(
        self, word: Tensor, style: Tensor, trail: Tensor, mask: Tensor | None = None, caches: Tensor | None = None
    ) -> Tensor:
        """The state `[rows, points, width]` from which each next point is named."""
        columns = trail.unbind(-1)
        from_start = (columns[X] - columns[START_X], columns[Y] - columns[START_Y])
        state = self.trails(self.waves(columns[PEN], columns[NUMBER], *columns[X:], *from_start)).float()
        asked = self.words(word) + self.styles(style[..., :CLARITY])
        if self.shape.rater:
            asked = asked + style[..., CLARITY, None] * (self.clear + self.clear_words(word))
        for number, layer in enumerate(self.layers):
            state = layer(state, asked, mask, None if caches is None else caches[number])
        return self.norm(state)

    def x(self, state: Tensor, trail: Tensor, pen: Tensor) -> Tensor:
        return self.x_head(state, self.waves(pen), trail[..., X])

    def y(self, state: Tensor, trail: Tensor, pen: Tensor, x: Tensor) -> Tensor:
        return self.y_head(state, self.waves(pen, x, x - trail[..., X], x - trail[..., START_X]), trail[..., Y])

    def loss(self, word: Tensor, style: Tensor, trail: Tensor, target: Tensor) -> Tensor:
        """In nats for a point. A point attends to those before it in its own drawing."""
        places = torch.arange(word.shape[1], device=word.device)
        back = places[:, None] - places
        mask = (back >= 0) & (back <= trail[:, None, :, NUMBER, None])
        state = self(word, style, trail, mask)
        (pen, x, y) = target.unbind(-1)
        where = _surprise(self.x(state, trail, pen), x) + _surprise(self.y(state, trail, pen, x), y)
        return (_surprise(self.pen(state).float(), pen) + where * (pen != STOP)).mean()


def _surprise(logits: Tensor, truth: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), truth.flatten(), reduction="none").view_as(truth)
