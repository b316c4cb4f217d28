import errno
from dataclasses import replace

import numpy as np
import pytest
import torch

from pixo_ai import PixoError
from pixo_ai.agents.learned.network import PolicyNetwork
from pixo_ai.agents.learned.pixels import rescaled
from pixo_ai.agents.scripted.fitting import fit_deck
from pixo_ai.arena.matches import Conditions
from pixo_ai.game.rules import Rules
from pixo_ai.learning import lookahead, training
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.ppo import gae, gains_and_targets, rewards_of, values_of
from pixo_ai.learning.training import Training, train_policy
from pixo_ai.nn.checkpoints import CHECKPOINT
from pixo_ai.sketches.doodles import doodles
from pixo_ai.sketches.drawing import pack_together
from pixo_ai.sketches.render import cover, render
from pixo_ai.sketches.source import Source
from pixo_ai.store import arrays
from pixo_ai.table.setup import Senses
from tests.helpers import table_of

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
        run.policy.network.value.weight.normal_()
        told, misled = (
            run.policy.network(features, mask, given, rollout.length.tolist()) for given in (secrets, 1 - secrets)
        )
    assert told[0][mask].numpy() == pytest.approx(rollout.log_probabilities[rollout.mask], abs=1e-4)
    assert rollout.mask[np.arange(len(mask)), rollout.action].all()
    assert torch.equal(told[0], misled[0])
    assert not torch.equal(told[1], misled[1])


@pytest.mark.parametrize("shaping", [0, 2])
def test_a_lookahead_gives_the_played_action_the_value_that_play_then_met(monkeypatch, shaping):
    def gains(self, chances):
        self._judge()
        step, action, _, reward, discount = map(np.concatenate, zip(*self.trials, strict=True))
        values = np.full(chances.shape, np.nan)
        values[step, action] = reward + discount * np.concatenate(self.values)
        return values

    monkeypatch.setattr(lookahead, "JUDGED_TOGETHER", 10**9)
    monkeypatch.setattr(lookahead.Lookahead, "gains", gains)
    run = Training(plan := replace(BRIEF, steps=10**6, precision="float32", shaping=shaping, gamma=0.9), TABLE)
    torch.nn.init.normal_(run.policy.network.value.weight)
    rollout = run.collect(0, False, np.random.default_rng(0))[0]
    values, tried = values_of(run.policy, rollout, 128, torch.float32), rollout.lookahead
    met = gae(rewards_of(rollout, plan), values, rollout.length, rollout.final_value, plan.gamma, 0) + values
    played = tried[np.arange(len(met)), rollout.action][rollout.is_decision]
    assert played == pytest.approx((met + shaping * rollout.potential)[rollout.is_decision], abs=1e-4)
    assert np.isnan(tried[~rollout.mask]).all()


def test_trying_unlikely_actions_only_now_and_then_adds_no_bias():
    table, chances = table_of(400), np.zeros((400, 40), np.float32)
    table.reset(0)
    chances[:, :3] = 0.9, 0.094, 0.006

    def gains(uniform):
        ahead = lookahead.Lookahead(network, BRIEF, torch.float32)
        ahead.try_actions(table, table.rows, 0, chances, uniform, fit_deck(table.setup.train_decks[0]))
        return ahead.gains(chances)

    torch.manual_seed(0)
    torch.nn.init.normal_((network := PolicyNetwork()).value.weight)
    sometimes = gains(np.arange(400) / 400 + 1e-6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lookahead, "SURE_TRIAL", 1e-9)
        always = gains(np.zeros(400))[0]
    assert len(np.unique(sometimes[:, 2].round(9))) > 1
    assert always[:3].all()
    assert sometimes.mean(0) == pytest.approx(always, rel=0.02)


def test_without_a_lookahead_only_the_played_action_has_a_gain():
    _, rollout = rollout_of(plan := replace(BRIEF, lookahead=False))
    gains = gains_and_targets(rollout, np.random.default_rng(0).random(len(rollout.action)), plan)[0]
    assert gains[rollout.is_decision, rollout.action[rollout.is_decision]].std() == pytest.approx(1, abs=1e-4)
    assert np.count_nonzero(gains) == rollout.is_decision.sum()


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


def test_a_start_gains_the_sight_that_is_asked_for_and_cannot_gain_a_memory(tmp_path):
    (old := training.first_policy(replace(BRIEF, seed=5))).save(path := tmp_path / "policy.safetensors")
    policy = training.first_policy(replace(BRIEF, start=str(path), sight="weak"))
    assert policy.needs["observe"] == "pixels"
    assert torch.equal(policy.network.box[0].weight, old.network.box[0].weight)
    with pytest.raises(PixoError, match="has no memory"):
        training.first_policy(replace(BRIEF, start=str(path), recurrent=True))


def test_a_sight_gets_sheets_like_those_that_its_eyes_learned_from():
    strokes = pack_together([drawing.points for drawing in doodles(2)])
    sheets, native = render(*strokes), render(*strokes, 48)
    scaled = rescaled(torch.from_numpy(cover(sheets, 0b0110)), 48).numpy()
    assert np.abs(scaled[:, :24, :24] - 128).max() < 0.01
    assert np.abs(scaled - cover(native, 0b0110)).mean() < 1
