"""Train a hand. A batch is a pure function of the seed and the step, so a resumed run ends as an unbroken one."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.errors import PixoError
from pixo_ai.core.progress import progress
from pixo_ai.hands.config import HELD_OUT, LEARNED_FROM, HandConfig
from pixo_ai.hands.learned import save_hand
from pixo_ai.hands.network import Generator
from pixo_ai.hands.sequences import Sequences
from pixo_ai.hands.stored import HAND_FILE
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import autocast, keep_freed_memory, pick_device, pick_precision, repeatable
from pixo_ai.nn.feeding import fed
from pixo_ai.nn.muon import Muon
from pixo_ai.sketches.collection import Collection
from pixo_ai.store.metrics import Metrics

WARM_UP, DECAY_SHARE = 100, 0.7
WORD_PACE = 10  # a word's vector is large and seldom in a batch, so it learns at this multiple of the rate
WORDLESS = 0.12  # the share of rows whose words it is not told, which is what guidance needs
REPORTS, REPORT_BATCHES = 20, 4


def sequences_of(drawings: Collection, split: str, grid: int) -> Sequences:
    rows = drawings.rows(split)
    return Sequences(drawings.points, drawings.spans(rows), drawings.word(rows), grid)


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


class HandTraining:
    """Making one checks the settings and the drawings, and writes nothing."""

    def __init__(self, drawings: Collection, config: HandConfig) -> None:
        learned = np.unique(drawings.word(drawings.rows(LEARNED_FROM)))
        if unseen := [word for number, word in enumerate(drawings.words) if number not in learned]:
            raise PixoError(
                f"no drawing of {unseen[0]!r} falls in {LEARNED_FROM}, which is all that a hand learns from. Give more "
                "drawings of it, or leave it out with data.words=[...]."
            )
        self.drawings, self.config, self.device = drawings, config, pick_device(config.device)
        self.precision = pick_precision(config.precision, self.device)
        torch.manual_seed(config.seed)
        self.generator = Generator(len(drawings.words), config.shape, config.dropout).to(self.device)
        self.optimisers = optimisers_for(self.generator, config, self.precision)
        splits = [split for split in (LEARNED_FROM, HELD_OUT) if len(drawings.rows(split))]
        self.sequences = {split: sequences_of(drawings, split, config.shape.grid) for split in splits}

    def batch_at(self, step: int) -> list[Tensor]:
        config, rng = self.config, np.random.default_rng([self.config.seed, 1, step])
        rows = self.sequences[LEARNED_FROM].rows(config.batch, rng, config.augment, config.mirror, config.shuffle)
        rows.word[rng.random(config.batch) < WORDLESS] = self.generator.any_word
        return list(map(torch.from_numpy, rows))

    def learn(self, step: int, batch: list[Tensor]) -> Tensor:
        """One step, which never waits for the device."""
        config = self.config
        torch.manual_seed(int(np.random.default_rng([config.seed, 2, step]).integers(2**62)))
        with autocast(self.device, self.precision):
            loss = self.generator.train().loss(*batch)
        loss.backward()
        rate = config.learning_rate * min((step + 1) / WARM_UP, 1, (1 - step / config.steps) / DECAY_SHARE)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate * group.get("pace", 1)
            optimiser.step()
            optimiser.zero_grad()
        return loss.detach()

    @torch.no_grad()
    def plain_losses(self) -> dict[str, float]:
        """On undistorted drawings, the same ones each time. If the two part, the hand is memorising."""
        losses = {}
        for split, sequences in self.sequences.items():
            rng, total = np.random.default_rng(0), torch.zeros((), device=self.device)
            for _ in range(REPORT_BATCHES):
                batch = [torch.from_numpy(part).to(self.device) for part in sequences.rows(self.config.batch, rng)]
                with autocast(self.device, self.precision):
                    total += self.generator.eval().loss(*batch)
            losses[f"{split}_loss"] = total.item() / REPORT_BATCHES
        return losses

    def run(self, folder: Path) -> None:
        """Train into `folder`, going on from its checkpoint if it has one."""
        keep_freed_memory()
        config, data = self.config, self.drawings.hash
        state: dict[str, Any] = {"step": 0, "seconds": 0.0, "metrics": [], "data": data}
        if (folder / CHECKPOINT).exists():
            state, _ = load_checkpoint(folder / CHECKPOINT, [self.generator], self.optimisers, config.settings())
            if state["data"] != data:
                raise PixoError(f"the drawings have changed since {folder} began. Restore them, or start a new run.")
        with repeatable(self.device):
            self._take_steps(state | {"settings": config.settings()}, folder)
        about = {"data": data, "steps": config.steps}
        save_hand(folder / HAND_FILE, self.generator, self.drawings.words, config.sampling, about)

    def _take_steps(self, state: dict[str, Any], folder: Path) -> None:
        config, steps = self.config, range(state["step"], self.config.steps)
        began, saved = time.monotonic() - state["seconds"], -np.inf
        with (
            closing(Metrics(folder, state["metrics"], steps.start)) as metrics,
            closing(fed(self.batch_at, steps, self.device)) as batches,
            progress("Training a hand", config.steps, steps.start) as advance,
        ):
            for step, batch in zip(steps, batches, strict=True):
                loss, is_last = self.learn(step, batch), step + 1 == config.steps
                state["step"], state["seconds"] = step + 1, time.monotonic() - began
                if is_last or (step + 1) % max(config.steps // REPORTS, 1) == 0:
                    if not torch.isfinite(loss):
                        raise DivergedError(step, folder)
                    metrics.add(step + 1, loss=loss.item(), seconds=state["seconds"], **self.plain_losses())
                if is_last or time.monotonic() - saved > config.checkpoint_seconds:
                    save_checkpoint(folder / CHECKPOINT, [self.generator], self.optimisers, state)
                    saved = time.monotonic()
                advance(1)
