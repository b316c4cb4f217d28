import json
from itertools import count

import pytest

from pixo_ai import PixoError, read_drawings
from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.reader import Reader
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import split_of
from tests.drawings.forms import AXES, as_csv, as_json, as_picture, as_zip, write
from tests.helpers import HOUSE

NUMBERED = as_json({"word": 1, "drawing": AXES}, {"word": 0, "drawing": HOUSE[:1]})
FEATURES = {"features": {"word": {"names": ["sun", "house"], "_type": "ClassLabel"}}}
CARD = "---\ndataset_info:\n  features:\n  - name: word\n    dtype:\n      class_label:\n        names:\n"
CARD += "          '0': sun\n          '1': house\n---\n# Doodles"


def other(number):
    return [*HOUSE, [[10, 10 + 9 * number], [200, 200]]]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    "words",
    [
        {"house_0015.png": "house", "sun (2).png": "sun", "3-hot_dog.png": "hot dog", "cat7.png": "cat"},
        {"gizmo_1.png": "gizmo", "widget_1.png": "widget"},
        {"gizmo/IMG_1.png": "gizmo", "widget/anna_1.png": "widget", "widget/ben_1.png": "widget"},
        {"house/door.png": "house", "cat/images/1.png": "cat", "7/1.png": "7"},
        {"house/train/0.png": "house", "house/test/0.png": "house", "sun/train/0.png": "sun"},
        {"train/house/0.png": "house", "train/train/0.png": "train", "test/train/0.png": "train"},
        {"train/train/0.png": "train", "train/test/0.png": "train", "cat/val/0.png": "cat"},
        {"train/house_1.png": "house", "test/sun_1.png": "sun"},
        {"house/001.json": "house", "gizmo/drawing_2.json": "gizmo", "sun/anna.json": "sun"},
        {"house/train.ndjson": "house", "sun/test-00000-of-00002.ndjson": "sun", "cat_train.ndjson": "cat"},
        {"train.ndjson": "train", "cat.ndjson": "cat", "route 66.ndjson": "route 66", "tree/oak.ndjson": "oak"},
        {"gizmo_1.ndjson": "gizmo", "gizmo_2.ndjson": "gizmo", "r2d2.ndjson": "r2d2"},
    ],
    ids=lambda words: next(iter(words)),
)
def test_a_path_gives_its_word_by_the_rule(tmp_path, words, packed):
    files = {
        name: as_picture(strokes=other(number), size=60) if name.endswith(".png") else as_json(other(number))
        for number, name in enumerate(words)
    }
    root = write(tmp_path, {"mine.zip": as_zip(files)}) / "mine.zip" if packed else write(tmp_path / "mine", files)
    assert {one.file.removeprefix(f"{root}/"): one.word for one in read_drawings(root)} == words


def test_a_key_goes_before_the_path_unless_it_only_describes_a_known_word(tmp_path):
    files = {
        "train.jsonl": as_json({"label": "sun", "drawing": HOUSE}, {"class": 3, "category": "gizmo", "drawing": HOUSE}),
        "house.jsonl": as_json({"word": "cat", "drawing": HOUSE}, {"label": "neat", "drawing": HOUSE}),
        "dog.jsonl": as_json({"label": 93, "drawing": HOUSE}),
    }
    assert [one.word for one in read_drawings(write(tmp_path, files))] == ["dog", "cat", "house", "sun", "gizmo"]


def test_pictures_take_their_words_from_the_metadata_beside_them(tmp_path):
    labels = as_csv([["file_name", "label"], ["a/1.png", "sun"]])
    (drawing,) = read_drawings(write(tmp_path, {"a/1.png": as_picture(), "metadata.csv": labels}))
    assert (drawing.word, drawing.word_from) == ("sun", "metadata.csv")


@pytest.mark.parametrize(
    "card", [{"dataset_info.json": as_json(FEATURES)}, {"README.md": CARD.encode()}, {"classes.txt": b"sun\r\nhouse"}]
)
def test_class_numbers_are_resolved_by_the_names_that_come_with_them(tmp_path, card):
    files = {"data/train.jsonl": NUMBERED} | card
    for root in (write(tmp_path / "a", files), write(tmp_path / "b", {"a.zip": as_zip(files)})):
        assert [one.word for one in read_drawings(root)] == ["house", "sun"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train.jsonl": NUMBERED, "categories.txt": b"sun\nhouse"}, "line 1.*class number 1, and no names"),
        ({"house.jsonl": NUMBERED}, "line 2.*class number 0"),
        ({"train.jsonl": NUMBERED, "classes.txt": b"sun"}, "numbered 0 to 0"),
    ],
)
def test_a_class_number_is_never_guessed(tmp_path, files, message):
    with pytest.raises(PixoError, match=message):
        read_drawings(write(tmp_path, files))


def test_the_cache_notices_new_class_names(tmp_path):
    for names in (("house", "sun"), ("cat", "dog")):
        write(tmp_path, {"train.jsonl": NUMBERED, "classes.txt": "\n".join(names).encode()})
        assert load_collection(Source(tmp_path)).words == names


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dataset-metadata.json", as_json({"title": "x", "image": "cover.png", "data": [1, 2], "lines": 3})),
        ("labels.json", as_json(["cat", "dog"])),
        ("scores.csv", b"epoch,loss\n1,0.5\n"),
        ("blocked.json", b"[1, 2]"),
    ],
)
def test_a_stray_file_is_left_out_aloud(tmp_path, name, content):
    with pytest.warns(PixoWarning, match=f"1 files that hold no drawings.*{name}"):
        assert len(read_drawings(write(tmp_path, {name: content, "house.json": as_json(HOUSE)}))) == 1


def test_a_file_that_is_named_for_a_word_is_never_a_stray(tmp_path):
    with pytest.raises(PixoError, match='cat.json: line 1: there is no "drawing"'):
        read_drawings(write(tmp_path, {"cat.json": as_json({"ink": HOUSE}), "house.json": as_json(HOUSE)}))


def test_two_drawings_with_one_id_are_both_kept_once_and_share_a_split(tmp_path):
    lines = [{"key_id": number, "drawing": strokes} for number in range(30) for strokes in (HOUSE, other(1)) * 2]
    with pytest.warns(PixoWarning, match="another drawing has its id"):
        drawings = read_drawings(write(tmp_path, {"house.ndjson": as_json(*lines)}))
    assert [one.strokes for one in drawings] == [HOUSE, other(1)] * 30
    assert len({one.key_id for one in drawings}) == 60
    assert [split_of(one.key_id) for one in drawings[1::2]] == [split_of(str(number)) for number in range(30)]


def test_googles_raw_and_simplified_files_hold_one_drawing_twice(real, tmp_path, monkeypatch):
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path))
    assert load_collection(Source(real / "official")).hash == "a656ec9d4a9aa5d8"  # as the first release read it


@pytest.mark.parametrize("name", ["house.ndjson", "house.csv"])
@pytest.mark.parametrize(
    ("settings", "counts"), [({"words": ["sun"]}, {"sun": 2}), ({"per_word": 2}, {"house": 2, "sun": 2})]
)
def test_a_word_late_in_another_words_file_is_reached(tmp_path, name, settings, counts):
    ids = count()
    rows = [{"key_id": next(ids), "drawing": HOUSE, "word": word} for word in ["house"] * 50 + ["sun"] * 2]
    content = as_json(*rows) if name.endswith("json") else as_csv([rows[0], *(row.values() for row in rows)])
    list(reader := Reader(Source(write(tmp_path, {name: content}), **settings)))
    assert reader.counts == counts


def test_a_file_of_one_word_is_not_parsed_past_what_is_needed(tmp_path):
    lines = [json.dumps({"word": "house", "key_id": number, "drawing": HOUSE}) for number in range(50)]
    (tmp_path / "house.ndjson").write_text("\n".join([*lines, lines[0][:-5]]))
    assert len(list(Reader(Source(tmp_path, per_word=2)))) == 2


def test_blocked_ids_that_match_nothing_are_counted_aloud(tmp_path):
    write(tmp_path, {"house.ndjson": as_json(*({"key_id": number, "drawing": HOUSE} for number in range(3)))})
    with pytest.warns(PixoWarning, match="2 of the 3 blocked ids matched no drawing.*8, 9"):
        assert [one.key_id for one in read_drawings(tmp_path, blocked=[1, 8, 9])] == ["0", "2"]
