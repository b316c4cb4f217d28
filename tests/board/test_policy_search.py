"""The example of a search on a learned policy: the games that it imagines, and its choices."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from examples.policy_search import PolicySearch, StandIns
from pixo_ai import PixoError, compare, load_deck, load_run
from pixo_ai.core.paths import shipped
from pixo_ai.tasks.board.agents.dispatch import Dispatcher, decisions_of
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.agents.protocol import briefing_for
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.board.tournament.matches import Conditions
from tests.helpers import board_training, configured


@pytest.fixture(scope="module")
def positions():
    """A search, and decisions in the middle of turns."""
    setup, search = Setup(Rules(), [Senses()], split="play_val"), PolicySearch("pretrained", worlds=32)
    search.prepare(briefing_for(setup, setup.senses[0]))
    table = Table(setup, 24)
    cast, step = Dispatcher(table, [(load_player("tactician"), Senses())]), table.reset(np.arange(24))
    for _ in range(60):
        step = cast.step(cast.choose(step, np.zeros(24, int)), step.rows)
    is_in_turn = named(step.observation, "phase")[:, Phase.DOOR : Phase.GUESS + 1].any(1)
    return search, decisions_of(step, np.flatnonzero(is_in_turn), Senses())


@pytest.mark.parametrize("confidence", [0.1, 0.45, 0.9])
def test_a_few_stand_ins_are_named_as_often_as_the_eyes_expect(confidence):
    deck = load_deck(split="play_train")
    drawings = StandIns(deck, 40).for_another(0b0011, 0b0111, confidence)
    assert (deck.true_rank[drawings, 0b0011] == 0).mean() == pytest.approx(confidence, abs=1 / 40)
    assert deck.top_probabilities[drawings, 0b0011, 0].mean() == pytest.approx(confidence, abs=0.03)


def test_imagined_games_look_like_the_real_one(positions):
    search, decisions = positions
    table = Table(search.setup, search.worlds)
    table.contexts["remembers"] = True
    for row in range(len(decisions)):
        table.contexts["keys"] = 0
        search.imagine(table.games, decisions.observation[row], decisions.streams[row])
        imagined, real = table.observe(), decisions.observation[row]
        assert (imagined.mask == decisions.mask[row]).all()
        assert named(imagined.observation, "wrong").mean(0) == pytest.approx(named(real, "wrong"), abs=1e-5)
        is_own = named(real, "drawer")[:, 0] > 0
        sure = named(imagined.observation, "belief")[:, ~is_own, 0].mean(0)
        assert sure == pytest.approx(named(real, "belief")[~is_own, 0], abs=0.08)
        for box in np.flatnonzero(is_own):
            view = int(named(real, "seen")[box] @ [1, 2, 4, 8])
            is_named = named(imagined.observation, "own_rank")[:, box, view] == 1
            assert (is_named == (named(real, "own_rank")[box, view] == 1)).all()


def test_a_choice_depends_on_its_own_observation_and_stream_alone(positions):
    search, decisions = positions
    together = search.act(decisions)
    backwards = type(decisions)(
        *(column[::-1].copy() for column in vars(decisions).values() if hasattr(column, "shape"))
    )
    assert search.act(backwards)[::-1].tolist() == together.tolist()


def forgetful():
    """`pretrained`, with its critic, but next to indifferent among doors, pushes and guesses."""
    policy, generator = load_player("pretrained").agent, torch.Generator().manual_seed(0)
    for scorer in (policy.network.box_actions, policy.network.pushes):
        scorer.out.weight.data = 1e-3 * torch.randn(scorer.out.weight.shape, generator=generator)
    return policy


@pytest.mark.parametrize("turns", [0, 1])
def test_the_critic_finds_the_moves_that_the_policy_is_sure_of(positions, turns):
    trained, decisions = positions
    search = PolicySearch("pretrained", 32, turns)
    search.prepare(briefing_for(trained.setup, Senses()))
    chances = np.exp(trained.policy.think(decisions)[1])
    best, worst = chances.argmax(1), np.where(decisions.mask, chances, 2).argmin(1)
    actions = np.stack([best, worst], 1)
    values = search.values_of(decisions.observation, decisions.streams, actions, np.ones(actions.shape, bool))
    assert (values[:, 0] > values[:, 1]).mean() > 0.8


@pytest.mark.slow
def test_search_mends_the_moves_of_a_policy_that_has_forgotten_them():
    policy = forgetful()
    assert compare([PolicySearch(policy, 12, 0)], [policy], 160, split="play_val").matches[0].row()["low"] > 0.25


@pytest.mark.parametrize(
    "settings",
    [{"players": 3, "guess": "words", "memory": "none"}, {"players": 4, "eyes": ["sharp", "weak"] * 2}, {"players": 6}],
    ids=str,
)
def test_it_plays_legally_at_any_table(settings):
    informed = configured(start="pretrained", features="informed", widen=True)
    policy = board_training(informed, Conditions(split="play_val")).policy
    search = PolicySearch(policy if "eyes" in settings or "guess" in settings else "pretrained", worlds=2, turns=2)
    assert compare([search], "greedy", 3, max_turns=20, split="play_val", **settings).matches


def test_it_searches_on_champion_and_is_not_privileged():
    player = load_player(PolicySearch)
    assert player.learned == load_player("champion").learned
    assert not player.privileged


def test_an_agent_with_no_critic_is_refused():
    with pytest.raises(PixoError, match="needs a policy with network=shared"):
        PolicySearch("tactician")


@pytest.mark.parametrize(
    "as_stored", [{}, {"mine": {"_target_": "policy_search", "worlds": 2}}], ids=["named", "a part"]
)
def test_a_run_that_began_when_it_was_built_in_goes_on_with_the_example(pixo, monkeypatch, as_stored):
    monkeypatch.syspath_prepend(shipped("examples"))
    pixo("compare", "agents=[greedy]", "field=greedy", "games=4", "max_turns=2", "out=run")
    name = next(iter(as_stored), "policy_search")
    manifest = json.loads(Path("run/manifest.json").read_text())
    manifest["config"] |= {"agents": [name], "parts": as_stored}
    del manifest["versions_of_models"]
    Path("run/manifest.json").write_text(json.dumps(manifest))
    for file in ("results.json", "config.yaml"):
        Path("run", file).unlink()
    pixo("compare", "resume=run")
    run = load_run("run")
    assert run.results["matches"][0]["agent"] == name
    assert run.manifest["config"]["parts"] == as_stored
