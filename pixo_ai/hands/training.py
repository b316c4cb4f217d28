"""Train a hand."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.errors import PixoError
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.copies import DeckSheets
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.hands.config import HELD_OUT, LEARNED_FROM, HandConfig
from pixo_ai.hands.learned import save_hand
from pixo_ai.hands.network import Generator
from pixo_ai.hands.sequences import Sequences
from pixo_ai.hands.stored import HAND_FILE
from pixo_ai.nn.devices import autocast, pick_device, pick_precision, repeatable
from pixo_ai.nn.muon import Muon
from pixo_ai.nn.supervised import Schedule, SupervisedTraining

WARM_UP = 100
WORD_PACE = 10  # a word's vector is large and seldom in a batch, so it learns at this multiple of the rate
WORDLESS = 0.12  # the share of rows whose words it is not told, which is what guidance needs
REPORT_BATCHES = 4


def clarities_of(drawings: Collection, split: str, rater: Classifier) -> np.ndarray:
    """Each drawing's rank among those of its word, from -1 to 1, by the probability that `rater` gives that word."""
    words = drawings.word(drawings.rows(split))
    columns = np.take(columns_of(rater.words, drawings.words), words)
    sheets = DeckSheets(drawings, split, 0)
    log_chances = np.zeros(len(words))
    with progress(f"Rating {split}", len(words)) as advance:
        for places in sheets.chunks():
            logits = rater.logits(sheets.for_eyes(rater, places), [rater.pattern.all_open])[:, 0]
            log_chances[places] = torch.from_numpy(logits).log_softmax(-1)[range(len(logits)), columns[places]]
            advance(len(logits))
    clarities = np.zeros(len(words))
    for word in np.unique(words):
        ranks = log_chances[words == word].argsort(kind="stable").argsort()
        clarities[words == word] = (2 * ranks + 1) / len(ranks) - 1
    return clarities


def sequences_of(drawings: Collection, split: str, grid: int, rater: Classifier | None = None) -> Sequences:
    rows = drawings.rows(split)
    clarities = clarities_of(drawings, split, rater) if rater else None
    return Sequences(drawings.points, drawings.spans(rows), drawings.word(rows), grid, clarities)


def optimisers_for(generator: Generator, config: HandConfig, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers, and AdamW for the first, the last and all that is not a matrix."""
    hidden = [
        layer.weight
        for name, layer in generator.named_modules()
        if isinstance(layer, nn.Linear) and (name.startswith("layers.") or name.endswith(".hidden"))
    ]
    words = [layer.weight for layer in generator.modules() if isinstance(layer, nn.Embedding)]
    others = [weight for weight in generator.parameters() if all(weight is not other for other in hidden + words)]
    groups: list[dict[str, Any]] = [{"params": others}, {"params": words, "pace": WORD_PACE, "weight_decay": 0.002}]
    return [
        Muon(hidden, config.learning_rate, config.weight_decay, precision),
        torch.optim.AdamW(groups, config.learning_rate, betas=(0.9, 0.97), weight_decay=0.02),
    ]


class HandTraining(SupervisedTraining):
    title = "Training a hand"
    network: Generator

    def __init__(self, drawings: Collection, config: HandConfig) -> None:
        learned = np.unique(drawings.word(drawings.rows(LEARNED_FROM)))
        if unseen := [word for number, word in enumerate(drawings.words) if number not in learned]:
            raise PixoError(
                f"no drawing of {unseen[0]!r} falls in {LEARNED_FROM}, which is all that a hand learns from. Give more "
                "drawings of it, or leave it out with data.words=[...]."
            )
        self.drawings = drawings
        self.config = config
        self.device = pick_device(config.device)
        torch.manual_seed(config.seed)
        self.network = Generator(len(drawings.words), config.shape, config.dropout).to(self.device)
        self.schedule = Schedule(config.steps, config.learning_rate, WARM_UP, config.seed, config.checkpoint_seconds)
        rater = load_classifier(config.shape.rater) if config.shape.rater else None
        self.rater_hashes = {"the rater": rater.hash} if rater else {}
        self.settings = config.settings() | self.rater_hashes
        self.data_hash = drawings.hash
        splits = [split for split in (LEARNED_FROM, HELD_OUT) if len(drawings.rows(split))]
        self.sequences = {split: sequences_of(drawings, split, config.shape.grid, rater) for split in splits}
        self.precision = pick_precision(config.precision, self.device)
        self.optimisers = optimisers_for(self.network, config, self.precision)

    def batch_at(self, step: int) -> list[Tensor]:
        config = self.config
        rng = np.random.default_rng([self.config.seed, 1, step])
        rows = self.sequences[LEARNED_FROM].rows(config.batch, rng, config.augment, config.mirror, config.shuffle)
        rows.word[rng.random(config.batch) < WORDLESS] = self.network.any_word
        return list(map(torch.from_numpy, rows))

    def loss_of(self, batch: Sequence[Tensor]) -> Tensor:
        with autocast(self.device, self.precision):
            return self.network.loss(*batch)

    @torch.no_grad()
    def scores(self) -> dict[str, float]:
        """Losses on undistorted drawings, the same ones each time. If the two part, the hand is memorising."""
        losses = {}
        for split, sequences in self.sequences.items():
            rng = np.random.default_rng(0)
            total = torch.zeros((), device=self.device)
            for _ in range(REPORT_BATCHES):
                batch = [torch.from_numpy(part).to(self.device) for part in sequences.rows(self.config.batch, rng)]
                total += self.loss_of(batch)
            losses[f"{split}_loss"] = total.item() / REPORT_BATCHES
        return losses

    def run(self, folder: Path) -> None:
        """Train into `folder`, going on from its checkpoint if it has one."""
        with repeatable(self.device):
            self.take_steps(self.resumed(folder), folder)
        about = {"data": self.data_hash, "steps": self.config.steps}
        save_hand(folder / HAND_FILE, self.network, self.drawings.words, self.config.sampling, about)
