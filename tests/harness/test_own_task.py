"""The manual's third task gets all that ours get."""

import ast
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import pixo_ai
from examples import battleships
from examples.battleships import Battleships, Counter, Searches
from pixo_ai import PixoError, PixoWarning
from pixo_ai.harness.statistics import mean_return, return_differences

pytestmark = pytest.mark.usefixtures("no_pictures")
SMALL = {"size": 4, "games": 400, "split": "play_val"}
BRIEF = {"steps": 2000, "games": 16, "baselines": [], "ppo": {"games": 16, "width": 16, "minibatch": 128}}


@pytest.fixture
def module(monkeypatch, tmp_path):
    """The example, as a module of the working folder."""
    shutil.copy(battleships.__file__, "ships.py")
    monkeypatch.syspath_prepend(tmp_path)
    yield "ships:Battleships"
    sys.modules.pop("ships", None)


def returns_of(results):
    return {row["agent"]: row for row in results["returns"]}


def test_it_uses_public_names_alone():
    tree = ast.parse(Path(battleships.__file__).read_text())
    assert not [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "pixo_ai" in node.module]
    used = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "pixo_ai"]
    assert {node.attr for node in used} <= set(pixo_ai.__all__)


@pytest.mark.parametrize("experiment", ["ppo", "dqn"])
def test_it_is_learned(experiment):
    run = pixo_ai.train(task=Battleships, experiment=experiment, steps=40_000, **SMALL)
    rows = returns_of(run.results)
    assert list(rows) == ["policy", "random", "counter", "oracle"]
    assert rows["policy"]["low"] > (rows["random"]["high"] + rows["counter"]["low"]) / 2
    assert (run.results["kind"], run.results["task"]) == ("training", "battleships")
    assert run.table("splits")["split"].tolist() == ["play_train", "play_val"]
    assert run.figures == ["mean_returns", "learning_curves", "shots"]
    again = pixo_ai.compare(run, task=Battleships, **SMALL).results()["returns"][0]
    assert again["mean_return"] == rows["policy"]["mean_return"]


def test_a_comparison_has_the_figures_that_its_episodes_give():
    comparison = pixo_ai.compare(task=Battleships, out="a", **SMALL | {"games": 3000})
    run = pixo_ai.load_run("a")
    rows, episodes = returns_of(run.results), run.table("episodes")
    # At random, a cell of water comes before the last of 3 cells of ship with chance 3 in 4.
    assert rows["random"]["low"] < -13 * 3 / 4 < rows["random"]["high"]
    assert episodes.groupby("agent")["return"].mean().to_dict() == pytest.approx(
        {k: v["mean_return"] for k, v in rows.items()}
    )
    assert (episodes.groupby("seed").size() == 3).all()
    assert (episodes["shots"] == 3 - episodes["return"]).all()
    gap = comparison.differences()[0]
    assert gap["difference"] == pytest.approx(rows["random"]["mean_return"] - rows["counter"]["mean_return"])
    assert gap["high"] < 0
    assert repr(run).startswith("counter returns")
    assert "oracle (privileged)" in run.latex("returns")
    assert run.table("shots").set_index("agent")["max"]["oracle"] == 3
    assert "Shots</h2>" in Path("a/report.html").read_text()


def test_each_split_has_its_own_episodes_and_an_honest_agent_sees_nothing_hidden():
    class Spy(Counter):
        keeps_games_apart = True

        def act(self, decisions):
            assert decisions.state is None
            return super().act(decisions)

    seeds = [
        {row["seed"] for row in pixo_ai.compare(Spy, task=Battleships, games=50, split=split).episodes()}
        for split in ("play_train", "play_val", "play_test")
    ]
    assert len(set.union(*seeds)) == 150


def test_an_agent_gains_nothing_from_other_episodes():
    class Remembering(pixo_ai.Agent):
        played = 0

        def act(self, decisions):
            self.played += int(decisions.new_game.sum())
            backwards = 24 - decisions.mask[:, ::-1].argmax(1)
            return backwards if self.played > 1 else decisions.mask.argmax(1)

    agents = {"remembering": Remembering, "forwards": lambda observation, mask: mask.argmax()}
    with pytest.warns(PixoWarning, match="each game gets a copy"):
        outcomes = pixo_ai.compare(agents, task=Battleships, games=8).outcomes
    assert outcomes["remembering"]["return"].tolist() == outcomes["forwards"]["return"].tolist()


@pytest.mark.parametrize("bounds", [(-9, 1), None])
def test_its_intervals_cover_the_truth_at_any_scale(bounds):
    rng, covered = np.random.default_rng(0), []
    scale = 1 if bounds else 1e-4
    for _ in range(1000):
        first = scale * np.where(rng.random(200) < 0.1, -9.0, rng.random(200))
        second = np.minimum(first, scale * np.where(rng.random(200) < 0.5, 1, 0))
        (_, low, high), ((_, gap_low, gap_high), _) = (
            mean_return(first, bounds),
            *return_differences([(first, second, bounds)]),
        )
        covered.append((low <= scale * -0.45 <= high, gap_low <= scale * 0.225 <= gap_high))
    of_mean, of_gap = np.mean(covered, 0)
    assert of_mean == pytest.approx(0.95, abs=0.025)
    # With bounds, the interval also allows for a rare difference as large as they are.
    assert of_gap > 0.95 if bounds else of_gap == pytest.approx(0.95, abs=0.025)


def test_returns_that_an_interval_would_misjudge_are_refused_or_marked():
    narrow, unbounded = Battleships(), Battleships()
    narrow.return_range, unbounded.return_range = (-2, 0), None
    with pytest.raises(PixoError, match="Widen that"):
        pixo_ai.compare("random", task=narrow, games=8)
    assert "no width" in pixo_ai.compare("oracle", task=unbounded, games=8).results()["caveats"][0]


class Stopping(Searches):
    steps_left = None

    def step(self, rows, actions):
        if Stopping.steps_left is not None:
            Stopping.steps_left -= 1
            if Stopping.steps_left < 0:
                raise KeyboardInterrupt
        return super().step(rows, actions)


class Stopped(Battleships):
    batch = 8

    def episodes(self, count):
        return Stopping(count, self.size, self.length)


def test_a_stopped_training_ends_as_an_unbroken_one(monkeypatch):
    settings = BRIEF | {"task": Stopped, "checkpoint_seconds": 0}
    whole = pixo_ai.train(**settings)
    monkeypatch.setattr(Stopping, "steps_left", 200)
    with pytest.raises(KeyboardInterrupt):
        pixo_ai.train(out="a", **settings)
    assert 0 < len(pandas.read_csv("a/metrics.csv")) < len(whole.table("metrics"))
    monkeypatch.setattr(Stopping, "steps_left", None)
    resumed = pixo_ai.train(resume="a", **settings)
    assert Path("a/policy.safetensors").read_bytes() == (whole.folder / "policy.safetensors").read_bytes()
    assert resumed.results == whole.results


def test_a_stopped_comparison_plays_only_what_is_left(monkeypatch):
    settings = {"agents": "oracle", "task": Stopped, "games": 40}
    whole = pixo_ai.compare(**settings).results()
    monkeypatch.setattr(Stopping, "steps_left", 3 * 3)  # the oracle takes three steps for each of five pieces
    with pytest.raises(KeyboardInterrupt):
        pixo_ai.compare(out="a", **settings)
    monkeypatch.setattr(Stopping, "steps_left", 2 * 3)
    assert pixo_ai.compare(resume="a", **settings).results() == whole


@pytest.mark.slow
def test_a_sweep_is_pooled_over_its_seeds(pixo, module):
    pixo("compare", "-m", f"task={module}", "agents=[counter]", "games=50", "seed=0,1,2", "size=4,5", "out=sweep")
    pixo("compare", f"task={module}", "agents=[counter]", "games=50", "seed=3", "out=sweep/default")
    shown = pixo("report", "sweep", "--out", "merged")
    results = json.loads(Path("merged/results.json").read_text())
    small, usual = results["pooled_returns"]
    assert [(row["group"], row["seeds"]) for row in (small, usual)] == [("size=4", 3), ("size=5", 4)]
    own = [row["mean_return"] for row in results["returns"] if row["run"] in results["groups"]["size=4"]]
    assert (small["mean_return"], small["low"], small["high"]) == pytest.approx(pixo_ai.across_seeds(own))
    assert "counter returns" in shown and "on average over 2 groups" in shown and "Its scores run from" in shown
    assert pixo_ai.load_run("sweep/0").manifest["command"].startswith(f"pixo compare task={module} ")
    assert Path("merged/pooled_returns.csv").exists()


def test_the_commands_know_its_options_and_notice_an_edit(pixo, module):
    assert "length=3                          The cells of the ship." in pixo("train", f"task={module}", "--help")
    pixo("compare", f"task={module}", "length=2", "games=8", "out=a")
    assert pixo_ai.load_run("a").config["options"] == {"size": 5, "length": 2}
    pixo("compare", "resume=a")
    Path("ships.py").write_text(Path("ships.py").read_text().replace("0.0, -1.0", "0.0, -0.5"))
    del sys.modules["ships"]
    assert "have changed since a began: task" in pixo("compare", "resume=a", fails=True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("compare sise=4", "Did you mean 'size'"),
        ("compare options.sise=4", "Did you mean 'size'"),
        ("compare size=2", "does not fit size=2"),
        ("compare players=3", "players=3 is for task=board"),
        ("compare data=doodles", "has the option data"),
        ("compare agents=[greedy]", "Choose from: random, counter, oracle"),
        ("compare agents=[counter@weak]", "leave the @ out"),
        ("compare games=1", "games must be a whole number from 2"),
        ("train experiment=league", "is for task=board"),
        ("train algorithm=lookahead", "Choose from: ppo, dqn"),
        ("train ppo.rounds=1", "no setting of task=battleships"),
        ("train reward=progress", "unknown reward 'progress'"),
        ("train experiment=eyes", "leave task= out"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(pixo, module, command, cause):
    assert cause in pixo(*command.split(), f"task={module}", fails=True)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("task", "cause"),
    [("revel", "Did you mean 'reveal'"), ("ships:Counter", "not a task"), ("ships:placements", "not a task")],
)
def test_what_is_no_task_is_refused(pixo, module, task, cause):
    assert cause in pixo("compare", f"task={task}", fails=True)


def test_a_policy_plays_only_the_task_that_it_learned():
    run = pixo_ai.train(task=Battleships, **BRIEF)
    newer = Battleships()
    newer.version = 1
    for task, cause in [
        ("board", "another task"),
        (newer, "version 0"),
        (Battleships(4), "and here there are 32 and 16"),
    ]:
        with pytest.raises(PixoError, match=cause):
            pixo_ai.compare(run, task=task, games=8)
    with pytest.raises(PixoError, match="and here there are 72 and 36"):
        pixo_ai.compare(run, task=Battleships(6), games=8)


def test_its_own_features_are_found_again_by_their_module():
    class Featured(Battleships):
        features = {"hits": first_half}

    run = pixo_ai.train(task=Featured, features="hits", **BRIEF)
    assert run.manifest["parts"]["features"]["target"].endswith(":first_half")


def first_half(observations):
    return observations[:, :25]


def test_a_task_that_takes_data_gets_the_drawings_and_its_run_records_them():
    class Drawn(Battleships):
        def __init__(self, data=None):
            super().__init__(size=len({drawing.word for drawing in data}))

    pixo_ai.compare("oracle", task=Drawn, data="doodles", words=["sun", "fish", "star"], games=4, out="a")
    run = pixo_ai.load_run("a")
    assert run.results["return_range"] == [-6, 0]
    assert set(run.manifest["hashes"]) == {"task", "data"}


def test_a_task_cannot_choose_its_data_before_it_has_a_split_or_show_it_to_an_agent():
    class Early(Battleships):
        def __init__(self):
            super().__init__(size=4 + (self.split == "play_test"))

    class Asking(Battleships):
        def __init__(self, split="play_train"):
            super().__init__()

    for task, cause in ((Early, r"Read self.split in episodes"), (Asking, "Take it out of __init__")):
        with pytest.raises(PixoError, match=cause):
            pixo_ai.compare(task=task, games=2)

    class Keeping(Battleships):
        def __init__(self, data=None, size=5):
            super().__init__(size)
            self.data = data

    class Spy(pixo_ai.Agent):
        def prepare(self, briefing):
            assert briefing.options == {"size": 5}

        def act(self, decisions):
            return decisions.mask.argmax(1)

    pixo_ai.compare(Spy, task=Keeping, data="doodles", games=2)
