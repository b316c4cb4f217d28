"""Make `frozen/` with the release itself. Later versions are tested against it, and never write it.

git worktree add ../release e44b8ef
PYTHONPATH=$PWD/../release:$PWD python tests/release/make_pins.py [trajectories] [stored] [policies] [programs]
"""

import hashlib
import json
import os
import re
import shutil
import sys
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np

from pixo_ai import Action
from pixo_ai.cli.main import main
from pixo_ai.sketches.source import Source
from pixo_ai.store.files import shipped
from pixo_ai.store.runs import commit
from pixo_ai.vision.library import load_deck
from tests.release.pins import FROZEN, PROGRAMS, STORED, visit
from tests.release.policies import POLICIES, Shadow, choices
from tests.release.trajectories import cases

RELEASE = "e44b8ef"
BRIEF = "steps=600 games=8 max_turns=40 ppo.width=8 ppo.minibatch=64 data.split=play_val baselines=[] threads=1"
EYES = "experiment=eyes data=doodles vision.size=32 vision.width=2 vision.joined=8 vision.batch=32 threads=1"
TOURNAMENT = "agents=[tactician,own_parts:FirstLegal] field=greedy games=12 records=1 data.split=play_val"
FINISHED = {
    "policy": f"train {BRIEF}",
    "recurrent": f"train {BRIEF} experiment=recurrent",
    "eyes": f"train {EYES} steps=200 data.split=play_val",
    "pixels": f"train {BRIEF} experiment=pixels data=doodles eyes=own_parts:ExactEyes ppo.sight=eyes",
    "tournament": f"compare {TOURNAMENT}",
    "reveal": "reveal data=doodles eyes=own_parts:ExactEyes data.split=play_val",
}
# Each is stopped, as by Ctrl-C, once it has first called the function that saves its work.
STOPPED = {
    "stopped_policy": (
        f"train {BRIEF} seed=1 experiment=league opponents=[own_parts:FirstLegal,greedy,self,past] field=greedy",
        "pixo_ai.learning.training.save_checkpoint",
    ),
    "stopped_eyes": (f"train {EYES} steps=4 data.split=play_val", "pixo_ai.vision.training.save_checkpoint"),
    "stopped_tournament": (f"compare {TOURNAMENT}", "pixo_ai.arena.matches.save_arrays"),
}
NEAR_TIE = 1e-3


def pin(name, content):
    lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in content.items()]
    (FROZEN / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def trajectories():
    pin("trajectories", {name: play(settings) for name, (play, settings) in cases().items()})


def run_until_saved(arguments, saver):
    module, name = saver.rsplit(".", 1)
    save = getattr(sys.modules[module], name)

    def save_and_stop(*given):
        save(*given)
        raise KeyboardInterrupt

    with patch(saver, save_and_stop), suppress(SystemExit):
        main(arguments)


def stored():
    sys.path.append(str(FROZEN))
    with chdir(emptied(STORED)):
        for name, line in FINISHED.items():
            main([*line.split(), f"out={name}"])
        for name, (line, saver) in STOPPED.items():
            run_until_saved([*line.split(), f"out={name}"], saver)
        load_deck(Source("doodles"), "play_val", "own_parts:ExactEyes").save(Path("deck.safetensors"))
    for kind in ("table", "study"):
        visit(kind, STORED)
    for page in STORED.glob("*/report.html"):
        page.unlink()
    for events in STORED.glob("*/tensorboard"):
        shutil.rmtree(events)
    embedded = shipped("data/embedded")
    files = sorted(embedded.rglob("*.safetensors"))
    pin("embedded", {str(path.relative_to(embedded)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files})


class SureShadow(Shadow):
    """It notes -1 for a near tie, which another processor's rounding could break the other way."""

    def ask(self, decisions):
        log_probabilities = self.policy.think(decisions)[1]
        actions = decisions.with_best_words(log_probabilities.argmax(1))
        gaps = np.diff(np.sort(log_probabilities)[:, -2:])[:, 0]
        beliefs = decisions["belief"][np.arange(len(decisions)), decisions["focus"].argmax(1)]
        gaps = np.where(actions >= Action.WORD, beliefs[:, 0] - beliefs[:, 1], gaps)
        return np.where(gaps > NEAR_TIE, actions, -1)


def policies():
    with chdir(STORED):
        pin("policies", {name: choices(name, SureShadow) for name in POLICIES})


def programs():
    emptied(PROGRAMS)
    shutil.copytree(shipped("scripts"), PROGRAMS / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    for path in shipped("notebooks").glob("*.ipynb"):
        cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]
        code = "\n\n# %%\n".join("".join(cell["source"]) for cell in cells)
        (PROGRAMS / f"notebook_{path.stem}.py").write_text(code + "\n")
    commands = set()
    for page in (shipped("README.md"), shipped("data/README.md"), *shipped("docs").glob("*.md")):
        if examples := re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
            (PROGRAMS / f"manual_{page.stem.lower()}.py").write_text("\n".join(examples))
        text = page.read_text().replace("\\\n", "")
        commands |= {*re.findall(r"^pixo (.*)", text, re.MULTILINE), *re.findall(r"`pixo (\w+ [^`]*)`", text)}
    (PROGRAMS / "commands.txt").write_text("".join(f"{line}\n" for line in sorted(commands)))


if __name__ == "__main__":
    imported = commit() or "no commit"
    if not imported.startswith(RELEASE) or imported.endswith("dirty"):
        sys.exit(f"pixo_ai is at {imported}. Put a clean checkout of {RELEASE} first on PYTHONPATH.")
    os.environ.pop("PIXO_URL", None)
    for step in (trajectories, stored, policies, programs):
        if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
            step()
