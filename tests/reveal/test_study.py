import base64
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import pixo_ai
from pixo_ai.drawings.source import Source
from pixo_ai.play.merging import merge_people
from pixo_ai.play.server import create_app
from pixo_ai.play.studies.reveal import RevealMaterials
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.tasks.reveal.rules import RevealRules
from tests.play.players import doodle_materials

PILOT = StudyPlan(3, 0, "pilot")


@pytest.fixture
def start(modes, tmp_path, monkeypatch):
    monkeypatch.setattr("pixo_ai.play.studies.reveal.USUAL_AGENTS", ("fixed", "oracle"))
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")

    def start(plan=PILOT, agents=(), **terms):
        mode = modes["grid3"]
        materials = RevealMaterials(Source(mode["data"]), RevealRules.of("grid3", **terms), mode["eyes"], agents)
        return TestClient(create_app(materials, tmp_path / "play", plan), base_url="http://127.0.0.1:8345")

    return start


def enrol(client):
    return "/api" + client.post("/api/studies", json={}).json()["link"]


def move(client, link, **body):
    return client.post(f"{link}/answer", json={"version": client.get(link).json()["version"], **body})


def test_people_are_scored_beside_agents_on_the_same_drawings(start, pixo, modes):
    client = start(cost=0.9)
    study = client.app.state.links.study
    deck, enrolled = study.materials.deck, [enrol(client) for _ in range(3)]
    for link, regions, knows in zip(enrolled, ([4, 0], []), (True, False), strict=False):
        for drawing in study.drawings:
            for region in regions:
                move(client, link, action=region)
            last = move(client, link, word=deck.words[deck.word[drawing]] if knows else None).json()
        assert last["scores"][0] == ["You", 80 if knows else 0]
    assert "people return 0.400" in pixo("report", "play", "--out", "report")
    results = json.loads(Path("report/results.json").read_text())
    assert [results["reveal_turnout"][0][key] for key in ("began", "finished")] == [3, 2]
    rows = {row["who"]: row for row in results["reveal_study"]}
    compared = pixo_ai.compare(["fixed", "oracle"], task="reveal", cost=0.9, games=3, curve=[], **modes["grid3"])
    assert list(compared.ids) == study.design["drawings"]
    for who, row in zip(("fixed", "oracle (privileged)"), compared.results()["returns"], strict=True):
        assert rows[who]["mean_return"] == pytest.approx(row["mean_return"])
        assert rows[who]["lead"] == pytest.approx(0.4 - row["mean_return"])
    next(Path("play").rglob("*.reveal.jsonl")).write_text('{"trial": 0}')
    assert "line 1: this is no move" in pixo("report", "play", fails=True)


def test_only_open_ink_is_sent_and_no_restart_covers_it_again(start):
    client = start(budget=2)
    link = enrol(client)
    assert move(client, link, word="sun").json() == {"error": "Uncover 2 more before you guess."}
    assert [move(client, link, action=region).status_code for region in (4, 4, 9, -1)] == [200, 409, 409, 409]
    client = start(budget=2)
    view = move(client, link, action=0).json()
    assert view.keys() == {
        "version",
        "trial",
        "trials",
        "over",
        "picture",
        "open",
        "allowed",
        "may_guess",
        "left",
        "spent",
    }
    assert (view["open"], view["allowed"], view["may_guess"]) == ([4, 0], [], True)
    picture = np.array(Image.open(io.BytesIO(base64.b64decode(view["picture"].split(",")[1]))))
    assert np.flatnonzero((picture != 128).reshape(3, 128, 3, 128).any((1, 3))).tolist() == [0, 4]
    assert move(client, link, action=1).status_code == 409
    with pytest.raises(pixo_ai.PixoError, match="differs from this one in its budget"):
        start(budget=3)


def test_the_flags_of_this_task_need_it(pixo):
    assert "Add --task reveal" in pixo("play", "--study", "--cost", "1", "--port", "0", fails=True)
    assert "Add --study" in pixo("play", "--task", "reveal", "--port", "0", fails=True)


def test_an_agent_that_joins_at_a_restart_is_reported_on_every_answer(start, tmp_path):
    link = enrol(client := start())
    move(client, link, action=4)
    move(client, link, word=None)
    shutil.copytree(tmp_path / "play", tmp_path / "backup")
    move(start(agents=["stopping"]), link, word=None)
    move(start(), link, word=None)
    merged = merge_people(sorted(tmp_path.rglob("*.jsonl")))
    results, caveats = merged.results, merged.caveats
    (row,) = [row for row in results["reveal_study"] if row["who"] == "stopping"]
    assert (row["participants"], row["drawings"]) == (1, 3)
    assert not any("has no row" in caveat for caveat in caveats)
    (first, second), files = client.app.state.links.find(link.split("/")[-1]).moves, tmp_path.rglob("*.jsonl")
    seconds = [answer["seconds"] for answer in results["reveal_answers"]]
    assert seconds == [pytest.approx(first["seconds"] + second["seconds"]), None, None]
    shutil.rmtree(tmp_path / "play/studies/pilot/agents")
    assert "stopping did not play all" in merge_people(sorted(files)).caveats[0]


def test_studies_of_both_tasks_share_a_folder_and_a_report_and_are_not_pooled(start, pixo, tmp_path):
    plan = StudyPlan(1, 0)
    doors = TestClient(create_app(doodle_materials(), tmp_path / "play", plan), base_url="http://127.0.0.1:8345")
    for client, participants in ((doors, 1), (start(plan), 2)):
        for _ in range(participants):
            move(client, enrol(client), word=None)
    pixo("report", "play", "--out", "report")
    results = json.loads(Path("report/results.json").read_text())
    turnout = [(row["began"], row["finished"]) for row in results["turnout"] + results["reveal_turnout"]]
    assert turnout == [(1, 0), (2, 2)]
    assert "With 1 doors open" in results["lead"]
    assert "people return 0.000" in results["lead"]
    assert sum("generated doodles" in caveat for caveat in results["caveats"]) == 1
    assert {path.stem for path in Path("report").glob("*.csv")} == {
        prefix + table for prefix in ("", "reveal_") for table in ("study", "turnout", "participants", "answers")
    }


def test_a_file_whose_floats_were_rewritten_as_integers_is_pooled_as_before(start, tmp_path):
    client = start(cost=1.0)
    for _ in range(2):
        move(client, enrol(client), word=None)
    first, second = tmp_path.rglob("*.jsonl")
    first.write_text(first.read_text().replace('"cost": 1.0', '"cost": 1').replace('"opened": 0.0', '"opened": 0'))
    assert [row["began"] for row in merge_people([first, second]).results["reveal_turnout"]] == [2]


@pytest.mark.parametrize("trials", [[], [{"fixed": {"correct": True, "opened": 2}}] * 3, None])
def test_a_damaged_file_of_agents_is_named(start, pixo, trials):
    enrol(start())
    (path,) = Path("play").rglob("agents/*.json")
    path.write_text(json.dumps({"format": 1, "trials": trials}))
    assert f"{path.name} is damaged" in pixo("report", "play", fails=True)


def test_no_agent_is_drawn_as_people_are(start, tmp_path):
    move(client := start(), enrol(client), word=None)
    (path,) = tmp_path.rglob("*.jsonl")
    guess = json.loads(path.read_text())
    guess["agents"] |= {f"agent {number}": guess["agents"]["fixed"] for number in range(8)}
    path.write_text(json.dumps(guess))
    (figure,) = merge_people([path]).sections[0].figures
    points = [bars.lines[0] for bars in figure.axes[0].containers]
    assert len({(one.get_marker(), one.get_color(), one.get_fillstyle()) for one in points}) == len(points) == 12


def test_the_points_are_told_beside_ones_own_instructions(start):
    lobby = start(StudyPlan(3, 0, instructions="Hurry."), cost=0.4).get("/api/lobby").json()
    assert lobby["instructions"] == "Hurry."
    assert "earns 100 points" in lobby["terms"]
    assert "costs 40 points" in lobby["terms"]
