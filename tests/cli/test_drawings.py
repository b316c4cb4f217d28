import json
from pathlib import Path

from tests.helpers import binary, doodle_folder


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
