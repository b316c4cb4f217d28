"""Killed runs, torchrun, sweeps, Ray and the wheel, each in processes of its own."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
import zipfile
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
        "vision.device=cpu",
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
    ]
    run(
        *PIXO, "train", "-m", *sweeper, "ppo.entropy=interval(0.01,0.2)", "steps=300", *BRIEF, "out=sweep", cwd=tmp_path
    )
    best = yaml.safe_load((tmp_path / "sweep/optimization_results.yaml").read_text())["best_value"]
    assert best == max(results(tmp_path / f"sweep/{job}")["splits"][1]["win_rate"] for job in range(2))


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


def test_the_wheel_trains_from_any_folder(tmp_path):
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
    code = "from pixo_ai.store.files import shipped; import pixo_ai.play.server; print(shipped('configs'))"
    assert run(sys.executable, "-c", code, cwd=tmp_path, PYTHONPATH=str(site)).strip() == str(site / "pixo_ai/configs")
    assert "policy wins" in run(site / "bin/pixo", "train", "steps=300", *BRIEF, cwd=tmp_path, PYTHONPATH=str(site))
