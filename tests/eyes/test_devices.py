import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import training
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.nn import muon
from pixo_ai.nn.checkpoints import load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import full_precision, pick_device, repeatable
from pixo_ai.nn.supervised import fed
from tests.helpers import HOUSE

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
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (8, 6))
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_80"])
    assert [str(pick_device(name)) for name in ("auto", "cuda:1", "cpu")] == ["cuda:0", "cuda:1", "cpu"]
    with pytest.raises(PixoError, match="no cuda:2"):
        pick_device("cuda:2")


@pytest.mark.parametrize(
    ("card", "picked"),
    [((6, 1), "cpu"), ((7, 0), "cpu"), ((7, 5), "cuda"), ((8, 9), "cuda"), ((9, 0), "cpu"), ((13, 0), "cuda")],
)
def test_auto_passes_over_a_card_that_torch_has_no_kernels_for(monkeypatch, card, picked):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: card)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "sm_100", "compute_120"])
    assert pick_device("auto").type == picked
    if picked == "cpu":
        with pytest.raises(PixoError, match="no kernels"):
            pick_device("cuda")


def test_mps_is_taken_only_on_request(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [pick_device(name).type for name in ("auto", "mps")] == ["cpu", "mps"]


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="this torch has no such setting")
def test_eyes_work_under_torchs_newer_setting_of_precision_and_leave_it_as_it_was():
    convolutions = torch.backends.cudnn.conv
    convolutions.fp32_precision = "ieee"
    try:
        assert pixo_ai.load_classifier("weak").predict([HOUSE]).sum() == pytest.approx(1, abs=1e-4)
    finally:
        convolutions.fp32_precision = "tf32"
    with full_precision():
        assert convolutions.fp32_precision == "ieee"
    assert convolutions.fp32_precision == "tf32"


def test_a_repeatable_training_on_cuda_leaves_attentions_fused_kernels_out():
    kernels = (torch.backends.cuda.flash_sdp_enabled, torch.backends.cuda.mem_efficient_sdp_enabled)
    with repeatable(torch.device("cuda")):
        assert not any(is_enabled() for is_enabled in kernels)
    assert all(is_enabled() for is_enabled in kernels)


def test_a_resumed_optimisers_state_has_its_weights_strides(tmp_path):
    def layer_and_optimiser():
        layer = torch.nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)
        return layer, torch.optim.AdamW(layer.parameters())

    (layer, optimiser), (resumed, its_optimiser) = layer_and_optimiser(), layer_and_optimiser()
    layer(torch.randn(1, 3, 5, 5)).sum().backward()
    optimiser.step()
    save_checkpoint(tmp_path / "checkpoint", [layer], [optimiser], {"step": 1, "settings": {}})
    load_checkpoint(tmp_path / "checkpoint", [resumed], [its_optimiser], {})
    state = its_optimiser.state[resumed.weight]["exp_avg"]
    assert state.stride() == resumed.weight.stride() != resumed.weight.contiguous().stride()
    assert torch.equal(state, optimiser.state[layer.weight]["exp_avg"])


def training_on_a_cpu_with_bfloat16(monkeypatch, **settings):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    config = EyesConfig(**{"shape": ClassifierConfig(width=24, joined=16), "batch": 8, "device": "cpu"} | settings)
    return training.EyesTraining(load_collection(Source("doodles", ("sun", "star"))), config)


@pytest.mark.parametrize("size", [32, 48])
def test_each_convolution_of_our_trunk_has_the_gradient_in_bfloat16_that_it_has_in_float32(size):
    """At 32 pixels it meets a faulty kernel, though only on a CPU that has bfloat16."""
    torch.manual_seed(0)
    trunk = ClassifierConfig(size=size, width=16).build(2).trunk
    given = {}
    for layer in trunk.modules():
        if isinstance(layer, torch.nn.Conv3d):
            layer.register_forward_pre_hook(lambda layer, inputs: given.update({layer: inputs[0].detach()}))
    trunk(torch.randint(256, (8, size, size), dtype=torch.uint8))
    assert len(given) == 4
    for layer, maps in given.items():
        exact = layer.forward(maps)
        with torch.autocast("cpu", torch.bfloat16):
            rounded = layer.forward(maps).float()
        direction = torch.randn_like(exact)
        (right,) = torch.autograd.grad(exact, layer.weight, direction)
        (found,) = torch.autograd.grad(rounded, layer.weight, direction)
        assert (found - right).norm() < 0.02 * right.norm()


@pytest.mark.parametrize("shape", [ClassifierConfig(), ClassifierConfig(size=32, width=16, joined=64)])
def test_auto_takes_a_cpus_bfloat16_for_large_and_small_eyes(monkeypatch, shape):
    assert training_on_a_cpu_with_bfloat16(monkeypatch, shape=shape).precision == torch.bfloat16


def test_auto_passes_over_a_cpus_bfloat16_if_its_kernels_are_wrong(monkeypatch):
    forward = torch.nn.Conv3d.forward

    def faulty(layer, maps):
        return forward(layer, maps).roll(int(torch.is_autocast_enabled("cpu")), 1)

    monkeypatch.setattr(torch.nn.Conv3d, "forward", faulty)
    assert training_on_a_cpu_with_bfloat16(monkeypatch).precision == torch.float32
    assert training_on_a_cpu_with_bfloat16(monkeypatch, precision="bfloat16").precision == torch.bfloat16


def test_keen_teaches_in_bfloat16(monkeypatch):
    pupil = training_on_a_cpu_with_bfloat16(monkeypatch, teacher="keen", precision="bfloat16")
    assert pupil.learn(0, pupil.batch_at(0)).isfinite()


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
