"""One word's downloaded files, and whether they can be trusted."""

import glob
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import notify
from pixo_ai.core.files import checksum, write_atomically
from pixo_ai.core.paths import cache_places, cache_root
from pixo_ai.drawings.drawing import DataError
from pixo_ai.drawings.formats.binary import HEADER, has_country, read_binary

WHOLE = float("inf")


class ChangedError(Exception):
    """The server's file is no longer the one whose start we have."""


def _receipt_places(path: Path) -> list[Path]:
    """A file's checksum and version are kept in the cache, so that a folder of downloads holds only drawings."""
    real = path.resolve()
    root = cache_root().resolve()
    name = real.relative_to(root) if real.is_relative_to(root) else real  # a cache may be moved
    return cache_places("receipts", f"{fingerprint(str(name))}.json")


def _receipt(path: Path) -> dict[str, Any] | None:
    for place in reversed(_receipt_places(path)):
        with suppress(OSError, ValueError):
            receipt = json.loads(place.read_bytes())
            if isinstance(receipt, dict) and receipt.keys() == {"checksum", "version"}:
                return receipt
    return None


def _write_receipt(path: Path, content: str | None, version: str | None) -> None:
    write_atomically(_receipt_places(path)[-1], json.dumps({"checksum": content, "version": version}))


def _is_sound(path: Path, count: float) -> bool:
    """Whether a file holds `count` recognized drawings in Google's form, and none twice."""
    ids = set()
    recognized = 0
    with path.open("rb") as stream, path.open("rb") as headers:
        try:
            for drawing in read_binary(stream, ""):
                if drawing.key_id in ids or not has_country(headers.read(HEADER.size)):
                    return False
                headers.seek(stream.tell())
                ids.add(drawing.key_id)
                recognized += drawing.recognized
        except DataError:
            return False
    return bool(ids) and count in (recognized, WHOLE)


class Downloads:
    """Only a whole file may be called `<word>.bin`, since the quickdraw package trusts that name."""

    def __init__(self, folder: Path, word: str) -> None:
        self.folder = folder
        self.word = word
        self.partial = folder / f".{word}.part"
        self.version: str | None = None  # of the server's file
        self.sound: dict[float, Path] = {}  # by the number of recognized drawings
        self.damaged: list[Path] = []
        for path in folder.glob(f"{glob.escape(word)}.*bin"):
            if found := re.fullmatch(r"(\.first-(\d+))?\.bin", path.name.removeprefix(word)):
                with suppress(FileNotFoundError):  # another process has just replaced it
                    self._sort(path, int(found[2]) if found[2] else WHOLE)

    def _sort(self, path: Path, count: float) -> None:
        receipt = _receipt(path)
        content = checksum(path)
        if receipt and receipt["checksum"] == content:
            self.sound[count] = path
        # A file that has changed in the cache is damaged, but elsewhere its owner may have replaced it.
        elif not (receipt and path.is_relative_to(cache_root())) and _is_sound(path, count):
            _write_receipt(path, content, None)
            self.sound[count] = path
        else:
            self.damaged.append(path)

    def enough_for(self, count: int) -> Path | None:
        most = max(self.sound, default=0)
        return self.sound[most] if most >= count else None

    def begin(self) -> None:
        """Make the partial file the longest start that can be trusted."""
        for path in self.damaged:
            notify(f"{path} is damaged, so it is fetched again.")
        if receipt := self.partial.exists() and _receipt(self.partial):
            self.version = receipt["version"]
        elif self.sound:
            longest = self.sound[max(self.sound)]
            self.version = (_receipt(longest) or {}).get("version")
            write_atomically(self.partial, longest.read_bytes())
            _write_receipt(self.partial, None, self.version)
        else:
            self.restart()

    def restart(self) -> None:
        self.partial.write_bytes(b"")
        self.version = None

    def check_version(self, version: str | None, is_first: bool) -> None:
        """Note the version that the server is sending, which must be that of the bytes that we have."""
        if not is_first and self.version and version != self.version:
            raise ChangedError("the server's file keeps changing")
        if is_first or version != self.version:
            self.version = version
            _write_receipt(self.partial, None, version)

    def finish(self, size: int, count: int | None) -> Path:
        """Give the partial file's first `size` bytes their name. Without a `count` they are the whole file."""
        done = self.folder / (f"{self.word}.bin" if count is None else f"{self.word}.first-{count}.bin")
        os.truncate(self.partial, size)
        for replaced in [*self.damaged, *self.sound.values()]:
            _receipt_places(replaced)[-1].unlink(missing_ok=True)
        for damaged in self.damaged:
            damaged.replace(self.folder / f".{damaged.name}.damaged")
        _write_receipt(done, checksum(self.partial), self.version)
        self.partial.replace(done)
        _receipt_places(self.partial)[-1].unlink(missing_ok=True)
        for shorter in self.sound.values():
            shorter.unlink()
        return done
