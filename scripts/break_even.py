"""`pretrained_buzzer`, forbidden any guess that does not break even. From a checkout: `scripts.break_even:Alone`."""

import numpy as np

from pixo_ai import Action, Decisions
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.views.guess_plots import points_if_right
from scripts.ablations import Restricted


class Alone(Restricted):
    """It reckons that nobody scores from a box that it passes. The guessing round is left to the policy."""

    contested = False

    def __init__(self) -> None:
        super().__init__("pretrained_buzzer")

    def forbid(self, decisions: Decisions, allowed: np.ndarray) -> None:
        closed = DOORS - decisions["open"].sum(2)
        confidence = decisions["belief"][..., 0]
        players = decisions["present"].sum(1, keepdims=True)
        penalty = decisions["rules"][:, 4:] * (decisions["progress"][:, :1] > 0)  # a pawn on its start loses nothing
        gain = confidence * points_if_right(closed, players, self.contested) - (1 - confidence) * penalty
        allowed[:, Action.GUESS : Action.PASS] &= (gain >= 0) | (closed == 0)


class Contested(Alone):
    """It reckons that an opponent makes the guess that it passes."""

    contested = True
