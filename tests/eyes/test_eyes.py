import numpy as np
import pytest
import torch

from pixo_ai import PixoError, load_classifier
from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import PLAY_SPLITS, SPLITS, split_of
from pixo_ai.eyes import measures as reveal
from pixo_ai.eyes import training
from pixo_ai.eyes.calibration import calibration_error, fit_temperature, softmax
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.eyes.deck import Deck, summarise_beliefs
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.library import load_deck
from pixo_ai.eyes.loading import EMBEDDED_EYES
from pixo_ai.eyes.training import train_eyes
from pixo_ai.nn.muon import Muon
from tests.helpers import HOUSE, doodle_folder

SMALL = {"shape": ClassifierConfig(width=8, joined=32), "batch": 32, "precision": "float32"}


@pytest.mark.parametrize("name", [*EMBEDDED_EYES, pytest.param("resnet18", marks=pytest.mark.slow)])
def test_ink_behind_a_closed_door_changes_nothing(name):
    eyes = (
        load_classifier(name)
        if name in EMBEDDED_EYES
        else Eyes(ClassifierConfig(name).build(3), ClassifierConfig(name), "abc", {"mirrors": True})
    )
    sheets, rng = eyes.sheets([HOUSE]), np.random.default_rng(0)
    before, half = eyes.logits(sheets)[0], eyes.size // 2
    for door in range(4):
        changed = sheets.copy()
        changed[0, QUADRANTS.masks(eyes.size)[door]] = rng.integers(256, size=half**2)
        assert (eyes.logits(changed)[0] != before).any(1).tolist() == [bool(view >> door & 1) for view in range(16)]


def test_predict_gives_probabilities_and_the_prior_with_every_door_closed():
    eyes = load_classifier()
    beliefs = eyes.predict([HOUSE, HOUSE], doors="PI")
    assert beliefs.shape == (2, 345)
    assert beliefs.sum(1) == pytest.approx(1, abs=1e-5)
    assert eyes.words[eyes.predict([HOUSE]).argmax()] == "house"
    assert eyes.predict([HOUSE], doors=0) == pytest.approx(1 / 345)
    assert eyes.predict([]).shape == (0, 345)
    with pytest.raises(PixoError, match="list of drawings"):
        eyes.predict(HOUSE)


@pytest.mark.parametrize("eyes", EMBEDDED_EYES)
@pytest.mark.parametrize("split", PLAY_SPLITS)
def test_an_embedded_deck_holds_only_its_split_as_its_eyes_see_it(eyes, split):
    deck = load_deck(Source(), split, eyes)
    assert {SPLITS[split_of(key_id)] for key_id in deck.ids} == {split}
    assert (deck.about["eyes"], deck.ids) == (load_classifier(eyes).hash, load_deck(Source(), split).ids)


def test_the_embedded_deck_is_what_the_eyes_make_of_the_real_drawings(real):
    deck, drawings = load_deck(Source(), "play_val"), load_collection(Source(real / "sample/cat.ndjson"))
    rows = drawings.rows("play_val")
    beliefs = softmax(load_classifier().logits(drawings.sheets(rows, 48)))[..., deck.words.index("cat")]
    assert beliefs == pytest.approx(
        deck.true_probability[[deck.ids.index(key_id) for key_id in drawings.ids(rows)]], abs=2e-3
    )


def test_a_deck_is_renormalised_over_its_own_words_and_drops_those_without_drawings(tmp_path):
    deck = load_deck(Source("doodles", ("sun", "clock", "star")), "play_train")
    assert deck.top_probabilities.astype(float).sum(-1) == pytest.approx(1, abs=2e-3)
    with pytest.warns(PixoWarning, match="no drawing in play_train"):
        assert len(load_deck(Source(doodle_folder(tmp_path, 6)), "play_train", "weak").words) < 12


def test_a_tie_never_goes_to_the_true_word():
    assert summarise_beliefs(np.full((3, 16, 3), 1 / 3), np.arange(3))["true_rank"][:, 0].tolist() == [0, 1, 2]


def test_a_deck_lists_the_likeliest_words_in_order_and_a_tie_goes_to_the_earlier():
    beliefs = np.random.default_rng(0).choice(np.float32([0, 1e-42, 1e-3, 0.01, 0.02]), (5, 16, 30))
    arrays, order = summarise_beliefs(beliefs, np.arange(5)), np.argsort(-beliefs, kind="stable")
    assert np.array_equal(arrays["top_words"], order[..., :10])
    assert np.array_equal(arrays["top_probabilities"], np.sort(beliefs)[..., :-11:-1].astype(np.float16))


def test_calibration_error_by_hand_and_a_known_temperature():
    assert calibration_error(np.array([0.9, 0.9, 0.3, 0.3]), np.array([1, 0, 0, 0])) == pytest.approx((0.4 + 0.3) / 2)
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 8))
    assert fit_temperature(1.7 * logits, (logits + rng.gumbel(size=logits.shape)).argmax(1)) == pytest.approx(
        1.7, rel=0.05
    )


def test_shapley_values_and_orders_on_a_deck_where_only_x_tells():
    word = np.arange(40) % 2
    beliefs = np.array([[np.eye(2)[true if view & 4 else 1 - true] for view in range(16)] for true in word])
    deck = Deck(("a", "b"), ("",) * 40, **summarise_beliefs(beliefs, word))
    assert reveal.shapley_values(deck).mean(0) == pytest.approx([0, 0, 1, 0])
    random, fixed, adaptive, best = (values.mean(0).tolist() for values in reveal.opening_orders(deck, deck).values())
    assert (random, fixed, adaptive, best) == ([0.25, 0.5, 0.75, 1], [1] * 4, [1] * 4, [1] * 4)


class Inky:
    words = ("sun", "star")

    def __init__(self, scale=1.0):
        self.scale, self.greys = scale, []

    def predict(self, sheets):
        self.greys.append((sheets[0] == 128).mean())
        return np.tile([0.6, 0.4], (len(sheets), 1)) * self.scale


def test_other_peoples_eyes_get_covered_sheets_and_must_give_probabilities():
    load_classifier(model := Inky()).predict([HOUSE], "P")
    assert model.greys[-1] == pytest.approx(0.75, abs=0.01)
    with pytest.raises(PixoError, match="softmax"):
        load_classifier(Inky(3))
    with pytest.raises(PixoError, match="do not know the word 'clock'"):
        load_deck(Source("doodles"), "play_val", Inky())


def test_eyes_learn_and_load_as_they_were_saved(tmp_path):
    eyes = train_eyes(load_collection(Source("doodles")), EyesConfig(steps=60, **SMALL), tmp_path)
    drawings, loaded = list(doodles(5)), load_classifier(tmp_path)
    assert (
        np.mean(
            [eyes.words[best] == one.word for best, one in zip(eyes.predict(drawings).argmax(1), drawings, strict=True)]
        )
        > 0.8
    )
    assert np.array_equal(eyes.predict(drawings), loaded.predict(drawings))


def test_eyes_learn_only_from_eyes_train():
    drawings = load_collection(Source("doodles"))
    assert {split_of(key_id) for key_id in drawings.ids(training.Batches(drawings, EyesConfig(), 48).shuffled(0))} == {
        0
    }


def test_interrupted_eyes_end_with_the_same_weights(tmp_path, monkeypatch):
    drawings, plan = load_collection(Source("doodles")), EyesConfig(steps=8, checkpoint_seconds=0, **SMALL)
    whole, batch_at = train_eyes(drawings, plan, tmp_path / "whole"), training.Batches.at

    def until_step_five(batches, step, *others):
        if step == 5:
            raise KeyboardInterrupt
        return batch_at(batches, step, *others)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training.Batches, "at", until_step_five)
        train_eyes(drawings, plan, tmp_path / "broken")
    assert train_eyes(drawings, plan, tmp_path / "broken").hash == whole.hash


def test_a_users_words_start_from_our_weights():
    network, _ = training.first_network(EyesConfig(start="weak"), ("cat", "my own"))
    weak = load_classifier("weak")
    assert torch.equal(network.namer.weight[0], weak.network.namer.weight[weak.words.index("cat")])
    assert torch.equal(network.trunk.patches.weight, weak.network.trunk.patches.weight)


def test_a_dead_units_velocity_never_turns_subnormal():
    weight = torch.nn.Parameter(torch.ones(2, 3))
    optimiser = Muon([weight], 1e-3, 0, torch.float32)
    for step in range(900):
        weight.grad = torch.tensor([[1.0] * 3, [float(step == 0)] * 3])
        optimiser.step()
    alive, dead = optimiser.state[weight]["velocity"].tolist()
    assert alive == pytest.approx([10] * 3)
    assert dead == [0] * 3
