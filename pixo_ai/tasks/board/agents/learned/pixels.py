"""A policy's own eyes: they read the covered sheets of `observe="pixels"`, and name the words."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from pixo_ai.drawings.doors import DOORS
from pixo_ai.drawings.render import PAPER
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.config import ClassifierConfig
from pixo_ai.learning.networks import device_of
from pixo_ai.tasks.board.agents.protocol import Decisions
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import SHOWN, named

MOST_REMEMBERED = 20_000


def doors_seen(decisions: Decisions) -> np.ndarray:
    return (decisions["seen"] @ 2 ** np.arange(DOORS)).astype(np.int64)


def rescaled(sheets: Tensor, size: int) -> Tensor:
    """Each quadrant alone, so that no door's grey bleeds into the next. Averaging would blur the thin lines."""
    half = sheets.shape[-1] // 2
    quadrants = sheets.float().reshape(-1, 2, half, 2, half).transpose(2, 3).flatten(1, 2)
    scaled = interpolate(quadrants, size // 2, mode="bicubic").clamp(0, PAPER)
    return scaled.unflatten(1, (2, 2)).transpose(2, 3).reshape(-1, size, size)


class PixelEncoder(nn.Module):
    def __init__(self, config: ClassifierConfig, words: Sequence[str]) -> None:
        super().__init__()
        self.config = config
        self.words = tuple(words)
        self.network = config.build(len(words))
        self.eval()

    def prepare(self, words: Sequence[str]) -> None:
        self.columns = columns_of(self.words, words)
        self.answers: dict[bytes, np.ndarray] = {}  # most sheets stay as they are from one turn to the next

    def forward(self, sheets: Tensor, doors: Tensor) -> Tensor:
        device = device_of(self)
        scaled = rescaled(sheets.to(device), self.config.size)
        mirrored = torch.zeros(len(doors), dtype=torch.bool)
        return self.network(scaled, doors.to(device)[:, None], mirrored.to(device))[:, 0, self.columns]

    @torch.no_grad()
    def look(self, decisions: Decisions) -> None:
        """Replace the table's beliefs and candidate words, in place, with its own."""
        assert decisions.sheets is not None
        if len(self.answers) > MOST_REMEMBERED:
            self.answers.clear()
        doors = doors_seen(decisions)
        sheets, views = decisions.sheets[:, :BOXES][doors > 0], doors[doors > 0]
        keys = [sheet.tobytes() for sheet in sheets]
        new = list({key: place for place, key in enumerate(keys) if key not in self.answers}.values())
        if new:
            found = self(torch.from_numpy(sheets[new]), torch.from_numpy(views[new])).float().cpu().numpy()
            self.answers.update(zip((keys[place] for place in new), found, strict=True))
        logits = np.zeros((*doors.shape, len(self.columns)), np.float32)
        if keys:
            logits[doors > 0] = [self.answers[key] for key in keys]
        beliefs = torch.from_numpy(softmax(logits - 1e4 * decisions["refuted"])).topk(min(SHOWN, len(self.columns)))
        shown = beliefs.values.shape[-1]
        named(decisions.observation, "belief")[..., :shown] = beliefs.values.numpy() * decisions["on_board"][..., None]
        named(decisions.observation, "candidates")[..., :shown] = beliefs.indices.numpy()
