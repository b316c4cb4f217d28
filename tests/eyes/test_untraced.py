import json

import numpy as np
import pytest
from PIL import Image, ImageDraw

import pixo_ai
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.config import ClassifierConfig
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.library import load_deck
from tests.helpers import HOUSE

COLOURS = {"apple": (200, 0, 0), "leaf": (0, 120, 0)}
NETWORK = "tests.eyes.test_untraced:by_colour"
TRAINING = ["experiment=eyes", f"eyes={NETWORK}", "vision.pictures=true", "vision.size=32", "vision.batch=8"]


def ring(path, colour, number=0, size=(40, 40)):
    """Whatever its colour, it is traced to the same strokes."""
    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).ellipse(
        (2 + number % 6, 2 + number // 6, size[0] - 3, size[1] - 3), outline=colour, width=4
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path)
    return path


def rings(folder, **counts):
    first = 0
    for split, count in counts.items():
        for word, colour in COLOURS.items():
            for number in range(first, first + count):
                ring(folder / split / word / f"{number}.png", colour, number)
        first += count
    return folder


def by_colour(words):
    from torch import nn

    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(3, words))


class RedOrGreen:
    takes_pictures = True
    size = 32
    words = tuple(COLOURS)

    def predict(self, sheets):
        is_green = sheets[..., 1].mean((1, 2)) > sheets[..., 0].mean((1, 2))
        return np.eye(2)[is_green.astype(int)]


def test_a_picture_keeps_its_colour_and_proportions_under_the_doors(tmp_path):
    (drawing,) = pixo_ai.read_drawings(ring(tmp_path / "apple.png", COLOURS["apple"], size=(128, 64)))
    picture, strokes = pixo_ai.sheets([drawing, HOUSE], "PIX", 128, pictures=True)
    expected = np.full((128, 128, 3), 255)
    expected[32:96] = Image.open(tmp_path / "apple.png")
    expected[64:, 64:] = 128
    assert np.array_equal(picture, expected)
    assert np.array_equal(strokes[..., 1], pixo_ai.sheets([HOUSE], "PIX", 128)[0])


def test_a_deck_shows_each_drawing_its_own_picture_among_strokes(tmp_path):
    rings(tmp_path, any=3)
    (tmp_path / "a.ndjson").write_text(json.dumps({"word": "apple", "drawing": HOUSE}))
    deck = load_deck(Source(tmp_path), "all", RedOrGreen)
    assert len(deck) == 7
    assert (deck.true_rank[:, 1:] == 0).all()


def test_classify_does_not_trace_for_such_eyes(pixo, tmp_path, monkeypatch):
    monkeypatch.setattr("pixo_ai.drawings.formats.pictures.trace", lambda ink: 1 / 0)
    rings(tmp_path / "data", any=1)
    eyes = "tests.eyes.test_untraced:RedOrGreen"
    answers = json.loads(pixo("classify", "data", "--eyes", eyes, "--json", "--traced", "seen.png"))
    assert [answer["words"][0] for answer in answers] == list(COLOURS)
    assert COLOURS["leaf"] in {colour for _, colour in Image.open("seen.png").getcolors(10**6)}


def test_a_colour_behind_a_closed_door_changes_nothing_for_a_backbone():
    shape = ClassifierConfig(NETWORK, size=32, pictures=True)
    eyes = Eyes(shape.build(3), shape, "abc", {"mirrors": True})
    sheets = eyes.sheets([HOUSE])
    before = eyes.logits(sheets)[0]
    for door in range(4):
        changed = sheets.copy()
        changed[0, eyes.pattern.masks(32)[door], 2] = 0
        assert (eyes.logits(changed)[0] != before).any(1).tolist() == [bool(view >> door & 1) for view in range(16)]


def test_a_backbone_learns_colours_by_the_folders_splits_and_is_refused_under_others(pixo, tmp_path, no_pictures):
    rings(tmp_path / "data", train=12, val=3, test=5)
    own_splits = ["data=folder", "data.path=data", "data.split_by=folders"]
    pixo("train", *TRAINING, *own_splits, "steps=80", "vision.learning_rate=0.1", "out=run")
    results = pixo_ai.load_run(tmp_path / "run").results
    assert (results["masks"]["15"]["n"], results["masks"]["15"]["top1"]) == (10, 1)
    assert any("the folders' own" in caveat for caveat in results["caveats"])
    assert "know some that are now held out" in pixo(
        "reveal", "eyes=run", *own_splits[:2], "data.split=all", fails=True
    )


def test_each_folder_gives_its_split_and_train_may_be_a_word_too(tmp_path):
    rings(tmp_path, Training=1, valid=2, play_train=3, test=4)
    ring(tmp_path / "test/train/1.png", "black")
    drawings = load_collection(Source(tmp_path, split_by="folders"))
    counts = {split: len(drawings.rows(split)) for split in ("eyes_train", "eyes_val", "play_train", "play_test")}
    assert counts == {"eyes_train": 2, "eyes_val": 4, "play_train": 6, "play_test": 9}
    before = drawings.hash
    (tmp_path / "valid").rename(tmp_path / "play_val")
    assert load_collection(Source(tmp_path, split_by="folders")).hash != before


@pytest.mark.parametrize(("path", "message"), [("sun/1.png", "must lie in a folder"), ("train/test/1.png", "both")])
def test_a_file_whose_split_is_unclear_is_refused(tmp_path, path, message):
    ring(tmp_path / path, "black")
    with pytest.raises(pixo_ai.PixoError, match=message):
        load_collection(Source(tmp_path, split_by="folders"))


def test_what_pictures_cannot_do_is_refused(pixo, tmp_path):
    data = [f"data={rings(tmp_path / 'data', any=2)}", "data.split=all"]
    assert "reads ink alone" in pixo("train", "experiment=eyes", "vision.pictures=true", *data, fails=True)
    assert "no order of strokes" in pixo("train", *TRAINING, "pattern=strokes", *data, fails=True)
    eyes = "eyes=tests.eyes.test_untraced:RedOrGreen"
    assert "moves strokes" in pixo("reveal", eyes, "placements=half", *data, fails=True)
    assert "is split by ids" in pixo("reveal", "data=doodles", "data.split_by=folders", fails=True)
