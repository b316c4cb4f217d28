import json
from pathlib import Path

from PIL import Image

from tests.drawings.forms import as_json, as_picture, write
from tests.helpers import HOUSE, binary, doodle_folder


def test_inspect_and_classify(pixo, tmp_path):
    Path("cat.bin").write_bytes(binary(4, unrecognized_every=2) + binary(1))
    assert json.loads(pixo("inspect", ".", "--json")) == {
        "drawings": 4,
        "words": {"cat": 4},
        "skipped": 1,
        "unrecognized": 2,
    }
    answers = json.loads(pixo("classify", "cat.bin", "--json"))
    assert [answer["words"][0] for answer in answers] == ["house"] * 5
    assert answers[0]["probabilities"] == sorted(answers[0]["probabilities"], reverse=True)


def test_an_unknown_word_is_named_with_its_file_and_line(pixo, tmp_path):
    path = doodle_folder(tmp_path / "data", 1) / "all.ndjson"
    path.write_text(path.read_text().replace('"fish"', '"fisch"'))
    assert "all.ndjson line 3: the eyes do not know the word 'fisch'. Did you mean 'fish'" in pixo(
        "reveal", "data=folder", "data.path=data", "data.split=all", fails=True
    )


def test_inspect_shows_where_words_come_from(pixo, tmp_path):
    write(tmp_path, {"data/sun/1.json": as_json(HOUSE), "data/a.jsonl": as_json({"label": "cat", "drawing": HOUSE})})
    assert 'the key "label"' in pixo("inspect", "data")
    assert json.loads(pixo("inspect", "data", "--files", "--json"))["files"] == [
        {"file": "data/a.jsonl", "word": "cat", "word_from": 'the key "label"', "drawings": 1},
        {"file": "data/sun/1.json", "word": "sun", "word_from": "the folder", "drawings": 1},
    ]


def test_answers_name_their_files_and_the_tracing_can_be_seen(pixo, tmp_path):
    write(tmp_path, {"a.png": as_picture(), "b.jsonl": as_json({"word": 154, "drawing": HOUSE})})
    lines = pixo("classify", "a.png", "b.jsonl", "--traced", "seen.png").splitlines()
    assert [line.split(": ")[0] for line in lines] == ["a.png", "b.jsonl line 1"]
    assert Image.open("seen.png").crop((200, 10, 390, 190)).getextrema() == (0, 255)
    assert pixo("classify", "a.png").startswith("house")
    assert "would overwrite a.png" in pixo("classify", "a.png", "--traced", "a.png", fails=True)
