"""A training at several tables: their settings, and a policy that has free doors at only some."""

from dataclasses import replace

import numpy as np
import pytest

import pixo_ai
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.tasks.board.agents.learned.starting import with_free_doors
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOORS
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.tournament.matches import Conditions
from tests.helpers import board_training, configured, played

DEFAULT = configured(
    TrainingConfig(opponents="greedy", features="tactical", network="shared"), games=32, rollout=16, minibatch=256
)
TABLE = Conditions(split="play_val")
SETTINGS = [{"wrong_guess_penalty": 2}, {"door_choice": "free"}, {"memory": "none"}]


def test_each_table_has_its_own_settings_and_only_the_free_one_offers_free_doors():
    training = board_training(configured(DEFAULT, table_settings=SETTINGS), TABLE)
    setups = [games.board.table.setup for (games,) in training.learner.collector.tables]
    assert [setup.rules for setup in setups] == [Rules(wrong_guess_penalty=2), Rules(door_choice="free"), Rules()]
    assert [{senses.memory for senses in setup.senses} for setup in setups] == [{"full"}, {"full"}, {"none"}]
    masks = [played(training, number).masks for number in range(3)]
    assert {mask.shape[-1] for mask in masks} == {CHOICES + FREE_DOORS}
    assert [bool(mask[..., CHOICES:].any()) for mask in masks] == [False, True, False]
    assert "memory" not in training.policy.needs


def test_a_batch_holds_a_table_for_each_opponent_and_every_pair_comes_in_turn():
    config = configured(DEFAULT, opponents=["greedy", "self"], player_counts=[3, 4, 6])
    turns = board_training(config, TABLE).learner.collector.tables
    assert [[games.table_size for games in turn] for turn in turns] == [[3, 4], [4, 6], [6, 3]]
    assert [[games.players for games in turn] for turn in turns] == [[1, 4], [1, 6], [1, 3]]


@pytest.mark.parametrize(("name", "is_wanted"), [("pretrained", True), ("champion", False)])
def test_a_policy_that_gains_or_loses_free_doors_plays_the_same_with_the_die(name, is_wanted):
    policy = pixo_ai.load_agent(name).agent
    changed = with_free_doors(policy, is_wanted)
    assert (policy.chooses_doors, changed.chooses_doors) == (not is_wanted, is_wanted)
    first, second = pixo_ai.compare({"old": policy, "new": changed}, "greedy", 16, split="play_val").matches
    assert np.array_equal(first.outcomes.tallies, second.outcomes.tallies)


@pytest.mark.parametrize("algorithm", ["ppo", "lookahead"])
def test_champion_serves_as_a_start_and_an_opponent_at_a_table_with_the_die(algorithm):
    config = configured(DEFAULT, algorithm=algorithm, features="informed", start="champion", opponents="champion")
    training = board_training(configured(config, games=4, rounds=1), replace(TABLE, rules=Rules(max_turns=12)))
    assert training.policy.interface.actions == CHOICES
    assert training.learn(0, 0)[0] > 0


def test_the_settings_are_given_from_python_and_kept_for_a_resume(tmp_path):
    ppo = {"table_settings": SETTINGS, "games": 16}
    run = pixo_ai.train(ppo=ppo, steps=128, games=4, baselines=[], split="play_val", out=tmp_path / "run")
    assert run.config["ppo"]["table_settings"] == SETTINGS
    assert pixo_ai.load_agent(run).agent.chooses_doors
    assert pixo_ai.train(resume=tmp_path / "run").results["training"] == run.results["training"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[{penalty:1}]", "unknown key of ppo.table_settings 'penalty'"),
        ("[{door_choice:any}]", "unknown door_choice 'any'"),
        ("[{memory:some}]", "unknown memory 'some'"),
        ("[buzzer]", "ppo.table_settings"),
    ],
)
def test_a_wrong_setting_is_refused(pixo, settings, message):
    assert message in pixo("train", f"ppo.table_settings={settings}", fails=True)
