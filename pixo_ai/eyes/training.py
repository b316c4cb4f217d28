"""Train eyes, from the words of drawings and, if they have one, from a teacher."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate, one_hot

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.parts import blamed
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.doors import ALL_DOORS, VIEWS
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.source import BY_IDS
from pixo_ai.drawings.words import word_key
from pixo_ai.eyes.batches import Batch, Batches
from pixo_ai.eyes.building import columns_of
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.combined import CombinedEyes
from pixo_ai.eyes.config import OUR_NETWORKS, ClassifierConfig, EyesConfig
from pixo_ai.eyes.ensemble import Ensemble
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.loading import EYES_FILE, load_classifier
from pixo_ai.eyes.validation import calibrate, validation, validation_scores
from pixo_ai.nn.devices import autocast, pick_device, pick_precision, place, process_group, repeatable
from pixo_ai.nn.muon import Muon
from pixo_ai.nn.supervised import Schedule, SupervisedTraining

FULL_VIEW_WEIGHT = 0.4
SMOOTHING = 0.05
REPORT_DRAWINGS = 2048
MOST_GRADIENT_ERROR = 0.5  # relative to float32; rounding to bfloat16 gives about 0.1


def _networks_in(eyes: Classifier) -> list[Eyes]:
    """Ours, which can be run on a batch where it lies. Other eyes have none."""
    if isinstance(eyes, Ensemble):
        return eyes.members
    return [eyes] if isinstance(eyes, Eyes) else []


class Teacher:
    """Beliefs `[n, words]` about uncovered sheets, on their device. They are a less noisy target than a word.

    An ensemble teaches each batch through one of its networks, picked at random. The loss is linear in the target, so
    on average that is the lesson of them all, at the cost of one.

    Args:
        eyes: Any. Ours must be on the training's device.
        words: The pupil's.
        soften: A temperature, on top of the eyes' own.
        compile: Whether to compile their network.
    """

    def __init__(self, eyes: Classifier, words: tuple[str, ...], soften: float, compile: bool = False) -> None:
        self.eyes = eyes
        self.soften = soften
        self.members = _networks_in(eyes)
        self.size = self.members[0].size if self.members else eyes.size
        self.takes_pictures = not eyes.takes_strokes and not isinstance(eyes, CombinedEyes)
        self.columns = torch.tensor(columns_of(eyes.words, words))
        self.networks = [torch.compile(member.network) if compile else member.network for member in self.members]
        if self.members:
            self.columns = self.columns.to(self.members[0].device)

    @torch.no_grad()
    def __call__(self, sheets: Tensor) -> Tensor:
        eyes = self.eyes
        view = self.eyes.pattern.all_open
        if self.members:
            number = int(torch.randint(len(self.members), ())) if len(self.members) > 1 else 0
            temperature = float(self.members[number].temperatures[eyes.pattern.kind_of(view)])
            views = torch.full((len(sheets), 1), view, device=sheets.device)
            upright = torch.zeros(len(sheets), dtype=torch.bool, device=sheets.device)
            logits = self.networks[number](sheets, views, upright).float() / temperature
        else:
            given = eyes.sheets_from(partial(self._resized, sheets.cpu()))
            with autocast(sheets.device, torch.float32):  # they answer in numpy, which has no bfloat16
                logits = torch.from_numpy(eyes.logits(given, [view]))
        return (logits[:, 0, self.columns] / self.soften).softmax(-1).to(sheets.device)

    def _resized(self, sheets: Tensor, size: int, _pictures: bool) -> np.ndarray:
        """The members of combined eyes may each want another size."""
        if size != self.size:
            sheets = interpolate(sheets[:, None].float(), size, mode="area")[:, 0].round().byte()
        pattern = self.eyes.pattern
        return np.repeat(sheets.numpy()[:, None], pattern.regions, 1) if pattern.is_ordered else sheets.numpy()


def loss_over_views(logits: Tensor, target: Tensor) -> Tensor:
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
    fused = others[0].is_cuda or None
    return [
        *([Muon(hidden, config.learning_rate, config.weight_decay, precision)] if hidden else []),
        torch.optim.AdamW(others, config.learning_rate, betas=(0.9, 0.97), weight_decay=0.01, fused=fused),
    ]


def _hash_of(eyes: Any) -> str | None:
    return None if eyes is None else load_classifier(eyes, "cpu").hash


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
    weights = network.state_dict()
    known = {word_key(word): index for index, word in enumerate(old.words)}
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


class EyesTraining(SupervisedTraining):
    title = "Training eyes"

    def __init__(self, drawings: Collection, config: EyesConfig) -> None:
        if len(drawings.words) < 2 or not len(drawings.rows("eyes_train")):
            raise PixoError("eyes need drawings of two words or more to learn from. Give more data.")
        self.drawings = drawings
        self.config = config
        self.device = pick_device(config.device)
        self.network, shape = first_network(config, drawings.words)
        place(self.network, self.device)
        for layer in self.network.modules():
            if isinstance(layer, nn.Dropout) and shape.network in OUR_NETWORKS:
                layer.p = config.dropout
        self.schedule = Schedule(
            config.steps, config.learning_rate, config.warm_up, config.seed, config.checkpoint_seconds
        )
        self.settings = config.settings() | {"start": _hash_of(config.start), "teacher": _hash_of(config.teacher)}
        self.data_hash = drawings.hash
        mirrors = config.mirror > 0 and config.both_ways and shape.regions == QUADRANTS
        self.eyes = Eyes(self.network, shape, drawings.words, {"data": drawings.hash, "mirrors": mirrors})
        if drawings.split_by != BY_IDS:
            self.eyes.about |= {"split_by": drawings.split_by, "data_by_ids": drawings.hash_by_ids}
        if shape.pictures and not drawings.pictures_hash:
            notify("vision.pictures is on, but none of the drawings is a picture, so the eyes learn from strokes.")
        self.teacher = None
        teachers_sheets = (0, False)
        if config.teacher is not None:
            teacher = load_classifier(config.teacher, config.device)
            self.teacher = Teacher(teacher, drawings.words, config.soften, config.compile)
            teachers_sheets = (self.teacher.size, self.teacher.takes_pictures)
        self.batches = Batches(drawings, config, shape.size, shape.regions, *teachers_sheets)
        self.held_out = validation(self.eyes, drawings, REPORT_DRAWINGS)
        self.model = self.network
        self.processes = 1
        self.pupils_loss: Callable[[Batch, Tensor], Tensor] = self._pupils_loss
        if not any(weight.requires_grad for weight in self.network.parameters()):
            raise PixoError(f"{config.shape.network} has no weights to train.")
        self.precision = pick_precision(config.precision, self.device)
        if config.precision == "auto" and self.device.type == "cpu" and self.precision == torch.bfloat16:
            self.precision = self._proven_precision()
        self.optimisers = optimisers_for(self.network, config, self.precision)
        if config.compile:
            self.pupils_loss = torch.compile(self._pupils_loss)

    def _proven_precision(self) -> torch.dtype:
        """bfloat16, if that gives the first batch about the gradients that float32 does.

        On a CPU, torch's convolutions in bfloat16 are silently wrong for some shapes, such as a kernel of 5 with a
        stride of 3 on maps of 2x2. Which ones depends on the CPU, and a user's network may have any.
        """
        with self._blaming():
            exact = self._gradients(torch.float32)
            rounded = self._gradients(torch.bfloat16)
        for right, found in zip(exact, rounded, strict=True):
            if not (found - right).norm() <= MOST_GRADIENT_ERROR * right.norm():
                return torch.float32
        return torch.bfloat16

    def _gradients(self, precision: torch.dtype) -> list[Tensor]:
        """Of the matrices and convolutions. Nothing about the network changes."""
        self.precision = precision
        self.network.eval()
        self.loss_of(self.batch_at(0)).backward()
        gradients = [weight.grad for weight in self.network.parameters() if weight.ndim > 1 and weight.grad is not None]
        self.network.zero_grad()
        return gradients

    def _blaming(self) -> AbstractContextManager[None]:
        name = self.eyes.shape.network
        return nullcontext() if name in OUR_NETWORKS else blamed(name)

    def batch_at(self, step: int) -> Batch:
        return self.batches.at(step, self.rank, self.processes)

    def _pupils_loss(self, batch: Batch, target: Tensor) -> Tensor:
        return loss_over_views(self.model(batch.sheets, batch.views, batch.mirrored), target)

    def loss_of(self, batch: Sequence[Tensor]) -> Tensor:
        batch = Batch(*batch)
        with autocast(self.device, self.precision):
            if self.teacher is None:
                return self.pupils_loss(batch, batch.word)
            beliefs = self.teacher(batch.whole).float()
            words = one_hot(batch.word, beliefs.shape[1]).float()
            return self.pupils_loss(batch, words.lerp(beliefs, self.config.teacher_weight))

    def learn(self, step: int, batch: Sequence[Tensor]) -> Tensor:
        with self._blaming():
            return super().learn(step, batch)

    def scores(self) -> dict[str, float]:
        return validation_scores(self.eyes, *self.held_out)

    def run(self, folder: Path) -> Eyes | None:
        """Train into `folder`, going on from any checkpoint there. Under `torchrun`, only rank 0 gets the eyes."""
        state = self.resumed(folder)
        eyes = self.eyes
        with process_group(self.device) as (self.rank, self.processes):
            if self.processes > 1:
                self.model = nn.parallel.DistributedDataParallel(self.network)
            with nullcontext() if self.config.compile else repeatable(self.device):
                self.take_steps(state, folder)
        if self.rank:
            return None
        eyes.about |= {"steps": self.config.steps, "cpu_seconds": round(state["cpu_seconds"])}
        eyes.round_as_stored()
        calibrate(eyes, self.drawings)
        eyes.save(folder / EYES_FILE)
        return eyes


def train_eyes(drawings: Collection, config: EyesConfig, folder: Path) -> Eyes | None:
    """See `EyesTraining.run`."""
    return EyesTraining(drawings, config).run(folder)
