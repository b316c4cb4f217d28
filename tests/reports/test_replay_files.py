"""Where `pixo replay` writes, and whose beliefs it shows."""

from pathlib import Path

import pytest
from PIL import Image

from pixo_ai import compare
from pixo_ai.tasks.board.game.checking import read_record
from pixo_ai.tasks.board.game.record import write_record
from pixo_ai.tasks.board.views.replay import Replay


@pytest.fixture(scope="module")
def lines():
    return compare("greedy@weak", "greedy", games=1, records=1, split="play_val").matches[0].outcomes.records[0]


@pytest.fixture
def record(lines, tmp_path):
    write_record(tmp_path / "a.jsonl", lines[:9])


@pytest.mark.usefixtures("record")
@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ("--gif a.jsonl", ["a.gif", "a.html"]),
        ("--gif b.gif a.jsonl", ["a.html", "b.gif"]),
        ("a.jsonl --out game.gif --gif", ["game.gif", "game.html"]),
        ("a.jsonl --out game.gif", ["game.gif", "game.html"]),
        ("a.jsonl --out new/ --gif", ["new/a.gif", "new/a.html"]),
        ("a.jsonl --out b.html --gif new/", ["b.html", "new/a.gif"]),
    ],
)
def test_replay_writes_what_was_meant(pixo, arguments, written):
    pixo("replay", *arguments.split())
    assert sorted(path.as_posix() for path in Path().rglob("*.*") if path.name != "a.jsonl") == written
    for name in written:
        assert Image.open(name).format == "GIF" if name.endswith(".gif") else "<html" in Path(name).read_text()


@pytest.mark.usefixtures("record")
@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--gif", "name the game record"),
        ("--gif game.gif", "name the game record"),
        ("a.jsonl --out b.gif --gif c.gif", "Keep one"),
        ("a.jsonl --gif a.html", "would both be"),
        ("--gif a.jsonl other.jsonl", "write over the record"),
        ("a.jsonl --seat 4", "from 0 to 3"),
    ],
)
def test_replay_writes_nothing_when_it_is_unclear_what_was_meant(pixo, arguments, reason):
    assert reason in pixo("replay", *arguments.split(), fails=True)
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]


def test_a_picture_shows_the_chosen_seats_beliefs_and_says_whose_they_are(lines, tmp_path):
    write_record(path := tmp_path / "game.jsonl", lines)
    replays = [Replay(read_record(path), seat=seat) for seat in (0, 1)]
    for seat, replay in enumerate(replays):
        said = [
            (line["word"], *replay.beliefs_in_words(frame), line["box"])
            for line, frame in zip(lines[1:], replay.frames, strict=False)
            if line["event"] == "guess" and line["seat"] == seat
        ]
        assert len(said) > 5
        for word, title, entries, box in said:
            assert f"seat {seat} ({lines[0]['agents'][seat]})" in title
            assert entries[box].startswith((word[:15], "-"))
    first, second = (replay.picture(replay.frames[40]) for replay in replays)
    assert (first != second).any()
