"""What an environment pays: the game's own result, or that and the change in each seat's lead."""

import numpy as np

from pixo_ai.harness.rewards import WIN
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.table import Step

PROGRESS = "progress"
REWARDS = (WIN, PROGRESS)


def progress_potential(observation: np.ndarray) -> np.ndarray:
    """The observer's lead over the mean of its opponents, in laps, by the steps that each has left.

    Args:
        observation: One observation, or a batch of them.
    """
    steps = named(observation, "steps_left")
    players = named(observation, "present").sum(-1)
    return steps[..., 1:].sum(-1) / (players - 1) - steps[..., 0]


class ProgressReward:
    """Potential-based shaping (Ng, Harada and Russell, 1999) of every seat's reward, in a batch of games.

    The potential is each seat's `progress_potential`. The pawns are public, so one seat's view gives them all.
    """

    def __init__(self, games: int, players: int) -> None:
        self.players = players
        self.potentials = np.zeros((games, players), np.float32)

    def potentials_of(self, step: Step) -> np.ndarray:
        """`[games, players]`, by seat. They are 0 in a game that has terminated."""
        offsets = (np.arange(self.players) - step.seat[:, None]) % self.players
        steps = np.take_along_axis(named(step.observation, "steps_left"), offsets, 1)
        leads = (steps.sum(1, keepdims=True) - steps) / (self.players - 1) - steps
        leads[step.status["terminated"]] = 0
        return leads

    def start(self, step: Step) -> None:
        """Note where new games stand, and pay nothing for it."""
        self.potentials[step.rows] = self.potentials_of(step)

    def change(self, step: Step) -> np.ndarray:
        """`[games, players]`: how far each potential has moved since the games were last shown."""
        before = self.potentials[step.rows]
        now = self.potentials[step.rows] = self.potentials_of(step)
        return now - before
