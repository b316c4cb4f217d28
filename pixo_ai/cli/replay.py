"""`pixo replay`."""

import os
from argparse import Namespace
from pathlib import Path

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError
from pixo_ai.play.replays import load_replay


def in_folder(name: str | Path, file_name: str) -> Path:
    """A name that ends in a slash is a folder, whether or not it is there yet."""
    is_folder = os.fspath(name).endswith(("/", os.sep)) or Path(name).is_dir()
    return Path(name, file_name) if is_folder else Path(name)


def files_meant(options: Namespace) -> tuple[Path, Path, Path | None]:
    """The record, the page and the GIF."""
    record = options.record
    gif = options.gif
    if record is None:
        if gif in (None, True) or Path(gif).suffix.lower() == ".gif":
            raise PixoError("name the game record, as in `pixo replay game.jsonl --gif`.")
        record = Path(gif)
        gif = True
    page = in_folder(options.out, f"{record.stem}.html") if options.out else record.with_suffix(".html")
    if page.suffix.lower() == ".gif":
        if gif not in (None, True) and Path(gif) != page:
            raise PixoError(f"both --out and --gif name a GIF. Keep one of {page} and {gif}.")
        gif = page
        page = page.with_suffix(".html")
    if gif:
        gif = page.with_suffix(".gif") if gif is True else in_folder(gif, f"{record.stem}.gif")
    for path in filter(None, (page, gif)):
        if path.resolve() == record.resolve() or (path.is_file() and path.name.endswith((".jsonl", ".jsonl.gz"))):
            raise PixoError(f"that would write over the record {path}. Choose another name for --out or --gif.")
    if gif and gif.resolve() == page.resolve():
        raise PixoError(f"the page and the GIF would both be {page}. Give --gif a name that ends in .gif.")
    return record, page, gif


def replay(options: Namespace) -> None:
    path, page, gif = files_meant(options)
    shown = load_replay(path, options.data, options.eyes, options.seat)
    shown.write_page(page)
    if gif:
        shown.write_gif(gif)
    record = shown.record
    ending = "" if record.is_finished else " It stops before the game's end."
    say(f"All {len(record.lines):,} lines keep the rules.{ending} Wrote {page}{f' and {gif}' if gif else ''}.")
