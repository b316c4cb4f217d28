"""Nothing of a hidden drawing or word reaches a page before its box is guessed or discarded."""

import re

import numpy as np
import pytest

from pixo_ai.play.studies.study import StudyPlan
from tests.play.players import act, look, pictures_in, public_pictures, sit

pytestmark = pytest.mark.usefixtures("one_deal")


def test_a_view_is_the_same_whatever_the_closed_doors_hide(client):
    """Each hidden word and drawing is swapped for another at every move, and the view must not tell."""
    (link,), sitting = sit(client, "person", "greedy", "random", "tactician")
    kinds, swaps = set(), 0
    while not sitting.is_over:
        view, game = look(client, link), sitting.game
        assert pictures_in(view) <= public_pictures(sitting, 0)
        kinds |= {(outcome["seat"] is None, outcome["correct"]) for outcome in view["outcomes"]}
        games, logs = sitting.table.games.copy(), sitting.table.logs.copy()
        lines = sitting.record()[1:]
        for box in np.flatnonzero((game["drawer"] != 0) & (game["road_door"] >= 0) & (not sitting.is_over)):
            fill = max(place for place, line in enumerate(lines) if line["event"] == "fill" and line["box"] == box)
            if game["open_doors"][box]:
                game["word"][box] = (game["word"][box] + 1) % len(sitting.table.setup.words)
                continue
            other = (game["drawing"][box] + 40) % len(sitting.materials.deck)
            game["word"][box], game["drawing"][box] = sitting.materials.deck.word[other], other
            sitting.table.logs[0, fill, 3:5] = game["word"][box], other
            assert sitting.record()[1:][fill]["drawing"] == sitting.materials.deck.ids[other]
            swaps += 1
        assert look(client, link) == view
        sitting.table.games[:], sitting.table.logs[:] = games, logs
        act(client, link, view)
    assert swaps > 20
    assert {(False, False), (False, True)} <= kinds


def test_the_drawings_and_the_replay_open_only_once_the_game_is_over(client):
    (link,), sitting = sit(client, "person", "oracle", "greedy")
    replay = link.removeprefix("/api") + "/replay"
    while not sitting.is_over:
        assert (client.get(link + "/ending").status_code, client.get(replay).status_code) == (409, 409)
        act(client, link, look(client, link))
    ending, page = client.get(link + "/ending").json(), client.get(replay).text
    assert pictures_in(ending) <= public_pictures(sitting, 0)
    assert ending["others"]
    assert {drawing["eyes"]["whole"][0]["word"] for drawing in ending["own"]} == {"house"}
    assert pictures_in(ending["others"]) <= set(re.findall(r'data:image[^"]*', page))
    assert not [secret for secret in (str(sitting.game["seed"]), *sitting.link_hashes) if secret in page]


@pytest.mark.parametrize("study", [None, StudyPlan(2, 0, "pilot")])
def test_nothing_in_the_saved_files_opens_a_link(start, tmp_path, study):
    client = start(study)
    if study:
        link = "/api" + client.post("/api/studies", json={"code": "P17"}).json()["link"]
        client.post(link + "/answer", json={"version": 0, "word": "sun"}).raise_for_status()
    else:
        (link, _), _ = sit(client, "person", "person", "greedy")
    route, token = link.rsplit("/", 1)
    saved = "\n".join(f"{path}\n{path.read_text()}" for path in (tmp_path / "play").rglob("*.json*"))
    assert not [place for place in range(len(token) - 8) if token[place : place + 8] in saved]
    client, long_texts = start(study), set(re.findall(r"[\w-]{16,}", saved))
    assert any(len(text) == 64 for text in long_texts)
    assert {client.get(f"{route}/{text[:length]}").status_code for text in long_texts for length in (32, 64)} == {404}
    assert client.get(link).status_code == 200


def test_a_link_does_not_follow_from_the_seed(client):
    (first,), one = sit(client, "person", "greedy", "greedy")
    (second,), other = sit(client, "person", "greedy", "greedy")
    assert one.game["seed"] == other.game["seed"]
    assert first != second
