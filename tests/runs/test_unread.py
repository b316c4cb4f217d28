"""What the user gave and nothing reads is refused, and what a preset gave is dropped in silence."""

import warnings
from pathlib import Path

import pytest

import pixo_ai
from pixo_ai import PixoWarning

EYES = "train experiment=eyes data=doodles"
BRIEF = {"steps": 100, "games": 4, "max_turns": 9, "baselines": [], "split": "play_val"}


@pytest.mark.parametrize(
    ("line", "key"),
    [
        (f"{EYES} ppo.clip=0.1", "ppo.clip"),
        (f"{EYES} players=4", "players"),
        (f"{EYES} opponents=[random]", "opponents"),
        (f"{EYES} setting=buzzer", "wrong_guess_penalty"),
        (f"{EYES} generator.width=8", "generator.width"),
        (f"{EYES} eyes=sharp vision.width=8", "vision.width"),
        (f"{EYES} eyes=resnet18 vision.joined=8", "vision.joined"),
        (f"{EYES} vision.soften=2", "vision.soften"),
        ("train experiment=hand data=doodles vision.batch=8", "vision.batch"),
        ("train experiment=hand data=doodles pattern=grid4", "pattern"),
        ("train vision.width=8", "vision.width"),
        ("train name=eyes vision.width=8", "vision.width"),
        ("train dqn.tau=0.05", "dqn.tau"),
        ("train experiment=lookahead ppo.rollout=8", "ppo.rollout"),
        ("train ppo.rounds=1", "ppo.rounds: it is a setting of algorithm=lookahead"),
        ("train experiment=lookahead network=mlp ppo.balance=1", "ppo.balance"),
        ("train ppo.start=pretrained ppo.width=8", "ppo.width"),
        ("train experiment=recurrent ppo.lookahead=true", "ppo.lookahead"),
        ("train experiment=dqn ppo.clip=0.1", "ppo.clip"),
        ("train ppo.imitate_share=0.5", "ppo.imitate_share"),
        ("train task=reveal ppo.player_counts=[3]", "ppo.player_counts"),
        ("train precision=bfloat16", "precision"),
        ("train task=reveal players=4", "players"),
        ("compare task=reveal duplicate=true", "duplicate"),
        ("compare data.url=http://127.0.0.1:9", "data.url"),
        ("compare ray=127.0.0.1:9 workers=2", "workers"),
        ("reveal calibrate=true", "calibrate"),
        ("compare +parts.mine._target_=search", "the part mine"),
        ("compare -m +parts.mine._target_=search +parts.mine.worlds=1,2 out=sweep", "the part mine"),
    ],
)
def test_a_key_that_nothing_reads_is_refused_before_there_is_a_folder(pixo, line, key):
    error = pixo(*line.split(), fails=True)
    assert any(start + key in error for start in ("nothing reads ", "nothing uses ", "error: "))
    assert not list(Path().iterdir())


def test_what_a_preset_gave_in_vain_is_neither_warned_of_nor_recorded(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text(
        "# @package _global_\ndefaults: [ppo]\nvision: {width: 3}\nparts: {spare: {_target_: search}}\n"
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error", PixoWarning)
        warnings.filterwarnings("ignore", "some games")
        given = {"config_dir": tmp_path, "experiment": "mine", "algorithm": "ppo", "ppo": {"lookahead": False}}
        run = pixo_ai.train(out=tmp_path / "run", **BRIEF | given)
    assert (run.config["vision"]["width"], run.config["ppo"]["imitate"], run.config["parts"]) == (64, None, {})
    assert pixo_ai.train(resume=tmp_path / "run", **BRIEF | given).results == run.results


def test_a_part_is_used_under_a_label_or_after_an_at():
    parts = {"mine": {"_target_": "greedy"}, "dim": {"_target_": "weak"}}
    assert pixo_ai.compare({"label": "mine@eyes=dim"}, "random", 4, parts=parts, data="doodles", max_turns=5).matches


@pytest.mark.parametrize(
    ("experiment", "given", "made"),
    [
        ("hand", ["eyes=weak", "generator.width=8", "generator.layers=1", "generator.batch=2"], "hand"),
        ("eyes", ["eyes=weak", "vision.batch=4"], "eyes"),
    ],
)
def test_a_runs_name_does_not_change_what_it_trains(pixo, experiment, given, made):
    few = ["data=doodles", "data.words=[sun,star]", "data.per_word=60", "steps=1"]
    pixo("train", f"experiment={experiment}", "name=mine", *few, *given)
    (folder,) = Path("runs").glob("mine-*")
    assert {path.stem for path in folder.glob("*.safetensors")} - {"checkpoint", "deck"} == {made}


def test_dqn_on_one_drawing_does_not_discount(tmp_path):
    given = {"task": "reveal", "algorithm": "dqn", "steps": 100, "games": 9, "baselines": [], "curve": []}
    assert pixo_ai.train(out=tmp_path / "run", **given).config["dqn"]["gamma"] == 1
