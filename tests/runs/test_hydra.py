"""Hydra, as its users know it."""

from pathlib import Path

import pytest
import yaml

import pixo_ai
from pixo_ai.core.paths import shipped
from pixo_ai.runs.defaults import COMMANDS, keys_of
from tests.helpers import doodle_folder

QUICK = ("agents=[greedy]", "games=4", "max_turns=5")


@pytest.fixture
def presets(pixo):
    for name, text in {"experiment/mine": "steps: 2e3\nppo: {clip: 0.3}", "setting/long": "sector_length: 9"}.items():
        (path := Path(f"my presets/{name}.yaml")).parent.mkdir(parents=True)
        path.write_text(f"# @package _global_\n{text}\n")
    return Path("my presets")


def test_presets_of_ones_own_and_printing_the_config(pixo, presets):
    for flags in (["--config-dir", presets], [f"hydra.searchpath=['file://{presets.absolute()}']"]):
        config = yaml.safe_load(pixo("train", "experiment=mine", *flags, "--cfg", "job", "setting=long", "games=1e3"))
        assert (config["ppo"]["clip"], config["sector_length"], repr(config["steps"]), repr(config["games"])) == (
            0.3,
            9,
            "2000",
            "1000",
        )
    assert list(Path().iterdir()) == [presets]
    assert pixo_ai.compare("greedy", games=4, setting="long", config_dir=presets).rules.sector_length == 9
    (presets / "setting/long.yaml").write_text("# @package _global_\nsector_lenght: 9\n")
    assert "Did you mean 'sector_length'" in pixo("compare", "-cd", presets, "setting=long", fails=True)


def test_the_manuals_preset_builds_on_one_of_ours(pixo):
    (path := Path("presets/experiment/mine.yaml")).parent.mkdir(parents=True)
    path.write_text(shipped("docs/scaling.md").read_text().split("```yaml\n")[1].split("```")[0])
    config = yaml.safe_load(pixo("train", "--config-dir", "presets", "experiment=mine", "--cfg", "job"))
    assert (config["name"], config["algorithm"], config["ppo"]["clip"]) == ("mine", "ppo", 0.1)


def test_a_glob_sweeps_our_presets_and_ones_own(pixo, presets):
    pixo(
        "compare",
        "-m",
        "-cd",
        presets,
        "setting=glob(*,exclude=[printed,mixed_eyes,two_minds,free_doors])",
        *QUICK,
        "hydra.sweep.dir=a",
    )
    configs = [pixo_ai.load_run(f"a/{job}").config for job in range(2)]
    assert {(config["wrong_guess_penalty"], config["sector_length"]) for config in configs} == {(1, 6), (0, 9)}


def test_a_sweep_over_folders_of_data(pixo):
    for name, words in {"one two": ("sun", "star"), "three": ("sun", "fish", "star")}.items():
        doodle_folder(Path(name), 2, words)
    pixo("compare", "-m", "data=folder", "data.path=one two,three", "data.split=all", "eyes=weak", *QUICK, "out=a")
    assert [Path(pixo_ai.load_run(f"a/{job}").config["data"]["path"]).name for job in range(2)] == ["one two", "three"]


def test_hydra_run_dir_is_the_runs_folder(pixo):
    pixo("compare", *QUICK, "seed=7", "hydra.run.dir=results/${seed}")
    assert pixo_ai.load_run("results/7").config["seed"] == 7


def test_a_suggestion_is_made_only_when_it_is_near(pixo):
    for typed in ("--verbose", "zebra=1", "cfg=job"):
        assert "Did you mean" not in pixo("train", typed, fails=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_key_has_a_meaning_and_is_in_the_help_of_some_experiment(pixo, command):
    asked = {
        "train": [
            "",
            "task=reveal",
            *(f"experiment={name}" for name in ("dqn", "lookahead", "no_eyes", "eyes", "hand")),
        ]
    }
    presets = asked.get(command, ["", "task=reveal"] if command == "compare" else [""])
    shown = "".join(pixo(command, *preset.split(), "--help") for preset in [*presets, "data=quickdraw"])
    assert [name for name in keys_of(command) if f"  {name}=" not in shown and name != "options"] == []
    assert [name for name, key in keys_of(command).items() if not key.meaning] == []


@pytest.mark.parametrize(
    ("asked", "shown", "left_out"),
    [
        ("", ["players=4", "ppo.imitate=null", "ppo.rollout=4"], ["cost", "dqn.tau", "ppo.rounds", "vision.size"]),
        ("experiment=lookahead", ["ppo.rounds=1"], ["ppo.rollout", "ppo.whole_moves"]),
        ("experiment=dqn", ["dqn.tau=0.05", "steps=2500000", "ppo.start=null"], ["ppo.clip", "generator.grid"]),
        ("task=reveal", ["cost=null", "ppo.copies=0", "ppo.rollout=16"], ["players", "opponents", "ppo.rounds"]),
        ("experiment=eyes", ["vision.views=", "steps=10000"], ["ppo.clip", "players", "games", "generator.grid"]),
    ],
)
def test_help_shows_only_what_an_experiment_reads_with_its_values(pixo, asked, shown, left_out):
    text = pixo("train", *asked.split(), "--help")
    assert [key for key in shown if f"  {key}" not in text] == []
    assert [key for key in left_out if f"  {key}=" in text] == []
    assert "\nthe run:\n" in text
