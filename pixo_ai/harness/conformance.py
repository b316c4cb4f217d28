"""The contract of a task, as a test."""

import copy
import pickle
from collections.abc import Iterator
from typing import Any

import cloudpickle
import numpy as np

from pixo_ai.core.chance import SEED_BITS, Purpose
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import blamed
from pixo_ai.harness.agents import draw
from pixo_ai.harness.episodes import taken, vectors_of
from pixo_ai.harness.seeds import deal_seeds, streams_of
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import Task, on_some_split

MAX_STEPS = 10_000
History = list[Any]  # of one episode: all that was seen and paid, step by step


def check_task(task: Task, episodes: int = 8) -> None:
    """Play some episodes at random, and raise a `PixoError` at the first promise of a task that is broken.

    Observations lie in their space and are new arrays; a legal action is always there; rewards are finite and within
    `return_range`; episodes end; and an episode follows from its seed alone, in any row, batch or copy of the task.
    It cannot tell whether an observation gives away what should be hidden.

    Args:
        task: An instance. It is tried on `play_train`, unless it comes from `task.on(split)`.
        episodes: How many to play.

    Example:
        >>> pixo_ai.check_task(Maze())
    """
    if not isinstance(task, Task):
        raise PixoError(f"{task!r} is not an instance of pixo_ai.Task. Give one, as in check_task(Maze()).")
    task = on_some_split(task)
    seeds = deal_seeds(0, episodes)
    with blamed(f"the task {task.name}"):
        stepper = Stepper(task.episodes(episodes))
        first = _histories(task, stepper, seeds)
        for how, others in _replays(task, stepper, seeds):
            _require(
                task,
                others == first,
                f"an episode went otherwise {how}. Draw its chance from its seed, and let reset clear all its state",
            )


def _replays(task: Task, used: Stepper, seeds: np.ndarray) -> Iterator[tuple[str, list[History]]]:
    yield "in another row, after an earlier episode", _histories(task, used, seeds[::-1].copy())[::-1]
    alone = [_histories(task, Stepper(task.episodes(1)), seeds[[row]])[0] for row in range(len(seeds))]
    yield "in a batch of its own", alone
    sent = pickle.loads(cloudpickle.dumps(task))  # our own bytes, as a worker would get them
    yield "in a copy of the task", _histories(sent, Stepper(sent.episodes(len(seeds))), seeds)


def _require(task: Task, holds: Any, fault: str) -> None:
    if not holds:
        raise PixoError(f"the task {task.name} breaks its contract: {fault}.")


def _as_bytes(observation: Any) -> Any:
    if isinstance(observation, dict):
        return [part.tobytes() for part in observation.values()]
    return observation.tobytes()


def _histories(task: Task, stepper: Stepper, seeds: np.ndarray) -> list[History]:
    stepper.start(stepper.rows, seeds)
    histories: list[History] = [[] for _ in seeds]
    returns = np.zeros(len(seeds))
    rows = stepper.rows
    for _ in range(MAX_STEPS):
        observations, mask = stepper.show(rows)
        kept = copy.deepcopy(observations)
        for place, row in enumerate(rows):
            one = taken(kept, place)
            _require(task, vectors_of(one).dtype == np.float32, "its observations are not float32")
            _require(task, stepper.episodes.observation_space.contains(one), "an observation lies outside its space")
            _require(task, stepper.is_over[row] or mask[place].any(), "an episode that is not over has no legal action")
            histories[row].append((_as_bytes(one), mask[place].tobytes(), returns[row]))
        if stepper.is_over.all():
            least, most = task.return_range or (-np.inf, np.inf)
            is_within = (least - 1e-4 <= returns) & (returns <= most + 1e-4)
            _require(task, is_within.all(), "a return lies outside its return_range")
            return histories
        rows = np.flatnonzero(~stepper.is_over)
        uniform = streams_of(seeds, stepper.steps, Purpose.AGENT) / 2**SEED_BITS
        returns += stepper.step(draw(stepper.mask, uniform)).rewards
        _require(task, np.isfinite(returns).all(), "a reward is NaN or infinite")
        _require(task, _as_bytes(observations) == _as_bytes(kept), "a step changed observations that it had given out")
    raise PixoError(f"an episode of {task.name} has not ended after {MAX_STEPS:,} steps. Let the task truncate it.")
