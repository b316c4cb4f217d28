"""The agent `chat`, against a stub: bad answers, bad servers, the cache, the cap and the key."""

import itertools
import os
import signal
import threading
import time
import traceback
from pathlib import Path

import pytest

import pixo_ai
from pixo_ai import PausedError, PixoError, PixoWarning
from tests.language.stub import Raw, first_option, text_of

KEY = "sk-a-key-that-must-stay-secret"
DRAWINGS = {"task": "reveal", "split": "play_val", "games": 2, "budget": 1}  # two decisions for each
GAMES = {"field": "greedy", "split": "play_val", "games": 4, "max_turns": 4}


def counts(played):
    (row,) = played.calls()
    return [row[name] for name in ("decisions", "calls", "unreadable", "illegal", "replaced")]


def test_a_bad_answer_is_asked_for_once_more(stub):
    stub.answer = lambda request: first_option(request) if len(request["messages"]) > 2 else "Answer: cat"
    played = pixo_ai.compare(stub.agent(), **DRAWINGS)
    assert counts(played) == [4, 6, 0, 2, 0]  # a word is illegal until a region is open
    again = next(request for request in stub.requests if len(request["messages"]) > 2)["messages"]
    assert again[2] == {"role": "assistant", "content": "Answer: cat"}
    assert again[3]["content"].startswith("That is not allowed now.")
    assert [(row["view"], row["guess"]) for row in played.episodes()] == [(1, "cat")] * 2
    assert [played.calls()[0][name] for name in ("input_tokens", "output_tokens", "model")] == [600, 42, "stub-1"]
    assert not played.results()["caveats"]


@pytest.mark.parametrize("reply", ["\ud800 $x^2$", None, Raw(400, {"error": {"code": "content_filter"}})])
def test_two_bad_answers_are_replaced_by_a_seeded_move(stub, reply):
    stub.answer = lambda request: reply
    with pytest.warns(PixoWarning, match=r"no usable answer in 4 of 4 decisions \(100.0%\)"):
        played = pixo_ai.compare([stub.agent(), "random@guess=words"], **DRAWINGS)
    assert counts(played) == [4, 8, 8, 0, 4]
    moves = [(row["view"], row["guess"]) for row in played.episodes()]
    assert [view for view, _ in moves[:2]] == [view for view, _ in moves[2:]]
    assert "no usable answer" in played.results()["caveats"][0]


def test_at_the_board_a_guess_is_replaced_by_a_pass(stub):
    stub.answer = lambda request: "No."
    played = pixo_ai.compare(stub.agent(), **GAMES, decisions=4)
    table = played.decisions()
    assert set(table.query("phase == 'guess'")["action"]) == {"pass"}
    assert counts(played) == [len(table), 2 * len(table), 2 * len(table), 0, len(table)]


def test_calls_run_side_by_side_up_to_the_limit(stub):
    together, running, seen = threading.Barrier(3, timeout=60), set(), []

    def answer(request):
        running.add(id(request))
        together.wait()
        seen.append(len(running))
        together.wait()
        running.remove(id(request))
        return first_option(request)

    stub.answer = answer
    pixo_ai.compare(stub.agent(parallel=3), **DRAWINGS | {"games": 12}, workers=2)
    assert seen == [3] * 24


def test_retry_after_is_honoured(stub, monkeypatch):
    waits, refusals = [], [Raw(429, {}, {"Retry-After": "17"}), Raw(503, {}, {"Retry-After": "42"})]
    monkeypatch.setattr(time, "sleep", waits.append)
    stub.answer = lambda request: refusals.pop() if refusals else first_option(request)
    played = pixo_ai.compare(stub.agent(retries=2, parallel=1), **DRAWINGS, max_calls=4)
    assert waits == [42, 17]
    assert counts(played) == [4, 4, 0, 0, 0]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Raw(401, {"error": {"message": f"Wrong key {KEY[:12]}***"}}), "refused the key .* OPENAI_API_KEY"),
        (Raw(404, {"error": {"message": f"No such model for {KEY}"}}), r'404: "No such model for \[key\]". Check'),
        (Raw(429, {"error": {"message": "Quota"}}, {"Retry-After": "3600"}), "Retry-After is 3600"),
        (Raw(500, "<h1>Oops</h1>", {"x-should-retry": "false"}), "500: .*Go on later"),
        (Raw(200, "<h1>Welcome</h1>"), "did not answer with a chat completion"),
        (Raw(200, {"choices": []}), "did not answer with a chat completion"),
    ],
)
def test_a_refusal_is_a_clear_error_without_the_key(stub, answers, monkeypatch, answer, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    stub.answer = lambda request: answer
    with pytest.raises(PausedError, match=message) as stopped:
        pixo_ai.compare(stub.agent(retries=3, parallel=1), **GAMES)
    assert stub.keys == [f"Bearer {KEY}"]  # nothing is asked after it, not even to find whose fault it was
    assert KEY[:12] not in "".join(traceback.format_exception(stopped.value))
    assert not list(answers.glob("*/*"))


def test_a_server_that_is_down_is_a_clear_error(stub, pixo):
    stub.stop()
    error = pixo("compare", "task=reveal", "games=2", "agents=[mine]", *stub.overrides(), fails=True)
    assert f"the server at {stub.url} cannot be reached" in error


def test_an_answer_is_paid_for_once_and_never_shared_between_episodes(stub):
    regions = itertools.cycle(range(2))
    stub.answer = lambda request: (
        "cat" if "uncover" not in text_of(request["messages"][1]) else f"uncover {next(regions)}"
    )
    first = list(pixo_ai.compare(stub.agent(parallel=1), **DRAWINGS).episodes())
    assert stub.requests[0] == stub.requests[1]
    assert [row["view"] for row in first] == [1, 2]
    assert list(pixo_ai.compare(stub.agent(), **DRAWINGS, max_calls=0).episodes()) == first
    assert len(stub.requests) == 4
    pixo_ai.compare(stub.agent(temperature=0.5, request={"top_p": 0.9}), **DRAWINGS)
    assert [(request["temperature"], request["top_p"]) for request in stub.requests[4:]] == [(0.5, 0.9)] * 4


def test_ctrl_c_keeps_the_answer_that_was_under_way(stub):
    def interrupt(request):
        stub.answer = first_option
        os.kill(os.getpid(), signal.SIGINT)
        return first_option(request)

    stub.answer = interrupt
    with pytest.raises(KeyboardInterrupt):
        pixo_ai.compare(stub.agent(parallel=1), **DRAWINGS)
    pixo_ai.compare(stub.agent(), **DRAWINGS)
    assert len(stub.requests) == 4


def test_a_run_stops_at_its_cap_or_a_fault_and_resumes_without_paying_twice(stub, pixo, monkeypatch, no_pictures):
    monkeypatch.setenv("MY_KEY", KEY)
    stub.answer = lambda request: f"Your key is {KEY}.\n{first_option(request)}"
    run = ["task=reveal", "games=3", "agents=[mine,random]", "out=run", *stub.overrides(key_variable="MY_KEY")]
    assert "made the 7 calls that max_calls allows" in pixo("compare", *run, "max_calls=7", fails=True)
    assert len(stub.requests) == 7
    answer = stub.answer
    stub.answer = lambda request: Raw(502, "Bad gateway")
    assert "502" in pixo("compare", "resume=run", fails=True)
    stub.answer = answer
    del stub.requests[:]
    assert "stub-1" in pixo("compare", "resume=run", "max_calls=100")
    assert len(stub.requests) == 3 * 5 - 7
    results = pixo_ai.load_run("run").results
    assert (results["calls"][0]["calls"], results["curves"]) == (15, [])
    assert set(stub.keys) == {f"Bearer {KEY}"}
    assert not [path for path in Path().rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_run_foresees_its_calls_and_plays_curves_only_if_asked(stub):
    with pytest.warns(PixoWarning, match="ChatAgent will make about 20 calls.* stops after 50"):
        played = pixo_ai.compare(stub.agent(), **DRAWINGS | {"budget": None}, curve=[0.8], max_calls=50)
    assert [(row["cost"], row["calls"]) for row in played.calls()] == [(0.4, 10), (0.8, 10)]
    assert len(stub.requests) == 20


def test_at_the_board_too_and_held_out_matches_only_if_asked(stub):
    agent = {"mine": pixo_ai.load_agent(stub.agent())}
    with pytest.warns(PixoWarning, match="will make about") as notes:
        played = pixo_ai.compare(agent, **GAMES, drafts=2)
    foreseen = int(next(str(note.message) for note in notes if "will make" in str(note.message)).split()[4])
    assert foreseen == pytest.approx(len(stub.requests), rel=0.25)
    assert not played.held_out
    asked = pixo_ai.compare(agent, **GAMES, drafts=2, held_out=True)
    assert [row["field"] for row in asked.calls()] == ["greedy", "greedy@eyes=weak"]


def test_a_suite_stops_for_a_server_and_does_not_blame_the_agent(stub, tmp_path):
    stub.answer = lambda request: Raw(503, "Busy")
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/tiny.yaml").write_text("name: tiny\ntask: reveal\ngames: 2\nscenarios: {one: {budget: 1}}")
    settings = {"suite": "tiny", "config_dir": tmp_path}
    with pytest.raises(PausedError, match="503"):
        pixo_ai.score(stub.agent(), **settings, out=tmp_path / "run")
    stub.answer = first_option
    run = pixo_ai.score(stub.agent(), **settings, resume=tmp_path / "run")
    assert run.table("calls")[["scenario", "calls"]].values.tolist() == [["one", 4]]
    assert len(run.table("transcripts")) == 4


def test_a_model_that_is_to_play_on_beliefs_keeps_eyes_where_the_seats_have_none(stub):
    played = pixo_ai.compare(stub.agent(), **DRAWINGS, eyes="none", data="doodles")
    assert "likeliest words" in stub.requests[0]["messages"][1]["content"]
    assert any("keeps the default eyes" in caveat for caveat in played.caveats)


def test_a_training_does_not_play_against_it(stub):
    with pytest.raises(PixoError, match="pays for each decision"):
        pixo_ai.train(opponents=[stub.agent()], steps=100, baselines=[])
    assert not stub.requests


def test_a_prompt_is_a_text_a_file_or_a_method(stub, tmp_path):
    class Terse(pixo_ai.ChatAgent):
        def messages(self, rules_text, question):
            return [{"role": "system", "content": "Terse."}, {"role": "user", "content": question.text}]

    (tmp_path / "prompt.txt").write_bytes("Vær så god. {rules}".encode("utf-16"))
    stub.answer = lambda request: "guess"
    agents = [stub.agent(prompt="Use {braces}."), stub.agent(prompt=tmp_path / "prompt.txt")]
    for agent in (*agents, Terse("stub", stub.url, "beliefs")):
        pixo_ai.compare(agent, **DRAWINGS | {"budget": 0})
    prompts = [request["messages"][0]["content"][:20] for request in stub.requests]
    assert prompts == ["Use {braces}."] * 2 + ["Vær så god. You play"] * 2 + ["Terse."] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"url": None}, "needs the url of a server"),
        ({"url": "127.0.0.1:8000"}, "needs the url of a server"),
        ({"url": "http://127.0.0.1:port"}, "needs the url of a server"),
        ({"url": f"http://me:{KEY}@127.0.0.1/v1"}, "no password"),
        ({"url": f"http://127.0.0.1/v1?key={KEY}"}, "no password"),
        ({"key_variable": KEY}, "name of an environment variable"),
        ({"key_variable": "BROKEN_KEY"}, "line break"),
        ({"model": None}, "needs a model"),
        ({"sees": "pixels"}, "Choose from: pictures"),
        ({"prompt": "my prompt.txt"}, "there is no file"),
        ({"request": {"stream": True}}, "sets the field stream"),
        ({"parallel": 0}, "parallel must be"),
    ],
)
def test_bad_arguments_are_refused_without_the_key(arguments, message, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(PixoError, match=message) as refused:
        pixo_ai.ChatAgent(**{"model": "stub", "url": "http://127.0.0.1:9/v1"} | arguments)
    assert KEY not in str(refused.value)


def test_an_empty_prompt_file_is_refused(stub, tmp_path):
    (tmp_path / "prompt.txt").write_text("\n")
    with pytest.raises(pixo_ai.PixoError, match="is empty"):
        stub.agent(prompt=tmp_path / "prompt.txt")
