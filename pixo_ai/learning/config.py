"""The settings of a policy's training. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from annotated_types import Interval

from pixo_ai.core.settings import Amount, Count, Seed, Settings, Share
from pixo_ai.harness.rewards import WIN

SELF, PAST = "self", "past"
MAX_GAMES, MAX_BATCH = 2**16, 2**21
Width = Annotated[int, Interval(ge=2, le=4096)]
Games = Annotated[int, Interval(ge=1, le=MAX_GAMES)]
Steps = Annotated[int, Interval(ge=1, le=MAX_BATCH)]


def listed(value: Any) -> tuple[Any, ...]:
    """Where a list is due, one value stands for a list of it."""
    return tuple(value) if isinstance(value, list | tuple) else (value,)


@dataclass(frozen=True)
class PPOConfig(Settings):
    """The settings of `algorithm=ppo`.

    Args:
        start: A policy to start from, at its own width: pretrained, or a run folder. Every algorithm takes it.
        width: Of a built-in network.
        games: Those that are played side by side; for the lookahead, the seats' whole games in a batch.
        rollout: The steps of each game in a batch, for algorithm=ppo.
        epochs: Passes over each batch.
        minibatch: Steps in one update.
        learning_rate: It falls to 0.
        gamma: The discount.
        gae_lambda: For the advantages.
        clip: How far the ratio of probabilities may leave 1.
        entropy: The weight of the entropy bonus at the start.
        final_entropy: The weight that it moves to, evenly.
        value_weight: Of the critic's loss.
        copies: Distorted copies of each training drawing, against memorising. It needs the drawings.
    """

    group = "ppo."
    part_names: ClassVar[tuple[str, ...]] = ("start",)

    start: Any = None
    width: Width = 64
    games: Games = 1024
    rollout: Steps = 32
    epochs: Annotated[int, Interval(ge=1, le=1000)] = 1
    minibatch: Annotated[int, Interval(ge=2, le=MAX_BATCH)] = 2048
    learning_rate: Amount = 4e-3
    gamma: Share = 1.0
    gae_lambda: Share = 0.0
    clip: Amount = 0.2
    entropy: Amount = 0.01
    final_entropy: Amount = 0.002
    value_weight: Amount = 30.0
    copies: Annotated[int, Interval(ge=0, le=100)] = 0


@dataclass(frozen=True)
class DQNConfig(Settings):
    """The settings of `algorithm=dqn`.

    Args:
        width: Of a built-in network.
        games: Those that are played side by side.
        rollout: The steps of each game between two rounds of updates.
        capacity: The transitions that the replay buffer holds.
        replays: How often a transition is learned from, on average.
        minibatch: Transitions in one update.
        learning_rate: It falls to 0.
        gamma: The discount.
        tau: How far the target network moves toward the online one at each update.
        epsilon: The chance of a random legal action at the start.
        final_epsilon: The chance that it moves to, evenly.
        dueling: Whether an action's value is the network's value plus its centred logit, and not the logit alone.
    """

    group = "dqn."

    width: Width = 128
    games: Games = 512
    rollout: Steps = 8
    capacity: Steps = 32_768
    replays: Amount = 2.0
    minibatch: Steps = 1024
    learning_rate: Amount = 2e-3
    gamma: Share = 0.7
    tau: Share = 0.05
    epsilon: Share = 0.3
    final_epsilon: Share = 0.05
    dueling: bool = True


@dataclass(frozen=True)
class TrainingConfig(Settings):
    """What a policy is made of, and what it learns against.

    Args:
        steps: A policy's decisions, rounded up to whole batches; or the batches of eyes or a hand.
        opponents: Agents; for the lookahead also self and past, and with several the harder come more often.
        algorithm: ppo, dqn, one of the task's such as lookahead, or a part of your own.
        features: raw, one of the task's such as tactical or informed, or a part of your own.
        network: mlp, one of the task's such as shared, or a part of your own.
        scale_inputs: Whether features far larger than 1, such as word numbers, are standardised for your network.
        reward: win, which is the task's own; at the board also progress, which adds the change in the seat's lead; or
            module:function. Results are always in the task's own.
        device: Where networks train: auto, cpu, cuda, cuda:N or mps. auto takes a CUDA card if torch can use one.
        precision: auto takes bfloat16 where the hardware and the algorithm have it, and else float32.
        checkpoint_seconds: The time between two checkpoints.
        callbacks: Parts that are called with each logged row. If one returns true, the training ends there.
        snapshots: How many times the policy is kept, at even intervals up to the end.
    """

    steps: Count = 1_500_000
    seed: Seed = 0
    opponents: tuple[Any, ...] = ()
    algorithm: Any = "ppo"
    features: Any = "raw"
    network: Any = "mlp"
    scale_inputs: bool = True
    reward: Any = WIN
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: Amount = 15
    callbacks: tuple[Any, ...] = ()
    snapshots: Annotated[int, Interval(ge=0, le=1000)] = 0
    ppo: PPOConfig = field(default_factory=PPOConfig)
    dqn: DQNConfig = field(default_factory=DQNConfig)

    def __post_init__(self) -> None:
        for name in ("opponents", "callbacks"):
            object.__setattr__(self, name, listed(getattr(self, name)))
        super().__post_init__()


SETTINGS_GROUPS: dict[str, type] = {"ppo": PPOConfig, "dqn": DQNConfig}
