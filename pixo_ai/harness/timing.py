"""Rates, always beside a peer's from the same run."""

import random
import statistics
import time
from collections.abc import Callable
from typing import Any

ROUNDS = 5
Work = Callable[[], int]  # does a little, and says how much
Figure = dict[str, Any]
DECISIONS = "decisions/s"


def rates(seconds: float, *works: Work) -> list[float]:
    """The median rate of each. They take turns, so that a busy moment on the machine hits them alike."""
    found: list[list[float]] = [[] for _ in works]
    for work in works:
        work()
    for _ in range(ROUNDS):
        for work, own in zip(works, found, strict=True):
            started = time.perf_counter()
            done = 0
            while not done or time.perf_counter() - started < seconds / ROUNDS:
                done += work()
            own.append(done / (time.perf_counter() - started))
    return [statistics.median(own) for own in found]


def figure(name: str, unit: str, ours: float, peer_name: str, peer: float) -> Figure:
    return {"name": name, "unit": unit, "ours": ours, "peer": peer_name, "peer_value": peer, "ratio": ours / peer}


def leduc_work() -> Work:
    """The peer of our vector environments."""
    import pyspiel

    game = pyspiel.load_game("leduc_poker")
    rng = random.Random(0)

    def work() -> int:
        state = game.new_initial_state()
        decisions = 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return decisions

    return work
