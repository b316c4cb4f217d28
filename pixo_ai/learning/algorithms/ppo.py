"""Proximal policy optimisation (Schulman et al., 2017), with illegal actions masked (Huang and Ontañón, 2022)."""

import torch
from torch import Tensor, nn

from pixo_ai.learning.algorithms.base import Algorithm, Experience
from pixo_ai.learning.config import PPOConfig
from pixo_ai.learning.networks import masked_log_softmax

MAX_GRADIENT_NORM = 0.5
FIGURES = ("policy_loss", "value_loss", "entropy", "approximate_kl", "clip_fraction")


def explained_variance(values: Tensor, returns: Tensor) -> float:
    """1 for a critic that is always right, and 0 for one that is no better than the mean."""
    variance = returns.var(correction=0)
    return float(1 - (returns - values).var(correction=0) / variance) if variance else 0.0


class PPO(Algorithm):
    title = "Plain PPO"
    settings_class = PPOConfig

    def __init__(self, network: nn.Module, config: PPOConfig) -> None:
        super().__init__(network)
        self.config = config
        self.games = config.games
        self.rollout = config.rollout
        self.optimiser = torch.optim.Adam(network.parameters(), config.learning_rate, eps=1e-5, fused=True)

    @torch.no_grad()
    def advantages(self, batch: Experience) -> Tensor:
        """Generalised advantage estimation (Schulman et al., 2016)."""
        gamma, gae_lambda = self.config.gamma, self.config.gae_lambda
        # The next step's value is known already, except where a game or the batch was cut off.
        next_values = batch.values.roll(-1, 0)
        is_cut_off = batch.truncated.clone()
        is_cut_off[-1] = True
        next_values[is_cut_off] = self.network(batch.next_features[is_cut_off])[1].flatten()
        deltas = batch.rewards + gamma * next_values * ~batch.terminated - batch.values
        goes_on = ~(batch.terminated | batch.truncated)
        advantages = deltas.clone()
        for step in reversed(range(len(deltas) - 1)):
            advantages[step] += gamma * gae_lambda * goes_on[step] * advantages[step + 1]
        return advantages

    def update(self, batch: Experience, progress: float) -> dict[str, float]:
        config = self.config
        history = []
        self.optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - progress)
        entropy_weight = config.entropy + progress * (config.final_entropy - config.entropy)

        advantages = self.advantages(batch).flatten()
        batch = batch.flat()
        returns = advantages + batch.values
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        for _ in range(config.epochs):
            for rows in torch.randperm(len(returns), device=returns.device).split(config.minibatch):
                logits, values = self.network(batch.features.index_select(0, rows))
                log_probabilities = masked_log_softmax(logits, batch.masks[rows])
                chosen = log_probabilities.gather(1, batch.actions[rows, None])[:, 0]
                log_ratio = chosen - batch.log_probabilities[rows]
                ratio = log_ratio.exp()
                clipped = ratio.clamp(1 - config.clip, 1 + config.clip)

                policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
                value_loss = (values.flatten() - returns[rows]).square().mean()
                entropy = -(log_probabilities.softmax(1) * log_probabilities).sum(1).mean()
                loss = policy_loss + config.value_weight * value_loss - entropy_weight * entropy

                self.optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
                self.optimiser.step()

                approximate_kl = (ratio - 1 - log_ratio).mean()
                clip_fraction = (clipped != ratio).float().mean()
                history.append(torch.stack([policy_loss, value_loss, entropy, approximate_kl, clip_fraction]).detach())

        figures = dict(zip(FIGURES, torch.stack(history).mean(0).tolist(), strict=True))
        return figures | {"explained_variance": explained_variance(batch.values, returns)}
