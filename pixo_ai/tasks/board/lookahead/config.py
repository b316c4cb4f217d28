"""The settings of `algorithm=lookahead`."""

from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Interval, MinLen

from pixo_ai.core.settings import Amount, Count, Share
from pixo_ai.learning.algorithms.ppo import PPOConfig
from pixo_ai.learning.config import listed


@dataclass(frozen=True)
class LookaheadConfig(PPOConfig):
    """Those of `algorithm=ppo` but `rollout` and `optimiser`, and these.

    Args:
        seats: Those that it learns from against fixed agents; by default one, drawn for each game.
        recurrent: Whether the shared network keeps a memory for each box.
        sight: Eyes whose network it starts from, to read the sheets itself.
        horizon: The turns after which a training game is cut off, and its value bootstrapped.
        privileged_critic: Whether the critic knows if each box's next guesses are right.
        afterstates: Whether the critic also judges the table as a seat leaves it.
        lookahead: Whether it also judges each action that might have been played. It needs afterstates, or rounds.
        rounds: Of the table, for which the lookahead plays on from each action before the critic judges it.
        sure_trial: The lookahead tries every action that is at least this likely, and others by importance sampling.
        balance: From 0 to 1: how far steps in a race that is all but decided are scaled up, for network=shared.
        value_lambda: For the critic's targets.
        shaping: The weight of a potential: the seat's lead, in laps.
    """

    part_names = ("sight",)

    seats: Annotated[tuple[int, ...], MinLen(1)] | None = None
    recurrent: bool = False
    sight: Any = None
    horizon: Count = 300
    privileged_critic: bool = True
    afterstates: bool = True
    lookahead: bool = True
    rounds: Annotated[int, Interval(ge=0, le=100)] = 0
    sure_trial: Share = 0.03
    balance: Share = 0.0
    value_lambda: Share = 0.1
    shaping: Amount = 0.0

    def __post_init__(self) -> None:
        if self.seats is not None:
            object.__setattr__(self, "seats", listed(self.seats))
        super().__post_init__()
