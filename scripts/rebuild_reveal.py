"""Make what we ship for the task of one drawing, from `play_train`. Run it again whenever a pattern's eyes change.

    python scripts/rebuild_reveal.py quadrants
    python scripts/rebuild_reveal.py strokes --steps 1000000
    python scripts/rebuild_reveal.py grid4 --data DRAWINGS --parts order gains --copies 1
    python scripts/rebuild_reveal.py grid4 --data DRAWINGS --parts policy --steps 800000 --experiments plain_ppo

Those made the present files. Of the policies that it trains, it keeps the one whose mean return over the costs is the
highest on `play_val`.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import pixo_ai
from pixo_ai.drawings.source import Source
from pixo_ai.learning.roster import POLICY_FILE
from pixo_ai.nn.choice import using_device
from pixo_ai.tasks.reveal.agents import fits
from pixo_ai.tasks.reveal.agents.gains import GainsConfig
from pixo_ai.tasks.reveal.agents.loading import POLICY
from pixo_ai.tasks.reveal.rules import CURVE, USUAL_COST, RevealRules, RevealSenses
from pixo_ai.tasks.reveal.setup import RevealConditions

COSTS = [USUAL_COST, *(cost for cost in CURVE if cost != USUAL_COST)]
PARTS = (fits.ORDER, fits.GAINS, POLICY)


def fit(options: argparse.Namespace, kind: str, path: Path) -> None:
    rules = RevealRules.of(options.pattern)
    senses = RevealSenses(options.eyes)
    conditions = RevealConditions(rules, senses, Source.of(options.data), "play_train")
    plain = conditions.setup_for({}).viewer
    drawings = np.random.default_rng(0).permutation(len(plain))
    is_grid = not plain.pattern.views
    if kind == fits.ORDER:
        fits.write_order(path, plain, drawings, 2 * options.effort if is_grid else fits.DECK_BEAM)
        return
    config = GainsConfig(paths=1024)
    if is_grid:
        config = GainsConfig(128, 32, rounds=12 * options.effort, paths=2048, updates=300, remembered=24)
    fits.write_gains(path, conditions.setup_for({}, options.copies).viewer, config, plain, drawings)


def train(options: argparse.Namespace, path: Path) -> None:
    shared: dict[str, Any] = {
        "task": "reveal",
        "cost": COSTS,
        "split": "play_val",
        "baselines": [],
        "curve": [],
        "threads": 1,
    }
    shared |= {key: getattr(options, key) for key in ("pattern", "eyes", "data", "observe", "device", "steps")}
    with tempfile.TemporaryDirectory() as folder:
        scores = {}
        for experiment in options.experiments:
            groups: dict[str, Any] = {"ppo": {"copies": options.copies}}
            groups.setdefault("dqn" if experiment == "dqn" else "ppo", {})["width"] = options.width
            run = pixo_ai.train(experiment=experiment, out=f"{folder}/{experiment}", **groups, **shared)
            scores[experiment] = float(run.table("returns")["mean_return"].mean())
            print(f"{experiment} returns {scores[experiment]:.4f} on play_val, as the mean over the costs.")
        shutil.copy(Path(folder, max(scores, key=scores.__getitem__), POLICY_FILE), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", choices=("quadrants", "strokes", "grid4"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--data", help="the drawings, which grid4 needs")
    parser.add_argument("--eyes", help="a run of eyes that is about to be shipped, in place of the pattern's own")
    parser.add_argument("--observe", default="beliefs", help="what the policies read")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--effort", type=int, default=1, help="multiplies a grid's beam, and the rounds of its gains")
    parser.add_argument("--copies", type=int, default=0, help="distorted copies of each drawing, to learn from")
    parser.add_argument("--steps", type=int, default=3_000_000, help="of each policy")
    parser.add_argument("--width", type=int, default=64, help="of each policy")
    parser.add_argument("--experiments", nargs="+", default=("plain_ppo", "dqn"))
    parser.add_argument("--out", type=Path, help="a folder, in place of the embedded one")
    options = parser.parse_args()
    for kind in options.parts:
        path = fits.shipped_file(options.pattern, kind)
        path = options.out / path.name if options.out else path
        path.parent.mkdir(parents=True, exist_ok=True)
        with using_device(options.device):
            train(options, path) if kind == POLICY else fit(options, kind, path)
        print(f"Wrote {path}, of {path.stat().st_size:,} bytes.", flush=True)


if __name__ == "__main__":
    main()
