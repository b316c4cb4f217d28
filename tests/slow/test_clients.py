"""Other people's trainers and tools."""

import json
import subprocess
import sys

import gymnasium
import pytest

from pixo_ai.core.paths import shipped

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "command", [["example_sb3.py"], ["example_sb3.py", "--subprocess"], ["example_torchrl.py"]], ids=" ".join
)
def test_an_example_does_what_it_says(command, tmp_path):
    ran = subprocess.run(
        [sys.executable, shipped("scripts") / command[0], *command[1:]], cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_record_video_works(tmp_path):
    env = gymnasium.make("pixo_ai:Pixo-v0", render_mode="rgb_array", max_turns=12)
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    _, info = env.reset(seed=0)
    truncated = False
    while not truncated:
        *_, truncated, info = env.step(info["action_mask"].argmax())
    env.close()
    assert next((tmp_path / "videos").glob("*.mp4")).stat().st_size > 10_000


def test_the_benchmarks_run_beside_their_peers(pixo):
    figures = json.loads(pixo("bench", "vector", "aec", "rendering", "deck", "ppo", "--seconds", "0", "--json"))[
        "figures"
    ]
    assert len(figures) == 8
    assert all(figure["ratio"] == figure["ours"] / figure["peer_value"] > 0 for figure in figures)
