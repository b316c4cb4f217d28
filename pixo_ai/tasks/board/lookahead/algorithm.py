"""`algorithm=lookahead`: masked PPO on whole games, with Muon, a privileged critic, afterstates and a lookahead.

A step is one decision of one seat, and runs to that seat's next decision, so a seat is credited with whatever arrives
while the others play. The table as a seat leaves it is a step too, for the critic alone: it parts what an action did
from the luck of the turns that follow. With a lookahead, the clipped objective sums over the actions that were tried,
not just the one that was played. `ppo.py` has the textbook's algorithm.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import cross_entropy

from pixo_ai.learning.algorithms.base import Algorithm
from pixo_ai.learning.algorithms.ppo import explained_variance
from pixo_ai.learning.networks import device_of, masked_log_softmax
from pixo_ai.nn.devices import autocast
from pixo_ai.nn.muon import muon_and_adam
from pixo_ai.tasks.board.agents.learned.compiled_gradient import compiled_pass
from pixo_ai.tasks.board.agents.learned.compiled_network import CompiledNetwork
from pixo_ai.tasks.board.agents.learned.features import ODDS
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.lookahead.rollout import Rollout

MAX_GRADIENT_NORM = 1.0
IMITATION_MINIBATCH, WORD_MINIBATCH = 512, 128
ENCODER_LEARNING_RATE = 5e-5
LEAST_SLOPE = 0.02
LEAST_LOG = -30  # below this a probability is as good as 0, and its exponential would be a slow subnormal number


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


def rewards_of(rollout: Rollout, config: LookaheadConfig) -> np.ndarray:
    """The game's reward, and potential-based shaping, which leaves the best policy as it is (Ng et al., 1999)."""
    following = at_next_step(rollout.potential, rollout.length, rollout.final_potential)
    reward = config.shaping * (config.gamma * following - rollout.potential)
    if rollout.own_rewards is not None:
        return reward + rollout.own_rewards
    reward[rollout.length.cumsum() - 1] += rollout.reward
    return reward


def step_weights(rollout: Rollout, config: LookaheadConfig) -> np.ndarray:
    """How much each step counts. Where a race is all but decided, advantages and their noise are small alike.

    Such steps teach as much as others, so they are scaled up, by a rough and public reckoning of the chance to win.
    """
    if not config.balance:
        return np.ones(len(rollout.action), np.float32)
    chance = expit(2 * rollout.features[:, ODDS])
    weights = (chance * (1 - chance) + LEAST_SLOPE) ** -np.float32(config.balance)
    return weights / weights.mean()


def advantages_and_returns(
    rollout: Rollout, values: np.ndarray, config: LookaheadConfig
) -> tuple[np.ndarray, np.ndarray]:
    """Each action's weight in the objective, `[steps, actions]`, and the critic's targets."""
    rewards = rewards_of(rollout, config)
    is_decision = rollout.is_decision
    # The policy trusts the critic more than the critic trusts itself: most of what follows an action is luck.
    delta, advantage, error = (
        gae(rewards, values, rollout.length, rollout.final_value, config.gamma, weight)
        for weight in (0, config.gae_lambda, config.value_lambda)
    )
    if rollout.expected_advantages is None:
        sampled = advantage[is_decision]
        advantages = np.zeros(rollout.mask.shape, np.float32)
    else:  # a lookahead replaces the first term of the advantage by its expectation over the actions
        sampled = (advantage - delta)[is_decision]
        advantages = rollout.expected_advantages.copy()
    if len(sampled) > 1:  # one decision alone has no spread to be scaled by
        advantages[is_decision, rollout.action[is_decision]] += sampled - sampled.mean()
        weights = step_weights(rollout, config)
        advantages *= (weights / ((advantage * weights)[is_decision].std() + 1e-8))[:, None]
    return advantages, values + error


def minibatches(
    length: np.ndarray, size: int, whole_games: bool, rng: np.random.Generator | None = None
) -> Iterator[tuple[np.ndarray, list[int] | None]]:
    """Every step once, shuffled if there is an `rng`."""
    order = rng.permutation if rng else np.arange
    total = int(length.sum())
    if not whole_games:
        # All of one size, since the CPU's kernels are generated anew for each; the last is filled up from the first.
        size = min(size, total)
        yield from ((steps, None) for steps in np.resize(order(total), (-(-total // size), size)))
        return
    starts = length.cumsum() - length
    for episodes in np.array_split(order(len(length)), min(-(-total // size), len(length))):
        steps = np.concatenate([starts[episode] + np.arange(length[episode]) for episode in episodes])
        yield steps, length[episodes].tolist()


def gradient_step(optimisers: Sequence[torch.optim.Optimizer], loss: Tensor) -> None:
    loss.backward()
    weights = [weight for optimiser in optimisers for weight in optimiser.param_groups[0]["params"]]
    torch.nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM)
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()


class Minibatch(NamedTuple):
    features: Tensor
    privileged: Tensor
    mask: Tensor
    is_decision: Tensor
    action: Tensor
    old_log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor
    weights: Tensor


# Sums over the steps: the actor's loss, and figures to log. An afterstate has one action, and so adds nothing.
ActorLoss = Callable[[Tensor, Minibatch], dict[str, Tensor]]


def imitation_loss(log_probabilities: Tensor, batch: Minibatch) -> dict[str, Tensor]:
    return {"policy_loss": -log_probabilities.gather(1, batch.action[:, None]).sum(), "kl": batch.returns.new_zeros(())}


class LookaheadPPO(Algorithm):
    """Its `training` builds it around the whole policy, and gives it `Rollout`s in place of `Experience`."""

    settings_class = LookaheadConfig
    training = "pixo_ai.tasks.board.lookahead.training:LookaheadTraining"

    def __init__(self, policy: BoardPolicy, config: LookaheadConfig, precision: torch.dtype) -> None:
        super().__init__(policy.network)
        self.policy = policy
        self.config = config
        self.overlap = config.overlap
        self.precision = precision
        self.device = device_of(policy.network)
        self.optimisers = muon_and_adam(policy.network, config.learning_rate, precision, min(16, config.width))
        self.encoder_optimisers = (
            (torch.optim.Adam(policy.encoder.parameters(), ENCODER_LEARNING_RATE),) if policy.encoder else ()
        )

    @property
    def is_compiled(self) -> bool:
        return self.policy.compiles and self.device.type == "cpu" and self.precision == torch.float32

    def on_device(self, *arrays: np.ndarray) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.device) for array in arrays]

    def minibatches(
        self, length: np.ndarray, size: int, rng: np.random.Generator | None = None
    ) -> Iterator[tuple[Tensor, list[int] | None]]:
        """All their rows go to the device at once, since each copy waits for it."""
        steps, lengths = zip(*minibatches(length, size, self.policy.is_recurrent, rng), strict=True)
        return zip(self.on_device(np.concatenate(steps))[0].split(list(map(len, steps))), lengths, strict=True)

    @torch.no_grad()
    def values_of(self, features: Tensor, privileged: Tensor, length: np.ndarray) -> np.ndarray:
        if self.is_compiled:
            return CompiledNetwork(self.policy.network)(features.numpy(), None, privileged.numpy())[1]
        values = []
        for steps, lengths in self.minibatches(length, self.config.minibatch):
            with autocast(self.device, self.precision):
                values.append(
                    self.policy.evaluate(features[steps].to(self.precision), None, privileged[steps], lengths)[1]
                )
        return torch.cat(values)[: len(features)].cpu().numpy()

    def clipped_loss(self, log_probabilities: Tensor, batch: Minibatch) -> dict[str, Tensor]:
        old = batch.old_log_probabilities
        ratio = (log_probabilities - old).clamp(max=-LEAST_LOG).exp()
        clipped = ratio.clamp(1 - self.config.clip, 1 + self.config.clip)
        with torch.no_grad():
            kl = (old.clamp(min=LEAST_LOG).exp() * batch.mask * (old - log_probabilities)).sum()
            is_clipped = (clipped != ratio).gather(1, batch.action[:, None]).sum()
        surrogate = torch.min(ratio * batch.advantages, clipped * batch.advantages)
        return {"policy_loss": -surrogate.sum(), "kl": kl, "clip_fraction": is_clipped}

    def update_once(
        self, batch: Minibatch, lengths: list[int] | None, actor_loss: ActorLoss, entropy_weight: float
    ) -> dict[str, Tensor]:
        """One step of the optimisers. Nothing in it waits for a GPU."""
        if self.is_compiled:
            logits, values = compiled_pass(self.policy.network, batch.features, batch.mask, batch.privileged)
            log_probabilities = masked_log_softmax(logits, batch.mask)
        else:
            with autocast(self.device, self.precision):
                features = batch.features.to(self.precision)
                log_probabilities, values = self.policy.evaluate(features, batch.mask, batch.privileged, lengths)
        sums = actor_loss(log_probabilities, batch)
        sums["entropy"] = -(log_probabilities.clamp(min=LEAST_LOG).exp() * batch.mask * log_probabilities).sum()
        decisions = batch.is_decision.sum().clamp(min=1)
        means = {name: total / decisions for name, total in sums.items()}
        means["value_loss"] = ((values - batch.returns).square() * batch.weights).mean()
        loss = means["policy_loss"] + self.config.value_weight * means["value_loss"]
        gradient_step(self.optimisers, loss - entropy_weight * means["entropy"])
        return means

    def imitate(self, rollout: Rollout, progress: float) -> dict[str, float]:
        return self.learn(rollout, progress, imitation_loss, min(IMITATION_MINIBATCH, self.config.minibatch))

    def update(self, rollout: Rollout, progress: float) -> dict[str, float]:  # type: ignore[override]
        return self.learn(rollout, progress, self.clipped_loss, self.config.minibatch)

    def learn(self, rollout: Rollout, progress: float, actor_loss: ActorLoss, size: int) -> dict[str, float]:
        config = self.config
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        history = []
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - progress)
        entropy_weight = config.entropy + progress * (config.final_entropy - config.entropy)

        features, privileged = self.on_device(rollout.features, rollout.privileged)
        old_values = self.values_of(features, privileged, rollout.length)
        advantages, returns = advantages_and_returns(rollout, old_values, config)
        played = (rollout.mask, rollout.is_decision, rollout.action, rollout.log_probabilities)
        columns = (features, privileged, *self.on_device(*played, advantages, returns, step_weights(rollout, config)))

        for _ in range(config.epochs):
            for steps, lengths in self.minibatches(rollout.length, size, rng):
                batch = Minibatch(*(column.index_select(0, steps) for column in columns))
                means = self.update_once(batch, lengths, actor_loss, entropy_weight)
                history.append(torch.stack(list(means.values())).detach())

        figures = dict(zip(means, torch.stack(history).mean(0).tolist(), strict=True))
        figures["explained_variance"] = explained_variance(torch.from_numpy(old_values), torch.from_numpy(returns))
        return figures | self.update_encoder(rollout, rng)

    def update_encoder(self, rollout: Rollout, rng: np.random.Generator) -> dict[str, float]:
        """A pixel policy's word loss: plain supervision, with the true words of sheets that it saw."""
        if self.policy.encoder is None or rollout.labelled is None or not len(rollout.labelled.words):
            return {}
        (sheets, doors, words) = map(torch.from_numpy, rollout.labelled)
        losses = []
        for chosen in torch.from_numpy(rng.permutation(len(words))).split(WORD_MINIBATCH):
            loss = cross_entropy(self.policy.encoder(sheets[chosen], doors[chosen]), words[chosen].to(self.device))
            gradient_step(self.encoder_optimisers, loss)
            losses.append(loss.detach())
        return {"word_loss": torch.stack(losses).mean().item()}
