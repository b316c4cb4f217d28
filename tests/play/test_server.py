import json

import pytest
from fastapi.testclient import TestClient

from pixo_ai import read_drawings
from pixo_ai.game.checking import check_record, read_record
from pixo_ai.game.state import Phase
from pixo_ai.play import server
from pixo_ai.play.materials import Materials
from pixo_ai.play.server import StudyPlan, create_app
from pixo_ai.play.sitting import Sitting
from pixo_ai.sketches.source import Source
from tests.helpers import HOUSE

pytestmark = pytest.mark.usefixtures("one_deal")
HOME = "http://127.0.0.1:8345"


@pytest.fixture(scope="module")
def materials():
    return Materials(Source("doodles"), "weak")


@pytest.fixture
def client(materials, tmp_path):
    with TestClient(create_app(materials, tmp_path / "play"), base_url=HOME) as client:
        yield client


def sit(client, *seats):
    links = client.post("/api/games", json={"seats": seats, "pace": 0}).json()["links"]
    return ["/api" + link["link"] for link in links], client.app.state.links.find(
        links[0]["link"].split("/")[-1], Sitting
    )[0]


def act(client, link, view):
    """Make the first move on offer, but draw only when the table is waiting."""
    if view["waiting_for"] and view["to_draw"][:1] and view["to_draw"][0]["in_box"]:
        client.post(
            link + "/drawing", json={"number": view["to_draw"][0]["number"], "strokes": HOUSE}
        ).raise_for_status()
    elif view["choices"] or view["phase"] == "roll":
        action = view["choices"][-1 if view["phase"] == "fill" else 0]["action"] if view["choices"] else None
        return client.post(link + "/move", json={"version": view["version"], "action": action, "word": "House"})
    return None


@pytest.mark.parametrize("agents", [["greedy"], ["oracle", "pretrained"], ["tactician"] * 4])
def test_two_people_play_a_game_that_is_saved_and_shows_them_nothing_hidden(client, tmp_path, pixo, agents):
    links, sitting = sit(client, "person", "person", *agents)
    while not sitting.is_over:
        for seat, link in enumerate(links):
            view, game = client.get(link).json(), sitting.game
            for box, shown in enumerate(view["boxes"]):
                if shown and game["drawer"][box] != seat:
                    assert [bool(picture) for picture in shown["pictures"]] == [
                        bool(game["open_doors"][box] >> door & 1) for door in range(4)
                    ]
                    assert shown["word"] is None
            assert str(game["seed"]) not in json.dumps(view)
            assert "doodle-" not in json.dumps(view)
            assert view["phase"] != "roll" or (view["scene"]["face"] is None and "rolls" not in view["story"][-1])
            act(client, link, view)
    (path,) = (tmp_path / "play/games").iterdir()
    check_record(record := read_record(path))
    assert record.is_finished
    assert all(drawing.strokes == HOUSE for drawing in read_drawings(tmp_path / "play"))
    pixo("replay", path)
    assert "person" in pixo("report", "play")


def test_the_table_waits_for_a_drawing_only_once_its_box_is_due(client):
    (link,), sitting = sit(client, "greedy", "greedy", "greedy", "greedy", "greedy", "person")
    act(client, link, client.get(link).json())
    assert (client.get(link).json()["waiting_for"], sitting.game["turn"]) == ([5], 1)
    sitting.game["on_board"][5], sitting.game["turns_off"][5], sitting.game["drawing"][5] = 0, 2, sitting._blank(5, 0)
    sitting.game["phase"], sitting.game["turn"] = Phase.TURN, 6
    sitting.table.observe()
    assert (client.get(link).json()["waiting_for"], sitting.game["turn"]) == ([5], 9)
    played = [line["seat"] for line in sitting.record() if line["event"] in ("roll", "skip")]
    assert played[:4] == [0, 0, 1, 2]  # the first turn, two while the box is off, and the one that it is due for
    assert sitting.game["phase"] in (Phase.DOOR, Phase.PUSH)
    assert [line["event"] for line in sitting.record()].count("roll") <= 4


def test_the_eyes_read_a_drawing_where_it_was_drawn(client):
    (link,), sitting = sit(client, "person", "greedy", "greedy")
    number = client.get(link).json()["to_draw"][0]["number"]
    view = client.post(link + "/drawing", json={"number": number, "strokes": [[[10, 100, 50], [10, 10, 100]]]}).json()
    card = sitting.table.beliefs.drawings[0, number]
    assert number not in [entry["number"] for entry in view["to_draw"]]
    assert card["views"][1] != card["views"][8]
    assert len(set(sitting.sketches[number].pictures[1:])) == 1  # three blank quadrants


def test_a_stale_repeated_illegal_or_foreign_move_changes_nothing(client):
    (first, second), sitting = sit(client, "person", "person", "greedy", "greedy")
    move = {"version": client.get(first).json()["version"], "action": 0}
    assert client.post(first + "/move", json=move).status_code == 200
    before, now = sitting.table.games.tobytes(), move["version"] + 1
    for link, path, body, reason in [
        (first, "/move", move, "made already"),
        (first, "/move", {"version": now, "action": 0}, "do not allow"),
        (first, "/move", {"version": now, "action": 10**30}, "do not allow"),
        (first, "/move", {"version": now}, "no die"),
        (first, "/move", {"version": now, "action": "1"}, "integer"),
        (second, "/move", {"version": now, "action": 1}, "not your move"),
        (second, "/drawing", {"number": min(sitting.sketches), "strokes": HOUSE}, "no such word"),
        (first, "/drawing", {"number": min(sitting.sketches) + 1, "strokes": []}, "Draw something"),
        ("/api/seat/guess", "/move", move, "opens no game"),
    ]:
        assert reason in client.post(link + path, json=body).json()["error"]
    assert sitting.table.games.tobytes() == before
    assert client.get(first + "/hint").json()["action"] in range(1, 6)


def test_other_sites_large_requests_unlisted_agents_and_too_many_games_are_refused(client, monkeypatch):
    game = {"seats": ["person", "greedy", "greedy"]}
    assert client.get("/", headers={"Host": "evil.example"}).status_code == 400
    assert client.post("/api/games", json=game, headers={"Origin": "http://evil.example"}).status_code == 403
    assert (
        client.post("/api/games", content=json.dumps(game), headers={"Content-Type": "text/plain"}).status_code == 415
    )
    assert client.post("/api/games", json=game | {"more": "x" * 200_000}).status_code == 413
    assert client.post("/api/games", json={"seats": ["person", "os:getcwd", "greedy"]}).status_code == 400
    assert client.get("/static/..%2Fserver.py").status_code == 404
    monkeypatch.setattr(server, "MAX_GAMES", 1)
    assert [client.post("/api/games", json=game, headers={"Origin": HOME}).status_code for _ in range(2)] == [200, 429]


def test_a_study_opens_doors_one_at_a_time_and_reports_people_over_the_eyes(materials, tmp_path, pixo):
    client, shown = TestClient(create_app(materials, tmp_path / "play", StudyPlan(3, 0)), base_url=HOME), []
    for knows in (True, False):
        link = "/api" + client.post("/api/studies", json={}).json()["link"]
        study, _ = client.app.state.links.find(link.split("/")[-1], server.Study)
        while not (view := client.get(link).json())["over"]:
            shown.append(view["pictures"])
            word = materials.deck.words[materials.deck.word[study.drawings[view["trial"]]]]
            answer = {"version": view["version"], "word": word if knows else None}
            assert [client.post(link + "/answer", json=answer).status_code for _ in range(2)] == [200, 409]
    assert shown[:12] == shown[12:]
    assert [sum(map(bool, pictures)) for pictures in shown[:12]] == [1, 2, 3, 4] * 3
    assert "people name 50.0%" in pixo("report", "play")
