"""The flags of `pixo play` and `pixo replay`, apart from the commands so that `--help` loads no server."""

from collections.abc import Callable
from pathlib import Path


def replay_options(option: Callable[..., object]) -> None:
    # Optional to the parser alone, which takes the record in `--gif RECORD` for the name of the GIF.
    option("record", type=Path, nargs="?", help="a game record")
    option("--out", help="the page, a GIF or a folder/ (default: beside the record)")
    option("--gif", nargs="?", const=True, metavar="FILE", help="write a GIF too (default: beside the page)")
    option("--seat", type=int, default=0, help="whose beliefs the GIF shows, and the page shows first (default: 0)")
    option("--data", action="append", default=[], help="a folder with the drawings, or generated, doodles or quickdraw")
    option("--eyes", help="the eyes that the game was played with, unless they are embedded")


def play_options(option: Callable[..., object]) -> None:
    option("--port", type=int, default=8345, help="0 takes any free one")
    option("--no-browser", action="store_true")
    option("--host", default="127.0.0.1", help="any other than loopback lets other machines in")
    option(
        "--allow-host", action="append", default=[], metavar="NAME", help="another name that browsers may reach it by"
    )
    option("--data", help="a folder of drawings (default: what `pixo fetch` got, or else generated)")
    option("--eyes", help="keen (the default), sharp, weak, a run folder or module:Class")
    option("--agent", action="append", default=[], help="a run folder or module:Class to offer beside the baselines")
    option("--out", type=Path, default=Path("runs/play"), help="where games are saved (default: runs/play)")
    option("--study", action="store_true", help="the short form, for experiments with people")
    option("--task", help="of a study: board (the default), or reveal, in which people choose what to uncover")
    option("--pattern", help="for --task reveal: quadrants (the default), strokes, grid3, grid4 or a file of masks")
    option(
        "--cost", type=float, help="for --task reveal, the price of the whole sheet (default: 0.4, or 0 with a budget)"
    )
    option("--budget", type=int, help="for --task reveal, exactly so many regions before the guess")
    option("--trials", type=int, default=20, help="drawings for each participant of a study")
    option("--seed", type=int, default=0, help="of a study's drawings and doors")
    option("--name", help="of a study, which then has a folder of its own and keeps to one design")
    option("--instructions", type=Path, metavar="FILE", help="a study's own instructions, as plain text")
    option("--consent", type=Path, metavar="FILE", help="a text that participants must agree to")
    option("--completion-code", metavar="CODE", help="shown at a study's end (default: a random one for each)")
    option("--code-key", metavar="KEY", help="a link's ?KEY=CODE gives a participant's code (default: participant)")
