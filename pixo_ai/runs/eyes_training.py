"""A training of eyes, with the figures that end it."""

import os

from pixo_ai.core.errors import PixoError
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.runs.job import Job
from pixo_ai.runs.revealing import write_reveal
from pixo_ai.runs.run import Run
from pixo_ai.sketches.splits import ALL
from pixo_ai.store.metrics import read_metrics
from pixo_ai.vision.config import ClassifierConfig, EyesConfig
from pixo_ai.vision.library import drawings_of, load_deck
from pixo_ai.vision.loading import is_embedded, load_classifier
from pixo_ai.vision.training import first_network, train_eyes


def work(job: Job) -> Run | None:
    config, settings, name = job.config, dict(job.config["vision"]), str(job.config["eyes"])
    for kind in ("algorithm", "features", "network"):
        if config[kind] != getattr(TrainingConfig, kind):
            raise PixoError(f"{kind}= is a part of a policy. For experiment=eyes, choose the network with eyes=.")
    start = name if is_embedded(name) or os.path.exists(name) else None
    sizes = {key: settings.pop(key) for key in ("size", "width", "joined")}
    shared = {key: config[key] for key in ("steps", "seed", "precision", "checkpoint_seconds")}
    eyes_config = EyesConfig(
        ClassifierConfig("quadrants" if start else name, **sizes), start=start, **shared, **settings
    )
    drawings = drawings_of(job.source, "experiment=eyes")
    first_network(eyes_config, drawings.words)
    hashes = {"data": drawings.hash} | ({"start": load_classifier(start).hash} if start else {})
    with job.opened(hashes, {}) as folder:
        if train_eyes(drawings, eyes_config, folder) is None:
            return None
        split = config["data"]["split"]
        deck = load_deck(job.source, split if len(drawings.rows(split)) else ALL, folder)
        return write_reveal(job, deck, read_metrics(folder))
