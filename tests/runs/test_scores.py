"""`pixo score`, on our suites and on small ones of a user's."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.harness import evaluator
from pixo_ai.runs.compose import compose_config
from pixo_ai.runs.scoring import read_references
from pixo_ai.runs.suites import Suite
from scripts.suite_scores import BUILT_IN, PAGES, with_leaderboards

SMALL = {
    "name": "small",
    "task": "board",
    "games": 24,
    "settings": {"eyes": "sharp", "sector_length": 3, "shortcut_from": 0, "shortcut_to": 2},
    "scenarios": {
        "three": {"players": 3, "field": "shy"},
        "free": {"field": [["greedy", "random", "shy"]], "door_choice": "free", "memory": "none", "games": 32},
    },
    "parts": {"shy": {"_target_": "threshold", "least_confidence": 0.3}},
}
TWO_PATTERNS = {
    "name": "two",
    "task": "reveal",
    "games": 50,
    "specialists": ["pattern", "eyes"],
    "settings": {"curve": []},
    "scenarios": {pattern: {"pattern": pattern} for pattern in ("quadrants", "strokes")},
}
OURS = sorted(path.stem for path in shipped("configs/suite").glob("*.yaml"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(suite):
    Path("mine/suite").mkdir(parents=True, exist_ok=True)
    Path("mine/suite/own.yaml").write_text(yaml.safe_dump(suite, sort_keys=False))
    return {"suite": "own", "config_dir": "mine"}


def by_agent(run, table="scores"):
    return {row["agent"]: row for row in run.reporter.tables()[table]}


def reference(suite, agent):
    return next(row for row in read_references()[suite]["scores"] if row["agent"] == agent)


def test_a_score_is_the_mean_of_what_compare_finds_in_each_scenario():
    run = pixo_ai.score(["greedy", "oracle"], **written(SMALL), split="play_val")
    wins = []
    for scenario in SMALL["scenarios"].values():
        keywords = {"games": 24} | SMALL["settings"] | scenario
        (match,) = pixo_ai.compare("greedy", parts=SMALL["parts"], split="play_val", **keywords).results()["matches"]
        wins.append(match["win_rate"] * match["players"])
    scores = run.table("scores")
    assert list(scores)[:5] == ["agent", "suite", "score", "low", "high"]
    assert scores[["agent", "suite", "episodes"]].values.tolist() == [
        [one, "small-val", 56] for one in ("oracle", "greedy")
    ]
    assert scores.score[1] == pytest.approx(np.mean(wins))
    assert run.table("scenarios").query("agent == 'greedy'").score.tolist() == pytest.approx(wins)
    assert run.table("differences").difference[0] == pytest.approx(scores.score[0] - scores.score[1])
    assert repr(run).startswith("greedy scores")  # a privileged agent neither leads nor has a rank
    assert [row["rank"] for row in by_agent(run, "leaderboard").values()] == [None, 1]
    assert all(run.figure(name).axes for name in ("leaderboard", "scenario_scores"))


def knows_only_40_actions(observation, mask):
    return (mask * np.arange(1, 41)).argmax()


def test_an_agent_that_cannot_play_a_scenario_gets_no_total_and_is_told_why():
    agents = [knows_only_40_actions, "greedy@memory=full", "greedy@weak", "greedy@observe=pixels", "greedy@no_memory"]
    run = pixo_ai.score(agents, **written(SMALL))
    scores = by_agent(run)
    assert [name for name, row in scores.items() if row["score"] is not None] == ["greedy@no_memory"]
    assert scores["greedy@no_memory"]["seat"] == "memory=none"
    for agent, reason in {
        "knows_only_40_actions": "cannot play free: the agent knows_only_40_actions raised ValueError",
        "greedy@memory=full": "cannot play free: it asks for memory=full, and the suite gives every agent memory=none",
        "greedy@weak": "cannot play three, nor 1 more of the 2 scenarios: it asks for eyes=weak",
        "greedy@observe=pixels": "pixo fetch",
    }.items():
        assert reason in scores[agent]["reason"]
        assert scores[agent]["reason"] in repr(run)
    assert run.table("scenarios").query("agent == 'knows_only_40_actions'").score.isna().tolist() == [False, True]
    assert "differences" not in run.tables


def test_a_users_names_do_not_replace_the_suites_opponents():
    usual = pixo_ai.score("random", **written(SMALL)).results["scores"][0]["score"]
    run = pixo_ai.score({"greedy": "random", "b": "shy"}, **written(SMALL), parts={"shy": {"_target_": "random"}})
    assert [row["score"] for row in run.results["scores"]] == [usual, usual]


def test_a_stopped_run_goes_on_from_its_pieces_and_merges_into_a_report(pixo, monkeypatch):
    written(SMALL)
    command = ("score", "--config-dir", "mine", "suite=own", "agents=[greedy,greedy@memory=full]")
    whole = pixo(*command, "out=whole")
    honest, played = evaluator.play_piece, []

    def stopping(work):
        played.append(work)
        if len(played) == 2:
            raise KeyboardInterrupt
        return honest(work)

    monkeypatch.setattr(evaluator, "play_piece", stopping)
    with pytest.raises(SystemExit):
        pixo(*command, "out=stopped")
    shutil.rmtree("mine")
    assert pixo("score", "resume=stopped") == whole.replace("whole", "stopped")
    assert len(played) == 3 + 1
    assert "The highest score on small" in pixo("report", "whole", "stopped")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scenario": {}}, "Did you mean 'scenarios'"),
        ({"scenarios": None}, "needs scenarios"),
        ({"scenarios": ["three"]}, "suite.scenarios should be a valid dictionary"),
        ({"games": 0}, "suite.games should be greater"),
        ({"scenarios": {"a": {"player": 3}}}, "scenario a of small, unknown setting 'player'"),
        ({"scenarios": {"a": {"players": 3}}}, "no opponents"),
        ({"scenarios": {"a": {"field": "gredy"}}}, "Did you mean 'greedy'"),
        ({"pins": {"always": {"the policy": "0123"}}}, "pins the policy, and others are in play"),
        ({"pins": {"play_val": {}}}, "played on play_val, and not on play_test"),
        ({"name": "board-v1"}, "board-v1 is frozen"),
    ],
)
def test_a_wrong_suite_is_refused_before_a_folder_is_made(change, message):
    with pytest.raises(PixoError, match=message):
        pixo_ai.score("random", **written(SMALL | change))
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("agents", "message"),
    [("gredy", "Did you mean 'greedy'"), ([], "no agent"), ([[]], "must list the seeds"), ("mine", "no finished")],
)
def test_a_wrong_agent_is_refused(agents, message):
    with pytest.raises(PixoError, match=message):
        pixo_ai.score(agents, **written(SMALL))


def test_the_agents_of_an_inner_list_are_the_seeds_of_a_method():
    run = pixo_ai.score({"both": ["fixed", "random"]}, **written(TWO_PATTERNS))
    (row,) = run.results["scores"]
    seeds = run.table("seeds").score
    assert (row["seeds"], row["score"]) == (2, pytest.approx(seeds.mean()))
    assert row["low"] < seeds.min() < seeds.max() < row["high"]


@pytest.mark.slow
def test_trainings_that_differ_in_their_seed_and_pattern_are_one_method(pixo):
    brief = ("task=reveal", "steps=2000", "baselines=[]", "games=20", "curve=[]")
    pixo("train", "-m", *brief, "pattern=quadrants,strokes", "seed=1,2", "out=sweep")
    pixo("train", *brief, "seed=3", "cost=0.2", "out=other")
    suite = written(TWO_PATTERNS)
    run = pixo_ai.score(["sweep", "other"], **suite)
    scores = by_agent(run)
    assert (scores["sweep"]["seeds"], scores["sweep"]["reason"]) == (2, None)
    assert "cannot play strokes: other learned pattern=quadrants" in scores["other"]["reason"]
    assert run.table("seeds").policy.tolist() == ["sweep/0 + sweep/2", "sweep/1 + sweep/3"]
    returns = [
        pixo_ai.compare(f"sweep/{job}", task="reveal", pattern=pattern, games=50, curve=[]).scores()[0]["mean_return"]
        for job, pattern in enumerate(["quadrants"] * 2 + ["strokes"] * 2)
    ]
    assert scores["sweep"]["score"] == pytest.approx(np.mean(returns))
    (listed,) = pixo_ai.score([pixo_ai.load_run(f"sweep/{job}") for job in range(4)], **suite).results["scores"]
    assert listed == scores["sweep"] | {"agent": "sweep/0 and 3 more"}
    with pytest.raises(PixoError, match="not seeds of one method: they differ in cost"):
        pixo_ai.score([["sweep/0", "other"]], **suite)


@pytest.mark.slow
def test_a_task_of_ones_own_has_suites_and_workers_change_nothing(monkeypatch):
    monkeypatch.syspath_prepend(shipped("examples"))
    own = {"name": "ships", "task": "battleships:Battleships", "games": 20, "scenarios": {"usual": {}}}
    assert pixo_ai.score("random", **written(own)).results["scores"][0]["episodes"] == 20
    agents = {"greedy": "greedy", "fails": lambda observation, mask: 63 * (len(mask) > 40) or mask.argmax()}
    alone, shared = (pixo_ai.score(agents, **written(SMALL), workers=workers).results for workers in (1, 2))
    assert alone == shared


@pytest.mark.parametrize("name", OURS)
def test_our_suites_are_those_that_the_reference_scores_were_made_on(name):
    suite = Suite.of(compose_config("score", [f"suite={name}"])["suite"])
    assert suite.name_on(suite.split) == name
    known = read_references()[name]
    assert known["hash"] == suite.hash
    assert reference(name, suite.baseline)["score"]
    if not name.endswith("-val"):
        assert {row["agent"] for row in known["scores"]} >= set(BUILT_IN[suite.task])


def test_no_preset_trains_against_the_held_out_opponents():
    held_out = compose_config("score", [])["suite"]["parts"]
    presets = [path for path in shipped("configs").rglob("*.yaml") if path.parent.name != "suite"]
    assert not [(path, name) for path in presets for name in held_out if re.search(rf"\b{name}\b", path.read_text())]


def test_the_leaderboards_of_the_docs_are_the_reference_scores():
    texts = [page.read_text(encoding="utf-8") for page in PAGES]
    assert "| `tactician` |" in texts[-1]
    assert list(map(with_leaderboards, texts)) == texts


def test_the_first_games_of_board_v1_have_not_moved():
    """If this fails, an opponent or a rule has changed. Keep the old one for this suite, and make a board-v2."""
    run = pixo_ai.score("tactician", games=48)
    wins = [round(row["score"] * 48 / int(row["scenario"][-1])) for row in run.results["scenarios"]]
    assert wins == [18, 18, 7, 9, 22, 8, 14, 8, 9, 25, 10, 5]
    assert "not the games of board-v1 itself" in run.results["caveats"][-1]
    assert "The baseline to cite" in repr(run)
    rows = [row for row in run.reporter.tables()["leaderboard"] if row["agent"] == "tactician"]
    assert {row["source"]: bool(row["rank"]) for row in rows} == {"reference": True, "this run": False}


@pytest.mark.parametrize(
    ("suite", "agent"),
    [
        ("reveal-v1", "stopping"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in [("reveal-v1-val", "pretrained"), ("board-v1", "champion"), ("board-v1-val", "tactician")]
        ),
    ],
)
def test_the_reference_scores_have_not_moved(suite, agent):
    run = pixo_ai.score(agent, suite)
    known = reference(suite, agent)
    slack = 1e-5 if agent == "stopping" else 3e-3  # a network's sums, and so a rare move, differ between processors
    assert run.table("scenarios").score.tolist() == pytest.approx(known["scenarios"], abs=slack)
    for key in ("score", "low", "high"):
        assert run.results["scores"][0][key] == pytest.approx(known[key], abs=slack)
    if agent == "stopping":
        assert run.table("leaderboard").query("agent == 'stopping'").source.tolist() == ["this run"]
