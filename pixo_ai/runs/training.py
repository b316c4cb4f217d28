"""A training of a policy, with the figures that end it."""

import os
from dataclasses import fields, replace

import torch

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.splits import ALL, SPLITS
from pixo_ai.harness.entrants import Entrant, entrants_of, told_apart
from pixo_ai.harness.players import POLICY_FILE, parse_agent
from pixo_ai.learning.config import PAST, SELF, DQNConfig, PPOConfig, TrainingConfig
from pixo_ai.learning.threads import torch_threads
from pixo_ai.learning.training import Training, train_policy
from pixo_ai.runs import eyes_training, hand_training, solo
from pixo_ai.runs.comparing import UNFINISHED, write_tournament
from pixo_ai.runs.defaults import EYES, HAND
from pixo_ai.runs.job import Job
from pixo_ai.runs.method import take_settings
from pixo_ai.runs.run import Run
from pixo_ai.tasks.board.tournament.evaluation import introduce, play_tournament
from pixo_ai.tasks.board.views.reporter import training_report


def work(job: Job) -> Run | None:
    """Under `torchrun`, only the first process gets the run."""
    config = job.config
    check_choice("split", config["data"]["split"], [*SPLITS, ALL])
    threads = torch.get_num_threads() if config["threads"] is None else config["threads"]
    with torch_threads(check_integer("threads", threads, 1, 1024)), torch.random.fork_rng([]):
        if config["trains"] == HAND:
            return hand_training.work(job)
        if config["trains"] == EYES:
            return eyes_training.work(job)
        return solo.train(job, training_config(job)) if job.is_solo else _train_policy(job)


def training_config(job: Job) -> TrainingConfig:
    config = job.config
    named = {key: job.part(f"ppo.{key}") for key in ("start", "sight", "table_eyes")}
    settings = {field.name: config[field.name] for field in fields(TrainingConfig)}
    settings |= {kind: job.part(kind) for kind in ("algorithm", "features", "network")}
    settings["opponents"] = job.agents("opponents")
    settings["ppo"] = PPOConfig(**config["ppo"] | named | {"imitate": job.agents("ppo.imitate")})
    settings["dqn"] = DQNConfig(**config["dqn"])
    return TrainingConfig(**settings)


def _train_policy(job: Job) -> Run:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PixoError("torchrun is for experiment=eyes. To train policies side by side, sweep with -m.")
    config, asked, schedule, reported = job.config, training_config(job), job.schedule, job.conditions
    learned = replace(reported, split=ALL if reported.split == ALL else "play_train")
    fixed = [opponent for opponent in asked.opponents if opponent not in (SELF, PAST)]
    baselines = entrants_of(job.agents("baselines")) if config["baselines"] else []
    rivals = told_apart(entrants_of(job.agents("field") or fixed or parse_agent("greedy")), baselines)
    if any(entrant.name == "policy" for entrant in rivals + baselines) and not os.path.exists("policy"):
        raise PixoError("results call the trained agent policy, so give the other agent of that name another.")
    introduction = introduce([(agent, field) for field in rivals for agent in (*baselines, field)], reported)
    training = Training(asked, learned)
    take_settings(job, asked, training)
    with job.opened(introduction.hashes | training.hashes, introduction.parts | training.parts) as folder:
        job.announce(f"{training.story()} Writing to {folder}.")
        train_policy(training, folder)
        policy = Entrant("policy", folder.absolute() / POLICY_FILE)
        pairs = [(agent, field) for field in rivals for agent in (policy, *baselines)]
        tournament = play_tournament(pairs, reported, schedule, folder / UNFINISHED)
        results, splits = tournament.results(), []
        for split in ("play_train", "play_val") if learned.split != ALL else ():
            conditions = replace(reported, split=split)
            check = play_tournament([(policy, rivals[0])], conditions, replace(schedule, records=0), expected=True)
            splits.append(check.matches[0].row())
        method = {key: config["ppo"][key] for key in ("start", "imitate", "imitate_share")}
        method |= training.summary() | {"opponents": list(map(name_of, asked.opponents))}
        results |= {"training": method, "splits": splits}
        write_tournament(folder, tournament, results)
        return job.finish(results, training_report(results, training.curve))
