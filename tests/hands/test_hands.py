"""The hand as a part, and `pixo draw`."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.core.parts import Part
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import PAPER, render
from pixo_ai.hands.placed import PLACEMENTS

CORNER = [[[10, 60, 60], [20, 20, 90]]]


class Corner:
    def __init__(self, strokes=CORNER):
        self.strokes = strokes

    def draw(self, words, rng):
        return [self.strokes for _ in words]


class Raising:
    def draw(self, words, rng):
        raise KeyError("no ink")


class Short:
    def draw(self, words, rng):
        return [CORNER]


def sheets_of(drawings):
    return render(*pack_together([drawing.points for drawing in drawings]))


def test_dealt_gives_the_splits_own_drawings_where_the_eyes_see_them():
    hand = pixo_ai.load_hand("dealt", "doodles", "play_val")
    real = {one.key_id: one for one in pixo_ai.read_drawings("doodles") if one.split == "play_val"}
    drawn = hand.drawings(["sun", "House"] * 10, np.random.default_rng(0))
    assert [real[one.key_id].word for one in drawn] == ["sun", "house"] * 10
    assert len({one.key_id for one in drawn}) > 3
    strokes = hand.draw(["sun", "House"] * 10, np.random.default_rng(0))
    in_place = pixo_ai.sheets([{"drawing": one, "in_place": True} for one in strokes])
    assert np.abs(in_place.astype(int) - pixo_ai.sheets([real[one.key_id] for one in drawn])).mean() < 1.5
    stock = hand.stock(["sun"], 1000, None)
    assert sorted(one.key_id for one in stock) == sorted(key for key, one in real.items() if one.word == "sun")


def test_placed_offers_one_drawing_in_every_placement_and_keeps_its_split():
    stock = pixo_ai.load_hand("placed", "doodles").stock(["umbrella"], 1, None)
    assert {one.split for one in stock} == {"play_test"}
    assert len({one.key_id for one in stock}) == len(PLACEMENTS)
    sheet = dict(zip(PLACEMENTS, sheets_of(stock).astype(int), strict=True))
    whole = sheet["as drawn"]
    turned = {"mirrored": whole[:, ::-1], "turned left": np.rot90(whole), "turned right": np.rot90(whole, -1)}
    for name, wanted in (turned | {"upside down": np.rot90(whole, 2)}).items():
        assert np.abs(sheet[name] - wanted).mean() < 1.5
    inked = {name: (one.reshape(2, 32, 2, 32) < PAPER).any(axis=(1, 3)).ravel().tolist() for name, one in sheet.items()}
    assert [inked[f"under {door}"] for door in "PIXO"] == np.eye(4, dtype=bool).tolist()
    assert (sheet["repeated"] == np.min([sheet[f"under {door}"] for door in "PIXO"], axis=0)).all()


def test_a_users_strokes_stay_where_they_are_and_its_arguments_change_its_hash():
    hand = pixo_ai.load_hand(Corner)
    assert hand.draw(["anything"], 0) == [CORNER]
    (sheet,) = sheets_of(hand.stock(["cat"], 1, np.random.default_rng(0)))
    assert sheet[:32, :32].min() < 50
    assert sheet[32:].min() == sheet[:, 32:].min() == PAPER
    floats = pixo_ai.load_hand(Part("floats", Corner, {"strokes": [np.array(CORNER[0]) + 0.2]}))
    assert floats.draw(["cat"], 0) == [CORNER]
    assert floats.hash != hand.hash
    assert "generated" in hand.caveats[0]


@pytest.mark.parametrize(
    ("strokes", "reason"),
    [
        ([], "blank"),
        (None, "not a list"),
        ([[[0, 300], [0, 10]]], "300 is off the sheet"),
        ([[[0, 5], [-4, 10]]], "-4 is off the sheet"),
        ([[[0, float("nan")], [0, 10]]], "not a number"),
        ([[[0, 1, 2], [0, 1]]], "one y for each x"),
        ([[["a", "b"], [0, 1]]], "not a number"),
        ([1, 2], "not made of strokes"),
        ([[[0] * 60_000, [0] * 60_000]], "limit"),
    ],
)
def test_bad_strokes_get_an_error_that_names_the_hand_and_the_word(strokes, reason):
    with pytest.raises(PixoError, match=f"the hand Corner drew a bad 'cat'.*{reason}"):
        pixo_ai.load_hand(Corner(strokes)).draw(["cat"], 0)


@pytest.mark.parametrize(
    ("hand", "words", "reason"),
    [
        (Raising, ["cat"], r"the hand Raising raised KeyError\('no ink'\) at .*test_hands.py"),
        (Short, ["cat", "dog"], "the hand Short was asked for 2 words, and returned a list of 1"),
        (object(), ["cat"], "needs a `draw"),
        (Corner, "cat", "a list of words"),
        ("lerned", ["cat"], "Did you mean 'learned'"),
        ("learned", ["catt"], "cannot draw 'catt'. Did you mean 'cat'"),
        ("dealt", ["cat"], "needs the drawings themselves"),
        (Part("hot", "learned", {"temprature": 2}), ["cat"], "Did you mean 'temperature'"),
        (Part("clear", "learned.v1", {"clarity": 1}), ["cat"], "learned without a generator.rater"),
    ],
)
def test_other_faults_are_named(hand, words, reason):
    with pytest.raises(PixoError, match=reason):
        pixo_ai.load_hand(hand).draw(words, 0)


def test_the_learned_hand_draws_what_it_is_asked_for_and_repeats_with_its_seed():
    hand, words = pixo_ai.load_hand(), ["house", "star", "ladder", "hot_dog", "bicycle", "cat"] * 4
    drawings, eyes = hand.draw(words, np.random.default_rng(0)), pixo_ai.load_classifier("sharp")
    assert len(hand.words) == 345
    assert len(set(map(json.dumps, drawings))) == len(words)
    named = [eyes.words[best] for best in eyes.predict(drawings).argmax(1)]
    assert np.mean([one == word.replace("_", " ") for one, word in zip(named, words, strict=True)]) > 0.6
    assert hand.draw(["star"], 1) == hand.draw(["star"], 1) != hand.draw(["star"], 2)
    assert hand.draw([], 1) == []


def test_draw_writes_strokes_that_read_back_as_generated_and_pictures(pixo):
    assert "Wrote 4 drawings" in pixo("draw", "sun", "hot-dog", "-n", 2, "--out", "new/drawn.ndjson")
    drawings = pixo_ai.read_drawings("new/drawn.ndjson")
    assert [one.word for one in drawings] == ["sun", "sun", "hot dog", "hot dog"]
    with pytest.warns(pixo_ai.PixoWarning, match="generated by a program"):
        pixo_ai.load_deck("all", "weak", "new")
    pixo("draw", "sun", "star", "-n", 3, "--hand", "placed", "--data", "doodles", "--out", "sheet.png")
    assert Image.open("sheet.png").size == (3 * 196 + 4, 2 * 224 + 4)
    assert ".ndjson" in pixo("draw", "sun", "--out", "sun.txt", fails=True)
    assert "Lower -n" in pixo("draw", "sun", "-n", 401, "--out", "sun.png", fails=True)
    before = Path("new/drawn.ndjson").read_text()
    assert "overwrite" in pixo(
        "draw", "sun", "--hand", "dealt", "--data", "new", "--out", "new/drawn.ndjson", fails=True
    )
    assert Path("new/drawn.ndjson").read_text() == before
