"""How a training shares the cores that it is given."""

import torch

from pixo_ai.harness.players import Player
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy

MOST_COLLECTORS = 8  # more would only wait for Python's lock
LEAST_GAMES = 128  # of one collector, for the same reason


def plays_in_any_thread(player: Player) -> bool:
    """Whether it is compiled code of ours, whose choice in one game does not depend on the others in its batch."""
    if isinstance(player.agent, BoardPolicy):
        return player.agent.compiles and not player.agent.own_parts and not player.agent.encoder
    return player.part is not None and player.part.is_built_in


def share_out(threads: int, overlap: bool, device: torch.device) -> tuple[int, int]:
    """How many threads collect games, and how many torch has for an update.

    Torch gets half at most. Its threads meet after every operation, so one that loses its core holds all of them up.
    """
    updaters = max(threads // 2, 1) if device.type == "cpu" else 1
    collectors = threads - updaters if overlap and device.type == "cpu" else threads
    return min(max(collectors, 1), MOST_COLLECTORS), updaters
