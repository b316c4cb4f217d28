"""Each kind of thing that e44b8ef stored opens, reports and resumes."""

import json
from pathlib import Path

import numpy as np
import pytest

import pixo_ai
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.deck import ARRAYS, Deck
from pixo_ai.eyes.library import load_deck
from tests.helpers import HOUSE
from tests.release.checks import assert_plays_as_it_did, results, rows, wins
from tests.release.pins import FIRST as RELEASE
from tests.release.pins import stored_by
from tests.release.policies import POLICIES

pytestmark = pytest.mark.usefixtures("stored")
BRIEF = ("steps=100", "games=4", "max_turns=20", "data.split=play_val", "baselines=[]", "out=new")
slow = pytest.mark.slow
STORED = stored_by(RELEASE)


@pytest.mark.parametrize("name", POLICIES[RELEASE])
def test_a_policy_plays_as_it_did(name):
    assert_plays_as_it_did(RELEASE, name)


@slow
def test_eyes_see_as_they_did(pixo):
    pixo("reveal", "data=doodles", "data.split=play_val", "eyes=eyes", "out=again")
    then, now = rows("eyes/views.csv"), rows("again/views.csv")
    assert [(row["id"], row["doors"]) for row in now] == [(row["id"], row["doors"]) for row in then]
    assert [float(row["probability"]) for row in now] == pytest.approx(
        [float(row["probability"]) for row in then], abs=0.002
    )
    assert pixo_ai.compare("greedy", games=4, data="doodles", eyes="eyes").results()["matches"][0]["games"] == 4


def test_a_deck_opens_and_is_what_its_eyes_still_make():
    then, now = Deck.load(Path("deck.safetensors")), load_deck(Source("doodles"), "play_val", "own_parts:ExactEyes")
    assert (now.words, now.ids, now.hash) == (then.words, then.ids, then.hash)
    for name in ARRAYS:
        assert np.array_equal(getattr(now, name), getattr(then, name))


def test_a_stopped_tournament_with_a_users_agent_ends_as_the_unbroken_one_did(pixo):
    pixo("compare", "resume=stopped_tournament")
    assert wins(results("stopped_tournament")) == wins(results("tournament"))
    for then, now in zip(rows("tournament/games.csv"), rows("stopped_tournament/games.csv"), strict=True):
        assert then.items() <= now.items()
    assert "own_parts:FirstLegal" in Path("stopped_tournament/report.html").read_text()


def test_a_stopped_policy_goes_on_from_its_checkpoint(pixo):
    before = rows("stopped_policy/metrics.csv")
    pixo("train", "resume=stopped_policy")
    after = rows("stopped_policy/metrics.csv")
    assert float(before[-1]["step"]) < 600 <= float(after[-1]["step"])
    assert before[0].items() <= after[0].items()
    assert results("stopped_policy")["matches"][0]["agent"] == "policy"
    assert pixo_ai.compare("stopped_policy", "greedy", games=4, max_turns=9).results()["matches"]


def test_stopped_eyes_go_on_from_their_checkpoint(pixo):
    before = rows("stopped_eyes/metrics.csv")
    pixo("train", "resume=stopped_eyes")
    after = rows("stopped_eyes/metrics.csv")
    assert [float(row["step"]) for row in after] == [1, 2, 3, 4]
    assert before[0].items() <= after[0].items()
    assert pixo_ai.load_classifier("stopped_eyes").predict([HOUSE]).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("train", "policy"),
        pytest.param("train", "recurrent", marks=slow),
        pytest.param("train", "pixels", marks=slow),
        pytest.param("train", "eyes", marks=slow),
        pytest.param("compare", "tournament", marks=slow),
        pytest.param("reveal", "reveal", marks=slow),
    ],
)
def test_a_finished_run_resumes_and_reports_again(pixo, command, name):
    pixo(command, f"resume={name}")
    then, now = results(STORED / name), results(name)
    assert then.keys() <= now.keys()
    assert Path(name, "report.html").exists()
    if name in POLICIES[RELEASE]:
        assert [row[:3] for row in wins(now)] == [row[:3] for row in wins(then)]
        assert_plays_as_it_did(RELEASE, name)
    elif name == "tournament":
        assert wins(now) == wins(then)
    else:
        assert now["masks"]["15"]["top1"] == pytest.approx(then["masks"]["15"]["top1"], abs=0.04)


def test_every_finished_run_is_in_a_merged_report(pixo):
    finished = sorted(path.parent.name for path in STORED.glob("*/results.json"))
    pixo("report", *finished, "stopped_policy", "--out", "merged")
    assert {row["run"] for row in results("merged")["matches"]} == {"policy", "recurrent", "pixels", "tournament"}
    assert all(f"<td>{name}</td>" in Path("merged/report.html").read_text() for name in finished)
    assert any("stopped_policy has not finished" in caveat for caveat in results("merged")["caveats"])


@slow
@pytest.mark.parametrize(
    "overrides",
    [
        ["ppo.start=policy"],
        ["ppo.start=recurrent", "experiment=recurrent", "opponents=[policy]"],
        ["ppo.start=pixels", "experiment=pixels", "data=doodles", "eyes=eyes"],
    ],
    ids=lambda overrides: overrides[0],
)
def test_a_policy_is_a_start_for_another(pixo, overrides):
    pixo("train", *BRIEF, *overrides)
    assert results("new")["training"]["start"] == overrides[0].removeprefix("ppo.start=")
    assert Path("new/policy.safetensors").stat().st_size < 50_000  # as narrow as its start


@slow
def test_eyes_are_a_start_for_others(pixo):
    pixo("train", "experiment=eyes", "data=doodles", "eyes=eyes", "steps=1", "data.split=play_val", "out=new")
    assert results("new")["masks"]["15"]["top1"] == pytest.approx(results("eyes")["masks"]["15"]["top1"], abs=0.2)


@pytest.mark.parametrize("folder", ["tournament", "play"])
def test_a_game_record_replays(pixo, folder):
    record = min(Path(folder, "games").iterdir())
    assert f"All {len(record.read_text().splitlines()):,} lines keep the rules" in pixo("replay", record)
    assert record.with_suffix(".html").exists()


def test_a_game_and_a_study_from_the_browser_are_reported(pixo):
    pixo("report", "play", "--out", "merged")
    answers = [json.loads(line) for path in Path("play/studies").iterdir() for line in path.read_text().splitlines()]
    whole = [answer for answer in answers if answer["doors"] == 15]
    people, eyes = results("merged")["study"][-2:]
    assert people["accuracy"] == pytest.approx(np.mean([answer["correct"] for answer in whole]))
    assert eyes["accuracy"] == pytest.approx(np.mean([answer["eyes_correct"] for answer in whole]))
    assert {row["player"] for row in results("merged")["players"]} == {"person", "greedy", "tactician"}


@slow
def test_drawings_from_the_browser_are_read_where_they_were_drawn(pixo):
    (path,) = Path("play/drawings").iterdir()
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    drawings = pixo_ai.read_drawings("play/drawings")
    assert sorted((one.key_id, one.word) for one in drawings) == sorted((one["key_id"], one["word"]) for one in lines)
    assert all(drawing.strokes == HOUSE for drawing in drawings)
    pixo("reveal", "data=folder", "data.path=play/drawings", "data.split=all", "all_words=true", "eyes=eyes", "out=a")
    assert results("a")["masks"]["15"]["n"] == len(lines)
