"""The release's notebooks, examples, scripts, command lines and browser routes go on working, as they were written."""

import importlib.util
import json
import runpy
import shlex
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

import pixo_ai
from pixo_ai.cli.main import parser
from pixo_ai.core.paths import shipped
from pixo_ai.runs.compose import compose_config
from pixo_ai.runs.overrides import checked_overrides
from tests.release.pins import PROGRAMS, visit

pytestmark = pytest.mark.usefixtures("stored")
SCRIPTS = PROGRAMS / "scripts"


def script(name):
    spec = importlib.util.spec_from_file_location(name, SCRIPTS / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("manual_*.py")), ids=lambda path: path.stem)
def test_the_examples_of_a_page_run(path):
    runpy.run_path(str(path), run_name="__main__")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("notebook_*.py")), ids=lambda path: path.stem)
def test_a_notebook_runs(path):
    runpy.run_path(str(path), run_name="__main__")


@pytest.mark.slow
def test_every_documented_command_line_is_taken():
    lines = (PROGRAMS / "commands.txt").read_text().splitlines()
    assert len(lines) > 40
    for command, *arguments in (shlex.split(line, comments=True) for line in lines if "--help" not in line):
        if command not in ("train", "compare", "reveal"):
            parser()[0].parse_args([command, *arguments])
        elif "-m" in arguments:
            checked_overrides(command, [part for part in arguments if part != "-m"], sweeping=True)
        else:
            compose_config(command, checked_overrides(command, arguments))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["example_sb3.py", "example_torchrl.py"])
def test_an_example_script_does_what_it_says(name):
    today = shipped("scripts") / name
    if today.exists() and today.read_bytes() == (SCRIPTS / name).read_bytes():
        pytest.skip("it has not changed, and tests/slow/test_clients.py runs it")
    subprocess.run([sys.executable, SCRIPTS / name], check=True)


def test_the_ablations_play():
    ablations = script("ablations")
    agents = [ablations.NeverCloses(), ablations.NeverPasses(), ablations.NeverPassesInBuzzer()]
    matches = pixo_ai.compare(agents, "greedy", games=8, split="play_val").results()["matches"]
    assert matches[0]["style"]["closes_before_guessing"] < 0.02
    assert len(matches) == 3


def test_the_training_script_takes_the_commands_arguments(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["train.py", "steps=0"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(SCRIPTS / "train.py"), run_name="__main__")
    assert "steps must be" in capsys.readouterr().err


@pytest.mark.slow
def test_the_picture_of_a_game_is_drawn():
    assert len(script("draw_pictures").game().getcolors(10**6)) > 10


@pytest.mark.slow
def test_the_embedded_data_is_rebuilt():
    rebuild, baselines = script("rebuild_embedded"), shipped("data/embedded/baselines.json").read_text()
    # Everything that the script would write into the package goes into the working folder.
    Path("baselines.json").write_text(baselines)
    policy_file = rebuild.policy_file
    rebuild.shipped = lambda name: Path("baselines.json")
    rebuild.embedded_file = lambda eyes, name: Path(f"new_{name}.safetensors")
    rebuild.policy_file = lambda name: Path("new_policy.safetensors") if name == "pretrained" else policy_file(name)
    rebuild.eyes(Namespace(name="weak", run="eyes", data="doodles"))
    rebuild.policy(Namespace(name="pretrained", run="policy"))
    rebuild.baseline(Namespace(agent="tactician", penalty=0, generations=0, seed=0))
    assert len(list(Path().glob("new_*.safetensors"))) == 5
    assert json.loads(Path("baselines.json").read_text()) == json.loads(baselines)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "saved"), [("table", "games"), ("study", "studies")])
def test_a_client_of_the_browser_routes_gets_through(kind, saved, stored):
    before = set(Path("play", saved).iterdir())
    visit(kind, stored)
    assert set(Path("play", saved).iterdir()) > before
