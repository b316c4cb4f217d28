"""`pixo cache`."""

import json
import re
import shutil
from argparse import Namespace
from pathlib import Path

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import check_choice
from pixo_ai.core.paths import cache_root

ALL, DOWNLOADS = "all", "downloads"
PARTS = {
    "drawings": ("strokes, as read from your files", ["drawings"]),
    "decks": ("what eyes believe about them", ["decks"]),
    "compiled": ("machine code", ["compiled", "compiled-*"]),
    DOWNLOADS: ("what `pixo fetch` got", ["quickdraw", "receipts"]),
}
# Only what we wrote is counted or removed, in case PIXO_CACHE names a folder that holds other things too.
OUR_ENTRY = re.compile(r"\.?(reading-.*|[0-9a-f]{16}(\.(safetensors|json|lock).*)?)")
OUR_DOWNLOAD = re.compile(r".*\.bin|\..*\.(part|lock|damaged|tmp)")


def entries_of(part: str) -> list[Path]:
    folders = [folder for pattern in PARTS[part][1] for folder in cache_root().glob(pattern) if folder.is_dir()]
    return [
        entry
        for folder in folders
        for entry in folder.iterdir()
        if (OUR_DOWNLOAD if folder.name == "quickdraw" else OUR_ENTRY).fullmatch(entry.name)
    ]


def size_of(part: str) -> int:
    paths = [path for entry in entries_of(part) for path in (entry, *entry.rglob("*"))]
    return sum(path.lstat().st_size for path in paths if path.is_file())


def clear(parts: list[str]) -> None:
    for part in parts:
        check_choice("part of the cache", part, [*PARTS, ALL])
    for part in PARTS if ALL in parts else parts or [part for part in PARTS if part != DOWNLOADS]:
        for entry in entries_of(part):
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)


def cache(options: Namespace) -> None:
    before = sum(map(size_of, PARTS))
    if options.clear is not None:
        clear(options.clear)
    sizes = {part: size_of(part) for part in PARTS}
    if options.json:
        print(json.dumps({"folder": str(cache_root()), "bytes": sizes}))
        return
    show_table([{"Part": part, "Holds": PARTS[part][0], "MB": f"{size / 1e6:,.1f}"} for part, size in sizes.items()])
    say(f"{sum(sizes.values()) / 1e6:,.1f} MB in {cache_root()}.")
    if options.clear is None:
        say("`pixo cache --clear` removes all but the downloads, and `pixo cache --clear all` those too.")
    else:
        say(f"Cleared {(before - sum(sizes.values())) / 1e6:,.1f} MB.")
