import errno
from dataclasses import replace

import numpy as np
import pytest
import torch

from pixo_ai import PixoError
from pixo_ai.arena.matches import Conditions
from pixo_ai.game.rules import Rules
from pixo_ai.learning import training
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.ppo import gae, rewards_of
from pixo_ai.learning.training import Training, train_policy
from pixo_ai.sketches.source import Source
from pixo_ai.store import arrays
from pixo_ai.store.checkpoints import CHECKPOINT
from pixo_ai.table.setup import Senses

TABLE = Conditions(Rules(sector_length=3, shortcut_from=0, shortcut_to=2), split="play_train")
BRIEF = Plan(steps=1200, games=12, width=16, minibatch=128, checkpoint_seconds=0)


def rollout_of(plan=BRIEF, conditions=TABLE):
    run = Training(replace(plan, steps=10**6), conditions)
    return run, run.collect(0, False, np.random.default_rng(0))[0]


def test_gae_by_hand_with_a_termination_and_a_truncation():
    # Deltas: 0 + .9 * .2 - .5 = -.32 and 1 - .2 = .8; then, cut off at a value of 2: .9 * 2 - .4 = 1.4.
    found = gae(np.array([0, 1, 0.0]), np.array([0.5, 0.2, 0.4]), np.array([2, 1]), np.array([0, 2.0]), 0.9, 0.5)
    assert found == pytest.approx([-0.32 + 0.45 * 0.8, 0.8, 1.4])


def test_every_seat_is_credited_with_the_end_of_the_game_whoever_made_it():
    _, rollout = rollout_of(replace(BRIEF, opponents=("self",)))
    rewards = rewards_of(rollout, BRIEF)
    assert np.sort(rewards[rollout.length.cumsum() - 1].reshape(-1, 4)) == pytest.approx(
        np.tile([-1 / 3] * 3 + [1], (3, 1))
    )
    assert np.count_nonzero(rewards) == 12
    assert not rollout.final_value.any()


def test_truncation_pays_nothing_and_bootstraps():
    _, rollout = rollout_of(replace(BRIEF, horizon=4, seats=(1, 2)))
    assert not rollout.reward.any()
    assert rollout.final_value.all()
    assert (np.bincount(rollout.game) == 2).all()


def test_shaping_sums_to_what_no_action_can_change():
    _, rollout = rollout_of()
    starts = rollout.length.cumsum() - rollout.length
    assert np.add.reduceat(rewards_of(rollout, replace(BRIEF, shaping=2)), starts) == pytest.approx(
        rollout.reward - 2 * rollout.potential[starts], abs=1e-5
    )


@pytest.mark.parametrize("recurrent", [False, True])
def test_an_update_sees_the_probabilities_that_were_played_and_secrets_move_only_the_value(recurrent):
    run, rollout = rollout_of(
        replace(BRIEF, recurrent=recurrent), replace(TABLE, seats=(Senses(memory="none", guess="words"),) * 4)
    )
    features, mask, secrets = map(torch.from_numpy, (rollout.features, rollout.mask, rollout.secrets))
    with torch.no_grad():
        told, misled = (
            run.policy.network(features, mask, given, rollout.length.tolist()) for given in (secrets, 1 - secrets)
        )
    assert told[0][np.arange(len(mask)), rollout.action].numpy() == pytest.approx(rollout.log_probability, abs=1e-4)
    assert rollout.mask[np.arange(len(mask)), rollout.action].all()
    assert torch.equal(told[0], misled[0])
    assert not torch.equal(told[1], misled[1])


def weights(plan, folder):
    return train_policy(Training(plan, TABLE), folder).learned["hash"]


def test_one_seed_gives_the_same_weights_twice_and_another_does_not(tmp_path):
    plan = replace(BRIEF, steps=300)
    first, again, other = (
        weights(replace(plan, seed=seed), tmp_path / name) for seed, name in ((0, "a"), (0, "b"), (1, "c"))
    )
    assert first == again != other


def test_a_league_stopped_by_a_full_disk_ends_with_the_same_weights_and_curves(tmp_path, monkeypatch):
    plan, write, writes = (
        replace(BRIEF, opponents=("greedy", "self", "past"), imitate="greedy", player_counts=(4, 3)),
        arrays.write_atomically,
        [],
    )

    def fills_up(path, content):
        writes.append(path)
        if len(writes) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(arrays, "write_atomically", fills_up)
        weights(plan, tmp_path / "broken")
    assert weights(plan, tmp_path / "broken") == weights(plan, tmp_path / "whole")
    assert (tmp_path / "broken/metrics.csv").read_text() == (tmp_path / "whole/metrics.csv").read_text()


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    update, calls = training.update, []

    def poisoned(policy, optimisers, rollout, *others):
        calls.append(1)
        rollout.reward[0] = np.nan if len(calls) == 2 else 0
        return update(policy, optimisers, rollout, *others)

    monkeypatch.setattr(training, "update", poisoned)
    with pytest.raises(PixoError, match="no longer finite"):
        weights(BRIEF, tmp_path)
    kept, about = arrays.load_arrays(tmp_path / CHECKPOINT, "checkpoint")
    assert about["batch"] == 1
    assert all(np.isfinite(array).all() for array in kept.values())


def test_a_league_meets_the_harder_opponents_more_often():
    league = Training(replace(BRIEF, opponents=("random", "tactician")), TABLE).league
    league.note(np.array([0, 1]), np.array([4.0, 0.0]), 0.1, 0)
    assert league.chances()[1] > 0.6


def test_distorted_copies_enlarge_only_the_training_deck():
    conditions = replace(TABLE, source=Source("doodles", ("sun", "star")), seats=(Senses("weak"),) * 4)
    plain, larger = (Training(replace(BRIEF, copies=copies), conditions).tables[4][1].decks[0] for copies in (0, 2))
    assert larger.ids[::3] == plain.ids
    assert not np.array_equal(larger.top_probabilities[1::3], plain.top_probabilities)
