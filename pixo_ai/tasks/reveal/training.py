"""A policy's training on single drawings."""

from dataclasses import replace
from typing import Any

import numpy as np

from pixo_ai.core.errors import notify
from pixo_ai.core.parts import Part
from pixo_ai.eyes.loading import source_hashes
from pixo_ai.harness.agents import TaskDecisions, draw
from pixo_ai.harness.stepper import Stepper
from pixo_ai.learning.games import Games
from pixo_ai.learning.policy import Interface
from pixo_ai.learning.training import Training
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing
from pixo_ai.tasks.reveal.episodes import RevealEpisodes
from pixo_ai.tasks.reveal.playing import deal_drawings, play_drawings
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.task import Reveal

SAMPLE_EPISODES, SCORED_DRAWINGS = 512, 2048


class RevealTraining(Training):
    task: Reveal

    @property
    def setup(self) -> RevealSetup:
        return self.task.conditions.setup_for(self.needs())

    @classmethod
    def read_keys(cls, algorithm: Part, task: Any) -> set[str]:
        return super().read_keys(algorithm, task) | {"ppo.copies"}

    def new_algorithm(self) -> Any:
        if (gamma := getattr(self.algorithm_settings, "gamma", 1)) < 1:
            notify(f"gamma={gamma} makes each region cost more than `cost` says. For this task, gamma should be 1.")
        return super().new_algorithm()

    def sample(self) -> tuple[RevealBriefing, TaskDecisions]:
        """With every number of open regions as often as any other."""
        setup = self.setup
        stepper = Stepper(episodes := RevealEpisodes(setup, SAMPLE_EPISODES))
        stepper.start(stepper.rows, stepper.rows)
        most = setup.rules.pattern.regions if setup.rules.budget is None else setup.rules.budget
        lengths = stepper.rows % (most + 1)
        rng = np.random.default_rng(0)
        for step in range(lengths.max()):
            rows = np.flatnonzero(lengths > step)
            episodes.step(rows, draw(episodes.mask(rows)[:, : setup.rules.guess], rng.random(SAMPLE_EPISODES)[rows]))
        return RevealBriefing.of(setup), stepper.decisions(stepper.rows, setup.slices)

    def interface(self, briefing: RevealBriefing, sample: TaskDecisions, inputs: int) -> Interface:
        words = briefing.words if briefing.senses.guess == "words" else None
        return replace(super().interface(briefing, sample, inputs), words=words)

    def word_actions(self) -> range:
        return RevealEpisodes(self.setup, 1).word_actions

    def games(self, table: Any, opponent: Any, count: int, seed: list[int]) -> Games:
        conditions = replace(self.task.conditions, senses=self.setup.senses)
        return Games(Reveal.at(conditions, copies=self.practice.copies).episodes(count), self.policy, seed)

    def plays_only_our_code(self) -> bool:
        return False  # eyes may be asked as it plays, and they may be a user's

    def learned(self) -> dict[str, Any]:
        rules, about = self.setup.rules, self.setup.viewer.about
        return super().learned() | {
            "pattern": rules.pattern.hash,
            "pattern_name": rules.pattern.name,
            "costs": list(rules.costs),
            "budget": rules.budget,
            "reads_features": self.policy.interface.columns > self.setup.slices["cost"].stop,
            "eyes": [about["eyes"]],
            "data": about["data"],
        }

    def input_hashes(self) -> dict[str, str]:
        about = self.setup.viewer.about
        own = {"data": about["data"], "eyes": about["eyes"]}
        return super().input_hashes() | source_hashes(self.setup.senses.eyes) | own

    def task_settings(self) -> dict[str, Any]:
        return self.learned() | {"guess": self.setup.senses.guess, "observe": self.setup.senses.observe}

    def where(self) -> str:
        return "of one drawing"

    def score(self, task: Reveal) -> float:
        setup = task.at_first_cost().conditions.setup_of(self.player)
        return float(play_drawings(self.player, setup, deal_drawings(setup.viewer, 0, SCORED_DRAWINGS)).returns.mean())
