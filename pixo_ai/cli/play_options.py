"""The flags of `pixo play` and `pixo replay`, apart from the commands so that `--help` loads no server."""

from collections.abc import Callable
from pathlib import Path


def replay_options(option: Callable[..., object]) -> None:
    option("record", type=Path)
    option("--out", type=Path, help="default: beside the record")
    option("--gif", type=Path, nargs="?", const=True, help="write a GIF too")
    option("--data", action="append", default=[], help="a folder with the drawings, or doodles or quickdraw")
    option("--eyes", help="the eyes that the game was played with, unless they are embedded")


def play_options(option: Callable[..., object]) -> None:
    option("--port", type=int, default=8345, help="0 takes any free one")
    option("--no-browser", action="store_true")
    option("--host", default="127.0.0.1", help="any other than loopback lets other machines in")
    option(
        "--allow-host", action="append", default=[], metavar="NAME", help="another name that browsers may reach it by"
    )
    option("--data", help="a folder of drawings (default: what `pixo fetch` got, or else doodles)")
    option("--eyes", help="sharp, weak, a run folder or module:Class")
    option("--agent", action="append", default=[], help="a run folder or module:Class to offer beside the baselines")
    option("--out", type=Path, default=Path("runs/play"), help="where games are saved (default: runs/play)")
    option("--study", action="store_true", help="the short form, for experiments with people")
    option("--trials", type=int, default=20, help="drawings for each participant of a study")
    option("--seed", type=int, default=0, help="of a study's drawings and doors")
