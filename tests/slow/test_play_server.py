"""`pixo play` as a process of its own, on loopback: a full room, and a kill."""

import json
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import requests

from pixo_ai.play.merging import merge_people
from tests.play.players import next_request

pytestmark = pytest.mark.slow
ROOM, TRIALS, SECONDS = 200, 2, 240


@contextmanager
def serving(folder, *flags):
    """Its address. It is killed at the end, with no chance to tidy up."""
    flags = ["--port", "0", "--no-browser", "--data", "doodles", "--eyes", "weak", "--out", folder, *map(str, flags)]
    with subprocess.Popen(
        [sys.executable, "-m", "pixo_ai", "play", *flags], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(filter(None, (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)))[0]
        finally:
            server.kill()


def ask(address, path, body=None):
    with requests.Session() as session:
        session.trust_env = False
        answer = session.request("GET" if body is None else "POST", f"{address}/api{path}", json=body, timeout=SECONDS)
    assert answer.ok, answer.text
    return answer.json()


def test_a_room_of_200_answers_at_once_and_goes_on_after_a_kill(tmp_path):
    """With -s, it prints how long the answers took."""
    (consent := tmp_path / "consent.txt").write_text("Jeg må stoppe.", "utf-16")
    flags = ["--study", "--name", "room", "--trials", TRIALS, "--consent", consent]
    together, waits = threading.Barrier(ROOM, timeout=SECONDS), []

    def answer(link, versions):
        together.wait()
        for version in versions:
            assert time.monotonic() < deadline
            sent = time.monotonic()
            view = ask(address, link + "/answer", {"version": version, "word": "sun"})
            waits.append(time.monotonic() - sent)
        return view

    def enrol(number):
        together.wait()
        return ask(address, "/studies", {"code": f"P{number}", "consent": True, "shown": lobby["shown"]})["link"]

    with ThreadPoolExecutor(ROOM) as room:
        with serving(tmp_path, *flags) as address:
            deadline = time.monotonic() + SECONDS
            lobby = ask(address, "/lobby")
            assert lobby["consent"] == "Jeg må stoppe."
            links = list(room.map(enrol, range(ROOM)))
            list(room.map(answer, links, [range(5)] * ROOM))
        with serving(tmp_path, *flags) as address:
            deadline = time.monotonic() + SECONDS
            last = list(room.map(answer, links, [range(5, 4 * TRIALS)] * ROOM))
    print(f"{len(waits)} answers: median {np.median(waits):.2f} s, slowest {max(waits):.2f} s")
    results = merge_people(sorted(tmp_path.rglob("*.jsonl"))).results
    assert [(row["began"], row["finished"]) for row in results["turnout"]] == [(ROOM, ROOM)]
    assert {row["code"]: row["completion_code"] for row in results["participants"]} == {
        f"P{number}": view["completion_code"] for number, view in enumerate(last)
    }


def test_a_game_goes_on_after_a_kill(tmp_path):
    def play(view, requests):
        for _ in range(requests):
            path, body = next_request(view)
            view = ask(address, link + path, body)
        return view

    with serving(tmp_path) as address:
        link = ask(address, "/games", {"seats": ["person", "pretrained", "tactician"], "pace": 0})["links"][0]["link"]
        before = play(ask(address, link), 9)
    with serving(tmp_path) as address:
        assert ask(address, link) == before
        after = play(before, 3)
    (record,) = (tmp_path / "games").iterdir()
    assert len(json.loads(record.read_text().splitlines()[0])["moves"]) + 1 == after["version"] > before["version"]


@pytest.mark.parametrize("flags", [[], ["--study"], ["--study", "--name", "pilot"]])
def test_a_second_server_is_refused_until_the_first_has_gone(tmp_path, pixo, flags):
    with serving(tmp_path, *flags) as address:
        port = address.rpartition(":")[2]
        for again in (port, 0):
            assert "same study or table" in pixo("play", "--out", tmp_path, "--port", again, *flags, fails=True)
    with serving(tmp_path, *flags) as address:
        assert ask(address, "/lobby")
