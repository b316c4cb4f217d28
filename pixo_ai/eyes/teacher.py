"""Eyes that teach others: their belief about a whole drawing is a less noisy target than its word."""

import numpy as np
import torch
from torch import Tensor

from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.nn.devices import autocast


class Teacher:
    """Beliefs `[n, words]` about uncovered sheets, on the device that those are on.

    Args:
        eyes: Any. Ours must be on the training's device.
        words: The pupil's.
        soften: A temperature, on top of the eyes' own.
        compile: Whether to compile their network.
    """

    def __init__(self, eyes: Classifier, words: tuple[str, ...], soften: float, compile: bool = False) -> None:
        self.eyes, self.soften, self.size = eyes, soften, eyes.size
        self.columns = torch.tensor(columns_of(eyes.words, words))
        if isinstance(eyes, Eyes):
            self.columns = self.columns.to(eyes.device)
            self.network = torch.compile(eyes.network) if compile else eyes.network

    @torch.no_grad()
    def __call__(self, sheets: Tensor) -> Tensor:
        eyes, view = self.eyes, self.eyes.pattern.all_open
        if isinstance(eyes, Eyes):
            views = torch.full((len(sheets), 1), view, device=sheets.device)
            upright = torch.zeros(len(sheets), dtype=torch.bool, device=sheets.device)
            logits = self.network(sheets, views, upright).float() / float(eyes.temperatures[eyes.pattern.kind_of(view)])
        else:
            given = sheets.cpu().numpy()
            stages = np.repeat(given[:, None], eyes.pattern.regions, 1) if eyes.pattern.is_ordered else given
            with autocast(sheets.device, torch.float32):  # they answer in numpy, which has no bfloat16
                logits = torch.from_numpy(eyes.logits(stages, [view]))
        return (logits[:, 0, self.columns] / self.soften).softmax(-1).to(sheets.device)
