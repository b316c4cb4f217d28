"""`pixo replay`."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError
from pixo_ai.game.checking import Record, check_record, read_record
from pixo_ai.runs.config import read_config
from pixo_ai.sketches.reader import source_at
from pixo_ai.sketches.source import DOODLES, Source
from pixo_ai.views.replay import Replay, keys_of


def sources_near(record: Record) -> list[Source]:
    """Where a record's drawings are likely to be: beside a browser game, in its run's data, or among the doodles."""
    home, sources = record.path.absolute().parent.parent, []
    if (drawn := home / "drawings" / f"{record.path.stem}.ndjson").is_file():
        sources.append(source_at(drawn))
    if any(key_id.startswith("doodle-") for _, key_id in keys_of(record)):
        sources.append(Source(DOODLES))
    paths = []
    with suppress(PixoError, KeyError, TypeError):
        data = read_config(home)["data"]
        paths.append(data["path"])
        if data["name"] == "quickdraw":
            from pixo_ai.sketches.fetch import fetched_folder

            paths.append(str(fetched_folder()))
    return sources + [source_at(path) for path in paths if isinstance(path, str) and Path(path).exists()]


def replay(options: Namespace) -> None:
    record = read_record(options.record)
    check_record(record)
    page = options.out or record.path.with_suffix(".html")
    page = page / f"{record.path.stem}.html" if page.is_dir() else page
    gif = page.with_suffix(".gif") if options.gif is True else options.gif
    if any(path and path.resolve() == record.path.resolve() for path in (page, gif)):
        raise PixoError(f"that would write over the record {record.path}. Choose another --out.")
    shown = Replay(record, [*map(source_at, options.data), *sources_near(record)], options.eyes)
    shown.write_page(page)
    if gif:
        shown.write_gif(gif)
    ending = "" if record.is_finished else " It stops before the game's end."
    say(f"All {len(record.lines):,} lines keep the rules.{ending} Wrote {page}{f' and {gif}' if gif else ''}.")
