"""The viewer of a pattern with too many views for a deck. Its beliefs are computed when they are asked for."""

import numpy as np
import torch
from torch import Tensor

from pixo_ai.eyes.lazy_deck import LiveDeck
from pixo_ai.eyes.live_decks import EncodedDeck
from pixo_ai.nn.devices import full_precision
from pixo_ai.tasks.reveal.layout import MAX_FEATURE
from pixo_ai.tasks.reveal.viewers import BELIEF, CANDIDATES, COLUMNS, DEPTH, NO_WORD, REST, TRUE_PROBABILITY, Viewer

TOGETHER = {"cpu": 512, "cuda": 32_768}  # beliefs; a CPU is fastest on what stays in its cache


class LiveViewer(Viewer):
    def __init__(self, deck: LiveDeck) -> None:
        super().__init__(deck, deck.pattern)
        self.feature_size = deck.encodings.shape[-1] if isinstance(deck, EncodedDeck) else 0
        self.device = deck.encodings.device if isinstance(deck, EncodedDeck) else torch.device("cpu")

    def _parts(self, count: int) -> list[slice]:
        size = TOGETHER.get(self.device.type, TOGETHER["cpu"])
        return [slice(first, first + size) for first in range(0, count, size)]

    def _joined(self, drawings: np.ndarray, views: np.ndarray) -> Tensor:
        """The sum of the open regions' encodings. A closed region's is never read."""
        if not views.any():
            return torch.zeros(len(views), self.feature_size, device=self.device)
        is_open = self.pattern.open_in(views)
        row, region = is_open.nonzero()
        places = torch.from_numpy(drawings[row] * self.pattern.regions + region).to(self.device)
        parts = self.deck.encodings.flatten(0, 1).index_select(0, places).float()
        counts = is_open.sum(1)
        starts = torch.from_numpy(counts.cumsum() - counts).to(self.device)
        return torch.nn.functional.embedding_bag(
            torch.arange(len(parts), device=self.device), parts, starts, mode="sum"
        )

    def _beliefs(self, drawings: np.ndarray, views: np.ndarray) -> Tensor:
        if not self.feature_size:
            return torch.from_numpy(self.deck.beliefs(drawings, self.pattern.open_in(views))).float()
        counts = torch.from_numpy(np.bitwise_count(views).astype(np.int64)).to(self.device)
        return self.deck.logits(self._joined(drawings, views), counts).softmax(1)

    @torch.no_grad()
    @full_precision()
    def summaries(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        summaries = np.zeros((len(drawings), COLUMNS), np.float32)
        depth = min(DEPTH, len(self.words))
        summaries[:, CANDIDATES] = NO_WORD
        for part in self._parts(len(drawings)):
            beliefs = self._beliefs(drawings[part], views[part])
            own = summaries[part]
            truth = torch.from_numpy(self.word[drawings[part], None].astype(np.int64)).to(self.device)
            chances, words = beliefs.topk(depth)
            own[:, BELIEF][:, :depth], own[:, CANDIDATES][:, :depth] = chances.cpu().numpy(), words.cpu().numpy()
            own[:, TRUE_PROBABILITY] = beliefs.gather(1, truth)[:, 0].cpu().numpy()
        summaries[views == 0, CANDIDATES.start : CANDIDATES.start + depth] = np.arange(
            depth
        )  # a tie, as decks break it
        summaries[:, REST] = (1 - summaries[:, BELIEF].sum(1)).clip(0, 1)
        return summaries

    def features(self, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
        features = np.zeros((len(drawings), self.feature_size), np.float32)
        for part in self._parts(len(drawings)) if self.feature_size else ():
            features[part] = self._joined(drawings[part], views[part]).clamp(-MAX_FEATURE, MAX_FEATURE).cpu().numpy()
        return features
