"""A policy's training, from first weights to its file.

A batch is a pure function of the seed, its number and the checkpoint, so a resumed run ends where an unbroken one does.
"""

import copy
import math
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.metrics import Metrics
from pixo_ai.core.parts import blamed, name_of, resolve_part
from pixo_ai.core.progress import progress
from pixo_ai.core.snapshots import Snapshot
from pixo_ai.eyes.loading import load_classifier, source_hashes
from pixo_ai.harness.players import POLICY_FILE, Player, load_player
from pixo_ai.learning.algorithms.dqn import DQN
from pixo_ai.learning.algorithms.ppo import PPO
from pixo_ai.learning.config import PAST, SELF, TrainingConfig
from pixo_ai.learning.env_learner import EnvLearner, checked_batch
from pixo_ai.learning.experience import EnvCollector
from pixo_ai.learning.first_policy import first_policy
from pixo_ai.learning.league import League, fixed_opponents
from pixo_ai.learning.policy import Policy
from pixo_ai.nn.checkpoints import CHECKPOINT, DivergedError, load_checkpoint, save_checkpoint
from pixo_ai.nn.devices import keep_freed_memory, pick_device, pick_precision, place, repeatable
from pixo_ai.tasks.board.agents.learned.network import NETWORKS, SharedNetwork, device_of
from pixo_ai.tasks.board.lookahead.algorithm import LookaheadPPO
from pixo_ai.tasks.board.lookahead.learner import LeagueLearner
from pixo_ai.tasks.board.lookahead.method import ALGORITHMS, fitted_to, story_of, unread_by_parts, without_unread
from pixo_ai.tasks.board.tournament.matches import Conditions, deal_seeds, play_deals
from pixo_ai.tasks.board.training import table_collector

REPORTS, REPORT_DEALS, CURVE_POINTS = 10, 200, 200
SHOWN_FIGURES = ("training_win_rate", "episode_return")
MAX_OUTPUT = 1e4  # healthy logits and values are below 100


class Training:
    """A policy, its algorithm and its opponents, ready to learn.

    Args:
        plan: The settings. `config` then holds those that really run.
        conditions: The table to learn at. In place of `play_test` it learns on `play_train`.

    Attributes:
        unread: The keys that it does not read, each with the reason.
        curve: The rows of its learning curves, once it has run.
    """

    curve: Sequence[dict[str, float]] = ()

    def __init__(self, plan: TrainingConfig, conditions: Conditions) -> None:
        keep_freed_memory()
        if conditions.split == "play_test":
            notify("a policy never learns on play_test, so this one learns on play_train.")
            conditions = replace(conditions, split="play_train")
        self.algorithm = resolve_part("algorithm", plan.algorithm, ALGORITHMS)
        uses_league = self.algorithm.target is LookaheadPPO
        config, unread = without_unread(plan, self.algorithm)
        self.unread = unread_by_parts(config, resolve_part("network", config.network, NETWORKS)) | unread
        self.start = load_player(config.ppo.start) if config.ppo.start else None
        width = config.dqn.width if self.algorithm.target is DQN else config.ppo.width
        self.device = pick_device(config.device)
        self.policy, self.probe = first_policy(config, conditions, width, picks_words=not uses_league)
        policy = self.policy
        place(policy.modules, self.device)
        is_compiled = policy.compiles and self.device.type == "cpu" and config.precision == "auto"
        self.precision = torch.float32 if is_compiled else pick_precision(config.precision, self.device)
        self.opponents = fixed_opponents(config.opponents)
        self.config, self.conditions = config, conditions
        if uses_league:
            self.config, unread = fitted_to(config, policy, conditions.rules, self.opponents.values())
            self.unread |= unread
        # A network that picks no words says its eyes' best, which is what an assisted seat does in one step less.
        self.player = Player("policy", policy, {"guess": "assisted", "observe": "beliefs"} | policy.needs)
        self.teacher = load_player(config.ppo.imitate) if config.ppo.imitate else None
        self.setup = conditions.setup_for(self.player)
        if isinstance(policy.network, SharedNetwork):
            policy.network.is_shaped = self.config.ppo.shaping > 0 or not uses_league
            if not self.config.ppo.privileged_critic:  # these weights would stay random, and mislead a search
                torch.nn.init.zeros_(policy.network.secrets.weight)
        self.learner = self._league_learner() if uses_league else self._env_learner()
        self.tables = [(conditions, self.setup)]
        if config.ppo.table_eyes and isinstance(self.learner, LeagueLearner):
            self.tables += self.learner.tables
        decks = [setup.deck_of(self.player.senses(seat)) for table, setup in self.tables for seat in table.seats]
        policy.learned = {
            "eyes": sorted({deck.about["eyes"] for deck in decks}),
            "data": decks[0].about["data"],
            "split": conditions.split,
            "memory": "none" if all(seat.memory == "none" for seat in conditions.seats) else "full",
        } | self._inherited(conditions.split)
        self.hashes = self._hashes()

    def _inherited(self, split: str) -> dict[str, Any]:
        """The other splits that it may know through the policies that it starts from or imitates."""
        splits = {one for source in (self.start, self.teacher) if source for one in source.known_splits} - {split}
        return {"inherited_splits": sorted(splits)} if splits else {}

    def story(self) -> str:
        """The method in a few sentences: as it is planned, or once it has run, as it went."""
        imitated = max((row["step"] for row in self.curve if row.get("imitating")), default=0)
        share = imitated / self.steps_made if self.curve else self.config.ppo.imitate_share
        return story_of(self.config, self.algorithm, self.policy, self._steps_in_words(), share)

    def _steps_in_words(self) -> str:
        return f"{self.steps_made:,} steps" if self.curve else f"at least {self.config.steps:,} steps"

    @property
    def steps_made(self) -> int:
        """Batches are whole, so a training makes more than it was asked for."""
        return int(self.curve[-1]["step"])

    def summary(self) -> dict[str, Any]:
        """What the results of a finished training say of it."""
        return {"steps": self.steps_made, "story": self.story()}

    def _league_learner(self) -> LeagueLearner:
        config = self.config
        algorithm = self.algorithm.build(self.policy, config.ppo, self.precision)
        league = League(config.opponents, self.opponents, self.player)
        return LeagueLearner(config, self.conditions, algorithm, league, self.teacher)

    def _env_learner(self) -> EnvLearner:
        config, policy = self.config, self.policy
        if SELF in config.opponents or PAST in config.opponents:
            raise PixoError(f"algorithm={self.algorithm.name} learns against fixed agents, not against self or past.")
        if policy.is_recurrent or policy.encoder:
            raise PixoError("a policy with a memory, or with ppo.sight, learns by algorithm=lookahead only.")
        groups: dict[Any, list[Any]] = {PPO: [config.ppo], DQN: [config.dqn]}
        algorithm = self.algorithm.build(policy.network, *groups.get(self.algorithm.target, []))
        if algorithm is self.algorithm.target:
            raise PixoError("an algorithm is built around the network, so give its class, not an object.")
        games, rollout = checked_batch(algorithm, config.steps)
        return EnvLearner(policy.network, algorithm, self._collectors(games), rollout)

    def _collectors(self, games: int) -> list[EnvCollector]:
        """One for each opponent, with an equal share of the games."""
        config, share, collectors = self.config, -(-games // len(self.opponents)), []
        for number, rival in self.opponents.items():
            own = replace(rival, agent=copy.deepcopy(rival.agent)) if len(self.opponents) > 1 else rival
            seed = [config.seed, number]
            collectors.append(table_collector(self.player, own, self.conditions, share, config.reward, seed))
        return collectors

    @property
    def parts(self) -> dict[str, Any]:
        """What a manifest records of the features, the network and the algorithm."""
        return {kind: part.described() for kind, part in (self.policy.parts | {"algorithm": self.algorithm}).items()}

    def _hashes(self) -> dict[str, str]:
        """Of all that a user can change between two runs with one config."""
        ppo, hashes = self.config.ppo, dict[str, str]()
        for player in (*self.opponents.values(), self.teacher, self.start):
            hashes |= player.hashes() if player else {}
        for kind, part in (self.policy.parts | {"algorithm": self.algorithm}).items():
            hashes |= {} if part.is_built_in else {kind: part.described()["hash"]}
        for _, setup in self.tables:
            for eyes, deck in zip(setup.eyes, setup.decks, strict=True):
                hashes |= source_hashes(eyes)
                hashes |= {} if eyes in self.setup.eyes else {f"training deck ({name_of(eyes)})": deck.hash}
        return hashes | ({"sight": load_classifier(ppo.sight).hash} if ppo.sight else {})

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it, for its checkpoint."""
        config = self.config
        settings = {name: getattr(config, name) for name in ("steps", "seed", "reward", "precision", "scale_inputs")}
        for group in ("ppo", "dqn"):
            for key, value in vars(getattr(config, group)).items():
                settings[f"{group}.{key}"] = name_of(value) if value and key in ("start", "imitate", "sight") else value
        settings["ppo.table_eyes"] = [list(map(name_of, eyes)) for eyes in config.ppo.table_eyes or ()]
        for kind, part in self.parts.items():
            settings[kind] = [part["target"], part["arguments"]]
        return settings | self._task_settings() | {f"the hash of {key}": value for key, value in self.hashes.items()}

    def _task_settings(self) -> dict[str, Any]:
        return asdict(self.conditions.rules) | {
            "opponents": list(map(name_of, self.config.opponents)),
            "seats": [seat.described() for seat in self.conditions.seats],
            "decks": [deck.hash for deck in self.setup.decks],
        }

    def learn(self, batch: int, steps_done: int) -> tuple[int, dict[str, float]]:
        """Play one batch, and learn from it. Raises FloatingPointError if the training has diverged."""
        rng = np.random.default_rng([self.config.seed, batch])
        torch.manual_seed(int(np.random.default_rng([self.config.seed, batch, 1]).integers(2**62)))
        own = [part.name for part in (*self.policy.own_parts.values(), self.algorithm) if not part.is_built_in]
        blame = blamed(f"training with {', '.join(own)}", but=FloatingPointError) if own else nullcontext()
        with blame, repeatable(device := device_of(self.policy.network)):
            steps, figures = self.learner.learn(batch, steps_done / self.config.steps, rng)
        with torch.no_grad():
            is_bounded = all(output.abs().max() < MAX_OUTPUT for output in self.policy.network(self.probe.to(device)))
        if not (is_bounded and all(map(math.isfinite, figures.values()))):
            raise FloatingPointError
        return steps, figures

    def win_rates(self) -> dict[str, float]:
        """On the drawings that it learns from and on others: if the two part, it is memorising its deck."""
        config, rates = self.config, {}
        rival = next(iter(self.opponents.values()), None) or load_player("greedy")
        # The opponent may be in the middle of its games, and must not come to know the drawings of play_val.
        rival = replace(rival, agent=Snapshot(rival.agent).copy())
        seeds = deal_seeds(config.seed, min(REPORT_DEALS, config.ppo.games // 4 + 1, config.steps // 5000 + 2))
        for split in ("play_train", "play_val") if self.conditions.split == "play_train" else (self.conditions.split,):
            conditions = replace(self.conditions, split=split)
            outcomes = play_deals(self.player, rival, conditions, conditions.setup_for(self.player, rival), seeds)
            rates[f"{split}_win_rate"] = float(outcomes.won.mean())
        return rates


def train_policy(training: Training, folder: Path) -> Policy:
    """Train into a folder, and return the policy as it is stored.

    Args:
        training: What to train.
        folder: If it holds a checkpoint of the same training, that goes on. One of another training is refused.
    """
    config, policy, learner, folder = training.config, training.policy, training.learner, Path(folder)
    networks, settings = [policy.modules, *learner.networks], training.settings()
    state: dict[str, Any] = {"step": 0, "batch": 0, "cpu_seconds": 0.0, "metrics": [], "learned": policy.learned}
    if (folder / CHECKPOINT).exists():
        state, arrays = load_checkpoint(folder / CHECKPOINT, networks, learner.optimisers, settings)
        if any(policy.learned.get(key) != value for key, value in state["learned"].items()):
            raise PixoError(
                f"the eyes or drawings have changed since {folder} was started. Restore them, or start a new run."
            )
        if state["step"] < config.steps:
            learner.restore(arrays)
    state, saved = state | {"settings": settings}, -math.inf
    training.curve = state["metrics"]
    with (
        closing(Metrics(folder, state["metrics"], state["step"])) as metrics,
        progress("Training", config.steps, state["step"]) as advance,
    ):
        while (before := state["step"]) < config.steps:
            started = time.process_time()
            try:
                steps, figures = training.learn(state["batch"], before)
            except FloatingPointError:
                raise DivergedError(before, folder) from None
            state["step"], state["batch"] = before + steps, state["batch"] + 1
            state["cpu_seconds"] += time.process_time() - started
            is_due = {
                count: not before or state["step"] * count // config.steps > before * count // config.steps
                for count in (REPORTS, CURVE_POINTS)
            }
            if is_due[CURVE_POINTS]:
                rates = training.win_rates() if is_due[REPORTS] else {}
                metrics.add(state["step"], **figures | rates | {"cpu_seconds": state["cpu_seconds"]})
                advance(0, **{name: rate for name, rate in rates.items() if not name.startswith("play_train")})
            is_last = state["step"] >= config.steps
            if is_last or time.monotonic() - saved > config.checkpoint_seconds:
                # A finished run has no more use for a replay buffer, or for its past selves.
                save_checkpoint(
                    folder / CHECKPOINT, networks, learner.optimisers, state, {} if is_last else learner.arrays()
                )
                saved = time.monotonic()
            advance(steps, **{name: figures[name] for name in SHOWN_FIGURES if name in figures})
    policy.save(folder / POLICY_FILE)
    return Policy.load(folder / POLICY_FILE)
