"""Whole games of each environment, as hashes. This runs under the release too, so it uses only what that offered."""

import hashlib
import json
import random
from collections import defaultdict
from itertools import product

import gymnasium
import numpy as np

from pixo_ai import Action, named, pixo_v0
from tests.release.frozen.own_parts import ExactEyes

SEEDS = (0, 2**40 + 1)
VECTOR_STEPS = 400
INFO_KEYS = ("seat", "illegal_action", "rewards")
# A later version may add keys to a record. The hash of the eyes is left out, since it covers a user's source.
RECORD_KEYS = {
    *("event", "format", "players", "rules", "seed", "deck", "memory", "split", "words", "stock"),
    *("box", "drawer", "word", "drawing", "road_door", "source", "seat", "face", "open", "target", "to"),
    *("correct", "winner"),
}
OTHER_RULES = {"sector_length": 4, "shortcut_from": 1, "shortcut_to": 3, "drawing_turns": 0, "wrong_guess_penalty": 1}


def settings_by_name():
    found = {}
    modes = (("full", "none"), ("assisted", "words"), ("beliefs", "pixels"))
    for players, memory, guess, observe in product(range(3, 7), *modes):
        settings = {"players": players, "memory": memory, "guess": guess, "observe": observe}
        if observe == "pixels":
            settings |= {"data": "doodles", "eyes": ExactEyes(), "max_turns": 40}
        found[f"{players} {memory} {guess} {observe}"] = settings
    return found | {
        "defaults": {},
        "weak eyes": {"eyes": "weak", "split": "play_val"},
        "mixed seats": {
            "players": 3,
            "eyes": ["sharp", "weak", "sharp"],
            "memory": ["full", "full", "none"],
            "guess": ["words", "assisted", "assisted"],
            "split": "play_test",
        },
        "other rules": OTHER_RULES,
        "truncated": {"max_turns": 7, "drawing_turns": 4},
    }


class Digests:
    """A hash for each kind of thing that a game gives, so that a failure says what has changed."""

    def __init__(self):
        self.hashes = defaultdict(hashlib.sha256)

    def add(self, kind, *values):
        for value in values:
            if isinstance(value, dict):
                self.add(kind, *(value[key] for key in sorted(value)))
            else:
                array = np.asarray(value)
                self.hashes[kind].update(f"{array.dtype.str}{array.shape}".encode() + array.tobytes())

    def add_space(self, space):
        if isinstance(space, gymnasium.spaces.Dict):
            for key in sorted(space.keys()):
                self.hashes["spaces"].update(key.encode())
                self.add_space(space[key])
        elif isinstance(space, gymnasium.spaces.Box):
            self.add("spaces", space.low, space.high)
        else:
            self.add("spaces", int(space.n))

    def add_record(self, record):
        lines = [{key: line[key] for key in line.keys() & RECORD_KEYS} for line in record]
        self.hashes["records"].update(json.dumps(lines, sort_keys=True).encode())

    def add_seen(self, observation, info):
        self.add("observations", observation)
        self.add("masks", info["action_mask"])
        self.add("infos", *(info[key] for key in INFO_KEYS if key in info))

    def short(self):
        return " ".join(f"{kind}:{digest.hexdigest()[:8]}" for kind, digest in sorted(self.hashes.items()))


def choose(observation, mask, rng):
    """Any legal action. A word is mostly the eyes' best, or few games would ever end."""
    vector = observation["observation"] if isinstance(observation, dict) else observation
    legal = np.flatnonzero(mask)
    if legal[0] >= Action.WORD and rng.random() < 0.8:
        best = Action.WORD + int(named(vector, "candidates")[named(vector, "focus").argmax(), 0])
        if best in legal:
            return best
    return int(legal[int(rng.random() * len(legal))])


def play_aec(settings):
    env, digests, rng = pixo_v0.env(**settings), Digests(), random.Random(0)
    for agent in env.possible_agents:
        digests.add_space(env.observation_space(agent))
        digests.add_space(env.action_space(agent))
    for seed in SEEDS:
        env.reset(seed=seed)
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            digests.add("infos", env.possible_agents.index(agent))
            digests.add("observations", {key: value for key, value in seen.items() if key != "action_mask"})
            digests.add("masks", seen["action_mask"])
            digests.add("rewards", float(reward), bool(terminated), bool(truncated))
            env.step(None if terminated or truncated else choose(seen, seen["action_mask"], rng))
        digests.add("states", env.state())
        digests.add_record(env.unwrapped.record())
    return digests.short()


def play_single(settings):
    env, digests, rng = gymnasium.make("pixo_ai:Pixo-v0", **settings), Digests(), random.Random(0)
    digests.add_space(env.observation_space)
    digests.add_space(env.action_space)
    for seed in (*SEEDS, None):
        observation, info = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            digests.add_seen(observation, info)
            is_slip = rng.random() < 0.05  # often illegal, and then replaced
            action = Action.PASS if is_slip else choose(observation, info["action_mask"], rng)
            observation, reward, terminated, truncated, info = env.step(action)
            digests.add("rewards", float(reward), bool(terminated), bool(truncated))
        digests.add_seen(observation, info)
        digests.add("states", env.unwrapped.state())
        digests.add_record(env.unwrapped.record())
    return digests.short()


def play_vector(settings):
    envs, digests, rng = gymnasium.make_vec("pixo_ai:Pixo-v0", num_envs=2, **settings), Digests(), random.Random(0)
    digests.add_space(envs.single_observation_space)
    digests.add_space(envs.single_action_space)
    observations, info = envs.reset(seed=5)
    for _ in range(VECTOR_STEPS):
        digests.add_seen(observations, info)
        vectors = observations["observation"] if isinstance(observations, dict) else observations
        actions = [choose(vector, mask, rng) for vector, mask in zip(vectors, info["action_mask"], strict=True)]
        observations, rewards, terminated, truncated, info = envs.step(np.array(actions))
        digests.add("rewards", rewards, terminated, truncated)
    return digests.short()


def cases():
    """By name: the function that plays it, and its settings."""
    found = {}
    for name, settings in settings_by_name().items():
        found[f"pixo_v0 {name}"] = (play_aec, settings)
        found[f"Pixo-v0 {name}"] = (play_single, settings)
        found[f"vector {name}"] = (play_vector, settings | {"opponents": None})
    for opponent in ("random", "threshold", "information", "tactician", "oracle", "greedy@weak@no_memory"):
        for penalty in (0, 1):
            settings = {"opponents": opponent, "wrong_guess_penalty": penalty}
            found[f"Pixo-v0 against {opponent}, penalty {penalty}"] = (play_single, settings)
    return found | {
        "Pixo-v0 against search": (play_single, {"opponents": "search", "max_turns": 12}),
        "Pixo-v0 in one seat": (play_single, {"opponents": ["greedy", "random", "tactician"], "seat": 2}),
        "vector against greedy": (play_vector, {}),
    }
