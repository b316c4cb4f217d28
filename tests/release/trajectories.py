"""Whole games of each environment, as hashes. This runs under the releases too, so it uses only public names."""

import hashlib
import json
import random
from collections import defaultdict
from itertools import product

import gymnasium
import numpy as np

from pixo_ai import Action, named, pixo_v0
from tests.release.frozen.own_hand import Zigzag
from tests.release.frozen.own_parts import ExactEyes
from tests.release.pins import FIRST, SECOND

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


def on_a_grid(observation):
    """A grid's beliefs are computed as it is played, so their last bits depend on the processor."""
    if isinstance(observation, dict):
        return observation | {"observation": on_a_grid(observation["observation"])}
    return np.rint(observation * 256)


def play_one_drawing(settings):
    env, digests, rng = gymnasium.make("pixo_ai:PixoReveal-v0", **settings), Digests(), random.Random(0)
    exact = on_a_grid if settings.get("pattern") == "grid3" else lambda observation: observation
    digests.add_space(env.observation_space)
    digests.add_space(env.action_space)
    for seed in (*SEEDS, *[None] * 20):
        observation, info = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            digests.add_seen(exact(observation), info)
            is_slip = rng.random() < 0.1  # often illegal, and then replaced
            action = 0 if is_slip else choose_a_region(info["action_mask"], rng)
            observation, reward, terminated, truncated, info = env.step(action)
            digests.add("rewards", float(reward), bool(terminated), bool(truncated))
        digests.add_seen(exact(observation), info)
    return digests.short()


def play_many_drawings(settings):
    envs = gymnasium.make_vec("pixo_ai:PixoReveal-v0", num_envs=3, **settings)
    digests, rng = Digests(), random.Random(0)
    exact = on_a_grid if settings.get("pattern") == "grid3" else lambda observation: observation
    observations, info = envs.reset(seed=5)
    for _ in range(VECTOR_STEPS // 4):
        digests.add_seen(exact(observations), info)
        actions = [choose_a_region(mask, rng) for mask in info["action_mask"]]
        observations, rewards, terminated, truncated, info = envs.step(np.array(actions))
        digests.add("rewards", rewards, terminated, truncated)
    return digests.short()


def choose_a_region(mask, rng):
    """One of the first legal actions, or with words nearly every episode would end at once."""
    legal = np.flatnonzero(mask)[:10]
    return int(legal[int(rng.random() * len(legal))])


def second_cases():
    doodles = {"data": "doodles", "eyes": ExactEyes()}
    one_drawing = {
        "defaults": {},
        "costs": {"cost": [0.1, 0.4, 1.2], "split": "play_val"},
        "budget": {"budget": 2, "eyes": "keen", "split": "play_test"},
        "words": {"guess": "words", "eyes": "weak"},
        "strokes": {"pattern": "strokes"},
        "pixels": doodles | {"observe": "pixels", "guess": "words"},
        "pixels of strokes": doodles | {"observe": "pixels", "pattern": "strokes"},
        "grid": doodles | {"observe": "pixels", "pattern": "grid3", "budget": 4},
    }
    board = {
        "drafts": {"drafts": 4},
        "drafts of some seats, with words": {"players": 3, "drafts": [8, 1, 2], "guess": "words"},
        "drafts of six players": {"players": 6, "drafts": 2, "memory": "none"},
        "placed": doodles | {"hand": "placed", "drafts": 3, "observe": "pixels", "max_turns": 40},
        "own hand": doodles | {"hand": Zigzag(), "drafts": 2, "max_turns": 40},
        "known eyes": {"eyes": ["sharp", "keen", "weak", "keen"], "others_eyes": "known"},
    }
    found = {}
    for name, settings in one_drawing.items():
        found[f"PixoReveal-v0 {name}"] = (play_one_drawing, settings)
        found[f"vector of drawings {name}"] = (play_many_drawings, settings)
    for name, settings in board.items():
        found |= in_each_environment(name, settings)
    return found | {"Pixo-v0 against drafts": (play_single, {"opponents": "tactician@drafts=8"})}


def in_each_environment(name, settings):
    return {
        f"pixo_v0 {name}": (play_aec, settings),
        f"Pixo-v0 {name}": (play_single, settings),
        f"vector {name}": (play_vector, settings | {"opponents": None}),
    }


def first_cases():
    found = {}
    for name, settings in settings_by_name().items():
        found |= in_each_environment(name, settings)
    for opponent in ("random", "threshold", "information", "tactician", "oracle", "greedy@weak@no_memory"):
        for penalty in (0, 1):
            settings = {"opponents": opponent, "wrong_guess_penalty": penalty}
            found[f"Pixo-v0 against {opponent}, penalty {penalty}"] = (play_single, settings)
    return found | {
        "Pixo-v0 against search": (play_single, {"opponents": "search", "max_turns": 12}),
        "Pixo-v0 in one seat": (play_single, {"opponents": ["greedy", "random", "tactician"], "seat": 2}),
        "vector against greedy": (play_vector, {}),
    }


# For each release and name: the function that plays it, and its settings.
CASES = {FIRST: first_cases(), SECOND: second_cases()}
