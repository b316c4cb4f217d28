"""PPO and DQN: their sums by hand, and that they learn in an environment that is not the board game."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch

from pixo_ai import Experience, GymnasiumTask
from pixo_ai.learning.algorithms.dqn import DQN, DQNConfig
from pixo_ai.learning.algorithms.ppo import PPO, PPOConfig, explained_variance
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.training import training_of
from tests.helpers import configured, played

PLAIN = PPOConfig(gamma=0.9, gae_lambda=0.5, entropy=0, final_entropy=0, value_weight=1, learning_rate=0.01)


class Lookup(torch.nn.Module):
    """The same logits everywhere, and a value that is the feature plus a bias."""

    def __init__(self, *logits):
        super().__init__()
        self.logits, self.bias = torch.nn.Parameter(torch.tensor(logits)), torch.nn.Parameter(torch.zeros(()))

    def forward(self, features):
        return self.logits.expand(len(features), -1), features[:, 0] + self.bias


def one_game(rewards, values=0.0, next_values=0.0, actions=0, chances=0.5, terminated=True, truncated=False):
    """Steps of one game with three actions, of which the last is illegal."""

    def column(value, kind=torch.float32):
        return torch.as_tensor(value, dtype=kind).expand(len(rewards))[:, None].clone()

    masks = torch.tensor([True, True, False]).expand(len(rewards), 1, 3)
    return Experience(
        features=column(values)[..., None],
        masks=masks,
        actions=column(actions, torch.int64),
        log_probabilities=column(chances).log(),
        values=column(values),
        rewards=column(rewards),
        next_features=column(next_values)[..., None],
        next_masks=masks,
        terminated=column(terminated, torch.bool),
        truncated=column(truncated, torch.bool),
    )


def test_advantages_by_hand_with_a_termination_a_truncation_and_the_end_of_the_batch():
    batch = one_game(
        rewards=[0, 1, 0, 0],
        values=[0.5, 0.2, 0.4, 0.1],
        next_values=[0.2, 7, 2, 1],
        terminated=[False, True, False, False],
        truncated=[False, False, True, False],
    )
    # Deltas: .9 * .2 - .5 = -.32; 1 - .2 = .8; cut off at 2: .9 * 2 - .4 = 1.4; and .9 * 1 - .1 = .8.
    assert PPO(Lookup(0.0, 0, 0), PLAIN).advantages(batch)[:, 0] == pytest.approx([-0.32 + 0.45 * 0.8, 0.8, 1.4, 0.8])


def test_an_update_by_hand():
    # Adam's first step is the learning rate, against the sign of the gradient.
    network = Lookup(0.0, 0, 0)
    figures = PPO(network, PLAIN).update(one_game(rewards=[1, 0], actions=[0, 1]), 0)
    assert network.logits.tolist() == pytest.approx([0.01, -0.01, 0], abs=1e-5)
    assert network.bias.item() == pytest.approx(0.01, abs=1e-5)
    assert [figures[name] for name in ("value_loss", "entropy", "clip_fraction")] == pytest.approx(
        [0.5, math.log(2), 0]
    )


def test_a_ratio_past_the_clip_pulls_no_further():
    # The good action's chance has gone from .25 to .5, and the bad one's from .75: -(1.2 * 1 + .8 * -1) / 2.
    network = Lookup(0.0, 0, 0)
    figures = PPO(network, PLAIN).update(one_game(rewards=[1, 0], actions=[0, 1], chances=[0.25, 0.75]), 0)
    assert (figures["policy_loss"], figures["clip_fraction"]) == pytest.approx((-0.2, 1))
    assert not network.logits.any()


def test_the_entropy_bonus_evens_the_chances_out():
    network = Lookup(1.0, 0, 0)
    PPO(network, replace(PLAIN, entropy=1)).update(one_game(rewards=[0, 0]), 0)
    assert network.logits.tolist() == pytest.approx([0.99, 0.01, 0], abs=1e-5)


def test_explained_variance_by_hand():
    returns = torch.tensor([0.0, 2.0])
    assert [explained_variance(values, returns) for values in (returns, returns / 2, 0 * returns)] == [1, 0.75, 0]


def test_double_dqn_values_the_online_networks_best_legal_action_with_the_target_network():
    dqn = DQN(Lookup(0.0, 1, 9), DQNConfig(gamma=0.5, dueling=False))
    dqn.target_network = Lookup(4.0, 2, 9)
    assert dqn.targets(vars(one_game(rewards=[1, 1], terminated=[False, True]).flat())).tolist() == [1 + 0.5 * 2, 1]


def test_a_replay_buffer_keeps_the_newest():
    dqn = DQN(Lookup(0.0, 0, 0), DQNConfig(capacity=3))
    for rewards in ([1, 2], [3, 4]):
        dqn.remember(one_game(rewards))
    assert sorted(dqn.replay_buffer["rewards"].tolist()) == [2, 3, 4]


class Recall(gymnasium.Env):
    """Name a cue, and be paid one step later. The fourth action is illegal, and would pay most."""

    observation_space, action_space = gymnasium.spaces.Box(0, 1, (5,)), gymnasium.spaces.Discrete(4)

    def show(self, state):
        self.state = state
        return np.eye(5, dtype=np.float32)[state], {"action_mask": np.array([1, 1, 1, 0], np.int8)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.show(self.np_random.integers(3))

    def step(self, action):
        assert action != 3
        reward, is_over = float(self.state == 4), self.state >= 3
        observation, info = self.show(0 if is_over else 3 + (action == self.state))
        return observation, reward, is_over, False, info


class Recalling(GymnasiumTask):
    def __init__(self, limit=9):
        self.limit = limit

    def make(self, split):
        return gymnasium.wrappers.TimeLimit(Recall(), self.limit)


@pytest.mark.parametrize("seed", [0, 2])
@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [("ppo", vars(PLAIN) | {"epochs": 2}), ("dqn", {"learning_rate": 0.01, "tau": 0.2})],
    ids=["ppo", "dqn"],
)
def test_it_learns_a_delayed_reward_in_another_masked_environment(algorithm, settings, seed):
    settings = settings | {"games": 16, "rollout": 8, "width": 16, "minibatch": 32}
    config = configured(TrainingConfig(steps=15 * 128, seed=seed, algorithm=algorithm), algorithm, **settings)
    training = training_of(config, Recalling().on("play_train"))
    returns = [training.learn(batch, 128 * batch)[1]["episode_return"] for batch in range(15)]
    assert returns[0] < 0.6 < 0.8 < returns[-1]
    assert training.policy.network(torch.eye(5)[:3])[0][:, :3].argmax(1).tolist() == [0, 1, 2]


def test_what_follows_a_games_last_step_is_its_end_and_not_the_next_game():
    batch = played(training_of(configured(TrainingConfig(), games=4, rollout=3), Recalling(1).on("play_train")))
    assert batch.truncated.all()
    assert (batch.features.argmax(2) < 3).all()
    assert (batch.next_features.argmax(2) == 3 + (batch.actions == batch.features.argmax(2))).all()
