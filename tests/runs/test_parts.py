"""A user's own agents, features and networks."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import pixo_ai
from pixo_ai import PixoError, PixoWarning
from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.core.parts import Part
from pixo_ai.core.sources import source_hash
from pixo_ai.drawings.doodles import doodles
from pixo_ai.tasks.board.agents.loading import load_player

BRIEF = {"experiment": "plain_ppo", "steps": 100, "games": 4, "max_turns": 15, "split": "play_val", "baselines": []}
QUICK = ("field=greedy", "games=8", "max_turns=30", "data.split=play_val")


def passes(folder):
    return sum(pixo_ai.load_run(folder).results["matches"][0]["style"]["passes"])


def test_an_agents_arguments_are_swept_and_recorded(pixo, own):
    pixo(
        "compare",
        "-m",
        "agents=[mine@memory=none]",
        "+parts.mine._target_=own.Stop",
        "+parts.mine.early=0,1",
        *QUICK,
        "out=a",
    )
    assert passes("a/0") == 0 < passes("a/1")
    run = pixo_ai.load_run("a/1")
    assert run.results["agents"]["mine@memory=none"]["memory"] == "none"
    described = run.manifest["parts"]["mine@memory=none"]
    assert (described["target"], described["arguments"]) == ("own:Stop", {"early": 1})


@pytest.mark.parametrize("edited", ["own.py", "helping.py"])
def test_an_edited_agent_is_not_resumed_and_not_pooled(pixo, own, edited):
    pixo("compare", "agents=[own:Stop]", *QUICK, "out=a")
    own(edited, Path(edited).read_text().replace("\n", "\r\n"))
    with pytest.warns(PixoWarning, match="names own:Stop, so its module is imported"):
        pixo_ai.compare(resume="a")
    own(edited, Path(edited).read_text() + "\nLATER = 1\n")
    assert "have changed since a began: agent (own:Stop)" in pixo("compare", "resume=a", fails=True)
    pixo("compare", "agents=[own:Stop]", *QUICK, "seed=1", "out=b")
    pixo("report", "a", "b", "--out", "merged")
    assert [row["seeds"] for row in json.loads(Path("merged/results.json").read_text())["pooled"]] == [1, 1]


def test_an_edited_opponent_or_network_stops_a_training_from_resuming(own):
    pixo_ai.train(**BRIEF, opponents=["own:Stop"], field="greedy", network="own:Wide", out="a")
    own("own.py", Path("own.py").read_text() + "\nLATER = 1\n")
    with pytest.raises(PixoError, match=r"began: agent \(own:Stop\), network"):
        pixo_ai.train(resume="a")
    with pytest.warns(PixoWarning, match="the source of own:Wide has changed"):
        load_player("a")


def test_a_hash_tells_code_state_weights_and_files_apart_and_nothing_else(tmp_path):
    def defined(source):
        exec(source, space := {"__name__": "__main__"})
        return space["Mine"]

    source = "LIMIT = 1\ndef helper(): return LIMIT\nclass Mine:\n    def act(self): return helper() + 2"
    assert source_hash(defined(source)) == source_hash(defined("\n\n" + source))
    edits = [
        source,
        source.replace("1", "5"),
        source.replace("2", "5"),
        source.replace("return LIMIT", "return -LIMIT"),
    ]
    assert len({source_hash(defined(edit)) for edit in edits}) == 4
    agent, hashes = defined(source)(), set()
    agent.deep, agent.itself = {"a": [{"b": (network := torch.nn.Linear(1, 1))}]}, agent
    agent.path = tmp_path / "weights"
    for change in (
        str,
        lambda: setattr(agent, "early", 1),
        network.bias.data.zero_,
        lambda: agent.path.write_text("x"),
    ):
        change()
        hashes.add(source_hash(agent))
    assert len(hashes) == 4


@pytest.mark.parametrize("experiment", ["plain_ppo", "dqn", "ppo"])
def test_a_policy_of_a_users_parts_saves_resumes_loads_and_plays(own, experiment):
    parts = {
        "wide": {
            "_target_": "own.Wide",
            "width": 5,
            "activation": {"_target_": "torch.nn.LeakyReLU", "negative_slope": 0.5},
        },
        "few": {"_target_": "own.head", "count": 7},
    }
    run = pixo_ai.train(**BRIEF | {"experiment": experiment}, network="wide", features="few", parts=parts, out="a")
    assert not run.config["ppo"]["privileged_critic"]
    assert pixo_ai.train(resume="a").results == run.results
    own()
    assert pixo_ai.load_run("a").figure("learning_curves").axes
    assert "own" not in sys.modules
    with pytest.warns(PixoWarning, match="is own:head, so the module own is imported"):
        network = load_player("a").agent.network
    assert (network.body.weight.shape, network.activation.negative_slope) == ((5, 7), 0.5)
    again = pixo_ai.compare(run, "greedy", 4, max_turns=15, split="play_val").results()["matches"][0]
    assert again["style"] == run.results["matches"][0]["style"]


def test_a_policy_from_elsewhere_cannot_name_any_function_that_it_likes(own):
    pixo_ai.train(**BRIEF, out="a")
    weights, header = load_arrays(path := Path("a/policy.safetensors"), "policy")
    for features in (
        {"target": "os:mkdir", "arguments": {"path": "made"}},
        {"target": "torch:os.mkdir", "arguments": {"path": "made"}},
        {"target": "numpy:savetxt", "arguments": {"fname": "made", "X": [1]}},
        {"target": "own:head", "arguments": {"count": {"_target_": "os.makedirs", "name": "made"}}},
        {"target": "raw", "arguments": {"count": {"_target_": "os.makedirs", "name": "made"}}},
    ):
        save_arrays(
            path, "policy", weights, header | {"parts": header["parts"] | {"features": features | {"hash": ""}}}
        )
        with pytest.raises(PixoError, match="Do not trust that file"):
            load_player("a")
    assert not Path("made").exists()


def test_parts_may_be_objects_of_this_process_but_then_only_python_resumes(pixo, own):
    class Local(torch.nn.Linear):
        def forward(self, features):
            return super().forward(features), features[:, 0]

    parts = {"network": Local, "features": lambda observations: observations[:, :3]}
    with pytest.warns(PixoWarning, match="in this process only"):
        run = pixo_ai.train(**BRIEF, **parts, out="a")
    assert pixo_ai.train(**BRIEF, **parts, resume="a").results == run.results
    assert "was given Local, <lambda> from Python" in pixo("train", "resume=a", fails=True)


class Broken(torch.nn.Linear):
    def forward(self, features):
        return super().forward(features)


class Raising(pixo_ai.Algorithm):
    def update(self, batch, progress):
        return 1 / 0


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"network": Broken}, r"Broken must return \(logits, values\)"),
        ({"network": "own:Stop"}, "making own:Stop raised TypeError"),
        ({"features": lambda observations: observations[0]}, "a row of finite numbers for each"),
        ({"features": lambda observations: observations.nothing}, r"raised AttributeError.*test_parts.py, line \d+"),
        ({"algorithm": "own:Stop"}, "derive it from pixo_ai.Algorithm"),
        ({"algorithm": Raising}, r"training with Raising raised ZeroDivisionError.*test_parts.py, line \d+"),
    ],
)
def test_a_part_that_is_wrong_is_named(own, part, message):
    with pytest.raises(PixoError, match=message):
        pixo_ai.train(**BRIEF | part)


def test_a_part_that_exits_is_an_error_and_not_the_end_of_the_program(own):
    own("leaving.py", "import sys\nsys.exit()\n")
    with pytest.raises(PixoError, match="importing leaving raised SystemExit"):
        pixo_ai.compare("leaving:Agent")
    with pytest.raises(PixoError, match="raised SystemExit"):
        pixo_ai.train(**BRIEF, features=lambda observations: sys.exit())


def test_eyes_with_other_arguments_get_another_deck_although_they_agree_on_the_probes():
    class Late:
        words = ("sun", "star")

        def __init__(self, favourite):
            self.favourite = favourite

        def predict(self, sheets):
            return np.eye(2)[[self.favourite * (len(sheets) != len(list(doodles(1))))] * len(sheets)]

    decks = [pixo_ai.load_deck("play_val", Part("late", Late, {"favourite": n}), "doodles", Late.words) for n in (0, 1)]
    assert decks[0].about["eyes"] == decks[1].about["eyes"]
    assert [deck.top_words[0, 15, 0] for deck in decks] == [1, 0]


def test_needs_must_be_a_dict():
    with pytest.raises(PixoError, match="must be a dict"):
        load_player(type("Needy", (pixo_ai.Agent,), {"needs": ["words"]}))


def test_any_function_is_an_agent(own):
    batched = pixo_ai.FunctionAgent(lambda observations, masks: 39 - masks[:, ::-1].argmax(1), batched=True)
    first, second = pixo_ai.compare(["own:last_legal", batched], "greedy", 8, max_turns=30).results()["matches"]
    assert first["style"] == second["style"]
    assert sum(first["style"]["passes"]) > 0
