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
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from pixo_ai.core.errors import PixoError, check_integer, notify
from pixo_ai.core.files import locked
from pixo_ai.core.paths import cache_folder, cache_places
from pixo_ai.core.progress import progress
from pixo_ai.drawings.downloads import ChangedError, Downloads
from pixo_ai.drawings.drawing import DataError
from pixo_ai.drawings.formats.binary import CutOffError, read_binary
from pixo_ai.drawings.parsing import WEB_PAGE
from pixo_ai.drawings.source import GOOGLE_URL, Source
from pixo_ai.drawings.words import google_word, google_words

DEFAULT_COUNT = 1000
BYTES_A_DRAWING = 200  # a little over the mean, so that one request is usually enough
MAX_RANGE = 16 * 2**20
MAX_WAIT = 300  # seconds that a server may ask us to wait


class PassingError(Exception):
    """A failure that is worth another try, after at least `wait` seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def _version_of(response: requests.Response) -> str | None:
    """What `If-Range` may be given: a strong ETag, or else the time of the file's last change."""
    tag = response.headers.get("ETag")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified")


def fetched_folder() -> Path:
    """Where `data=quickdraw` looks. It may be read-only."""
    return next(place for place in cache_places("quickdraw", "") if place.is_dir())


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
    spare: Path | None = None  # for what `folder` lacks, if that is read-only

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
        if found := Downloads(self.folder, word).enough_for(self.count):
            return found
        folder = self.folder if os.access(self.folder, os.W_OK) else self.spare or self.folder
        with locked(folder / word):
            downloads = Downloads(folder, word)
            return downloads.enough_for(self.count) or self._extend(downloads)

    def _extend(self, downloads: Downloads) -> Path:
        word = downloads.word
        downloads.begin()
        try:
            found, size = self._download(downloads)
        except DataError as error:
            downloads.partial.unlink()
            raise PixoError(
                f"what {self._address(word)} sent is not a file of drawings ({error}). Check the URL."
            ) from None
        if found < self.count:
            notify(f"{word} has only {found:,} recognized drawings, fewer than the {self.count:,} asked for.")
        return downloads.finish(size, None if found < self.count else self.count)

    def _download(self, downloads: Downloads) -> tuple[int, int]:
        """Grow the partial file until it holds enough. Returns its recognized drawings, and their size."""
        word, partial = downloads.word, downloads.partial
        found = checked = failures = restarts = 0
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
                is_whole = self._append(downloads, size, min((self.count - found) * BYTES_A_DRAWING + 4096, MAX_RANGE))
            except ChangedError:
                found, checked, restarts = 0, 0, restarts + 1
                downloads.restart()
                if restarts > self.retries:
                    raise PixoError(f"{self._address(word)} keeps changing. Try again later, or a mirror.") from None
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
                self.stopped.wait(max(self.first_wait * 2 ** (failures - 1), getattr(error, "wait", 0)))
            except requests.RequestException as error:
                raise PixoError(f"cannot download from {self.url!r}: {error}. Check the URL.") from None
        raise PixoError("the download was stopped.")

    def _asked_wait(self, response: requests.Response) -> float:
        try:
            wait = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        except (InvalidHeader, ValueError, OverflowError):
            return 0
        if wait > MAX_WAIT:
            raise PixoError(
                f"{self.url} is busy, and asks for a pause of over {MAX_WAIT // 60} minutes. Run the command again "
                "later: it goes on where it stopped."
            )
        return wait

    def _address(self, word: str) -> str:
        return f"{self.url.rstrip('/')}/{quote(word)}.bin"

    def _append(self, downloads: Downloads, first: int, wanted: int) -> bool:
        """Add at least `wanted` bytes from `first` on, if the file has them. Returns whether it has ended."""
        headers = {"Range": f"bytes={first}-{first + wanted - 1}", "Accept-Encoding": "identity"}
        word, partial = downloads.word, downloads.partial
        if first and downloads.version:
            headers["If-Range"] = downloads.version
        with requests.get(self._address(word), headers=headers, timeout=self.timeout, stream=True) as response:
            status = response.status_code
            if status == 416:
                return True
            if status in (408, 429) or status >= 500:
                raise PassingError(f"the server answered {status}", self._asked_wait(response))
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
                    if number == 0:
                        downloads.check_version(_version_of(response), is_first=not first)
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
    count, spare = source.per_word or DEFAULT_COUNT, cache_folder("quickdraw")
    return Fetcher(fetched_folder(), count, source.url, spare=spare).fetch(source.words)
