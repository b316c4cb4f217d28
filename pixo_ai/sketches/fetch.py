"""Download the first drawings of words from Google's bucket, a range of bytes at a time."""

import io
import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import requests

from pixo_ai.core.errors import PixoError, check_integer, notify
from pixo_ai.core.paths import cache_folder
from pixo_ai.core.progress import progress
from pixo_ai.sketches.drawing import DataError
from pixo_ai.sketches.files import WEB_PAGE
from pixo_ai.sketches.formats.binary import CutOffError, read_binary
from pixo_ai.sketches.source import GOOGLE_URL, Source
from pixo_ai.sketches.words import google_word, google_words

DEFAULT_COUNT = 1000
BYTES_A_DRAWING = 200  # a little over the mean, so that one request is usually enough
MAX_RANGE = 16 * 2**20


class PassingError(Exception):
    """A failure that is worth another try."""


def fetched_folder() -> Path:
    return cache_folder("quickdraw")


@dataclass
class Fetcher:
    folder: Path
    count: int = DEFAULT_COUNT  # recognized drawings of each word
    url: str = GOOGLE_URL
    workers: int = 8
    timeout: float = 30.0
    retries: int = 5
    first_wait: float = 0.5
    stopped: threading.Event = field(default_factory=threading.Event)

    def fetch(self, words: Sequence[str] | None = None) -> list[Path]:
        """A file for each word, downloading only what is missing."""
        check_integer("the number of drawings", self.count, 1)
        check_integer("workers", self.workers, 1, 64)
        words = list(dict.fromkeys(map(google_word, words)) if words else google_words().values())
        self.folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(self.workers) as pool, progress("Fetching words", len(words)) as advance:
            downloads = [pool.submit(self._fetch_word, word) for word in words]
            try:
                for download in as_completed(downloads):
                    download.result()
                    advance(1)
            except BaseException:
                self.stopped.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [download.result() for download in downloads]

    def _fetch_word(self, word: str) -> Path:
        # Only a whole file may be called `<word>.bin`: the quickdraw package trusts that name.
        whole, partial = self.folder / f"{word}.bin", self.folder / f".{word}.part"
        starts = {int(path.name.split("-")[-1][:-4]): path for path in self.folder.glob(f"{word}.first-[0-9]*.bin")}
        if whole.exists():
            return whole
        if max(starts, default=0) >= self.count:
            return starts[max(starts)]
        if not partial.exists():
            partial.write_bytes(starts[max(starts)].read_bytes() if starts else b"")
        try:
            found, size = self._download(word, partial)
        except DataError as error:
            partial.unlink()
            raise PixoError(
                f"what {self._address(word)} sent is not a file of drawings ({error}). Check the URL."
            ) from None
        if found < self.count:
            notify(f"{word} has only {found:,} recognized drawings, fewer than the {self.count:,} asked for.")
        os.truncate(partial, size)
        done = partial.replace(whole if found < self.count else self.folder / f"{word}.first-{self.count}.bin")
        for shorter in starts.values():
            shorter.unlink()
        return done

    def _download(self, word: str, partial: Path) -> tuple[int, int]:
        """Grow the partial file until it holds enough. Returns its recognized drawings, and their size."""
        found = checked = failures = 0
        is_whole = False
        while not self.stopped.is_set():
            with partial.open("rb") as stored:
                stored.seek(checked)
                unchecked, before = io.BytesIO(stored.read()), checked
            size = before + len(unchecked.getbuffer())
            try:
                for drawing in read_binary(unchecked, word):
                    found, checked = found + drawing.recognized, before + unchecked.tell()
                    if found == self.count:
                        return found, checked
            except CutOffError:
                if is_whole:
                    raise DataError("it ends in the middle of a drawing") from None
            if is_whole:
                if not checked:
                    raise DataError("it is empty")
                return found, checked
            try:
                is_whole = self._append(
                    word, partial, size, min((self.count - found) * BYTES_A_DRAWING + 4096, MAX_RANGE)
                )
            except (
                PassingError,
                requests.ConnectionError,
                requests.Timeout,
                requests.exceptions.ChunkedEncodingError,
            ) as error:
                failures = 0 if partial.stat().st_size > size else failures + 1
                if failures > self.retries:
                    cause = error if isinstance(error, PassingError) else "the connection failed or timed out"
                    raise PixoError(
                        f"could not download {self._address(word)}: {cause}. Check your network and run the command "
                        "again: it goes on where it stopped."
                    ) from None
                self.stopped.wait(self.first_wait * 2 ** (failures - 1))
            except requests.RequestException as error:
                raise PixoError(f"cannot download from {self.url!r}: {error}. Check the URL.") from None
        raise PixoError("the download was stopped.")

    def _address(self, word: str) -> str:
        return f"{self.url.rstrip('/')}/{quote(word)}.bin"

    def _append(self, word: str, partial: Path, first: int, wanted: int) -> bool:
        """Add at least `wanted` bytes from `first` on, if the file has them. Returns whether it has ended."""
        headers = {"Range": f"bytes={first}-{first + wanted - 1}", "Accept-Encoding": "identity"}
        with requests.get(self._address(word), headers=headers, timeout=self.timeout, stream=True) as response:
            status = response.status_code
            if status == 416:
                return True
            if status in (408, 429) or status >= 500:
                raise PassingError(f"the server answered {status}")
            if status not in (200, 206):
                raise PixoError(f"{self._address(word)} answered {status}. Check the URL.")
            sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
            position = int(sent[1]) if sent else 0  # a server that ignores Range starts from the top
            if position > first or (status == 206 and not sent):
                raise PassingError("the server sent other bytes than were asked for")
            with partial.open("ab") as stored:
                for number, chunk in enumerate(response.iter_content(2048)):
                    if number == 0 and WEB_PAGE.match(chunk[:100].decode("latin-1")):
                        raise PassingError("the server sent a web page, not drawings")
                    stored.write(chunk[max(first - position, 0) :])
                    position += len(chunk)
                    if position >= first + wanted or self.stopped.is_set():
                        return False
            if sent:
                if position <= first:
                    raise PassingError("the server sent nothing new")
                return sent[2] == str(position)
            if "Content-Length" not in response.headers and "Transfer-Encoding" not in response.headers:
                raise PassingError("the server did not say how long the file is, so it may be cut off")
            return True


def fetch_for(source: Source) -> list[Path]:
    return Fetcher(fetched_folder(), source.per_word or DEFAULT_COUNT, source.url).fetch(source.words)
