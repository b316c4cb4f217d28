import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import pixo_ai
from pixo_ai import PixoError, PixoWarning
from pixo_ai.harness.agents import draw
from tests.reveal.parts import THIRDS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GUESS = 4


def make(**settings):
    return gymnasium.make("pixo_ai:PixoReveal-v0", **settings)


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        ("quadrants", {"render_mode": "rgb_array"}),
        ("quadrants", {"guess": "words", "budget": 2, "cost": [0.1, 3], "render_mode": "ansi"}),
        ("strokes", {"observe": "pixels", "render_mode": "ansi"}),
        ("grid3", {"observe": "features", "render_mode": "rgb_array"}),
        ("masks", {"observe": "pixels", "guess": "words", "words": ["sun", "fish"]}),
    ],
)
def test_gymnasiums_checks_pass_and_every_observation_is_in_its_space(modes, mode, settings):
    check_env(env := make(**modes[mode], **settings), skip_render_check=True)
    (observation, info), over = env.reset(seed=0), False
    frames = [env.render()]
    while not over:
        observation, _, over, _, info = env.step(info["action_mask"].argmax())
        assert env.observation_space.contains(observation)
        frames.append(env.render())
    assert env.render_mode is None or not np.array_equal(frames[0], frames[1])


def test_rewards_and_beliefs_are_the_decks():
    env, deck, paid = make(cost=0.6, split="play_val"), pixo_ai.load_deck("play_val"), set()
    for seed in range(40):
        observation, _ = env.reset(seed=seed)
        drawing, word = env.state()
        assert word == deck.word[drawing]
        assert observation[env.slices["belief"]] == pytest.approx(1 / 345, abs=1e-5)
        assert [env.step(3)[1:4], (step := env.step(1))[1:4]] == [(pytest.approx(-0.15), False, False)] * 2
        assert step[0][env.slices["open"]].tolist() == [0, 1, 0, 1]
        assert step[0][env.slices["candidates"]].tolist() == deck.top_words[drawing, 0b1010, :5].tolist()
        assert step[0][env.slices["belief"]].tolist() == deck.top_probabilities[drawing, 0b1010, :5].tolist()
        assert step[0][env.slices["belief"]].sum() + step[0][env.slices["rest"]] == pytest.approx(1, abs=2e-3)
        assert step[4]["action_mask"].tolist() == [1, 0, 1, 0, 1]
        _, reward, terminated, truncated, _ = env.step(GUESS)
        assert (reward, terminated, truncated) == (deck.true_rank[drawing, 0b1010] == 0, True, False)
        paid.add(reward)
    assert paid == {0, 1}


def test_a_grids_beliefs_are_those_of_the_whole_network_and_a_region_costs_its_area(modes):
    env, eyes = make(**modes["masks"], cost=1.6, split="all"), pixo_ai.load_classifier(modes["masks"]["eyes"])
    env.reset(options={"drawing": 7})
    assert [env.step(0)[1], (step := env.step(2))[1]] == pytest.approx([-0.2, -1.0])
    key_id = env.ids[7]
    drawing = next(one for one in pixo_ai.read_drawings(modes["masks"]["data"]) if one.key_id == key_id)
    whole = eyes.predict([drawing.strokes], 0b101)[0, [eyes.words.index(word) for word in env.words]]
    assert step[0][env.slices["belief"]][:3] == pytest.approx(np.sort(whole / whole.sum())[::-1], abs=2e-3)
    assert step[0][env.slices["candidates"]].tolist() == [*np.argsort(-whole), -1, -1]


def test_any_word_may_be_said_with_guess_words():
    env = make(guess="words")
    for offset, reward in ((0, 1), (1, 0)):
        env.reset(seed=5)
        assert env.step(GUESS + 1 + env.state()[1] + offset)[1:3] == (reward, True)


def test_a_budget_is_exact_and_free_and_strokes_open_in_order(modes):
    env = make(budget=2, illegal="raise")
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 1, 1, 1, 0]
    assert env.step(2)[1] == 0
    for action, reason in ((GUESS, "must wait"), (2, "open already"), (5, "no action 5"), (-1, "no action -1")):
        with pytest.raises(PixoError, match=reason):
            env.step(action)
    assert env.step(0)[4]["action_mask"].tolist() == [0, 0, 0, 0, 1]
    with pytest.raises(PixoError, match="used up"):
        env.step(1)
    env.step(GUESS)
    with pytest.raises(PixoError, match="reset"):
        env.step(GUESS)
    env = make(**modes["strokes"], illegal="raise")
    env.reset(seed=0)
    assert env.step(0)[4]["action_mask"].nonzero()[0].tolist() == [1, 8]
    with pytest.raises(PixoError, match="the next is 1"):
        env.step(2)


def test_a_client_that_ignores_the_mask_is_warned():
    envs = gymnasium.make_vec("pixo_ai:PixoReveal-v0", 64, budget=1)
    envs.reset(seed=0)
    with pytest.warns(PixoWarning, match="were illegal"):
        observations, *_, info = envs.step(np.full(64, GUESS))
    assert info["illegal_action"].all()
    assert (observations[:, :4].sum(1) == 1).all()
    assert observations[:, :4].any(0).all()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED])
@pytest.mark.parametrize("observe", ["beliefs", "pixels"])
def test_a_batch_plays_as_single_environments_do(modes, mode, observe):
    settings = {"cost": [0.2, 0.4]} | (modes["strokes"] | {"observe": observe} if observe == "pixels" else {})
    ours = gymnasium.make_vec("pixo_ai:PixoReveal-v0", 4, autoreset_mode=mode, **settings)
    theirs, rng = SyncVectorEnv([lambda: make(**settings)] * 4, autoreset_mode=mode), np.random.default_rng(0)
    np.testing.assert_equal(step := ours.reset(seed=9), theirs.reset(seed=9))
    for _ in range(25):
        actions = draw(ours.action_masks(), rng.random(4))
        step, wanted = ours.step(actions), theirs.step(actions)
        for info in (step[4], wanted[4]):
            info["final_obs"] = list(info.get("final_obs", ()))
        np.testing.assert_equal(step, wanted)
        if mode == AutoresetMode.DISABLED and step[2].any():
            with pytest.raises(PixoError, match="autoreset is disabled"):
                ours.step(actions)
            np.testing.assert_equal(*(env.reset(options={"reset_mask": step[2]})[0] for env in (ours, theirs)))


def test_words_and_costs_are_dealt_evenly_and_apart():
    envs = gymnasium.make_vec("pixo_ai:PixoReveal-v0", 69_000, cost=[0, 1])
    costs, (drawings, words) = envs.reset(seed=0)[0][:, envs.slices["cost"].start], envs.state().T
    for counts in (np.bincount(words[costs == cost], minlength=345) for cost in (0, 1)):
        assert 0.8 < np.mean((counts - 100) ** 2) / 100 < 1.25
    assert len(np.unique(drawings)) > 0.98 * len(envs.ids)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_episode_is_independent_and_has_the_same_future(modes, duplicate):
    env = make(**modes["grid3"], observe="features", render_mode="ansi")
    env.reset(seed=3)
    env.step(4)
    futures = [[one.step(1), one.render(), one.step(9), one.reset(), one.step(0)] for one in (duplicate(env), env)]
    np.testing.assert_equal(*futures)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"cots": 1}, "Did you mean 'cost'"),
        ({"cost": -1}, "from 0 to 100"),
        ({"cost": float("nan")}, "from 0 to 100"),
        ({"cost": []}, "empty list"),
        ({"budget": 5}, "from 0 to 4"),
        ({"pattern": "grid5"}, "Did you mean 'grid"),
        ({"pattern": "grid4", "eyes": "sharp", "data": "doodles"}, "trained for pattern=quadrants"),
        ({"pattern": THIRDS, "data": "doodles"}, "experiment=eyes"),
        ({"observe": "pixels"}, "needs the drawings"),
        ({"observe": "features"}, "pattern=grid4"),
    ],
)
def test_bad_settings_are_explained(settings, advice):
    with pytest.raises(PixoError, match=advice):
        make(**settings)


def test_bad_calls_are_explained():
    env = make()
    with pytest.raises(PixoError, match="not been reset"):
        env.step(0)
    with pytest.raises(PixoError, match="a number from 0 to"):
        env.reset(options={"drawing": -1})
    env.reset()
    with pytest.raises(PixoError, match="whole-number"):
        env.step(0.5)


@pytest.mark.slow
def test_the_embedded_patterns_need_no_torch():
    code = """import gymnasium, sys
for pattern in ("quadrants", "strokes"):
    env = gymnasium.make("pixo_ai:PixoReveal-v0", pattern=pattern)
    env.reset(), env.step(0)
assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_maskable_ppo_learns_to_look_before_it_guesses_and_is_compared_from_its_file(tmp_path):
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MlpPolicy", make(cost=0.1), n_steps=512, learning_rate=1e-3, gamma=1, seed=0, n_epochs=4)
    model.learn(6000).save(tmp_path / "model.zip")
    agents = {"object": model, "file": tmp_path / "model.zip", "random": "random"}
    rows = pixo_ai.compare(agents, task="reveal", cost=0.1, split="play_val", curve=[]).results()["returns"]
    assert rows[0]["mean_return"] == rows[1]["mean_return"]
    assert rows[0]["low"] > rows[2]["high"]
