"""One house, as each program would save it."""

import csv
import io
import json
import tarfile
import zipfile

import numpy as np
from PIL import Image, ImageDraw

from pixo_ai.drawings.drawing import pack_together, points_of
from pixo_ai.drawings.photos.light import grown
from pixo_ai.drawings.render import render
from tests.helpers import HOUSE

PAIRS = [[list(point) for point in zip(*stroke, strict=True)] for stroke in HOUSE]
POINTS = [[{"x": x, "y": y, "time": 5} for x, y in stroke] for stroke in PAIRS]
PATHS = ["M" + " L".join(f"{x} {y}" for x, y in stroke) for stroke in PAIRS]
AXES = {"x": [xs for xs, _ in HOUSE], "y": [ys for _, ys in HOUSE]}


def is_like(drawing, strokes=HOUSE):
    """Whether no line was added or lost."""
    found, wanted = render(*pack_together([drawing.points, points_of(strokes)])) < 128
    return not (found & ~grown(wanted, 2)).any() and not (wanted & ~grown(found, 2)).any()


def as_json(*values):
    return "\n".join(map(json.dumps, values)).encode()


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue().encode()


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def as_svg(body, size='width="300" height="300"'):
    return f'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'.encode()


def as_picture(form="PNG", mode="L", strokes=HOUSE, size=120):
    pen = ImageDraw.Draw(picture := Image.new("L", (size, size), 255))
    for stroke in strokes:
        pen.line([((x + 22) * size / 300, (y + 22) * size / 300) for x, y in zip(*stroke, strict=True)], 0, 2)
    picture.convert(mode).save(file := io.BytesIO(), form)
    return file.getvalue()


def as_parquet(rows, names=None):
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.Table.from_pylist(rows)
    if names:
        features = {column: {"names": listed, "_type": "ClassLabel"} for column, listed in names.items()}
        table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    parquet.write_table(table, file := io.BytesIO())
    return file.getvalue()


def as_zip(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def as_tar(files, compression=""):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def positions(strokes=HOUSE):
    rows = [(x, y, place == len(xs) - 1) for xs, ys in strokes for place, (x, y) in enumerate(zip(xs, ys, strict=True))]
    return np.array(rows, float)


def steps(rows, from_origin=False):
    moved = np.column_stack([np.diff(rows[:, :2], axis=0, prepend=0), rows[:, 2]])
    return moved if from_origin else moved[1:]


def stroke_5(rows, padding=3):
    states = np.column_stack([rows[:, :2], 1 - rows[:, 2], rows[:, 2], np.zeros(len(rows))])
    return np.vstack([states, *[[0, 0, 0, 0, 1]] * padding])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


LINES = "".join(f'<path fill="none" stroke="black" d="{path}"/>' for path in PATHS)
EVENTS = [point | {"type": "mousemove" if place else "mousedown"} for one in POINTS for place, point in enumerate(one)]
FABRIC = [[["L" if place else "M", x, y] for place, (x, y) in enumerate(stroke)] for stroke in PAIRS]
KAGGLE = [["countrycode", "drawing", "key_id", "recognized", "word"], ["NA", HOUSE, 1, True, "house"]]
HOUSES = {
    "kaggle.csv": as_csv(KAGGLE),
    "semicolons.csv": b"My doodles\n\n" + as_csv([["Word", "Drawing"], ["house", HOUSE], ["", ""]], delimiter=";"),
    "tabs.tsv": as_csv(KAGGLE, delimiter="\t"),
    "as-text.jsonl": as_json({"drawing": json.dumps(HOUSE)}),
    "axes.jsonl": as_json({"drawing": AXES}),
    "axes-of-strokes.jsonl": as_json({"drawing": [{"x": xs, "y": ys, "t": xs} for xs, ys in HOUSE]}),
    "axes.parquet": as_parquet([{"word": 1, "drawing": AXES}], {"word": ["sun", "house"]}),
    "image.parquet": as_parquet([{"label": "house", "image": {"bytes": as_picture(), "path": None}}]),
    "pandas.json": as_json({"word": {"0": "house"}, "drawing": {"0": HOUSE}}),
    "wrapped.json": as_json({"version": 2, "drawings": [{"strokes": HOUSE}]}),
    "by-word.json": as_json({"house": [HOUSE]}),
    "pairs.json": as_json(PAIRS),
    "pressures.json": as_json([[[x * 1.5, y * 1.5, 0.5] for x, y in stroke] for stroke in PAIRS]),
    "points.json": as_json(POINTS),
    "fixed.json": as_json([[{"x": f"{x:.1f}", "y": f"{y:.1f}"} for x, y in stroke] for stroke in PAIRS]),
    "events.json": as_json(EVENTS),
    "signature-pad.json": as_json([{"penColor": "black", "points": stroke} for stroke in POINTS]),
    "sketch-canvas.json": as_json([{"drawMode": True, "paths": stroke} for stroke in POINTS]),
    "konva.json": as_json({"lines": [{"points": np.ravel(stroke).tolist()} for stroke in PAIRS]}),
    "fabric.json": as_json({"objects": [{"path": FABRIC[0], "left": 50, "top": 0}, {"path": FABRIC[1], "left": 130}]}),
    "board.excalidraw": as_json(
        {
            "elements": [
                {"x": x, "y": y, "points": np.subtract([[x, y], *rest], [x, y]).tolist()} for (x, y), *rest in PAIRS
            ]
        }
    ),
    "path-data.json": as_json(PATHS),
    "plain.svg": as_svg(LINES),
    "on-paper.svg": as_svg(
        f'<rect width="100%" height="100%" fill="white"/>{LINES}<path d="M0 0L9 99" display="none"/>'
    ),
    "moved.svg": as_svg(
        '<symbol id="door"><polyline points="0,0 0,-75 40,-75 40,0" stroke="red" fill="none"/></symbol>'
        f'<g transform="scale(2) translate(5 5)"><path d="{PATHS[0]}"/><use href="#door" x="80" y="255"/></g>',
        'viewBox="0 0 600 600" width="10cm" height="10cm"',
    ),
    "steps.npy": as_npy(steps(positions())),
    "padded.npy": as_npy(np.pad(steps(positions()), [(0, 9), (0, 0)])[None]),
    "normalised.npy": as_npy(steps(positions()) / [47.3, 47.3, 1]),
    "positions.npy": as_npy(positions()),
    "from-origin.npy": as_npy(steps(positions() + np.array([300, 200, 0]), from_origin=True)),
    "aligned-origin.npy": as_npy(steps(positions(), from_origin=True)),
    "stroke-5.npy": as_npy(np.vstack([[0, 0, 1, 0, 0], stroke_5(steps(positions()))])[None]),
    "stroke-5-positions.npy": as_npy(stroke_5(positions())),
    "stroke-3.jsonl": as_json({"drawing": steps(positions()).tolist()}),
    "picture.webp": as_picture("WEBP"),
    "picture.gif": as_picture("GIF"),
    "picture.bmp": as_picture("BMP", "1"),
    "picture.pgm": as_picture("PPM"),
    "floats.tif": as_picture("TIFF", "F"),
    "printed.jpg": as_picture("JPEG", "CMYK"),
    "files.zip": as_zip({"a/house.json": as_json(PAIRS), "__MACOSX/a/._house.json": b"\0", "a/README.md": b"Hi"}),
    "files.tar": as_tar({"./house.svg": as_svg(LINES)}),
    "files.tar.xz": as_tar({"../house/1.png": as_picture()}, "xz"),
}
