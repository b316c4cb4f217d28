"""Train eyes. A batch is a pure function of the seed and the step, so a resumed run ends as an unbroken one."""

import time
from contextlib import closing, nullcontext
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.progress import progress
from pixo_ai.game.rules import ALL_DOORS, VIEWS
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import autocast, keep_freed_memory, pick_device, pick_precision, process_group
from pixo_ai.nn.muon import Muon
from pixo_ai.sketches.augment import render_augmented
from pixo_ai.sketches.collection import Collection
from pixo_ai.sketches.words import word_key
from pixo_ai.store.metrics import Metrics
from pixo_ai.vision.calibration import fit_temperature
from pixo_ai.vision.config import ClassifierConfig, EyesConfig
from pixo_ai.vision.eyes import Eyes
from pixo_ai.vision.loading import EYES_FILE, load_classifier
from pixo_ai.vision.networks import QuadrantNetwork

FULL_VIEW_WEIGHT = 0.4
WARM_UP, DECAY_SHARE, CALM_SHARE = 20, 0.7, 0.15
REPORTS, REPORT_DRAWINGS, CALIBRATION_DRAWINGS = 20, 2048, 8192


class Batches:
    def __init__(self, drawings: Collection, config: EyesConfig, size: int) -> None:
        self.drawings, self.config, self.size = drawings, config, size
        self.rows = drawings.rows("eyes_train")
        self.shuffled = lru_cache(2)(
            lambda epoch: np.random.default_rng([config.seed, 0, epoch]).permutation(self.rows)
        )

    def at(self, step: int, rank: int, processes: int) -> tuple[Tensor, ...]:
        """Sheets, doors, mirror flags and words."""
        config, rng = self.config, np.random.default_rng([self.config.seed, 1, step, rank])
        epochs, places = np.divmod(step * config.batch + np.arange(rank, config.batch, processes), len(self.rows))
        rows = np.concatenate([self.shuffled(epoch)[places[epochs == epoch]] for epoch in np.unique(epochs).tolist()])
        # Distortion fades toward the end, so that the last steps see drawings as they will be in play.
        strength = config.augment * min(1, 0.4 + 0.6 * (1 - step / config.steps) / CALM_SHARE)
        sheets = render_augmented(self.drawings.points, self.drawings.spans(rows), self.size, rng, strength)
        mirrored = rng.random(len(rows)) < config.mirror
        sheets[mirrored] = sheets[mirrored, :, ::-1]
        doors = rng.integers(1, ALL_DOORS, (len(rows), config.views_of_each))
        doors[rng.random(len(rows)) < (1 if config.views_of_each > 1 else 1 / 4), 0] = ALL_DOORS
        return tuple(map(torch.from_numpy, (sheets, doors, mirrored, self.drawings.word(rows).astype(np.int64))))


def loss_of(logits: Tensor, word: Tensor) -> Tensor:
    views = logits.shape[1]
    losses = cross_entropy(
        logits.flatten(0, 1).float(), word.repeat_interleave(views), reduction="none", label_smoothing=0.05
    )
    by_view = losses.view(-1, views).mean(0)
    return by_view[0] if views == 1 else FULL_VIEW_WEIGHT * by_view[0] + (1 - FULL_VIEW_WEIGHT) * by_view[1:].mean()


def optimisers_for(network: nn.Module, config: EyesConfig, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers, and AdamW for the first, the last and all that is not a matrix."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Conv3d | nn.Linear)]
    hidden = [layer.weight for layer in layers[1:-1]]
    others = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    return [
        Muon(hidden, config.learning_rate, config.weight_decay, precision),
        torch.optim.AdamW(others, config.learning_rate, betas=(0.9, 0.97), weight_decay=0.01),
    ]


def first_network(config: EyesConfig, words: tuple[str, ...]) -> tuple[nn.Module, ClassifierConfig]:
    torch.manual_seed(config.seed)
    if config.start is None:
        return config.shape.build(len(words)), config.shape
    old = load_classifier(config.start)
    if not isinstance(old, Eyes) or not isinstance(old.network, QuadrantNetwork):
        raise PixoError(f"eyes={config.start} is not a quadrants network, so training cannot start from it.")
    network = old.shape.build(len(words))
    weights, known = network.state_dict(), {word_key(word): index for index, word in enumerate(old.words)}
    for name, weight in old.network.state_dict().items():
        if not name.startswith("namer."):
            weights[name].copy_(weight)
            continue
        for index, word in enumerate(words):
            if word_key(word) in known:
                weights[name][index] = weight[known[word_key(word)]]
    return network, old.shape


def validation(drawings: Collection, size: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    rows = drawings.rows("eyes_val")
    rows = np.random.default_rng(0).permutation(rows)[:most]
    return drawings.sheets(rows, size), drawings.word(rows)


def validation_scores(eyes: Eyes, sheets: np.ndarray, word: np.ndarray) -> dict[str, float]:
    if not len(word):
        return {}
    is_right = eyes.logits(sheets, [ALL_DOORS]).argmax(-1)[:, 0] == word
    return {"eyes_val_top1": float(is_right.mean())}


def calibrate(eyes: Eyes, drawings: Collection) -> None:
    sheets, word = validation(drawings, eyes.size, CALIBRATION_DRAWINGS)
    if not len(word):
        notify("no drawing falls in eyes_val, so these eyes are not calibrated. Add drawings.")
        return
    logits = eyes.logits(sheets)
    for view in range(1, VIEWS):
        eyes.temperatures[view] = fit_temperature(np.ascontiguousarray(logits[:, view]), word)


def train_eyes(drawings: Collection, config: EyesConfig, folder: Path) -> Eyes | None:
    """Train into `folder`, going on from its checkpoint if it has one. Under `torchrun`, only rank 0 gets the eyes."""
    if len(drawings.words) < 2 or not len(drawings.rows("eyes_train")):
        raise PixoError("eyes need drawings of two words or more to learn from. Give more data.")
    keep_freed_memory()
    device = pick_device(config.device)
    precision = pick_precision(config.precision, device)
    network, shape = first_network(config, drawings.words)
    optimisers = optimisers_for(network.to(device), config, precision)
    state = {"step": 0, "cpu_seconds": 0.0, "metrics": [], "data": drawings.hash}
    settings = config.settings()
    if (folder / CHECKPOINT).exists():
        state, _ = load_checkpoint(folder / CHECKPOINT, [network], optimisers, settings)
        if state["data"] != drawings.hash:
            raise PixoError(f"the drawings have changed since {folder} was started. Restore them, or start a new run.")
    state["settings"] = settings
    eyes = Eyes(network, shape, drawings.words, {"data": drawings.hash, "mirrors": config.mirror > 0})
    with process_group(device) as (rank, processes):
        _learn(eyes, drawings, config, optimisers, precision, state, folder, rank, processes)
    if rank:
        return None
    eyes.about |= {"steps": config.steps, "cpu_seconds": round(state["cpu_seconds"])}  # type: ignore[call-overload]
    eyes.round_as_stored()
    calibrate(eyes, drawings)
    eyes.save(folder / EYES_FILE)
    return eyes


def _learn(
    eyes: Eyes,
    drawings: Collection,
    config: EyesConfig,
    optimisers: list[torch.optim.Optimizer],
    precision: torch.dtype,
    state: dict,
    folder: Path,
    rank: int,
    processes: int,
) -> None:
    network, device = eyes.network, next(eyes.network.parameters()).device
    model = nn.parallel.DistributedDataParallel(network) if processes > 1 else network
    batches, held_out = Batches(drawings, config, eyes.size), validation(drawings, eyes.size, REPORT_DRAWINGS)
    log = nullcontext() if rank else closing(Metrics(folder, state["metrics"], state["step"]))
    saved = -np.inf
    with log as metrics, progress("Training eyes", config.steps, state["step"]) as advance:
        for step in range(state["step"], config.steps):
            started = time.process_time()
            torch.manual_seed(int(np.random.default_rng([config.seed, 2, step, rank]).integers(2**62)))
            sheets, doors, mirrored, word = (part.to(device) for part in batches.at(step, rank, processes))
            with autocast(device, precision):
                loss = loss_of(model.train()(sheets, doors, mirrored), word)
            if not torch.isfinite(loss):
                raise DivergedError(step, folder)
            loss.backward()
            rate = config.learning_rate * min((step + 1) / WARM_UP, 1, (1 - step / config.steps) / DECAY_SHARE)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
                optimiser.zero_grad()
            network.eval()
            state["step"], state["cpu_seconds"] = step + 1, state["cpu_seconds"] + time.process_time() - started
            is_last = step + 1 == config.steps
            if metrics and ((step + 1) % max(config.steps // REPORTS, 1) == 0 or is_last):
                metrics.add(
                    step + 1, loss=loss.item(), cpu_seconds=state["cpu_seconds"], **validation_scores(eyes, *held_out)
                )
            if metrics and (is_last or time.monotonic() - saved > config.checkpoint_seconds):
                save_checkpoint(folder / CHECKPOINT, [network], optimisers, state)
                saved = time.monotonic()
            advance(1)
