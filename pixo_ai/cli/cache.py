"""`pixo cache`."""

import json
from argparse import Namespace

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.cache import ANSWERS, DOWNLOADS, PARTS, clear, size_of
from pixo_ai.core.errors import check_choice
from pixo_ai.core.paths import cache_root

ALL = "all"


def _parts_to_clear(named: list[str]) -> list[str]:
    for part in named:
        check_choice("part of the cache", part, [*PARTS, ALL])
    if ALL in named:
        return list(PARTS)
    return named or [part for part in PARTS if part not in (DOWNLOADS, ANSWERS)]


def cache(options: Namespace) -> None:
    before = sum(map(size_of, PARTS))
    if options.clear is not None:
        for part in _parts_to_clear(options.clear):
            clear(part)
    sizes = {part: size_of(part) for part in PARTS}
    if options.json:
        print(json.dumps({"folder": str(cache_root()), "bytes": sizes}))
        return
    rows = [{"Part": part, "Holds": PARTS[part].holds, "MB": f"{size / 1e6:,.1f}"} for part, size in sizes.items()]
    show_table(rows)
    say(f"{sum(sizes.values()) / 1e6:,.1f} MB in {cache_root()}.")
    if options.clear is None:
        say("`pixo cache --clear` removes all but the downloads and answers, and `pixo cache --clear all` those too.")
    else:
        say(f"Cleared {(before - sum(sizes.values())) / 1e6:,.1f} MB.")
