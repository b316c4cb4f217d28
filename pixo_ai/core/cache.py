"""The one cache: what is slow to make is made once, checked whenever it is used, and made again if it is damaged.

No library's cache will do. They store pickles, or cannot be read once they are read-only.
"""

import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import check_choice
from pixo_ai.core.files import is_whole, locked, stamp, write_folder
from pixo_ai.core.paths import cache_places, cache_root

DOWNLOADS, ANSWERS, LOOKS = "downloads", "answers", "looks"


class Part(NamedTuple):
    holds: str
    folders: tuple[str, ...]  # as glob patterns


PARTS = {
    "drawings": Part("strokes and pictures, as read from your files", ("drawings",)),
    "decks": Part("what eyes believe about them", ("decks",)),
    LOOKS: Part("what slow eyes have said of each image", (LOOKS,)),
    "baselines": Part("baselines, as fitted to those beliefs", ("baselines",)),
    "compiled": Part("machine code", ("compiled", "compiled-*")),
    ANSWERS: Part("what language models have answered", (ANSWERS,)),
    DOWNLOADS: Part("what `pixo fetch` got", ("quickdraw", "receipts")),
}
# Only what we wrote is counted or removed, in case PIXO_CACHE names a folder that holds other things too.
OUR_ENTRY = re.compile(r"\.?(reading-.*|[0-9a-f]{16}(\.(safetensors|json|lock|writing).*)?)")
OUR_DOWNLOAD = re.compile(r".*\.bin|\..*\.(part|lock|damaged|tmp)")


def cached(part: str, made_of: Sequence[object], write: Callable[[Path], object]) -> Path:
    """The folder of an entry, with its files as they were written. Of several processes, only one writes it.

    Args:
        part: One of `PARTS`.
        made_of: All that decides its contents, as arrays or values that JSON can hold.
        write: Fills an empty folder with files. It is called only if the entry is missing or damaged.
    """
    entry = Entry(part, made_of)
    if folder := entry.find():
        return folder
    with entry.locked():
        return entry.find() or entry.store(write)


class Entry:
    """The steps of `cached`, for an entry that grows. Find, read and store such an entry under its lock."""

    def __init__(self, part: str, made_of: Sequence[object]) -> None:
        check_choice("part of the cache", part, PARTS)
        self.places = cache_places(part, fingerprint(*made_of))
        self.writable = self.places[-1]

    def find(self) -> Path | None:
        """Its folder, if that is whole."""
        return next(filter(_is_whole, reversed(self.places)), None)

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.writable)

    def store(self, write: Callable[[Path], object]) -> Path:
        """Have `write` fill an empty folder, which then takes the place of whatever was there."""
        write_folder(self.writable, write)
        return self.writable


def _is_whole(folder: Path) -> bool:
    try:
        return _was_whole(folder, tuple((path.name, stamp(path)) for path in sorted(folder.iterdir())))
    except OSError:
        return False


@lru_cache(64)
def _was_whole(folder: Path, _stamps: object) -> bool:
    """A process reads the files again only if their stamps have changed."""
    return is_whole(folder)


def _entries_of(part: str) -> list[Path]:
    folders = [folder for pattern in PARTS[part].folders for folder in cache_root().glob(pattern) if folder.is_dir()]
    return [
        entry
        for folder in folders
        for entry in folder.iterdir()
        if (OUR_DOWNLOAD if folder.name == "quickdraw" else OUR_ENTRY).fullmatch(entry.name)
    ]


def size_of(part: str) -> int:
    """The bytes that one of `PARTS` takes."""
    paths = [path for entry in _entries_of(part) for path in (entry, *entry.rglob("*"))]
    return sum(path.lstat().st_size for path in paths if path.is_file())


def clear(part: str) -> None:
    """Remove all that we wrote into one of `PARTS`."""
    for entry in _entries_of(part):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)
