"""A policy's training on single drawings. The loop, the algorithms and the checkpoints are the board game's."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.parts import name_of, resolve_part
from pixo_ai.eyes.loading import source_hashes
from pixo_ai.harness.agents import draw
from pixo_ai.harness.players import Player
from pixo_ai.learning.algorithms.dqn import DQN
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.experience import EnvCollector
from pixo_ai.learning.first_policy import new_policy, policy_parts, started_policy
from pixo_ai.learning.training import Training
from pixo_ai.nn.devices import keep_freed_memory, pick_device, pick_precision, place
from pixo_ai.tasks.board.lookahead.algorithm import LookaheadPPO
from pixo_ai.tasks.board.lookahead.method import ALGORITHMS, method_of, unread_by_parts, without_unread
from pixo_ai.tasks.reveal.agents.loading import load_solo_player
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing, RevealDecisions
from pixo_ai.tasks.reveal.episodes import Episodes
from pixo_ai.tasks.reveal.playing import deal_drawings, play_drawings
from pixo_ai.tasks.reveal.rules import REVEAL
from pixo_ai.tasks.reveal.setup import RevealConditions, RevealSetup
from pixo_ai.tasks.reveal.vector import PixoRevealVectorEnv

SAMPLE_EPISODES, REPORT_DRAWINGS = 512, 2048
BOARD_PARTS = ("lookahead", "tactical", "informed", "shared")


def _sample(setup: RevealSetup) -> RevealDecisions:
    """Decisions from all stages of episodes that are played at random."""
    episodes, rng = Episodes(setup, SAMPLE_EPISODES), np.random.default_rng(0)
    episodes.deal(episodes.rows, episodes.rows)
    lengths = episodes.rows % ((setup.rules.pattern.regions if setup.rules.budget is None else setup.rules.budget) + 1)
    for step in range(lengths.max()):
        episodes.state["over"] = lengths <= step  # so that they rest
        episodes.step(draw(episodes.show().mask[:, : setup.rules.guess], rng.random(SAMPLE_EPISODES)))
    episodes.state["over"] = False
    return RevealDecisions.of(episodes, episodes.rows)


class RevealTraining(Training):
    """A policy and its algorithm, ready to learn. In place of `play_test` it learns on `play_train`."""

    conditions: Any
    setup: Any

    def __init__(self, plan: TrainingConfig, conditions: RevealConditions) -> None:
        keep_freed_memory()
        self.algorithm, parts = resolve_part("algorithm", plan.algorithm, ALGORITHMS), policy_parts(plan)
        for kind, part in (parts | {"algorithm": self.algorithm}).items():
            if part.reference in BOARD_PARTS or part.target is LookaheadPPO:
                raise PixoError(f"{kind}={part.name} is for the board game. Try experiment=plain_ppo or dqn.")
        # In the board game only the lookahead reads the copies, but here every algorithm does.
        config, unread = without_unread(plan, self.algorithm)
        del unread["ppo.copies"]
        self.unread = unread_by_parts(config, parts["network"]) | unread
        self.config = config = replace(config, ppo=replace(config.ppo, copies=plan.ppo.copies))
        self.conditions = replace(conditions, split="play_train") if conditions.split == "play_test" else conditions
        self.opponents, self.teacher, self.tables = {}, None, []
        self.device = pick_device(config.device)
        self.precision = pick_precision(config.precision, self.device)
        group = config.dqn if self.algorithm.target is DQN else config.ppo
        if group.gamma < 1:
            notify(
                f"gamma={group.gamma} makes each region cost more than `cost` says. For this task, gamma should be 1."
            )
        self.start = load_solo_player(config.ppo.start, conditions.rules.pattern) if config.ppo.start else None
        needs = self.start.needs if self.start else {}
        self.setup = setup = self.conditions.setup_for(needs)
        briefing: Any = RevealBriefing.of(setup)
        sample = _sample(setup)
        if self.start:
            self.policy = started_policy(config, parts, self.start.part, REVEAL)
        else:
            self.policy = new_policy(config, parts, group.width, briefing, sample)
        place(self.policy.modules, self.device)
        self.policy.learned = self._learned() | self._inherited(self.conditions.split)
        self.policy.prepare(briefing)
        self.player = Player("policy", self.policy, needs)
        self.probe = torch.from_numpy(self.policy.features_of(sample.observation, sample.sheets)[::8].copy())
        self.learner, self.hashes = self._env_learner(), self._hashes() | source_hashes(setup.senses.eyes)
        self.hashes |= {"data": setup.viewer.about["data"], "eyes": setup.viewer.about["eyes"]}

    def story(self) -> str:
        config, parts = self.config, self.policy.parts
        story = (
            f"{method_of(config, self.algorithm)}, with features={parts['features'].name} and "
            f"network={parts['network'].name}, for {self._steps_in_words()} of one drawing."
        )
        return f"{story} It started from the weights of {self.start.name}." if self.start else story

    def _learned(self) -> dict[str, Any]:
        rules, about = self.setup.rules, self.setup.viewer.about
        return {
            "task": REVEAL,
            "pattern": rules.pattern.hash,
            "pattern_name": rules.pattern.name,
            "costs": list(rules.costs),
            "budget": rules.budget,
            "reads_features": self.policy.interface.columns > self.setup.slices["cost"].stop,
            "eyes": [about["eyes"]],
            "data": about["data"],
            "split": self.conditions.split,
        }

    def _collectors(self, games: int) -> list[EnvCollector]:
        def perceive(observation: Any, info: dict[str, np.ndarray]) -> np.ndarray:
            if isinstance(observation, dict):
                return self.policy.features_of(observation["observation"], observation["sheets"])
            return self.policy.features_of(observation)

        setup = self.conditions.setup_for(self.player.needs, self.config.ppo.copies)
        if self.policy.interface.actions != setup.actions:
            raise PixoError(f"ppo.start={name_of(self.config.ppo.start)} learned with another guess=. Ask for that.")
        env = PixoRevealVectorEnv(games, "raise", AutoresetMode.SAME_STEP, setup=setup)
        return [EnvCollector(env, perceive, [self.config.seed, 0])]

    def _task_settings(self) -> dict[str, Any]:
        return self._learned() | {"guess": self.setup.senses.guess, "observe": self.setup.senses.observe}

    def win_rates(self) -> dict[str, float]:
        """Its mean returns at the first cost, on the drawings that it learns from and on others."""
        returns, rules = {}, replace(self.setup.rules, costs=self.setup.rules.costs[:1])
        for split in ("play_train", "play_val") if self.conditions.split == "play_train" else (self.conditions.split,):
            setup = replace(self.conditions, rules=rules, split=split).setup_for(self.player.needs)
            outcomes = play_drawings(self.player, setup, deal_drawings(setup.viewer, 0, REPORT_DRAWINGS))
            returns[f"{split}_return"] = float(outcomes.returns.mean())
        return returns
