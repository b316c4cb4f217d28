import re

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import pixo_ai
from pixo_ai.core.migrations import migrated_header
from pixo_ai.eyes.config import ClassifierConfig
from pixo_ai.nn.checkpoints import set_weights, weights_of
from tests.helpers import HOUSE

TINY = ["experiment=eyes", "data=doodles", "data.words=[house,sun]", "data.per_word=40", "steps=2", "vision.batch=4"]
OWN = """
from torch import nn

class Flat(nn.Sequential):
    def __init__(self, words, hidden=4):
        super().__init__(nn.Flatten(), nn.Linear(3 * 64 * 64, hidden), nn.Linear(hidden, words))

class Short(Flat):
    def __init__(self, words):
        super().__init__(words + 1)

class Broken(Flat):
    def forward(self, pictures):
        raise KeyError("oops")

class Lazy(nn.Sequential):
    def __init__(self, words):
        super().__init__(nn.Conv2d(3, 4, 5, 4), nn.LazyBatchNorm2d(), nn.Flatten(), nn.LazyLinear(words))

class Viewing(nn.Module):
    def __init__(self, words):
        super().__init__()
        self.conv, self.head = nn.Conv2d(3, 4, 12, 12), nn.Linear(64, words)

    def forward(self, pictures):
        return self.head(self.conv(pictures).view(len(pictures), -1))

class Finished:
    def __init__(self, words):
        pass
"""


@pytest.mark.slow
def test_a_network_of_ones_own_gets_its_arguments_and_the_size_that_it_needs(pixo, tmp_path):
    (tmp_path / "own_backbone.py").write_text(OWN)
    pixo("train", *TINY, "eyes=mine", "+parts.mine._target_=own_backbone.Flat", "+parts.mine.hidden=5", "out=run")
    run = pixo_ai.load_run("run")
    assert run.config["vision"]["size"] == 64
    assert run.manifest["devices"][0].startswith("cuda:0" if torch.cuda.is_available() else "cpu in ")
    assert pixo_ai.load_classifier(run).network.model[1].out_features == 5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("eyes=own_backbones:Short", "must give 2 logits"),
        ("eyes=own_backbones:Broken", "KeyError('oops')"),
        ("eyes=own_backbones:Finished", "not a torch module"),
        ("eyes=resnet19", "resnet18"),
        ("vision.pretrained=true", "no pretrained weights"),
        ("vision.teacher=nobody", "unknown eyes"),
        ("device=cuda:99", "cuda"),
        ("device=tpu", "auto, cpu, cuda, cuda:N or mps"),
        ("eyes=sharp pattern=grid4", "are for pattern=quadrants"),
    ],
)
def test_what_cannot_train_is_refused_before_there_is_a_folder(pixo, tmp_path, given, message):
    (tmp_path / "own_backbones.py").write_text(OWN)
    assert message in pixo("train", *TINY, *given.split(), "out=run", fails=True)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("alexnet", 64),
        ("inception_v3", 304),
        ("vit_b_32", 224),
        ("googlenet", 48),
        ("timm/vit_small_patch14_dinov2", 112),
    ],
)
def test_a_model_gets_the_size_that_it_needs_and_leaves_no_weight_unused(name, size):
    shape = ClassifierConfig(name).fitted(3)
    assert shape.size == size
    network = shape.build(3)
    network(torch.zeros(2, size, size, dtype=torch.uint8), torch.ones(2, 1, dtype=int), torch.zeros(2)).sum().backward()
    assert all(weight.grad is not None for weight in network.parameters() if weight.requires_grad)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["resnet18", "timm/resnet18"])
def test_pretrained_weights_are_started_from_and_never_needed_again(pixo, tmp_path, name):
    weights = {key: value.contiguous() for key, value in ClassifierConfig(name).build(1000).model.state_dict().items()}
    save_file(weights, tmp_path / "weights.safetensors")
    pixo("train", *TINY, f"eyes={name}", "vision.pretrained=weights.safetensors", "vision.learning_rate=0", "out=run")
    (tmp_path / "weights.safetensors").unlink()
    kept = pixo_ai.load_classifier("run").network.model.conv1.weight
    assert torch.equal(kept.half(), weights["conv1.weight"].half())
    assert "not a .safetensors" in pixo("train", *TINY, f"eyes={name}", "vision.pretrained=gone", fails=True)


@pytest.mark.parametrize("name", ["Lazy", "Viewing"])
def test_a_network_of_ones_own_may_be_lazy_or_view_its_maps(pixo, tmp_path, name):
    (tmp_path / "own_shapes.py").write_text(OWN)
    pixo("train", *TINY, f"eyes=own_shapes:{name}", "out=run")
    assert pixo_ai.load_classifier("run").predict([HOUSE]).shape == (1, 2)


def test_mnasnet_takes_its_weights_back():
    network = ClassifierConfig("mnasnet0_5").build(2)
    weights = {name: array + 1 for name, array in weights_of(network).items()}
    set_weights(network, weights)
    assert all(np.array_equal(array, weights[name]) for name, array in weights_of(network).items())


@pytest.mark.slow
def test_densenet_takes_weights_under_their_published_names(tmp_path):
    weights = ClassifierConfig("densenet121").build(2).model.state_dict()
    published = {
        re.sub(r"(layer\d+\.(norm|conv))(\d)", r"\1.\3", name): one.contiguous() for name, one in weights.items()
    }
    assert len(published.keys() - weights.keys()) > len(weights) / 2
    save_file(published, tmp_path / "weights.safetensors")
    started = ClassifierConfig("densenet121", pretrained=str(tmp_path / "weights.safetensors")).build(2, is_new=True)
    torch.testing.assert_close(started.model.state_dict(), weights)


def paper_as_seen_by(shape):
    network, seen = shape.build(2).eval(), []
    network.model.register_forward_pre_hook(lambda _, given: seen.append(given[0][0, :, 0, 0].tolist()))
    network(torch.full((1, shape.size, shape.size), 255, dtype=torch.uint8), torch.full((1, 1), 15), torch.zeros(1))
    return seen[0]


@pytest.mark.parametrize(
    ("name", "given", "white"),
    [
        ("squeezenet1_1", {}, [0.515 / 0.229, 0.544 / 0.224, 0.594 / 0.225]),
        ("squeezenet1_1", {"mean": [0, 0, 0.5], "std": [1, 0.5, 1]}, [1, 2, 0.5]),
        pytest.param("timm/test_vit", {}, [1, 1, 1], marks=pytest.mark.slow),
        pytest.param("googlenet", {}, [1, 1, 1], marks=pytest.mark.slow),
    ],
)
def test_pretrained_weights_get_the_scaling_that_they_expect(name, given, white):
    assert paper_as_seen_by(ClassifierConfig(name, pretrained=True, **given).fitted(2)) == pytest.approx(
        white, rel=1e-5
    )


def test_stored_eyes_keep_the_scaling_that_they_learned_with():
    header = migrated_header("eyes", {"shape": {"network": "squeezenet1_1", "pretrained": True}})
    assert paper_as_seen_by(ClassifierConfig(**header["shape"])) == pytest.approx([0.55 / 0.225] * 3)
