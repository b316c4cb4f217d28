"""The settings of `algorithm=lookahead`."""

from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Interval, MinLen

from pixo_ai.core.settings import Amount, Count, Share
from pixo_ai.learning.config import PPOConfig, listed
from pixo_ai.tasks.board.game.rules import SEATS

Players = Annotated[int, Interval(ge=3, le=SEATS)]


@dataclass(frozen=True)
class LookaheadConfig(PPOConfig):
    """Those of `algorithm=ppo` but `rollout`, and these.

    Args:
        imitate: An agent to imitate first.
        imitate_share: Of the steps.
        seats: Those that it learns from against fixed agents; by default one, drawn for each game.
        player_counts: A list to take in turn, for a policy that plays at any table.
        table_eyes: Lists of eyes to take in turn, each dealt round a table's seats, as in [[sharp],[sharp,weak]].
        widen: Whether a shared network from start grows to width, and to features=informed if they are asked for.
        overlap: Whether the next batch is played during an update, by the weights from before it.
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

    part_names = ("start", "sight", "table_eyes")
    agent_names = ("imitate",)

    imitate: Any = None
    imitate_share: Share = 0.1
    seats: Annotated[tuple[int, ...], MinLen(1)] | None = None
    player_counts: tuple[Players, ...] | None = None
    table_eyes: tuple[tuple[Any, ...], ...] | None = None
    widen: bool = False
    overlap: bool = False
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
        for name in ("seats", "player_counts", "table_eyes"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, listed(getattr(self, name)))
        if self.table_eyes:
            object.__setattr__(self, "table_eyes", tuple(map(listed, self.table_eyes)))
        super().__post_init__()
