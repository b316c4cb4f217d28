"""A network that predicts what each closed region would tell the eyes, from what is open.

It is the greedy policy of Covert et al. (2023), Learning to Maximize Mutual Information for Dynamic Feature Selection.
Since the eyes are fixed and every region of a training drawing is at hand, the gains are regressed on directly.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.progress import progress
from pixo_ai.nn.choice import chosen_device
from pixo_ai.nn.devices import autocast, pick_device, pick_precision
from pixo_ai.tasks.reveal.agents.stopping import StoppingChain, fit_chain
from pixo_ai.tasks.reveal.viewers import BELIEF, CANDIDATES, COLUMNS, CONFIDENCE, DEPTH, TRUE_PROBABILITY, Viewer

LEAST_PROBABILITY, PATHS_TOGETHER = 1e-4, 4096
FLOOR, CHANCE_WEIGHT = 1e-3, 2.5
# A grid's beliefs are dear, and its first choices matter most. So after those a share of the paths ends at each step.
WHOLE_STEPS, GOING_ON, FIRST_TRIED = 4, 0.7, 0.2


@dataclass(frozen=True)
class GainsConfig:
    """Each round follows the network's own choices through some drawings, and then learns from the latest states.

    Args:
        width: Of its two hidden layers.
        embedding: The length of a word's vector.
        rounds: Of playing and learning.
        paths: The drawings that a round plays.
        updates: In a round.
        minibatch: States in one update.
        remembered: The rounds whose states it learns from.
        exploring: The chance of a random region.
        learning_rate: It falls to 0.
        weight_decay: AdamW's.
        dropout: Of the words and the features, by which it could tell one training drawing from another.
        precision: Of the eyes' beliefs that it learns from. With `auto`, they are quicker where there is bfloat16.
    """

    width: int = 64
    embedding: int = 8
    rounds: int = 12
    paths: int = 256
    updates: int = 60
    minibatch: int = 256
    remembered: int = 12
    exploring: float = 0.2
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    dropout: float = 0.3
    precision: str = "float32"


class Seen(NamedTuple):
    """The slices of some observations. `candidates` are among the network's words, with -1 for any other."""

    is_open: np.ndarray
    belief: np.ndarray
    candidates: np.ndarray
    features: np.ndarray


class GainNetwork(nn.Module):
    def __init__(self, regions: int, words: int, features: int, width: int, embedding: int, dropout: float = 0) -> None:
        super().__init__()
        self.sizes = {"regions": regions, "words": words, "features": features, "width": width, "embedding": embedding}
        self.words = nn.Embedding(words + 1, embedding, padding_idx=0)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.Sequential(
            nn.Linear(regions + 2 * DEPTH + embedding + features, width),
            nn.LayerNorm(width),
            nn.GELU(),
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, regions),
        )

    def forward(self, is_open: Tensor, belief: Tensor, candidates: Tensor, features: Tensor) -> Tensor:
        expected_word = (belief.sqrt()[..., None] * self.words(candidates + 1)).sum(1)
        features = nn.functional.layer_norm(features.float(), features.shape[1:]) if features.shape[1] else features
        logarithms = belief.clamp(min=LEAST_PROBABILITY).log() / 3 + 1
        sight = self.dropout(torch.cat([expected_word, features / 4], 1))
        return self.layers(torch.cat([is_open * 2.0 - 1, 3 * belief, logarithms, sight], 1))

    def tensors(self, arrays: Sequence[np.ndarray]) -> list[Tensor]:
        return [torch.as_tensor(array, device=self.words.weight.device) for array in arrays]

    @torch.no_grad()
    def gains(self, seen: Seen, is_allowed: np.ndarray) -> np.ndarray:
        """`[n, regions]`, with minus infinity for a region that may not be uncovered."""
        return np.where(is_allowed, self(*self.tensors(seen)).float().cpu().numpy(), -np.inf)


def _allowed(viewer: Viewer, is_open: np.ndarray) -> np.ndarray:
    is_next = np.arange(viewer.pattern.regions) == is_open.sum(1, keepdims=True)
    return is_next if viewer.pattern.is_ordered else ~is_open


def _seen(viewer: Viewer, drawings: np.ndarray, views: np.ndarray, summaries: np.ndarray) -> Seen:
    candidates = summaries[:, CANDIDATES].astype(np.int64)
    return Seen(viewer.pattern.open_in(views), summaries[:, BELIEF], candidates, viewer.features(drawings, views))


def _knowledge(summaries: np.ndarray) -> np.ndarray:
    """The true word's log-probability, whose expected gain is the mutual information, and that probability itself.

    The second is nearer to what a guess is paid for. The eyes' entropy would need no label, but it did worse.
    """
    chances = summaries[..., TRUE_PROBABILITY]
    return np.log(chances + FLOOR) + CHANCE_WEIGHT * chances


def _explored(
    network: GainNetwork, viewer: Viewer, drawings: np.ndarray, config: GainsConfig, rng: np.random.Generator
) -> list[Tensor]:
    """The states along a path through each drawing, with which regions were tried and what each really added."""
    views = np.zeros(len(drawings), np.int64)
    states = []
    summaries = viewer.summaries(drawings, views)
    for step in range(viewer.pattern.regions):
        if step >= WHOLE_STEPS and not viewer.pattern.views:
            drawings, views, summaries = (
                part[: math.ceil(GOING_ON * len(part))] for part in (drawings, views, summaries)
            )
        seen = _seen(viewer, drawings, views, summaries)
        allowed = _allowed(viewer, seen.is_open)
        is_random = rng.random((len(drawings), 1)) < config.exploring
        chosen = np.where(is_random, allowed + rng.random(allowed.shape), network.gains(seen, allowed)).argmax(1)
        if step == 0 and not viewer.pattern.views:  # all drawings are in one state, so a few tries of each will do
            allowed = (rng.random(allowed.shape) < FIRST_TRIED) | viewer.pattern.open_in(1 << chosen)
        row, region = allowed.nonzero()
        after = np.zeros((*allowed.shape, COLUMNS), np.float32)
        after[row, region] = viewer.summaries(drawings[row], views[row] | 1 << region)
        states.append(network.tensors([*seen, allowed, _knowledge(after) - _knowledge(summaries)[:, None]]))
        views = views | 1 << chosen
        summaries = after[np.arange(len(chosen)), chosen]
    return [torch.cat(column) for column in zip(*states, strict=True)]


def fit_gains(viewer: Viewer, config: GainsConfig, seed: int = 0) -> GainNetwork:
    """On the chosen device. The network comes back on the CPU, rounded as a file holds it."""
    rng = np.random.default_rng(seed)
    device = pick_device(chosen_device())
    replay = list[list[Tensor]]()
    with torch.random.fork_rng([]), torch.enable_grad(), progress("Fitting the gains", config.rounds) as advance:
        torch.manual_seed(seed)
        sizes = (viewer.pattern.regions, len(viewer.words), viewer.feature_size, config.width, config.embedding)
        network = GainNetwork(*sizes, config.dropout).to(device)
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=config.weight_decay, fused=True)
        for number in range(config.rounds):
            drawings = rng.choice(len(viewer), min(config.paths, len(viewer)), replace=False)
            with autocast(device, pick_precision(config.precision, device)):
                replay = [*replay, _explored(network.eval(), viewer, drawings, config, rng)][-config.remembered :]
            states = [torch.cat(column) for column in zip(*replay, strict=True)]
            optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - number / config.rounds)
            network.train()
            for rows in torch.randint(len(states[0]), (config.updates, config.minibatch)).to(device):
                *seen, allowed, gains = (column[rows] for column in states)
                loss = ((network(*seen) - gains).square() * allowed).sum() / allowed.sum()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            advance(1)
    return network.cpu().half().float().eval()


def fit_adaptive_chain(network: GainNetwork, viewer: Viewer, drawings: np.ndarray) -> StoppingChain:
    """For the paths that the network itself takes through some drawings."""
    shape = (len(drawings), viewer.pattern.regions + 1)
    summaries = np.zeros((*shape, COLUMNS), np.float32)
    promises = np.zeros(shape)
    shares = np.zeros(shape)
    for first in range(0, len(drawings), PATHS_TOGETHER):
        rows = slice(first, first + PATHS_TOGETHER)
        views = np.zeros(len(drawings[rows]), np.int64)
        for step in range(viewer.pattern.regions):
            summaries[rows, step] = viewer.summaries(drawings[rows], views)
            seen = _seen(viewer, drawings[rows], views, summaries[rows, step])
            regions, promises[rows, step] = choose(network, seen, _allowed(viewer, seen.is_open), viewer.pattern.shares)
            views = views | 1 << regions
            shares[rows, step] = viewer.pattern.shares[regions]
        summaries[rows, -1] = viewer.summaries(drawings[rows], views)
    return fit_chain(summaries[..., CONFIDENCE], viewer.is_right(drawings, summaries), shares[:, :-1], promises)


def choose(network: GainNetwork, seen: Seen, is_allowed: np.ndarray, prices: np.ndarray) -> tuple[np.ndarray, ...]:
    """The region that promises the most for its price, and that promise."""
    promises = network.gains(seen, is_allowed) * prices.mean() / prices
    return promises.argmax(1), promises.max(1)
