import json
from pathlib import Path

import numpy as np
import pytest

import pixo_ai
from pixo_ai import PixoError, PixoWarning

QUICK = {"task": "reveal", "split": "play_val", "curve": [], "games": 300}
TINY = QUICK | {"steps": 600, "baselines": [], "threads": 1}
KEYS = {"agent", "pattern", "cost", "budget", "split", "drawings", "mean_return", "low", "high", "accuracy", "opened"}


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")


def test_a_comparisons_figures_are_those_of_its_episodes(pixo, no_plots):
    printed = pixo("compare", "task=reveal", "agents=[fixed,stopping,oracle]", "data.split=play_val", "out=run")
    run, deck = pixo_ai.load_run("run"), pixo_ai.load_deck("play_val")
    assert "oracle (privileged)" in printed
    assert "stopping returns 0.4" in repr(run)
    episodes, rows = run.table("episodes"), {row["agent"]: row for row in run.results["returns"]}
    for agent, own in episodes.groupby("agent"):
        assert rows[agent].keys() >= KEYS
        assert sorted(own["id"]) == sorted(deck.ids)
        assert (own["correct"] == (own["word"] == own["guess"])).all()
        assert rows[agent]["mean_return"] == pytest.approx(own["correct"].mean() - 0.4 * own["opened"].mean())
        assert rows[agent]["high"] - rows[agent]["low"] == pytest.approx(3.92 * own["return"].sem(), rel=0.01)
    gaps = np.subtract(*(episodes[episodes.agent == name]["return"].values for name in ("fixed", "stopping")))
    difference = run.table("differences").iloc[0]
    assert difference.high - difference.low == pytest.approx(2 * 2.395 * gaps.std() / len(gaps) ** 0.5, rel=0.01)
    assert difference.difference == pytest.approx(gaps.mean())
    assert difference.high < 0
    curve = run.table("curves").query("agent == 'stopping'")
    assert curve["cost"].is_monotonic_decreasing
    assert curve["opened"].is_monotonic_increasing
    assert all(run.latex(name) for name in run.tables if name != "episodes")
    assert run.figures == ["accuracy_curves", "where_agents_look"]
    assert Path("run/report.html").read_text().count("<img") == 2
    assert run.reporter.objective() == rows["fixed"]["mean_return"]


def test_under_a_budget_the_curve_runs_over_budgets():
    curves = pixo_ai.compare(["fixed", "random"], **QUICK | {"budget": 2, "curve": [0.1]}).results()["curves"]
    assert [(row["budget"], row["regions"], row["cost"]) for row in curves] == [(1, 1, 0), (2, 2, 0)] * 2
    assert [row["gained"] for row in curves[:2]] == [0, 0]
    assert curves[3]["gained"] == pytest.approx(curves[3]["accuracy"] - curves[1]["accuracy"])


def test_a_function_is_an_agent_and_its_faults_are_laid_at_its_door():
    def all_open(observation, mask):
        return mask.argmax()

    assert pixo_ai.compare(all_open, **QUICK).results()["returns"][0]["opened"] == 1
    for act, advice in (
        (lambda *_: 0, "region 0 is open already"),
        (lambda *_: 0.5, "whole"),
        (lambda *_: 1 / 0, "Zero"),
    ):
        with pytest.raises(PixoError, match=f"the agent mine .*{advice}"):
            pixo_ai.compare({"mine": pixo_ai.FunctionAgent(act)}, **QUICK)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("compare task=reveal players=3", "players=3 is for task=board"),
        ("compare cost=0.4", "is for task=reveal"),
        ("compare task=reveal agents=[greedy]", "stopping"),
        ("compare task=reveal agents=[fixed@no_memory]", "unknown setting of a seat in task=reveal"),
        ("train task=reveal algorithm=lookahead", "unknown algorithm 'lookahead' for task=reveal"),
        ("train task=reveal budget=9", "from 0 to 4"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(pixo, line, advice):
    assert advice in pixo(*line.split(), fails=True)
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_a_policy_keeps_to_its_task_and_pattern_and_its_seeds_are_pooled(pixo, modes, no_plots):
    runs = [pixo_ai.train(experiment="dqn", seed=seed, out=f"seeds/{seed}", **TINY) for seed in (0, 1)]
    assert runs[0].table("splits")["split"].tolist() == ["play_train", "play_val"]
    assert runs[0].config["dqn"]["gamma"] == 1
    with pytest.raises(PixoError, match="other task"):
        pixo_ai.compare(runs[0], field="random", games=4)
    with pytest.raises(PixoError, match="learned pattern=quadrants"):
        pixo_ai.compare(runs[0], **QUICK | modes["strokes"])
    with pytest.raises(PixoError, match="another task: task=board"):
        pixo_ai.compare(pixo_ai.core.paths.shipped("data/embedded/policies/pretrained.safetensors"), **QUICK)
    with pytest.warns(PixoWarning, match="may misjudge"):
        pixo_ai.compare(runs[0], cost=0.8, **QUICK)
    assert "as the mean of 2 seeds" in pixo("report", "seeds", "--out", "report")
    (pooled,) = json.loads(Path("report/results.json").read_text())["pooled_returns"]
    own = [run.results["returns"][0] for run in runs]
    assert pooled["mean_return"] == pytest.approx(np.mean([row["mean_return"] for row in own]))
    assert pooled["high"] >= np.mean([row["high"] for row in own])


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"observe": "features"}, {"observe": "pixels", "guess": "words"}])
def test_a_policy_asks_for_what_it_learned_to_read(tmp_path, modes, settings):
    run = pixo_ai.train(out=tmp_path / "run", ppo={"copies": 1}, **TINY | modes["grid3"] | settings)
    again = pixo_ai.compare({"policy": run}, **QUICK | modes["grid3"]).results()
    assert again["returns"] == run.results["returns"]
    assert again["agents"]["policy"].items() >= settings.items()


@pytest.mark.slow
@pytest.mark.parametrize("experiment", ["plain_ppo", "dqn"])
def test_an_algorithm_learns_when_to_stop(tmp_path, experiment):
    settings = {"task": "reveal", "split": "play_val", "baselines": ["fixed"], "curve": [], "threads": 1}
    run = pixo_ai.train(experiment=experiment, steps=800_000, out=tmp_path / "run", **settings)
    assert run.results["differences"][0]["low"] > 0


@pytest.mark.slow
def test_a_stopped_training_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    from pixo_ai.tasks.reveal.training import RevealTraining

    settings = TINY | {"steps": 6000, "ppo": {"games": 64}, "checkpoint_seconds": 0, "cost": [0.2, 0.4]}
    whole, learn = pixo_ai.train(out=tmp_path / "whole", **settings), RevealTraining.learn

    def stop(self, batch, steps):
        if batch == 3:
            raise KeyboardInterrupt
        return learn(self, batch, steps)

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(RevealTraining, "learn", stop)
        pixo_ai.train(out=tmp_path / "broken", **settings)
    resumed = pixo_ai.train(resume=tmp_path / "broken")
    assert len({(run.folder / "policy.safetensors").read_bytes() for run in (whole, resumed)}) == 1


@pytest.mark.slow
def test_workers_do_not_change_the_results():
    found = [pixo_ai.compare(task="reveal", split="play_val", workers=workers).results() for workers in (1, 2)]
    assert found[0] == found[1]


def test_results_say_who_named_the_words(tmp_path, no_plots):
    class Half(pixo_ai.Agent):
        """Through one door it says the eyes' word in even episodes, and their second best itself in odd ones."""

        needs = {"guess": "words"}

        def act(self, decisions):
            guesses = np.where(decisions.streams % 2, 5 + decisions["candidates"][:, 1].astype(int), 4)
            return np.where(decisions.new_game, 0, guesses)

    played = pixo_ai.compare([Half, "fixed"], out=tmp_path / "run", **QUICK)
    run = pixo_ai.load_run(tmp_path / "run")
    episodes = run.table("episodes").query("agent == 'Half'")
    is_own, (half, fixed) = episodes["named_by"] == "agent", run.results["returns"]
    assert 0.4 < half["own_words"] == is_own.mean() < 0.6
    assert 0 < half["own_accuracy"] == (is_own & episodes["correct"]).mean() < half["accuracy"] / 2
    assert f"it names {half['own_accuracy']:.1%} itself, and its eyes another" in repr(played)
    assert f"its eyes name {fixed['accuracy']:.1%}" in repr(run)
    assert "the agent in " in (tmp_path / "run/report.html").read_text()


def test_a_stopped_comparison_plays_only_what_is_left(tmp_path, monkeypatch):
    class Counting:
        keeps_games_apart, batches, stop_at = True, 0, None

        def act(self, decisions):
            Counting.batches += int(decisions.new_game[0])
            if Counting.batches == Counting.stop_at:
                raise KeyboardInterrupt
            return decisions.sample(decisions.mask)

    monkeypatch.setattr("pixo_ai.tasks.reveal.evaluation.DRAWINGS_A_PIECE", 10)
    settings = {"agents": [Counting, "fixed"], "task": "reveal", "games": 40, "cost": [0.2, 0.4], "curve": []}
    whole = pixo_ai.compare(**settings).results()
    Counting.batches, Counting.stop_at = 0, 7  # four pieces, at two costs each
    with pytest.raises(KeyboardInterrupt):
        pixo_ai.compare(out=tmp_path / "a", **settings)
    Counting.batches, Counting.stop_at = 0, None
    assert pixo_ai.compare(resume=tmp_path / "a", **settings).results() == whole
    assert Counting.batches == 2
