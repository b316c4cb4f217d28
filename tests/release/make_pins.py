"""Make a release's folder under `frozen/` with that release itself. Later versions never write it.

git clone --sparse . ../release
git -C ../release checkout 2fad562
git -C ../release sparse-checkout set pixo_ai configs data
PYTHONPATH=$PWD/../release:$PWD python tests/release/make_pins.py [trajectories] [stored] [browser] [models]
"""

import hashlib
import json
import os
import shutil
import sys
from contextlib import chdir, suppress
from importlib import import_module
from unittest.mock import patch

import numpy as np

import pixo_ai
from pixo_ai import Action
from pixo_ai.cli.main import main
from pixo_ai.core.paths import shipped
from pixo_ai.store.runs import commit
from tests.release.pins import FROZEN, client_of, stored_by, take_a_turn
from tests.release.pins import SECOND as RELEASE
from tests.release.policies import DRAWN, POLICIES, REVEAL_POLICIES, Shadow, choices, episodes
from tests.release.trajectories import CASES

STORED = stored_by(RELEASE)
BRIEF = "data.split=play_val baselines=[] threads=1 checkpoint_seconds=0"
ONE_DRAWING = f"task=reveal {BRIEF} steps=1500 games=40 curve=[0.2,0.4] ppo.width=8 ppo.games=32 ppo.minibatch=64"
DQN = f"experiment=dqn {BRIEF} steps=200 games=8 max_turns=40 dqn.width=4 dqn.games=4 dqn.capacity=16 dqn.minibatch=8"
SMALL = "data=doodles data.split=play_val threads=1 checkpoint_seconds=0 steps=4"
HAND = f"experiment=hand {SMALL} eyes=weak generator.width=8 generator.layers=1 generator.batch=2 generator.grid=16"
GRID = (
    f"experiment=eyes {SMALL} pattern=grid3 vision.size=48 vision.width=2 vision.joined=8 vision.encoded=4 "
    "vision.depth=0 vision.batch=8"
)
OWN_NETWORK = f"{ONE_DRAWING.replace('ppo.width=8 ', '')} network=own_network:Plain"
TOURNAMENT = "agents=[tactician@drafts=2] field=greedy games=12 records=1 data.split=play_val"
LEARNING, SUPERVISED = "pixo_ai.learning.training.save_checkpoint", "pixo_ai.nn.supervised.save_checkpoint"
# Each is run to its end. It is then run again, and stopped as by Ctrl-C once it has called the function that is named.
RUNS = {
    "one_drawing": (f"train {ONE_DRAWING}", LEARNING),
    "own_network": (f"train {OWN_NETWORK}", LEARNING),
    "dqn": (f"train {DQN}", LEARNING),
    "hand": (f"train {HAND}", SUPERVISED),
    "grid_eyes": (f"train {GRID}", SUPERVISED),
    "tournament": (f"compare {TOURNAMENT}", "pixo_ai.arena.matches.save_arrays"),
    "comparison": (
        "compare task=reveal agents=[fixed,stopping] games=40 cost=[0.2,0.4] data.split=play_val",
        "pixo_ai.arena.solo_comparison.play_solo_piece",
    ),
}
NEAR_TIE = 1e-3


def pin(name, content):
    lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in content.items()]
    (FROZEN / RELEASE / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def trajectories():
    pin("trajectories", {name: play(settings) for name, (play, settings) in CASES[RELEASE].items()})


def run_until_called(arguments, function):
    module, name = function.rsplit(".", 1)
    original = getattr(import_module(module), name)

    def call_and_stop(*given):
        original(*given)
        raise KeyboardInterrupt

    with patch(function, call_and_stop), suppress(SystemExit):
        main(arguments)


def stored():
    for name, (line, function) in RUNS.items():
        for folder in (name, f"stopped_{name}"):
            shutil.rmtree(folder, ignore_errors=True)
        main([*line.split(), f"out={name}"])
        run_until_called([*line.split(), f"out=stopped_{name}"], function)
    for page in STORED.glob("*/report.html"):
        page.unlink()
    for events in STORED.glob("*/tensorboard"):
        shutil.rmtree(events)
    embedded = shipped("data/embedded")
    files = sorted(embedded.rglob("*.safetensors"))
    pin("embedded", {str(path.relative_to(embedded)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files})


def take_part(client, moves):
    link = "/api" + client.post("/api/studies", json={}).json()["link"]
    for move in moves:
        client.post(f"{link}/answer", json={"version": client.get(link).json()["version"], **move}).raise_for_status()
    return link


def browser():
    """In each study one participant has finished, and one is halfway. Their links and views are kept."""
    for folder in ("studies", "table"):
        shutil.rmtree(folder, ignore_errors=True)
    left_off = {}
    for server, trial in (
        ("study", [{"word": "house"}] * 4),
        ("study_of_one_drawing", [{"action": 0}, {"action": 3}, {"word": "house"}]),
    ):
        client = client_of(server)
        take_part(client, trial * 3)
        link = take_part(client, trial + trial[:1])
        left_off[server] = {"link": link, "view": client.get(link).json()}
    client = client_of("game")
    seats = {"seats": ["person", "greedy", "tactician"], "pace": 0}
    link = "/api" + client.post("/api/games", json=seats).json()["links"][0]["link"]
    for _ in range(30):
        view = take_a_turn(client, link)
    left_off["game"] = {"link": link, "view": {key: view[key] for key in ("version", "phase", "story", "choices")}}
    for server in ("study", "study_of_one_drawing"):
        left_off[server]["view"] = {key: one for key, one in left_off[server]["view"].items() if "picture" not in key}
    pin("browser", left_off)


class SureShadow(Shadow):
    """It notes -1 for a near tie, which another processor's rounding could break the other way."""

    def ask(self, decisions):
        log_probabilities = self.policy.think(decisions)[1]
        actions = decisions.with_best_words(log_probabilities.argmax(1))
        gaps = np.diff(np.sort(log_probabilities)[:, -2:])[:, 0]
        beliefs = decisions["belief"][np.arange(len(decisions)), decisions["focus"].argmax(1)]
        gaps = np.where(actions >= Action.WORD, beliefs[:, 0] - beliefs[:, 1], gaps)
        return np.where(gaps > NEAR_TIE, actions, -1)


def models():
    pin("policies", {name: choices(name, settings, SureShadow) for name, settings in POLICIES[RELEASE].items()})
    pin("episodes", {name: episodes(**settings) for name, settings in REVEAL_POLICIES.items()})
    drawn = {hand: pixo_ai.load_hand(hand).draw(DRAWN, np.random.default_rng(0)) for hand in ("learned", "hand")}
    pin("drawn", drawn)


if __name__ == "__main__":
    imported = commit() or "no commit"
    if not imported.startswith(RELEASE) or imported.endswith("dirty"):
        sys.exit(f"pixo_ai is at {imported}. Put a clean checkout of {RELEASE} first on PYTHONPATH.")
    os.environ.pop("PIXO_URL", None)
    sys.path.append(str(FROZEN))
    STORED.mkdir(parents=True, exist_ok=True)
    with chdir(STORED):
        for step in (trajectories, stored, browser, models):
            if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
                step()
