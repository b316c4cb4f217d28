"""Our PPO beside TorchRL's, and the shared network's compiled passes beside torch's."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import ActorValueOperator, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from pixo_ai.harness.evaluator import torch_threads
from pixo_ai.harness.timing import DECISIONS, Figure, Work, figure, rates
from pixo_ai.learning.algorithms.ppo import MAX_GRADIENT_NORM, PPOConfig
from pixo_ai.learning.config import TrainingConfig, keys_in
from pixo_ai.learning.training import Training, training_of
from pixo_ai.nn.devices import CPU, autocast, pick_precision
from pixo_ai.tasks.board.agents.learned.network import SharedLayers
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoVectorEnv
from pixo_ai.tasks.board.task import Board

SETTINGS = PPOConfig(width=128, games=1024, rollout=16, epochs=2, gamma=0.97, gae_lambda=0.5, overlap=True)
MINIBATCH = 4096  # of the default recipe


class BatchedEnv(EnvBase):
    """Our vector environment as one batched environment of TorchRL's, which is the fastest way to give it to that."""

    def __init__(self, games: int) -> None:
        super().__init__(batch_size=torch.Size([games]))
        self.games = PixoVectorEnv(games, opponents="greedy", reward="progress", autoreset_mode="disabled")
        size = self.games.episodes.spaces.size
        actions = self.games.episodes.actions
        self.observation_spec = Composite(
            observation=Unbounded((games, size)), mask=Binary(shape=(games, actions), dtype=torch.bool), shape=(games,)
        )
        self.action_spec = Categorical(actions, (games,))
        self.reward_spec = Unbounded((games, 1))
        flag = Binary(shape=(games, 1), dtype=torch.bool)
        self.done_spec = Composite(done=flag, terminated=flag.clone(), shape=(games,))

    def shown(self, observations: np.ndarray, info: dict[str, Any], **others: np.ndarray) -> TensorDict:
        arrays = {"observation": observations, "mask": info["action_mask"].view(np.bool_), **others}
        return TensorDict({name: torch.from_numpy(array) for name, array in arrays.items()}, self.batch_size)

    def _reset(self, tensordict: Any, **options: Any) -> TensorDict:
        if tensordict is None or "_reset" not in tensordict:
            return self.shown(*self.games.reset(seed=0))
        return self.shown(*self.games.reset(options={"reset_mask": tensordict["_reset"].numpy()[:, 0]}))

    def _step(self, tensordict: Any) -> TensorDict:
        observations, rewards, terminated, truncated, info = self.games.step(tensordict["action"].numpy())
        done = terminated | truncated
        return self.shown(
            observations, info, reward=rewards[:, None], terminated=terminated[:, None], done=done[:, None]
        )

    def _set_seed(self, seed: int | None) -> None:
        """Its games are seeded at their first reset."""


def torchrl_work(network: Any) -> Work:
    """One batch, as TorchRL's PPO tutorial plays and learns it. The hidden layers run once for actor and critic."""
    body = TensorDictModule(network.hidden, ["observation"], ["hidden"])
    actor = ProbabilisticActor(
        TensorDictModule(network.actor, ["hidden"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    both = ActorValueOperator(body, actor, ValueOperator(network.critic, ["hidden"]))
    loss = ClipPPOLoss(both.get_policy_operator(), both.get_value_head(), normalize_advantage=True, functional=False)
    advantages = GAE(gamma=SETTINGS.gamma, lmbda=SETTINGS.gae_lambda, value_network=None)
    critic = both.get_value_operator()
    optimiser = torch.optim.Adam(network.parameters(), SETTINGS.learning_rate, fused=True)
    frames = SETTINGS.games * SETTINGS.rollout
    batches = iter(
        Collector(
            BatchedEnv(SETTINGS.games),
            both.get_policy_operator(),
            frames_per_batch=frames,
            auto_register_policy_transforms=False,
        )
    )

    def work() -> int:
        batch = next(batches)
        with torch.no_grad():
            both.get_value_head()(batch)
            critic(batch["next"])
            advantages(batch)
        steps = batch.select("observation", "mask", "action", "action_log_prob", "advantage", "value_target").flatten()
        for _ in range(SETTINGS.epochs):
            for rows in torch.randperm(frames).split(SETTINGS.minibatch):
                minibatch = steps[rows]
                losses = loss(minibatch)
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
                optimiser.step()
        return frames

    return work


def training_with(**parts: Any) -> Training:
    grouped = {key: getattr(SETTINGS, name) for key, name in keys_in(SETTINGS).items()}
    config = TrainingConfig(
        steps=10**12, opponents=("greedy",), reward="progress", device="cpu", grouped=grouped, **parts
    )
    return training_of(config, Board())


def ppo(seconds: float) -> Iterator[Figure]:
    """The same environment, `mlp`, precision, batch, minibatch and epochs on both sides, each with two threads."""
    ours = training_with()
    batches = count()
    with torch_threads(2):
        found = rates(seconds, lambda: ours.learn(next(batches), 0)[0], torchrl_work(training_with().policy.network))
    yield figure("PPO with an MLP, played and learned", DECISIONS, found[0], "TorchRL's PPO", found[1])


def kernels(seconds: float) -> Iterator[Figure]:
    """On one thread, with the features of games in play."""
    training = training_with(features="tactical", network="shared")
    learner = training.learner
    for number in range(2):
        batch = learner.collector.play(learner.order(number, 0, training.policy), 1).batch.flat()
    features = batch.features[:MINIBATCH]
    network: Any = training.policy.network

    def work(forward: Any, precision: torch.dtype, learns: bool) -> Work:
        def one_pass() -> int:
            with torch.set_grad_enabled(learns), autocast(CPU, precision):
                logits, values = forward(network, features.to(precision))
            if learns:
                ((logits * batch.masks[:MINIBATCH]).sum() + values.sum()).backward()
            return len(features)

        return one_pass

    precisions = dict.fromkeys((torch.float32, pick_precision("auto", CPU)))
    for name, learns in (("forward", False), ("forward and backward", True)):
        peers = [work(SharedLayers.forward, precision, learns) for precision in precisions]
        with torch_threads(1):
            ours, *theirs = rates(seconds, work(type(network).forward, torch.float32, learns), *peers)
        for precision, rate in zip(precisions, theirs, strict=True):
            yield figure(f"network=shared, {name}", "rows/s", ours, f"in {precision}", rate)
