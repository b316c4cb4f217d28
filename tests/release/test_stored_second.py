"""Each kind of thing that 2fad562 was the first to store opens, reports and goes on."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import pixo_ai
from tests.release.checks import assert_plays_as_it_did, results, rows, wins
from tests.release.pins import SECOND as RELEASE
from tests.release.pins import client_of, pinned, stored_by, take_a_turn
from tests.release.policies import DRAWN, POLICIES, REVEAL_POLICIES, as_released, episodes

pytestmark = pytest.mark.usefixtures("stored")
slow = pytest.mark.slow
FINISHED = sorted(path.parent.name for path in stored_by(RELEASE).glob("*/results.json"))
LEFT_OFF = pinned(RELEASE, "browser")


def returns(found):
    return [(row["agent"], row["cost"], row["mean_return"], row["low"]) for row in found["returns"]]


@pytest.mark.parametrize("name", POLICIES[RELEASE])
def test_a_policy_plays_as_it_did(name):
    assert_plays_as_it_did(RELEASE, name)


@pytest.mark.parametrize("name", REVEAL_POLICIES)
def test_an_agent_uncovers_what_it_did(name):
    is_same = np.equal(episodes(**REVEAL_POLICIES[name]), pinned(RELEASE, "episodes")[name])
    assert is_same.mean() >= 0.98  # another processor may round a near tie the other way


@pytest.mark.parametrize("hand", ["learned", "hand"])
def test_a_hand_draws_what_it_did(hand):
    now = pixo_ai.load_hand(as_released(hand)).draw(DRAWN, np.random.default_rng(0))
    assert sum(new == old for new, old in zip(now, pinned(RELEASE, "drawn")[hand], strict=True)) >= len(DRAWN) - 1


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_run_opens_with_all_its_tables(name):
    run, then = pixo_ai.load_run(name), results(name)
    assert run.results.keys() >= then.keys() - {"format"}
    assert name in repr(run)
    for table in run.tables:
        assert len(run.table(table))
        assert "tabular" in run.latex(table)


@slow
@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_run_draws_all_its_figures(name):
    run = pixo_ai.load_run(name)
    assert run.figures
    assert all(run.figure(figure).axes for figure in run.figures)


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("one_drawing", "value_loss"),
        ("own_network", "value_loss"),
        pytest.param("dqn", "td_loss", marks=slow),
        pytest.param("hand", "loss", marks=slow),
        pytest.param("grid_eyes", "loss", marks=slow),
    ],
)
def test_a_stopped_training_ends_as_the_unbroken_one_did(pixo, name, figure):
    assert len(rows(f"stopped_{name}/metrics.csv")) == 1
    if version("torch") != json.loads(Path(name, "manifest.json").read_text())["versions"]["torch"]:
        pytest.skip("another version of torch draws other random numbers")
    pixo("train", f"resume=stopped_{name}")
    then, now = rows(f"{name}/metrics.csv"), rows(f"stopped_{name}/metrics.csv")
    assert len(then) > 2
    assert [row["step"] for row in now] == [row["step"] for row in then]
    assert [float(row[figure]) for row in now] == pytest.approx([float(row[figure]) for row in then], rel=0.02)
    assert results(name).keys() <= results(f"stopped_{name}").keys()


def test_a_stopped_tournament_ends_as_the_unbroken_one_did(pixo):
    pixo("compare", "resume=stopped_tournament")
    then, now = results("tournament"), results("stopped_tournament")
    assert wins(now) == wins(then)
    assert now["held_out"] == [pytest.approx(row, abs=1e-9) for row in then["held_out"]]  # scipy's last digits vary


def test_a_stopped_comparison_ends_as_the_unbroken_one_did(pixo):
    pixo("compare", "resume=stopped_comparison")
    assert returns(results("stopped_comparison")) == returns(results("comparison"))


@slow
def test_eyes_for_a_grid_see_as_they_did():
    now = pixo_ai.reveal(eyes="grid_eyes", pattern="grid3", data="doodles", split="play_val", out="again")
    then = results("grid_eyes")["uncovered"]
    assert list(now.table("uncovered")["top1"]) == pytest.approx([row["top1"] for row in then], abs=0.02)


def test_every_run_and_study_is_in_a_merged_report(pixo):
    pixo("report", *FINISHED, "studies", "--out", "merged")
    merged, page = results("merged"), Path("merged/report.html").read_text()
    assert all(f"<td>{name}</td>" in page for name in FINISHED)
    for key in ("turnout", "reveal_turnout"):
        assert [(row["began"], row["finished"]) for row in merged[key]] == [(2, 1)]


@pytest.mark.parametrize("study", ["study", "study_of_one_drawing"])
def test_a_participant_goes_on_where_they_were(study):
    client, link, then = client_of(study), LEFT_OFF[study]["link"], LEFT_OFF[study]["view"]
    assert then.items() <= client.get(link).json().items()
    after = client.post(f"{link}/answer", json={"version": then["version"], "word": "sun"}).json()
    assert after["version"] == then["version"] + 1


@slow
def test_a_game_on_generated_drawings_goes_on_where_it_was():
    client, link, then = client_of("game"), LEFT_OFF["game"]["link"], LEFT_OFF["game"]["view"]
    assert then.items() <= client.get(link).json().items()
    assert take_a_turn(client, link)["version"] > then["version"]
