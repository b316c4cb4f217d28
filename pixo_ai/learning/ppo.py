"""Masked PPO (Schulman et al., 2017), with generalised advantage estimation (Schulman et al., 2016).

A step is one decision of one seat, and runs to that seat's next decision, so a seat is credited with whatever arrives
while the others play. Each batch holds whole games.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from pixo_ai.agents.policy import Policy
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.rollout import Rollout
from pixo_ai.vision.hardware import autocast

CPU = torch.device("cpu")
MAX_GRADIENT_NORM = 1.0
IMITATION_MINIBATCH, WORD_MINIBATCH = 512, 128


def at_next_step(values: np.ndarray, length: np.ndarray, final: np.ndarray) -> np.ndarray:
    following = np.roll(values, -1)
    following[length.cumsum() - 1] = final
    return following


def gae(
    reward: np.ndarray, value: np.ndarray, length: np.ndarray, final_value: np.ndarray, gamma: float, gae_lambda: float
) -> np.ndarray:
    """Advantages for episodes laid end to end. `final_value` is 0 after a termination, and V(s) after a truncation."""
    advantage = reward + gamma * at_next_step(value, length, final_value) - value
    ends = length.cumsum() - 1
    for back in range(1, length.max()):
        steps = ends[length > back] - back
        advantage[steps] += gamma * gae_lambda * advantage[steps + 1]
    return advantage


def rewards_of(rollout: Rollout, plan: Plan) -> np.ndarray:
    """The game's reward, and potential-based shaping, which leaves the best policy as it is (Ng et al., 1999)."""
    following = at_next_step(rollout.potential, rollout.length, rollout.final_potential)
    reward = plan.shaping * (plan.gamma * following - rollout.potential)
    reward[rollout.length.cumsum() - 1] += rollout.reward
    return reward


def minibatches(
    length: np.ndarray, size: int, whole_games: bool, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[int] | None]]:
    count = max(round(length.sum() / size), 1)
    if not whole_games:
        yield from ((steps, None) for steps in np.array_split(rng.permutation(length.sum()), count))
        return
    starts = length.cumsum() - length
    for episodes in np.array_split(rng.permutation(len(length)), min(count, len(length))):
        steps = np.concatenate([starts[episode] + np.arange(length[episode]) for episode in episodes])
        yield steps, length[episodes].tolist()


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], MAX_GRADIENT_NORM, foreach=True)
    optimiser.step()


def update(
    policy: Policy,
    optimiser: torch.optim.Optimizer,
    rollout: Rollout,
    plan: Plan,
    entropy_weight: float,
    imitating: bool,
    precision: torch.dtype,
    rng: np.random.Generator,
) -> dict[str, float]:
    advantage = gae(
        rewards_of(rollout, plan), rollout.value, rollout.length, rollout.final_value, plan.gamma, plan.gae_lambda
    )
    returns = advantage + rollout.value
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    columns = (
        rollout.features,
        rollout.mask,
        rollout.secrets,
        rollout.action,
        rollout.log_probability,
        advantage,
        returns,
    )
    size, history = min(IMITATION_MINIBATCH, plan.minibatch) if imitating else plan.minibatch, []
    for _ in range(plan.epochs):
        for steps, lengths in minibatches(rollout.length, size, policy.network.recurrent, rng):
            features, mask, secrets, action, old, gain, target = (torch.from_numpy(column[steps]) for column in columns)
            with autocast(CPU, precision):
                log_probabilities, value = policy.network(features.to(precision), mask, secrets, lengths)
            chosen = log_probabilities.gather(1, action[:, None])[:, 0]
            ratio = (chosen - old).exp()
            if imitating:
                policy_loss = -chosen.mean()
            else:
                policy_loss = -torch.min(ratio * gain, ratio.clamp(1 - plan.clip, 1 + plan.clip) * gain).mean()
            value_loss = (value - target).square().mean()
            entropy = -(log_probabilities.clamp(min=-30).exp() * mask * log_probabilities).sum(1).mean()
            descend(optimiser, policy_loss + plan.value_weight * value_loss - entropy_weight * entropy)
            kl = (ratio - 1 - (chosen - old)).mean() * (not imitating)
            history.append(torch.stack([policy_loss, value_loss, entropy, kl]).detach())
    return dict(zip(("policy_loss", "value_loss", "entropy", "kl"), torch.stack(history).mean(0).tolist(), strict=True))


def update_sight(
    policy: Policy, optimiser: torch.optim.Optimizer, rollout: Rollout, rng: np.random.Generator
) -> dict[str, float]:
    """A pixel policy's word loss: plain supervision, with the true words of sheets that it saw."""
    sheets, doors, words = map(torch.from_numpy, rollout.glimpses)
    if policy.sight is None or not len(words):
        return {}
    losses = []
    for chosen in torch.from_numpy(rng.permutation(len(words))).split(WORD_MINIBATCH):
        loss = cross_entropy(policy.sight(sheets[chosen], doors[chosen]), words[chosen])
        descend(optimiser, loss)
        losses.append(loss.item())
    return {"word_loss": float(np.mean(losses))}
