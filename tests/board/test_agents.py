import numpy as np
import pytest

from pixo_ai import Action, Agent, PixoError, compare
from pixo_ai.core.errors import PixoWarning
from pixo_ai.core.models import shipped_parts
from pixo_ai.drawings.doors import parse_doors
from pixo_ai.tasks.board.agents.dispatch import Dispatcher, decisions_of
from pixo_ai.tasks.board.agents.learned import policy
from pixo_ai.tasks.board.agents.learned.trace import Trace
from pixo_ai.tasks.board.agents.loading import BASELINES, load_player
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician
from pixo_ai.tasks.board.agents.scripted.position import POSITION, read
from pixo_ai.tasks.board.agents.scripted.search import Search
from pixo_ai.tasks.board.agents.scripted.worlds import imagine, pool_of
from pixo_ai.tasks.board.game.state import Phase, new_games
from pixo_ai.tasks.board.table.layout import SIZE, as_records, named
from pixo_ai.tasks.board.table.setup import Senses
from tests.helpers import table_of


def choice(agent, phase, face="P", doors=None, beliefs=None, progress=(), **rules):
    """What seat 0 of six does, with box `b` at offset `b`."""
    table = table_of(players=6, **rules)
    step = table.reset(0)
    while not table.games["turn"][0]:
        step = table.step(step.mask.argmax(1))
    game = table.games[0]
    game["phase"], game["face"], game["road_door"] = phase, "PIXO+-".index(face), 3
    game["progress"][: len(progress)] = progress
    for box, letters in (doors or {}).items():
        game["open_doors"][box] = game["seen_doors"][box] = parse_doors(letters)
    step = table.observe()
    named(step.observation, "own_rank")[:] = 0
    for box, confidence in (beliefs or {}).items():
        named(step.observation, "belief")[0, box] = [confidence, (1 - confidence) / 4, 0, 0, 0]
    return (
        Dispatcher(table, [(load_player(agent), Senses())]).agents[0].act(decisions_of(step, table.rows, Senses()))[0]
    )


def free_door(box, letter):
    return 40 + 4 * box + "PIXO".index(letter)


@pytest.mark.parametrize("agent", ["greedy", "threshold", "information"])
def test_with_free_doors_the_plain_agents_open_a_door_that_the_die_would_close(agent):
    position = {"doors": dict.fromkeys(range(1, 6), "P"), "door_choice": "free"}
    box, door = divmod(choice(agent, Phase.DOOR, **position) - 40, 4)
    assert box > 0
    assert door > 0
    assert Action.DOOR < choice(BASELINES[agent](chooses_door=False), Phase.DOOR, **position) < Action.PUSH


def test_with_free_doors_the_tactician_closes_a_door_that_was_not_rolled():
    position = {"doors": {1: "X"}, "beliefs": {1: 0.97}, "door_choice": "free"}
    assert choice("tactician", Phase.DOOR, **position) == free_door(1, "X")
    assert choice("tactician", Phase.DOOR, "X", **position) == Action.DOOR + 1
    assert choice(Tactician(chooses_door=False), Phase.DOOR, **position) < Action.PUSH


def test_greedy_opens_the_most_telling_door_and_closes_one_only_when_it_must():
    assert choice("greedy", Phase.DOOR, doors={1: "P", 2: "I", 3: "IX", 5: "IXO"}) == Action.DOOR + 4
    assert choice("greedy", Phase.DOOR, doors={1: "P", 2: "P", 3: "P", 4: "P", 5: "IXO"}) == Action.DOOR + 5
    assert choice("greedy", Phase.DOOR, doors=dict.fromkeys(range(1, 6), "P")) > Action.DOOR


def test_greedy_guesses_for_expected_points_and_pushes_the_leader_back():
    assert choice("greedy", Phase.GUESS, doors={1: "PIX", 2: "P"}, beliefs={1: 0.9, 2: 0.4}) == Action.GUESS + 2
    assert choice("greedy", Phase.PUSH, "-", progress=[0, 6, 20, 7, 1, 9]) == Action.PUSH + 1
    assert choice("greedy", Phase.PUSH, "+", progress=[0, 6, 20, 7, 1, 9]) == Action.PUSH + 3


def test_threshold_passes_on_a_doubtful_guess_under_a_penalty():
    position = {"doors": {1: "P"}, "beliefs": {1: 0.08}, "progress": [9], "wrong_guess_penalty": 1}
    assert choice("threshold", Phase.GUESS, **position) == Action.PASS
    assert choice("greedy", Phase.GUESS, **position) == Action.GUESS + 1


def test_the_tactician_closes_a_door_before_a_sure_guess_and_hands_nobody_the_win():
    assert choice("tactician", Phase.DOOR, doors={1: "PI"}, beliefs={1: 0.97}) == Action.DOOR + 1
    assert choice("tactician", Phase.GUESS, doors={1: "PI"}, beliefs={1: 0.97}, progress=[20, 35]) != Action.GUESS + 1
    assert choice("tactician", Phase.PUSH, "+", progress=[0, 35, 35, 34, 35, 35]) == Action.PUSH + 2


@pytest.mark.parametrize("players", [3, 5, 6])
@pytest.mark.parametrize(
    "settings",
    [
        {"memory": "none"},
        {"guess": "words", "wrong_guess_penalty": 2, "data": "doodles", "words": ["sun", "star"]},
        {"door_choice": "free"},
        {"door_choice": "free", "guess": "words", "drafts": 3, "data": "doodles"},
    ],
)
def test_every_agent_plays_legally_in_every_mode(players, settings):
    agents = [name for name in BASELINES if name != "search"] + [Search(worlds=2), "pretrained"]
    assert (
        len(compare(agents, "greedy", players, players=players, max_turns=40, split="play_train", **settings).matches)
        == 8
    )


@pytest.mark.parametrize(
    ("agent", "field", "least"),
    [
        ("greedy", "random", 0.8),
        ("tactician", "greedy", 0.34),
        ("oracle", "tactician", 0.95),
        ("pretrained", "greedy", 0.35),
    ],
)
def test_the_better_agent_wins(agent, field, least):
    assert compare(agent, field, 2000, split="play_val").matches[0].row()["win_rate"] > least


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_an_imagined_game_looks_like_the_real_one(players):
    table, other = table_of(players=players), table_of(players=players)
    step, positions, pool, count = table.reset(2), np.zeros(1, POSITION), pool_of(table.setup.decks[0]), 0
    cast = Dispatcher(table, [(load_player("greedy"), Senses())])
    other.reset(0)
    while not step.over[0]:
        if Phase.DOOR <= table.games["phase"][0] <= Phase.GUESS:
            seen, other.games = as_records(step.observation)[0], new_games(table.setup.rules)
            read(seen, positions[0])
            imagine(other.games[0], seen, positions[0], other.beliefs, pool, count := count + 1)
            imagined = other.observe()
            assert np.array_equal(imagined.mask, step.mask)
            for name in (
                "field",
                "steps_left",
                "stock",
                "skips_next",
                "wait",
                "joker",
                "drawer",
                "open",
                "seen",
                "road_door",
            ):
                assert np.array_equal(named(imagined.observation, name), named(step.observation, name))
            assert named(imagined.observation, "belief")[0, :, 0][seen["drawer"][:, 0] == 0] == pytest.approx(
                seen["belief"][:, 0][seen["drawer"][:, 0] == 0], abs=0.12
            )
        step = table.step(cast.choose(step, np.zeros(1, int)))
    assert count > 30


class Spy(Agent):
    keeps_games_apart = True

    def prepare(self, briefing):
        self.briefing, self.given, self.starts = briefing, set(), []

    def act(self, decisions):
        self.given.add((decisions.observation.shape[1], decisions.state is None, decisions.sheets is None))
        self.starts += decisions.games[decisions.new_game].tolist()
        return decisions.sample(decisions.mask)


def test_an_honest_agent_gets_play_train_and_its_own_view_even_beside_the_oracle():
    tournament = compare([spy := Spy()], "oracle", 8, split="play_val")
    assert spy.briefing.train_deck.about["split"] == "play_train"
    assert spy.given == {(SIZE, True, True)}
    assert len(spy.starts) == len(set(spy.starts)) == 8
    assert "oracle (privileged)" in repr(tournament)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda decisions: 1 / 0, "ZeroDivisionError"),
        (lambda decisions: np.full(len(decisions), 39), "legal actions are"),
        (lambda decisions: 0, "whole numbers"),
    ],
)
def test_an_agents_fault_names_it_and_the_games_seed(act, message):
    broken = type("Broken", (), {"act": staticmethod(act)})
    with pytest.raises(PixoError, match=rf"agent Broken(?=.*seed \d+).*{message}"):
        compare([broken()], "greedy", 8)


def test_a_policy_of_another_layout_is_refused(monkeypatch):
    monkeypatch.setattr(policy, "SHAPES", policy.SHAPES | {"appended": (3,)})
    load_player("pretrained")
    monkeypatch.setattr(policy, "SHAPES", policy.SHAPES | {"clock": (2,)})
    with pytest.raises(PixoError, match="observation layout"):
        load_player("pretrained")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"eyes": "weak", "split": "play_val"}, "other eyes"), ({"split": "play_train"}, "may know drawings")],
)
def test_a_policy_out_of_its_element_is_warned_of(settings, message):
    with pytest.warns(PixoWarning, match=message):
        assert any(message in caveat for caveat in compare("pretrained", "greedy", 4, **settings).caveats)


@pytest.mark.parametrize("name", [name for name in shipped_parts("policy") if ".v" in name and "drafter" not in name])
def test_a_shipped_policy_learned_with_the_shipped_eyes_on_play_train(name):
    assert not compare(name, "greedy", 4, split="play_val").caveats


class Remembers(Tactician):
    needs = {"guess": "words"}
    keeps_games_apart = True

    def prepare(self, briefing):
        super().prepare(briefing)
        self.trace = Trace(briefing.capacity)

    def act(self, decisions):
        self.trace.recall(decisions)
        return super().act(decisions)


@pytest.mark.slow
def test_a_trace_of_its_own_observations_beats_having_no_memory():
    assert compare([Remembers()], "tactician", 2000, memory="none", split="play_val").matches[0].row()["low"] > 0.25
