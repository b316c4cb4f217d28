"""Restarts, full disks, and agents that are slow or broken."""

import copy
import json
import shutil
import threading

import numpy as np
import pytest

from pixo_ai import Agent
from pixo_ai.drawings.source import Source
from pixo_ai.play.merging import merge_people
from pixo_ai.play.table.materials import BoardMaterials
from pixo_ai.tasks.board.agents.loading import load_player
from tests.helpers import HOUSE
from tests.play.players import act, fill_disk, look, play_until, sit, sitting_of

pytestmark = pytest.mark.usefixtures("one_deal")


class Counting(Agent):
    """Its choice depends on how many it has made, so it plays otherwise if a restart wipes its memory."""

    decisions = 0

    def act(self, decisions):
        legal, self.decisions = np.flatnonzero(decisions.mask[0]), self.decisions + 1
        return legal[[self.decisions % len(legal)]]


class Slow(Counting):
    is_thinking, may_go_on = threading.Event(), threading.Event()

    def act(self, decisions):
        self.is_thinking.set()
        assert self.may_go_on.wait(60)
        return super().act(decisions)


class Broken(Agent):
    def act(self, decisions):
        raise RuntimeError("out of ideas")


@pytest.fixture
def seating(materials, monkeypatch):
    """Offer one of the agents above, under the name `own`."""

    def offer(agent):
        monkeypatch.setitem(load_player.__self__.built_in, "own", agent)
        offering = copy.copy(materials)
        offering.agents = [*materials.agents, "own"]
        return offering

    return offer


@pytest.mark.parametrize("agents", [["own", "greedy", "oracle"], ["oracle"] * 5])
def test_a_game_goes_on_from_its_record_as_if_the_server_had_never_stopped(start, seating, agents):
    materials = seating(Counting)
    client, unbroken = start(materials=materials), start(materials=materials)
    (link,), _ = sit(client, "person", *agents)
    (twin_link,), twin = sit(unbroken, "person", *agents)
    restarted = set()
    while not twin.is_over:
        view = look(client, link)
        # Once for each kind of moment, since reading a game again takes a while.
        if (moment := (view["phase"], view["scene"]["turn"] > 0, bool(view["waiting_for"]))) not in restarted:
            restarted.add(moment)
            client = start(materials=materials)
            assert look(client, link) == view
        assert view == look(unbroken, twin_link)
        act(client, link, view)
        act(unbroken, twin_link, view)
    assert len(restarted) >= 5
    client = start(materials=materials)
    assert look(client, link)["phase"] == "over"
    assert client.get(link + "/ending").json() == unbroken.get(twin_link + "/ending").json()


def test_a_game_that_cannot_go_on_says_why_and_is_left_as_it_is(start, seating):
    (link,), sitting = sit(start(materials=(materials := seating(Counting))), "person", "own", "greedy")
    play_until(sitting, lambda view: view["scene"]["turn"] > 3)
    saved, other_words = sitting.record_path.read_text(), BoardMaterials(Source("doodles", ("sun", "star")), "weak")
    other_words.agents.append("own")
    assert "--agent" in start().get(link).json()["error"]
    assert "--data and --eyes" in start(materials=other_words).get(link).json()["error"]
    assert sitting.record_path.read_text() == saved
    lines = saved.splitlines()
    for damaged in (lines[:-2], [json.dumps(json.loads(lines[0]) | {"moves": [[39]]}), *lines[1:]]):
        sitting.record_path.write_text("\n".join(damaged))
        error = start(materials=materials).get(link).json()["error"]
        assert "damaged" in error
        assert str(sitting.game["seed"]) not in error


def test_an_idle_game_makes_room_and_its_link_still_opens_it(client, monkeypatch):
    monkeypatch.setattr("pixo_ai.play.table.games.MAX_GAMES", 1)
    monkeypatch.setattr("pixo_ai.play.table.games.IDLE_SECONDS", -1)
    (link,), sitting = sit(client, "person", "greedy", "greedy")
    view = play_until(sitting, lambda view: view["phase"] == "road")
    sit(client, "person", "greedy", "greedy")
    assert look(client, link) == view
    assert sitting_of(client, link) is not sitting


def test_a_drawing_that_cannot_be_saved_is_not_played(client, monkeypatch):
    (link,), sitting = sit(client, "person", "greedy", "greedy")
    view = play_until(sitting, lambda view: view["waiting_for"])
    drawn = {"number": view["to_draw"][0]["number"], "strokes": HOUSE}
    with monkeypatch.context() as full:
        fill_disk(full, "write_atomically")
        assert client.post(link + "/drawing", json=drawn).status_code == 507
        assert look(client, link) == view
    assert client.post(link + "/drawing", json=drawn).status_code == 200


def test_a_move_is_shown_only_once_it_is_saved(client, start, monkeypatch):
    (link,), _ = sit(client, "person", "greedy", "greedy")
    view = look(client, link)
    with monkeypatch.context() as full:
        fill_disk(full, "write_record")
        assert (act(client, link, view).status_code, client.get(link).status_code) == (507, 507)
    assert look(client, link) == look(start(), link) != view


def test_a_slow_agent_holds_up_nothing_but_its_own_move(start, seating):
    with start(materials=seating(Slow)) as client:  # one event loop, as in a real server
        (link,), sitting = sit(client, "own", "person", "greedy")
        try:
            view = client.get(link, params={"wait": 0}).json()
            assert Slow.is_thinking.wait(60)
            drawn = {"number": view["to_draw"][0]["number"], "strokes": HOUSE}
            assert client.post(link + "/drawing", json=drawn, params={"wait": 0}).json()["scene"]["seat"] == 0
            (other,), _ = sit(client, "greedy", "person", "greedy")
            assert look(client, other)["choices"]
            assert not sitting.moves
        finally:
            Slow.may_go_on.set()
        assert look(client, link)["choices"]


def test_a_broken_agent_is_named_without_the_seed_and_its_game_goes_on_once_it_is_mended(start, seating, caplog):
    (link,), sitting = sit(client := start(materials=seating(Broken)), "own", "person", "greedy")
    error = look(client, link)["error"]
    assert "The agent own has failed" in error
    assert str(sitting.game["seed"]) not in error
    assert "out of ideas" in caplog.text
    assert look(start(materials=seating(Counting)), link)["choices"]


def test_a_backup_from_the_middle_of_a_game_is_not_another_game(client, tmp_path):
    _, sitting = sit(client, "person", "greedy", "greedy")
    shutil.copytree(tmp_path / "play/games", tmp_path / "backup")
    play_until(sitting, lambda view: view["scene"]["turn"] > 6)
    alone, both = (merge_people(sorted(folder.rglob("*.jsonl"))).results for folder in (tmp_path / "play", tmp_path))
    assert both["players"] == alone["players"]
