"""Other people's trainers and tools."""

import json
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest

from pixo_ai import pixo_v0
from pixo_ai.core.errors import PixoWarning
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


def test_tianshou_collects_the_sheets():
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.env import DummyVectorEnv, PettingZooEnv

    env = PettingZooEnv(pixo_v0.env(observe="pixels", data="doodles", nest_sheets=True))
    seats = [MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space) for _ in env.agents]
    algorithm, buffer = MultiAgentOffPolicyAlgorithm(algorithms=seats, env=env), VectorReplayBuffer(100, 1)
    collector = Collector(algorithm, DummyVectorEnv([lambda: env]), buffer)
    collector.reset(gym_reset_kwargs={"seed": 0})
    collector.collect(n_step=60)
    collected, again = buffer[:60], pixo_v0.env(observe="pixels", data="doodles")
    again.reset(seed=0)
    for sheets, action in zip(collected.obs.obs.sheets, collected.act, strict=True):
        assert np.array_equal(sheets, again.last()[0]["sheets"])
        again.step(action)
    assert (collected.obs.obs.sheets != 128).any()


def test_the_evaluation_that_ignores_the_mask_is_warned_of_and_the_one_that_it_names_is_not():
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.evaluation import evaluate_policy as masked_evaluation
    from stable_baselines3.common.evaluation import evaluate_policy

    model = MaskablePPO("MlpPolicy", gymnasium.make("pixo_ai:Pixo-v0"), seed=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error", PixoWarning)
        masked_evaluation(model, model.get_env(), 5)
    with pytest.warns(PixoWarning, match="were illegal") as caught:
        evaluate_policy(model, model.get_env(), 5)
    assert [warning.category for warning in caught].count(PixoWarning) == 1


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
    printed = pixo("bench", "vector", "aec", "rendering", "deck", "ppo", "pgx", "kernels", "--seconds", "0", "--json")
    figures = json.loads(printed)["figures"]
    assert [figure["peer"] for figure in figures][:11] == [
        "OpenSpiel's leduc_poker",
        "1,024 games",
        "10 kB",
        "PettingZoo's connect_four_v3",
        "quickdraw's get_image, scaled down",
        "ResNet-18",
        "sharp",
        "TorchRL's PPO",
        "Pgx's leduc_holdem",
        "Pgx's connect_four",
        "in torch.float32",
    ]
    assert all(figure["ratio"] == figure["ours"] / figure["peer_value"] > 0 for figure in figures)
