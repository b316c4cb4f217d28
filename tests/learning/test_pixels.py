"""Features that are a dict, `network=cnn`, and the supervised word loss."""

import numpy as np
import pytest
import torch
from torch import nn

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.drawings.source import Source
from pixo_ai.learning.cnn import CNN
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.packing import Unpacking, packed, packing_of
from pixo_ai.learning.training import training_of
from pixo_ai.tasks.board.game.actions import CHOICES
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.reveal.task import Reveal
from tests.helpers import configured, played

pytestmark = pytest.mark.usefixtures("no_pictures")
WORDS = ["sun", "star", "house"]
SMALL = {"data": "doodles", "words": WORDS, "split": "play_val", "sheet_size": 16, "threads": 1}
BRIEF = SMALL | {"task": "reveal", "eyes": "none", "curve": [], "baselines": [], "steps": 300}
CONFIG = configured(TrainingConfig(network="cnn", algorithm="word_ppo", precision="float32"), games=32, rollout=8)


def in_parts(observations):
    sheets = observations["sheets"]
    return {
        "is_open": observations["observation"][:, :4] > 0,
        "ink": 1 - sheets[:, 0] / 255,
        "dark": sheets.min((1, 2, 3)),
    }


class Reading(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        assert inputs == {"is_open": (4,), "ink": (16, 16), "dark": ()}
        self.layer = nn.Linear(16 * 16, actions + 1)

    def forward(self, features):
        assert [tensor.dtype for tensor in features.values()] == [torch.bool, torch.float32, torch.uint8]
        out = self.layer(features["ink"].flatten(1))
        return out[:, 1:], out[:, 0]


class Recalling(Reading):
    def initial_state(self, n):
        return torch.zeros(n, 1)

    def forward(self, features, state):
        return *super().forward(features), state + 1


@pytest.mark.parametrize("rows", [0, 1, 5])
def test_packing_keeps_every_value(rows):
    rng = np.random.default_rng(0)
    features = {
        "odd": rng.integers(256, size=(rows, 3), dtype=np.uint8),
        "floats": rng.normal(size=(rows, 2, 2)).astype(np.float32),
        "flag": rng.random(rows) > 0.5,
        "ids": rng.integers(-5, 5, (rows, 2), np.int16),
    }
    packing = packing_of(features)
    unpacked = Unpacking(packing)(torch.from_numpy(packed(features, packing))[None])
    np.testing.assert_equal({name: tensor[0].numpy() for name, tensor in unpacked.items()}, features)


@pytest.mark.parametrize(("algorithm", "network"), [("ppo", Reading), ("dqn", Recalling), ("word_ppo", Recalling)])
def test_any_algorithm_takes_a_users_dict_and_the_run_plays_again(tmp_path, algorithm, network):
    run = pixo_ai.train(**BRIEF, algorithm=algorithm, features=in_parts, network=network, out=tmp_path / "run")
    again = pixo_ai.compare(run, task="reveal", data="doodles", words=WORDS, split="play_val", curve=[]).results()
    assert again["returns"][0]["mean_return"] == run.results["returns"][0]["mean_return"]
    assert {key: seat[key] for seat in again["agents"].values() for key in ("eyes", "sheet_size")} == {
        "eyes": "none",
        "sheet_size": "16",
    }


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"features": "pixels"}, "network=mlp takes a vector"),
        ({"network": "cnn", "eyes": "sharp"}, "observe=pixels"),
        ({"network": "cnn", "features": in_parts}, "needs features with sheets"),
        ({"features": lambda seen: {"few": np.zeros(2)}, "network": Reading}, "'few' as an array of shape"),
        ({"algorithm": "word_ppo", "eyes": "sharp"}, "names none"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, settings, cause):
    with pytest.raises(PixoError, match=cause):
        pixo_ai.train(**BRIEF | settings, out=tmp_path / "run")


def test_the_cnn_names_the_sheet_in_focus_and_no_word_that_is_ruled_out():
    torch.manual_seed(0)
    network = CNN({"sheets": (2, 16, 16), "focus": (2,), "ruled_out": (2, 5)}, 8, words=(2, 7))
    sheets = torch.randint(256, (1, 2, 16, 16), dtype=torch.uint8)
    ruled_out = torch.zeros(1, 2, 5, dtype=torch.bool)

    def words(sheets, focus):
        logits = network({"sheets": sheets, "focus": torch.tensor([focus]), "ruled_out": ruled_out})[0]
        return logits[0, 2:7].log_softmax(0)

    second = words(sheets, [False, True])
    assert torch.allclose(second, words(sheets.flip(1), [True, False]), atol=1e-5)
    assert not torch.allclose(second, words(sheets, [True, False]), atol=1e-3)
    ruled_out[0, 1, second.argmax()] = True
    assert words(sheets, [False, True]).argmin() == second.argmax()


def test_labels_are_the_words_that_pay_and_only_the_best_word_is_tried():
    task = Reveal(eyes="none", sheet_size=16, data=Source.of("doodles", WORDS))
    batch = played(training_of(CONFIG, task)).flat()
    is_guess = batch.actions > 4
    assert torch.equal(batch.rewards[is_guess] == 1, batch.labels[is_guess] == batch.actions[is_guess] - 5)
    assert 0 < batch.rewards[is_guess].mean() < 1
    assert (batch.masks[:, 5:].sum(1) == 1).all()
    assert played(training_of(configured(CONFIG, algorithm="ppo"), task)).labels is None


@pytest.mark.parametrize("opponent", ["self", "greedy"])
def test_at_the_board_a_label_is_given_just_where_a_word_is_due(opponent):
    task = Board(eyes="none", sheet_size=8, data=Source.of("doodles", WORDS))
    training = training_of(configured(CONFIG, opponents=[opponent], games=8, rollout=48), task)
    batch = played(training)
    steps = batch.flat()
    seen, then = (training.policy.network.unpack(rows) for rows in (steps.features, steps.next_features))
    is_due = seen["observation"][:, Phase.WORD] > 0
    assert torch.equal(steps.labels >= 0, is_due)
    is_right = (steps.actions - CHOICES == steps.labels)[is_due]
    progress = [pixo_ai.named(one["observation"], "progress")[is_due, 0] for one in (seen, then)]
    assert 0 < is_right.float().mean() < 1
    assert (progress[1] > progress[0])[is_right].all()
    assert training.learner.update(batch, 0.0)["word_loss"] > 0


@pytest.mark.slow
def test_the_preset_learns_to_see_and_its_word_loss_is_what_teaches_it(tmp_path):
    settings = SMALL | {"experiment": "no_eyes", "steps": 8000, "curve": [], "precision": "float32"}
    ppo = {"copies": 1, "games": 64, "minibatch": 128}
    run = pixo_ai.train(**settings, ppo=ppo, out=tmp_path / "with")
    without = pixo_ai.train(**settings, ppo=ppo | {"word_weight": 0}, out=tmp_path / "without")
    assert run.results["returns"][0]["accuracy"] > 0.8 > 0.6 > without.results["returns"][0]["accuracy"]
    assert [row["split"] for row in run.results["splits"]] == ["eyes_train", "play_val"]
    assert len(run.figure("learning_curves").axes[0].lines) == 2
