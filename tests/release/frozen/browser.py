"""A client of the release's routes: `python browser.py table|study ADDRESS`, against `pixo play --data doodles`."""

import re
import sys

import requests

HOUSE = [[[0, 0, 100, 200, 200, 0], [255, 100, 0, 100, 255, 255]], [[80, 80, 120, 120], [255, 180, 180, 255]]]
VIEW = {"version", "phase", "scene", "boxes", "story", "choices", "to_draw", "waiting_for"}
kind, address = sys.argv[1], sys.argv[2].rstrip("/")
session = requests.Session()
session.trust_env = False


def ask(path, body=None, status=200):
    answer = session.request("GET" if body is None else "POST", address + path, json=body, timeout=300)
    assert answer.status_code == status, (path, answer.status_code, answer.text)
    return answer


def open_page(path):
    files = re.findall(r'"(/static/[^"]+)"', ask(path).text)
    assert files, path
    for file in files:
        ask(file)


def play_at_the_table():
    lobby = ask("/api/lobby").json()
    assert {"pretrained", "greedy", "oracle"} <= set(lobby["agents"]) and lobby["privileged"] == ["oracle"]
    assert "doodles" in lobby["notice"]
    (seated,) = ask("/api/games", {"seats": ["person", "greedy", "tactician"], "pace": 0}).json()["links"]
    assert seated["seat"] == 0
    open_page(seated["link"])
    link = "/api" + seated["link"]
    assert {"seat", "names", "layout", "words", "notice"} <= ask(link + "/table").json().keys()
    view = ask(link).json()
    assert "error" in ask(link + "/move", {"version": view["version"] + 1, "action": 0}, 409).json()
    assert "error" in ask("/api/seat/nobody", status=404).json()
    for _ in range(5000):
        assert VIEW <= view.keys() and len(view["boxes"]) == 6
        if view["phase"] == "over":
            return
        if view["waiting_for"]:
            view = ask(link + "/drawing", {"number": view["to_draw"][0]["number"], "strokes": HOUSE}).json()
        elif view["phase"] == "roll":
            view = ask(link + "/move", {"version": view["version"]}).json()
        else:
            hint = ask(link + "/hint").json()
            assert hint["action"] in [choice["action"] for choice in view["choices"]] and hint["label"]
            move = {"version": view["version"], "action": hint["action"], "word": hint["word"]}
            view = ask(link + "/move", move).json()
    raise AssertionError("the game did not end")


def take_part_in_a_study():
    assert "house" in ask("/api/lobby").json()["words"]
    for word in ("house", None):
        page = ask("/api/studies", {}).json()["link"]
        open_page(page)
        view = ask("/api" + page).json()
        for answered in range(4 * view["trials"]):
            assert (view["version"], view["trial"], view["over"]) == (answered, answered // 4, False)
            assert sum(map(bool, view["pictures"])) == answered % 4 + 1
            view = ask(f"/api{page}/answer", {"version": answered, "word": word}).json()
        assert view["over"]


open_page("/")
play_at_the_table() if kind == "table" else take_part_in_a_study()
