"""A training of a policy in any task, with the comparison that ends it."""

import os
from dataclasses import fields
from typing import Any

import torch

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.drawings.splits import ALL, SPLITS
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.evaluator import evaluate, torch_threads
from pixo_ai.harness.options import AGENTS, PART
from pixo_ai.harness.results import EYES, HAND, TRAINING
from pixo_ai.harness.task import TRAIN, VALIDATION
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.loop import train_policy
from pixo_ai.learning.roster import POLICY_FILE
from pixo_ai.learning.training import Training, training_of
from pixo_ai.nn.devices import described, release_freed_memory
from pixo_ai.runs import eyes_training, hand_training
from pixo_ai.runs.comparing import UNFINISHED, entrants, evaluation_of, own_reporter, task_of
from pixo_ai.runs.defaults import POLICY, grouped_keys, keys_of
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run


def work(job: Job) -> Run | None:
    """Under `torchrun`, only the first process gets the run."""
    config = job.config
    check_choice("split", config["data"]["split"], [*SPLITS, ALL])
    threads = torch.get_num_threads() if config["threads"] is None else config["threads"]
    train = {POLICY: _train_policy, EYES: eyes_training.work, HAND: hand_training.work}[config["trains"]]
    with torch_threads(check_integer("threads", threads, 1, 1024)), torch.random.fork_rng([]):
        return train(job)


def _grouped(job: Job) -> dict[str, Any]:
    """The values of the keys under `ppo` and `dqn`."""
    read: dict[Any, Any] = {PART: job.part, AGENTS: job.agents}
    keys = grouped_keys(job.command)["the algorithm"]
    return {key: read.get(option.names, job.value)(key) for key, option in keys.items()}


def training_config(job: Job) -> TrainingConfig:
    settings = {field.name: job.config[field.name] for field in fields(TrainingConfig) if field.name != "grouped"}
    settings |= {kind: job.part(kind) for kind in ("algorithm", "features", "network", "reward", "callbacks")}
    settings["opponents"] = job.agents("opponents")
    return TrainingConfig(**settings, grouped=_grouped(job))


def _take_settings(job: Job, asked: TrainingConfig, training: Training) -> None:
    """Let the config say what really runs. Refuse a key that the user gave and the training overrules or ignores."""
    changed: dict[str, Any] = {"precision": training.config.precision}
    if (features := training.asked_parts["features"]).is_built_in and job.config["features"] == "raw":
        changed["features"] = features.reference
    reasons = {}
    real = training.real_keys()
    for key, value in asked.grouped.items():
        option = keys_of(job.command)[key]
        if key not in real:
            # A reader of the config must not take an aid for switched on that this algorithm does not have.
            changed[key] = False if option.default is True and key.startswith("ppo.") else option.default
        elif isinstance(value, int | float) and isinstance(real[key], int | float) and real[key] != value:
            changed[key] = real[key]
            reasons[key] = f"this training takes {real[key]} for it"
    reasons |= training.unread
    job.leave_unread(reasons, {key: changed.get(key, job.value(key)) for key in reasons})
    job.adjust(changed)
    job.used_device(described(training.device, training.precision))


def _train_policy(job: Job) -> Run:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PixoError("torchrun is for experiment=eyes. To train policies side by side, sweep with -m.")
    task = task_of(job)
    asked = training_config(job)
    baselines = entrants(job, "baselines", task) if job.config["baselines"] != [] else []
    training = training_of(asked, task if task.split == ALL else task.on(TRAIN))
    if costly := [
        player.name for player in (*training.opponents.values(), training.teacher) if player and player.costly
    ]:
        raise PixoError(
            f"{costly[0]} pays for each decision, and a training would ask it for very many, with no cap. Give it as "
            "field= or among the baselines=, or record it with load_agent, and learn from that."
        )
    task = training.reported_on(task)
    known = evaluation_of(job, task, baselines).introduction
    if any(baseline.name == POLICY for baseline in baselines):
        raise PixoError("results call the trained agent policy, so give the other agent of that name another.")
    reporter = own_reporter(task)
    _take_settings(job, asked, training)

    with job.opened(known.hashes | training.hashes, known.parts | training.parts) as folder:
        job.announce(f"{training.story()} Writing to {folder}.")
        train_policy(training, folder)
        del training.learner  # its games and batches make room for the comparison
        release_freed_memory()
        policy = Entrant(POLICY, folder.absolute() / POLICY_FILE, training.roster.load)
        evaluation = evaluation_of(job, task, [policy, *baselines])
        comparison = evaluate(evaluation, folder / UNFINISHED)
        splits = []
        for split in (asked.learns_on, VALIDATION) if task.split != ALL else ():
            splits += evaluate(evaluation.alone(split), is_expected=True).scores()
        comparison.write(folder)
        trained = {"kind": TRAINING, "training": training.summary(), "splits": splits}
        return job.finish(comparison.results() | trained | reporter)
