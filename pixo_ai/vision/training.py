"""Train eyes, from the words of drawings and, if they have one, from a teacher."""

import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import blamed
from pixo_ai.core.progress import progress
from pixo_ai.game.rules import ALL_DOORS, VIEWS
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import (
    autocast,
    keep_freed_memory,
    pick_device,
    pick_precision,
    place,
    process_group,
    repeatable,
)
from pixo_ai.nn.feeding import fed
from pixo_ai.nn.muon import Muon
from pixo_ai.sketches.collection import Collection
from pixo_ai.sketches.patterns import QUADRANTS
from pixo_ai.sketches.words import word_key
from pixo_ai.store.metrics import Metrics
from pixo_ai.vision.batches import Batch, Batches
from pixo_ai.vision.config import OUR_NETWORKS, ClassifierConfig, EyesConfig
from pixo_ai.vision.eyes import Eyes
from pixo_ai.vision.loading import EYES_FILE, load_classifier
from pixo_ai.vision.teacher import Teacher
from pixo_ai.vision.validation import calibrate, validation, validation_scores

FULL_VIEW_WEIGHT, SMOOTHING = 0.4, 0.05
DECAY_SHARE = 0.7
REPORTS, REPORT_DRAWINGS = 20, 2048


def loss_of(logits: Tensor, target: Tensor) -> Tensor:
    """`target` holds each drawing's word, or else a probability for every word."""
    views = logits.shape[1]
    losses = cross_entropy(
        logits.flatten(0, 1).float(),
        target.repeat_interleave(views, dim=0),
        reduction="none",
        label_smoothing=SMOOTHING if target.ndim == 1 else 0,
    )
    by_view = losses.view(-1, views).mean(0)
    return by_view[0] if views == 1 else FULL_VIEW_WEIGHT * by_view[0] + (1 - FULL_VIEW_WEIGHT) * by_view[1:].mean()


def optimisers_for(network: nn.Module, config: EyesConfig, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers, and AdamW for the first, the last and all that is not a matrix."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Conv3d | nn.Linear)]
    hidden = [layer.weight for layer in layers[1:-1]]
    others = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    if not others:
        raise PixoError(f"{config.shape.network} has no weights to train.")
    fused = others[0].is_cuda or None
    return [
        *([Muon(hidden, config.learning_rate, config.weight_decay, precision)] if hidden else []),
        torch.optim.AdamW(others, config.learning_rate, betas=(0.9, 0.97), weight_decay=0.01, fused=fused),
    ]


def _turns_to_strokes(old: Eyes, config: EyesConfig) -> bool:
    return old.shape.network == "quadrants" and config.shape.regions.is_ordered


def first_network(config: EyesConfig, words: tuple[str, ...]) -> tuple[nn.Module, ClassifierConfig]:
    torch.manual_seed(config.seed)
    if config.start is None:
        return config.shape.build(len(words), is_new=True), config.shape
    old = load_classifier(config.start, "cpu")
    if not isinstance(old, Eyes) or old.shape.network not in OUR_NETWORKS:
        raise PixoError(
            f"eyes={config.start} is not one of our networks alone, so training cannot start from it. Start from "
            "eyes=sharp, which it can teach as vision.teacher."
        )
    shape = replace(old.shape, pattern=config.shape.pattern) if _turns_to_strokes(old, config) else old.shape
    if shape.regions != config.shape.regions:
        raise PixoError(f"eyes={config.start} are for pattern={old.pattern.name}. Give that, or use eyes=regions.")
    network = shape.build(len(words))
    weights, known = network.state_dict(), {word_key(word): index for index, word in enumerate(old.words)}
    for name, weight in old.network.state_dict().items():
        if not name.startswith("namer."):
            weights[name].copy_(weight)
            continue
        for index, word in enumerate(words):
            if word_key(word) in known:
                weights[name][index] = weight[known[word_key(word)]]
    if shape != old.shape:  # every stage of a drawing starts as a sheet with all doors open, upright or mirrored
        views = weights["view.weight"].unflatten(0, (2, VIEWS))
        views.copy_(views[:, [ALL_DOORS]].expand_as(views))
    return network, shape


def teacher_for(config: EyesConfig, words: tuple[str, ...]) -> Teacher | None:
    if config.teacher is None:
        return None
    return Teacher(load_classifier(config.teacher, config.device), words, config.soften, config.compile)


def train_eyes(drawings: Collection, config: EyesConfig, folder: Path) -> Eyes | None:
    """Train into `folder`, going on from its checkpoint if it has one. Under `torchrun`, only rank 0 gets the eyes."""
    if len(drawings.words) < 2 or not len(drawings.rows("eyes_train")):
        raise PixoError("eyes need drawings of two words or more to learn from. Give more data.")
    keep_freed_memory()
    device = pick_device(config.device)
    precision = pick_precision(config.precision, device)
    network, shape = first_network(config, drawings.words)
    place(network, device)
    optimisers = optimisers_for(network, config, precision)
    state: dict[str, Any] = {"step": 0, "cpu_seconds": 0.0, "metrics": [], "data": drawings.hash}
    settings = config.settings()
    if (folder / CHECKPOINT).exists():
        state, _ = load_checkpoint(folder / CHECKPOINT, [network], optimisers, settings)
        if state["data"] != drawings.hash:
            raise PixoError(f"the drawings have changed since {folder} was started. Restore them, or start a new run.")
    state["settings"] = settings
    mirrors = config.mirror > 0 and config.both_ways and shape.regions == QUADRANTS
    eyes = Eyes(network, shape, drawings.words, {"data": drawings.hash, "mirrors": mirrors})
    with process_group(device) as (rank, processes), nullcontext() if config.compile else repeatable(device):
        _learn(eyes, drawings, config, optimisers, precision, state, folder, rank, processes)
    if rank:
        return None
    eyes.about |= {"steps": config.steps, "cpu_seconds": round(state["cpu_seconds"])}
    eyes.round_as_stored()
    calibrate(eyes, drawings)
    eyes.save(folder / EYES_FILE)
    return eyes


def objective(
    model: nn.Module, teacher: Teacher | None, config: EyesConfig, precision: torch.dtype
) -> Callable[[Batch], Tensor]:
    """The loss of a batch."""

    def pupils_loss(batch: Batch, target: Tensor) -> Tensor:
        return loss_of(model(batch.sheets, batch.views, batch.mirrored), target)

    run = torch.compile(pupils_loss) if config.compile else pupils_loss

    def loss(batch: Batch) -> Tensor:
        with autocast(batch.sheets.device, precision):
            if teacher is None:
                return run(batch, batch.word)
            beliefs = teacher(batch.whole).float()
            return run(batch, one_hot(batch.word, beliefs.shape[1]).float().lerp(beliefs, config.teacher_weight))

    return loss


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
    network, device, teacher = eyes.network, eyes.device, teacher_for(config, drawings.words)
    model = nn.parallel.DistributedDataParallel(network) if processes > 1 else network
    loss_of_batch, held_out = objective(model, teacher, config, precision), validation(eyes, drawings, REPORT_DRAWINGS)
    batches = Batches(drawings, config, eyes.size, eyes.pattern, teacher.size if teacher else 0)
    steps = range(state["step"], config.steps)
    feed = closing(fed(lambda step: batches.at(step, rank, processes), steps, device))
    log = nullcontext() if rank else closing(Metrics(folder, state["metrics"], state["step"]))
    saved, started = -np.inf, time.process_time()
    with log as metrics, feed as supply, progress("Training eyes", config.steps, state["step"]) as advance:
        for step, batch in zip(steps, supply, strict=True):
            torch.manual_seed(int(np.random.default_rng([config.seed, 2, step, rank]).integers(2**62)))
            model.train()
            with nullcontext() if eyes.shape.network in OUR_NETWORKS else blamed(eyes.shape.network):
                loss = loss_of_batch(Batch(*batch))
                loss.backward()
            rate = config.learning_rate * min((step + 1) / config.warm_up, 1, (1 - step / config.steps) / DECAY_SHARE)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
                optimiser.zero_grad()
            state["step"], state["cpu_seconds"] = step + 1, state["cpu_seconds"] + time.process_time() - started
            is_last = step + 1 == config.steps
            is_reported = is_last or (step + 1) % max(config.steps // REPORTS, 1) == 0
            # Reading the loss makes us wait for a GPU. What has diverged stays so, and no checkpoint takes it.
            if (loss.is_cpu or is_reported) and not torch.isfinite(loss):
                raise DivergedError(step, folder)
            if metrics and is_reported:
                network.eval()
                scores = validation_scores(eyes, *held_out)
                metrics.add(step + 1, loss=loss.item(), cpu_seconds=state["cpu_seconds"], **scores)
            if metrics and (is_last or time.monotonic() - saved > config.checkpoint_seconds):
                save_checkpoint(folder / CHECKPOINT, [network], optimisers, state)
                saved = time.monotonic()
            started = time.process_time()
            advance(1)
    network.eval()
