"""The `pixo` command."""

import argparse
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from pixo_ai import __version__
from pixo_ai.cli.play_options import play_options, replay_options
from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError, PixoWarning, check_choice
from pixo_ai.drawings.source import GOOGLE_URL

EXPERIMENTS = {
    "train": "train a policy, eyes or a hand (Hydra overrides)",
    "compare": "play a tournament (Hydra overrides)",
    "score": "score agents on a benchmark suite, beside our reference scores (Hydra overrides)",
    "reveal": "accuracy and calibration under every set of doors (Hydra overrides)",
}
EXTRAS = dict.fromkeys(("fastapi", "rapidfuzz", "uvicorn"), "play")
EXTRAS |= dict.fromkeys(("pyspiel", "sb3_contrib", "pygame"), "dev")
MAY_EXIT = ("argparse", "hydra", "pixo_ai")  # after --help and its like


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PixoError(f"{message}. See `{self.prog} --help`.")


def parser() -> tuple[Parser, list[str]]:
    top = Parser(prog="pixo", description="PIXO as a research harness for guessing under partial reveal.")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in EXPERIMENTS.items():
        commands.add_parser(name, help=purpose)

    def command(name: str, module: str, purpose: str) -> Any:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(module=module)
        return added.add_argument

    option = command("inspect", "drawings", "count what a data file or folder holds")
    option("path")
    option("--files", action="store_true", help="list each file, with its words and where they come from")
    option("--json", action="store_true")
    option = command("classify", "drawings", "name a photo, or each drawing of some files and folders")
    option("paths", nargs="+", metavar="path")
    option("--traced", type=Path, metavar="FILE.png", help="write a picture of what the eyes were shown")
    option("--doors", default="PIXO", help="the open doors, as letters (default: PIXO)")
    option("--eyes", help="keen (the default), sharp, weak, siglip, clip, a run folder, module:Class, or a+b")
    option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps")
    option("--top", type=int, default=5, help="how many words to give")
    option("--json", action="store_true")
    option = command("draw", "draw", "have a hand draw some words, as strokes or as a picture")
    option("words", nargs="+", metavar="word")
    option("--out", type=Path, required=True, metavar="FILE", help="FILE.ndjson or FILE.png")
    option("--hand", default="learned", help="learned (the default), dealt, placed, a run folder or module:Class")
    option("-n", "--count", type=int, default=1, help="drawings of each word (default: 1)")
    option("--seed", type=int, default=0, help="another one gives other drawings (default: 0)")
    option("--data", help="the drawings that dealt and placed take")
    option("--split", default="play_test", help="the split that they take them from (default: play_test)")
    option = command("fetch", "drawings", "download the first drawings of words from Google")
    option("words", nargs="*", help="default: all 345")
    option("-n", "--count", type=int, default=1000, help="recognized drawings of each word (default: 1000)")
    option("--out", type=Path, help="default: the cache, where data=quickdraw looks")
    option("--url", default=os.environ.get("PIXO_URL", GOOGLE_URL), help="the base URL, also set by PIXO_URL")
    option("--workers", type=int, default=8)
    option("--timeout", type=float, default=30, help="in seconds")
    option = command("models", "models", "list the shipped models, or give the recipes of some")
    option("names", nargs="*", metavar="NAME", help="such as champion or champion.v1")
    option("--json", action="store_true")
    option = command("cache", "cache", "show what the cache holds, or clear it")
    option(
        "--clear",
        nargs="*",
        metavar="PART",
        help="drawings, decks, compiled, downloads or all (default: all but downloads)",
    )
    option("--json", action="store_true")
    replay_options(command("replay", "replay", "check a game record, and write a page that steps through it"))
    option = command("report", "report", "merge runs, sweeps, games or studies into one report")
    option("folders", nargs="+", type=Path)
    option("--out", type=Path, help="a new folder for it")
    play_options(command("play", "play", "play against the agents in a browser"))
    option = command("bench", "bench.command", "measure speed against peers")
    option("names", nargs="*", help="default: all but scale")
    option("--seconds", type=float, default=2, help="for each measurement")
    option("--json", action="store_true")
    return top, list(commands.choices)


def dispatch(arguments: Sequence[str]) -> None:
    if arguments and arguments[0] in EXPERIMENTS:
        import_module("pixo_ai.cli.experiments").experiment(arguments[0], arguments[1:])
        return
    top, commands = parser()
    if arguments and not arguments[0].startswith("-"):
        check_choice("command", arguments[0], commands)
    options = top.parse_args(arguments)
    if options.command is None:
        top.print_help()
        return
    getattr(import_module(f"pixo_ai.cli.{options.module}"), options.command)(options)


def show_notices() -> None:
    usual = warnings.showwarning
    shown = set()

    def show(message: Any, category: type[Warning], *place: Any, **options: Any) -> None:
        if category is not PixoWarning:
            usual(message, category, *place, **options)
        elif str(message) not in shown:
            shown.add(str(message))
            say(f"note: {message}", error=True)

    warnings.showwarning = show
    warnings.simplefilter("always", PixoWarning)


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a command as Ctrl-C does: its workers are ended and its unfinished files removed."""


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a second one ends the process at once
        raise Terminated

    is_ours = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if is_ours:
        signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def refusing_early_exits() -> Iterator[None]:
    """A `sys.exit()` in a user's own part must not look like a run that succeeded."""
    try:
        yield
    except SystemExit as stop:
        frames = list(traceback.walk_tb(stop.__traceback__))
        frame, line = next(place for place in frames[::-1] if place[0].f_globals.get("__name__") != "_sitebuiltins")
        if stop.code or frame.f_globals.get("__name__", "").split(".")[0] in MAY_EXIT:
            raise
        raise PixoError(
            f"{frame.f_code.co_filename}, line {line} called sys.exit() before the work was done. Remove that call."
        ) from None


def main(arguments: Sequence[str] | None = None) -> None:
    """With PIXO_DEBUG=1, an error shows its traceback."""
    try:
        with warnings.catch_warnings(), stopping_on_sigterm(), refusing_early_exits():
            show_notices()
            dispatch(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt as stop:
        sys.exit(143 if isinstance(stop, Terminated) else 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (PixoError, OSError, ModuleNotFoundError, MemoryError) as error:
        message = explain(error)
        if message is None or os.environ.get("PIXO_DEBUG"):
            raise
        say(f"error: {message}", error=True)
        sys.exit(2)


def explain(error: Exception) -> str | None:
    if isinstance(error, ModuleNotFoundError):
        extra = EXTRAS.get(error.name or "")
        return extra and f'this needs {error.name}. Run `pip install ".[{extra}]"` in your clone of pixo-ai.'
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{place}. Check the path, its permissions and the free space."
    return (
        "there is not enough memory. Ask for fewer games or drawings." if isinstance(error, MemoryError) else str(error)
    )
