"""Proximal policy optimisation (Schulman et al., 2017), with illegal actions masked (Huang and Ontañón, 2022)."""

from dataclasses import dataclass
from typing import Annotated, Literal

import torch
from annotated_types import Interval
from torch import Tensor, nn

from pixo_ai.core.settings import Amount, Settings, Share
from pixo_ai.learning.algorithms.base import Algorithm
from pixo_ai.learning.config import MAX_BATCH, Games, Steps, Width
from pixo_ai.learning.experience import Experience
from pixo_ai.learning.networks import masked_log_softmax
from pixo_ai.nn.muon import muon_and_adam

MAX_GRADIENT_NORM = 0.5
FIGURES = ("policy_loss", "value_loss", "entropy", "approximate_kl", "clip_fraction")


@dataclass(frozen=True)
class PPOConfig(Settings):
    """The settings of `algorithm=ppo`.

    Args:
        width: Of a built-in network.
        games: Those that are played side by side; for the lookahead, the seats' whole games in a batch.
        rollout: The steps of each game in a batch.
        epochs: Passes over each batch.
        minibatch: Steps in one update.
        optimiser: adam, or muon, which leaves to Adam only the weights that are no wide matrices.
        learning_rate: It falls to 0.
        gamma: The discount.
        gae_lambda: For the advantages.
        clip: How far the ratio of probabilities may leave 1.
        entropy: The weight of the entropy bonus at the start.
        final_entropy: The weight that it moves to, evenly.
        value_weight: Of the critic's loss.
        overlap: Whether the next batch is played during an update, by the weights from before it.
    """

    group = "ppo."

    width: Width = 64
    games: Games = 1024
    rollout: Steps = 32
    epochs: Annotated[int, Interval(ge=1, le=1000)] = 1
    minibatch: Annotated[int, Interval(ge=2, le=MAX_BATCH)] = 2048
    optimiser: Literal["adam", "muon"] = "adam"
    learning_rate: Amount = 4e-3
    gamma: Share = 1.0
    gae_lambda: Share = 0.0
    clip: Amount = 0.2
    entropy: Amount = 0.01
    final_entropy: Amount = 0.002
    value_weight: Amount = 30.0
    overlap: bool = False


def explained_variance(values: Tensor, returns: Tensor) -> float:
    """1 for a critic that is always right, and 0 for one that is no better than the mean."""
    variance = returns.var(correction=0)
    return float(1 - (returns - values).var(correction=0) / variance) if variance else 0.0


class PPO(Algorithm):
    settings_class = PPOConfig

    def __init__(self, network: nn.Module, config: PPOConfig) -> None:
        super().__init__(network)
        self.config = config
        self.games = config.games
        self.rollout = config.rollout
        self.overlap = config.overlap
        self.title = "PPO with Muon" if config.optimiser == "muon" else "Plain PPO"
        if config.optimiser == "muon":
            self.optimisers = muon_and_adam(network, config.learning_rate, takes_kernels=True)
        else:
            self.optimisers = (torch.optim.Adam(network.parameters(), config.learning_rate, eps=1e-5, fused=True),)

    @torch.no_grad()
    def advantages(self, batch: Experience) -> Tensor:
        """Generalised advantage estimation (Schulman et al., 2016)."""
        gamma, gae_lambda = self.config.gamma, self.config.gae_lambda
        deltas = batch.rewards + gamma * batch.next_values(self.network) - batch.values
        goes_on = ~(batch.terminated | batch.truncated)
        advantages = deltas.clone()
        for step in reversed(range(len(deltas) - 1)):
            advantages[step] += gamma * gae_lambda * goes_on[step] * advantages[step + 1]
        return advantages

    def extra_loss(self, logits: Tensor, steps: Experience, rows: Tensor) -> Tensor | float:
        """For a subclass: what it adds to the loss of a minibatch, whose logits these are."""
        return 0.0

    def update(self, batch: Experience, progress: float) -> dict[str, float]:
        config = self.config
        history = []
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - progress)
        entropy_weight = config.entropy + progress * (config.final_entropy - config.entropy)

        advantages = self.advantages(batch).flatten()
        steps = batch.flat()
        returns = advantages + steps.values
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        for _ in range(config.epochs):
            for rows in batch.minibatches(config.minibatch):
                logits, values = batch.outputs(self.network, rows)
                log_probabilities = masked_log_softmax(logits, steps.masks[rows])
                chosen = log_probabilities.gather(1, steps.actions[rows, None])[:, 0]
                log_ratio = chosen - steps.log_probabilities[rows]
                ratio = log_ratio.exp()
                clipped = ratio.clamp(1 - config.clip, 1 + config.clip)

                policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
                value_loss = (values - returns[rows]).square().mean()
                entropy = -(log_probabilities.softmax(1) * log_probabilities).sum(1).mean()
                loss = policy_loss + config.value_weight * value_loss - entropy_weight * entropy
                loss = loss + self.extra_loss(logits, steps, rows)

                self.network.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
                for optimiser in self.optimisers:
                    optimiser.step()

                approximate_kl = (ratio - 1 - log_ratio).mean()
                clip_fraction = (clipped != ratio).float().mean()
                history.append(torch.stack([policy_loss, value_loss, entropy, approximate_kl, clip_fraction]).detach())

        figures = dict(zip(FIGURES, torch.stack(history).mean(0).tolist(), strict=True))
        return figures | {"explained_variance": explained_variance(steps.values, returns)}
