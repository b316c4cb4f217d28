"""A folder or an archive, as a tree of files. Nothing is ever unpacked under its own name.

`zipfile` and `tarfile` do the reading, and this file adds the limits. fsspec wraps the same two modules, but bounds
neither what an archive expands to nor its number of files, and takes a cut tar for a whole one. It also searches a tar
for each member by its name, so that the time to read one grows with the square of its number of files.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.drawing import DataError

MAX_MEMBERS = 1_000_000
MAX_GROWTH = 200
ALWAYS_ALLOWED = 256 * 2**20
ARCHIVE = re.compile(r"\.(zip|tgz|tbz2?|txz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ\0": lzma.open}
PACKING_FAULTS = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)
DAMAGED = "the compressed file is cut off or damaged. Download it again."


class Allowance:
    """How many bytes a packed file may still expand to, with all that is packed inside it."""

    def __init__(self, packed_bytes: int = 0) -> None:
        self.left = max(ALWAYS_ALLOWED, MAX_GROWTH * packed_bytes)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise DataError(
                f"it expands to over {MAX_GROWTH} times its size and over {ALWAYS_ALLOWED >> 20} MB, which is the "
                "limit. If you trust it, unpack it yourself."
            )


class _Metered(io.RawIOBase):
    """A stream that pays for each byte that it reaches for the first time."""

    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self.stream = stream
        self.allowance = allowance
        self.reached = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.stream.readinto(buffer)
        self._reach(self.stream.tell())
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        while whence == os.SEEK_END and self.read(2**20):
            pass
        if whence == os.SEEK_SET:
            self._reach(offset)
        return self.stream.seek(offset, whence)

    def _reach(self, position: int) -> None:
        self.allowance.spend(max(position - self.reached, 0))
        self.reached = max(position, self.reached)


def head_of(stream: IO[bytes]) -> bytes:
    head = stream.read(512)
    stream.seek(0)
    return head


def decompressed(stream: IO[bytes], allowance: Allowance) -> IO[bytes]:
    """What a gzip, bzip2 or xz stream holds; any other stream as it is."""
    head = re.sub(rb"^BZh\d", b"BZh9", head_of(stream))
    for magic, open_packed in DECOMPRESSORS.items():
        if head.startswith(magic):
            return io.BufferedReader(_Metered(open_packed(stream), allowance), 2**16)
    return stream


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) and name != ".quickdrawcache"


class Folder:
    """The files under a path on disk.

    Args:
        root: What the user named: a folder, or one file.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._names: dict[Path, list[str]] = {}

    def files(self) -> list[Path]:
        def refuse(error: OSError) -> None:
            raise PixoError(f"cannot read {error.filename}: {error.strerror}. Check its permissions.")

        found = []
        visited = set()
        for folder, folders, names in os.walk(self.root, onerror=refuse, followlinks=True):
            visited.add(os.path.realpath(folder))
            folders[:] = sorted(
                name for name in folders if not is_hidden(name) and os.path.realpath(Path(folder, name)) not in visited
            )
            found += [Path(folder, name) for name in sorted(names) if not is_hidden(name)]
        return found

    def names_in(self, folder: Path) -> list[str]:
        """The files and folders in any folder, given by its absolute path."""
        if folder not in self._names:
            try:
                self._names[folder] = [name for name in os.listdir(folder) if not is_hidden(name)]
            except OSError:
                self._names[folder] = []
        return self._names[folder]

    def has(self, path: Path) -> bool:
        return os.path.isfile(path)

    def allowance_of(self, path: Path) -> Allowance:
        return Allowance(path.stat().st_size)

    def open(self, path: Path) -> IO[bytes]:
        return path.open("rb")


class Archive(Folder):
    """The files in a zip or a tar, named as if it were a folder. Beside it lies the disk."""

    def __init__(self, root: Path, packed: zipfile.ZipFile | tarfile.TarFile, allowance: Allowance) -> None:
        super().__init__(root)
        self.packed = packed
        self.allowance = allowance
        self.members: dict[Path, Any] = {}
        self._files: list[Path] = []
        names = defaultdict[Path, set[str]](set)
        top = Path(os.path.abspath(root))
        for name, member in _members(packed, allowance):
            parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
            if parts and not any(map(is_hidden, parts)):
                if top.joinpath(*parts) not in self.members:
                    self._files.append(root.joinpath(*parts))
                self.members[top.joinpath(*parts)] = member
                for depth, part in enumerate(parts):
                    names[top.joinpath(*parts[:depth])].add(part)
        self._names = {folder: list(found) for folder, found in names.items()}

    def files(self) -> list[Path]:
        if isinstance(self.packed, tarfile.TarFile):  # going back in a compressed tar means starting again
            return self._files
        return sorted(self._files, key=lambda path: (path.parent.parts, path.name))

    def has(self, path: Path) -> bool:
        return Path(os.path.abspath(path)) in self.members or super().has(path)

    def allowance_of(self, path: Path) -> Allowance:
        return self.allowance

    def open(self, path: Path) -> IO[bytes]:
        member = self.members.get(Path(os.path.abspath(path)))
        if member is None:
            return super().open(path)
        if isinstance(self.packed, zipfile.ZipFile):
            return open_zipped(self.packed, member)
        copy = tempfile.SpooledTemporaryFile(64 * 2**20)  # noqa: SIM115
        try:
            shutil.copyfileobj(self.packed.extractfile(member), copy)  # type: ignore[arg-type]
        except KeyError:  # a link to a file that is not in the tar
            raise DataError(DAMAGED) from None
        copy.seek(0)
        return copy


def _members(packed: zipfile.ZipFile | tarfile.TarFile, allowance: Allowance) -> Iterator[tuple[str, Any]]:
    members: Any = packed.infolist() if isinstance(packed, zipfile.ZipFile) else packed
    for count, member in enumerate(members):
        name = member.filename if isinstance(member, zipfile.ZipInfo) else member.name
        if count == MAX_MEMBERS or len(name) > 1024:
            raise DataError(f"it has over {MAX_MEMBERS:,} files or a name of over 1,024 characters, the limits.")
        if isinstance(member, zipfile.ZipInfo):
            allowance.spend(member.file_size)
            if not name.endswith("/"):
                yield name, member
        elif member.isfile() or member.islnk():
            allowance.spend(member.size if member.issparse() else 0)
            yield name, member


def open_zipped(packed: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # Python bounds only these two methods by the size that the archive declares.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError("it is encrypted, or packed by another method than deflate. Unpack it yourself.")
    try:
        return packed.open(member)
    except (RuntimeError, ValueError, OverflowError, OSError):
        raise DataError(DAMAGED) from None


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except (RuntimeError, ValueError, OverflowError, OSError):
        raise DataError(DAMAGED) from None


@contextmanager
def archive_at(path: Path) -> Iterator[Archive | None]:
    """The archive that a file is, whatever its name; None if it is no archive, or is a NumPy `.npz`."""
    with path.open("rb") as raw:
        allowance = Allowance(path.stat().st_size)
        stream = decompressed(raw, allowance)
        head = head_of(stream)
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            packed = open_zip(stream)
            is_numpy = not ARCHIVE.search(path.name) and all(name.endswith(".npy") for name in packed.namelist())
            yield None if is_numpy else Archive(path, packed, allowance)
        elif head[257:262] == b"ustar":
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                archive = Archive(path, tar, allowance)
                _check_end(stream, tar)
                yield archive
        else:
            yield None


def _check_end(stream: IO[bytes], tar: tarfile.TarFile) -> None:
    """Python takes a cut or damaged header for the end of a tar, and checks gzip's sum only at the stream's end."""
    stream.seek(tar.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise DataError(DAMAGED)
    stream.seek(0, os.SEEK_END)
