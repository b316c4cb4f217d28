"""The vector environments in which an `Algorithm` learns the board game."""

import copy
from dataclasses import asdict
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from pixo_ai.harness.players import Player
from pixo_ai.harness.vector_env import PixoVectorEnv
from pixo_ai.learning.experience import EnvCollector, Perceive
from pixo_ai.learning.first_policy import briefing_for
from pixo_ai.tasks.board.table.setup import SENSES
from pixo_ai.tasks.board.tournament.matches import Conditions


def _perception(learner: Player, conditions: Conditions) -> Perceive:
    """Features may be fitted to a seat's eyes, so each kind of seat has its own."""
    setup, readers = conditions.setup_for(learner), []
    kind_of_seat = np.array([setup.senses.index(learner.senses(seat)) for seat in conditions.seats])
    for senses in setup.senses:
        readers.append(copy.deepcopy(learner.agent))
        readers[-1].prepare(briefing_for(setup, senses))

    def perceive(observation: Any, info: dict[str, np.ndarray]) -> np.ndarray:
        shown = (observation["observation"], observation["sheets"]) if isinstance(observation, dict) else (observation,)
        features = readers[0].features_of(*shown)
        for kind, reader in enumerate(readers[1:], 1):
            if (rows := kind_of_seat[info["seat"]] == kind).any():
                features[rows] = reader.features_of(*(part[rows] for part in shown))
        return features

    return perceive


def table_collector(
    learner: Player, rival: Player, conditions: Conditions, games: int, reward: str, seed: list[int]
) -> EnvCollector:
    seats = [learner.senses(seat) for seat in conditions.seats]
    by_seat: dict[str, Any] = {sense: [getattr(seat, sense) for seat in seats] for sense in SENSES}
    env = PixoVectorEnv(
        games,
        rival,
        illegal="raise",
        autoreset_mode=AutoresetMode.SAME_STEP,
        reward=reward,
        data=conditions.source,
        split=conditions.split,
        **asdict(conditions.rules),
        **by_seat,
    )
    return EnvCollector(env, _perception(learner, conditions), seed)
