"""A seat with `eyes=none`, in both tasks."""

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import pixo_ai
from pixo_ai import PixoError, named, pixo_v0
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import sheets as sheets_module
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.tasks.board.game.state import Phase
from tests.helpers import any_legal

FROM_EYES = ("belief", "own_rank", "own_probability", "held_ease", "held_probability")
FROM_EYES += ("draft_rank", "draft_probability", "draft_confidence")


@pytest.fixture(scope="module")
def strange(tmp_path_factory):
    """Drawings of words that no classifier knows."""
    path = tmp_path_factory.mktemp("strange") / "all.ndjson"
    lines = [{"word": f"un{one.word}", "key_id": one.key_id, "drawing": one.strokes} for one in doodles(20)]
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


@pytest.fixture
def no_classifier(monkeypatch):
    for name in ("eyes.loading._stored_eyes", "eyes.recipes.build_deck"):
        monkeypatch.setattr(f"pixo_ai.{name}", lambda *_, **__: pytest.fail("a classifier was asked"))


@pytest.mark.parametrize("pattern", ["quadrants", "strokes", "grid4"])
def test_one_drawing_shows_only_the_sheet_and_takes_only_words(strange, no_classifier, pattern):
    settings = {"eyes": "none", "data": strange, "split": "all", "sheet_size": 224, "pattern": pattern}
    env = gymnasium.make("pixo_ai:PixoReveal-v0", **settings, illegal="raise", render_mode="ansi").unwrapped
    check_env(gymnasium.make("pixo_ai:PixoReveal-v0", **settings).unwrapped, skip_render_check=True)
    blank, info = env.reset(seed=0)
    guess = env.slices["open"].stop
    assert list(env.slices) == ["open", "cost"]
    assert blank["sheets"].shape == (1, 224, 224)
    assert not info["action_mask"][guess]
    assert info["action_mask"][guess + 1 :].sum() == len(env.words)
    with pytest.raises(PixoError, match="there are none"):
        env.step(guess)
    for region in range(guess):
        seen = env.step(region)[0]
    assert seen["sheets"].min() == 0
    assert "%" not in env.render()
    assert env.step(guess + 1 + env.state()[1])[1:3] == (1, True)


def test_at_the_board_all_that_a_classifier_would_tell_is_blank_and_the_rest_is_as_ever():
    settings = {"data": "doodles", "guess": "words", "observe": "pixels_with_own", "drafts": 2, "max_turns": 30}
    blind, sighted = (pixo_v0.env(eyes=eyes, **settings) for eyes in ("none", "weak"))
    rng, told = np.random.default_rng(0), set()
    for env in (blind, sighted):
        env.reset(seed=3)
    while not (blind.truncations["player_0"] or blind.terminations["player_0"]):
        without, with_eyes = blind.last()[0], sighted.last()[0]
        told |= {name for name in FROM_EYES if named(with_eyes["observation"], name).any()}
        for name in FROM_EYES:
            named(with_eyes["observation"], name)[:] = 0
        named(with_eyes["observation"], "candidates")[:] = -1
        np.testing.assert_equal(without, with_eyes)
        action = any_legal(without["action_mask"], rng)
        for env in (blind, sighted):
            env.step(action)
    assert told == set(FROM_EYES)


def test_a_table_needs_no_classifier_that_knows_its_words(strange, no_classifier):
    sizes = [16, 32, 64, 100]
    env = pixo_v0.env(eyes="none", data=strange, split="all", sheet_size=sizes, max_turns=12, render_mode="rgb_array")
    env.reset(seed=0)
    rng, phases = np.random.default_rng(0), set()
    for agent in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        assert env.observation_space(agent).contains(seen)
        assert seen["sheets"].shape[-1] == sizes[env.possible_agents.index(agent)]
        phases.add(named(seen["observation"], "phase").argmax())
        env.step(None if terminated or truncated else any_legal(seen["action_mask"], rng))
    assert Phase.WORD in phases
    assert env.render().ndim == 3


def test_agents_that_read_beliefs_keep_their_eyes_and_results_say_so():
    table = {"field": "greedy", "games": 40, "data": "doodles", "split": "play_val"}
    usual, without = (pixo_ai.compare(["tactician", "random"], eyes=eyes, **table) for eyes in ("sharp", "none"))
    assert without.results()["matches"][0] == usual.results()["matches"][0]
    assert [without.results()["agents"][name]["eyes"] for name in ("tactician", "random")] == ["sharp", "none"]
    assert any("greedy cannot play without" in caveat for caveat in without.results()["caveats"])

    single = {"task": "reveal", "curve": [], "data": "doodles", "split": "play_val"}
    usual, without = (pixo_ai.compare(["fixed", "random"], eyes=eyes, **single).results() for eyes in ("sharp", "none"))
    assert without["returns"][0] == usual["returns"][0]
    assert (usual["returns"][1]["own_words"], without["returns"][1]["own_words"]) == (0, 1)
    assert any("fixed cannot play without" in caveat for caveat in without["caveats"])


@pytest.mark.parametrize("task", [{"field": "random", "max_turns": 20}, {"task": "reveal"}], ids=["board", "reveal"])
def test_decisions_without_eyes_have_no_confidence(strange, tmp_path, no_pictures, task):
    pixo_ai.compare("random", eyes="none", data=strange, split="all", games=8, decisions=8, out=tmp_path / "d", **task)
    run = pixo_ai.load_run(tmp_path / "d")
    assert (run.config["guess"], run.config["observe"]) == ("words", "pixels")
    assert len(run.table("decisions"))
    assert run.table("decisions")["confidence"].isna().all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare agents=[random] eyes=none", "eyes=none"),
        ("compare agents=[greedy@no_eyes] data=doodles", "cannot have eyes=none"),
        ("compare agents=[pretrained@eyes=none] task=reveal data=doodles", "cannot have eyes=none"),
        ("compare agents=[random] eyes=none data=doodles sheet_size=33", "must be even"),
        ("compare agents=[random] eyes=none data=doodles sheet_size=4096", "1024"),
        ("train eyes=none data=doodles", "features=pixels network=cnn"),
        ("train task=reveal learns_on=eyes_train data=doodles", "is for a seat with eyes=none"),
        ("reveal eyes=none data=doodles", "without a classifier"),
    ],
)
def test_what_cannot_work_is_refused(pixo, arguments, cause):
    assert cause in pixo(*arguments.split(), fails=True).replace("1,024", "1024")


def test_copies_are_distorted_more_without_eyes_and_too_many_are_refused(monkeypatch):
    drawings = drawings_of(Source.of("doodles"), "a test")
    numbers = np.arange(80)
    changes = []
    for has_eyes in (True, False):
        sheets = Sheets(drawings, "play_val", 1, has_eyes=has_eyes).at(numbers, 16).astype(int)
        changes.append(abs(sheets[::2] - sheets[1::2]).mean())
    assert changes[1] > 1.2 * changes[0]
    monkeypatch.setattr(sheets_module, "MOST_BYTES", 3 * len(drawings.rows("play_val")) * 16**2)
    with pytest.raises(PixoError, match="ppo.copies=2 or fewer"):
        Sheets(drawings, "play_val", 9).at(numbers, 16)


def test_sheets_are_the_same_whether_or_not_they_are_kept(monkeypatch):
    drawings = drawings_of(Source.of("doodles"), "a test")
    rows, numbers = drawings.rows("play_val"), np.array([5, 0, 5, 2])
    kept = Sheets(drawings, "play_val")
    assert np.array_equal(kept.at(numbers, 32), drawings.sheets(rows[numbers], 32))
    monkeypatch.setattr(sheets_module, "KEPT_BYTES", 0)
    assert np.array_equal(kept.at(numbers, 48), drawings.sheets(rows[numbers], 48))
    assert list(kept.kept) == [32]

    first, end = drawings.spans(rows[[1]])[0]
    added = kept.with_drawing(len(rows), drawings.points[first:end])
    assert np.array_equal(added.at(np.array([len(rows), 0])), drawings.sheets(rows[[1, 0]]))
