import gzip
import json

import numpy as np
import pytest

from pixo_ai.core.errors import PixoError, PixoWarning
from pixo_ai.tasks.board.game.checking import Record, check_record, read_record
from pixo_ai.tasks.board.game.record import KEYS, write_record
from tests.helpers import play_out, table_of


def record_of(seed=0, **rules):
    return play_out(table_of(1, 1, **rules), seed).record()


def check(lines):
    check_record(Record("game.jsonl", list(range(1, len(lines) + 1)), lines))


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.parametrize(
    "rules", [{}, {"wrong_guess_penalty": 1, "max_turns": 60, "drawing_turns": 7}, {"door_choice": "free"}]
)
def test_a_played_game_keeps_the_rules_with_or_without_its_optional_keys(players, rules):
    start, *events = record_of(players, players=players, **rules)
    assert [event["event"] for event in events[:7]] == ["fill"] * 6 + ["roll"]
    assert events[-1]["event"] == "end"
    check([start, *events])
    check(
        [
            {key: start[key] for key in ("event", "format", "players", "rules")},
            *({**event, "note": 1} for event in events),
        ]
    )


def test_any_changed_outcome_is_caught_at_its_line():
    lines, caught = record_of(3, drawing_turns=3), set()
    changes = {"to": lambda to: to + 7, "open": lambda flag: not flag, "correct": lambda flag: not flag}
    changes |= dict.fromkeys(("seat", "winner"), lambda seat: (seat + 1) % 4)
    for number, line in enumerate(lines):
        for key in changes.keys() & line.keys():
            if (line["event"], key) not in caught:
                caught.add((line["event"], key))
                with pytest.raises(PixoError, match=f"line {number + 1}:"):
                    check([*lines[:number], line | {key: changes[key](line[key])}, *lines[number + 1 :]])
    assert {event for event, _ in caught} >= {event.name.lower() for event in KEYS} - {"fill", "discard"}


@pytest.mark.parametrize("value", [None, "x", 1.5, -1, 10**30, [], {}])
def test_a_value_of_any_wrong_kind_is_an_error_and_no_crash(value):
    lines = record_of(3)
    for number in {line["event"]: number for number, line in reversed(list(enumerate(lines[:60])))}.values():
        for key in lines[number].keys() & {
            "event",
            "format",
            "players",
            "rules",
            "box",
            "seat",
            "drawer",
            "to",
            "target",
            "face",
            "road_door",
            "source",
        }:
            with pytest.raises(PixoError, match=f"line {number + 1}:"):
                check([*lines[:number], lines[number] | {key: value}, *lines[number + 1 :]])


def test_nothing_may_follow_the_end_and_stock_must_be_the_seats_own():
    lines = record_of()
    with pytest.raises(PixoError, match="has ended"):
        check([*lines, {"event": "pass", "seat": 0}])
    with pytest.raises(PixoError, match="line 2: seat 0 has no such drawing"):
        check([lines[0], lines[1] | {"drawing": "other"}])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_a_record_reads_the_same_however_it_was_saved(tmp_path, save):
    write_record(path := tmp_path / "game.jsonl", lines := record_of())
    path.write_bytes(save(path.read_text()))
    assert read_record(path).lines == lines


def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    line = gzip.compress(b'{"event": "pass", "seat": 0, "note": "' + b"x" * 10**6 + b'"}\n')
    (path := tmp_path / "game.jsonl.gz").write_bytes(line * 5000)
    with pytest.raises(PixoError, match="line 68: a record is limited to 100,000 lines and 64 MB"):
        read_record(path)


@pytest.mark.parametrize(
    ("count", "note", "kept"), [(100_002, "", 100_000), (70, "x" * 10**6, 67)], ids=["lines", "size"]
)
def test_a_record_that_was_written_can_be_read_and_loses_nothing(tmp_path, count, note, kept):
    lines = [{"event": "skip", "seat": number % 4, "note": note} for number in range(count)]
    with pytest.warns(PixoWarning, match=f"last {count - kept} lines are in game.jsonl.rest"):
        write_record(path := tmp_path / "game.jsonl", lines)
    assert read_record(path).lines == lines[:kept]
    assert read_record(tmp_path / "game.jsonl.rest").lines == lines[kept:]


def test_a_cut_line_is_named(tmp_path):
    (path := tmp_path / "game.jsonl").write_text(json.dumps(record_of()[0]) + '\n{"event": "fi')
    with pytest.raises(PixoError, match="line 2: this is not valid JSON"):
        read_record(path)


def test_dice_words_and_lots_are_fair():
    table = play_out(table_of(600, 600, max_turns=1), np.arange(600))
    records = [table.record(row) for row in range(600)]
    faces = [next(line["face"] for line in record if line["event"] == "roll") for record in records]
    jokers = [(record[3]["drawer"], record[6]["drawer"]) for record in records]
    assert all(70 < faces.count(face) < 130 for face in "PIXO+-")
    assert all(
        (jokers.count((a, b)) == 0) if a == b else (25 < jokers.count((a, b)) < 75) for a in range(4) for b in range(4)
    )
    assert len({line["word"] for record in records for line in record[1:7]}) > 340
