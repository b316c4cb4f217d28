"""Where the package's own files and its cache are."""

import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent


def shipped(relative: str) -> Path:
    """A file under `configs/` or `data/embedded/`: inside the package in a wheel, beside it in a checkout."""
    root = PACKAGE if (PACKAGE / "configs").is_dir() else PACKAGE.parent
    return root / relative


def cache_root() -> Path:
    """`PIXO_CACHE`, or our folder in the user's cache. It may be missing or read-only."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(os.environ.get("PIXO_CACHE") or Path(user_cache, "pixo-ai")))


def cache_folder(name: str) -> Path:
    """A folder to write what can be rebuilt: in the cache, or in a temporary one if the cache cannot be written."""
    folder = cache_root() / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    folder = scratch_folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_places(name: str, entry: str) -> list[Path]:
    """Where to look for an entry of a cache folder, read-only or not. The last place is where to write it."""
    return list(dict.fromkeys([cache_root() / name / entry, cache_folder(name) / entry]))


def scratch_folder() -> Path:
    """A folder that only this user can enter, and that is removed when the process ends."""
    return Path(_scratch_cache().name)


@cache
def _scratch_cache() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="pixo-ai-")
