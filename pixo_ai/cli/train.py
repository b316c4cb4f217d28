"""`pixo train`: a policy, or eyes."""

import os
from dataclasses import replace

import torch

from pixo_ai.agents.loading import POLICY_FILE
from pixo_ai.arena.tournament import Entrant, Schedule, entrants_of, introduce, play_tournament
from pixo_ai.cli.compare import UNFINISHED, schedule_of, write_tournament
from pixo_ai.cli.experiments import Run
from pixo_ai.cli.reveal import write_reveal
from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.learning.plan import PAST, SELF, Plan
from pixo_ai.learning.training import Training, train_policy
from pixo_ai.runs.config import conditions_of, source_of
from pixo_ai.sketches.splits import ALL, SPLITS
from pixo_ai.store.metrics import read_metrics
from pixo_ai.views import tables
from pixo_ai.views.reports import training_report, training_story
from pixo_ai.vision.library import drawings_of, load_deck
from pixo_ai.vision.loading import is_embedded
from pixo_ai.vision.networks import ClassifierConfig
from pixo_ai.vision.training import EyesConfig, first_network, train_eyes


def run(run: Run) -> float:
    if run.config["threads"] is not None:
        torch.set_num_threads(check_integer("threads", run.config["threads"], 1, 1024))
    check_choice("split", run.config["data"]["split"], [*SPLITS, ALL])
    return run_eyes(run) if run.config["name"] == "eyes" else run_policy(run)


def run_eyes(run: Run) -> float:
    config, settings, name = run.config, dict(run.config["vision"]), str(run.config["eyes"])
    start = name if is_embedded(name) or os.path.exists(name) else None
    shape = ClassifierConfig(
        "quadrants" if start else name, *(settings.pop(key) for key in ("size", "width", "joined"))
    )
    settings["views"] = settings["views"] or (4 if shape.network == "quadrants" else 1)
    plan = EyesConfig(
        shape,
        config["steps"],
        start=start,
        seed=config["seed"],
        precision=config["precision"],
        checkpoint_seconds=config["checkpoint_seconds"],
        **settings,
    )
    source = source_of(config)
    drawings = drawings_of(source, "experiment=eyes")
    first_network(plan, drawings.words)
    with run.opened({"data": drawings.hash}) as folder:
        if train_eyes(drawings, plan, folder) is None:
            return float("nan")
        split = config["data"]["split"]
        deck = load_deck(source, split if len(drawings.rows(split)) else ALL, folder)
        write_reveal(run, deck, curve := read_metrics(folder))
    return curve[-1].get("eyes_val_top1", float("nan"))


def run_policy(run: Run) -> float:
    config = run.config
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PixoError("torchrun is for experiment=eyes. To train policies side by side, sweep with -m.")
    shared = {name: config[name] for name in ("steps", "seed", "opponents", "precision", "checkpoint_seconds")}
    plan, schedule = Plan(**shared, **config["ppo"]), schedule_of(config)
    reported = conditions_of(config, config["data"]["split"])
    learned = replace(reported, split=ALL if reported.split == ALL else "play_train")
    fields = entrants_of(config["field"] or [name for name in plan.opponents if name not in (SELF, PAST)] or "greedy")
    baselines = entrants_of(config["baselines"]) if config["baselines"] else []
    hashes = introduce([(agent, field) for field in fields for agent in (*baselines, field)], reported)[2]
    training = Training(plan, learned)
    with run.opened(hashes) as folder:
        story = {name: getattr(plan, name) for name in ("steps", "start", "imitate", "imitate_share")}
        story["opponents"] = list(map(str, plan.opponents))
        say(f"{training_story(story)} Writing to {folder}.")
        train_policy(training, folder)
        policy = Entrant("policy", str(folder.absolute() / POLICY_FILE))
        tournament = play_tournament(
            [(agent, field) for field in fields for agent in (policy, *baselines)],
            reported,
            schedule,
            folder / UNFINISHED,
        )
        results, splits = tournament.results(), []
        for split in ("play_train", "play_val") if learned.split != ALL else ():
            check = Schedule(schedule.games, schedule.seed, 0, schedule.workers, schedule.ray)
            splits.append(
                play_tournament([(policy, fields[0])], replace(reported, split=split), check, expected=True)
                .matches[0]
                .row()
            )
        results |= {"training": story, "splits": splits}
        show_table(tables.matches(results, "splits"))
        write_tournament(folder, tournament, results)
        run.finish(results, training_report(results, read_metrics(folder)))
    return splits[-1]["win_rate"] if splits else float("nan")
