"""Decks for patterns with too many views to store. A belief is computed when it is asked for."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.core.cache import cached
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.render import RENDERER_VERSION
from pixo_ai.eyes.building import contents_of
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.copies import DeckSheets, sheets_in_chunks
from pixo_ai.eyes.eyes import BATCH, Eyes
from pixo_ai.eyes.lazy_deck import LiveDeck
from pixo_ai.eyes.regions import RegionNetwork
from pixo_ai.nn.devices import full_precision

KIND = "encodings"
FILE = "encodings.safetensors"


@dataclass(frozen=True, eq=False)
class SheetDeck(LiveDeck):
    """For any eyes. All of their network runs for each belief."""

    sheets: np.ndarray = field(repr=False)

    def beliefs(self, rows: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        views = self.pattern.view_of(is_open)[:, None]
        return softmax(self.eyes.logits(self.sheets[rows], views)[:, 0, self.columns])


@dataclass(frozen=True, eq=False)
class EncodedDeck(LiveDeck):
    """For the `regions` network. Each region was encoded once, and only the head runs for a belief."""

    encodings: Tensor = field(repr=False)  # float16 [drawings, regions, joined], on the eyes' device

    @torch.no_grad()
    def logits(self, joined: Tensor, open_count: Tensor) -> Tensor:
        """Calibrated logits over its words, from float32 sums of the open regions' encodings, and their number."""
        logits = self.eyes.network.name(joined, open_count)
        if self.words != self.eyes.words:
            logits = logits[..., self.columns]
        temperatures = torch.tensor(self.eyes.temperatures, device=logits.device)
        return logits * ((open_count > 0) / temperatures[open_count])[..., None]

    def beliefs(self, rows: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        shown, chosen = (torch.tensor(array, device=self.encodings.device) for array in (is_open, rows))
        joined = (self.encodings[chosen].float() * shown[..., None]).sum(1)
        return self.logits(joined, shown.sum(1)).softmax(-1).cpu().numpy()


@torch.no_grad()
@full_precision()
def _encode(eyes: Eyes, drawings: Collection, split: str, copies: int) -> np.ndarray:
    parts = []
    with progress(f"Encoding {split}", len(drawings.rows(split)) * (1 + copies)) as advance:
        for _, sheets in sheets_in_chunks(drawings, split, eyes.size, copies):
            for batch in torch.from_numpy(sheets).to(eyes.device).split(BATCH):
                parts.append(eyes.network.encode(batch).half().cpu().numpy())  # type: ignore[operator]
            advance(len(sheets))
    return np.concatenate(parts)


def _cached_encodings(eyes: Eyes, drawings: Collection, split: str) -> np.ndarray:
    def write(folder: Path) -> None:
        save_arrays(folder / FILE, KIND, {KIND: _encode(eyes, drawings, split, 0)}, {})

    folder = cached("decks", (KIND, RENDERER_VERSION, eyes.hash, drawings.hash, drawings.words, split), write)
    arrays, _ = load_arrays(folder / FILE, KIND)
    return arrays[KIND]


def build_live_deck(eyes: Classifier, drawings: Collection, split: str, copies: int, all_words: bool) -> LiveDeck:
    """Encodings are cached, but not those of distorted `copies`, which run to gigabytes."""
    contents, columns = contents_of(eyes, drawings, split, copies, all_words)
    if isinstance(eyes, Eyes) and isinstance(eyes.network, RegionNetwork):
        encodings = _encode(eyes, drawings, split, copies) if copies else _cached_encodings(eyes, drawings, split)
        return EncodedDeck(
            **contents, eyes=eyes, columns=columns, encodings=torch.from_numpy(encodings).to(eyes.device)
        )
    in_deck = DeckSheets(drawings, split, copies)
    sheets = np.concatenate([in_deck.for_eyes(eyes, places) for places in in_deck.chunks()])
    return SheetDeck(**contents, eyes=eyes, columns=columns, sheets=sheets)
