"""Self-play, leagues, memory and imitation, for any algorithm and any task."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from gymnasium import spaces

import pixo_ai
from pixo_ai import PixoError, named
from pixo_ai.core.parts import Part
from pixo_ai.drawings.source import Source
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.loop import train_policy
from pixo_ai.learning.training import training_of
from pixo_ai.nn.checkpoints import weights_of
from pixo_ai.tasks.board.envs.rewards import progress_potential
from tests.helpers import board_training, configured, played
from tests.learning.test_training import BRIEF, DEEP_Q, PLAIN, RAW, TABLE, Reinforce

MOST = 10


class Piles(pixo_ai.Turns):
    """Take one or two stones, and win with the last. Two players win by leaving a multiple of three."""

    def __init__(self, count, players):
        super().__init__(count, spaces.Box(0, 1, (MOST + 1,), np.float32), 2, players)
        self.stones, self.turn = np.zeros((2, count), int)

    def reset(self, rows, seeds):
        self.stones[rows] = 1 + seeds // 7 % MOST
        self.turn[rows] = 0

    def seats(self, rows):
        return self.turn[rows] % self.players

    def view(self, rows, seats):
        return np.eye(MOST + 1, dtype=np.float32)[self.stones[rows]]

    def mask(self, rows):
        return np.arange(2) < self.stones[rows, None]

    def play(self, rows, actions):
        self.stones[rows] -= 1 + actions
        is_over = self.stones[rows] == 0
        is_mover = np.arange(self.players) == self.seats(rows)[:, None]
        self.turn[rows] += 1
        return np.where(is_mover, 1, -1) * is_over[:, None], is_over, np.zeros(len(rows), bool)


class Perfect(pixo_ai.Agent):
    def act(self, decisions):
        return (decisions.observation.argmax(1) % 3 == 2).astype(int)


class Nim(pixo_ai.Task):
    baselines = {"perfect": Perfect}
    return_range = (-1, 1)

    def turns(self, count, players=None):
        return Piles(count, players or 2)


class Cues(pixo_ai.Episodes):
    """A cue is shown once, and asked for three steps later. Without a memory, half of the answers are right."""

    def __init__(self, count):
        super().__init__(count, spaces.Box(-1, 1, (2,), np.float32), 2)
        self.cue, self.time = np.zeros((2, count), int)

    def reset(self, rows, seeds):
        self.cue[rows], self.time[rows] = seeds // 7 % 2, 0

    def step(self, rows, actions):
        self.time[rows] += 1
        is_over = self.time[rows] == 4
        return is_over & (actions == self.cue[rows]), is_over, np.zeros(len(rows), bool)

    def observe(self, rows):
        time = self.time[rows]
        return np.stack([(2 * self.cue[rows] - 1) * (time == 0), time == 3], 1).astype(np.float32)

    def mask(self, rows):
        return np.ones((len(rows), 2), bool)


class Remember(pixo_ai.Task):
    def episodes(self, count):
        return Cues(count)


class Elman(torch.nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.cell, self.out = torch.nn.RNNCell(inputs, 12), torch.nn.Linear(12, actions + 1)

    def initial_state(self, n):
        return torch.zeros(n, 12)

    def forward(self, features, state):
        out = self.out(state := self.cell(features, state))
        return out[:, 1:], out[:, 0], state


class Gradient(pixo_ai.Algorithm):
    """A user's, which knows nothing of seats or memories."""

    games, rollout = 64, 8

    def __init__(self, network):
        super().__init__(network)
        self.optimiser = torch.optim.Adam(network.parameters(), 0.01)

    def update(self, batch, progress):
        steps, returns = batch.flat(), (batch.rewards + batch.next_values(self.network)).flatten()
        for rows in batch.minibatches(256):
            logits, values = batch.outputs(self.network, rows)
            chosen = pixo_ai.masked_log_softmax(logits, steps.masks[rows]).gather(1, steps.actions[rows, None])[:, 0]
            advantages = returns[rows] - values
            self.optimiser.zero_grad()
            (advantages.square() - chosen * advantages.detach()).mean().backward()
            self.optimiser.step()


SMALL = {"games": 64, "rollout": 8, "width": 16, "minibatch": 128, "learning_rate": 0.01, "gamma": 1.0}
METHODS = {
    "ppo": configured(TrainingConfig(), **SMALL, gae_lambda=0.8, value_weight=1.0, entropy=0.05),
    "dqn": configured(TrainingConfig(algorithm="dqn"), "dqn", **SMALL, tau=0.2, epsilon=0.5),
    "own": configured(TrainingConfig(algorithm=Gradient), width=16),
}


def trained(config, task, batches):
    training = training_of(replace(config, steps=512 * batches), task.on("play_train"))
    for batch in range(batches):
        training.learn(batch, 512 * batch)
    return training


def takes_the_right_stones(training):
    stones = np.array([number for number in range(2, MOST + 1) if number % 3])
    logits = training.policy.network(torch.eye(MOST + 1)[stones])[0]
    return (1 + logits.argmax(1)).tolist() == (stones % 3).tolist()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
@pytest.mark.parametrize("method", METHODS)
def test_self_play_finds_the_perfect_strategy(method, seed):
    assert takes_the_right_stones(trained(replace(METHODS[method], opponents="self", seed=seed), Nim(), 25))


@pytest.mark.parametrize("method", METHODS)
def test_imitation_alone_finds_the_teachers(method):
    config = configured(METHODS[method], opponents="random", imitate="perfect", imitate_share=1.0)
    assert takes_the_right_stones(trained(config, Nim(), 40))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
@pytest.mark.parametrize(("method", "network"), [("ppo", "gru"), ("dqn", "gru"), ("own", Elman)])
def test_a_memory_solves_what_cannot_be_solved_without_one(method, network, seed):
    training = trained(replace(METHODS[method], network=network, seed=seed), Remember(), 25)
    assert training.score(training.task) == 1


def test_the_same_network_without_its_memory_does_not():
    network = Part("forgetful", "gru", {"remembers": False})
    training = trained(replace(METHODS["ppo"], network=network), Remember(), 25)
    assert training.score(training.task) < 0.6
    assert "It has a memory" not in training.story()


def test_a_task_of_several_players_keeps_the_contract_and_gets_a_whole_run(tmp_path, no_pictures):
    pixo_ai.check_task(Nim(), 32)
    ppo = SMALL | {"player_counts": [2, 3], "imitate": "perfect"}
    opponents = ["self", "past", "perfect"]
    run = pixo_ai.train(task=Nim, opponents=opponents, network="gru", steps=8000, ppo=ppo, out=tmp_path / "run")
    returns = {row["agent"]: row["mean_return"] for row in run.results["returns"]}
    assert returns["policy"] > returns["random"] + 0.3
    assert abs(returns["random"]) < 0.1
    assert "against self, past, perfect" in run.results["training"]["story"]
    assert "Its results are against random" in run.results["training"]["story"]
    with pytest.raises(PixoError, match="opponents"):
        pixo_ai.train(task=Remember, opponents=["self"], out=tmp_path / "other")


def batches_of(config, count=3, conditions=TABLE):
    training = board_training(replace(config, steps=10**6), conditions)
    return training, [played(training, number) for number in range(count)]


@pytest.mark.parametrize("opponents", [("self",), ("past",), ("greedy", "self", "past")], ids="+".join)
@pytest.mark.parametrize("whole_moves", [False, True])
def test_each_seat_is_credited_with_its_own_rewards_in_an_ordinary_trajectory(opponents, whole_moves):
    config = configured(PLAIN, opponents=opponents, games=6, player_counts=(4, 3), whole_moves=whole_moves)
    for batch in batches_of(config, 6)[1]:
        goes_on = ~(batch.terminated | batch.truncated)[:-1]
        assert batch.actions.shape == (32, 6)
        assert torch.equal(batch.next_features[:-1][goes_on], batch.features[1:][goes_on])
        assert not (batch.terminated & batch.truncated).any()
        steps = batch.flat()
        before, after = (progress_potential(one.numpy()) for one in (steps.features, steps.next_features))
        has_won = named(steps.next_features.numpy(), "steps_left")[:, 0] == 0
        rivals = named(steps.features.numpy(), "present").sum(1) - 1
        due = np.where(steps.terminated, np.where(has_won, 1, -1 / rivals), after) - before
        assert steps.rewards.numpy() == pytest.approx(due, abs=1e-5)
        is_road = [
            named(one.numpy(), "phase")[:, pixo_ai.Phase.ROAD].any() for one in (steps.features, steps.next_features)
        ]
        assert is_road == [True, not whole_moves]
        assert goes_on.float().mean() > 0.6


def test_self_play_learns_from_every_seat_and_a_past_self_from_none():
    for opponent, share in (("self", 1), ("past", 1 / 4)):
        training, batches = batches_of(configured(PLAIN, opponents=opponent, games=16), 4)
        (games,) = training.learner.collector.trajectories
        decisions = len(games.played) * len(games.rows)
        assert sum(batch.actions.numel() for batch in batches) / decisions == pytest.approx(share, rel=0.1)
        assert any(batch.terminated.any() for batch in batches)


def test_a_past_self_is_an_earlier_policy_that_updates_leave_alone():
    training = board_training(configured(PLAIN, opponents="past", steps=1280), TABLE)
    first = weights_of(training.policy.frozen().modules)
    training.learn(0, 0)
    past = weights_of(training.learner.order(1, 128, training.policy).past.modules)
    now = weights_of(training.policy.modules)
    assert all(np.array_equal(past[name], first[name]) for name in first)
    assert not all(np.array_equal(now[name], first[name]) for name in first)


@pytest.mark.parametrize(("prioritised", "least", "most"), [(True, 0.6, 1), (False, 0.45, 0.55)])
def test_the_harder_opponent_gets_more_of_a_batch(prioritised, least, most):
    config = configured(PLAIN, opponents=("random", "tactician"), games=16, prioritised=prioritised)
    training = board_training(config, TABLE)
    training.learner.league.note(np.array([0, 1]), np.array([4.0, 0.0]))
    played(training)
    easy, hard = (len(games.played) for games in training.learner.collector.trajectories)
    assert least < hard / (easy + hard) < most


@pytest.mark.parametrize("network", ["gru", Elman])
def test_an_update_runs_a_memory_to_the_probabilities_that_were_played(network):
    training, batches = batches_of(configured(PLAIN, network=network, opponents=("self", "past", "greedy"), games=6))
    for batch in batches:
        steps = batch.flat()
        for rows in batch.minibatches(64):
            logits, values = batch.outputs(training.policy.network, rows)
            chosen = pixo_ai.masked_log_softmax(logits, steps.masks[rows]).gather(1, steps.actions[rows, None])[:, 0]
            torch.testing.assert_close((chosen, values), (steps.log_probabilities[rows], steps.values[rows]))
    every = [batch.flat() for batch in batches]
    is_first = torch.cat([torch.from_numpy(named(steps.features.numpy(), "held").sum(1) == 6) for steps in every])
    remembers = torch.cat([steps.states.any(1) for steps in every])
    assert is_first.sum() > 20  # more than the first games have
    assert torch.equal(remembers, ~is_first)


def test_the_lookahead_takes_such_a_memory_too(tmp_path):
    config = configured(BRIEF, network="gru", opponents=("self", "past"), lookahead=False, learning_rate=0, steps=300)
    training = board_training(config, TABLE)
    assert training.learn(0, 0)[1]["kl"] == pytest.approx(0, abs=1e-5)
    assert train_policy(training, tmp_path).is_recurrent
    assert pixo_ai.compare(str(tmp_path), "greedy", 4, max_turns=9).results()["matches"]


@pytest.mark.parametrize("config", [PLAIN, DEEP_Q, replace(RAW, algorithm=Reinforce)], ids=["ppo", "dqn", "own"])
def test_at_the_board_the_teacher_plays_the_learners_seats_for_its_share(config):
    class Last(pixo_ai.Agent):
        def act(self, decisions):
            return decisions.mask.shape[1] - 1 - decisions.mask[:, ::-1].argmax(1)

    training = board_training(configured(config, imitate=Last(), opponents=("self", "greedy")), TABLE)
    steps = played(training).flat()
    assert (steps.actions == 39 - steps.masks.flip(1).int().argmax(1)).all()
    assert [training.learn(batch, 128 * batch)[1]["imitating"] for batch in (0, 1)] == [1, 0]
    assert "imitating Last" in training.story()


def test_distorted_copies_and_widening_serve_any_algorithm():
    source = Source("doodles", ("sun", "star"))
    doodled = replace(TABLE, source=source, seats=(replace(TABLE.seats[0], eyes="weak"),) * 4)
    sizes = []
    for copies in (0, 2):
        (games,) = board_training(configured(DEEP_Q, copies=copies), doodled).learner.collector.trajectories
        sizes.append(len(games.board.table.ids))
    assert sizes[1] == 3 * sizes[0]
    grown = configured(PLAIN, start="pretrained", features="informed", network="shared", widen=True, width=66)
    training = board_training(configured(grown, table_eyes=("sharp", ("sharp", "weak"))), TABLE)
    assert [played(training, number).features[..., -5:].any() for number in (0, 1)] == [False, True]


def test_a_network_whose_state_changes_its_shape_is_refused():
    class Growing(Elman):
        def forward(self, features, state):
            logits, values, state = super().forward(features, state)
            return logits, values, state[:, 1:]

    with pytest.raises(PixoError, match=r"must return \(logits, values, state\)"), pytest.warns(pixo_ai.PixoWarning):
        board_training(replace(PLAIN, network=Growing), TABLE)
