"""A training of a hand, with the figures and the samples that end it."""

import os
from dataclasses import fields
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.source import generated_caveats
from pixo_ai.drawings.splits import ALL
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.hands.config import HELD_OUT, LEARNED_FROM, GeneratorConfig, HandConfig, Sampling
from pixo_ai.hands.loading import load_hand
from pixo_ai.hands.measures import held_out, measure, samples_like
from pixo_ai.hands.training import HandTraining
from pixo_ai.harness.results import HAND
from pixo_ai.nn.devices import described
from pixo_ai.reports.hand_reporter import sheet_of_samples
from pixo_ai.reports.pages import Section
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run


def _hand_config(config: dict[str, Any]) -> HandConfig:
    settings = dict(config["generator"])
    shape = GeneratorConfig(**{field.name: settings.pop(field.name) for field in fields(GeneratorConfig)})
    sampling = Sampling(**{field.name: settings.pop(field.name) for field in fields(Sampling)})
    shared = {key: config[key] for key in ("steps", "seed", "device", "precision", "checkpoint_seconds")}
    return HandConfig(shape, sampling, **shared, **settings)


def work(job: Job) -> Run:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PixoError("torchrun is for experiment=eyes. Train a hand in one process.")
    if not job.config["generator"]["rater"]:
        job.leave_unread({"generator.clarity": "there is no generator.rater"})
    config = _hand_config(job.config)
    split = job.config["data"]["split"]
    judge = job.part("eyes")
    drawings = drawings_of(job.source, "experiment=hand")
    eyes = load_classifier(judge)
    theirs = held_out(drawings, split)
    training = HandTraining(drawings, config)
    job.used_device(described(training.device, training.precision))
    with job.opened({"data": drawings.hash, "eyes": eyes.hash} | training.rater_hashes, {}) as folder:
        job.announce(f"Training a hand for {len(drawings.words)} words. Writing to {folder}.")
        training.run(folder)
        hand = load_hand(folder.absolute())
        samples = samples_like(hand, theirs, np.random.default_rng(config.seed))
        caveats = generated_caveats(drawings.ids(drawings.rows(split)), "the data's")
        if split in (ALL, LEARNED_FROM):
            caveats.append(f"split={split} takes in drawings that the hand learned from. Compare with {HELD_OUT}.")
        if eyes.hash in training.rater_hashes.values():
            caveats.append("the eyes that judge the hand also rated what it learned from, so they favour it.")
        results = (
            {"kind": HAND, "task": None}
            | measure(samples, theirs, drawings, eyes)
            | {"split": split, "eyes": name_of(judge)}
        )
        results["caveats"] = caveats
        return job.finish(results, {"hand": hand.hash}, [Section("Samples", figures=[sheet_of_samples(samples)])])
