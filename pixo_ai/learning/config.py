"""The settings of a policy's training. Their defaults and their descriptions here are those of `pixo train`."""

from dataclasses import dataclass, field
from typing import Any

from pixo_ai.core.errors import PixoError, check_choice, check_flag, check_integer, check_number
from pixo_ai.tasks.board.envs.rewards import REWARDS
from pixo_ai.tasks.board.game.rules import SEATS

SELF, PAST = "self", "past"
MAX_GAMES, MAX_BATCH = 2**16, 2**21


def _tupled(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _as_tuple(config: object, name: str) -> None:
    value = getattr(config, name)
    if value is not None:
        object.__setattr__(config, name, _tupled(value))


def _check(
    config: object, group: str, integers: dict[str, tuple[int, int]], shares: tuple[str, ...], amounts: tuple[str, ...]
) -> None:
    for name, (low, high) in integers.items():
        check_integer(f"{group}.{name}", getattr(config, name), low, high)
    for name in shares:
        check_number(f"{group}.{name}", getattr(config, name), 0, 1)
    for name in amounts:
        check_number(f"{group}.{name}", getattr(config, name), 0)


@dataclass(frozen=True)
class PPOConfig:
    """The settings of `algorithm=ppo`, and of `algorithm=lookahead`, which alone reads those from `imitate` on.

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
        entropy: The weight of the entropy bonus. It moves evenly to final_entropy.
        value_weight: Of the critic's loss.
        imitate: An agent to imitate first.
        imitate_share: Of the steps.
        seats: Those that it learns from against fixed agents; by default one, drawn for each game.
        player_counts: A list to take in turn, for a policy that plays at any table.
        table_eyes: Lists of eyes to take in turn, each dealt round a table's seats, as in [[sharp],[sharp,weak]].
        widen: Whether a shared network from start grows to width, and to features=informed if they are asked for.
        overlap: Whether the next batch is played during an update, by the weights from before it.
        recurrent: Whether the shared network keeps a memory for each box.
        sight: Eyes whose network it starts from, to read the sheets itself.
        copies: Distorted copies of each training drawing, against memorising. It needs the drawings.
        horizon: The turns after which a training game is cut off, and its value bootstrapped.
        privileged_critic: Whether the critic knows if each box's next guesses are right.
        afterstates: Whether the critic also judges the table as a seat leaves it.
        lookahead: Whether it also judges each action that might have been played. It needs afterstates, or rounds.
        rounds: Of the table, for which the lookahead plays on from each action before the critic judges it.
        sure_trial: The chance from which the lookahead always tries an action. It tries others now and then.
        balance: From 0 to 1: how far steps in a race that is all but decided are scaled up, for network=shared.
        value_lambda: For the critic's targets.
        shaping: The weight of a potential: the seat's lead, in laps.
    """

    start: Any = None
    width: int = 64
    games: int = 1024
    rollout: int = 32
    epochs: int = 1
    minibatch: int = 2048
    learning_rate: float = 4e-3
    gamma: float = 1.0
    gae_lambda: float = 0.0
    clip: float = 0.2
    entropy: float = 0.01
    final_entropy: float = 0.002
    value_weight: float = 30.0
    imitate: Any = None
    imitate_share: float = 0.1
    seats: tuple[int, ...] | None = None
    player_counts: tuple[int, ...] | None = None
    table_eyes: tuple[tuple[Any, ...], ...] | None = None
    widen: bool = False
    overlap: bool = False
    recurrent: bool = False
    sight: Any = None
    copies: int = 0
    horizon: int = 300
    privileged_critic: bool = True
    afterstates: bool = True
    lookahead: bool = True
    rounds: int = 0
    sure_trial: float = 0.03
    balance: float = 0.0
    value_lambda: float = 0.1
    shaping: float = 0.0

    def __post_init__(self) -> None:
        integers = {"width": (2, 4096), "games": (1, MAX_GAMES), "rollout": (1, MAX_BATCH), "epochs": (1, 1000)}
        integers |= {"minibatch": (2, MAX_BATCH), "copies": (0, 100), "horizon": (1, 10**9), "rounds": (0, 100)}
        shares = ("imitate_share", "gamma", "gae_lambda", "value_lambda", "sure_trial", "balance")
        amounts = ("learning_rate", "clip", "entropy", "final_entropy", "value_weight", "shaping")
        _check(self, "ppo", integers, shares, amounts)
        for name in ("widen", "overlap", "recurrent", "privileged_critic", "afterstates", "lookahead"):
            check_flag(f"ppo.{name}", getattr(self, name))
        for name in ("seats", "player_counts", "table_eyes"):
            _as_tuple(self, name)
        if self.table_eyes:
            object.__setattr__(self, "table_eyes", tuple(map(_tupled, self.table_eyes)))
        for count in self.player_counts or ():
            check_integer("each of ppo.player_counts", count, 3, SEATS)
        if self.seats == ():
            raise PixoError("ppo.seats cannot be empty. Leave it null, for one seat in each game.")


@dataclass(frozen=True)
class DQNConfig:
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
        epsilon: The chance of a random legal action. It moves evenly to final_epsilon.
        dueling: Whether an action's value is the network's value plus its centred logit, and not the logit alone.
    """

    width: int = 128
    games: int = 512
    rollout: int = 8
    capacity: int = 32_768
    replays: float = 2.0
    minibatch: int = 1024
    learning_rate: float = 2e-3
    gamma: float = 0.7
    tau: float = 0.05
    epsilon: float = 0.3
    final_epsilon: float = 0.05
    dueling: bool = True

    def __post_init__(self) -> None:
        integers = {"width": (2, 4096), "games": (1, MAX_GAMES), "rollout": (1, MAX_BATCH)}
        integers |= {"capacity": (1, MAX_BATCH), "minibatch": (1, MAX_BATCH)}
        _check(self, "dqn", integers, ("gamma", "tau", "epsilon", "final_epsilon"), ("replays", "learning_rate"))
        check_flag("dqn.dueling", self.dueling)


@dataclass(frozen=True)
class TrainingConfig:
    """What a policy is made of, and what it learns against.

    Args:
        steps: A policy's decisions, rounded up to whole batches; or the batches of eyes or a hand.
        opponents: Agents; for the lookahead also self and past, and with several the harder come more often.
        algorithm: lookahead, ppo, dqn, or a part of your own.
        features: tactical, informed (which adds the eyes at the table), raw, or a part of your own.
        network: shared, mlp, or a part of your own.
        scale_inputs: Whether features far larger than 1, such as word numbers, are standardised for your network.
        reward: win, or progress, which adds the change in the seat's lead.
        device: Where networks train: auto, cpu, cuda, cuda:N or mps. auto takes a CUDA card if torch can use one.
        precision: auto takes bfloat16 where the hardware and the algorithm have it, and else float32.
        checkpoint_seconds: The time between two checkpoints.
    """

    steps: int = 1_500_000
    seed: int = 0
    opponents: tuple[Any, ...] = ("greedy",)
    algorithm: Any = "lookahead"
    features: Any = "tactical"
    network: Any = "shared"
    scale_inputs: bool = True
    reward: str = "win"
    device: str = "auto"
    precision: str = "auto"
    checkpoint_seconds: float = 15
    ppo: PPOConfig = field(default_factory=PPOConfig)
    dqn: DQNConfig = field(default_factory=DQNConfig)

    def __post_init__(self) -> None:
        check_integer("steps", self.steps, 1)
        check_integer("seed", self.seed, 0)
        check_number("checkpoint_seconds", self.checkpoint_seconds, 0)
        check_flag("scale_inputs", self.scale_inputs)
        check_choice("reward", self.reward, REWARDS)
        _as_tuple(self, "opponents")
        if not self.opponents:
            raise PixoError("opponents cannot be empty. Try opponents=[greedy], or opponents=[self].")
