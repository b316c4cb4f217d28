"""Compiled functions on disk, in place of numba's own cache.

Numba's trusts a damaged file, skips a read-only folder, and loads from any folder. What it stores is a pickle of
machine code, so ours loads only what has its checksum, from a folder that nobody else can write to.
"""

import hashlib
import os
import pickle
import stat
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from pixo_ai.core.paths import cache_root

CHECKSUM_BYTES = 32


def code_folders() -> list[Path]:
    """The usual folder, and this user's own, for a cache that is shared."""
    user = os.getuid() if hasattr(os, "getuid") else "own"
    return [cache_root() / "compiled", cache_root() / f"compiled-{user}"]


def is_safe(status: os.stat_result) -> bool:
    """Whether only this user, or root, can write to a file or folder."""
    if not hasattr(os, "getuid"):
        return True
    return status.st_uid in (os.getuid(), 0) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


@cache
def announce() -> None:
    """Once in a process."""
    if sys.stderr is not None:
        print("pixo-ai is compiling for this machine. It takes some seconds, and only the first time.", file=sys.stderr)


class CodeCache(NullCache):
    """One function's code, in a file for each signature and processor.

    Args:
        sources: A hash of every source that the code bakes in.
        function: What tells the function from all others in those sources.
    """

    def __init__(self, sources: str, function: str) -> None:
        self.sources, self.function = sources, function
        self.folders = [folder.absolute() / sources for folder in code_folders()]

    def _file_name(self, signature: Any, codegen: Any) -> str:
        key = repr((self.function, str(signature), codegen.magic_tuple(), sys.implementation.cache_tag))
        return hashlib.sha256(key.encode()).hexdigest()[:32] + ".code"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        name = self._file_name(sig, target_context.codegen())
        for folder in self.folders:
            with suppress(OSError), (folder / name).open("rb") as stored:
                if not all(map(is_safe, (folder.parent.stat(), folder.stat(), os.fstat(stored.fileno())))):
                    continue
                checksum, code = stored.read(CHECKSUM_BYTES), stored.read()
                if checksum == _checksum(name, code):
                    return CompileResult._rebuild(target_context, *pickle.loads(code))
        announce()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # it holds addresses in this process
            return
        name, code = self._file_name(sig, cres.codegen), serialize.dumps(cres._reduce())
        for folder in self.folders:
            with suppress(OSError):
                if _make_safely(folder.parent) and _make_safely(folder):
                    _write(folder / name, _checksum(name, code) + code)
                    return


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _make_safely(folder: Path) -> bool:
    folder.mkdir(0o755, parents=True, exist_ok=True)
    return is_safe(folder.stat())


def _write(path: Path, content: bytes) -> None:
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as private:
        temporary = Path(private, path.name)
        temporary.write_bytes(content)
        temporary.chmod(0o644)
        temporary.replace(path)
