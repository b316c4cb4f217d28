import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.nn import muon
from pixo_ai.nn.devices import pick_device
from pixo_ai.nn.feeding import fed
from pixo_ai.sketches.collection import load_collection
from pixo_ai.sketches.doodles import doodles
from pixo_ai.sketches.source import Source
from pixo_ai.vision import training
from pixo_ai.vision.config import ClassifierConfig, EyesConfig

SHAPES = [
    ClassifierConfig(width=4, joined=8),
    ClassifierConfig("regions", 32, 4, 8, 8, 1, pattern="grid4"),
    ClassifierConfig("squeezenet1_1", 32),
]


def test_a_device_that_is_absent_is_an_error(monkeypatch, pixo):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for command in ("reveal", "compare"):
        assert "no cuda device" in pixo(command, "device=cuda", fails=True)
    assert "no cuda device" in pixo("classify", "doodles", "--device", "cuda", fails=True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert [str(pick_device(name)) for name in ("auto", "cuda:1", "cpu")] == ["cuda:0", "cuda:1", "cpu"]
    with pytest.raises(PixoError, match="no cuda:2"):
        pick_device("cuda:2")


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.network)
def test_a_network_keeps_to_the_device_that_it_is_on(shape):
    """Fake tensors stand on a device that is not there, and raise when they meet one from another."""
    network = shape.build(3).eval()
    tensors = dict(network.named_parameters()) | dict(network.named_buffers())
    given = torch.zeros(2, shape.size, shape.size, dtype=torch.uint8), torch.ones(2, 1, dtype=int), torch.zeros(2) > 0
    with FakeTensorMode(), torch.no_grad():
        placed = {name: torch.empty(one.shape, dtype=one.dtype, device="meta") for name, one in tensors.items()}
        inputs = tuple(torch.empty(one.shape, dtype=one.dtype, device="meta") for one in given)
        assert torch.func.functional_call(network, placed, inputs).device.type == "meta"


def test_muon_on_whole_matrices_together_steps_as_it_does_on_each_alone():
    torch.manual_seed(0)
    alone = [torch.nn.Parameter(torch.randn(6, 2, 3, 3)) for _ in range(2)]
    together = [torch.nn.Parameter(weight.detach().clone()) for weight in alone]
    first, second = (muon.Muon(weights, 0.1, 0.1, torch.float32) for weights in (alone, together))
    for _ in range(3):
        for one, other in zip(alone, together, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        first.step()
        with torch.no_grad():
            second._step_together(together, second.param_groups[0])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)


def test_batches_that_threads_make_ahead_come_in_their_order():
    batches = fed(lambda step: [torch.zeros(step)], range(3, 40), torch.device("meta"))
    assert [(len(batch), batch.device.type) for (batch,) in batches] == [(step, "meta") for step in range(3, 40)]


@pytest.mark.gpu
@pytest.mark.parametrize("shape", SHAPES[:2], ids=lambda shape: shape.network)
def test_eyes_learn_on_a_gpu_and_resume_bit_for_bit(shape, tmp_path, monkeypatch):
    drawings, step = load_collection(Source("doodles")), torch.optim.AdamW.step
    config = EyesConfig(shape, steps=12, batch=32, device="cuda", teacher="weak", checkpoint_seconds=0)
    whole, steps = training.train_eyes(drawings, config, tmp_path / "whole"), iter(range(12))

    def until_step_five(optimiser):
        if next(steps) == 5:
            raise KeyboardInterrupt
        return step(optimiser)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(torch.optim.AdamW, "step", until_step_five)
        training.train_eyes(drawings, config, tmp_path / "broken")
    assert training.train_eyes(drawings, config, tmp_path / "broken").hash == whole.hash
    assert whole.device.type == "cuda"


@pytest.mark.gpu
def test_eyes_believe_on_a_gpu_what_they_do_on_the_processor(tmp_path, monkeypatch):
    drawings = list(doodles(3))
    beliefs = [pixo_ai.load_classifier("sharp", device).predict(drawings, "PO") for device in ("cpu", "cuda")]
    assert np.abs(beliefs[0] - beliefs[1]).max() < 1e-4
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path))
    run = pixo_ai.reveal(data="doodles", device="cuda", out=tmp_path / "run")
    assert run.manifest["devices"] == ["cuda:0 in float32"]
