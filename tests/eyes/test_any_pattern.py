import numpy as np
import pytest
import torch

from pixo_ai import PixoError, load_classifier, read_drawings
from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.patterns import PATTERNS, QUADRANTS, load_pattern
from pixo_ai.drawings.render import DOOR_GREY
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.batches import Batches
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.library import load_deck, load_live_deck
from pixo_ai.eyes.live_decks import EncodedDeck, SheetDeck
from pixo_ai.eyes.training import first_network, train_eyes
from tests.helpers import HOUSE

GRID = PATTERNS["grid3"]
TRIANGLES = load_pattern([np.tri(32, dtype=bool), ~np.tri(32, dtype=bool)])
DOODLES = Source("doodles", ("house", "ladder", "sun"))


def small(pattern):
    return ClassifierConfig("regions", 32, 4, 24, 16, 1, pattern=pattern.stored())


def trained(folder, pattern, **options):
    config = EyesConfig(small(pattern), **{"steps": 70, "batch": 12, "warm_up": 2, "precision": "float32"} | options)
    return train_eyes(load_collection(DOODLES), config, folder)


def accuracy(eyes, said=lambda word: word):
    drawings = [one for one in doodles(6) if one.word in eyes.words]
    best = eyes.predict(drawings).argmax(1)
    return np.mean([eyes.words[number] == said(one.word) for number, one in zip(best, drawings, strict=True)])


@pytest.fixture(scope="module")
def grid_eyes(tmp_path_factory):
    trained(folder := tmp_path_factory.mktemp("grid"), GRID)
    return folder


@pytest.mark.parametrize("pattern", [GRID, TRIANGLES], ids=["grid3", "triangles"])
@pytest.mark.parametrize("network", ["regions", pytest.param("squeezenet1_1", marks=pytest.mark.slow)])
def test_ink_in_a_closed_region_changes_nothing(pattern, network):
    shape = small(pattern) if network == "regions" else ClassifierConfig(network, 32, pattern=pattern.stored())
    torch.manual_seed(0)
    eyes, rng = Eyes(shape.build(30), shape, ["a"] * 30, {}), np.random.default_rng(0)
    sheets, views = eyes.sheets([HOUSE]), [1, 2, pattern.all_open - 1]
    before = eyes.logits(sheets, views)[0]
    for region, mask in enumerate(pattern.masks(32)):
        changed = np.where(mask, rng.integers(256, size=sheets.shape, dtype=np.uint8), sheets)
        assert (eyes.logits(changed, views)[0] != before).any(1).tolist() == pattern.open_in(views)[:, region].tolist()


def test_the_head_alone_believes_what_the_whole_network_does(grid_eyes):
    deck, eyes = (
        load_live_deck(Source("doodles", ("sun", "house")), "play_val", GRID, grid_eyes),
        load_classifier(grid_eyes),
    )
    drawings = load_collection(Source("doodles", ("sun", "house")))
    is_open = np.random.default_rng(0).random((len(deck), 9)) < np.linspace(0, 1, len(deck))[:, None]
    logits = eyes.logits(drawings.sheets(drawings.rows("play_val"), 32), GRID.view_of(is_open)[:, None])
    assert isinstance(deck, EncodedDeck)
    assert deck.beliefs(np.arange(len(deck)), is_open) == pytest.approx(softmax(logits[:, 0, [0, 2]]), abs=5e-3)
    assert accuracy(eyes) > 0.8
    assert len(set(eyes.temperatures.tolist())) > 2


def test_our_eyes_are_refused_on_another_pattern_and_a_users_are_warned_of(grid_eyes):
    with pytest.raises(PixoError, match="trained for pattern=quadrants, and cannot read grid3. Train"):
        load_live_deck(DOODLES, "play_val", GRID)
    with pytest.raises(PixoError, match="trained for pattern=grid3.*Use eyes=sharp"):
        load_deck(DOODLES, "play_val", grid_eyes)

    class Greys:
        words, size = DOODLES.words, 48

        def predict(self, sheets):
            grey = (sheets == DOOR_GREY).mean((1, 2))
            return torch.tensor(np.stack([grey, 1 - grey, 0 * grey], 1), dtype=torch.bfloat16)

    with pytest.warns(PixoWarning, match="do not say that they were trained for pattern=grid3"):
        deck = load_live_deck(DOODLES, "play_val", GRID, Greys())
    assert isinstance(deck, SheetDeck)
    assert deck.beliefs(np.arange(2), GRID.open_in([1, 7]))[:, 0] == pytest.approx([8 / 9, 6 / 9], abs=0.02)


@pytest.mark.slow
def test_eyes_for_strokes_learn_from_just_the_ink_of_their_view(tmp_path):
    strokes = PATTERNS["strokes"]
    batch = Batches(load_collection(DOODLES), EyesConfig(small(strokes), batch=200, mirror=0), 32, strokes, 32).at(0)
    drawn, whole = ((255 - sheets.numpy().astype(float)).sum((1, 2)) for sheets in (batch.sheets, batch.whole))
    assert np.abs(drawn / whole - strokes.open_in(batch.views[:, 0]).mean(1)).mean() < 0.06
    trained(tmp_path, strokes)
    named = (load_deck(DOODLES, "play_train", tmp_path, pattern=strokes).true_rank == 0).mean(0)
    assert len(named) == 9
    assert named[-1] > 0.8


@pytest.mark.slow
def test_a_pupil_learns_what_its_teacher_believes_even_against_the_words(grid_eyes, tmp_path):
    teacher = load_classifier(grid_eyes)
    teacher.words = teacher.words[::-1]
    pupil = trained(tmp_path, QUADRANTS, teacher=teacher, teacher_weight=1, placed=0.2, clutter=0.2)
    assert accuracy(pupil, dict(zip(pupil.words, teacher.words, strict=True)).get) > 0.8


def test_quantised_eyes_load_as_they_were_rounded(tmp_path):
    shape = ClassifierConfig("regions", 32, 16, 64, 64, 1)
    eyes = Eyes(shape.build(3), shape, "abc", {"bits": 6})
    before = eyes.predict([HOUSE])
    eyes.round_as_stored()
    eyes.save(tmp_path / "eyes.safetensors")
    assert np.array_equal(load_classifier(tmp_path).predict([HOUSE]), eyes.predict([HOUSE]))
    assert 0 < np.abs(eyes.predict([HOUSE]) - before).max() < 0.05


def test_eyes_that_are_turned_to_strokes_start_by_seeing_each_stage_as_a_whole_sheet():
    weak = load_classifier("weak")
    network, shape = first_network(EyesConfig(ClassifierConfig(pattern="strokes"), start="weak"), weak.words)
    eyes = Eyes(network, shape, weak.words, {})
    stages = eyes.sheets([HOUSE])
    whole = weak.logits(stages[0], [15])[:, 0] * weak.temperatures[15]
    assert eyes.logits(stages, eyes.pattern.views[1:])[0] == pytest.approx(whole, abs=1e-3)


def test_the_embedded_deck_of_strokes_is_what_its_eyes_make_of_the_real_drawings(real):
    deck, eyes = load_deck(Source(), "play_val", pattern=PATTERNS["strokes"]), load_classifier("sharp_strokes")
    cats = [one for one in read_drawings(real / "sample/cat.ndjson") if one.split == "play_val"]
    stored = deck.true_probability[[deck.ids.index(one.key_id) for one in cats], 5]
    assert eyes.predict(cats, 0b11111)[:, eyes.words.index("cat")] == pytest.approx(stored, abs=2e-3)
    assert (deck.about["eyes"], deck.ids) == (eyes.hash, load_deck(Source(), "play_val").ids)
