import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pixo_ai import PixoError, read_drawings
from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings.fetch import Fetcher
from tests.helpers import binary

FILE = binary(3000, unrecognized_every=10)


class Bucket(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        fault = server.faults.pop(0) if server.faults else None
        first, last = map(int, re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"]).groups())
        server.asked.append((self.path, first))
        if fault == "hang":
            server.released.wait(5)
            return
        file, tag = server.file, f'"{len(server.file)}"'
        server.conditions.append(self.headers["If-Range"])
        status, body = (206, file[first : last + 1]) if first < len(file) else (416, b"")
        if self.headers.get("If-Range", tag) != tag and fault != "ignore condition":
            status, body = 200, file
        status, body = {"no range": (200, FILE), "page": (200, b"<html>Sign in</html>")}.get(fault, (status, body))
        self.send_response(fault if isinstance(fault, int) else status)
        self.send_header("Content-Length", str(len(body)))
        if status == 206:
            self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{len(file)}")
        self.send_header("ETag", tag)
        if server.retry_after:
            self.send_header("Retry-After", server.retry_after)
        self.end_headers()
        self.wfile.write(body[:2500] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def bucket():
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.faults, server.asked, server.released = [], [], threading.Event()
        server.file, server.conditions, server.retry_after = FILE, [], None
        server.handle_error = lambda *_: None  # a client that has enough hangs up
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def fetch(bucket, folder, count=90, **options):
    return Fetcher(folder, count, bucket.url, backoff=0, **options).fetch(["Hot_Dog"])[0]


@pytest.mark.parametrize(
    "faults", [[], ["cut"], ["no range"], ["cut", "no range"], [408, 429, 500, 503], ["page"], ["hang"]]
)
def test_the_first_drawings_arrive_whole_whatever_the_server_does(bucket, tmp_path, faults):
    bucket.faults += faults
    path = fetch(bucket, tmp_path, timeout=1)
    assert path.read_bytes() == binary(100, unrecognized_every=10)
    assert [file.name for file in tmp_path.iterdir()] == ["hot dog.first-90.bin"]
    assert bucket.asked[0] == ("/hot%20dog.bin", 0)


def test_a_failed_download_takes_no_trusted_name_and_goes_on_where_it_stopped(bucket, tmp_path):
    bucket.faults += ["cut", 503, 503]
    with pytest.raises(PixoError, match="503.*goes on where it stopped"):
        fetch(bucket, tmp_path, retries=1)
    assert not list(tmp_path.glob("*.bin"))
    fetch(bucket, tmp_path)
    assert bucket.asked[-1][1] > 0


def test_only_what_is_missing_is_fetched_and_only_a_whole_file_has_googles_name(bucket, tmp_path):
    fetch(bucket, tmp_path)
    fetch(bucket, tmp_path, 50)
    assert len(bucket.asked) == 1
    with pytest.warns(PixoWarning, match="only 2,700"):
        assert fetch(bucket, tmp_path, 5000).name == "hot dog.bin"
    assert len(read_drawings(tmp_path)) == 3000


def test_a_missing_file_is_not_asked_for_again(bucket, tmp_path):
    bucket.faults.append(404)
    with pytest.raises(PixoError, match="404"):
        fetch(bucket, tmp_path)
    assert len(bucket.asked) == 1


def test_the_commands_fetch(bucket, pixo, tmp_path, monkeypatch):
    monkeypatch.setattr("pixo_ai.drawings.fetch.fetched_folder", lambda: tmp_path / "cache")
    assert "Did you mean 'cat'" in pixo("fetch", "catt", "--url", bucket.url, fails=True)
    assert "1 words" in pixo("fetch", "cat", "-n", 200, "--url", bucket.url)
    pixo(
        "compare",
        "agents=[greedy]",
        "games=4",
        "data=quickdraw",
        "data.words=[cat,hot dog]",
        "data.per_word=200",
        f"data.url={bucket.url}",
    )
    assert [path for path, _ in bucket.asked] == ["/cat.bin", "/hot%20dog.bin"]


def test_fetchers_that_run_at_once_download_a_word_once(bucket, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        (path,) = set(pool.map(lambda _: fetch(bucket, tmp_path, 900), range(6)))
    assert path.read_bytes() == binary(1000, unrecognized_every=10)
    assert len(bucket.asked) == 1


def test_the_servers_pause_is_kept_and_a_long_one_is_refused(bucket, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    bucket.faults, bucket.retry_after = [429], "7"
    fetch(bucket, tmp_path)
    assert waits == [7]
    bucket.faults, bucket.retry_after = [503], "Fri, 01 Jan 2100 00:00:00 GMT"
    with pytest.raises(PixoError, match="asks for a pause"):
        fetch(bucket, tmp_path, 900)


def test_a_pause_that_makes_no_sense_is_passed_over(bucket, tmp_path):
    bucket.faults, bucket.retry_after = [503], "soon"
    assert fetch(bucket, tmp_path).read_bytes() == binary(100, unrecognized_every=10)


@pytest.mark.parametrize(("fault", "cause"), [("page", "a web page"), ("hang", "timed out"), (500, "answered 500")])
def test_a_fault_that_stays_is_tried_only_as_often_as_asked(bucket, tmp_path, fault, cause):
    bucket.faults = [fault] * 9
    with pytest.raises(PixoError, match=cause):
        fetch(bucket, tmp_path, retries=2, timeout=0.5)
    assert len(bucket.asked) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_fetch_during_the_servers_pause(bucket, tmp_path):
    bucket.faults, bucket.retry_after = [429], "200"
    program = (
        "import pathlib, signal; from pixo_ai.drawings.fetch import Fetcher;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # a job in the background ignores it
        f"Fetcher(pathlib.Path({str(tmp_path)!r}), url={bucket.url!r}).fetch(['cat'])"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as process:
        while not bucket.asked and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
        finally:
            process.kill()


@pytest.mark.parametrize("faults", [[], ["ignore condition"]])
def test_two_versions_of_a_file_are_never_joined(bucket, tmp_path, faults):
    fetch(bucket, tmp_path)
    bucket.file, bucket.faults = binary(2000, first_id=50_000), list(faults)
    assert fetch(bucket, tmp_path, 500).read_bytes() == binary(500, first_id=50_000)
    assert bucket.conditions[:2] == [None, f'"{len(FILE)}"']


@pytest.mark.parametrize(
    "content", [b"", binary(45), binary(45) * 2, binary(90)[:-3], binary(90).replace(b"DK", b"\0\1")]
)
def test_a_damaged_download_is_fetched_again(bucket, tmp_path, content):
    (tmp_path / "hot dog.first-90.bin").write_bytes(content)
    (tmp_path / ".hot dog.part").write_bytes(content)
    with pytest.warns(PixoWarning, match="damaged"):
        assert fetch(bucket, tmp_path).read_bytes() == binary(100, unrecognized_every=10)


def test_one_changed_point_in_the_cache_is_noticed(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path))
    good = (path := fetch(bucket, tmp_path / "quickdraw")).read_bytes()
    path.write_bytes(good[:-1] + b"\7")
    assert fetch(bucket, tmp_path / "quickdraw").read_bytes() == good


def test_a_sound_download_is_used_where_it_lies_even_if_that_is_read_only(bucket, tmp_path, monkeypatch):
    (path := tmp_path / "hot dog.first-90.bin").write_bytes(binary(90))
    (spare := tmp_path / "spare").mkdir()
    monkeypatch.setattr("os.access", lambda *_: False)
    assert (fetch(bucket, tmp_path, spare=spare), bucket.asked) == (path, [])
    assert fetch(bucket, tmp_path, 99, spare=spare).parent == spare
