"""Double DQN (van Hasselt et al., 2016), with illegal actions masked, and a dueling head (Wang et al., 2016)."""

import copy

import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss

from pixo_ai.learning.algorithms.base import Algorithm, Experience
from pixo_ai.learning.config import DQNConfig

MAX_GRADIENT_NORM = 10.0
STORED = ("features", "masks", "actions", "rewards", "next_features", "next_masks", "terminated")


def best_legal(scores: Tensor, masks: Tensor) -> Tensor:
    return scores.masked_fill(~masks, -torch.inf).argmax(1)


class DQN(Algorithm):
    title = "Double DQN"
    settings_class = DQNConfig

    def __init__(self, network: nn.Module, config: DQNConfig) -> None:
        super().__init__(network)
        self.config = config
        self.games = config.games
        self.rollout = config.rollout
        self.target_network = copy.deepcopy(network).requires_grad_(False)
        self.optimiser = torch.optim.Adam(network.parameters(), config.learning_rate, fused=True)
        self.replay_buffer: dict[str, Tensor] = {}
        self.transitions = 0  # all that the buffer has ever been given

    def explore(self, logits: Tensor, masks: Tensor, progress: float) -> Tensor:
        """Epsilon-greedy."""
        epsilon = self.config.epsilon + progress * (self.config.final_epsilon - self.config.epsilon)
        is_random = torch.rand(len(logits), 1, device=logits.device) < epsilon
        return best_legal(torch.where(is_random, torch.rand_like(logits), logits), masks)

    def action_values(self, network: nn.Module, features: Tensor, masks: Tensor) -> Tensor:
        logits, values = network(features)
        if not self.config.dueling:
            return logits
        legal_mean = (logits * masks).sum(1, keepdim=True) / masks.sum(1, keepdim=True).clamp(min=1)
        return values.reshape(-1, 1) + logits - legal_mean

    def remember(self, batch: Experience) -> None:
        """Write over the oldest transitions."""
        capacity = self.config.capacity
        for name in STORED:
            newest = getattr(batch, name)[-capacity:]
            if name not in self.replay_buffer:
                self.replay_buffer[name] = newest.new_zeros(capacity, *newest.shape[1:])
            places = self.transitions + torch.arange(len(newest), device=newest.device)
            self.replay_buffer[name][places % capacity] = newest
        self.transitions += len(newest)

    @torch.no_grad()
    def targets(self, sample: dict[str, Tensor]) -> Tensor:
        """The online network picks the next action, and the target network values it."""
        features, masks = sample["next_features"], sample["next_masks"]
        next_actions = best_legal(self.network(features)[0], masks)
        next_values = self.action_values(self.target_network, features, masks).gather(1, next_actions[:, None])[:, 0]
        return sample["rewards"] + self.config.gamma * next_values * ~sample["terminated"]

    def update(self, batch: Experience, progress: float) -> dict[str, float]:
        config = self.config
        history = []
        self.optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - progress)
        self.remember(batch.flat())
        self.network.train()  # it takes no ratio of probabilities, so dropout does no harm

        for _ in range(max(round(config.replays * batch.actions.numel() / config.minibatch), 1)):
            rows = torch.randint(
                min(self.transitions, config.capacity), (config.minibatch,), device=batch.actions.device
            )
            sample = {name: column.index_select(0, rows) for name, column in self.replay_buffer.items()}
            action_values = self.action_values(self.network, sample["features"], sample["masks"])
            chosen = action_values.gather(1, sample["actions"][:, None])[:, 0]
            loss = smooth_l1_loss(chosen, self.targets(sample))

            self.optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
            self.optimiser.step()

            with torch.no_grad():
                for target, online in zip(self.target_network.parameters(), self.network.parameters(), strict=True):
                    target.lerp_(online, config.tau)
                for kept, current in zip(self.target_network.buffers(), self.network.buffers(), strict=True):
                    kept.copy_(current)
            history.append(torch.stack([loss, chosen.mean()]).detach())

        return dict(zip(("td_loss", "action_value"), torch.stack(history).mean(0).tolist(), strict=True))
