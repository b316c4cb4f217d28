"""What the tests share with `make_pins.py`, which wrote the releases' files."""

import json
from pathlib import Path
from unittest.mock import patch

from fastapi.testclient import TestClient

from pixo_ai.cli.main import main

FROZEN = Path(__file__).with_name("frozen")
FIRST, SECOND = RELEASES = ("e44b8ef", "2fad562")
# The flags of `pixo play` under which each thing of the second release was begun.
SERVERS = {
    "study": "--out studies --study --name doors --trials 3 --seed 1 --data doodles --eyes weak",
    "study_of_one_drawing": "--out studies --study --name looks --trials 3 --data doodles --task reveal --cost 0.2",
    "game": "--out table --data generated",
}


def pinned(release, name):
    return json.loads((FROZEN / release / f"{name}.json").read_text(encoding="utf-8"))


def stored_by(release):
    return FROZEN / release / "stored"


def client_of(server):
    """A browser's way into what `pixo play` would serve from the working folder."""
    with patch("uvicorn.Server.run", autospec=True) as run:
        main(["play", "--port", "0", "--no-browser", *SERVERS[server].split()])
    return TestClient(run.call_args.args[0].config.app, base_url="http://127.0.0.1:8345")


def take_a_turn(client, link):
    """Roll, draw or do as the hint says, whichever is due. Returns the view that follows."""
    view = client.get(link).json()
    if view["waiting_for"]:
        path, body = "drawing", {"number": view["to_draw"][0]["number"], "strokes": [[[0, 200, 90], [0, 40, 255]]]}
    elif view["phase"] == "roll":
        path, body = "move", {"version": view["version"]}
    else:
        hint = client.get(f"{link}/hint").json()
        path, body = "move", {"version": view["version"], "action": hint["action"], "word": hint["word"]}
    return client.post(f"{link}/{path}", json=body).raise_for_status().json()
