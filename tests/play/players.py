"""People at the browser table, as the tests play them."""

import errno
import json
import re
from functools import cache

import numpy as np

from pixo_ai.drawings.source import Source
from pixo_ai.play.table.materials import BoardMaterials
from pixo_ai.play.table.seat_view import seat_view
from pixo_ai.play.table.warm_up import warm_up
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.views.board import quadrant_pictures
from tests.helpers import HOUSE

BLANK = quadrant_pictures(np.full((256, 256), 255, np.uint8))[0]


@cache
def doodle_materials():
    warm_up(materials := BoardMaterials(Source("doodles"), "weak"))
    return materials


def sit(client, *seats):
    """The API's link for each person of a new game, and the game."""
    links = [
        "/api" + link["link"] for link in client.post("/api/games", json={"seats": seats, "pace": 0}).json()["links"]
    ]
    return links, sitting_of(client, links[0])


def sitting_of(client, link):
    return client.app.state.links.find(link.split("/")[-1])[0]


def look(client, link):
    return client.get(link).json()


def next_request(view, word="House"):
    """The first move on offer, or a drawing if the table is waiting for one."""
    if due := [entry for entry in view["to_draw"] if entry["is_due"]]:
        return "/drawing", {"number": due[0]["number"], "strokes": HOUSE}
    if view["choices"] or (view["phase"] == "roll" and not view["waiting_for"]):
        action = view["choices"][-1 if view["phase"] == "fill" else 0]["action"] if view["choices"] else None
        return "/move", {"version": view["version"], "action": action, "word": word}
    return None


def act(client, link, view):
    if request := next_request(view):
        return client.post(link + request[0], json=request[1])
    return None


def play_until(sitting, is_there, knows=False):
    """Play the person in seat 0 without a page, up to the first view that `is_there` accepts."""
    with sitting.lock:
        while not is_there(view := seat_view(sitting, 0)):
            assert not sitting.is_over
            path, body = next_request(view) or (None, None)
            if path == "/drawing":
                sitting.draw(0, **body)
            elif path:
                if knows and Action.GUESS <= (body["action"] or 0) < Action.PASS:
                    body["word"] = word_in(sitting, view["choices"][0]["box"])
                sitting.move(0, **body)
            sitting.advance()
    return view


def word_in(sitting, box):
    return sitting.table.setup.words[sitting.game["word"][box]]


def public_pictures(sitting, seat):
    """What a seat may have seen by now, from the record alone."""
    shown, boxes, face = {BLANK}, {}, None
    for line in sitting.record():
        face = line.get("face", face)
        if line["event"] == "fill":
            boxes[line["box"]] = sitting.pictures(sitting.number_of(line))
        elif line["event"] == "door":
            shown.add(boxes[line["box"]]["PIXO".index(face)])
        elif line["event"] == "discard" or line.get("correct"):
            shown.update(boxes[line["box"]])
    return shown | {part for own in sitting.sketches.values() if own.seat == seat for part in own.pictures or ()}


def pictures_in(answer):
    return set(re.findall(r'data:image[^"]*', json.dumps(answer)))


def fill_disk(monkeypatch, writer):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(f"pixo_ai.play.table.sitting.{writer}", refuse)
