"""`door_choice="free"`: the rule, the seats' numbering of it, and its records."""

from itertools import pairwise

import numpy as np
import pytest

from pixo_ai import Action, PixoError, compare, pixo_v0
from pixo_ai.core.errors import IllegalActionError
from pixo_ai.drawings.doors import parse_doors
from pixo_ai.harness.function_agents import ModelAgent
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician
from pixo_ai.tasks.board.game.checking import Record
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import SIZE
from pixo_ai.tasks.board.views.replay import Replay
from tests.board.test_records import check, record_of
from tests.board.test_rules import Staged
from tests.helpers import any_legal, table_of


def free_door(box, letter):
    return 40 + 4 * box + "PIXO".index(letter)


def test_any_letter_moves_any_door_and_the_six_actions_still_move_the_rolled_one():
    for action, doors in ((free_door(2, "X"), "IX"), (free_door(2, "I"), ""), (Action.DOOR + 2, "PI")):
        game = Staged(doors={2: "I"}, roll="P", door_choice="free")
        assert game.legal_actions() == [*range(Action.DOOR, Action.PUSH), *range(40, 64)]
        game.play(action)
        assert game.state.open_doors.tolist() == [0, 0, parse_doors(doors) if doors else 0, 0, 0, 0]
        assert game.state.phase == Phase.GUESS


def test_boxes_count_from_the_seat_and_a_fourth_door_starts_a_round():
    game = Staged(doors={3: "PIX"}, door_choice="free")
    game.idle_turn()
    game.turn("P")
    game.play(free_door(2, "O"))
    assert (game.state.phase, game.state.box) == (Phase.ROUND, 3)


def test_no_free_door_is_legal_with_the_die_after_a_push_or_off_the_board():
    off = Staged(roll="P", door_choice="free")
    off.state.on_board[1] = 0
    for game in (Staged(roll="P"), Staged(roll="+", door_choice="free"), off):
        with pytest.raises(IllegalActionError):
            game.play(free_door(1, "I"))


def test_a_seat_still_chooses_when_one_box_is_left():
    table = table_of(players=6, door_choice="free")
    step = table.reset(0)
    while table.games["phase"][0] != Phase.DOOR:
        step = table.step(step.mask.argmax(1))
    table.games["on_board"][0] = np.arange(6) == table.games["seat"][0]
    assert np.flatnonzero(table.observe().mask[0]).tolist() == [Action.DOOR, 40, 41, 42, 43]


def test_each_seats_last_24_actions_are_its_doors_and_the_mask_says_what_is_legal():
    seats = {"guess": ["words", "assisted"] * 2, "drafts": [3, 2, 1, 1]}
    env, rng = pixo_v0.env(door_choice="free", data="doodles", max_turns=40, **seats), np.random.default_rng(0)
    assert [env.action_space(agent).n for agent in env.possible_agents] == [79, 66, 76, 64]
    env.reset(seed=0)
    table, moved = env.table, set()
    while not (env.terminations["player_0"] or env.truncations["player_0"]):
        mask, seat = env.last()[0]["action_mask"], int(table.games["seat"][0])
        for action in range(table.action_count):
            if action < len(mask) and mask[action]:
                table.legal([action], table.rows)
            else:
                with pytest.raises(IllegalActionError):
                    table.legal([action], table.rows)
        assert not env.observe(f"player_{(seat + 1) % 4}")["action_mask"].any()
        action, lines = any_legal(mask, rng), len(env.record())
        env.step(action)
        if action >= len(mask) - 24:
            offset, door = divmod(action - len(mask) + 24, 4)
            line = env.record()[lines]
            assert (line["box"], line["door"]) == ((table.games["colour"][0, seat] + offset) % 6, "PIXO"[door])
            moved.add(seat)
    assert moved == {0, 1, 2, 3}
    check(env.record())


def test_an_illegal_action_is_told_the_seats_own_numbers():
    env = pixo_v0.env(door_choice="free", guess="words", data="doodles")
    env.reset(seed=0)
    while env.table.games["phase"][0] != Phase.DOOR:
        env.step(env.last()[0]["action_mask"].argmax())
    with pytest.raises(PixoError, match=r"52 to 55 \(open or close door P, I, X or O of box 0\)"):
        env.step(40)


def test_only_a_record_of_free_doors_names_the_choice_and_the_doors():
    for choice in ("die", "free"):
        start, *lines = record_of(door_choice=choice)
        assert ("door_choice" in start["rules"]) == (choice == "free")
        assert {"door" in line for line in lines if line["event"] == "door"} == {choice == "free"}


@pytest.mark.parametrize("door", [None, "", "PI", "+", 1, ["P"]])
def test_a_record_of_free_doors_must_name_each_door(door):
    lines = record_of(door_choice="free")
    number = [line["event"] for line in lines].index("door")
    with pytest.raises(PixoError, match=f'line {number + 1}: with free doors, a door needs "door"'):
        check([*lines[:number], lines[number] | {"door": door}])


def test_a_replay_tells_of_the_door_that_was_chosen():
    lines = record_of(door_choice="free", max_turns=12)
    frames = Replay(Record("game.jsonl", list(range(len(lines))), lines)).frames
    doors = [(number, line) for number, line in enumerate(lines) if line["event"] == "door"]
    assert any(line["door"] != lines[number - 1]["face"] for number, line in doors)
    for number, line in doors:
        assert f"door {line['door']} of" in frames[number]["text"]
        assert (
            frames[number]["scene"]["boxes"][line["box"]]["open_doors"] >> "PIXO".index(line["door"]) & 1
            == line["open"]
        )


def test_the_tallies_count_the_chosen_door():
    table = table_of(1, 1, door_choice="free")
    step, rng = table.reset(0), np.random.default_rng(0)
    while not step.over[0]:
        step = table.step([any_legal(step.mask[0], rng)])
    lines, drawers, own_opens, after_closing = table.record(), {}, 0, 0
    for line, following in pairwise(lines):
        if line["event"] == "fill":
            drawers[line["box"]] = line["drawer"]
        elif line["event"] == "door":
            own_opens += line["open"] and drawers[line["box"]] == line["seat"]
            after_closing += not line["open"] and following["event"] == "guess" and following["box"] == line["box"]
    assert table.tallies["door_moves"].sum() == sum(line["event"] == "door" for line in lines)
    assert table.tallies["own_opens"].sum() == own_opens > 0
    assert table.tallies["guesses_after_closing"].sum() == after_closing > 0


def last_legal(observations, masks):
    assert masks.shape[1] == 40
    return 39 - masks[:, ::-1].argmax(1)


def test_agents_that_take_the_rolled_door_play_the_games_of_the_die():
    def tallies(**settings):
        agents = ["pretrained", ModelAgent(last_legal, SIZE, 40)]
        played = compare(agents, Tactician(chooses_door=False), 8, split="play_val", **settings)
        return [match.outcomes.tallies for match in played.matches]

    assert np.array_equal(tallies(setting="free_doors"), tallies())


def test_a_model_that_learned_with_free_doors_is_seated_by_its_spaces():
    def model(observations, masks):
        assert masks.shape[1] == 40 + 4 + 24
        return masks.argmax(1)

    agent = ModelAgent(model, SIZE + 784, 40 + 4 + 24)
    settings = {"field": "greedy", "games": 4, "max_turns": 20, "held_out": False, "split": "play_val"}
    compare({"model": agent}, door_choice="free", **settings)
    with pytest.raises(PixoError, match="68 actions"):
        compare({"model": agent}, **settings)
