"""The settings of a policy's training. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from annotated_types import Interval

from pixo_ai.core.settings import Amount, Count, Seed, Settings, Share
from pixo_ai.harness.rewards import WIN

SELF, PAST = "self", "past"
MAX_GAMES, MAX_BATCH = 2**16, 2**21
Width = Annotated[int, Interval(ge=2, le=4096)]
Games = Annotated[int, Interval(ge=1, le=MAX_GAMES)]
Steps = Annotated[int, Interval(ge=1, le=MAX_BATCH)]
Group = TypeVar("Group", bound=Settings)


def listed(value: Any) -> tuple[Any, ...]:
    """Where a list is due, one value stands for a list of it."""
    return tuple(value) if isinstance(value, list | tuple) else (value,)


@dataclass(frozen=True)
class Practice(Settings):
    """What a training arranges for any algorithm. Its keys stand under `ppo`, whichever algorithm runs.

    Args:
        start: A policy to start from, at its own width: pretrained, or a run folder.
        imitate: An agent to imitate first.
        imitate_share: Of the steps.
        player_counts: A list to take in turn, for a policy that plays at any table.
        prioritised: Whether the opponents that are harder to beat are met more often. If not, each has an equal share.
        copies: Distorted copies of each training drawing, against memorising. It needs the drawings.
    """

    group = "ppo."
    part_names: ClassVar[tuple[str, ...]] = ("start",)
    agent_names = ("imitate",)

    start: Any = None
    imitate: Any = None
    imitate_share: Share = 0.1
    player_counts: tuple[Annotated[int, Interval(ge=2)], ...] | None = None
    prioritised: bool = True
    copies: Annotated[int, Interval(ge=0, le=100)] = 0

    def __post_init__(self) -> None:
        if self.player_counts is not None:
            object.__setattr__(self, "player_counts", listed(self.player_counts))
        super().__post_init__()


@dataclass(frozen=True)
class TrainingConfig(Settings):
    """What a policy is made of, and what it learns against.

    Args:
        steps: A policy's decisions, rounded up to whole batches; or the batches of eyes or a hand.
        opponents: Agents, self, and past for its earlier versions. One that is listed twice is met twice as often.
        algorithm: ppo, word_ppo, dqn, one of the task's such as lookahead, or a part of your own.
        features: raw, pixels, one of the task's such as tactical or informed, or a part of your own.
        network: mlp, gru, cnn, one of the task's such as shared, or a part of your own.
        scale_inputs: Whether features far larger than 1, such as word numbers, are standardised for your network.
        reward: win, which is the task's own; at the board also progress, which adds the change in the seat's lead; or
            module:function. Results are always in the task's own.
        learns_on: The split that a policy learns on: play_train, or with eyes=none also eyes_train, which is larger.
        device: Where networks train: auto, cpu, cuda, cuda:N or mps. auto takes a CUDA card if torch can use one.
        precision: auto takes bfloat16 where the hardware has it and the network gains by it, and else float32.
        checkpoint_seconds: The time between two checkpoints.
        callbacks: Parts that are called with each logged row. If one returns true, the training ends there.
        snapshots: How many times the policy is kept, at even intervals up to the end.
        grouped: The values of keys such as `ppo.clip`. Any that is left out has its class's default.
    """

    steps: Count = 1_500_000
    seed: Seed = 0
    opponents: tuple[Any, ...] = ()
    algorithm: Any = "ppo"
    features: Any = "raw"
    network: Any = "mlp"
    scale_inputs: bool = True
    reward: Any = WIN
    learns_on: Literal["play_train", "eyes_train"] = "play_train"
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: Amount = 15
    callbacks: tuple[Any, ...] = ()
    snapshots: Annotated[int, Interval(ge=0, le=1000)] = 0
    grouped: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("opponents", "callbacks"):
            object.__setattr__(self, name, listed(getattr(self, name)))
        super().__post_init__()

    def read(self, kind: type[Group]) -> Group:
        """The record of a class of settings."""
        return kind(**{name: self.grouped[key] for key, name in keys_in(kind).items() if key in self.grouped})


def keys_in(kind: Any) -> dict[str, str]:
    """The name of the field for each key of a class of settings, or of its record."""
    return {kind.group + one.name: one.name for one in fields(kind)}
