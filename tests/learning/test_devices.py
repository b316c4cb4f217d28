"""Policies on other devices: their placement on fake tensors, and their training where there is a GPU."""

import json
from dataclasses import fields, replace

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.overrides import TorchFunctionMode

import pixo_ai
from pixo_ai import Experience
from pixo_ai.learning.algorithms.dqn import DQN, DQNConfig
from pixo_ai.learning.networks import MLP, device_of
from pixo_ai.learning.training import Training
from pixo_ai.tasks.board.agents.learned.features import FEATURES_SIZE
from pixo_ai.tasks.board.agents.learned.shared import SharedNetwork
from tests.helpers import board_training, configured
from tests.learning.test_training import BRIEF, DEEP_Q, LEAGUE, PLAIN, RAW, TABLE, Reinforce, weights

QUICK = ("steps=200", "ppo.width=8", "games=4", "baselines=[]", "field=greedy", "max_turns=12", "data.split=play_val")


def on_gpu(*shape, dtype=torch.float32):
    """Inside `FakeTensorMode`, a tensor stands on a device that is not there, and raises when it meets another's."""
    return torch.empty(shape, dtype=dtype, device="cuda")


def place_on_fake_gpu(network):
    for module in network.modules():
        for home in (module._parameters, module._buffers):
            home.update({name: on_gpu(*tensor.shape) for name, tensor in home.items() if tensor is not None})
    return network


def test_a_run_prints_and_records_its_device_and_refuses_one_that_is_absent(pixo, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "no cuda device" in pixo("train", *QUICK, "device=cuda", "out=absent", fails=True)
    assert not (tmp_path / "absent").exists()
    # Compiled code is float32, even on a processor that has bfloat16.
    monkeypatch.setattr("pixo_ai.learning.training.pick_precision", lambda name, device: torch.bfloat16)
    assert "cpu in float32" in pixo("train", *QUICK, "device=cpu", "out=run")
    assert json.loads((tmp_path / "run/manifest.json").read_text())["devices"] == ["cpu in float32"]


fakes_a_gpu = pytest.mark.skipif(torch.__version__ < "2.7", reason="its fake tensors need a real CUDA driver")


@fakes_a_gpu
@pytest.mark.parametrize("inputs", [FEATURES_SIZE, FEATURES_SIZE + 6])
def test_the_shared_network_keeps_to_its_device(inputs):
    network = SharedNetwork(inputs, width=8)
    with FakeTensorMode(), torch.no_grad():
        place_on_fake_gpu(network)
        outputs = [*network(on_gpu(3, inputs)), *network.heads(on_gpu(3, inputs), False, None)]
        assert {output.device.type for output in outputs} == {device_of(network).type} == {"cuda"}


@fakes_a_gpu
def test_dqn_keeps_to_its_device():
    dqn = DQN(MLP(5, 4, width=8), DQNConfig(capacity=8))
    kinds = {"features": (5,), "next_features": (5,), "masks": (4,), "next_masks": (4,)}
    flags = ("masks", "next_masks", "terminated", "truncated")
    with FakeTensorMode(), torch.no_grad():
        place_on_fake_gpu(dqn.network), place_on_fake_gpu(dqn.target_network)
        batch = Experience(
            *(
                on_gpu(3, *kinds.get(one.name, ()), dtype=torch.bool if one.name in flags else None)
                for one in fields(Experience)[:-2]
            )
        )
        assert dqn.explore(on_gpu(3, 4), batch.masks, 0).device.type == "cuda"
        assert dqn.targets(vars(batch)).device.type == "cuda"


class LikeMps(TorchFunctionMode):
    """It refuses float64, as MPS does."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        is_of_a_tensor = any(map(torch.is_tensor, arguments))
        assert not (is_of_a_tensor and torch.is_tensor(result) and result.dtype == torch.float64), function
        return result


class Logging(Reinforce):
    def update(self, batch, progress):
        return {"reward": batch.rewards.mean()}


@pytest.mark.parametrize(
    "config", [BRIEF, PLAIN, DEEP_Q, replace(RAW, algorithm=Logging)], ids=["lookahead", "ppo", "dqn", "own"]
)
def test_an_algorithm_asks_for_nothing_that_mps_lacks(monkeypatch, config):
    monkeypatch.setattr("torch.nn.utils.clip_grad._has_foreach_support", lambda *_: False)
    monkeypatch.setattr("torch.nn.utils.clip_grad._device_has_foreach_support", lambda *_: False)
    learning = board_training(config, TABLE)
    with LikeMps():
        assert learning.learn(0, 0)[0]


@pytest.mark.gpu
@pytest.mark.parametrize(
    "config",
    [
        configured(BRIEF, opponents=("greedy", "self", "past"), imitate="greedy", features="informed", overlap=True),
        configured(BRIEF, recurrent=True),
        PLAIN,
        DEEP_Q,
        configured(PLAIN, network="gru", overlap=True, imitate="greedy", **LEAGUE),
    ],
    ids=["lookahead", "recurrent", "ppo", "dqn", "ppo with all"],
)
def test_a_policy_trains_on_a_gpu_and_resumes_bit_for_bit(tmp_path, monkeypatch, config):
    config, learn = replace(config, device="cuda"), Training.learn
    assert device_of(board_training(config, TABLE).policy.network).type == "cuda"

    def stops(self, batch, steps_done):
        if batch == 2:
            raise KeyboardInterrupt
        return learn(self, batch, steps_done)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, "learn", stops)
        weights(config, tmp_path / "broken")
    assert weights(config, tmp_path / "broken") == weights(config, tmp_path / "whole")
    assert pixo_ai.compare(str(tmp_path / "whole"), "greedy", 4, max_turns=9).results()["matches"]
