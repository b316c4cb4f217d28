import gzip
import io
import json
import os
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from pixo_ai import PixoError, load_classifier, read_drawings
from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.parsing import parse
from pixo_ai.drawings.render import cover, render, render_bitmaps
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import SPLITS, hash_id, split_of
from tests.helpers import HOUSE, binary, ndjson

LINES = [{"word": "hot dog", "key_id": str(number), "drawing": HOUSE} for number in (1, 2)]
TEXT = "".join(json.dumps(line) + "\n" for line in LINES)


def lines(change):
    return "".join(json.dumps(change(line)) + "\n" for line in LINES).encode()


def saved(array, save=np.save):
    save(content := io.BytesIO(), array)
    return content.getvalue()


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return read_drawings(tmp_path / name)


def sheets(drawings):
    return render(*pack_together([drawing.points for drawing in drawings]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ndjson", TEXT.encode("utf-8-sig")),
        ("a.ndjson", TEXT.encode("utf-16")),
        ("a.ndjson", TEXT.replace("\n", "\r\n\r\n").encode()),
        ("a.ndjson.gz", gzip.compress(TEXT.encode())),
        ("a.ndjson", (TEXT + TEXT).encode()),
        ("a.json", json.dumps(LINES, indent=1).encode()),
        ("a.ndjson", lines(lambda line: line | {"key_id": int(line["key_id"]), "word": "Hot_Dog"})),
        *(
            (name, lines(lambda line: {"key_id": line["key_id"], "drawing": HOUSE}))
            for name in ("full_simplified_hot dog.ndjson", "hot_dog.ndjson", "Hot-Dog.ndjson")
        ),
        ("a.ndjson", lines(lambda line: line | {"word": "\uff48ot dog."})),
        ("hot dog.bin", binary(2)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    assert [(one.word, one.key_id, one.strokes) for one in read(tmp_path, name, content)] == [
        ("hot dog", "1", HOUSE),
        ("hot dog", "2", HOUSE),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cat.npy", b"<!DOCTYPE html><html>", "HTML page.*pixo fetch"),
        ("cat.bin", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("cat.bin", binary(3)[:-2], "cut off in drawing 3"),
        ("cat.npy", saved(np.eye(784, dtype=np.uint8)[:3])[:-9], "cut off in row 2"),
        ("cat.ndjson", TEXT.encode()[:-9], "line 2, column"),
        ("cat.ndjson.gz", gzip.compress(TEXT.encode())[:-12], "cut off"),
        ("cat.ndjson", b"", "empty"),
        ("cat.ndjson", b'{"drawing": [[[1, 2], [1]]]}', "line 1: stroke 1"),
        ("cat.ndjson", b'{"drawing": [[[NaN], [1]]]}', "not a number"),
        ("cat.ndjson", b"[" * 100_000, "nested"),
        ("cat.ndjson", b" " * 5_000_000, "limit"),
        ("cat.ndjson", json.dumps({"drawing": [[[0] * 60_000] * 2]}).encode(), "50,000 points"),
        ("cat.png", b"\x89PNG\r\n\x1a\n123", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(PixoError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


def test_a_huge_picture_is_refused(tmp_path):
    Image.new("1", (8000, 8000)).save(tmp_path / "cat.png")
    with pytest.raises(PixoError, match="limit"):
        read_drawings(tmp_path)


def sketch_rnn(protocol=None):
    drawings = np.empty(2, object)
    drawings[:] = [
        np.array([[100, 0, 0], [0, 100, 1], [-20, 0, 0], [0, -20, 1]], np.int16),
        np.array([[9, 3, 1]], np.int16),
    ]
    if protocol is None:
        return saved(drawings, lambda file, array: np.savez(file, train=array))
    return with_pickle(pickle.dumps(drawings, protocol))


def with_pickle(content):
    np.lib.format.write_array_header_1_0(member := io.BytesIO(), {"descr": "|O", "fortran_order": False, "shape": (2,)})
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr("train.npy", member.getvalue() + content)
    return archive.getvalue()


@pytest.mark.parametrize("protocol", [None, 2, 4])
def test_sketch_rnn_offsets_become_strokes(tmp_path, protocol):
    first, _ = read(tmp_path, "cat.npz", sketch_rnn(protocol))
    assert first.strokes == [[[0, 255, 255], [0, 0, 255]], [[204, 204], [255, 204]]]


def test_a_pickles_code_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(PixoError, match="cat.npz"):
        read(tmp_path, "cat.npz", with_pickle(pickle.dumps(Trap())))
    assert not (tmp_path / "ran").exists()


SAMPLES = {
    ".ndjson": TEXT.encode(),
    ".bin": binary(2),
    ".npz": sketch_rnn(4),
    ".npy": saved(np.eye(28, dtype=np.uint8)),
}


@pytest.mark.parametrize("suffix", SAMPLES)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.binary(max_size=3)), min_size=1, max_size=4))
def test_a_damaged_file_gives_drawings_or_our_error(suffix, damage):
    content = bytearray(SAMPLES[suffix])
    for place, replacement in damage:
        content[place % len(content) : place % len(content) + 1] = replacement
    try:
        outcome = [drawing.points.dtype for drawing in parse(io.BytesIO(content), suffix, "cat")]
    except PixoError as error:
        assert str(error)
    else:
        assert set(outcome) <= {np.dtype(np.uint8)}


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.reshape(-1, 28, 28, 1),
        lambda rows: rows[:, None] / 255,
        lambda rows: 255 - rows,
        np.asfortranarray,
        lambda rows: rows.astype(">f4"),
    ],
)
def test_bitmaps_read_the_same_in_any_shape_or_type(tmp_path, change):
    bitmaps = render_bitmaps(*pack_together([one.points for one in doodles(1)])).reshape(-1, 784)
    plain, changed = read(tmp_path, "a.npy", saved(bitmaps)), read(tmp_path, "b.npy", saved(change(bitmaps)))
    assert [one.strokes for one in plain] == [one.strokes for one in changed]


@pytest.mark.parametrize(
    ("suffix", "size", "width", "change"),
    [
        ("png", 300, 2, lambda picture: picture),
        ("png", 300, 16, ImageOps.invert),
        ("jpg", 1400, 9, lambda picture: picture.convert("RGB")),
        ("png", 300, 5, lambda picture: Image.merge("LA", [Image.new("L", picture.size), ImageOps.invert(picture)])),
        (
            "png",
            300,
            5,
            lambda picture: Image.merge("LA", [Image.new("L", picture.size, 255), ImageOps.invert(picture)]),
        ),
        ("png", 80, 2, lambda picture: ImageOps.expand(picture, (300, 10, 20, 200), 255)),
    ],
)
def test_a_picture_is_named_whatever_its_colours_size_place_or_pen(tmp_path, suffix, size, width, change):
    for drawing in (one for one in doodles(1) if one.word in ("house", "ladder", "envelope")):
        pen = ImageDraw.Draw(picture := Image.new("L", (size, size), 255))
        for stroke in drawing.strokes:
            pen.line(
                [((x + 22) * size / 300, (y + 22) * size / 300) for x, y in zip(*stroke, strict=True)],
                0,
                width,
                "curve",
            )
        (tmp_path / drawing.word).mkdir()
        change(picture).save(tmp_path / drawing.word / f"1.{suffix}")
    eyes, found = load_classifier(), read_drawings(tmp_path)
    assert (
        [eyes.words[best] for best in eyes.predict(found).argmax(1)]
        == [one.word for one in found]
        == ["envelope", "house", "ladder"]
    )


def test_nothing_is_left_out_silently(tmp_path):
    (tmp_path / "cat.bin").write_bytes(binary(6, unrecognized_every=3) + binary(1, first_id=2))
    with pytest.warns(PixoWarning) as notices:
        drawings = load_collection(Source(tmp_path, per_word=5, blocked=[3]))
    assert sorted(drawings.ids(drawings.rows("all"))) == ["2", "5", "6"]
    said = " ".join(str(notice.message) for notice in notices)
    assert all(
        part in said
        for part in (
            "2 drawings that are not recognized",
            "blocked",
            "twice",
            "fewer than 5 recognized drawings: cat (3)",
        )
    )


def test_a_collection_does_not_depend_on_its_files_and_notices_an_edit(tmp_path):
    drawings, hashes = list(doodles(2)), []
    for text in (ndjson(drawings), ndjson(drawings[::-1]), ndjson(drawings[1:])):
        (tmp_path / "a.ndjson").write_text(text)
        found = load_collection(Source(tmp_path))
        hashes.append((found.hash, found.ids(found.rows("all"))))
    assert hashes[0] == hashes[1] != hashes[2]


def test_splits_are_fixed_and_have_their_shares():
    assert hash_id("abc") == 0xBA7816BF8F01CFEA  # the start of SHA-256's own test vector
    vectors = {
        "eyes_train": "5453577673768960",
        "play_test": "5464572790046720",
        "play_train": "5468970836557824",
        "eyes_val": "5482164976091136",
        "play_val": "5495359115624448",
    }
    assert {SPLITS[split_of(key_id)]: key_id for key_id in vectors.values()} == vectors
    shares = np.bincount([split_of(str(number << 21)) for number in range(20_000)]) / 200
    assert shares == pytest.approx([78, 4, 9, 3, 6], abs=0.7)


def test_a_drawing_is_centred_unless_it_was_made_at_our_table(tmp_path):
    small = [[[10, 60, 60], [10, 10, 30]]]
    centred, in_place = (
        sheets(
            read(tmp_path, "a.json", json.dumps([{"drawing": small}, {"drawing": small, "in_place": True}]).encode())
        )
        < 128
    )
    assert np.flatnonzero(centred.any(0))[[0, -1]].tolist() == [2, 61]
    assert np.flatnonzero(centred.any(1))[[0, -1]].sum() == 63
    assert in_place[:32, :32].sum() == in_place.sum() > 0


def test_p_i_x_o_run_left_to_right_and_a_door_is_not_blank_paper():
    for doors, corner in zip((1, 2, 4, 8), ((0, 0), (0, 63), (63, 0), (63, 63)), strict=True):
        covered = cover(np.full((64, 64), 255, np.uint8), doors)
        assert (covered[corner], (covered == 255).sum()) == (255, 32 * 32)


def test_our_binary_reader_agrees_with_the_quickdraw_package(tmp_path):
    from quickdraw import QuickDrawDataGroup

    (cache := tmp_path / ".quickdrawcache").mkdir()
    (cache / "cat.bin").write_bytes(binary(5, 2**50, unrecognized_every=2))
    theirs, ours = (
        list(QuickDrawDataGroup("cat", cache_dir=str(cache), print_messages=False).drawings),
        read_drawings(tmp_path),
    )
    assert [(str(one.key_id), one.recognized, np.array(one.image_data[0]).tolist()) for one in theirs] == [
        (one.key_id, one.recognized, one.strokes[0]) for one in ours
    ]
    eyes = load_classifier("weak")
    assert np.array_equal(eyes.predict(theirs), eyes.predict(ours))


def test_raw_drawings_are_simplified_like_their_twins(real):
    twins = {one.key_id: one for one in read_drawings(real / "official/simplified")}
    raw = [one for one in read_drawings(real / "official/raw") if one.key_id in twins]
    errors = np.abs(sheets(raw).astype(int) - sheets([twins[one.key_id] for one in raw])).mean((1, 2))
    assert len(raw) == 221
    assert errors.mean() < 4
    assert sum(len(one.points) for one in raw) == pytest.approx(
        sum(len(twins[one.key_id].points) for one in raw), rel=0.1
    )


def test_our_bitmaps_match_googles(real):
    for path in sorted((real / "official/numpy_bitmap").glob("*.npy")):
        drawings = read_drawings(real / "official/simplified" / f"{path.stem}.ndjson")
        ours = render_bitmaps(*pack_together([one.points for one in drawings])).reshape(-1, 784)
        assert np.abs(ours.astype(int) - np.load(path)).mean() <= 2
        assert len(read_drawings(path)) == 25
