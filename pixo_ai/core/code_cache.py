"""Where numba's cache keeps our functions, and which of its files may be loaded.

Numba trusts a damaged file, skips a read-only folder, and loads from any folder, although what it stores is a pickle
of machine code. So it is only pointed at a folder that has its checksums and that nobody else can write to. It saves
into a private one, which is then put in the cache as a whole.
"""

import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from numba.core import config, event
from numba.core.caching import InTreeCacheLocator
from numba.core.compiler_lock import global_compiler_lock

from pixo_ai.core.files import CHECKSUMS, is_whole, write_folder
from pixo_ai.core.paths import cache_root, scratch_folder

_places: WeakKeyDictionary[Any, list[Path]] = WeakKeyDictionary()  # where each of our dispatchers may be stored
_unpublished: list[tuple[Any, Path]] = []  # dispatchers, with the private folders that numba has just saved them in
_pointing = threading.Lock()


def keep_in_cache(dispatcher: Any, key: str) -> None:
    """Have a function's code loaded from our cache, and stored there whenever it is compiled.

    Args:
        dispatcher: What `numba.njit` made of the function.
        key: A hash that tells it from all other functions, and from itself after an edit.
    """
    user = os.getuid() if hasattr(os, "getuid") else "own"
    root = cache_root().absolute()
    _places[dispatcher] = [root / "compiled" / key, root / f"compiled-{user}" / key]  # the second is for a shared cache
    _point_at_stored(dispatcher)


class Locator(InTreeCacheLocator):
    """Gives numba the folder that `_point_at` was called with, whether or not it can be written."""

    wanted: Path

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "Locator":
        locator = cls(py_func, py_file)
        locator.wanted = cls.wanted
        return locator

    def get_cache_path(self) -> str:
        return str(self.wanted)

    def get_source_stamp(self) -> None:
        """The folder's name already stands for the sources."""


def _point_at(dispatcher: Any, folder: Path) -> None:
    """Numba's setting is put back at once, so that a user's own functions are cached where they would have been."""
    settings: Any = config
    with _pointing:
        before = settings.CACHE_LOCATOR_CLASSES
        settings.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
        Locator.wanted = folder
        try:
            dispatcher.enable_caching()
        finally:
            settings.CACHE_LOCATOR_CLASSES = before


def _point_at_stored(dispatcher: Any) -> None:
    with suppress(OSError):
        if stored := _stored(dispatcher):
            _point_at(dispatcher, _private_copy(stored) if _could_be_swapped(stored.parent) else stored)


def _stored(dispatcher: Any) -> Path | None:
    """The function's folder in the cache, if that can be trusted. This user's own goes first."""
    for folder in reversed(_places[dispatcher]):
        with suppress(OSError):
            paths = [folder.parent, folder, *(path for path in folder.iterdir() if path.name != CHECKSUMS)]
            if all(_is_safe(path.stat()) for path in paths) and is_whole(folder):
                return folder
    return None


def _is_safe(status: os.stat_result) -> bool:
    """Whether only this user, or root, can write to a file or folder."""
    if not hasattr(os, "getuid"):
        return True
    is_open = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid in (os.getuid(), 0) and not is_open


@cache
def _could_be_swapped(folder: Path) -> bool:
    """Whether others could put a folder of their own in its place, between our check and numba's loading."""
    if not hasattr(os, "getuid"):
        return False
    for path in {folder, folder.resolve()}:
        for parent in reversed(path.parents):
            status = parent.stat()
            is_sticky = status.st_uid in (os.getuid(), 0) and status.st_mode & stat.S_ISVTX  # as /tmp is
            if not (_is_safe(status) or is_sticky):
                return True
            if not status.st_mode & (stat.S_IXGRP | stat.S_IXOTH):  # nobody else can enter it
                break
    return False


def _private_copy(stored: Path | None) -> Path:
    """A new folder with the stored files, or an empty one if they have changed since they were checked."""
    copy = Path(tempfile.mkdtemp(dir=scratch_folder()))
    if stored is None:
        return copy
    with suppress(OSError):
        for path in stored.iterdir():
            with path.open("rb") as file:
                if path.name == CHECKSUMS or _is_safe(os.fstat(file.fileno())):
                    (copy / path.name).write_bytes(file.read())
    return copy if is_whole(copy) else _private_copy(None)


def _publish(dispatcher: Any, saved: Path) -> None:
    for folder in _places[dispatcher]:
        with suppress(OSError):
            folder.parent.mkdir(0o755, parents=True, exist_ok=True)
            if _is_safe(folder.parent.stat()):
                write_folder(folder, partial(_copy_code, saved))
                shutil.rmtree(saved)
                _point_at_stored(dispatcher)
                return


def _copy_code(saved: Path, folder: Path) -> None:
    folder.chmod(0o755)
    for path in saved.glob("*.nb[ic]"):
        shutil.copyfile(path, folder / path.name)
        (folder / path.name).chmod(0o644)


@cache
def announce() -> None:
    """Once in a process."""
    if sys.stderr is not None:
        print("pixo-ai is compiling for this machine. It takes some seconds, and only the first time.", file=sys.stderr)


class _Compiling(event.Listener):
    """Numba compiles only what it did not find, and saves it right afterwards."""

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] in _places:
            announce()

    def on_end(self, event: Any) -> None:
        dispatcher = event.data["dispatcher"]
        if dispatcher in _places and tuple(event.data["args"]) in dispatcher.overloads:  # else it has failed
            with suppress(OSError):
                private = _private_copy(_stored(dispatcher))
                _point_at(dispatcher, private)
                _unpublished.append((dispatcher, private))


class _Unlocking(event.Listener):
    """Numba holds its compiler's lock until it has saved."""

    def on_start(self, event: Any) -> None:
        pass

    def on_end(self, event: Any) -> None:
        if _unpublished:
            with global_compiler_lock:
                while _unpublished:
                    _publish(*_unpublished.pop())


event.register("numba:compile", _Compiling())
event.register("numba:compiler_lock", _Unlocking())
