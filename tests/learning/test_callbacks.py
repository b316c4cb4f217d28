"""Callbacks, early stopping, snapshots, and a stopped run as an agent, for every algorithm."""

from pathlib import Path

import pytest

import pixo_ai
from examples.battleships import Battleships
from pixo_ai import PixoError
from pixo_ai.reports.pages import Report

BRIEF = {"games": 4, "baselines": [], "split": "play_val", "checkpoint_seconds": 0}
METHODS = {
    "lookahead": {"steps": 600, "experiment": "lookahead", "max_turns": 20, "ppo": {"width": 8, "games": 4}},
    "ppo": {"steps": 512, "task": "reveal", "curve": [], "ppo": {"games": 4, "width": 8}},
    "dqn": {"steps": 512, "task": Battleships, "experiment": "dqn", "dqn": {"games": 16, "width": 8, "capacity": 99}},
}


@pytest.fixture(params=["ppo", *(pytest.param(name, marks=pytest.mark.slow) for name in ("lookahead", "dqn"))])
def method(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")
    monkeypatch.setattr("pixo_ai.runs.job.page_of", lambda reporter: Report("", "", []))
    return BRIEF | METHODS[request.param]


def compared(agents, method, **settings):
    shared = {key: method[key] for key in ("task", "curve", "max_turns") if key in method}
    return pixo_ai.compare(agents, games=4, **shared, **settings)


def hashes_of(agents, method):
    out = f"compared{len(list(Path().iterdir()))}"
    compared(agents, method, out=out)
    return [value for key, value in pixo_ai.load_run(out).manifest["hashes"].items() if key.startswith("policy")]


def test_callbacks_get_each_row_and_snapshots_are_agents_and_neither_changes_the_policy(method):
    rows = []
    plain, run = pixo_ai.train(**method), pixo_ai.train(callbacks=[rows.append], snapshots=2, **method)
    assert [row["step"] for row in rows] == run.table("metrics")["step"].tolist()
    assert rows[0].keys() == set(run.table("metrics"))
    assert [int(path.stem) >= method["steps"] * share for path, share in zip(run.snapshots, (0.5, 1), strict=True)] == [
        True
    ] * 2
    half, last, final, unwatched = hashes_of([*run.snapshots, run, plain], method)
    assert half != last == final == unwatched
    assert plain.snapshots == []


def test_a_callback_ends_a_training_for_good(method):
    def enough(figures):
        return figures["step"] > 200

    run = pixo_ai.train(callbacks=enough, snapshots=1, out="a", **method)
    steps = run.table("metrics")["step"].tolist()
    assert steps[-2] <= 200 < steps[-1] == run.results["training"]["steps"] < method["steps"]
    assert "The callback enough ended it" in run.results["training"]["story"]
    assert [path.stem for path in run.snapshots] == [str(steps[-1])]
    assert pixo_ai.train(callbacks=enough, snapshots=1, resume="a", **method).results == run.results


def test_a_crashed_run_plays_as_at_its_last_checkpoint_and_says_so(method):
    seen = []

    def crash(figures):
        seen.append(figures["step"])
        assert len(seen) != 3

    with pytest.raises(PixoError, match="the callback crash raised"):
        pixo_ai.train(callbacks=crash, snapshots=100, out="a", **method)
    assert f"a has not finished its training, and plays as at step {seen[1]} of" in str(compared("a", method).caveats)
    assert len(set(hashes_of(["a", f"a/snapshots/{seen[1]}.safetensors"], method))) == 1
    pixo_ai.train(callbacks=crash, snapshots=100, resume="a", **method)
    assert "not finished" not in str(compared("a", method).caveats)
    assert not Path("a/latest.safetensors").exists()
