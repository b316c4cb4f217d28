"""Tune the scripted agents' numbers by playing on `play_train`: `python -m scripts.tuning FILE.json`."""

import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from pixo_ai.core.files import write_atomically
from pixo_ai.core.progress import progress
from pixo_ai.harness.players import Player
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician, Threshold, tuned
from pixo_ai.tasks.board.agents.scripted.tactics import FIRST_WEIGHTS
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.tournament.matches import Conditions, play_deals

STRIDE = 80
GENERATIONS = 24


def _arena(penalty: int) -> Callable[[Player, Player, np.ndarray], float]:
    conditions = Conditions(Rules(wrong_guess_penalty=penalty), split="play_train")
    setup = conditions.setup_for(load_player("random"))
    return lambda agent, rival, seeds: float(play_deals(agent, rival, conditions, setup, seeds).won.mean())


def tune_threshold(penalty: int, deals: int = 1000) -> float:
    """A best response to `greedy`, and then twice to the threshold found before."""
    win_rate = _arena(penalty)
    best = -1.0
    for stage in range(3):
        rival = load_player(Threshold(best))
        seeds = deal_seeds(stage, deals)
        grid = np.arange(0, 0.9, 0.1) if stage == 0 else np.clip(best + np.arange(-0.15, 0.16, 0.05), 0, 0.95)
        rates = [win_rate(load_player(Threshold(float(least))), rival, seeds) for least in grid]
        # The top of a fitted parabola is steadier than the luckiest point.
        best = round(float(grid[np.polyval(np.polyfit(grid, rates, 2), grid).argmax()]), 2)
    return best


def tune_tactician(
    penalty: int,
    generations: int,
    start: Mapping[str, float] | None = None,
    seed: int = 0,
    pairs: int = 48,
    deals: int = 128,
) -> dict[str, float]:
    """An evolution strategy with mirrored samples, against itself for the most part and `threshold` for the rest.

    Each generation tries `pairs` of opposite changes to the weights, and plays both on the same `deals`.
    """
    win_rate = _arena(penalty)
    rng = np.random.default_rng(seed)
    first, scale = np.array(list(FIRST_WEIGHTS.values())).T
    centre = first if start is None else np.array([start[name] for name in FIRST_WEIGHTS])

    def named(values: np.ndarray) -> dict[str, float]:
        return {name: round(float(value), 4) for name, value in zip(FIRST_WEIGHTS, values, strict=True)}

    with progress("Tuning the tactician", generations) as advance:
        for generation in range(generations):
            rivals = [load_player(Tactician(named(centre)))] * 3 + [load_player("threshold")]
            noise = rng.standard_normal((pairs, len(centre)))
            gradient = np.zeros_like(centre)
            for pair, direction in enumerate(noise):
                seeds = deal_seeds(int(rng.integers(2**62)), deals)
                up, down = (load_player(Tactician(named(centre + sign * scale * direction))) for sign in (1, -1))
                rival = rivals[pair % len(rivals)]
                gradient += direction * (win_rate(up, rival, seeds) - win_rate(down, rival, seeds)) / (2 * pairs)
            centre = centre + scale * gradient * STRIDE * (1.05 - generation / generations)
            advance(1)
    return named(centre)


if __name__ == "__main__":
    thresholds = {penalty: tune_threshold(penalty) for penalty in range(5)}
    # The tactician goes on from the weights that it plays with now.
    weights = {penalty: tune_tactician(penalty, GENERATIONS, tuned("tactician", penalty)) for penalty in range(2)}
    write_atomically(Path(sys.argv[1]), json.dumps({"threshold": thresholds, "tactician": weights}, indent=1) + "\n")
