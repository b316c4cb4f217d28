"""The lookahead: its advantages, its lookahead, its losses and its league."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from pixo_ai import Agent, PixoError, PixoWarning
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import cover, render
from pixo_ai.drawings.source import Source
from pixo_ai.tasks.board.agents.dispatch import Dispatcher
from pixo_ai.tasks.board.agents.learned.features import ODDS
from pixo_ai.tasks.board.agents.learned.pixels import rescaled
from pixo_ai.tasks.board.agents.protocol import briefing_for
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.lookahead import trials
from pixo_ai.tasks.board.lookahead.algorithm import advantages_and_returns, gae, rewards_of, step_weights
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.tournament.matches import Conditions
from tests.helpers import board_training, configured, played, table_of

TABLE = Conditions(Rules(sector_length=3, shortcut_from=0, shortcut_to=2), split="play_train")
BRIEF = configured(steps=1200, games=12, width=16, minibatch=128, checkpoint_seconds=0)


def ppo_of(config):
    return config.read(LookaheadConfig)


def first_batch(run, threads=1):
    return played(run, threads=threads)


def rollout_of(plan=BRIEF, conditions=TABLE):
    run = board_training(configured(plan, steps=10**6), conditions)
    return run, first_batch(run)


def test_gae_by_hand_with_a_termination_and_a_truncation():
    # Deltas: 0 + .9 * .2 - .5 = -.32 and 1 - .2 = .8; then, cut off at a value of 2: .9 * 2 - .4 = 1.4.
    found = gae(np.array([0, 1, 0.0]), np.array([0.5, 0.2, 0.4]), np.array([2, 1]), np.array([0, 2.0]), 0.9, 0.5)
    assert found == pytest.approx([-0.32 + 0.45 * 0.8, 0.8, 1.4])


def test_every_seat_is_credited_with_the_end_of_the_game_whoever_made_it():
    _, rollout = rollout_of(configured(BRIEF, opponents=("self",)))
    rewards = rewards_of(rollout, ppo_of(BRIEF))
    assert np.sort(rewards[rollout.length.cumsum() - 1].reshape(-1, 4)) == pytest.approx(
        np.tile([-1 / 3] * 3 + [1], (3, 1))
    )
    assert np.count_nonzero(rewards) == 12
    assert not rollout.final_value.any()


def test_truncation_pays_nothing_and_bootstraps():
    _, rollout = rollout_of(configured(BRIEF, horizon=4, seats=(1, 2)))
    assert not rollout.reward.any()
    assert rollout.final_value.all()
    assert (np.bincount(rollout.game) == 2).all()


def test_shaping_sums_to_what_no_action_can_change():
    _, rollout = rollout_of()
    starts = rollout.length.cumsum() - rollout.length
    assert np.add.reduceat(rewards_of(rollout, replace(ppo_of(BRIEF), shaping=2)), starts) == pytest.approx(
        rollout.reward - 2 * rollout.potential[starts], abs=1e-5
    )


@pytest.mark.parametrize("recurrent", [False, True])
def test_an_update_sees_the_probabilities_that_were_played_and_privileged_features_move_only_the_value(recurrent):
    run, rollout = rollout_of(
        configured(BRIEF, recurrent=recurrent), replace(TABLE, seats=(Senses(memory="none", guess="words"),) * 4)
    )
    features, mask, privileged = map(torch.from_numpy, (rollout.features, rollout.mask, rollout.privileged))
    with torch.no_grad():
        run.policy.network.value.weight.normal_()
        told, misled = (
            run.policy.evaluate(features, mask, given, rollout.length.tolist())
            for given in (privileged, 1 - privileged)
        )
    assert told[0][mask].numpy() == pytest.approx(rollout.log_probabilities[rollout.mask], abs=1e-4)
    assert rollout.mask[np.arange(len(mask)), rollout.action].all()
    assert torch.equal(told[0], misled[0])
    assert not torch.equal(told[1], misled[1])


@pytest.mark.parametrize("shaping", [0, 2])
def test_a_lookahead_gives_the_played_action_the_value_that_play_then_met(monkeypatch, shaping):
    monkeypatch.setattr("pixo_ai.tasks.board.lookahead.trials.expected_advantages", lambda values, *others: values)
    run = board_training(plan := configured(BRIEF, steps=10**6, precision="float32", shaping=shaping, gamma=0.9), TABLE)
    torch.nn.init.normal_(run.policy.network.value.weight)
    rollout = first_batch(run)
    values, tried = outputs(run, rollout)[1], rollout.expected_advantages
    met = (
        gae(rewards_of(rollout, ppo_of(plan)), values, rollout.length, rollout.final_value, ppo_of(plan).gamma, 0)
        + values
    )
    taken = tried[np.arange(len(met)), rollout.action][rollout.is_decision]
    assert taken == pytest.approx((met + shaping * rollout.potential)[rollout.is_decision], abs=1e-4)
    assert np.isnan(tried[~rollout.mask & rollout.is_decision[:, None]]).all()


@pytest.mark.parametrize("rounds", [1, 2])
def test_a_lookahead_that_plays_on_meets_what_the_game_met_that_many_rounds_later(monkeypatch, rounds):
    monkeypatch.setattr("pixo_ai.tasks.board.lookahead.trials.expected_advantages", lambda values, *others: values)
    monkeypatch.setattr("pixo_ai.tasks.board.lookahead.rollout.draw", lambda chances, uniform: chances.argmax(1))
    # Without shaping the potential is unused, so it can carry each step's turn.
    monkeypatch.setattr(
        "pixo_ai.tasks.board.lookahead.rollout.progress_potential", lambda seen: named(seen, "clock")[:, 0].copy()
    )
    plan = configured(BRIEF, steps=10**6, games=6, horizon=40, rounds=rounds, afterstates=False)
    run = board_training(configured(plan, opponents=("self", "pretrained", "pretrained")), TABLE)
    torch.nn.init.normal_(run.policy.network.value.weight)
    rollout = first_batch(run)
    assert rollout.is_decision.all()
    values, taken = (
        outputs(run, rollout)[1],
        rollout.expected_advantages[np.arange(len(rollout.action)), rollout.action],
    )
    turn, ends = np.rint(40 * rollout.potential), rollout.length.cumsum()
    for steps, last in zip(
        np.split(np.arange(len(turn)), ends[:-1]), rollout.reward + rollout.final_value, strict=True
    ):
        later = np.searchsorted(turn[steps], turn[steps] + 4 * rounds)
        assert taken[steps] == pytest.approx(np.append(values[steps], last)[later], abs=1e-4)


def test_the_lookahead_plays_no_copies_with_an_opponent_that_may_remember_them():
    class Mine(Agent):
        def act(self, decisions):
            return decisions.mask.argmax(1)

    training = board_training(configured(BRIEF, rounds=1, afterstates=False, opponents=("greedy", Mine())), TABLE)
    assert "Mine may remember its games" in training.unread["ppo.rounds"]
    ppo = training.algorithm_settings
    assert (ppo.rounds, ppo.afterstates, ppo.lookahead) == (0, True, True)


def tried(chances, uniform, sure_trial=0.03):
    """The lookahead's advantages for the first decision of one game, under a random critic."""
    run, table = board_training(BRIEF, TABLE), table_of(len(uniform))
    torch.nn.init.normal_(run.policy.network.value.weight)
    run.policy.prepare(briefing_for(run.setup, Senses()))
    table.reset(0)
    chances = np.tile(np.pad(np.float32(chances), (0, 40 - len(chances))), (len(uniform), 1))
    seating, plan = trials.Seating(Dispatcher(table), Dispatcher(table)), configured(BRIEF, sure_trial=sure_trial)
    lookahead = trials.Lookahead(run.policy, seating, ppo_of(plan))
    advantages = lookahead.add(table.rows, chances, uniform)
    lookahead.finish()
    return advantages


@pytest.mark.parametrize("sure_trial", [0.03, 1])
def test_trying_unlikely_actions_only_now_and_then_adds_no_bias(sure_trial):
    sometimes = tried([0.9, 0.094, 0.006], np.arange(500) / 500 + 1e-6, sure_trial)
    always = tried([0.9, 0.094, 0.006], np.zeros(1), 1e-9)[0]
    assert len(np.unique(sometimes[:, 2].round(9))) > 1
    assert always[:3].all()
    assert sometimes.mean(0) == pytest.approx(always, rel=0.02)


def test_an_action_of_next_to_no_chance_is_never_tried_and_never_divided_by():
    assert 0 < trials.low_uniform(np.array([0, 2**16, 2**16 - 1])).min() < trials.low_uniform(np.array([2**16 - 1])) < 1
    assert abs(tried([0.5, 0.5, 1e-40], trials.low_uniform(np.array([2**16])))[0, 2]) < 1e-30
    assert np.abs(tried([0.5, 0.5, 1e-44], np.zeros(1))).max() < 1


def test_expected_advantages_by_hand():
    # The mean value is .75 * .2 + .25 * .6 = .3, so the advantages are -.1 and .3, each times its chance.
    found = trials.expected_advantages(np.array([[0.2, 0.6, np.nan]]), np.array([[0.75, 0.25, 0]]), 0.03)
    assert found[0] == pytest.approx([-0.075, 0.075, 0])


def test_without_a_lookahead_only_the_played_action_has_an_advantage():
    _, rollout = rollout_of(plan := configured(BRIEF, lookahead=False))
    found = advantages_and_returns(rollout, np.random.default_rng(0).random(len(rollout.action)), ppo_of(plan))[0]
    assert found[rollout.is_decision, rollout.action[rollout.is_decision]].std() == pytest.approx(1, abs=1e-4)
    assert np.count_nonzero(found) == rollout.is_decision.sum()


def test_balance_scales_up_the_steps_of_a_race_that_is_all_but_decided():
    _, rollout = rollout_of()
    rollout.features[:, ODDS], values = 0, np.random.default_rng(0).random(len(rollout.action))
    rollout.features[::2, ODDS] = -20
    # A chance of a half has a slope of .25, and one of 0 has none; each gets .02 more.
    assert np.divide(*step_weights(rollout, replace(ppo_of(BRIEF), balance=1))[:2]) == pytest.approx(0.27 / 0.02)
    plain, balanced = (
        advantages_and_returns(rollout, values, replace(ppo_of(BRIEF), balance=power))[0] for power in (0, 0.5)
    )
    lost, even = (np.abs(balanced[first::2]).sum() / np.abs(plain[first::2]).sum() for first in (0, 1))
    assert lost / even == pytest.approx((0.27 / 0.02) ** 0.5, rel=1e-4)


def outputs(run, rollout):
    with torch.no_grad():
        found = run.policy.evaluate(*map(torch.from_numpy, (rollout.features, rollout.mask, rollout.privileged)))
    return found[0].exp().numpy(), found[1].numpy()


def test_an_update_favours_the_better_action_and_moves_the_critic_toward_the_return():
    run, rollout = rollout_of(configured(BRIEF, entropy=0, final_entropy=0, value_lambda=1, value_weight=1))
    may_pass = rollout.is_decision & rollout.mask[:, 39]
    rollout.expected_advantages[:], rollout.reward[:] = 0, 1
    rollout.expected_advantages[may_pass, 39] = 0.1
    before = outputs(run, rollout)
    run.learner.algorithm.update(rollout, 0)
    after = outputs(run, rollout)
    assert (after[0] > before[0])[may_pass, 39].all()
    assert after[1].mean() > before[1].mean() + 0.002


@pytest.mark.slow
def test_the_entropy_bonus_flattens_and_imitation_follows_the_teacher():
    run = board_training(configured(BRIEF, steps=10**6, imitate="greedy", value_weight=0, entropy=0), TABLE)
    rollout = first_batch(run)

    def teachers_chance():
        return outputs(run, rollout)[0][np.arange(len(rollout.action)), rollout.action][rollout.is_decision].mean()

    before = teachers_chance()
    for _ in range(12):
        taught = run.learner.algorithm.imitate(rollout, 0)
    assert teachers_chance() > before + 0.05
    run.learner.algorithm.config = replace(run.algorithm_settings, entropy=100, epochs=6)
    assert run.learner.algorithm.imitate(rollout, 0)["entropy"] > taught["entropy"]


def test_the_word_loss_teaches_a_pixel_policy_the_words_of_its_sheets():
    conditions = replace(TABLE, source=Source("doodles", ("sun", "star", "house")), seats=(Senses("weak"),) * 4)
    run, rollout = rollout_of(configured(BRIEF, sight="weak", games=40), conditions)
    sheets, doors, words = map(torch.from_numpy, rollout.labelled)
    assert (run.policy.encoder(sheets, doors).argmax(1) == words).float().mean() > 0.6  # so the labels are its own
    losses = [run.learner.algorithm.update_encoder(rollout, np.random.default_rng(0))["word_loss"] for _ in range(4)]
    assert losses[-1] < 0.9 * losses[0]


def test_a_batch_is_the_same_in_any_number_of_threads(monkeypatch):
    monkeypatch.setattr("pixo_ai.tasks.board.lookahead.collector.LEAST_GAMES", 2)
    run, alone = rollout_of(configured(BRIEF, games=20, opponents=("tactician", "self", "past"), horizon=30))
    assert alone.final_value.any()
    for name, column in vars(first_batch(run, threads=3)).items():
        assert np.array_equal(column, getattr(alone, name)), name


def test_without_a_privileged_critic_nothing_hidden_is_kept():
    assert rollout_of()[1].privileged.any()
    assert not rollout_of(configured(BRIEF, privileged_critic=False))[1].privileged.any()


def test_a_seat_that_says_words_keeps_its_lookahead():
    run, rollout = rollout_of(conditions=replace(TABLE, seats=(Senses(guess="words"),) * 4))
    assert run.algorithm_settings.lookahead
    assert rollout.expected_advantages.any()


def test_a_memory_takes_the_lookahead_away_aloud_with_the_settings_that_need_it():
    with pytest.warns(PixoWarning, match="this run has none. It takes ppo.gae_lambda=0.3"):
        run = board_training(configured(BRIEF, recurrent=True, entropy=0.2), TABLE)
    ppo = run.algorithm_settings
    assert (ppo.lookahead, ppo.afterstates, ppo.gae_lambda, ppo.value_lambda, ppo.entropy) == (
        False,
        False,
        0.3,
        0.5,
        0.2,
    )
    assert "lookahead" not in run.story()


def test_every_past_is_a_frozen_opponent_and_only_self_is_the_learner():
    run = board_training(configured(BRIEF, opponents=("past", "self", "past")), TABLE)
    for _ in range(2):  # before and after there is a snapshot
        assert [
            rival and rival.name
            for rival in run.learner.collector.deal(run.learner.order(0, 0, run.policy)).players.fields
        ] == [
            "past",
            None,
            "past",
        ]
        run.learn(0, 0)


def test_a_league_meets_the_harder_opponents_more_often():
    league = board_training(configured(BRIEF, opponents=("random", "tactician")), TABLE).learner.league
    league.note(np.array([0, 1]), np.array([4.0, 0.0]))
    assert league.chances()[1] > 0.6


def test_distorted_copies_enlarge_only_the_training_deck():
    conditions = replace(TABLE, source=Source("doodles", ("sun", "star")), seats=(Senses("weak"),) * 4)
    plain, larger = (
        board_training(configured(BRIEF, copies=copies), conditions).learner.collector.tables[0][1].decks[0]
        for copies in (0, 2)
    )
    assert larger.ids[::3] == plain.ids
    assert not np.array_equal(larger.top_probabilities[1::3], plain.top_probabilities)


def test_a_start_gains_the_sight_that_is_asked_for_and_cannot_gain_a_memory(tmp_path):
    (old := board_training(configured(BRIEF, seed=5), TABLE).policy).save(path := tmp_path / "policy.safetensors")
    doodled = replace(TABLE, source=Source("doodles", ("sun", "star")), seats=(Senses("weak"),) * 4)
    policy = board_training(configured(BRIEF, start=str(path), sight="weak"), doodled).policy
    assert policy.needs["observe"] == "pixels"
    assert torch.equal(policy.network.box[0].weight, old.network.box[0].weight)
    with pytest.raises(PixoError, match="has no memory"):
        board_training(configured(BRIEF, start=str(path), recurrent=True), TABLE)


def test_a_sight_gets_sheets_like_those_that_its_eyes_learned_from():
    strokes = pack_together([drawing.points for drawing in doodles(2)])
    sheets, native = render(*strokes), render(*strokes, 48)
    scaled = rescaled(torch.from_numpy(cover(sheets, 0b0110)), 48).numpy()
    assert np.abs(scaled[:, :24, :24] - 128).max() < 0.01
    assert np.abs(scaled - cover(native, 0b0110)).mean() < 1
