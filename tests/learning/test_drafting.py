"""Learning to choose among drafts."""

import json

import numpy as np
import pytest
import torch

import pixo_ai
from pixo_ai.tasks.board.agents.drafting import features
from pixo_ai.tasks.board.agents.drafting.drafter import advantages
from scripts.drafting import Choices, collect, estimate_advantages, fit_network, fit_worths, lambda_returns
from scripts.train_drafter import train


def test_a_return_looks_ahead_within_its_own_game_only():
    is_last, won = np.array([0, 0, 1, 1, 0, 1], bool), np.array([1, 1, 1, 0, 0, 0], bool)
    returns = lambda_returns(Choices(None, None, is_last, won), np.array([0.1, 0.2, 0.4, 0.5, 0.6, 0.8]), 0.5)
    assert returns == pytest.approx([0.45, 0.7, 1, 0, 0.4, 0])


@pytest.mark.slow
def test_both_learners_find_a_quality_that_helps_only_in_one_position():
    rng, count = np.random.default_rng(0), 30_000
    torch.manual_seed(0)
    position = np.zeros((count, len(features.CIRCUMSTANCES)), np.float16)
    position[:, 0], position[:, 3] = 1, rng.integers(2, size=count)
    draft = rng.random((count, len(features.QUALITIES))).astype(np.float16)
    won = rng.random(count) < 0.5 + np.where(position[:, 3], 0.8, -0.8) * (draft[:, 5] - 0.5)
    choices = Choices(position, draft, np.ones(count, bool), won)
    gains = estimate_advantages(choices, rng)
    worths = fit_worths(choices, gains, ridge=1)
    assert (worths[0, 5], worths[3, 5]) == pytest.approx((-0.8, 1.6), abs=0.1)
    offered = np.full((2, 2, draft.shape[1]), 0.5, np.float32)
    offered[:, :, 5] = 0.1, 0.9
    two_positions = position[[position[:, 3].argmin(), position[:, 3].argmax()]]
    assert advantages(fit_network(choices, gains, rng, 6), two_positions, offered).argmax(1).tolist() == [0, 1]


def test_every_seat_of_every_game_is_one_run_of_choices():
    choices = collect(3, 8, np.random.default_rng(0))
    assert (choices.is_last.sum(), choices.won[choices.is_last].sum()) == (24, 8)
    is_first = np.r_[True, choices.is_last[:-1]]
    assert choices.position[is_first, features.CIRCUMSTANCES.index("setting_up")].all()


@pytest.mark.slow
def test_the_script_writes_prices_and_an_agent(tmp_path):
    train(tmp_path, {3: 16})
    assert list(json.loads((tmp_path / "drafts.json").read_text())["3"]) == list(features.CIRCUMSTANCES)
    results = pixo_ai.compare(tmp_path / "drafter.safetensors", "greedy", games=4, held_out=False).results()
    assert next(iter(results["agents"].values()))["drafts"] == "8"


@pytest.mark.slow
def test_a_plain_policy_learns_with_drafts_and_keeps_its_seat(tmp_path):
    small = {"steps": 1000, "games": 4, "max_turns": 9, "baselines": [], "held_out": False}
    run = pixo_ai.train(experiment="plain_ppo", drafts=4, ppo={"games": 8}, out=tmp_path / "run", **small)
    agents = pixo_ai.compare({"policy": run}, "greedy", games=4, max_turns=9, held_out=False).results()["agents"]
    assert (agents["policy"]["drafts"], agents["greedy"].get("drafts")) == ("4", None)
    with pytest.raises(pixo_ai.PixoError, match="cannot learn to choose among drafts"):
        pixo_ai.train(drafts=4, out=tmp_path / "other", **small)
