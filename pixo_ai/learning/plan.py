"""The settings of a policy's training. `configs/train.yaml` explains each."""

from dataclasses import dataclass
from typing import Any

from pixo_ai.core.errors import PixoError, check_flag, check_integer, check_number
from pixo_ai.game.rules import SEATS

SELF, PAST = "self", "past"
LEAST = {"steps": 1, "seed": 0, "width": 2, "copies": 0, "games": 1, "horizon": 1, "epochs": 1, "minibatch": 2}
SHARES = ("imitate_share", "gamma", "gae_lambda", "value_lambda")
AMOUNTS = ("learning_rate", "clip", "entropy", "final_entropy", "value_weight", "shaping", "checkpoint_seconds")
FLAGS = ("recurrent", "afterstates", "lookahead")


@dataclass(frozen=True)
class Plan:
    steps: int = 1_500_000
    seed: int = 0
    opponents: tuple[Any, ...] = ("greedy",)
    seats: tuple[int, ...] | None = None
    player_counts: tuple[int, ...] | None = None
    start: str | None = None
    imitate: str | None = None
    imitate_share: float = 0.1
    width: int = 64
    recurrent: bool = False
    sight: str | None = None
    copies: int = 0
    games: int = 1024
    horizon: int = 300
    epochs: int = 1
    minibatch: int = 2048
    learning_rate: float = 4e-3
    gamma: float = 1.0
    afterstates: bool = True
    lookahead: bool = True
    gae_lambda: float = 0.0
    value_lambda: float = 0.1
    clip: float = 0.2
    entropy: float = 0.01
    final_entropy: float = 0.002
    value_weight: float = 30.0
    shaping: float = 0.0
    precision: str = "auto"
    checkpoint_seconds: float = 15

    def __post_init__(self) -> None:
        for name, low in LEAST.items():
            check_integer(name, getattr(self, name), low)
        for name in SHARES:
            check_number(name, getattr(self, name), 0, 1)
        for name in AMOUNTS:
            check_number(name, getattr(self, name), 0)
        for name in FLAGS:
            check_flag(name, getattr(self, name))
        for name in ("opponents", "seats", "player_counts"):
            value = getattr(self, name)
            if value is not None:
                object.__setattr__(self, name, tuple(value) if isinstance(value, list | tuple) else (value,))
        for count in self.player_counts or ():
            check_integer("each of player_counts", count, 3, SEATS)
        if not self.opponents or self.seats == ():
            raise PixoError("opponents and seats cannot be empty. Try opponents=[greedy], or opponents=[self].")
