import copy
import inspect
import pickle
import pydoc
import subprocess
import sys
import warnings
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test

from pixo_ai import Agent, PixoError, pixo_v0
from pixo_ai.core.errors import PixoWarning
from pixo_ai.tasks.board.game.rules import RULE_NAMES
from pixo_ai.tasks.board.table.layout import SIZE
from pixo_ai.tasks.board.table.setup import SENSES
from tests.helpers import any_legal, doodle_folder

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MODES = [{}, {"memory": "none"}, {"eyes": "weak"}, {"guess": "words"}, {"observe": "pixels", "data": "doodles"}]
MODES += [{"observe": "pixels", "guess": "words", "memory": "none", "data": "doodles", "words": ["sun", "Fish"]}]
MODES += [{"observe": "pixels_with_own", "data": "doodles", "reward": "progress"}]
MODES += [{"door_choice": "free"}]


def make(**settings):
    return gymnasium.make("pixo_ai:Pixo-v0", **settings)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_pettingzoos_and_gymnasiums_checks_pass(players, mode):
    api_test(pixo_v0.env(players=players, max_turns=40, **mode), num_cycles=100)
    seed_test(lambda: pixo_v0.env(players=players, **mode), num_cycles=20)
    check_env(make(players=players, **mode), skip_render_check=True)


def test_seats_may_differ():
    modes = {"guess": ["words", "assisted", "assisted"], "data": "doodles"}
    modes["observe"] = ["beliefs", "pixels", "pixels_with_own"]
    env = pixo_v0.env(players=3, **modes)
    assert [env.action_space(agent).n for agent in env.possible_agents] == [52, 40, 40]
    env.reset(seed=0)
    assert all(env.observation_space(agent).contains(env.observe(agent)) for agent in env.agents)
    assert [len(env.observe(agent).get("sheets", ())) for agent in env.agents] == [0, 6, 18]
    check_env(make(players=3, **modes), skip_render_check=True)


def finish(env, seed=0):
    rng, through_last, through_rewards = np.random.default_rng(seed), Counter(), Counter()
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        through_last[agent] += reward
        env.step(None if terminated or truncated else any_legal(seen["action_mask"], rng))
        through_rewards.update(env.rewards)
    return through_last, through_rewards


@pytest.mark.parametrize(("players", "max_turns"), [(3, 1000), (4, 1000), (6, 1000), (4, 5)])
def test_each_seat_gets_its_reward_exactly_once(players, max_turns):
    env = pixo_v0.env(players=players, max_turns=max_turns)
    env.reset(seed=players)
    through_last, through_rewards = finish(env)
    winner = env.record()[-1]["winner"]
    assert (winner is None) == (max_turns == 5)
    due = {
        f"player_{seat}": 0 if winner is None else 1 if seat == winner else -1 / (players - 1)
        for seat in range(players)
    }
    assert dict(through_last) == dict(through_rewards) == due


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_is_independent_and_has_the_same_future(duplicate):
    env, seat, rng = pixo_v0.env(), make(opponents="tactician"), np.random.default_rng(0)
    env.reset(seed=1)
    seat.reset(seed=1)
    for _ in range(12):
        env.step(any_legal(env.last()[0]["action_mask"], rng))
        seat.step(any_legal(seat.action_masks(), rng))
    twin, so_far = duplicate(env), env.record()
    finish(twin)
    assert env.record() == so_far
    finish(env)
    assert env.record() == twin.record()
    seats = [duplicate(seat), seat]
    for one in seats:
        while not one.step(one.action_masks().argmax())[2]:
            pass
    assert seats[0].record() == seats[1].record()


def test_a_seed_repeats_a_game_and_no_seed_goes_on_to_a_new_one():
    env, records = pixo_v0.env(), []
    for seed in (7, None, None, 7, None):
        env.reset(seed=seed)
        finish(env)
        records.append(env.record())
    assert records[:2] == records[3:]
    assert records[0] != records[1] != records[2]


@pytest.mark.parametrize("opponents", ["greedy", None, ["random", "tactician", "oracle"]])
def test_game_i_of_a_batch_is_the_single_game_of_that_seed_through_autoresets(opponents):
    settings = {"opponents": opponents, "sector_length": 3, "shortcut_from": 0, "shortcut_to": 2, "max_turns": 30}
    many, singles = gymnasium.make_vec("pixo_ai:Pixo-v0", num_envs=3, **settings), [make(**settings) for _ in range(3)]
    assert many.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    rng, ended, endings, kept = np.random.default_rng(0), [False] * 3, Counter(), []
    seen, info = many.reset(seed=10)
    assert np.array_equal(seen, [one.reset(seed=10 + index)[0] for index, one in enumerate(singles)])
    for _ in range(250):
        kept.append((seen, seen.copy(), info["action_mask"], info["action_mask"].copy()))
        actions = [any_legal(mask, rng) for mask in info["action_mask"]]
        seen, rewards, terminated, truncated, info = many.step(actions)
        assert many.observation_space.contains(seen)
        for index, one in enumerate(singles):
            *outcome, own_info = (
                (lambda seen, info: (seen, 0, False, False, info))(*one.reset())
                if ended[index]
                else one.step(actions[index])
            )
            assert np.array_equal(seen[index], outcome[0])
            assert [rewards[index], terminated[index], truncated[index]] == outcome[1:]
            assert all(np.array_equal(info[key][index], value) for key, value in own_info.items())
        ended = terminated | truncated
        endings.update(terminated=terminated.sum(), truncated=truncated.sum())
    assert endings.total() > 3
    assert all(np.array_equal(*old[:2]) and np.array_equal(*old[2:]) for old in kept)


def test_an_illegal_action_is_replaced_or_raises():
    env = make(seat=0)
    env.reset(seed=0)
    assert env.step(39)[-1]["illegal_action"] is True
    assert env.step(env.action_masks().argmax())[-1]["illegal_action"] is False
    with pytest.raises(PixoError, match="legal actions are"):
        env.step(40)
    env = make(illegal="raise")
    env.reset(seed=0)
    with pytest.raises(PixoError, match="drop word 0"):
        env.step(39)


def test_one_warning_comes_when_most_actions_are_replaced_even_after_many_legal_ones():
    env, rng = make(), np.random.default_rng(0)
    env.reset(seed=0)

    def warnings_in(moves, illegal_share):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PixoWarning)
            for _ in range(moves):
                mask = env.action_masks()
                if env.step(any_legal(~mask if rng.random() < illegal_share else mask, rng))[2]:
                    env.reset()
        return [str(warning.message) for warning in caught]

    assert warnings_in(300, 0.2) + warnings_in(600, 0) == []
    (message,) = warnings_in(200, 0.9)
    assert "maskable.evaluation.evaluate_policy" in message


def test_help_names_every_argument_and_the_spaces():
    for env in (pixo_v0.env(), make(), gymnasium.make_vec("pixo_ai:Pixo-v0")):
        arguments = [*inspect.signature(type(env)).parameters, *RULE_NAMES, *SENSES, "data", "split", "render_mode"]
        for text in [*arguments, f"{SIZE} numbers", "Discrete(40)", "Rewards:", "v0:"]:
            assert text in env.__doc__
    assert "Rewards:" in pydoc.render_doc(pixo_v0)


def test_nested_sheets_are_the_same_sheets():
    flat, nested = (pixo_v0.env(observe="pixels", data="doodles", nest_sheets=nests) for nests in (False, True))
    for env in (flat, nested):
        env.reset(seed=0)
        for _ in range(30):
            env.step(env.last()[0]["action_mask"].argmax())
    seen = nested.observe("player_0")
    assert nested.observation_space("player_0").contains(seen)
    assert all(
        np.array_equal(seen["observation"][key], flat.observe("player_0")[key]) for key in ("observation", "sheets")
    )


def test_the_learners_seat_comes_from_the_seed_and_opponents_may_be_objects():
    class First(Agent):
        def act(self, decisions):
            return decisions.mask.argmax(1)

    env = make(opponents=First())
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(30)} == {0, 1, 2, 3}
    assert make(opponents=["greedy", First(), None, "pretrained"]).reset()[1]["seat"] == 2


def test_the_state_holds_every_word_and_frames_show_the_game():
    env = pixo_v0.env(render_mode="ansi")
    env.reset(seed=0)
    for _ in range(22):
        env.step(env.last()[0]["action_mask"].argmax())
    assert env.state_space.contains(env.state())
    assert env.state()[-42:-36].tolist() == env.table.games["word"][0].tolist()
    assert "road door P" in env.render()
    env = make(render_mode="rgb_array", data="doodles")
    env.reset(seed=0)
    before = env.render()
    for _ in range(8):
        env.step(env.action_masks().argmax())
    assert (before.shape, before.dtype) == ((640, 640, 3), np.uint8)
    assert (before != env.render()).any()


def test_any_folder_of_drawings_can_be_played(tmp_path):
    env = pixo_v0.env(data=doodle_folder(tmp_path, 3, ["sun", "star"]), split="all")
    env.reset(seed=0)
    finish(env)
    assert {line["word"] for line in env.record() if "word" in line} == {"star", "sun"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"player": 4}, "Did you mean 'players'"),
        ({"memory": ["full"]}, "one for each seat"),
        ({"observe": "pixels"}, "pixo fetch.*doodles"),
        ({"words": ["cat", "dog"]}, "pixo fetch"),
        ({"data": "doodles", "words": ["hous", "sun"]}, "Did you mean 'house'"),
        ({"opponents": "gredy"}, "Did you mean 'greedy'"),
        ({"door_choice": "fre"}, "Did you mean 'free'"),
        ({"door_choice": "free", "guess": ["words", "assisted"] * 2}, "no one space fits"),
        ({"seat": 4}, "from 0 to 3"),
    ],
)
def test_a_wrong_setting_says_how_to_mend_it(settings, message):
    with pytest.raises(PixoError, match=message):
        make(**settings)


def test_an_environment_on_a_stored_deck_does_not_import_torch():
    code = "import gymnasium, sys; gymnasium.make('pixo_ai:Pixo-v0').reset(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
