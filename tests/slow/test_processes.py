"""Killed runs, torchrun, sweeps, Ray and the wheel, each in processes of its own."""

import json
import os
import secrets
import socket
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from pixo_ai.core.paths import shipped

pytestmark = pytest.mark.slow
PIXO = [sys.executable, "-m", "pixo_ai"]
BRIEF = ["games=8", "ppo.width=16", "ppo.games=16", "data.split=play_val", "baselines=[]", "threads=1"]
EYES = ["experiment=eyes", "data=doodles", "vision.batch=16", "vision.width=8", "vision.joined=16", "threads=1"]


def run(*command, cwd, **environment):
    ran = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, env=os.environ | environment, timeout=900
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def results(folder):
    return json.loads((folder / "results.json").read_text())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.mark.parametrize(
    ("overrides", "weights"),
    [
        ([*BRIEF, "experiment=league", "field=greedy", "steps=10000"], "policy.safetensors"),
        ([*EYES, "steps=150"], "eyes.safetensors"),
    ],
    ids=["policy", "eyes"],
)
def test_a_killed_training_ends_with_the_same_weights(tmp_path, overrides, weights):
    from safetensors.numpy import load_file

    command = [*PIXO, "train", *overrides, "checkpoint_seconds=0.2"]
    with subprocess.Popen([*command, "out=killed"], cwd=tmp_path, stdout=subprocess.DEVNULL) as training:
        while training.poll() is None and not (tmp_path / "killed/checkpoint.safetensors").exists():
            time.sleep(0.02)
        time.sleep(0.5)
        training.kill()
    assert not (tmp_path / "killed" / weights).exists()
    run(*PIXO, "train", "resume=killed", cwd=tmp_path)
    run(*command, "out=whole", cwd=tmp_path)
    killed, whole = (
        {name: array.tobytes() for name, array in load_file(tmp_path / folder / weights).items()}
        for folder in ("killed", "whole")
    )
    assert killed == whole


def test_eyes_train_under_torchrun(tmp_path):
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    run(
        *launch,
        shipped("scripts/train.py"),
        *EYES,
        "steps=120",
        "device=cpu",
        "out=eyes",
        cwd=tmp_path,
        GLOO_SOCKET_IFNAME="lo",
    )
    assert results(tmp_path / "eyes")["masks"]["15"]["top1"] > 0.7


@pytest.mark.parametrize(
    "launcher",
    [["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"], ["hydra/launcher=submitit_local"]],
    ids=["joblib", "submitit"],
)
def test_a_sweep_runs_through_a_launcher(tmp_path, launcher):
    run(
        sys.executable,
        shipped("scripts/train.py"),
        "-m",
        "seed=1,2",
        "steps=300",
        *BRIEF,
        *launcher,
        "out=sweep",
        cwd=tmp_path,
    )
    run(*PIXO, "report", "sweep", "--out", "merged", cwd=tmp_path)
    assert results(tmp_path / "merged")["pooled"][0]["seeds"] == 2


def test_optuna_tunes_on_play_val(tmp_path):
    sweeper = [
        "hydra/sweeper=optuna",
        "hydra.sweeper.direction=maximize",
        "hydra.sweeper.n_trials=2",
        "hydra.sweeper.n_jobs=1",
        "hydra.sweeper.storage=sqlite:///study.db",
        "hydra.sweeper.study_name=entropy",
    ]
    run(
        *PIXO, "train", "-m", *sweeper, "ppo.entropy=interval(0.01,0.2)", "steps=300", *BRIEF, "out=sweep", cwd=tmp_path
    )
    best = yaml.safe_load((tmp_path / "sweep/optimization_results.yaml").read_text())["best_value"]
    assert best == max(results(tmp_path / f"sweep/{job}")["splits"][1]["win_rate"] for job in range(2))
    with closing(sqlite3.connect(tmp_path / "study.db")) as study:
        assert study.execute("select count(*) from trials where state = 'COMPLETE'").fetchone() == (2,)


def test_optuna_tunes_an_agents_argument(tmp_path):
    sweeper = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "hydra.sweeper.n_jobs=1"]
    mine = ["agents=[mine]", "+parts.mine._target_=threshold", "+parts.mine.least_confidence=interval(0,1)"]
    run(
        *PIXO, "compare", "-m", *sweeper, *mine, "field=greedy", "games=8", "data.split=play_val", "out=a", cwd=tmp_path
    )
    manifests = [json.loads((tmp_path / f"a/{job}/manifest.json").read_text()) for job in range(2)]
    assert len({manifest["parts"]["mine"]["arguments"]["least_confidence"] for manifest in manifests}) == 2


PREEMPTED = """
import os, pathlib, signal

class Agent:
    def act(self, decisions):
        if list(pathlib.Path("sweep").glob("0/checkpoint.*")) and not os.path.exists("preempted"):
            pathlib.Path("preempted").touch()
            os.kill(os.getpid(), signal.SIGUSR2)
        return decisions.sample(decisions.mask)
"""


def test_a_job_that_is_preempted_and_requeued_goes_on_from_its_checkpoint(tmp_path):
    (tmp_path / "preempted_in.py").write_text(PREEMPTED)
    command = [*PIXO, "train", *BRIEF, "steps=3000", "opponents=[preempted_in:Agent]", "checkpoint_seconds=0"]
    run(*command, "-m", "hydra/launcher=submitit_local", "out=sweep", cwd=tmp_path)
    assert (tmp_path / "preempted").exists()
    run(*command, "out=whole", cwd=tmp_path)
    assert results(tmp_path / "sweep/0") == results(tmp_path / "whole")


IN_A_SCRIPT = """
import pixo_ai, torch

class Network(torch.nn.Linear):
    def forward(self, features):
        return super().forward(features), features[:, 0]

class Agent:
    def act(self, decisions):
        return decisions.sample(decisions.mask)

if not __import__("os").path.exists("a"):
    pixo_ai.train(experiment="plain_ppo", network=Network, steps=100, games=4, baselines=[], out="a")
    workers = 2
else:
    workers = 1
print(pixo_ai.compare(["a", Agent()], "greedy", 40, workers=workers, split="play_val").results())
"""


def test_parts_that_a_script_defines_play_in_workers_and_load_in_its_next_run(tmp_path):
    (tmp_path / "paper.py").write_text(IN_A_SCRIPT)
    assert run(sys.executable, "paper.py", cwd=tmp_path) == run(sys.executable, "paper.py", cwd=tmp_path) != ""


@pytest.fixture
def cluster(tmp_path):
    # Without this file in its home, Ray's head asks cloud metadata servers where it runs, even with statistics off.
    (home := tmp_path / "home").mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    environment = {"HOME": str(home), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    options = [
        "--node-ip-address=127.0.0.1",
        f"--port={(port := free_port())}",
        "--num-cpus=2",
        "--include-dashboard=false",
        "--disable-usage-stats",
    ]
    command = [
        Path(sys.executable).with_name("ray"),
        "start",
        "--head",
        "--block",
        *options,
        f"--object-store-memory={2**27}",
    ]
    with subprocess.Popen(
        command, env=os.environ | environment | {"PYTHONUNBUFFERED": "1"}, stdout=subprocess.PIPE, text=True
    ) as head:
        try:
            assert any("Ray runtime started" in line for line in head.stdout)
            yield f"127.0.0.1:{port}", environment
        finally:
            head.terminate()


def test_a_tournament_and_a_sweep_run_on_ray(tmp_path, cluster):
    address, environment = cluster
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    def act(self, decisions):\n        return decisions.sample(decisions.mask)\n"
    )
    tournament = [
        *PIXO,
        "compare",
        "agents=[mine:Mine,pretrained]",
        "field=greedy",
        "games=2100",
        "data.split=play_val",
    ]
    run(*tournament, "out=alone", cwd=tmp_path)
    run(*tournament, "out=spread", f"ray={address}", cwd=tmp_path, **environment)
    assert results(tmp_path / "alone") == results(tmp_path / "spread")
    launcher = [
        "hydra/launcher=ray",
        f"hydra.launcher.ray.init.address={address}",
        "+hydra.launcher.ray.init.object_store_memory=null",
    ]
    run(*PIXO, "train", "-m", "seed=1,2", "steps=300", *BRIEF, *launcher, "out=sweep", cwd=tmp_path, **environment)
    assert all(results(tmp_path / f"sweep/{job}")["matches"] for job in range(2))


MY_PARTS = """
import numpy as np
import torch
from pixo_ai import Action, Agent

class Wide(torch.nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(inputs, 8), torch.nn.Tanh(), torch.nn.Linear(8, actions + 1))
    def forward(self, features):
        return self.layers(features).split([self.layers[-1].out_features - 1, 1], 1)

class Stop(Agent):
    def __init__(self, early, eager):
        self.early, self.eager = early, eager
    def act(self, decisions):
        weights = np.ones(decisions.mask.shape)
        weights[:, Action.GUESS : Action.PASS] = 1e-6 + self.eager * (decisions["belief"][:, :, 0] > self.early)
        return decisions.sample(weights * decisions.mask)
"""
PAPER = """
import pixo_ai
from my_parts import Stop

run = pixo_ai.train(experiment="mine", config_dir="presets", network="my_parts:Wide", out="runs/wide")
swept = {str(early): Stop(early, 50) for early in (0.1, 0.9)}
pixo_ai.compare(swept, "greedy", 400, split="play_val", out="runs/sweep")
best = pixo_ai.load_run("runs/sweep").table("matches").sort_values("win_rate")["agent"].iloc[-1]
pixo_ai.compare([run, swept[best], "greedy", "tactician"], "greedy", 40, out="runs/final")
final = pixo_ai.load_run("runs/final")
open("table.tex", "w").write(final.latex("matches"))
final.figure("win_rates").savefig("figure.png")
print(best, *final.table("matches")["agent"])
"""
PRESET = "# @package _global_\ndefaults: [plain_ppo]\nsteps: 2e3\ngames: 8\nbaselines: []\n"


def test_a_researcher_writes_a_paper_with_the_wheel(tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, cwd=shipped(""))
    (wheel,) = tmp_path.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {"pixo_ai"}
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        site := tmp_path / "site",
        wheel,
        cwd=tmp_path,
    )
    code = "from pixo_ai.core.paths import shipped; import pixo_ai.play.server; print(shipped('configs'))"
    assert run(sys.executable, "-c", code, cwd=tmp_path, PYTHONPATH=str(site)).strip() == str(site / "pixo_ai/configs")
    assert "policy wins" in run(site / "bin/pixo", "train", "steps=300", *BRIEF, cwd=tmp_path, PYTHONPATH=str(site))
    assert (site / "pixo_ai/py.typed").exists()
    (tmp_path / "presets/experiment").mkdir(parents=True)
    for name, text in {"my_parts.py": MY_PARTS, "paper.py": PAPER, "presets/experiment/mine.yaml": PRESET}.items():
        (tmp_path / name).write_text(text)
    printed = run(sys.executable, "paper.py", cwd=tmp_path, PYTHONPATH=str(site))
    assert printed.split() == ["0.1", "runs/wide", "Stop", "greedy", "tactician"]
    assert "runs/wide & greedy" in (tmp_path / "table.tex").read_text()
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
