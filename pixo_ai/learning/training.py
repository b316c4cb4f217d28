"""A policy's training, from first weights to its file.

A batch is a pure function of the seed, its number and the weights, so a resumed run ends where an unbroken one does.
"""

import math
import time
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pixo_ai.agents.learned.network import PolicyNetwork
from pixo_ai.agents.learned.pixels import PixelEncoder
from pixo_ai.agents.learned.policy import Policy
from pixo_ai.agents.loading import POLICY_FILE, Player, load_player, policy_file
from pixo_ai.arena.matches import Conditions, deal_seeds, play_deals
from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.progress import progress
from pixo_ai.learning.league import League
from pixo_ai.learning.lookahead import Lookahead
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.ppo import optimisers_for, update, update_sight
from pixo_ai.learning.rollout import Collector, Rollout
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import CPU, keep_freed_memory, pick_precision
from pixo_ai.store.metrics import Metrics
from pixo_ai.vision.eyes import Eyes
from pixo_ai.vision.loading import load_classifier

DECISIONS_A_GAME = 50  # roughly, for one seat
REPORTS, REPORT_DEALS = 10, 200
SIGHT_LEARNING_RATE = 5e-5


def first_policy(plan: Plan) -> Policy:
    torch.manual_seed(plan.seed)
    old = Policy.load(policy_file(plan.start)) if plan.start else Policy(PolicyNetwork(plan.width, plan.recurrent))
    if plan.recurrent and not old.network.recurrent:
        raise PixoError(f"ppo.start={plan.start} has no memory, so ppo.recurrent cannot start from it. Drop one.")
    sight = old.sight
    if plan.sight and not sight:
        eyes = load_classifier(plan.sight)
        if not isinstance(eyes, Eyes):
            raise PixoError(
                f"ppo.sight={plan.sight} has no network to start from. Give sharp, weak or a run of experiment=eyes."
            )
        sight = PixelEncoder(eyes.shape, eyes.words)
        sight.network.load_state_dict(eyes.network.state_dict())
    return Policy(old.network, sight)


class Training:
    def __init__(self, plan: Plan, conditions: Conditions) -> None:
        """`conditions.split` is the split to learn from."""
        keep_freed_memory()
        self.plan, self.conditions, self.precision = plan, conditions, pick_precision(plan.precision, CPU)
        for seat in plan.seats or ():
            check_integer("each of ppo.seats", seat, 0, min(plan.player_counts or [conditions.rules.players]) - 1)
        self.policy = first_policy(plan)
        self.policy.network.is_shaped = plan.shaping > 0
        self.learner = Player(
            "policy", self.policy, {name: need for name, need in self.policy.needs.items() if name != "memory"}
        )
        self.league, self.teacher = League(plan, self.policy), load_player(plan.imitate) if plan.imitate else None
        if self.teacher and self.teacher.privileged:
            raise PixoError(
                f"{self.teacher.name} is privileged, so a policy cannot imitate it. Try ppo.imitate=tactician."
            )
        self.optimisers = optimisers_for(self.policy.network, plan, self.precision)
        if self.policy.sight:
            self.optimisers.append(torch.optim.Adam(self.policy.sight.parameters(), SIGHT_LEARNING_RATE))
        self.tables = {count: self._laid_for(count) for count in plan.player_counts or [conditions.rules.players]}
        setup = next(iter(self.tables.values()))[1]
        decks = [setup.deck_of(self.learner.senses(seat)) for seat in conditions.seats]
        self.policy.learned = {
            "eyes": sorted({deck.about["eyes"] for deck in decks}),
            "data": decks[0].about["data"],
            "split": conditions.split,
            "memory": "none" if all(seat.memory == "none" for seat in conditions.seats) else "full",
        }

    def _laid_for(self, players: int) -> tuple[Conditions, Any]:
        rules = replace(
            self.conditions.rules, players=players, max_turns=min(self.conditions.rules.max_turns, self.plan.horizon)
        )
        conditions = replace(self.conditions, rules=rules, seats=tuple(islice(cycle(self.conditions.seats), players)))
        return conditions, conditions.setup_for(self.learner, *self.league.fixed.values(), copies=self.plan.copies)

    def collect(self, batch: int, imitating: bool, rng: np.random.Generator) -> tuple[Rollout, np.ndarray, int]:
        """A rollout, the kind of opponent in each of its episodes, and the number of players."""
        plan, counts = self.plan, self.plan.player_counts or [self.conditions.rules.players]
        players = counts[batch % len(counts)]
        fields, chances = self.league.fields(rng), self.league.chances()
        is_self = np.array([rival is None for rival in fields])
        seats_a_game = chances @ np.where(is_self, players, len(plan.seats or [0]))
        games = math.ceil(min(plan.games, plan.steps / DECISIONS_A_GAME / 4) / seats_a_game)
        kind = rng.choice(len(fields), games, p=chances)
        learns = np.arange(players) == rng.integers(players, size=(games, 1))
        if plan.seats:
            learns[:] = np.isin(np.arange(players), plan.seats)
        learns[is_self[kind]] = True
        collector = Collector(self.learner, self.teacher if imitating else None, *self.tables[players], games)
        # A memory would learn to lean on afterstates, which it never gets in play, and a sight is too slow for them.
        afterstates = plan.afterstates and not (self.policy.network.recurrent or self.policy.sight)
        # The critic never sees a guess that still waits for its word.
        is_assisted = all(seat.guess == "assisted" for seat in self.conditions.seats)
        looks_ahead = plan.lookahead and afterstates and is_assisted and not imitating
        first = collector.seat(rng.integers(2**53, size=games), learns, kind, fields)
        lookahead = Lookahead(self.policy.network, plan, self.precision) if looks_ahead else None
        rollout = collector.play(first, afterstates, lookahead)
        return rollout, kind[rollout.game], players

    def learn(self, batch: int, steps_done: int) -> tuple[int, dict[str, float]]:
        """Play one batch of games, and learn from it. Returns its number of steps, and its figures."""
        plan, rng, share = self.plan, np.random.default_rng([self.plan.seed, batch]), steps_done / self.plan.steps
        imitating = self.teacher is not None and share < plan.imitate_share
        rollout, kind, players = self.collect(batch, imitating, rng)
        for optimiser in self.optimisers[:2]:
            optimiser.param_groups[0]["lr"] = plan.learning_rate * (1 - share)
        entropy = plan.entropy + share * (plan.final_entropy - plan.entropy)
        figures = update(self.policy, self.optimisers[:2], rollout, plan, entropy, imitating, self.precision, rng)
        if self.policy.sight:
            figures |= update_sight(self.policy, self.optimisers[2:], rollout, rng)
        steps, won = int(rollout.is_decision.sum()), rollout.reward > 0
        self.league.note(kind, won * players, share + steps / plan.steps, share)
        return steps, {**figures, "imitating": imitating, "training_win_rate": float(won.mean())}

    def win_rates(self) -> dict[str, float]:
        """On the drawings that it learns from and on others: if the two part, it is memorising its deck."""
        rival = next(iter(self.league.fixed.values()), None) or load_player("greedy")
        seeds = deal_seeds(self.plan.seed, min(REPORT_DEALS, self.plan.games // 4 + 1, self.plan.steps // 5000 + 2))
        rates = {}
        for split in ("play_train", "play_val") if self.conditions.split == "play_train" else (self.conditions.split,):
            conditions = replace(self.conditions, split=split)
            outcomes = play_deals(self.learner, rival, conditions, conditions.setup_for(self.learner, rival), seeds)
            rates[f"{split}_win_rate"] = float(outcomes.won.mean())
        return rates


def train_policy(training: Training, folder: Path) -> Policy:
    """Train into `folder`, going on from its checkpoint if it has one."""
    plan, policy, networks = training.plan, training.policy, [training.policy.modules]
    state: dict[str, Any] = {"step": 0, "batch": 0, "metrics": [], "learned": policy.learned}
    if (folder / CHECKPOINT).exists():
        state, arrays = load_checkpoint(folder / CHECKPOINT, networks, training.optimisers)
        training.league.restore(arrays)
        if state["learned"] != policy.learned:
            raise PixoError(
                f"the eyes or drawings have changed since {folder} was started. Restore them, or start a new run."
            )
    saved = -math.inf
    with (
        closing(Metrics(folder, state["metrics"], state["step"])) as metrics,
        progress("Training", plan.steps, state["step"]) as advance,
    ):
        while (before := state["step"]) < plan.steps:
            steps, figures = training.learn(state["batch"], before)
            if not all(map(math.isfinite, figures.values())):
                raise DivergedError(before + steps, folder)
            state["step"], state["batch"] = before + steps, state["batch"] + 1
            is_last = state["step"] >= plan.steps
            passed = {
                count: state["step"] * count // plan.steps > before * count // plan.steps
                for count in (REPORTS, 20 * REPORTS)
            }
            if passed[20 * REPORTS] or not before:
                metrics.add(state["step"], **figures, **(training.win_rates() if passed[REPORTS] or not before else {}))
            if is_last or time.monotonic() - saved > plan.checkpoint_seconds:
                save_checkpoint(folder / CHECKPOINT, networks, training.optimisers, state, training.league.arrays())
                saved = time.monotonic()
            advance(steps)
    policy.save(folder / POLICY_FILE)
    return Policy.load(folder / POLICY_FILE)
