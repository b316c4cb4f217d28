"""Download the first drawings of words from Google's bucket, a range of bytes at a time."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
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
BUSY = (408, 429, *range(500, 600))
RESUME = "Run the command again later: it goes on where it stopped."
NO_CONNECTION = "the connection failed or timed out"


class BrokenAnswerError(Exception):
    """The server accepted a request, and then sent something else than the bytes that were asked for."""


class BoundedRetry(Retry):
    """It refuses a long pause, which would look like a hang, and passes over a `Retry-After` that makes no sense."""

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            wait = super().parse_retry_after(retry_after)
        except (InvalidHeader, ValueError, OverflowError):
            return 0
        if wait > MAX_WAIT:
            raise PixoError(f"the server is busy, and asks for a pause of over {MAX_WAIT // 60} minutes. {RESUME}")
        return wait


def _version_of(response: requests.Response) -> str | None:
    """What `If-Range` may be given: a strong ETag, or else the time of the file's last change."""
    tag = response.headers.get("ETag")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified")


def fetched_folder() -> Path:
    """Where `data=quickdraw` looks. It may be read-only."""
    return next(place for place in cache_places("quickdraw", "") if place.is_dir())


@dataclass
class Fetcher:
    """Downloads the first drawings of words.

    Args:
        folder: Where the files go.
        count: How many recognized drawings of each word are wanted.
        url: The folder on the server that holds a `.bin` file for each word.
        workers: How many words are fetched at a time.
        timeout: The seconds after which a silent connection counts as failed.
        retries: How often a failed request is tried again.
        backoff: The pause between tries, in seconds, which doubles with each failure.
        spare: Where the files go if `folder` is read-only.
    """

    folder: Path
    count: int = DEFAULT_COUNT
    url: str = GOOGLE_URL
    workers: int = 8
    timeout: float = 30.0
    retries: int = 5
    backoff: float = 0.5
    spare: Path | None = None

    def fetch(self, words: Sequence[str] | None = None) -> list[Path]:
        """A file for each word, downloading only what is missing."""
        check_integer("the number of drawings", self.count, 1)
        check_integer("workers", self.workers, 1, 64)
        words = list(dict.fromkeys(map(google_word, words)) if words else google_words().values())
        self.folder.mkdir(parents=True, exist_ok=True)
        files = []
        # This pool does not wait for its threads, so Ctrl-C ends the command even during a long pause.
        with ThreadPool(self.workers) as pool, progress("Fetching words", len(words)) as advance:
            for file in pool.imap(self._fetch_word, words):
                files.append(file)
                advance(1)
        return files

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
        """Grow the partial file until it holds enough. Returns its recognized drawings, and their size.

        urllib3 retries a request until its answer begins. It cannot resume a body that breaks off, so this loop does.
        """
        found = checked = failures = 0
        is_whole = False
        while True:
            found, checked = self._count_on(downloads, found, checked)
            size = downloads.partial.stat().st_size
            if found == self.count:
                return found, checked
            if is_whole:
                if not size or checked < size:
                    raise DataError("it ends in the middle of a drawing" if size else "it is empty")
                return found, checked
            wanted = min((self.count - found) * BYTES_A_DRAWING + 4096, MAX_RANGE)
            try:
                with self._request(downloads, size, wanted) as response:
                    is_whole = self._append(response, downloads, size, wanted)
            except (ChangedError, BrokenAnswerError, requests.RequestException) as error:
                if isinstance(error, ChangedError):
                    downloads.restart()
                    found = checked = 0
                failures += downloads.partial.stat().st_size <= size
                if failures > self.retries:
                    cause = NO_CONNECTION if isinstance(error, requests.RequestException) else str(error)
                    raise self._failure(downloads.word, cause) from None

    def _count_on(self, downloads: Downloads, found: int, checked: int) -> tuple[int, int]:
        """The recognized drawings and the bytes of whole drawings, counting on from those that were checked."""
        with downloads.partial.open("rb") as stored, suppress(CutOffError):
            stored.seek(checked)
            for drawing in read_binary(stored, downloads.word):
                found += drawing.recognized
                checked = stored.tell()
                if found == self.count:
                    break
        return found, checked

    def _address(self, word: str) -> str:
        return f"{self.url.rstrip('/')}/{quote(word)}.bin"

    def _failure(self, word: str, cause: str) -> PixoError:
        return PixoError(f"could not download {self._address(word)}: {cause}. Check your network. {RESUME}")

    def _request(self, downloads: Downloads, first: int, wanted: int) -> requests.Response:
        """Ask for `wanted` bytes from `first` on. The body is not yet read."""
        address = self._address(downloads.word)
        headers = {"Range": f"bytes={first}-{first + wanted - 1}", "Accept-Encoding": "identity"}
        if first and downloads.version:
            headers["If-Range"] = downloads.version
        retry = BoundedRetry(self.retries, status_forcelist=BUSY, backoff_factor=self.backoff, raise_on_status=False)
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            try:
                return session.get(address, headers=headers, timeout=self.timeout, stream=True)
            except (requests.ConnectionError, requests.Timeout):
                raise self._failure(downloads.word, NO_CONNECTION) from None
            except requests.RequestException as error:
                raise PixoError(f"cannot download from {self.url!r}: {error}. Check the URL.") from None

    def _append(self, response: requests.Response, downloads: Downloads, first: int, wanted: int) -> bool:
        """Add an answer's bytes from `first` on to the partial file. Returns whether the server's file has ended."""
        status = response.status_code
        if status == 416:
            return True
        if status in BUSY:
            raise self._failure(downloads.word, f"the server answered {status}")
        if status not in (200, 206):
            raise PixoError(f"{self._address(downloads.word)} answered {status}. Check the URL.")
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
        position = int(sent[1]) if sent else 0  # a server that ignores Range starts from the top
        if position > first or (status == 206 and not sent):
            raise BrokenAnswerError("the server sent other bytes than were asked for")
        with downloads.partial.open("ab") as stored:
            for number, chunk in enumerate(response.iter_content(2048)):
                if number == 0:
                    if WEB_PAGE.match(chunk[:100].decode("latin-1")):
                        raise BrokenAnswerError("the server sent a web page, not drawings")
                    downloads.check_version(_version_of(response), is_first=not first)
                stored.write(chunk[max(first - position, 0) :])
                position += len(chunk)
                if position >= first + wanted:
                    return False
        if sent:
            if position <= first:
                raise BrokenAnswerError("the server sent nothing new")
            return sent[2] == str(position)
        if "Content-Length" not in response.headers and "Transfer-Encoding" not in response.headers:
            raise BrokenAnswerError("the server did not say how long the file is, so it may be cut off")
        return True


def fetch_for(source: Source) -> list[Path]:
    """The files of `data=quickdraw`, fetched if they are missing."""
    fetcher = Fetcher(fetched_folder(), source.per_word or DEFAULT_COUNT, source.url, spare=cache_folder("quickdraw"))
    return fetcher.fetch(source.words)
