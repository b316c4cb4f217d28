import json
import re
from pathlib import Path

import pytest
from PIL import Image

from pixo_ai import compare
from pixo_ai.drawings.source import Source
from pixo_ai.tasks.board.game.checking import read_record
from pixo_ai.tasks.board.game.record import write_record
from pixo_ai.tasks.board.views import match_plots
from pixo_ai.tasks.board.views.replay import Replay

HOSTILE = "</script><img src=x onerror=alert(1)> $\\bad{"


@pytest.mark.parametrize("settings", [{}, {"memory": "none"}, {"data": "doodles", "eyes": "weak"}])
def test_a_replay_shows_the_beliefs_that_the_guesses_came_from(tmp_path, settings):
    lines = compare("greedy", games=1, records=1, split="play_val", **settings).matches[0].outcomes.records[0]
    write_record(path := tmp_path / "game.jsonl", lines)
    replay = Replay(read_record(path), [Source("doodles")] * ("data" in settings))
    shown = [
        (frame["beliefs"][0][line["box"]], line["word"])
        for line, frame in zip(lines, replay.frames, strict=True)
        if line["event"] == "guess"
    ]
    assert sum(bool(beliefs) for beliefs, _ in shown) > 15
    assert all(beliefs[0][0] == word for beliefs, word in shown if beliefs)
    assert replay.frames[-1]["scene"]["winner"] == lines[-1]["winner"]


def test_a_replay_keeps_a_seats_number_apart_and_shows_no_drawer_guessing_at_its_own(tmp_path):
    played = compare("greedy@drafts=4", "random", 1, records=1, split="play_val", held_out=False)
    write_record(path := tmp_path / "game.jsonl", played.matches[0].outcomes.records[0])
    replay = Replay(read_record(path))
    assert replay.frames[-1]["text"] == "greedy@drafts=4 (seat 0) wins!"
    shown = [replay.beliefs_in_words(frame)[1] for frame in replay.frames[7:]]
    assert {words[0] for words in shown} == {"its own drawing"}
    assert any("%" in words[1] for words in shown)


def test_replay_writes_a_page_and_a_gif_or_names_the_first_broken_line(pixo):
    pixo("compare", "agents=[greedy]", "games=1", "records=1", "max_turns=4", "data=doodles", "out=a")
    (path,) = Path("a/games").iterdir()
    pixo("replay", path, "--gif")
    assert "data:image/png" in path.with_suffix(".html").read_text()
    assert Image.open(path.with_suffix(".gif")).n_frames > 5
    assert "write over" in pixo("replay", path, "--out", path, fails=True)
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:7], json.dumps({"event": "roll", "seat": 2, "face": "P"})]))
    assert "line 8: a roll by seat 0 is due" in pixo("replay", path, fails=True)


def test_names_stay_text_and_a_report_needs_no_other_file(tmp_path):
    tournament = compare(
        {HOSTILE: "random", "b": "greedy", "c": "oracle"}, games=4, records=1, max_turns=9, out=tmp_path
    )
    write_record(tmp_path / "game.jsonl", tournament.matches[0].outcomes.records[0])
    Replay(read_record(tmp_path / "game.jsonl")).write_page(tmp_path / "replay.html")
    for name in ("report.html", "replay.html"):
        page = (tmp_path / name).read_text()
        assert "onerror" in page
        assert "<img src=x" not in page
        assert not re.search(r"""(src|href)=["'](?!data:)""", page)
    assert "conditional on this deck" in (tmp_path / "report.html").read_text()


def test_a_plot_saves_for_a_paper(tmp_path):
    match_plots.win_rates(compare("greedy", "random", 8).results()).savefig(tmp_path / "plot.pdf")
    assert b"/FontFile2" in (tmp_path / "plot.pdf").read_bytes()
