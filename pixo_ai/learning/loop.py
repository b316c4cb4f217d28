"""The one training loop, from first weights to a policy's file.

A batch is a pure function of the seed, its number and the checkpoint, so a resumed run ends where an unbroken one does.
"""

import math
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.metrics import Metrics
from pixo_ai.core.progress import progress
from pixo_ai.learning.policy import Policy
from pixo_ai.learning.roster import LATEST_FILE, POLICY_FILE, snapshot_file
from pixo_ai.learning.training import Training
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import release_freed_memory

SCORINGS, CURVE_POINTS = 10, 200
SHOWN_FIGURES = ("training_win_rate", "episode_return")


def _passes_a_mark(marks: int, before: int, after: int, steps: int) -> bool:
    """Whether a batch passes one of so many even marks, of which the last is the end."""
    return after * marks // steps > before * marks // steps


def _is_over(state: dict[str, Any], training: Training) -> bool:
    return state["step"] >= training.config.steps or state["ended_by"] is not None


def _first_state(training: Training, folder: Path) -> dict[str, Any]:
    """That of the folder's checkpoint, which is restored, or else that of a new training."""
    policy, learner = training.policy, training.learner
    settings = training.settings()
    state = {"step": 0, "batch": 0, "cpu_seconds": 0.0, "metrics": [], "learned": policy.learned, "ended_by": None}
    if (folder / CHECKPOINT).exists():
        networks = [policy.modules, *learner.networks]
        state, arrays = load_checkpoint(folder / CHECKPOINT, networks, learner.optimisers, settings)
        if any(policy.learned.get(key) != value for key, value in state["learned"].items()):
            raise PixoError(
                f"the eyes or drawings have changed since {folder} was started. Restore them, or start a new run."
            )
        if not _is_over(state, training):
            learner.restore(arrays)
    return state | {"settings": settings}


def train_policy(training: Training, folder: Path) -> Policy:
    """Train into a folder, and return the policy as it is stored.

    Args:
        training: What to train.
        folder: If it holds a checkpoint of the same training, that goes on. One of another training is refused.
    """
    config, learner = training.config, training.learner
    networks = [training.policy.modules, *learner.networks]
    state = _first_state(training, folder)
    training.curve = state["metrics"]
    saved = -math.inf
    with (
        closing(Metrics(folder, state["metrics"], state["step"])) as metrics,
        progress("Training", config.steps, state["step"]) as advance,
    ):
        while not _is_over(state, training):
            before = state["step"]
            started = time.process_time()
            try:
                steps, figures = training.learn(state["batch"], before)
            except FloatingPointError:
                raise DivergedError(before, folder) from None
            state["step"] += steps
            state["batch"] += 1
            state["cpu_seconds"] += time.process_time() - started

            passes = partial(_passes_a_mark, before=before, after=state["step"], steps=config.steps)
            if not before or passes(CURVE_POINTS):
                scores = training.scores() if not before or passes(SCORINGS) else {}
                metrics.add(state["step"], **figures | scores | {"cpu_seconds": state["cpu_seconds"]})
                advance(0, **{name: score for name, score in scores.items() if not name.startswith(config.learns_on)})
                wish = training.callbacks(metrics.rows[-1])
                state["ended_by"] = wish if state["step"] < config.steps else None

            is_last = _is_over(state, training)
            if passes(config.snapshots) or (config.snapshots and is_last):
                training.policy.save(snapshot_file(folder, state["step"]))
            if is_last or time.monotonic() - saved > config.checkpoint_seconds:
                release_freed_memory()
                # A finished run has no more use for a replay buffer, or for its past selves.
                arrays = {} if is_last else learner.arrays()
                save_checkpoint(folder / CHECKPOINT, networks, learner.optimisers, state, arrays)
                training.policy.save(folder / LATEST_FILE, unfinished=[state["step"], config.steps])
                saved = time.monotonic()
            advance(steps, **{name: figures[name] for name in SHOWN_FIGURES if name in figures})
    training.ended_by = state["ended_by"]
    training.policy.save(folder / POLICY_FILE)
    (folder / LATEST_FILE).unlink(missing_ok=True)
    return type(training.policy).load(folder / POLICY_FILE)
