"""What earlier releases stored, brought to today's form as it is read. No file is ever rewritten.

This is the only place that knows an old default. When a config key or a header's entry is added, its value for older
files goes here, and its default is then free to be the best that we know. `tests/release` holds each release's files.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

Stored = dict[str, Any]

# What a run did before each key was there. A group that is missing as a whole was not read by that run.
CONFIG_BEFORE: Stored = {
    "parts": {},
    "options": {},
    "pattern": "quadrants",
    "device": "auto",
    "task": "board",
    "cost": None,
    "budget": None,
    "curve": [0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.2, 1.6],
    "others_eyes": "unknown",
    "hand": "dealt",
    "drafts": 1,
    "held_out": True,
    "duplicate": False,
    "decisions": 0,
    "max_calls": None,
    "placements": [],
    "calibrate": False,
    "algorithm": "lookahead",
    "features": "tactical",
    "network": "shared",
    "reward": "win",
    "trains": "policy",
    "scale_inputs": False,
    "callbacks": [],
    "snapshots": 0,
    "door_choice": "die",
    "data": {"split_by": "ids"},
    "sheet_size": 64,
    "learns_on": "play_train",
    "ppo": {
        "rollout": 32,
        "optimiser": "adam",
        "prioritised": True,
        "whole_moves": False,
        "table_eyes": None,
        "table_settings": None,
        "widen": False,
        "overlap": False,
        "privileged_critic": True,
        "rounds": 0,
        "sure_trial": 0.03,
        "balance": 0.0,
        "word_weight": 4.0,
    },
    "vision": {
        "encoded": 256,
        "depth": 2,
        "pretrained": False,
        "mean": None,
        "std": None,
        "pictures": False,
        "uncovered": 0.25,
        "warm_up": 20,
        "dropout": 0.1,
        "both_ways": True,
        "placed": 0.0,
        "clutter": 0.0,
        "teacher": None,
        "teacher_weight": 0.8,
        "soften": 1.0,
        "compile": False,
    },
    "generator": {"rater": None, "clarity": 0.0},
}
# What every algorithm but the lookahead did, whatever its config said.
UNREAD_BEFORE: Stored = {
    "imitate": None,
    "player_counts": None,
    "table_eyes": None,
    "widen": False,
    "overlap": False,
    "prioritised": False,
}
EYES_SHAPE_BEFORE: Stored = {
    "encoded": 256,
    "depth": 2,
    "pretrained": False,
    "mean": None,
    "std": None,
    "pictures": False,
    "pattern": "quadrants",
    "arguments": {},
    "source": None,
}
SCALING_BEFORE: Stored = {"mean": [0.45] * 3, "std": [0.225] * 3}  # of all pretrained weights, whatever their own
MOVED_AGENTS = {"policy_search": "policy_search:PolicySearch"}  # once built in, and now in `examples/`
POLICY_INTERFACE_BEFORE: Stored = {
    "columns": 566,
    "inputs": 568,
    "actions": 40,
    "observe": None,
    "words": None,
    "knows_eyes": False,
    "drafts": 1,
    "scaling": [],
    "sheet_size": 64,
    "has_eyes": True,
    "packing": [],
}


def migrated_config(stored: Stored, defaults: Mapping[str, Any]) -> Stored:
    """A run's config, with the keys of today's version of its command.

    Args:
        stored: As the run wrote it.
        defaults: The command's. They fill only the groups that the run never read.
    """
    config = dict(stored)
    for key, default in defaults.items():
        before = CONFIG_BEFORE.get(key, default)
        if isinstance(before, dict) and key in CONFIG_BEFORE:
            config[key] = before | stored[key] if key in stored else default | before
        config.setdefault(key, before)
    if "duplicate" in defaults and "duplicate" not in stored and config["task"] == "board":
        config["duplicate"] = True
    if "ppo" in stored:
        _migrate_training(config, stored)
    return config


def with_moved_agents(config: Stored) -> Stored:
    """A stopped run's config, with a part for each agent of its that has left the package."""
    parts = {name: dict(part) for name, part in config["parts"].items()}
    named = str([config.get(key) for key in ("agents", "field", "opponents", "baselines", "ppo")])
    for name, target in MOVED_AGENTS.items():
        for part in parts.values():
            if part.get("_target_") == name:
                part["_target_"] = target
        if re.search(f"'{name}['@]", named):
            parts.setdefault(name, {"_target_": target})
    return config | {"parts": parts}


def _migrate_training(config: Stored, stored: Stored) -> None:
    if "algorithm" not in stored:  # it wrote down a lookahead that had turned itself off
        ppo = config["ppo"]
        ppo["afterstates"] = ppo["afterstates"] and not (ppo["recurrent"] or ppo["sight"])
        ppo["lookahead"] = ppo["lookahead"] and ppo["afterstates"] and "words" not in config["guess"]
    if "optimiser" not in stored["ppo"] and not _looks_ahead(config):
        config["ppo"] |= UNREAD_BEFORE | ({"copies": 0} if config["task"] == "board" else {})
    if "trains" not in stored and stored["name"] in ("eyes", "hand"):  # the name said what it trained
        config["trains"] = stored["name"]
    if "options" not in stored and config["task"] == "reveal":  # it wrote down the board game's opponents
        config["opponents"] = []
    config["vision"] |= _scaling(stored["vision"])
    eyes_device = config["vision"].pop("device", "auto")
    if config["trains"] == "eyes" and eyes_device != "auto":
        config["device"] = eyes_device


def _looks_ahead(config: Stored) -> bool:
    part = config["parts"].get(config["algorithm"], {})
    return part.get("_target_", config["algorithm"]) == "lookahead"


def _scaling(shape: Stored) -> Stored:
    return SCALING_BEFORE if shape.get("pretrained") and "mean" not in shape else {}


def migrated_manifest(stored: Stored) -> Stored:
    """Where its `config` is None, the run kept only `config.yaml`. Every shipped model was once a first version."""
    return {"config": None, "objects": [], "adjusted": {}, "versions_of_models": {}} | stored


def migrated_results(stored: Stored) -> Stored:
    """A finished run's `results.json`."""
    if "kind" in stored:
        return stored
    results = _kind_and_task(stored) | stored
    if "training" in stored and "story" not in stored["training"]:
        results["training"] = stored["training"] | {"story": _story(stored["training"])}
    if "returns" in stored:
        for key in stored.keys() & {"returns", "curves", "splits"}:
            results[key] = [row | _who_named(row, stored["agents"][row["agent"]]) for row in stored[key]]
    return results


def _kind_and_task(results: Stored) -> Stored:
    """Both are None for results that no release wrote."""
    for key, task in (("matches", "board"), ("returns", "reveal")):
        if key in results:
            return {"kind": "training" if "training" in results else "comparison", "task": task}
    for key, kind in (("masks", "eyes"), ("uncovered", "eyes"), ("samples", "hand")):
        if key in results:
            return {"kind": kind, "task": None}
    return {"kind": None, "task": None}


def _who_named(row: Stored, seat: Stored) -> Stored:
    """None where the agent could have named words itself, and the row does not say whether it did."""
    unrecorded = None if seat["guess"] == "words" else 0.0
    return {key: row.get(key, unrecorded) for key in ("own_words", "own_accuracy")}


def _story(training: Stored) -> str:
    story = f"PPO for {training['steps']:,} steps against {', '.join(dict.fromkeys(training['opponents']))}."
    if training["start"]:
        story += f" It started from the weights of {training['start']}."
    if training["imitate"]:
        story += f" It began by imitating {training['imitate']}, for {training['imitate_share']:.0%} of those steps."
    return story


def _eyes(header: Stored) -> Stored:
    migrated = header | {"shape": EYES_SHAPE_BEFORE | header["shape"] | _scaling(header["shape"])}
    if "members" in header:
        migrated["members"] = [_eyes(member) for member in header["members"]]
    return migrated


def _policy(header: Stored) -> Stored:
    migrated = dict(header)
    if "parts" not in header:
        migrated["parts"] = {
            "features": {"target": "tactical", "arguments": {}},
            "network": {"target": "shared", "arguments": header["network"]},
        }
    migrated["learned"] = {"task": "board"} | header["learned"]
    migrated["interface"] = POLICY_INTERFACE_BEFORE | header.get("interface", {})
    if migrated["learned"]["task"] == "board":
        migrated["sight"] = header["sight"] and _eyes(header["sight"])
    else:  # every policy once had a seat at the board
        del migrated["interface"]["knows_eyes"], migrated["interface"]["drafts"]
    return migrated


def _hand(header: Stored) -> Stored:
    return header | {"shape": {"rater": None} | header["shape"]} if "shape" in header else header


def _checkpoint(header: Stored) -> Stored:
    return {"settings": None, "cpu_seconds": 0.0, "ended_by": None} | header


def _deck(header: Stored) -> Stored:
    return {"checksum": None} | header


def migrated_header(kind: str, header: Stored) -> Stored:
    """The header of a file of arrays. A checkpoint's `settings` and a deck's `checksum` are None if it had none."""
    migrations = {"eyes": _eyes, "hand": _hand, "policy": _policy, "checkpoint": _checkpoint, "deck": _deck}
    return migrations[kind](header) if kind in migrations else header


def migrated_game(start: Stored) -> Stored:
    """The first line of a browser game's record."""
    return {"versions_of_models": {}} | start | {"agents": [MOVED_AGENTS.get(name, name) for name in start["agents"]]}


def migrated_tallies(stored: np.ndarray, counts: int) -> np.ndarray:
    """The `[row, seat, count]` tallies of a tournament's piece, with 0 for the counts that were not yet kept."""
    return np.pad(stored, [(0, 0)] * (stored.ndim - 1) + [(0, counts - stored.shape[-1])])
