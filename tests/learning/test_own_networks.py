"""A user's network gets what ours gets, and a run says what really happened."""

import numpy as np
import pytest
from torch import nn

import pixo_ai
from pixo_ai import PixoWarning
from pixo_ai.core.parts import Part
from pixo_ai.learning.loop import train_policy
from pixo_ai.learning.policy import Policy
from tests.helpers import board_training, configured
from tests.learning.test_training import BRIEF, PLAIN, TABLE

SINGLE = {"task": "reveal", "split": "play_val", "curve": [], "games": 50, "baselines": [], "steps": 100}
LAYERS = {"none": nn.Identity, "dropout": nn.Dropout, "batch_norm": lambda: nn.BatchNorm1d(16)}
LAYERS["table"] = lambda: nn.ModuleDict({"words": nn.Embedding(345, 2)})


class Net(nn.Module):
    def __init__(self, inputs, actions, layer="none"):
        super().__init__()
        self.first, self.layer, self.last = nn.Linear(inputs, 16), LAYERS[layer](), nn.Linear(16, actions + 1)

    def forward(self, features):
        hidden = self.first(features)
        out = self.last((hidden if isinstance(self.layer, nn.ModuleDict) else self.layer(hidden)).tanh())
        return out[:, 1:], out[:, 0]


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")


@pytest.mark.parametrize("layer", ["dropout", "batch_norm"])
@pytest.mark.parametrize(("config", "kl"), [(PLAIN, "approximate_kl"), (BRIEF, "kl")], ids=["ppo", "lookahead"])
def test_a_policy_that_does_not_move_has_a_ratio_of_one(config, kl, layer):
    network = Part("net", Net, {"layer": layer})
    training = board_training(configured(config, network=network, learning_rate=0, clip=0.01), TABLE)
    for batch in range(2):
        figures = training.learn(batch, 0)[1]
        assert (figures[kl], figures["clip_fraction"]) == pytest.approx((0, 0), abs=1e-6)
    if layer == "batch_norm":
        assert training.policy.network.layer.running_mean.any()


@pytest.mark.parametrize(
    ("layer", "asked", "is_scaled"),
    [("none", {}, True), ("none", {"scale_inputs": False}, False), ("table", {}, False)],
)
def test_word_numbers_are_standardised_and_nothing_else_is(tmp_path, layer, asked, is_scaled):
    parts = {"net": {"_target_": Net, "layer": layer}}
    run = pixo_ai.train(network="net", parts=parts, out=tmp_path / "run", **SINGLE | asked)
    observations = np.random.default_rng(0).random((50, 16), np.float32)
    observations[:, 10:15] *= 344
    features = Policy.load(run.folder / "policy.safetensors").features_of(observations)
    assert np.array_equal(np.delete(features, np.s_[10:15], 1), np.delete(observations, np.s_[10:15], 1))
    assert (np.abs(features).max() < 5) == is_scaled


@pytest.mark.slow
def test_a_plain_network_learns_when_to_stop(tmp_path):
    settings = SINGLE | {"steps": 600_000, "games": None, "baselines": ["fixed"], "threads": 1}
    assert pixo_ai.train(network=Net, out=tmp_path / "run", **settings).results["differences"][0]["difference"] > 0


def test_a_run_reports_the_steps_that_it_made(tmp_path):
    run = pixo_ai.train(out=tmp_path / "run", **SINGLE | {"steps": 1000, "ppo": {"games": 48}})
    assert run.results["training"]["steps"] == run.table("metrics")["step"].max() == 1536
    assert "for 1,536 steps" in (tmp_path / "run/report.html").read_text()


def test_a_run_reports_the_share_that_it_imitated_for(tmp_path):
    train_policy(
        training := board_training(configured(BRIEF, steps=300, imitate="greedy", imitate_share=0.01), TABLE), tmp_path
    )
    share = training.curve[0]["step"] / training.steps_made
    assert share > 0.1
    assert f"for {share:.0%} of those steps" in training.story()


@pytest.mark.parametrize("way", ["start", "imitate"])
def test_a_policy_remembers_what_those_before_it_learned_from(tmp_path, way):
    first = board_training(configured(BRIEF, steps=50), TABLE).policy
    first.learned["split"] = "all"
    first.save(path := tmp_path / "first")
    for generation in ("second", "third"):
        board_training(configured(BRIEF, **{way: str(path)}), TABLE).policy.save(path := tmp_path / generation)
    with pytest.warns(PixoWarning, match="comes from a policy that learned on split=all"):
        pixo_ai.compare(path, "random", 4, max_turns=5)
