"""Where the package's own files and its cache are."""

import os
import tempfile
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent


def shipped(relative: str) -> Path:
    """A file under `configs/` or `data/embedded/`: inside the package in a wheel, beside it in a checkout."""
    root = PACKAGE if (PACKAGE / "configs").is_dir() else PACKAGE.parent
    return root / relative


def cache_folder(name: str) -> Path:
    """A folder for what can be rebuilt, under `PIXO_CACHE` or the user's cache folder."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("PIXO_CACHE") or Path(user_cache, "pixo-ai"), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    folder = Path(_scratch_cache().name, name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _scratch_cache() -> "tempfile.TemporaryDirectory[str]":
    # Private and short-lived: compiled code must never be loaded from a folder that others can write to.
    return tempfile.TemporaryDirectory(prefix="pixo-ai-")
