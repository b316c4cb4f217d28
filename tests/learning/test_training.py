"""Whole trainings: that they learn, repeat, resume, and stop when they must."""

import errno
import threading
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

import pixo_ai
from pixo_ai import PixoError, PixoWarning
from pixo_ai.core import arrays
from pixo_ai.core.metrics import read_metrics
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.eyes.training import train_eyes
from pixo_ai.harness.evaluator import torch_threads
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.loop import train_policy
from pixo_ai.nn.checkpoints import CHECKPOINT
from pixo_ai.tasks.board.agents.protocol import briefing_for
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.board.tournament.matches import Conditions
from tests.helpers import board_training, configured, played

SHORT_ROAD = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2}
TABLE = Conditions(Rules(**SHORT_ROAD), split="play_train")
BRIEF = configured(steps=1200, games=12, width=16, minibatch=128, checkpoint_seconds=0)
RAW = TrainingConfig(steps=640, opponents="greedy", reward="progress", checkpoint_seconds=0)
PLAIN = configured(RAW, algorithm="ppo", games=4, rollout=32, width=8, minibatch=64)
DEEP_Q = configured(RAW, "dqn", algorithm="dqn", games=4, rollout=32, width=8, minibatch=64, capacity=200)
LEAGUE = {"opponents": ("greedy", "self", "past"), "player_counts": (4, 3), "whole_moves": True}


class Reinforce(pixo_ai.Algorithm):
    games = 4

    def __init__(self, network):
        super().__init__(network)
        self.optimiser, self.baseline = torch.optim.SGD(network.parameters(), 0.1), 0.0

    def update(self, batch, progress):
        batch = batch.flat()
        chosen = pixo_ai.masked_log_softmax(self.network(batch.features)[0], batch.masks).gather(
            1, batch.actions[:, None]
        )
        self.optimiser.zero_grad()
        (-chosen[:, 0] * (batch.rewards - self.baseline)).mean().backward()
        self.optimiser.step()
        self.baseline += batch.rewards.mean().item() / 2


def weights(config, folder, conditions=TABLE):
    return train_policy(board_training(config, conditions), folder).learned["hash"]


def curve(folder):
    return [row | {"cpu_seconds": 0} for row in read_metrics(folder)]


@pytest.mark.parametrize(
    ("config", "gain"),
    [
        (configured(steps=24_000, games=96, minibatch=256, width=32), 0.12),
        pytest.param(
            configured(steps=40_000, games=96, minibatch=256, width=32, lookahead=False, gae_lambda=0.3),
            0.08,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            configured(RAW, steps=100_000, algorithm="ppo", games=128, minibatch=512, gamma=0.9, gae_lambda=0.5),
            0.08,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            configured(RAW, "dqn", steps=60_000, algorithm="dqn", games=128, minibatch=256, width=64),
            0.08,
            marks=pytest.mark.slow,
        ),
    ],
    ids=["lookahead", "sampled", "ppo", "dqn"],
)
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_short_run_beats_its_starting_point(config, gain, seed):
    def win_rate(agent):
        return pixo_ai.compare(agent, "random", 1000, split="play_val", **SHORT_ROAD).results()["matches"][0][
            "win_rate"
        ]

    training, done = board_training(replace(config, seed=seed, opponents="random"), TABLE), 0
    before = max(win_rate(training.policy), 1 / 4)
    for batch in range(10**6):
        if (done := done + training.learn(batch, done)[0]) >= config.steps:
            break
    assert win_rate(training.policy) > before + gain


@pytest.mark.parametrize("config", [configured(BRIEF, steps=300), replace(PLAIN, steps=200)], ids=["lookahead", "ppo"])
@pytest.mark.slow
def test_one_seed_gives_the_same_weights_twice_and_another_does_not(tmp_path, config):
    seeds = {"a": 0, "b": 0, "c": 1}
    first, again, other = (weights(replace(config, seed=seed), tmp_path / name) for name, seed in seeds.items())
    assert first == again != other


@pytest.mark.parametrize(
    "config",
    [
        configured(BRIEF, opponents=("greedy", "self", "past"), imitate="greedy", player_counts=(4, 3)),
        configured(BRIEF, opponents=("greedy", "self", "past"), imitate="greedy", imitate_share=0.7, overlap=True),
        replace(PLAIN, opponents=("greedy", "random")),
        DEEP_Q,
        pytest.param(replace(RAW, algorithm=Reinforce), marks=pytest.mark.slow),
        configured(PLAIN, network="gru", overlap=True, imitate="greedy", imitate_share=0.5, **LEAGUE),
        pytest.param(
            configured(configured(DEEP_Q, network="gru", **LEAGUE), "dqn", rollout=8, steps=160), marks=pytest.mark.slow
        ),
    ],
    ids=["league", "overlap", "ppo", "dqn", "own", "ppo with all", "dqn with all"],
)
def test_a_run_stopped_by_a_full_disk_ends_with_the_same_weights_and_curves(tmp_path, monkeypatch, config):
    write, writes = arrays.write_atomically, []

    def fills_up(path, content):
        writes.append(path)
        if len(writes) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr("pixo_ai.learning.games.STEPS_BETWEEN_RESETS", 64)
    with monkeypatch.context() as patch, torch_threads(2), pytest.raises(OSError, match="No space"):
        patch.setattr(arrays, "write_atomically", fills_up)
        weights(config, tmp_path / "broken")
    with torch_threads(2):
        assert weights(config, tmp_path / "broken") == weights(config, tmp_path / "whole")
    assert curve(tmp_path / "broken") == curve(tmp_path / "whole")


@pytest.mark.parametrize("config", [configured(BRIEF, horizon=10), PLAIN], ids=["lookahead", "ppo"])
def test_overlapped_batches_give_the_same_weights_in_any_number_of_threads(monkeypatch, config):
    def weights_after_two_batches(threads, overlap=True):
        training = board_training(configured(config, opponents=("tactician", "past"), overlap=overlap), TABLE)
        with torch_threads(threads):
            training.learn(1, training.learn(0, 0)[0])
        return torch.nn.utils.parameters_to_vector(training.policy.network.parameters())

    monkeypatch.setattr("pixo_ai.tasks.board.lookahead.collector.LEAST_GAMES", 1)
    alone = weights_after_two_batches(1)
    assert torch.equal(alone, weights_after_two_batches(3))
    assert not torch.equal(alone, weights_after_two_batches(1, overlap=False))


@pytest.mark.parametrize("config", [configured(BRIEF, horizon=8), PLAIN], ids=["lookahead", "ppo"])
def test_a_users_opponent_plays_in_the_users_thread(config):
    threads = set()

    class Noting(pixo_ai.Agent):
        def act(self, decisions):
            threads.add(threading.current_thread())
            return decisions.mask.argmax(1)

    with torch_threads(2):
        board_training(configured(config, opponents=(Noting(),), overlap=True), TABLE).learn(0, 0)
    assert threads == {threading.current_thread()}


def test_a_widened_policy_learns_at_tables_with_other_eyes_and_reads_them_in_any_seat():
    config = configured(BRIEF, start="pretrained", features="informed", widen=True, width=66, horizon=8)
    training = board_training(configured(config, table_eyes=("sharp", ("sharp", "weak"))), TABLE)
    told = [played(training, batch).features[:, -5:] for batch in (0, 1)]
    assert not told[0].any()
    assert told[1][:, [0, 2]].all()
    assert not told[1][:, [1, 3, 4]].any()
    assert len(training.policy.learned["eyes"]) == 2
    seats = [
        Senses(eyes, others_eyes="known", guess=guess) for guess in ("assisted", "words") for eyes in ("sharp", "weak")
    ]
    setup, found = Setup(TABLE.rules, seats), []
    for senses in ([0, 1, 0, 1], [2, 3, 2, 3]):
        training.policy.prepare(briefing_for(setup, seats[senses[0]]))
        found.append(training.policy.features_of(Table(setup).reset(0, senses=senses).observation))
    assert found[0][0, -5] < 0
    assert np.array_equal(*found)
    with pytest.raises(PixoError, match="needs a ppo.width of that or more"):
        board_training(configured(config, width=32), TABLE)


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_checkpoint(tmp_path):
    training, calls = board_training(BRIEF, TABLE), []
    update = training.learner.algorithm.update

    def poisoned(rollout, *others):
        calls.append(1)
        rollout.reward[0] = np.nan if len(calls) == 2 else 0
        return update(rollout, *others)

    training.learner.algorithm.update = poisoned
    with pytest.raises(PixoError, match="no longer finite"):
        train_policy(training, tmp_path)
    kept, about = arrays.load_arrays(tmp_path / CHECKPOINT, "checkpoint")
    assert about["batch"] == 1
    assert all(np.isfinite(array).all() for array in kept.values())


@pytest.mark.parametrize(
    "config",
    [
        configured(BRIEF, learning_rate=100),
        configured(PLAIN, learning_rate=100),
        configured(DEEP_Q, "dqn", learning_rate=100),
    ],
    ids=["lookahead", "ppo", "dqn"],
)
def test_a_run_that_diverges_says_so(tmp_path, config):
    with pytest.raises(PixoError, match="has diverged"):
        weights(config, tmp_path)


def test_a_used_folder_serves_only_the_same_training(tmp_path):
    first = weights(plan := configured(BRIEF, steps=200), tmp_path)
    assert weights(configured(plan, checkpoint_seconds=5), tmp_path) == first
    for change in ({"seed": 1}, {"steps": 100}, {"clip": 0.1}, {"width": 8}, {"opponents": ("random",)}):
        with pytest.raises(PixoError, match=f"holds another training.*{next(iter(change))}"):
            weights(configured(plan, **change), tmp_path)
    with pytest.raises(PixoError, match="players: 4 then, 3 now"):
        weights(plan, tmp_path, Conditions(Rules(players=3, **SHORT_ROAD), split="play_train"))


def test_a_used_folder_serves_only_the_same_training_of_eyes(tmp_path):
    drawings = load_collection(Source("doodles", ("sun", "star")))
    config = EyesConfig(ClassifierConfig(width=2, joined=4), steps=1, batch=4)
    assert train_eyes(drawings, config, tmp_path).hash == train_eyes(drawings, config, tmp_path).hash
    with pytest.raises(PixoError, match="mirror: 0.4 then, 0.1 now"):
        train_eyes(drawings, replace(config, mirror=0.1), tmp_path)


def test_the_default_conditions_do_not_train_on_the_test_split():
    with pytest.warns(PixoWarning, match="never learns on play_test"):
        training = board_training(BRIEF, Conditions())
    assert (
        training.policy.learned["split"]
        == training.learner.collector.tables[0][1].decks[0].about["split"]
        == "play_train"
    )


@pytest.mark.parametrize("senses", [{"guess": "words"}, {"observe": "pixels"}], ids=str)
def test_a_plain_algorithm_takes_the_words_and_the_pixels_of_its_seat(tmp_path, senses):
    settings = {"data": "doodles", "words": ("sun", "star", "house"), "eyes": "weak"}
    conditions = replace(TABLE, source=Source("doodles", settings["words"]), seats=(Senses("weak", **senses),) * 4)
    policy = train_policy(board_training(replace(PLAIN, steps=100), conditions), tmp_path)
    assert policy.needs == senses | ({"sheet_size": 64} if "observe" in senses else {})
    assert (policy.interface.actions, policy.interface.inputs > 6 * 64 * 64) == (
        (43, False) if "guess" in senses else (40, True)
    )
    assert pixo_ai.compare(policy, "greedy", 4, max_turns=9, **settings).results()["matches"]
    if "guess" in senses:
        with pytest.raises(PixoError, match="only the words that it learned on"):
            pixo_ai.compare(policy, "greedy", 4)


def test_each_seat_is_read_with_the_statistics_of_its_own_eyes():
    mixed = replace(TABLE, seats=(Senses("sharp"), Senses("weak")) * 2)
    config = replace(PLAIN, features="tactical", network="shared", opponents="self")
    played(training := board_training(config, mixed))
    (games,) = training.learner.collector.trajectories
    by_seat = [games.features(games.episodes.observe(games.rows), 4 * games.rows + seat) for seat in range(3)]
    assert np.array_equal(by_seat[0], by_seat[2])
    assert not np.array_equal(by_seat[0], by_seat[1])


def test_the_default_method_chooses_free_doors_in_any_seat_and_still_plays_with_the_die(tmp_path):
    free = replace(TABLE, rules=Rules(door_choice="free", **SHORT_ROAD))
    config = configured(PLAIN, features="tactical", network="shared", imitate="tactician", steps=256)
    policy = train_policy(board_training(config, free), tmp_path)
    policy.network.free_doors.out.bias.data += 100

    def doors(**settings):
        run = pixo_ai.compare(policy, policy, 4, max_turns=12, records=4, **settings)
        lines = [line for record in run.matches[0].outcomes.records for line in record]
        rolls = [pair for pair in pairwise(lines) if pair[1]["event"] == "door" and "door" in pair[1]]
        return [(roll["face"], door["door"]) for roll, door in rolls]

    assert any(rolled != moved for rolled, moved in doors(door_choice="free"))
    assert doors(door_choice="free", guess="words") == doors(door_choice="free")
    assert not doors()
    with pytest.raises(PixoError, match="does not choose doors"):
        board_training(BRIEF, free)
