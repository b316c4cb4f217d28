"""A drawing that the shipped models know keeps its split, whatever has become of its id."""

import json

import numpy as np
import pytest

import pixo_ai
from pixo_ai import PixoError, PixoWarning
from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.drawings import known
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import SPLITS
from tests.helpers import doodle_folder

DAMAGES = {
    "cut to 15 digits": lambda number, key_id: key_id[:15] + "0",
    "renumbered": lambda number, key_id: number,
    "lost": lambda number, key_id: None,
}


def with_other_ids(lines, damage, path):
    drawings = [json.loads(line) for line in lines]
    changed = [drawing | {"key_id": damage(number, drawing["key_id"])} for number, drawing in enumerate(drawings)]
    path.write_text("".join(json.dumps(drawing) + "\n" for drawing in changed))
    return path


def strokes_by_split(path):
    drawings = load_collection(Source(path))
    spans = {split: drawings.spans(drawings.rows(split)) for split in SPLITS}
    return {split: {drawings.points[first:end].tobytes() for first, end in spans[split]} for split in SPLITS}


@pytest.mark.parametrize("damage", DAMAGES)
def test_real_drawings_keep_their_splits(real, tmp_path, damage):
    original = real / "sample/cat.ndjson"
    damaged = with_other_ids(original.read_text().splitlines(), DAMAGES[damage], tmp_path / "cat.ndjson")
    with pytest.warns(PixoWarning, match="known to the shipped models by their strokes"):
        assert strokes_by_split(damaged) == strokes_by_split(original)
    splits = [[drawing.split for drawing in pixo_ai.read_drawings(path)] for path in (damaged, original)]
    assert splits[0] == splits[1]


@pytest.fixture
def renumbered(tmp_path, monkeypatch):
    """Doodles that count as known, under other ids."""
    known.save_known(((one.key_id, one.points) for one in doodles(40)), tmp_path / "known")
    monkeypatch.setattr(known, "KNOWN_FILE", tmp_path / "known")
    known._known.cache_clear()
    lines = (doodle_folder(tmp_path / "original", 40, ["sun", "fish"]) / "all.ndjson").read_text().splitlines()
    yield with_other_ids(lines, DAMAGES["renumbered"], tmp_path / "renumbered.ndjson")
    known._known.cache_clear()


def test_a_known_drawing_is_told_wherever_it_lies_and_any_other_by_its_id(renumbered):
    assert strokes_by_split(renumbered) == strokes_by_split(renumbered.with_name("original"))
    drawing = next(one for one in doodles(40) if one.split == "eyes_train" and one.points[:, 0].max() < 250)
    moved, other = drawing.points + np.uint8([5, 0, 0]), drawing.points[:-1]
    test_id = next(one.key_id for one in doodles(40) if one.split == "play_test")
    assert [SPLITS[known.split_of_drawing(test_id, points)] for points in (moved, other)] == ["eyes_train", "play_test"]


def test_eyes_that_learned_under_the_wrong_splits_are_refused(renumbered, tmp_path):
    arrays, header = load_arrays(pixo_ai.core.paths.shipped("data/embedded/weak/eyes.safetensors"), "eyes")
    header["about"]["data"] = load_collection(Source(renumbered)).hash_by_ids
    save_arrays(tmp_path / "eyes", "eyes", arrays, header)
    with pytest.raises(PixoError, match="Train them again"):
        pixo_ai.load_deck("play_train", tmp_path / "eyes", renumbered)
