import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

from pixo_ai import load_classifier, read_drawings
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.tracing import trace
from tests.drawings.forms import as_picture, is_like
from tests.drawings.photos import CONDITIONS, named_drawings, photo, traced
from tests.helpers import HOUSE

GRID = [line for at in range(0, 256, 51) for line in ([[0, 255], [at, at]], [[at, at], [0, 255]])]
FRAME = [[[0, 220, 220, 0, 0], [0, 0, 255, 255, 0]], [[40, 180, 180, 40, 40], [40, 40, 215, 215, 40]]]
LADDER = [[[0, 0], [0, 255]], [[100, 100], [0, 255]], *([[0, 100], [at, at]] for at in range(20, 255, 35))]


def saved(picture):
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def opened(strokes=HOUSE, size=300):
    return Image.open(io.BytesIO(as_picture(strokes=strokes, size=size)))


def on_a_desk(strokes):
    return ImageOps.expand(opened(strokes).convert("RGB"), 50, (120, 85, 55))


def ruled(strokes):
    picture = np.array(ImageOps.expand(opened(strokes), 70, 255))
    picture[5::23], picture[:, 5::23] = picture[5::23] * 0.6, picture[:, 5::23] * 0.6
    return Image.fromarray(picture)


def bordered(strokes):
    return ImageOps.expand(ImageOps.expand(opened(strokes), 40, 255), 2, 0)


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_photo_of_a_house_is_named(condition):
    house = next(one for one in doodles(1) if one.word == "house")
    eyes = load_classifier()
    assert (
        eyes.words[eyes.predict([traced(photo(house.strokes, condition, np.random.default_rng(3)))]).argmax()]
        == "house"
    )


@pytest.mark.parametrize("strokes", [GRID, FRAME, LADDER], ids=["grid", "frame", "ladder"])
@pytest.mark.parametrize("picture", [opened, on_a_desk, ruled, bordered])
def test_a_drawing_that_looks_like_its_surroundings_survives(strokes, picture):
    assert is_like(traced(saved(picture(strokes))), strokes)


@pytest.mark.parametrize(("tilt", "bend"), [(0, 0), (9, 0), (0, 12)])
def test_ruling_that_is_nearly_as_dark_as_the_pen_is_dropped_however_it_lies(tilt, bend):
    pen = ImageDraw.Draw(paper := Image.new("L", (600, 600), 255))
    for top in range(-20, 600, 27):
        pen.line([(x, top + bend * (x / 220 - 300 / 220) ** 2) for x in range(0, 601, 20)], 90, 2)
    picture = ImageChops.darker(paper, ImageOps.expand(opened(), 150, 255))
    drawing = traced(saved(picture.rotate(tilt, Image.Resampling.BICUBIC).crop((80, 80, 520, 520))))
    assert is_like(drawing)
    assert "ruling" in drawing.notes[-1]


def test_a_tilted_sheet_is_laid_upright():
    tilted = on_a_desk(HOUSE).rotate(17, Image.Resampling.BICUBIC, expand=True, fillcolor=(120, 85, 55))
    assert is_like(traced(saved(tilted)))


@pytest.mark.parametrize(("width", "margin"), [(1, 20), (3, 0), (12, 0), (12, 20)])
def test_a_clean_picture_is_traced_as_it_is_even_if_it_is_bold_and_cut_close(width, margin):
    for drawing in list(doodles(1))[::3]:
        pen = ImageDraw.Draw(picture := Image.new("L", (256 + 2 * margin,) * 2, 0))
        for stroke in drawing.strokes:
            pen.line([(x + margin, y + margin) for x, y in zip(*stroke, strict=True)], 255, width, "curve")
        assert np.array_equal(traced(saved(ImageOps.invert(picture))).points, trace(np.asarray(picture)))


@pytest.mark.parametrize(
    "picture",
    [
        on_a_desk([]),
        on_a_desk(HOUSE).crop((0, 0, 400, 250)),
        Image.fromarray(np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8)),
    ],
    ids=["blank", "cut off", "noise"],
)
def test_a_doubtful_picture_says_so(picture):
    assert any(note.startswith("doubtful") for note in traced(saved(picture)).notes)


def test_a_drawing_that_has_been_read_keeps_no_pixels(tmp_path):
    for number in range(3):
        opened(size=500 + number).save(tmp_path / f"{number}.png")
    read_drawings(tmp_path / "0.png")  # so that the imports are not counted
    tracemalloc.start()
    drawings, (kept, _) = read_drawings(tmp_path), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(drawings) == 3
    assert kept < 500 * 500


@pytest.mark.slow
def test_real_frames_ladders_and_grids_are_named_in_photos_as_on_bare_paper(real):
    eyes = load_classifier()
    drawings = named_drawings(real / "sample", eyes, ("picture frame", "ladder", "spreadsheet", "fence", "square"))
    shares = {}
    for condition in ("bare", "squared", "border", "mixed"):
        found = [
            traced(photo(strokes, condition, np.random.default_rng(seed))) for seed, (_, strokes) in enumerate(drawings)
        ]
        guesses = [eyes.words[guess] for guess in eyes.predict(found).argmax(1)]
        shares[condition] = np.mean([guess == word for guess, (word, _) in zip(guesses, drawings, strict=True)])
    print(shares)
    assert min(shares.values()) > max(0.8, shares["bare"] - 0.1), shares
