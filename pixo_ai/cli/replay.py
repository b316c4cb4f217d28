"""`pixo replay`."""

import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.reader import source_at
from pixo_ai.drawings.source import DOODLE_ID, DOODLES, GENERATED, GENERATED_ID, Source
from pixo_ai.runs.config import read_config
from pixo_ai.tasks.board.game.checking import Record, check_record, read_record
from pixo_ai.tasks.board.views.replay import Replay, keys_of


def sources_near(record: Record) -> list[Source]:
    """Where a record's drawings are likely to be: beside a browser game, in its run's data, or among ours."""
    home, sources = record.path.absolute().parent.parent, []
    if (drawn := home / "drawings" / f"{record.path.stem}.ndjson").is_file():
        sources.append(source_at(drawn))
    if any(key_id.startswith(DOODLE_ID) for _, key_id in keys_of(record)):
        sources.append(Source(DOODLES))
    per_word = None
    paths = []
    with suppress(PixoError, KeyError, TypeError):
        data = read_config(home)["data"]
        paths.append(data["path"])
        per_word = data["per_word"] if data["name"] == GENERATED else None
        if data["name"] == "quickdraw":
            from pixo_ai.drawings.fetch import fetched_folder

            paths.append(str(fetched_folder()))
    if any(key_id.startswith(GENERATED_ID) for _, key_id in keys_of(record)):
        sources.append(Source(GENERATED, per_word=per_word))
    return sources + [source_at(path) for path in paths if isinstance(path, str) and Path(path).exists()]


def in_folder(name: str | Path, file_name: str) -> Path:
    """A name that ends in a slash is a folder, whether or not it is there yet."""
    is_folder = os.fspath(name).endswith(("/", os.sep)) or Path(name).is_dir()
    return Path(name, file_name) if is_folder else Path(name)


def files_meant(options: Namespace) -> tuple[Path, Path, Path | None]:
    """The record, the page and the GIF."""
    record, gif = options.record, options.gif
    if record is None:
        if gif in (None, True) or Path(gif).suffix.lower() == ".gif":
            raise PixoError("name the game record, as in `pixo replay game.jsonl --gif`.")
        record, gif = Path(gif), True
    page = in_folder(options.out, f"{record.stem}.html") if options.out else record.with_suffix(".html")
    if page.suffix.lower() == ".gif":
        if gif not in (None, True) and Path(gif) != page:
            raise PixoError(f"both --out and --gif name a GIF. Keep one of {page} and {gif}.")
        page, gif = page.with_suffix(".html"), page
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
    record = read_record(path)
    check_record(record)
    sources = [*map(source_at, options.data), *sources_near(record)]
    shown = Replay(record, sources, options.eyes, options.seat)
    shown.write_page(page)
    if gif:
        shown.write_gif(gif)
    ending = "" if record.is_finished else " It stops before the game's end."
    say(f"All {len(record.lines):,} lines keep the rules.{ending} Wrote {page}{f' and {gif}' if gif else ''}.")
