"""Simulated photos of drawings. Run as a module, it measures how often the eyes name them:

python -m tests.drawings.photos $PIXO_DATA/sample --drawings 200
"""

import argparse
import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from pixo_ai import load_classifier
from pixo_ai.core.intervals import wilson
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.drawing import pack_together, points_of, strokes_of
from pixo_ai.drawings.formats.pictures import read_pictures
from pixo_ai.drawings.render import render_bitmaps
from pixo_ai.drawings.source import Source

CONDITIONS = ("bare", "desk", "side", "shadow", "lined", "squared", "border", "desk shadow", "mixed")
CONDITIONS += ("colours", "marker", "coloured")
CLEAN = ("thin", "thick", "bitmap")
PENS = ((25, 25, 30), (35, 50, 140), (95, 95, 100), (170, 35, 35))  # black, ballpoint, pencil, red
MARKERS = (*PENS, (235, 205, 40), (240, 160, 190), (120, 190, 235), (90, 180, 90), (235, 130, 40), (150, 90, 190))
RULINGS = ((150, 175, 210), (120, 150, 205), (165, 165, 165), (195, 205, 220))
DESKS = ((120, 85, 55), (190, 155, 110), (45, 42, 42), (135, 135, 138), (60, 90, 70), (200, 200, 196))


def colour_in(picture, lines, rng):
    """Each large area that the lines close in, with a crayon of its own that lets the paper show through."""
    pen = ImageDraw.Draw(edges := Image.new("1", picture.size))
    for line in lines:
        pen.line(line, 1, 9)
    areas, _ = ndimage.label(~np.asarray(edges))
    for area in np.flatnonzero(np.bincount(areas.ravel()) > 1500)[2:]:  # after the lines and the paper around them
        pen = ImageDraw.Draw(scribble := Image.new("1", picture.size))
        tops = np.cumsum(rng.uniform(3, 9, picture.width // 3)) - 300
        pen.line([(top + 300 * (turn % 2), picture.height * (turn % 2)) for turn, top in enumerate(tops)], 1, 5)
        crayon = ndimage.maximum_filter(areas == area, 7) & np.asarray(scribble)
        picture.paste(MARKERS[rng.integers(len(PENS), len(MARKERS))], mask=Image.fromarray(crayon))


def draw(picture, strokes, rng, share, kinds=()):
    side = share * min(picture.size)
    points = np.concatenate([np.array(stroke).T for stroke in strokes])
    middle = np.array(picture.size) / 2 + rng.uniform(-0.25, 0.25, 2) * (min(picture.size) - side)
    scale, centre = side / max(np.ptp(points, axis=0).max(), 1), (points.min(0) + points.max(0)) / 2
    colour, width = PENS[rng.integers(len(PENS))], int(rng.integers(3, 7))
    lines = [(np.array(stroke).T - centre) * scale + middle for stroke in strokes]
    lines = [[*map(tuple, line), tuple(line[-1] + 0.5)] for line in lines]
    if "coloured" in kinds:
        colour_in(picture, lines, rng)
    if "marker" in kinds:
        colour, width = MARKERS[rng.integers(len(MARKERS))], int(side * rng.uniform(0.03, 0.06))
    for line in lines:
        colour = MARKERS[rng.integers(len(MARKERS))] if "colours" in kinds else colour
        ImageDraw.Draw(picture).line(line, colour, width, "curve")


def page(strokes, kinds, rng, size):
    picture = Image.new("RGB", size, (int(rng.integers(222, 246)),) * 3)
    pen, colour = ImageDraw.Draw(picture), RULINGS[rng.integers(len(RULINGS))]
    gap, width = rng.uniform(22, 48), int(rng.integers(1, 4))
    for y in np.arange(rng.uniform(0, gap), size[1], gap) if kinds & {"lined", "squared"} else ():
        pen.line([(0, y), (size[0], y)], colour, width)
    for x in np.arange(rng.uniform(0, gap), size[0], gap) if "squared" in kinds else ():
        pen.line([(x, 0), (x, size[1])], colour, width)
    if "lined" in kinds and rng.random() < 0.5:
        pen.line([(0.14 * size[0], 0), (0.14 * size[0], size[1])], (220, 120, 120), width)
    draw(picture, strokes, rng, rng.uniform(0.45, 0.7) if "desk" in kinds else rng.uniform(0.35, 0.55), kinds)
    return picture


def desk(rng, size):
    grain = Image.fromarray(rng.normal(0, rng.choice([0, 0.06, 0.13]), (size[1] // 3, 10)).astype(np.float32))
    shade = 1 + np.asarray(grain.resize(size, Image.Resampling.BICUBIC))[..., None]
    picture = Image.fromarray((shade * DESKS[rng.integers(len(DESKS))]).clip(0, 255).astype(np.uint8))
    if rng.random() < 0.4:  # a pen lies on it
        x = rng.uniform(0.01, 0.05) * size[0]
        ImageDraw.Draw(picture).line([(x, 0.2 * size[1]), (x + 8, 0.7 * size[1])], (20, 20, 60), 9)
    return picture


def laid_on(background, sheet, kinds, rng):
    """The sheet, tilted and in perspective: all in view, with one side in view, or larger than the picture."""
    size = np.array(background.size)
    scale, tilt = (rng.uniform(0.62, 0.8), 12) if "desk" in kinds else (1.12 if "side" in kinds else 1.3, 5)
    corners = (np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) + rng.uniform(-0.07, 0.07, (4, 2))) * size / 2 * scale
    angle = np.radians(rng.uniform(-tilt, tilt))
    corners = corners @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) + size / 2
    if "side" in kinds:
        corners[:, 0] += rng.choice([-1, 1]) * rng.uniform(0.09, 0.16) * size[0]
    own = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * sheet.size
    equations = []
    for (x, y), (u, v) in zip(corners, own, strict=True):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    coefficients = np.linalg.solve(equations, own.ravel()).tolist()
    seen = sheet.convert("RGBA").transform(background.size, Image.PERSPECTIVE, coefficients, Image.BILINEAR)
    background.paste(seen, mask=seen)
    return background


def shadow(rng, size):
    """The light that is left under a straight edge, or under a phone and its arm."""
    mask, angle = Image.new("L", size), rng.uniform(0, 2 * np.pi)
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    start = np.array(size) / 2 + along * rng.uniform(-0.1, 0.3) * size[1]
    half = rng.choice([2000, rng.uniform(0.15, 0.3) * size[1]])
    outline = [start + across * half * side + along * far for side, far in ((1, 0), (-1, 0), (-1, 2000), (1, 2000))]
    ImageDraw.Draw(mask).polygon(list(map(tuple, outline)), 255)
    depth = np.asarray(mask.filter(ImageFilter.GaussianBlur(rng.uniform(1, 10))), np.float32)[..., None] / 255
    left = rng.uniform(0.38, 0.7) * (1 + np.float32([-1, 0, 1]) * rng.uniform(0, 0.08))  # a shadow is bluer
    return 1 - depth * (1 - left)


def screenshot(strokes, rng, size):
    """A canvas with a border: alone, with a margin, or on a page with buttons."""
    kind = rng.integers(3)
    left, top, right, bottom = ((0,) * 4, (int(rng.integers(4, 30)),) * 4, rng.integers(40, 110, 4).tolist())[kind]
    picture = Image.new("RGB", size, (int(rng.choice([255, 238])),) * 3)
    canvas = Image.new("RGB", (2 * (size[0] - left - right), 2 * (size[1] - top - bottom)), "white")
    draw(canvas, strokes, rng, rng.uniform(0.5, 0.85))
    picture.paste(canvas.reduce(2), (left, top))
    pen, grey = ImageDraw.Draw(picture), (int(rng.choice([0, 110, 190])),) * 3
    pen.rectangle([left, top, size[0] - right - 1, size[1] - bottom - 1], outline=grey, width=int(rng.integers(1, 5)))
    for x in range(left, left + 200, 70) if kind == 2 else ():
        pen.rectangle([x, top - 32, x + 56, top - 10], outline=(90, 90, 90))
        pen.text((x + 8, top - 27), "Clear", (0, 0, 0))
    return picture


def clean_picture(strokes, condition):
    """With no camera, to show what tracing alone loses."""
    if condition == "bitmap":
        return Image.fromarray(render_bitmaps(*pack_together([points_of(strokes)])).reshape(28, 28))
    pen = ImageDraw.Draw(picture := Image.new("L", (300, 300), 255))
    for xs, ys in strokes:
        line = [(x + 22, y + 22) for x, y in zip(xs, ys, strict=True)]
        pen.line([*line, (line[-1][0] + 0.5, line[-1][1])], 0, 16 if condition == "thick" else 3, "curve")
    return picture


def photo(strokes, condition, rng, size=(640, 480)):
    """A JPEG's or a PNG's bytes. A condition is border, mixed or one of CLEAN, or any of the others' words."""
    kinds, file = set(condition.split()), io.BytesIO()
    if condition == "mixed":
        kinds = {"shadow", rng.choice(["desk", "side"]), rng.choice(["lined", "squared"])}
    if condition in CLEAN:
        clean_picture(strokes, condition).save(file, "PNG")
        return file.getvalue()
    if condition == "border":
        screenshot(strokes, rng, size).save(file, "PNG", compress_level=1)
        return file.getvalue()
    sheet = page(strokes, kinds, rng, (size[0] * 3 // 2, size[1] * 3 // 2))
    background = desk(rng, size) if kinds & {"desk", "side"} else Image.new("RGB", size, sheet.getpixel((0, 0)))
    pixels = np.asarray(laid_on(background, sheet, kinds, rng).filter(ImageFilter.GaussianBlur(0.6)), np.float32)
    pixels *= np.linspace(1, rng.uniform(0.8, 1), size[0], dtype=np.float32)[:, None]
    pixels *= np.float32([1, rng.uniform(0.95, 1), rng.uniform(0.88, 1)])  # the lamp's colour
    if "shadow" in kinds:
        pixels *= shadow(rng, size)
    pixels += rng.uniform(1, 4) * rng.standard_normal((size[1], size[0], 1), np.float32)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=int(rng.integers(70, 93)))
    return file.getvalue()


def traced(content):
    return next(read_pictures(io.BytesIO(content), "")).lightened()


def named_drawings(folder, eyes, words=None):
    """The words and strokes of the `eyes_val` drawings that the eyes name from their strokes, in a fixed order."""
    drawings = load_collection(Source(folder, words))
    rows = np.random.default_rng(0).permutation(drawings.rows("eyes_val"))[:900]
    found = [
        (drawings.words[word], strokes_of(drawings.points[first:end]))
        for word, (first, end) in zip(drawings.word(rows), drawings.spans(rows), strict=True)
    ]
    best = eyes.predict([strokes for _, strokes in found]).argmax(1)
    return [drawing for drawing, guess in zip(found, best, strict=True) if eyes.words[guess] == drawing[0]]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("--drawings", type=int, default=200)
    parser.add_argument("--skip", type=int, default=150, help="the first drawings, on which the method was tuned")
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS)
    options, eyes = parser.parse_args(), load_classifier("sharp")
    chosen = list(enumerate(named_drawings(options.folder, eyes)))[options.skip :][: options.drawings]
    for condition in options.conditions:
        found = [traced(photo(strokes, condition, np.random.default_rng(seed))) for seed, (_, strokes) in chosen]
        guesses = eyes.predict(found).argmax(1)
        right = sum(eyes.words[guess] == word for guess, (_, (word, _)) in zip(guesses, chosen, strict=True))
        doubtful = np.mean([any(note.startswith("doubtful") for note in drawing.notes) for drawing in found])
        low, high = wilson(right / len(found), len(found))
        print(f"{condition:12} {right / len(found):.1%} ({low:.0%} to {high:.0%}), {doubtful:.0%} doubtful", flush=True)


if __name__ == "__main__":
    main()
