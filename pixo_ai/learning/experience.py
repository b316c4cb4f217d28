"""Collect batches of experience from any vector environment that has `info["action_mask"]` and same-step autoreset."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import flatdim
from gymnasium.vector import AutoresetMode, VectorEnv

from pixo_ai.core.errors import PixoError
from pixo_ai.learning.algorithms.base import Algorithm, Experience
from pixo_ai.learning.networks import device_of, masked_log_softmax

# A checkpoint cannot hold an environment, so it holds the actions since the last reset, and they are played again.
# Every so many steps all games start anew, which keeps that short.
STEPS_BETWEEN_RESETS = 1024

Perceive = Callable[[Any, dict[str, np.ndarray]], np.ndarray]  # from observations and their info to features


def _stacked(observations: np.ndarray) -> Any:
    if isinstance(observations[0], dict):
        return {key: np.stack([one[key] for one in observations]) for key in observations[0]}
    return np.stack(list(observations))


class EnvCollector:
    def __init__(self, env: VectorEnv, perceive: Perceive, seed: list[int]) -> None:
        if env.metadata.get("autoreset_mode") != AutoresetMode.SAME_STEP:
            raise PixoError("an algorithm needs a vector environment with autoreset_mode='same_step'.")
        self.env = env
        self.perceive = perceive
        self.seed = seed
        self.actions = flatdim(env.single_action_space)
        self.finished_returns: list[float] = []
        self.reset(0)

    def reset(self, number: int) -> None:
        self.resets, self.returns = number, np.zeros(self.env.num_envs)
        self.played: list[np.ndarray] = []
        seed = int(np.random.default_rng([*self.seed, number]).integers(2**52))
        self.observation, self.info = self.env.reset(seed=seed)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.observation, rewards, terminated, truncated, self.info = self.env.step(actions)
        self.played.append(actions)
        self.returns += rewards
        self.finished_returns += self.returns[terminated | truncated].tolist()
        self.returns[terminated | truncated] = 0
        return rewards, terminated, truncated

    def seen(self, observation: Any, info: dict[str, np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
        return torch.from_numpy(self.perceive(observation, info)), torch.from_numpy(info["action_mask"] > 0)

    @torch.no_grad()
    def collect(self, network: torch.nn.Module, algorithm: Algorithm, steps: int, progress: float) -> Experience:
        if len(self.played) >= STEPS_BETWEEN_RESETS:
            self.reset(self.resets + 1)
        (features, masks) = self.seen(self.observation, self.info)
        self.finished_returns = []
        shape = (steps, self.env.num_envs)
        device = device_of(network)
        batch = Experience(
            features=torch.empty(*shape, features.shape[1]),
            masks=torch.empty(*shape, masks.shape[1], dtype=torch.bool),
            actions=torch.empty(shape, dtype=torch.int64),
            log_probabilities=torch.empty(shape),
            values=torch.empty(shape),
            rewards=torch.empty(shape),
            next_features=torch.empty(*shape, features.shape[1]),
            next_masks=torch.empty(*shape, masks.shape[1], dtype=torch.bool),
            terminated=torch.empty(shape, dtype=torch.bool),
            truncated=torch.empty(shape, dtype=torch.bool),
        )
        for step in range(steps):
            logits, values = network(features.to(device))
            if not (here := logits.cpu())[masks].isfinite().all():
                raise FloatingPointError
            actions = torch.as_tensor(algorithm.explore(logits, masks.to(device), progress)).cpu()
            batch.features[step], batch.masks[step], batch.values[step] = features, masks, values.flatten().cpu()
            rewards, terminated, truncated = map(torch.from_numpy, self.step(actions.numpy()))
            batch.actions[step], batch.rewards[step] = actions, rewards
            batch.log_probabilities[step] = masked_log_softmax(here, masks).gather(1, actions[:, None])[:, 0]
            batch.terminated[step], batch.truncated[step] = terminated, truncated
            features, masks = batch.next_features[step], batch.next_masks[step] = self.seen(self.observation, self.info)
            if (ended := terminated | truncated).any():
                info = {key: values[ended.numpy()] for key, values in self.info["final_info"].items()}
                last = self.seen(_stacked(self.info["final_obs"][ended.numpy()]), info)
                batch.next_features[step, ended], batch.next_masks[step, ended] = last
        return batch.to(device)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"resets": np.array([self.resets]), "played": np.array(self.played, np.min_scalar_type(self.actions))}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.reset(int(arrays["resets"][0]))
        for actions in arrays["played"]:
            self.step(actions.astype(np.int64))
