"""Stable-Baselines3's models as agents."""

import gymnasium
import numpy as np
import pytest
import torch

import pixo_ai
from pixo_ai import PixoError

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
TASKS = {
    "Pixo-v0": {"field": "greedy", "games": 40, "max_turns": 60},
    "PixoReveal-v0": {"task": "reveal", "games": 200, "curve": []},
}


def model_of(name, env, **policy):
    import sb3_contrib
    import stable_baselines3

    kind = getattr(stable_baselines3, name, None) or getattr(sb3_contrib, name)
    small = {"buffer_size": 9} if name == "DQN" else {}
    return kind("MlpPolicy", env, policy_kwargs=policy, seed=0, device="cpu", **small)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("name", "policy"),
    [
        ("MaskablePPO", {}),
        ("MaskablePPO", {"net_arch": {"pi": [8, 6, 4], "vf": [3]}, "activation_fn": torch.nn.ReLU}),
        ("PPO", {}),
        ("A2C", {}),
        ("DQN", {}),
        ("DQN", {"net_arch": [8] * 6, "activation_fn": torch.nn.Tanh}),
    ],
)
def test_a_saved_model_plays_as_the_model_does(tmp_path, task, name, policy):
    model = model_of(name, gymnasium.make(f"pixo_ai:{task}"), **policy)
    model.save(tmp_path / "model.zip")
    played = pixo_ai.compare([tmp_path / "model.zip", model], **TASKS[task])
    if task == "Pixo-v0":
        saved, live = (match.outcomes.tallies for match in played.matches)
    else:
        saved, live = (outcomes.views for (outcomes,) in played.outcomes.values())
    assert np.array_equal(saved, live)


@pytest.mark.parametrize("name", ["PPO", "DQN"])
def test_a_model_without_masks_plays_its_own_choice_where_that_is_legal(name):
    env = gymnasium.make("pixo_ai:PixoReveal-v0")
    model, (blank, _) = model_of(name, env), env.reset(seed=0)
    views = pixo_ai.compare({"model": model}, task="reveal", budget=1, cost=0.4, games=9, curve=[]).outcomes["model"]
    choice = int(model.predict(blank, deterministic=True)[0])
    assert choice < 4
    assert set(views[0].views) == {1 << choice}


@pytest.mark.parametrize(
    ("learned", "asked", "advice"),
    [
        ("PixoReveal-v0", TASKS["Pixo-v0"], "566 and 40, so it learned another task"),
        ("Pixo-v0", TASKS["PixoReveal-v0"], "566 inputs.*another task"),
        ("PixoReveal-v0", TASKS["PixoReveal-v0"] | {"pattern": "strokes"}, "16 inputs and 5 actions"),
    ],
)
def test_a_model_of_another_task_is_told_so(tmp_path, learned, asked, advice):
    (model := model_of("MaskablePPO", gymnasium.make(f"pixo_ai:{learned}"))).save(tmp_path / "model.zip")
    for agent in (model, tmp_path / "model.zip"):
        with pytest.raises(PixoError, match=advice):
            pixo_ai.compare([agent], **asked)
