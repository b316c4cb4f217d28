"""One drawing, as a task."""

from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self

from pixo_ai.core.errors import check_integer
from pixo_ai.eyes.loading import eyes_for
from pixo_ai.eyes.no_eyes import implied_by
from pixo_ai.harness.evaluator import MAX_RECORDS
from pixo_ai.harness.options import Option, options_of
from pixo_ai.harness.task import Task
from pixo_ai.tasks.reveal.agents.loading import BASELINES, RevealRoster
from pixo_ai.tasks.reveal.episodes import RevealEpisodes
from pixo_ai.tasks.reveal.rules import CURVE, REVEAL, RevealSenses, read_costs
from pixo_ai.tasks.reveal.setup import RevealConditions, read_settings


class Reveal(Task):
    """Uncover regions of one drawing, each at a price, and then guess its word.

    Args:
        pattern: The regions: quadrants, grid3, grid4, strokes, a .npy file of masks, or a module:function that gives
            them.
        cost: The price of the whole sheet: 0.4, or 0 with a budget. From a list, a training draws one for each
            episode, and results are given at each.
        budget: Exactly so many regions are uncovered before the guess.
        curve: The costs along the report's curves; [] leaves them out.
        records: How many of each agent's first drawings to write out, for each cost.
        **settings: The keywords of `RevealSenses`, and `data`, `words` and `split`.
    """

    name = REVEAL
    baselines = BASELINES
    benchmarks = MappingProxyType({"reveal": "pixo_ai.tasks.reveal.benchmarks"})
    roster = RevealRoster
    evaluation = "pixo_ai.tasks.reveal.evaluation:RevealEvaluation"
    training = "pixo_ai.tasks.reveal.training:RevealTraining"
    reporter = "pixo_ai.tasks.reveal.reporter:RevealReporter"

    def __init__(
        self,
        pattern: Any = "quadrants",
        cost: Any = None,
        budget: int | None = None,
        curve: Any = CURVE,
        records: int = 0,
        **settings: Any,
    ) -> None:
        self.usual = read_settings({"pattern": pattern, "cost": cost, "budget": budget, **settings})
        self.split = self.usual.split
        self.curve = read_costs("curve", curve or [])
        self.records = check_integer("records", records, 0, MAX_RECORDS)
        self.copies = 0  # distorted ones of each drawing, in its episodes
        self.adjusted = implied_by(self.usual.senses)
        if self.usual.senses.eyes is None:
            self.adjusted = {"eyes": eyes_for(self.usual.rules.pattern)}

    @classmethod
    def at(cls, conditions: RevealConditions, curve: Any = CURVE, copies: int = 0) -> Self:
        """With these conditions in place of the settings."""
        task = cls(curve=curve)
        task.usual = conditions
        task.split = conditions.split
        task.copies = copies
        return task

    @classmethod
    def options(cls) -> dict[str, Option]:
        drawings = {"data": Option(None, cls, "data")}
        return drawings | options_of(cls, parts=["pattern"]) | options_of(RevealSenses, parts=["eyes"])

    @property
    def conditions(self) -> RevealConditions:
        return replace(self.usual, split=self.split)

    def at_first_cost(self) -> "Reveal":
        """With no other costs, and no curve."""
        rules = replace(self.usual.rules, costs=self.usual.rules.costs[:1])
        return Reveal.at(replace(self.conditions, rules=rules), curve=())

    def episodes(self, count: int) -> RevealEpisodes:
        return RevealEpisodes(self.conditions.setup_for({}, self.copies), count)
