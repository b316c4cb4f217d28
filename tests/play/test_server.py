import json

import pytest

from pixo_ai import read_drawings
from pixo_ai.tasks.board.game.checking import check_record, read_record
from pixo_ai.tasks.board.game.state import Phase
from tests.helpers import HOUSE
from tests.play.players import act, look, play_until, sit, word_in

pytestmark = pytest.mark.usefixtures("one_deal")
HOME = "http://127.0.0.1:8345"


@pytest.mark.parametrize("agents", [["greedy"], ["oracle", "pretrained"], ["tactician"] * 4])
def test_two_people_play_a_game_that_is_saved_and_shows_them_nothing_hidden(client, tmp_path, pixo, agents):
    links, sitting = sit(client, "person", "person", *agents)
    while not sitting.is_over:
        for seat, link in enumerate(links):
            view, game = look(client, link), sitting.game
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
    act(client, link, look(client, link))
    assert (look(client, link)["waiting_for"], sitting.game["turn"]) == ([5], 1)
    sitting.game["on_board"][5], sitting.game["turns_off"][5], sitting.game["drawing"][5] = 0, 2, sitting._blank(5, 0)
    sitting.game["phase"], sitting.game["turn"] = Phase.TURN, 6
    sitting.table.observe()
    assert (look(client, link)["waiting_for"], sitting.game["turn"]) == ([5], 9)
    played = [line["seat"] for line in sitting.record() if line["event"] in ("roll", "skip")]
    assert played[:4] == [0, 0, 1, 2]  # the first turn, two while the box is off, and the one that it is due for
    assert sitting.game["phase"] in (Phase.DOOR, Phase.PUSH)
    assert [line["event"] for line in sitting.record()].count("roll") <= 4


def test_the_eyes_read_a_drawing_where_it_was_drawn(client):
    (link,), sitting = sit(client, "person", "greedy", "greedy")
    number = look(client, link)["to_draw"][0]["number"]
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
    monkeypatch.setattr("pixo_ai.play.table.games.MAX_GAMES", 1)
    assert [client.post("/api/games", json=game, headers={"Origin": HOME}).status_code for _ in range(2)] == [200, 429]


def test_a_guess_comes_back_with_its_answer_and_its_points(client):
    (link,), sitting = sit(client, "person", "random", "random")
    view = play_until(sitting, lambda view: view["phase"] == "guess" and view["choices"])
    box, action = view["choices"][0]["box"], view["choices"][0]["action"]
    word, closed = word_in(sitting, box), 4 - view["scene"]["boxes"][box]["open_doors"].bit_count()
    pictures = sitting.pictures(sitting.game["drawing"][box])
    move = {"version": view["version"], "action": action, "word": f"A {word}s"}
    outcomes = client.post(link + "/move", json=move).json()["outcomes"]
    (own,) = [outcome for outcome in outcomes if outcome["seat"] == 0]
    assert (own["box"], own["word"], own["correct"], own["pictures"]) == (box, word, True, pictures)
    assert (own["points"], own["drawer_points"]) == (closed, 2)


def test_a_view_that_has_been_seen_is_not_sent_again(client):
    (link,), _ = sit(client, "person", "greedy", "greedy")
    view = look(client, link)
    assert client.get(link, params={"seen": view["stamp"]}).json() == {"stamp": view["stamp"]}
    client.post(link + "/drawing", json={"number": view["to_draw"][0]["number"], "strokes": HOUSE})
    assert len(client.get(link, params={"seen": view["stamp"]}).json()["to_draw"]) == len(view["to_draw"]) - 1


def test_scripts_have_their_media_type_whatever_the_machine_guesses(client, monkeypatch):
    monkeypatch.setattr("starlette.responses.guess_type", lambda *path: ("text/plain", None))
    for name, kind in [("table.js", "text/javascript"), ("board.js", "text/javascript"), ("play.css", "text/css")]:
        assert client.get(f"/static/{name}").headers["content-type"] == f"{kind}; charset=utf-8"
    assert client.get("/").headers["content-type"] == "text/html; charset=utf-8"


def test_a_link_that_opens_nothing_says_why(client):
    (link,), _ = sit(client, "person", "greedy", "greedy")
    assert "a part is missing" in client.get(link[:-3]).json()["error"]
    assert "mistyped" in client.get("/api/seat/" + "x" * 32).json()["error"]
    page = client.get("/study/abc", headers={"Accept": "text/html"})
    assert (page.status_code, 'href="/"' in page.text, "no such page" in page.text) == (404, True, True)
