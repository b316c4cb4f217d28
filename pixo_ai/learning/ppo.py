"""Masked PPO (Schulman et al., 2017), with generalised advantage estimation (Schulman et al., 2016).

A step is one decision of one seat, and runs to that seat's next decision, so a seat is credited with whatever arrives
while the others play. The table as a seat leaves it is a step too, for the critic alone: it parts what an action did
from the luck of the turns that follow. With a lookahead, the clipped objective sums over the actions that were tried,
not just the one that was played. Each batch holds whole games.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from pixo_ai.agents.learned.policy import Policy
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.rollout import Rollout
from pixo_ai.nn.devices import CPU, autocast
from pixo_ai.nn.muon import Muon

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
    length: np.ndarray, size: int, whole_games: bool, rng: np.random.Generator | None = None
) -> Iterator[tuple[np.ndarray, list[int] | None]]:
    """Every step once, shuffled if there is an `rng`."""
    order, total = rng.permutation if rng else np.arange, int(length.sum())
    if not whole_games:
        # All of one size, since the CPU's kernels are generated anew for each; the last is filled up from the first.
        size = min(size, total)
        yield from ((steps, None) for steps in np.resize(order(total), (-(-total // size), size)))
        return
    starts = length.cumsum() - length
    for episodes in np.array_split(order(len(length)), min(-(-total // size), len(length))):
        steps = np.concatenate([starts[episode] + np.arange(length[episode]) for episode in episodes])
        yield steps, length[episodes].tolist()


def optimisers_for(network: torch.nn.Module, plan: Plan, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    """Muon for the wide matrices, and Adam for the rest."""
    is_wide = {weight: weight.ndim == 2 and min(weight.shape) >= min(16, plan.width) for weight in network.parameters()}
    wide, rest = ([weight for weight in is_wide if is_wide[weight] == wanted] for wanted in (True, False))
    return [
        Muon(wide, plan.learning_rate, 0.01, precision),
        torch.optim.Adam(rest, plan.learning_rate, (0.9, 0.99), fused=True),
    ]


def descend(optimisers: Sequence[torch.optim.Optimizer], loss: Tensor) -> None:
    loss.backward()
    weights = [weight for optimiser in optimisers for weight in optimiser.param_groups[0]["params"]]
    torch.nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True)
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()


@torch.no_grad()
def values_of(policy: Policy, rollout: Rollout, size: int, precision: torch.dtype) -> np.ndarray:
    values = np.zeros(len(rollout.action), np.float32)
    for steps, lengths in minibatches(rollout.length, size, policy.network.recurrent):
        features, secrets = torch.from_numpy(rollout.features[steps]), torch.from_numpy(rollout.secrets[steps])
        with autocast(CPU, precision):
            values[steps] = policy.network(features.to(precision), None, secrets, lengths)[1].numpy()
    return values


def gains_and_targets(rollout: Rollout, values: np.ndarray, plan: Plan) -> tuple[np.ndarray, np.ndarray]:
    """Each action's weight in the objective, `[steps, actions]`, and the critic's targets."""
    rewards, counts = rewards_of(rollout, plan), rollout.is_decision
    # The policy trusts the critic more than the critic trusts itself: most of what follows an action is luck.
    delta, advantage, error = (
        gae(rewards, values, rollout.length, rollout.final_value, plan.gamma, weight)
        for weight in (0, plan.gae_lambda, plan.value_lambda)
    )
    # A lookahead replaces the first term of the advantage by its expectation over the actions.
    sampled = advantage if rollout.lookahead is None else advantage - delta
    gains = np.zeros(rollout.mask.shape, np.float32) if rollout.lookahead is None else rollout.lookahead.copy()
    gains[counts, rollout.action[counts]] += sampled[counts] - sampled[counts].mean()
    return gains / (advantage[counts].std() + 1e-8), values + error


def update(
    policy: Policy,
    optimisers: Sequence[torch.optim.Optimizer],
    rollout: Rollout,
    plan: Plan,
    entropy_weight: float,
    imitating: bool,
    precision: torch.dtype,
    rng: np.random.Generator,
) -> dict[str, float]:
    gains, targets = gains_and_targets(rollout, values_of(policy, rollout, plan.minibatch, precision), plan)
    counts = rollout.is_decision
    columns = rollout.features, rollout.mask, rollout.secrets, rollout.action, rollout.log_probabilities, gains, targets
    size, history = min(IMITATION_MINIBATCH, plan.minibatch) if imitating else plan.minibatch, []
    for _ in range(plan.epochs):
        for steps, lengths in minibatches(rollout.length, size, policy.network.recurrent, rng):
            features, mask, secrets, action, old, gain, target = (torch.from_numpy(column[steps]) for column in columns)
            with autocast(CPU, precision):
                log_probabilities, value = policy.network(features.to(precision), mask, secrets, lengths)
            # An afterstate has one action, so it adds nothing to the sums over decisions.
            decisions = max(int(counts[steps].sum()), 1)
            chosen = log_probabilities.gather(1, action[:, None])[:, 0]
            ratio = (log_probabilities - old).clamp(max=30).exp()
            surrogate = torch.min(ratio * gain, ratio.clamp(1 - plan.clip, 1 + plan.clip) * gain)
            policy_loss = -(chosen if imitating else surrogate).sum() / decisions
            value_loss = (value - target).square().mean()
            entropy = -(log_probabilities.clamp(min=-30).exp() * mask * log_probabilities).sum() / decisions
            descend(optimisers, policy_loss + plan.value_weight * value_loss - entropy_weight * entropy)
            kl = (old.clamp(min=-30).exp() * mask * (old - log_probabilities)).sum() / decisions * (not imitating)
            history.append(torch.stack([policy_loss, value_loss, entropy, kl]).detach())
    return dict(zip(("policy_loss", "value_loss", "entropy", "kl"), torch.stack(history).mean(0).tolist(), strict=True))


def update_sight(
    policy: Policy, optimisers: Sequence[torch.optim.Optimizer], rollout: Rollout, rng: np.random.Generator
) -> dict[str, float]:
    """A pixel policy's word loss: plain supervision, with the true words of sheets that it saw."""
    sheets, doors, words = map(torch.from_numpy, rollout.glimpses)
    if policy.sight is None or not len(words):
        return {}
    losses = []
    for chosen in torch.from_numpy(rng.permutation(len(words))).split(WORD_MINIBATCH):
        loss = cross_entropy(policy.sight(sheets[chosen], doors[chosen]), words[chosen])
        descend(optimisers, loss)
        losses.append(loss.item())
    return {"word_loss": float(np.mean(losses))}
