"""`pixo train`, `compare`, `score` and `reveal`: read the flags, hand the work to `runs`, and print what came of it."""

import argparse
import json
import textwrap
from collections.abc import Sequence
from importlib import import_module

import yaml

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import PausedError, PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.core.shell import command_line
from pixo_ai.reports.calls import CALLS
from pixo_ai.runs.compose import Config, compose_config, hydra_yaml
from pixo_ai.runs.config import resumed_config
from pixo_ai.runs.help import read_keys
from pixo_ai.runs.job import Job
from pixo_ai.runs.overrides import GROUPS, checked_overrides, with_config_dirs
from pixo_ai.runs.run import Run
from pixo_ai.runs.sweeps import sweep
from pixo_ai.runs.tasks import OWN

WORK = {"train": "training", "compare": "comparing", "reveal": "measuring", "score": "scoring"}
MEANING_COLUMN, WIDTH = 36, 118


def flags_of(command: str) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(f"pixo {command}", add_help=False, allow_abbrev=False, exit_on_error=False)
    flags.usage = f"pixo {command} [-m] [--cfg job] [--config-dir DIR] [key=value ...]"
    flags.add_argument("-h", "--help", action="store_true", help="show this")
    flags.add_argument("-m", "--multirun", action="store_true", help="sweep over values such as seed=1,2,3")
    flags.add_argument("-c", "--cfg", choices=("job", "hydra", "all"), help="print the config, and run nothing")
    flags.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)  # the job's config always is
    flags.add_argument("-cd", "--config-dir", action="append", default=[], metavar="DIR", help="presets of your own")
    return flags


def help_text(command: str, overrides: Sequence[str]) -> str:
    """The presets, and the keys that the run which these overrides ask for would read."""
    lines = [flags_of(command).format_help(), "presets:"]
    for group in GROUPS[command]:
        presets = sorted(path.stem for path in shipped(f"configs/{group}").glob("*.yaml"))
        if OWN in presets:
            presets = [*(name for name in presets if name != OWN), "module:Class"]
        lines.append(f"  {group}={'|'.join(presets)}")
    if len(GROUPS[command]) > 1:
        lines += ["", "These are the keys of what was asked for, with its values. Add a preset to see another's."]
    for title, keys in read_keys(command, compose_config(command, overrides)).items():
        lines += ["", f"{title}:"]
        for key, (value, meaning) in keys.items():
            shown = json.dumps(value, separators=(",", ":"), default=str).replace('"', "")
            start = f"  {key}={shown}".ljust(MEANING_COLUMN - 2) + "  "
            indent = " " * MEANING_COLUMN
            lines.append(
                textwrap.fill(meaning, WIDTH, initial_indent=start, subsequent_indent=indent) or start.rstrip()
            )
    return "\n".join(lines)


def show_config(command: str, overrides: Sequence[str], which: str) -> None:
    if which != "job":
        say(hydra_yaml(command, overrides).rstrip())
    if which != "hydra":
        config = compose_config(command, overrides)
        config = resumed_config(command, config, overrides) if config["resume"] else config
        say(yaml.safe_dump(config, sort_keys=False).rstrip())


def run_and_show(command: str, config: Config, overrides: Sequence[str]) -> Run | None:
    try:
        run = Job(command, config, overrides, announce=say).run(import_module(f"pixo_ai.runs.{WORK[command]}").work)
    except (KeyboardInterrupt, OSError, PausedError) as error:
        for note in getattr(error, "__notes__", ()):
            say(note, error=True)
        raise
    if run:
        for name in dict.fromkeys([*run.reporter.shown(), CALLS]):
            show_table(run.reporter.cells(name) if name in run.tables else [])
        say(repr(run))
    return run


def experiment(command: str, arguments: Sequence[str]) -> None:
    try:
        flags, given = flags_of(command).parse_known_args(arguments)
    except argparse.ArgumentError as error:
        raise PixoError(f"{error}. See `pixo {command} --help`.") from None
    overrides = with_config_dirs(checked_overrides(command, given, flags.multirun), flags.config_dir)
    if flags.help:
        say(help_text(command, overrides))
    elif flags.cfg:
        show_config(command, overrides, flags.cfg)
    elif flags.multirun:
        folder = sweep(command, overrides, run_and_show)
        say(f"Merge the runs with: {command_line('report', str(folder))}")
    else:
        run_and_show(command, compose_config(command, overrides), overrides)
