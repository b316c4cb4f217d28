"""The commands and the decks, from Python."""

import os
from collections.abc import Sequence
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.patterns import load_pattern
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import library
from pixo_ai.eyes.deck import Deck
from pixo_ai.harness.task import TEST
from pixo_ai.runs import comparing, measuring, scoring
from pixo_ai.runs.job import Job
from pixo_ai.runs.keywords import Keywords
from pixo_ai.runs.overrides import with_config_dirs
from pixo_ai.runs.run import Run

Folder = str | os.PathLike[str]


def _job(command: str, keywords: dict[str, Any], config_dir: Folder | None) -> Job:
    given = Keywords(command, keywords)
    overrides = with_config_dirs(given.overrides, [os.fspath(config_dir)] if config_dir else [])
    return Job.from_overrides(command, overrides, objects=given.objects)


def train(*, config_dir: Folder | None = None, **overrides: Any) -> Run:
    """Train a policy or eyes, and write a run folder, as `pixo train` does.

    Args:
        config_dir: A folder with `experiment/` or `setting/` files of your own.
        **overrides: The command's, with a dict for a group; `pixo train --help` lists them. A part may be a class or an
            object. `resume=FOLDER` goes on with a stopped run.

    Example:
        >>> run = pixo_ai.train(experiment="plain_ppo", steps=200_000, ppo={"entropy": 0.02}, split="play_val")
        >>> run.table("metrics")
    """
    from pixo_ai.runs import training

    return _job("train", overrides, config_dir).run(training.work)  # type: ignore[return-value]


def compare(
    agents: Any = None,
    field: Any = None,
    games: int | None = None,
    seed: int | None = None,
    records: int | None = None,
    workers: int | None = None,
    *,
    config_dir: Folder | None = None,
    **overrides: Any,
) -> Any:
    """Compare agents, as `pixo compare` does. It writes a run folder only if it is given `out` or `resume`.

    At the board it returns a `Tournament`. With `task="reveal"` or a task of your own, what comes back has `results()`,
    `differences()`, `episodes()` and `decisions()`.

    Args:
        agents: One agent, a list, or a dict that names them. Each is a part: a name, a run, a class or an object.
        field: The fixed opponents: one agent, or a list with one for each match. A list inside that is one table of
            different opponents. `"mixed"` draws tables from all the agents, and rates them. With none, every agent
            meets every other.
        games: For each match, rounded up so that the agent has each seat as often.
        seed: Of the deals.
        records: How many of each match's games to keep as game records.
        workers: Local processes. They do not change the results.
        config_dir: A folder with `setting/` files of your own.
        **overrides: The command's others, such as `setting`, `players`, `decisions` and `out`. As in the environments,
            `data`, `words` and `split` choose the drawings, but `split` is `play_test` by default.

    Example:
        >>> pixo_ai.compare(["tactician", "greedy@weak"], field="greedy", setting="buzzer", split="play_val")
    """
    named = {"agents": agents, "field": field, "games": games, "seed": seed, "records": records, "workers": workers}
    job = _job("compare", {key: value for key, value in named.items() if value is not None} | overrides, config_dir)
    return job.run(comparing.compare)


def score(agents: Any = None, suite: str | None = None, *, config_dir: Folder | None = None, **overrides: Any) -> Run:
    """Score agents on a suite, and write a run folder, as `pixo score` does.

    Its tables are `scores`, `leaderboard`, `scenarios`, `differences` and `seeds`.

    Args:
        agents: One agent, a list, or a dict that names them. Trainings that differ only in their seed are scored as
            one method, and so are those in a sweep's folder, and the agents of a list inside these.
        suite: `board-v1` (the default), `reveal-v1`, their twins `board-v1-val` and `reveal-v1-val`, or your own.
        config_dir: A folder with `suite/` files of your own.
        **overrides: The command's others, such as `workers`, `out` and `resume`.

    Example:
        >>> pixo_ai.score(["tactician", "champion"], suite="board-v1").table("scores")
    """
    if suite is not None and not isinstance(suite, str):
        raise PixoError("suite must be the name of a file under suite/. Give the folder of your own as config_dir.")
    named = {key: value for key, value in {"agents": agents, "suite": suite}.items() if value is not None}
    return _job("score", named | overrides, config_dir).run(scoring.work)


def reveal(*, config_dir: Folder | None = None, **overrides: Any) -> Run:
    """Measure eyes under every set of doors, and write a run folder, as `pixo reveal` does.

    Args:
        config_dir: A folder with `data/` files of your own.
        **overrides: The command's, such as `eyes`, `pattern`, `placements`, `data`, `split` and `out`. A list of
            eyes is compared on the same drawings.

    Example:
        >>> pixo_ai.reveal(eyes="weak", split="play_val").table("open_doors")
    """
    return _job("reveal", overrides, config_dir).run(measuring.work)


def load_deck(
    split: str = TEST,
    eyes: Any = None,
    data: Any = None,
    words: Sequence[str] | None = None,
    all_words: bool = False,
    pattern: Any = "quadrants",
    placement: str | None = None,
) -> Deck:
    """What some eyes believe about each drawing of a split, under each of the 16 sets of doors.

    Args:
        split: Fit on `play_train`, choose on `play_val`, and report on `play_test`. `all` takes a whole folder.
        eyes: A built-in name, a run, `module:Class` or an object. By default `sharp`, or ours for the pattern.
        data: A file or folder of drawings, `generated`, `doodles` or `quickdraw`. By default, the embedded beliefs.
        words: The words to keep.
        all_words: Whether the eyes choose among all the words that they know, and not only those of the data.
        pattern: `quadrants`, or `strokes`, whose deck has a view for each number of eighths from 0 to 8.
        placement: `half`, `quadrant` or `copies`, to shrink and move the drawings first.

    Example:
        >>> deck = pixo_ai.load_deck("play_val")
        >>> (deck.true_rank[:, 15] == 0).mean()  # top-1, with all doors open
    """
    return library.load_deck(Source.of(data, words), split, eyes, 0, all_words, load_pattern(pattern), placement)
