"""Our PPO against sb3-contrib's, with the same network, samples for an update, minibatch and epochs."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv

from pixo_ai.harness.timing import Figure, figure
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.tasks.board.agents.learned.features import FEATURES_SIZE, features_of
from pixo_ai.tasks.board.agents.learned.network import SharedNetwork
from pixo_ai.tasks.board.agents.scripted.fitting import fit_deck
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoEnv
from pixo_ai.tasks.board.game.actions import CHOICES
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.table.privileged import PRIVILEGED_FEATURES, privileged_features
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.training import BoardTraining

ENVIRONMENTS = 8  # as in scripts/example_sb3.py


class Features(gymnasium.ObservationWrapper):
    """The input of our network, for the peer."""

    def __init__(self) -> None:
        super().__init__(env := PixoEnv())
        self.games = env.episodes
        self.statistics = fit_deck(env.table.setup.train_decks[0])
        self.action_masks = env.action_masks
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (FEATURES_SIZE + BOXES * PRIVILEGED_FEATURES,))

    def observation(self, observation: np.ndarray) -> np.ndarray:
        privileged = privileged_features(self.games.table, self.games.table.rows, self.games.seat)
        return np.concatenate([features_of(observation[None], self.statistics)[0], privileged.ravel()])


class Body(torch.nn.Module):
    latent_dim_pi, latent_dim_vf = CHOICES, 1

    def __init__(self) -> None:
        super().__init__()
        self.network = SharedNetwork()

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = inputs[:, :FEATURES_SIZE]
        privileged = inputs[:, FEATURES_SIZE:].reshape(-1, BOXES, PRIVILEGED_FEATURES)
        logits, value = self.network.heads(features, True, privileged)
        return logits, value[:, None]

    def forward_critic(self, inputs: torch.Tensor) -> torch.Tensor:
        return self(inputs)[1]


class SameNetwork(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Body()  # type: ignore[assignment]


def timed(work: Any, *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def ppo(seconds: float) -> Iterator[Figure]:
    """Afterstates are off, so that both sides learn from the same number of rows."""
    config = LookaheadConfig(games=min(int(200 * seconds) + 8, 1024), afterstates=False, lookahead=False)
    method = TrainingConfig(
        opponents=("greedy",), algorithm="lookahead", features="tactical", network="shared", ppo=config
    )
    learner: Any = BoardTraining(method, Board()).learner
    rng = np.random.default_rng(0)
    times = []
    samples = len(learner.collect(learner.deal(0, 0)).action)
    steps = max(round(samples / config.minibatch), 1) * config.minibatch // ENVIRONMENTS
    peer = MaskablePPO(
        SameNetwork,
        DummyVecEnv([Features] * ENVIRONMENTS),
        n_steps=steps,
        batch_size=config.minibatch,
        n_epochs=config.epochs,
        seed=0,
        device="cpu",
    )
    _, callback = peer._setup_learn(1)
    for _ in range(3):
        collecting, rollout = timed(learner.collect, learner.deal(0, 0), torch.get_num_threads())
        updating, _ = timed(learner.algorithm.update, rollout, 0.0, False, rng)
        peer_times = (
            timed(peer.collect_rollouts, peer.env, callback, peer.rollout_buffer, steps)[0],
            timed(peer.train)[0],
        )
        times.append(
            [len(rollout.action) / own for own in (collecting, updating)]
            + [steps * ENVIRONMENTS / own for own in peer_times]
        )
    collection, updates, peer_collection, peer_updates = map(statistics.median, zip(*times, strict=True))
    yield figure("PPO, collection", "samples/s", collection, "MaskablePPO", peer_collection)
    yield figure("PPO, updates", "samples/s", updates, "MaskablePPO", peer_updates)
