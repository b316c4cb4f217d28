"""Make `frozen/` with the release itself. Later versions are tested against it, and never write it.

git worktree add ../release e44b8ef
PYTHONPATH=../release:. python tests/release/make_pins.py [trajectories]
"""

import json
import sys

from pixo_ai.store.runs import commit
from tests.release.pins import FROZEN
from tests.release.trajectories import cases

RELEASE = "e44b8ef"


def pin(name, content):
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items()]
    (FROZEN / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def trajectories():
    pin("trajectories", {name: play(settings) for name, (play, settings) in cases().items()})


if __name__ == "__main__":
    imported = commit() or ""
    if not imported.startswith(RELEASE) or imported.endswith("dirty"):
        sys.exit(f"pixo_ai is at {imported}. Put a clean checkout of {RELEASE} first on PYTHONPATH.")
    for step in (trajectories,):
        if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
            step()
