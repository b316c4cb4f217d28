"""Hands and drafts at the table, in the environments, and in records."""

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from pixo_ai import named, pixo_v0
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.ids import TWIN
from pixo_ai.hands.placed import PLACEMENTS
from pixo_ai.harness.agents import random_legal
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoEnv
from pixo_ai.tasks.board.game.actions import CHOICES, Action
from pixo_ai.tasks.board.game.checking import check_record, read_record
from pixo_ai.tasks.board.game.record import write_record
from pixo_ai.tasks.board.table.layout import SIZE
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.views.replay import Replay
from tests.helpers import play_out, table_of

pytestmark = pytest.mark.filterwarnings("ignore::pixo_ai.core.errors.PixoWarning")
PLACED = {"hand": "placed", "eyes": "weak"}


class Strokes:
    """A hand that draws one random line."""

    def draw(self, words, rng):
        return [[rng.integers(256, size=(2, 3)).tolist()] for _ in words]


def fills(table, row=0):
    return [line for line in table.record(row) if line["event"] == "fill"]


def play_by_turn(table, seeds, draft):
    """By a rule that the number of decisions does not move."""
    step = table.reset(seeds)
    while len((step := step.take(~step.over)).rows):
        actions = random_legal(step.mask, table.games["turn"][step.rows] * 7 + step.rows)
        step = table.step(np.where(actions >= CHOICES, CHOICES + draft, actions), step.rows)
    return table


@pytest.mark.parametrize("players", [3, 4, 6])
def test_always_taking_the_first_draft_is_the_plain_game(players):
    plain, drafted = (
        play_by_turn(table_of(4, 4, [Senses(drafts=drafts)], players=players), np.arange(4), 0) for drafts in (1, 5)
    )
    for row in range(4):
        events = [{key: value for key, value in line.items() if key != "drafts"} for line in drafted.record(row)[1:]]
        assert events == plain.record(row)[1:]


def test_drafts_are_different_drawings_of_the_word_and_depend_on_the_seed_alone():
    few, many = (play_by_turn(table_of(2, 2, [Senses(drafts=drafts)]), [7, 8], 2) for drafts in (3, 8))
    deck = many.setup.decks[0]
    word_of = dict(zip(deck.ids, np.take(deck.words, deck.word), strict=True))
    for short, long in zip(fills(few, 1), fills(many, 1), strict=True):
        assert long["drawing"] == long["drafts"][2]
        assert short["drafts"] == long["drafts"][:3]
        assert len(set(long["drafts"])) == 8
        assert {word_of[draft] for draft in long["drafts"]} == {long["word"]}
    assert fills(many, 0)[0]["drafts"] != fills(many, 1)[0]["drafts"]


def test_the_slices_say_how_the_drawers_eyes_fare_on_the_draft_that_it_then_gets():
    env = pixo_v0.env(players=6, drafts=4, eyes=["weak"] + ["sharp"] * 5, guess="words", observe="beliefs")
    env.reset(seed=3)
    seen, first = env.last()[0], CHOICES + len(env.words)
    assert np.flatnonzero(seen["action_mask"]).tolist() == list(range(first, first + 4))
    assert named(seen["observation"], "draft_offered").tolist() == [1] * 4 + [0] * 12
    with pytest.raises(PixoError, match=f"{first} to {first + 3} .choose a draft"):
        env.step(Action.ROAD_DOOR)
    env.step(first + 3)
    then, drawing = env.last()[0], env.table.games["drawing"][0, 0]
    for before, after in (("draft_rank", "own_rank"), ("draft_probability", "own_probability")):
        assert np.array_equal(named(seen["observation"], before)[3], named(then["observation"], after)[0])
    confidence = env.table.setup.decks[0].top_probabilities[drawing, 1:, 0]
    assert np.array_equal(named(seen["observation"], "draft_confidence")[3, 1:], confidence)
    assert not named(then["observation"], "draft_offered").any()
    assert np.flatnonzero(then["action_mask"]).tolist() == list(range(Action.ROAD_DOOR, Action.DOOR))
    with pytest.raises(PixoError, match="turn door P"):
        env.step(first)


def test_a_seat_with_its_own_sheets_sees_its_drafts():
    env = pixo_v0.env(players=6, drafts=2, observe="pixels_with_own", data="doodles", **PLACED)
    env.reset(seed=0)
    drafts = env.last()[0]["sheets"][18:]
    env.step(CHOICES + 1)
    assert len(drafts) == 2
    assert np.array_equal(env.last()[0]["sheets"][6], drafts[1])


@pytest.mark.parametrize("drafts", [1, 11, 13])
def test_placed_offers_one_drawing_in_its_placements(drafts):
    table = play_out(table_of(1, 1, [Senses(drafts=drafts, **PLACED)], data="doodles"), 0)
    for line in fills(table):
        offered = [key_id.split(TWIN) for key_id in line.get("drafts", [line["drawing"]])]
        assert len(offered) == drafts
        assert len({drawing for drawing, _ in offered}) == 1
        assert len({placement for _, placement in offered} & set(PLACEMENTS)) == min(drafts, len(PLACEMENTS))


def test_only_its_own_seat_draws_with_a_hand_and_only_once(monkeypatch):
    settings = {"hand": [f"{__name__}:Strokes", "dealt", "dealt"], "players": 3, "eyes": "weak", "data": "doodles"}
    env = pixo_v0.env(**settings)
    env.reset(seed=0)
    for _ in range(60):
        env.step(env.last()[0]["action_mask"].argmax())
    assert {(line["drawer"] == 0, "strokes" in line) for line in fills(env.table)} == {(True, True), (False, False)}
    monkeypatch.setattr("pixo_ai.hands.deck._drawn", None)
    assert pixo_v0.env(**settings).table.ids == env.table.ids


def test_the_environments_conform_and_agree():
    settings = {"drafts": 4, "opponents": "tactician@drafts=8@guess=words", "split": "play_val"}
    check_env(PixoEnv(drafts=4, split="play_val"), skip_render_check=True)
    api_test(pixo_v0.env(drafts=[1, 2, 8], players=3, max_turns=20, split="play_val"), 100)
    env, envs = PixoEnv(**settings), gymnasium.make_vec("pixo_ai:Pixo-v0", 3, **settings)
    assert (env.action_space.n, env.observation_space.shape) == (44, (SIZE + 784,))
    (one, _), (many, info), drafted = env.reset(seed=6), envs.reset(seed=5), 0
    for _ in range(25):
        assert np.array_equal(one, many[1])
        actions = 43 - info["action_mask"][:, ::-1].argmax(1)
        drafted += actions[1] == 43
        one, (many, *_, info) = env.step(actions[1])[0], envs.step(actions)
    assert drafted


@pytest.mark.parametrize("drafts", [0, 17, "many", 2.0])
def test_a_bad_number_of_drafts_is_refused(drafts):
    with pytest.raises(PixoError, match="drafts must be a whole number from 1 to 16"):
        pixo_v0.env(drafts=drafts)


def test_a_record_holds_a_hands_drawings_and_replays_with_their_drafts(tmp_path):
    table = table_of(1, 1, [Senses(drafts=3, **PLACED)], data="doodles")
    step = table.reset(1)
    while table.games["turn"][0] < 12 or table.record()[-1]["event"] != "roll":
        step = table.step(random_legal(step.mask, step.status["stream"]))
    lines, path = table.record(), tmp_path / "game.jsonl"
    write_record(path, lines)
    replay = Replay(read_record(path))
    data = json.loads(replay.page().split('application/json">')[1].split("</script>")[0])
    assert [draft["chosen"] for draft in data["drafts"][1]] == [
        one == lines[1]["drawing"] for one in lines[1]["drafts"]
    ]
    assert all(draft["picture"] for draft in data["drafts"][1])
    assert "one of 3 drafts" in data["frames"][1]["text"]
    believed = named(table.observe(0).observation[0], "belief")[:, 0]
    shown = {box: words[0][1] for box, words in enumerate(data["frames"][-1]["beliefs"][0]) if words}
    assert shown
    assert shown == pytest.approx({box: believed[box] for box in shown}, abs=2e-3)
    write_record(path, [lines[0], lines[1] | {"drafts": ["another"]}])
    with pytest.raises(PixoError, match="line 2: the drawing must be one of"):
        check_record(read_record(path))
    for odd in (
        {"strokes": {lines[1]["drawing"]: "x"}, "drafts": 3},
        {"strokes": [], "drafts": [lines[1]["drawing"], {}]},
    ):
        write_record(path, [lines[0], lines[1] | odd])
        assert "not at hand" in Replay(read_record(path)).page()
