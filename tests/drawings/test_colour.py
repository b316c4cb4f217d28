"""Ink is what differs from the paper in any colour, and a solid area is its outline."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw

from pixo_ai import load_classifier
from tests.drawings.forms import is_like
from tests.drawings.photos import traced

ROOF = [[20, 128, 236, 20], [100, 0, 100, 100]]
WALLS = [[40, 48, 210, 216], [100, 255, 255, 100]]
DOOR = [[105, 105, 150, 150], [255, 185, 185, 255]]
HOUSE = [ROOF, WALLS, DOOR]
TURNS = np.linspace(0, 2 * np.pi, 60)
CIRCLE = [(128 + 127 * np.cos(TURNS)).tolist(), (128 + 127 * np.sin(TURNS)).tolist()]
NAVY, YELLOW, PINK, PENCIL = (25, 40, 120), (235, 215, 50), (240, 175, 200), (165, 165, 165)


def placed(stroke):
    return [(70 + 1.4 * x, 70 + 1.4 * y) for x, y in zip(*stroke, strict=True)]


def sheet(pens, strokes=HOUSE, width=5, paper=(235, 235, 225), fills=()):
    pen = ImageDraw.Draw(picture := Image.new("RGBA" if len(paper) == 4 else "RGB", (500, 500), paper))
    for stroke, colour in fills:
        pen.polygon(placed(stroke), colour)
    for stroke, colour in zip(strokes, pens, strict=False):
        pen.line(placed(stroke), colour, width, "curve")
    return picture


def photographed(picture, light=(1, 0.85)):
    pixels = np.asarray(picture) * np.linspace(*light, picture.width)[:, None]
    pixels += np.random.default_rng(0).normal(0, 2, pixels.shape)
    return read(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "JPEG")


def read(picture, kind="PNG"):
    picture.save(file := io.BytesIO(), kind)
    return traced(file.getvalue())


@pytest.mark.parametrize("pale", [YELLOW, PINK, PENCIL])
def test_a_pale_pen_beside_a_dark_one_is_kept(pale):
    assert is_like(photographed(sheet([NAVY, pale, pale])), HOUSE)


@pytest.mark.parametrize(("paper", "side"), [((255, 255, 255), 500), ((0, 0, 0, 0), 500), ((255, 255, 255), 100)])
def test_a_canvas_keeps_its_pale_pen_even_if_it_is_see_through_or_small(paper, side):
    assert is_like(read(sheet([NAVY, YELLOW, YELLOW], width=8, paper=paper).resize((side, side))), HOUSE)


def test_a_pen_that_is_as_light_as_the_paper_is_not_blank():
    drawing = read(sheet([(255, 255, 120)] * 3, paper=(255, 255, 255)))
    assert not drawing.is_blank
    assert is_like(drawing, HOUSE)


def test_a_broad_yellow_marker_on_dim_paper_gives_its_middle_line():
    picture = sheet([(190, 165, 25)] * 3, width=24, paper=(165, 150, 135))
    assert is_like(photographed(picture, (1, 0.6)), HOUSE)


def test_the_inside_of_a_drawing_is_not_taken_for_the_sheet():
    assert is_like(photographed(sheet([(30, 50, 170)] * 3, paper=(150, 135, 120)), (1, 0.7)), HOUSE)


def test_a_coloured_in_drawing_keeps_its_lines():
    assert is_like(photographed(sheet([NAVY] * 3, fills=[(ROOF, PINK), (WALLS, YELLOW)])), HOUSE)


def test_colours_that_meet_have_a_line_between_them():
    fills = [(ROOF, (200, 40, 40)), (WALLS, (60, 160, 200)), (DOOR, YELLOW)]
    assert is_like(photographed(sheet([], fills=fills)), HOUSE)


def test_a_scribble_gives_its_outline():
    ends = np.random.default_rng(0).integers(len(TURNS), size=150)
    scribble = [np.array(axis)[ends].tolist() for axis in CIRCLE]
    assert is_like(photographed(sheet([(220, 120, 30)] * 2, [CIRCLE, scribble], width=3)), [CIRCLE])


@pytest.mark.parametrize("side", [40, 500])
def test_a_filled_shape_gives_its_outline(side):
    picture = sheet([], paper=(255, 255, 255), fills=[(CIRCLE, "black")]).convert("L")
    assert is_like(read(picture.resize((side, side))), [CIRCLE])


def test_exact_walls_under_a_roof_of_another_colour_are_no_border():
    strokes = [ROOF, [[40, 40, 216, 216], [100, 255, 255, 100]], DOOR]
    assert is_like(read(sheet([NAVY, YELLOW, YELLOW], strokes)), strokes)


@pytest.mark.parametrize(("paper", "ink"), [("white", (200, 30, 30)), ("white", "black"), ("black", "white")])
def test_a_shape_that_fills_most_of_the_picture_is_not_taken_for_the_paper(paper, ink):
    square = [[0, 255, 255, 0, 0], [0, 0, 255, 255, 0]]
    drawing = read(sheet([], paper=ImageColor.getrgb(paper), fills=[(square, ink)]))
    assert is_like(drawing, [square])
    assert paper == "black" or not drawing.notes  # white on black may be an empty sheet on a desk


def test_a_small_grey_picture_keeps_its_pale_pen():
    picture = sheet(["black", PENCIL, PENCIL], width=10, paper=(255, 255, 255))
    assert is_like(read(picture.convert("L").resize((100, 100))), HOUSE)


@pytest.mark.slow
def test_most_real_photos_are_named(real):
    photos = sorted((real.parent / "photos").glob("*/*.jpg"))
    if not photos:
        pytest.skip("there is no folder of real photos beside PIXO_DATA")
    eyes = load_classifier("keen")
    guesses = eyes.predict([traced(path.read_bytes()) for path in photos]).argmax(1)
    is_right = [eyes.words[guess] == path.parent.name for guess, path in zip(guesses, photos, strict=True)]
    print(f"keen names {sum(is_right)} of {len(photos)}")
    assert np.mean(is_right) > 0.66
