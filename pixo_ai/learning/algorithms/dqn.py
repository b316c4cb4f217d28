"""Double DQN (van Hasselt et al., 2016), with illegal actions masked, and a dueling head (Wang et al., 2016).

With a memory it replays sequences of `rollout` steps, from the state that was stored (Kapturowski et al., 2019).
"""

import copy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss

from pixo_ai.core.settings import Amount, Settings, Share
from pixo_ai.learning.algorithms.base import Algorithm
from pixo_ai.learning.config import Games, Steps, Width
from pixo_ai.learning.experience import Experience
from pixo_ai.learning.networks import one_step, unroll

MAX_GRADIENT_NORM = 10.0
MARGIN = 0.05  # by which a teacher's action is to lead the others
STORED = ("features", "masks", "actions", "rewards", "next_features", "next_masks", "terminated")
STORED_FOR_MEMORY = ("states", "next_states", "truncated")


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

    def action_values(self, logits: Tensor, values: Tensor, masks: Tensor) -> Tensor:
        if not self.config.dueling:
            return logits
        legal_mean = (logits * masks).sum(1, keepdim=True) / masks.sum(1, keepdim=True).clamp(min=1)
        return values[:, None] + logits - legal_mean

    def remember(self, batch: Experience) -> None:
        """Write over the oldest transitions. With a memory, the steps of each sequence lie side by side."""
        length = self.sequence_length(batch)
        capacity = max(self.config.capacity // length, 1) * length
        for name in STORED if batch.states is None else STORED + STORED_FOR_MEMORY:
            tensor = getattr(batch, name)
            newest = (tensor if length == 1 else tensor.transpose(0, 1)).flatten(0, 1)[-capacity:]
            if name not in self.replay_buffer:
                self.replay_buffer[name] = newest.new_zeros(capacity, *newest.shape[1:])
            places = self.transitions + torch.arange(len(newest), device=newest.device)
            self.replay_buffer[name][places % capacity] = newest
        self.transitions += len(newest)

    @staticmethod
    def sequence_length(batch: Experience) -> int:
        return 1 if batch.states is None else len(batch.states)

    def sample(self, length: int) -> dict[str, Tensor]:
        """Random sequences: the first step of each, then the second, and so on."""
        actions = self.replay_buffer["actions"]
        held = min(self.transitions, len(actions)) // length
        sequences = torch.randint(held, (max(self.config.minibatch // length, 1),), device=actions.device)
        rows = (length * sequences + torch.arange(length, device=actions.device)[:, None]).flatten()
        return {name: column.index_select(0, rows) for name, column in self.replay_buffer.items()}

    def outputs(self, sample: dict[str, Tensor], length: int) -> tuple[Tensor, Tensor]:
        if "states" not in sample:
            return one_step(self.network, sample["features"])[:2]
        columns = (sample["features"], sample["states"], sample["terminated"] | sample["truncated"])
        return unroll(self.network, *(column.unflatten(0, (length, -1)) for column in columns))

    @torch.no_grad()
    def targets(self, sample: dict[str, Tensor]) -> Tensor:
        """The online network picks the next action, and the target network values it."""
        features, masks, states = sample["next_features"], sample["next_masks"], sample.get("next_states")
        next_actions = best_legal(one_step(self.network, features, states)[0], masks)
        logits, values, _ = one_step(self.target_network, features, states)
        next_values = self.action_values(logits, values, masks).gather(1, next_actions[:, None])[:, 0]
        return sample["rewards"] + self.config.gamma * next_values * ~sample["terminated"]

    def imitate(self, batch: Experience, progress: float) -> dict[str, float]:
        """As DQfD (Hester et al., 2018): it learns the values of the teacher's actions, and to put those first."""
        return self.update(batch, progress, MARGIN)

    def update(self, batch: Experience, progress: float, margin: float = 0.0) -> dict[str, float]:
        config = self.config
        history = []
        self.optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - progress)
        self.remember(batch)
        length = self.sequence_length(batch)
        self.network.train()  # it takes no ratio of probabilities, so dropout does no harm

        for _ in range(max(round(config.replays * batch.actions.numel() / config.minibatch), 1)):
            sample = self.sample(length)
            action_values = self.action_values(*self.outputs(sample, length), sample["masks"])
            chosen = action_values.gather(1, sample["actions"][:, None])[:, 0]
            loss = smooth_l1_loss(chosen, self.targets(sample))
            if margin:
                rivals = (action_values + margin).scatter(1, sample["actions"][:, None], chosen[:, None])
                loss = loss + (rivals.masked_fill(~sample["masks"], -torch.inf).amax(1) - chosen).mean()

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
