"""An error names its true cause."""

from pathlib import Path

import pytest

import pixo_ai
from pixo_ai import PixoError

SINGLE = ["task=reveal", "games=20", "data.split=play_val"]


@pytest.mark.parametrize("flags", [[], ["-m"]], ids=["one run", "a sweep"])
def test_a_preset_that_is_not_yaml(pixo, flags):
    Path("presets/setting").mkdir(parents=True)
    Path("presets/setting/mine.yaml").write_text("# @package _global_\nplayers: [3\n")
    error = pixo("compare", *flags, "--config-dir", "presets", "setting=mine", fails=True)
    assert "not valid YAML" in error
    assert 'mine.yaml", line 2' in error


def test_a_budget_of_nothing_is_a_blind_guess(pixo):
    pixo("compare", *SINGLE, "budget=0", "out=run")
    assert {row["opened"] for row in pixo_ai.load_run("run").results["returns"]} == {0}


def test_one_drawing_starts_from_its_own_pretrained(pixo):
    pixo(
        "train",
        *SINGLE[::2],
        "ppo.start=pretrained",
        "steps=1",
        "ppo.learning_rate=0",
        "baselines=[pretrained]",
        "curve=[]",
        "out=a",
    )
    policy, pretrained = pixo_ai.load_run("a").results["returns"]
    assert policy["mean_return"] == pretrained["mean_return"] > 0.4
    assert "another task: task=reveal, and this is task=board" in pixo(
        "train", "experiment=plain_ppo", "ppo.start=a", fails=True
    )


@pytest.mark.parametrize(
    ("agent", "sense"),
    [
        ("champion@others_eyes=unknown", "others_eyes=known"),
        ("STORED/pixels@observe=beliefs", "observe=pixels"),
        ("STORED/recurrent@guess=assisted", "guess=words"),
    ],
)
def test_a_policy_with_senses_that_it_cannot_use(agent, sense):
    stored = pixo_ai.core.paths.shipped("tests/release/frozen/e44b8ef/stored")
    with pytest.raises(PixoError, match=f"learned with {sense}, and cannot use"):
        pixo_ai.compare(agent.replace("STORED", str(stored)), "random", 4)


def test_the_folder_of_a_run_that_diverged(pixo):
    tiny = ["data=doodles", "vision.batch=8", "vision.width=4", "vision.joined=8", "vision.learning_rate=1e30"]
    assert "has diverged" in pixo("train", "experiment=eyes", *tiny, "steps=6", "out=run", fails=True)
    for line in ("reveal eyes=run data=doodles", "classify doodles --eyes run", "compare agents=[run]"):
        assert "the run run diverged at step" in pixo(*line.split(), fails=True)
    with pytest.raises(PixoError, match="diverged at step"):
        pixo_ai.load_run("run")
