import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from pixo_ai.core.paths import shipped
from pixo_ai.eyes.config import EyesConfig
from pixo_ai.learning.algorithms.word_ppo import WordPPOConfig
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.runs.compose import compose_config
from pixo_ai.runs.defaults import defaults_of
from pixo_ai.runs.overrides import checked_overrides, quoted
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.practice import BoardPractice

BRIEF = (
    "steps=300",
    "games=8",
    "max_turns=25",
    "ppo.width=16",
    "data.split=play_val",
    "baselines=[greedy]",
    "field=greedy",
)
PRESETS = [path for path in sorted(shipped("configs").glob("*/*.yaml")) if path.parent.name not in ("method", "suite")]
TINY_EYES = ("experiment=eyes", "data=doodles", "steps=3", "vision.batch=8", "vision.width=4", "vision.joined=8")


def results(folder):
    return json.loads(Path(folder, "results.json").read_text())


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize("path", PRESETS, ids=lambda path: path.stem)
def test_every_config_composes_and_adds_no_key(path):
    chosen = {"own": "task=mine:Maze"}.get(path.stem, f"{path.parent.name}={path.stem}")
    config = compose_config("train", [chosen, "players=5"])
    default = compose_config("train", [])
    assert [config.keys(), config["ppo"].keys(), config["data"].keys()] == [
        default.keys(),
        default["ppo"].keys(),
        default["data"].keys(),
    ]


def test_the_configs_defaults_are_those_of_the_dataclasses():
    config, eyes = defaults_of("train"), asdict(EyesConfig())
    assert (config["steps"], config["ppo"]) == (
        TrainingConfig.steps,
        asdict(BoardPractice()) | asdict(WordPPOConfig()) | asdict(LookaheadConfig()),
    )
    assert config["vision"] == {key: (eyes | eyes["shape"])[key] for key in config["vision"]}


@given(st.text("a \\'\"${}[],=(é", min_size=1, max_size=6))
def test_any_folder_name_gets_through_hydra(name):
    assert OmegaConf.create({"out": OverridesParser.create().parse_override(f"out={quoted(name)}").value()}).out == name


def test_names_with_spaces_need_no_quotes():
    assert compose_config("compare", checked_overrides("compare", ["agents=[runs/my (1), greedy@weak]"]))["agents"] == [
        "runs/my (1)",
        "greedy@weak",
    ]


def test_train_writes_a_whole_run_that_loads_after_a_move_and_is_never_overwritten(pixo):
    assert "imitating greedy" in pixo("train", *BRIEF, "ppo.imitate=greedy", "out=a", "records=1")
    files = {
        "config.yaml",
        "manifest.json",
        "results.json",
        "report.html",
        "metrics.csv",
        "policy.safetensors",
        "games.csv",
        "games",
        "tensorboard",
    }
    assert files <= {path.name for path in Path("a").iterdir()}
    assert [(row["agent"], row["field"], row["games"], row["deals"]) for row in results("a")["matches"]] == [
        ("policy", "greedy", 8, 8),
        ("greedy", "greedy", 8, 8),
    ]
    assert [row["split"] for row in results("a")["splits"]] == ["play_train", "play_val"]
    assert {"data", "eyes", "deck"} <= json.loads(Path("a/manifest.json").read_text())["hashes"].keys()
    assert "imitating greedy" in Path("a/report.html").read_text()
    assert "never overwrites" in pixo("train", *BRIEF, "out=a", fails=True)
    shutil.move("a", "moved")
    before = results("moved")
    assert "ppo.clip: 0.2 then, 0.1 now" in pixo("train", "resume=moved", "ppo.clip=0.1", fails=True)
    assert "name: 'ppo' then" in pixo("train", "resume=moved", "experiment=league", fails=True)
    pixo("train", "resume=moved", *BRIEF)
    assert results("moved") == before
    assert "moved" in pixo("compare", "agents=[moved]", "games=4", "max_turns=9")


@pytest.mark.parametrize(
    "overrides",
    [
        ["experiment=selfplay", "setting=buzzer"],
        ["experiment=league", "setting=mixed_eyes", "players=3", "field=greedy"],
        ["experiment=first_run"],
        ["experiment=lookahead"],
        ["experiment=recurrent"],
        ["experiment=pixels", "data=doodles", "ppo.sight=weak", "eyes=weak"],
        ["experiment=best_response", "ppo.start=pretrained"],
    ],
    ids=lambda overrides: overrides[0],
)
@pytest.mark.slow
def test_each_experiment_runs(pixo, overrides):
    brief = [one for one in BRIEF if "ppo.start=pretrained" not in overrides or not one.startswith("ppo.width")]
    pixo("train", *brief, *overrides, "out=a")
    assert results("a")["matches"][0]["agent"] == "policy"
    assert float(rows("a/metrics.csv")[-1]["step"]) >= 300


@pytest.mark.slow
def test_trained_eyes_serve_reveal_and_the_table(pixo):
    pixo("train", *TINY_EYES, "out=eyes")
    pixo("reveal", "data=doodles", "eyes=eyes", "out=seen")
    assert results("seen")["masks"] == results("eyes")["masks"]
    assert "generated doodles" in results("seen")["caveats"][0]
    views = [row for row in rows("seen/views.csv") if row["doors"] == "15"]
    assert sum(row["rank"] == "1" for row in views) / len(views) == results("seen")["masks"]["15"]["top1"]
    assert "eyes, sharp, sharp" in pixo(
        "compare", "agents=[greedy]", "games=3", "players=3", "data=doodles", "eyes=[eyes,sharp,sharp]"
    )


def test_compare_plays_every_ordered_pair_with_a_users_own_agent(pixo):
    Path("my_module.py").write_text(
        "class MyAgent:\n    def act(self, decisions):\n        return decisions.mask.argmax(1)\n"
    )
    assert "oracle (privileged)" in pixo(
        "compare", "agents=[my_module:MyAgent,oracle,greedy@weak]", "games=5", "records=2", "out=a", "max_turns=30"
    )
    assert (len(results("a")["matches"]), len(rows("a/games.csv")), len(list(Path("a/games").iterdir()))) == (6, 48, 12)
    assert r"my\_module:MyAgent" in Path("a/matches.tex").read_text()
    assert "has no class 'MyAgnt'. Did you mean 'MyAgent'" in pixo("compare", "agents=[my_module:MyAgnt]", fails=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian", "Did you mean 'train'"),
        ("train step=5", "Did you mean 'steps'"),
        ("train entropy=0.1", "Did you mean 'ppo.entropy'"),
        ("train experiment=leage", "Did you mean 'league'"),
        ("train steps=many", "steps should be a valid integer"),
        ("train ppo.overlap=no", "should be a valid boolean"),
        ("reveal all_words=no", "true or false"),
        ("reveal data=doodles data.unrecognized=no", "true or false"),
        ("train experiment=eyes", "pixo fetch"),
        ("train experiment=eyes data=doodles eyes=resnet19", "Did you mean 'resnet18'"),
        ("train ppo.start=5", "unknown agent '5'"),
        ("train ppo.start=greedy", "not a learned policy"),
        ("train ppo.width=1000000", "ppo.width should be less than or equal to 4096"),
        ("train steps=1.5", "steps should be a valid integer"),
        ("train network=mpl", "Did you mean 'mlp'"),
        ("train features=raw", "network=shared takes features=tactical"),
        ("train ppo.imitate=oracle", "cannot imitate it"),
        ("train experiment=plain_ppo ppo.start=pretrained", "has features=tactical, not raw"),
        ("train experiment=plain_ppo ppo.rollout=1e6", "the rollout of PPO must be"),
        ("train experiment=eyes data=doodles vision.batch=1e9", "vision.batch should be"),
        ("train experiment=eyes data=doodles network=mlp", "choose the network with eyes="),
        ("train --cfg", "expected one argument"),
        ("train --config-dir nowhere", "no folder nowhere"),
        ("train out=a hydra.run.dir=b", "Give one of them"),
        ("compare agents=[greedy@memroy=none]", "Did you mean 'memory'"),
        ("compare agents=[mine] +parts.mine.early=1", "+parts.mine._target_="),
        ("compare agents=[mine] +parts.mine._target_=search +parts.mine.wolds=1", "It takes (worlds"),
        ("train resume=nowhere", "not a run folder"),
        ("compare agents=[gredy]", "Did you mean 'greedy'"),
        ("compare players=9", "from 3 to 6"),
        ("compare games=0", "games must be"),
        ("compare seed=1,2", "needs -m"),
        ("compare data=folder", "data.path"),
        ("compare data=doodles data.words=[hous,sun]", "Did you mean 'house'"),
        ("reveal data.split=test", "Did you mean 'play_test'"),
        ("reveal data=doodles eyes=nothing:Here", "no module"),
        ("inspect nowhere", "no file or folder"),
        ("classify x --doors PQ", "letters from PIXO"),
        ("replay nowhere.jsonl", "cannot read"),
        ("report .", "no finished run"),
        ("bench vectr", "Did you mean 'vector'"),
        ("play --port 99999", "--port"),
    ],
)
def test_bad_input_gets_the_cause_and_leaves_nothing_behind(pixo, arguments, message):
    assert message in pixo(*arguments.split(), fails=True)
    assert not list(Path().iterdir())
