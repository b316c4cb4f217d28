"""A training of eyes, with the figures that end it."""

import os
from dataclasses import replace
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, name_of, names_a_class, remember_part, resolve_part
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.splits import ALL
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.loading import is_embedded
from pixo_ai.eyes.training import EyesTraining
from pixo_ai.nn.devices import described, pick_device
from pixo_ai.runs.job import Job
from pixo_ai.runs.measuring import deck_for, write_measures
from pixo_ai.runs.run import Run

SHAPE_KEYS = ("size", "width", "joined", "encoded", "depth", "pretrained", "mean", "std", "pictures")


def _network(job: Job) -> tuple[dict[str, Any], str | None]:
    """What `eyes=` names: a network, as `ClassifierConfig` takes it, and any eyes to start from."""
    given = job.part("eyes")
    if isinstance(given, list):
        raise PixoError("experiment=eyes trains one network. To train several, sweep with -m eyes=a,b.")
    part = given if isinstance(given, Part) else Part(name_of(given), given)
    if not isinstance(part.target, str | int | float | None) or names_a_class(part.target):
        if not (part := resolve_part("network", part)).is_definition:
            raise PixoError(f"eyes={part.name} is an object. To train a network, give its class.")
        own = remember_part(part)
        return {"network": own["target"], "arguments": own["arguments"], "source": own["hash"]}, None
    name = str(part.target)
    start = name if is_embedded(name) or os.path.exists(name) else None
    if start or name == "quadrants":
        name = "quadrants" if job.pattern == QUADRANTS else "regions"
    return {"network": name, "arguments": dict(part.arguments)}, start


def _eyes_config(job: Job) -> EyesConfig:
    config = job.config
    settings = dict(job.config["vision"])
    network, start = _network(job)
    shape = ClassifierConfig(**network, **{key: settings.pop(key) for key in SHAPE_KEYS}, pattern=job.pattern.stored())
    settings |= {key: config[key] for key in ("steps", "seed", "device", "precision", "checkpoint_seconds")}
    return EyesConfig(shape, start=start, **settings | {"teacher": job.part("vision.teacher")})


def work(job: Job) -> Run | None:
    config = _eyes_config(job)
    pattern = job.pattern
    job.leave_unread(config.unread())
    config = _eyes_config(job)  # without what a preset gave in vain
    pick_device(config.device)  # one that is absent is refused before the drawings are read
    drawings = drawings_of(job.source, "experiment=eyes")
    config = replace(config, shape=config.shape.fitted(len(drawings.words)))
    training = EyesTraining(drawings, config)
    shape = training.eyes.shape
    job.adjust({f"vision.{key}": getattr(config.shape, key) for key in ("size", "mean", "std")})
    job.used_device(described(training.device, training.precision))
    hashes = {"data": drawings.hash} | {key: one for key in ("start", "teacher") if (one := training.settings[key])}
    hashes |= {f"source ({shape.network})": shape.source} if shape.source else {}
    with job.opened(hashes, {}) as folder:
        job.announce(f"Training {shape.network} on sheets of {shape.size} pixels. Writing to {folder}.")
        if training.run(folder) is None:
            return None
        split = job.config["data"]["split"]
        deck = deck_for(job, split if len(drawings.rows(split)) else ALL, folder, pattern)
        return write_measures(job, {folder.name: deck}, pattern, {})
