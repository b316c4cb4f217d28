"""A stored file keeps the meaning that it had, whatever today's defaults are."""

import pytest
import yaml

from pixo_ai.core.migrations import migrated_config, migrated_results
from pixo_ai.runs.compose import command_of, flatten
from pixo_ai.runs.defaults import defaults_of, nested
from tests.release.pins import FIRST, FROZEN, SECOND, stored_by

CONFIGS = sorted(FROZEN.glob("*/stored/*/config.yaml"))
NEVER_READ = ("dqn.", "generator.")  # by a run that lacks them


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: f"{path.parts[-4]} {path.parts[-2]}")
def test_a_stored_config_gets_every_key_and_none_of_todays_defaults(path):
    stored = yaml.safe_load(path.read_text())
    keys = flatten(defaults_of(command_of(stored)))
    migrated = flatten(migrated_config(stored, nested(dict.fromkeys(keys, "today's") | {"parts": {}})))
    assert migrated.keys() == keys.keys()
    assert all(key.startswith(NEVER_READ) for key, value in migrated.items() if value == "today's")


def test_the_device_of_stored_eyes_becomes_the_runs():
    stored = yaml.safe_load((stored_by(SECOND) / "grid_eyes/config.yaml").read_text())
    stored["vision"]["device"] = "cuda:1"
    assert migrated_config(stored, defaults_of("train"))["device"] == "cuda:1"


def test_a_training_without_a_story_is_given_one_and_any_other_keeps_its_own():
    stored = yaml.safe_load((stored_by(FIRST) / "policy/results.json").read_text())
    assert migrated_results(stored)["training"]["story"].startswith("PPO for 600 steps against greedy. It began by")
    stored["training"]["story"] = "DQN for 5 steps."
    assert migrated_results(stored)["training"]["story"] == "DQN for 5 steps."
