"""`task=reveal`: a comparison on single drawings, on its own or at the end of a training."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.files import write_atomically
from pixo_ai.core.tables import write_csv
from pixo_ai.drawings.splits import ALL
from pixo_ai.harness.players import POLICY_FILE, Player
from pixo_ai.runs.contents import EPISODES, latex_of
from pixo_ai.runs.job import Job
from pixo_ai.runs.method import take_settings
from pixo_ai.runs.run import Run
from pixo_ai.tasks.board.tournament.evaluation import Schedule
from pixo_ai.tasks.board.tournament.results import Row
from pixo_ai.tasks.reveal.agents.loading import load_solo_player
from pixo_ai.tasks.reveal.evaluation import compare_solo, introduce_solo, players_of
from pixo_ai.tasks.reveal.results import EPISODE_COLUMNS, RevealComparison
from pixo_ai.tasks.reveal.rules import RevealRules, RevealSenses, read_costs
from pixo_ai.tasks.reveal.setup import RevealConditions

if TYPE_CHECKING:
    from pixo_ai.learning.config import TrainingConfig


def conditions_of(job: Job) -> RevealConditions:
    config = job.config
    if by_seat := [name for name in ("eyes", "guess", "observe") if isinstance(config[name], list)]:
        raise PixoError(f"task=reveal has one player, so {by_seat[0]} takes one value. Give an agent its own with @.")
    return RevealConditions(
        RevealRules.of(job.pattern, config["cost"], config["budget"]),
        RevealSenses(job.eyes_for(job.pattern), config["guess"], config["observe"]),
        job.source,
        config["data"]["split"],
    )


def _options(job: Job) -> dict[str, Any]:
    """For `compare_solo`. `games` limits the drawings."""
    config = job.config
    schedule = Schedule(seed=config["seed"], workers=config["workers"], ray=config["ray"])
    return {
        "curve": read_costs("curve", config["curve"] or []),
        "drawings": None if config["games"] is None else check_integer("games", config["games"], 1),
        **{name: getattr(schedule, name) for name in ("seed", "workers", "ray")},
    }


def compare(job: Job) -> RevealComparison:
    conditions = conditions_of(job)
    return compare_solo(players_of(job.agents("agents"), conditions), conditions, **_options(job))


def _finish(job: Job, folder: Path, comparison: RevealComparison, results: Row, curve: Sequence[Row] = ()) -> Run:
    from pixo_ai.tasks.reveal.reporter import solo_report

    write_csv(folder / EPISODES, comparison.episodes(), EPISODE_COLUMNS)
    for name in ("returns", "curves"):
        if results[name]:
            write_csv(folder / f"{name}.csv", results[name])
    write_atomically(folder / "returns.tex", latex_of("returns", results))
    return job.finish(results, solo_report(results, curve))


def compare_into_folder(job: Job) -> tuple[RevealComparison, Run]:
    conditions, options = conditions_of(job), _options(job)
    players = players_of(job.agents("agents"), conditions)
    introduction = introduce_solo(players, conditions)
    with job.opened(introduction.hashes, introduction.parts) as folder:
        comparison = compare_solo(players, conditions, **options)
        return comparison, _finish(job, folder, comparison, comparison.results())


def _splits(policy: Player, conditions: RevealConditions, options: dict[str, Any]) -> list[Row]:
    """The policy at its first cost, on the drawings that it learned from and on those that it may be chosen by."""
    rules, rows = replace(conditions.rules, costs=conditions.rules.costs[:1]), []
    for split in ("play_train", "play_val") if conditions.split != ALL else ():
        there, drawn = (
            replace(conditions, rules=rules, split=split),
            {key: options[key] for key in ("seed", "drawings")},
        )
        rows += compare_solo([policy], there, (), expected=True, **drawn).results()["returns"]
    return rows


def train(job: Job, asked: "TrainingConfig") -> Run:
    from pixo_ai.learning.training import train_policy
    from pixo_ai.tasks.reveal.training import RevealTraining

    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PixoError("torchrun is for experiment=eyes. To train on single drawings side by side, sweep with -m.")
    reported, options = conditions_of(job), _options(job)
    baselines = players_of(job.agents("baselines"), reported) if job.config["baselines"] else []
    if any(player.name == "policy" for player in baselines):
        raise PixoError("results call the trained agent policy, so give the other agent of that name another.")
    introduction = introduce_solo(baselines, reported)
    training = RevealTraining(asked, reported if reported.split == ALL else replace(reported, split="play_train"))
    take_settings(job, asked, training)
    with job.opened(introduction.hashes | training.hashes, introduction.parts | training.parts) as folder:
        job.announce(f"{training.story()} Writing to {folder}.")
        train_policy(training, folder)
        policy = load_solo_player(folder.absolute() / POLICY_FILE, reported.rules.pattern, "policy")
        comparison = compare_solo([policy, *baselines], reported, **options)
        results = comparison.results() | {"training": training.summary(), "splits": _splits(policy, reported, options)}
        return _finish(job, folder, comparison, results, training.curve)
