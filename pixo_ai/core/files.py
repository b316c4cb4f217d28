"""Write files so that none is ever half there, and check those that are read."""

import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CHECKSUMS = "checksums"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, and rename it into place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def stamp(path: Path) -> tuple[int, int, int]:
    """What changes whenever a file does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def checksum(path: Path) -> str:
    """A file's size and CRC-32, which show damage. It reads a gigabyte in about a second."""
    size = total = 0
    with path.open("rb") as stream:
        while chunk := stream.read(2**18):
            size += len(chunk)
            total = zlib.crc32(chunk, total)
    return f"{size}-{total:08x}"


def write_folder(folder: Path, write: Callable[[Path], object]) -> None:
    """Have `write` fill an empty folder with files, add their checksums, and put it in the place of `folder`."""
    unfinished = folder.with_name(f".{folder.name}.writing-{uuid.uuid4().hex[:8]}")
    replaced = unfinished.with_name(f"{unfinished.name}-old")
    unfinished.mkdir()
    try:
        write(unfinished)
        (unfinished / CHECKSUMS).write_bytes(b"\n".join([*_checksums(unfinished), b""]))
        with suppress(FileNotFoundError):
            folder.rename(replaced)  # another user's folder can be renamed, though not emptied
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
        shutil.rmtree(replaced, ignore_errors=True)


def is_whole(folder: Path) -> bool:
    """Whether a folder holds just the files that `write_folder` left in it."""
    try:
        found = set(_checksums(folder))
        return bool(found) and found == set((folder / CHECKSUMS).read_bytes().splitlines())
    except OSError:
        return False


def _checksums(folder: Path) -> list[bytes]:
    """Hidden files are not ours: a file manager may have left them."""
    names = [name for name in sorted(os.listdir(folder)) if name != CHECKSUMS and not name.startswith(".")]
    return [os.fsencode(f"{checksum(folder / name)} {name}") for name in names]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread works on `path`. The lock ends with its holder, even a killed one."""
    from filelock import FileLock

    lock = path.with_name(f".{path.name}.lock")
    with FileLock(lock):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()
