import base64
import bz2
import gzip
import io
import sys
import tarfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pixo_ai import PixoError, read_drawings
from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings import trees
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.drawing import pack_together, points_of
from pixo_ai.drawings.render import render_bitmaps
from tests.drawings import forms
from tests.drawings.forms import HOUSES, as_csv, as_json, as_npy, as_picture, as_svg, as_tar, as_zip, is_like, write
from tests.helpers import HOUSE, binary

BITMAP = render_bitmaps(*pack_together([points_of(HOUSE)]))


def read(tmp_path, name, content):
    return read_drawings(write(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("name", HOUSES)
def test_a_house_is_the_same_in_every_form(tmp_path, name):
    (drawing,) = read_drawings(write(tmp_path, {name: HOUSES[name]}))
    assert is_like(drawing)
    assert not any(note.startswith("doubtful") for note in drawing.notes)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", as_json({"image": "data:image/png;base64," + base64.b64encode(as_picture()).decode()})),
        ("a.json", as_json({"image": BITMAP[0].tolist()})),
        ("a.bin", BITMAP.tobytes()),
        ("a.bin.gz", gzip.compress((255 - BITMAP).tobytes())),
        ("a.svgz", gzip.compress(HOUSES["plain.svg"])),
        ("a.csv.bz2", bz2.compress(HOUSES["kaggle.csv"])),
        ("download", HOUSES["files.zip"]),
        ("a.png", HOUSES["picture.webp"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_house_is_found_inside_other_things(tmp_path, name, content):
    (drawing,) = read(tmp_path, name, content)
    assert is_like(drawing)


def test_svg_curves_and_shapes_are_followed(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 40)
    circle = [[(100 * np.cos(angles)).tolist(), (100 * np.sin(angles)).tolist()]]
    for body in (
        '<circle cx="50" cy="50" r="40"/>',
        '<ellipse rx="20" ry="40" transform="translate(99 99) rotate(30) scale(2 1)"/>',
        '<path d="M0 50a50 50 0 1 0 100 0A50 50 0 1 0 0 50"/>',
        '<path d="M0 50C0 22 22 0 50 0S100 22 100 50 78 100 50 100 0 78 0 50z"/>',
    ):
        assert is_like(*read(tmp_path, "a.svg", as_svg(body)), circle)


def test_google_strokes_are_not_taken_for_bitmaps_when_their_size_fits(tmp_path):
    assert [one.strokes for one in read(tmp_path, "a.bin", binary(784))] == [HOUSE] * 784


def test_a_tiff_gives_each_page_and_an_animation_its_last_frame(tmp_path):
    first, last = (Image.open(io.BytesIO(as_picture(strokes=strokes))) for strokes in (HOUSE[:1], HOUSE))
    for name, count in (("a.tif", 2), ("a.gif", 1)):
        first.save(tmp_path / name, save_all=True, append_images=[last])
        assert [is_like(one) for one in read_drawings(tmp_path / name)] == [False, True][-count:]


def test_strokes_of_two_points_take_the_layout_of_their_file(tmp_path):
    line = [[[0, 10], [200, 30]]]
    assert read(tmp_path, "a.json", as_json([line, forms.PAIRS]))[0].strokes == [[[0, 200], [10, 30]]]
    assert read(tmp_path, "a.json", as_json([line, HOUSE]))[0].strokes == line
    with pytest.warns(PixoWarning, match="could be"):
        read(tmp_path, "a.json", as_json(line))


WAYS = {
    "steps": forms.steps,
    "from the origin": lambda rows: forms.steps(rows, from_origin=True),
    "from afar": lambda rows: forms.steps(rows + np.array([90, 40, 0]), from_origin=True),
    "positions": lambda rows: rows,
    "centred positions": lambda rows: (rows - [*rows[:, :2].mean(0), 0]) / [128, 128, 1],
    "positions with starts": lambda rows: np.column_stack([rows[:, :2], np.roll(rows[:, 2], 1)]),
}


def share_read_rightly(tmp_path, drawings, way):
    tables = np.empty(len(drawings), object)
    tables[:] = [WAYS[way](forms.positions(one.strokes)) for one in drawings]
    found = read(tmp_path, "a.npy", as_npy(tables))
    return np.mean([is_like(one, original.strokes) for one, original in zip(found, drawings, strict=True)])


@pytest.mark.parametrize("way", WAYS)
def test_rows_of_generated_drawings_are_read_in_every_convention(tmp_path, way):
    assert share_read_rightly(tmp_path, list(doodles(2)), way) == 1


@pytest.mark.parametrize("way", WAYS)
def test_rows_of_real_drawings_are_read_in_every_convention(tmp_path, real, way):
    for word in ("cat", "stairs", "square", "rain", "lightning"):
        drawings = read_drawings(real / f"official/simplified/{word}.ndjson")
        assert share_read_rightly(tmp_path, drawings, way) == 1, word


BOMB = "".join(f'<g id="g{level}">' + f'<use href="#g{level - 1}"/>' * 9 + "</g>" for level in range(1, 12))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xyz", b"\x01\x02\x03 something", "an unknown form"),
        ("a.xml", b"<?xml version='1.0'?><ink/>", "an unknown form"),
        ("a.pdf", b"%PDF-1.4", "a PDF"),
        ("a.heic", b"\0\0\0\x18ftypheic", "HEIC"),
        ("a.eps", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "an unknown form"),
        ("a.bin", BITMAP.tobytes()[:-5], "no multiple of 784"),
        ("a.csv", as_csv([["word", "count"], ["cat", 1]]), 'no "drawing" column'),
        ("a.csv", as_csv([["key_id", "drawing"], ["5.15E+15", HOUSE]]), "line 2: a spreadsheet has rounded"),
        ("a.csv", as_csv([["drawing"], [str(HOUSE)[:-9]]]), "line 2: .*not valid JSON"),
        ("a.csv", f"word,drawing\ncat,{HOUSE}".encode(), "line 2: it has more cells"),
        ("a.csv", HOUSES["kaggle.csv"][:-14], "line 2: it has fewer cells"),
        ("a.csv", "word,drawing\n".encode("utf-32"), "not a text file"),
        ("a.jsonl", as_json({"title": "x"}, {"drawing": HOUSE}), 'line 1: there is no "drawing"'),
        ("a.json", as_json([{"drawMode": False, "paths": forms.POINTS[0]}]), "eraser"),
        ("a.json", as_json([[{"x": 1, "y": 2}, {"x": 3}]]), "lacks its x or y"),
        ("a.npy", as_npy(forms.positions() * [1, 1, 40]), "states are 0 or 1"),
        ("a.npy", as_npy(forms.positions() * [1, 1, -1] + [0, 0, 1]), "Invert"),
        ("a.parquet", HOUSES["axes.parquet"][:-9], "cut off"),
        ("a.svg", HOUSES["plain.svg"][:-9], "cut off"),
        ("a.svg", as_svg(BOMB), "limit"),
        ("a.svg", as_svg('<g id="a"><use href="#a"/></g>'), "limit"),
        ("a.svg", as_svg(f'<path d="M0 0{"l5 5z" * 200}"/>'), "limit"),
        ("a.svg", as_svg("<text>house</text>"), "only text"),
        ("a.zip", HOUSES["files.zip"][:-30], "cut off"),
        ("a.zip", as_zip({"cat.ndjson": b"{"}), "/cat.ndjson: line"),
        ("a.zip", as_zip({"notes.doc": b"x"}), " holds no drawings"),
        ("a.tar", as_tar({"1.png": as_picture(), "2.png": as_picture()})[:1024], "cut off"),
        ("a.tar.gz", as_tar({"1.png": as_picture()}, "gz")[:-4], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_true_cause(tmp_path, name, content, message):
    with pytest.raises(PixoError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.ndjson.gz", "a.npz"])
def test_what_expands_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(trees, "ALWAYS_ALLOWED", 2**16)
    files = {"a.npy": b" " * 2**20}
    content = {"a.tar.gz": as_tar(files, "gz"), "a.ndjson.gz": gzip.compress(files["a.npy"])}.get(name, as_zip(files))
    with pytest.raises(PixoError, match="expands to over"):
        read(tmp_path, name, content)


def test_parquet_without_pyarrow_names_the_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(PixoError, match="pip install pyarrow"):
        read(tmp_path, "a.parquet", HOUSES["axes.parquet"])


@pytest.mark.parametrize("name", ["kaggle.csv", "fabric.json", "moved.svg", "stroke-5.npy", "files.zip", "files.tar"])
@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 700), st.binary(max_size=3)), min_size=1, max_size=3))
def test_a_damaged_file_gives_drawings_or_our_error(tmp_path_factory, name, damage):
    content = bytearray(HOUSES[name])
    for place, replacement in damage:
        content[place % len(content) : place % len(content) + 1] = replacement
    try:
        assert all(len(one.points) for one in read(tmp_path_factory.mktemp("damaged"), name, content))
    except PixoError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    "size", ['width="256" height="256"', 'viewBox="0 0 256 256"', 'viewBox="0 0 256 256" width="9cm" height="9cm"']
)
def test_an_svg_is_cut_to_its_page(tmp_path, size):
    lines = '<path d="M0 0H256V256H0Z M128 60V900L20 900V200 M420 380l30 20" stroke="black" fill="none"/>'
    with pytest.warns(PixoWarning, match="off the SVG's page"):
        (drawing,) = read(tmp_path, "a.svg", f"<svg {size}>{lines}</svg>".encode())
    frame = [[0, 253, 253, 0, 0], [0, 0, 253, 253, 0]]
    assert is_like(drawing, [frame, [[126, 126], [60, 255]], [[20, 20], [255, 198]]])


def test_an_svg_without_a_size_is_not_cut(tmp_path):
    (drawing,) = read(tmp_path, "a.svg", b'<svg><path d="M0 0H5100V5100" stroke="black"/></svg>')
    assert is_like(drawing, [[[0, 255, 255], [0, 0, 255]]])


SHEETS = {"house": HOUSE, "my cat": {"strokes": HOUSE}, "sun": [HOUSE, HOUSE], "camera": [0, 0, 1], "size": [[0, 9]]}


@pytest.mark.parametrize(
    "content",
    [
        SHEETS,
        {"visit": 7, "sheets": SHEETS},
        {"drawing": SHEETS},
        {"data": {"train": {"pad": SHEETS}}},
        [{"visit": 1, "sheets": {"house": HOUSE, "my cat": HOUSE}}, {"sheets": {"sun": [HOUSE, HOUSE]}}],
    ],
)
def test_drawings_may_lie_under_their_words_at_any_depth(tmp_path, content):
    drawings = read(tmp_path, "visit.json", as_json(content))
    assert sorted({drawing.word for drawing in drawings}) == ["house", "my cat", "sun"]
    assert all(map(is_like, drawings))


def test_the_names_of_splits_are_not_taken_for_words(tmp_path):
    with pytest.raises(PixoError, match='no "drawing" key'):
        read(tmp_path, "a.json", as_json({"train": [HOUSE], "test": [HOUSE]}))


def test_a_tar_with_a_link_to_a_missing_file_is_refused(tmp_path):
    link = tarfile.TarInfo("house.json")
    link.type = tarfile.LNKTYPE
    link.linkname = "missing.json"
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(link)
    with pytest.raises(PixoError, match="house.json.*damaged"):
        read_drawings(tmp_path / "a.tar")


def test_a_zip_member_without_a_name_is_passed_over(tmp_path):
    content = as_zip({"nameless": b"1", "house.json": as_json(HOUSE)}).replace(b"nameless", bytes(8))
    assert [drawing.word for drawing in read(tmp_path, "a.zip", content)] == ["house"]
