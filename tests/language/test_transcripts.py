"""Transcripts in tables, beside records and in replays, and the records of one drawing."""

import json
import re
from pathlib import Path

import pytest

import pixo_ai
from pixo_ai.harness.evaluator import Piece
from pixo_ai.harness.language.transcripts import read_transcripts
from tests.language.stub import first_option, pictures_in

HOSTILE = "=1+1</pre></script><img src=x onerror=alert(1)>\x00{{ 7 * 7 }}"
PICTURES = {"sees": "pictures", "sheet_size": 32}


def replayed(pixo, record, *flags):
    pixo("replay", record, *flags)
    page = Path(record).with_suffix(".html").read_text()
    assert "<img src=x" not in page
    return page


def test_a_games_transcripts_lie_at_the_lines_that_they_led_to(stub, pixo, no_pictures):
    stub.answer = lambda request: f"{HOSTILE}\n{first_option(request)}"
    settings = {"data": "doodles", "split": "play_val", "games": 4, "max_turns": 8, "decisions": 4, "out": "run"}
    pixo_ai.compare({"mine": stub.agent(**PICTURES)}, "greedy", **settings)
    run = pixo_ai.load_run("run")
    said, decisions = run.table("transcripts"), run.table("decisions")
    keys = ["game", "seat", "turn", "record", "line"]
    assert said[keys].values.tolist() == decisions[keys].fillna(1).values.tolist()
    assert said["reply"].str.startswith("=1+1</pre>").all()
    assert Path("run/transcripts.csv").read_text().count("'=1+1") == len(stub.requests)
    assert "Calls to language models" in Path("run/report.html").read_text()

    records = sorted(Path("run/games").glob("*.jsonl"))
    parts = [part for path in records for line in read_transcripts(path).values() for one in line for part in one.parts]
    sent = [picture for request in stub.requests for picture in pictures_in(request)]
    assert sent
    assert sorted(part.content for part in parts if part.kind == "picture") == sorted(sent)
    page = replayed(pixo, records[3])
    assert page.count("=1+1&lt;/pre&gt;") == page.count("100 tokens in and 7 out") == (said["game"] == 3).sum()
    assert sent[-1][:22] in page

    beside = records[3].with_suffix(".transcripts.json")
    beside.write_text(beside.read_text().replace("data:image/png;base64,", "http://127.0.0.1:9/"))
    assert "edited or damaged" in pixo("replay", records[3], fails=True)


class Talker:
    """It changes as it plays, so each game gets a copy, which is given one decision at a time."""

    turns = 0

    def act(self, decisions):
        self.turns += 1
        for row, text in enumerate(decisions.text()):
            decisions.keep(row, pixo_ai.Transcript([{"role": "assistant", "content": text}], output_tokens=2))
        return decisions.sample(decisions.mask)


def test_a_users_agent_keeps_transcripts_too_also_as_the_field_and_through_a_stop(tmp_path):
    played = pixo_ai.compare("greedy", Talker(), 4, max_turns=3, records=1, split="play_val")
    (talk,) = played.talks()
    assert {(one.game, one.seat) for one in talk.said} == {(g, s) for g in range(4) for s in range(4) if g != s}
    assert all(one.reply.startswith(f"You are seat {one.seat}.") for one in talk.said)
    assert {one.game for one in talk.said if one.parts} == {0}
    (row,) = played.results()["calls"]
    assert (row["speaker"], row["agent"], row["output_tokens"]) == ("Talker", "greedy", 2 * len(talk.said))
    played.matches[0].outcomes.piece().save(tmp_path / "piece")
    assert Piece.load(tmp_path / "piece").said == talk.said


def test_one_drawing_has_records_and_replays(stub, pixo, no_pictures):
    stub.answer = lambda request: f"{HOSTILE}\n{first_option(request)}"
    settings = {"task": "reveal", "data": "doodles", "split": "play_val", "games": 3, "cost": [0.4, 0.8]}
    pixo_ai.compare({"mine": stub.agent(**PICTURES), "random": "random"}, **settings, records=2, decisions=1, out="run")
    run = pixo_ai.load_run("run")
    assert set(run.table("decisions")["game"]) == {0}
    episodes = run.table("episodes").groupby(["agent", "cost"], sort=False).head(2)
    records = sorted(Path("run/games").glob("*.jsonl"))
    for episode, record in zip(episodes.to_dict("records"), records, strict=True):
        start, *looks, guess = map(json.loads, record.read_text().splitlines())
        assert [start[key] for key in ("agent", "cost", "drawing", "word")] == [
            episode[key] for key in ("agent", "cost", "id", "word")
        ]
        assert (sum(1 << look["region"] for look in looks), guess["word"]) == (episode["view"], episode["guess"])
        assert f"returns {episode['return']:.3f}." in replayed(pixo, record)
    page = replayed(pixo, records[3], "--gif")
    assert page.count("=1+1&lt;/pre&gt;") == page.count("Each region costs 0.2.") == 5
    assert "not at hand" not in page
    assert records[3].with_suffix(".gif").exists()
    assert run.table("transcripts").query("game == 2")["record"].tolist() == [""] * 10


START = {"event": "start", "format": 1, "task": "reveal", "agent": "a", "pattern": "strokes", "cost": 0.4}
START |= {"budget": None, "split": "all", "word": "<img src=x>", "drawing": "1"}
LOOK, GUESS = {"event": "uncover", "region": 0}, {"event": "guess", "word": "dog", "correct": False, "named_by": "eyes"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([START, LOOK, LOOK, GUESS], "line 3: region 0 is open already"),
        ([START, LOOK | {"region": 3}, GUESS], "line 2: the regions of pattern=strokes open in their order"),
        ([START, LOOK | {"region": -1}, GUESS], "line 2: the regions run from 0 to 7"),
        ([START | {"budget": 2}, LOOK, GUESS], "line 3: with budget=2"),
        ([START, GUESS | {"correct": True}], 'line 2: a guess is "correct"'),
        ([START, LOOK], 'line 2: the event "guess" is due'),
        ([START | {"pattern": "os:system"}, GUESS], 'line 1: "pattern" must be'),
        ([START | {"format": 2}, GUESS], "line 1: .*Upgrade"),
    ],
)
def test_a_record_of_one_drawing_is_checked(pixo, lines, message):
    for name, events in {"good": [START, LOOK, GUESS], "bad": lines}.items():
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, events)))
    assert "not at hand" in replayed(pixo, "good.jsonl")
    assert re.search(message, pixo("replay", "bad.jsonl", fails=True))
