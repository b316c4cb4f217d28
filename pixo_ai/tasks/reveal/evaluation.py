"""Compare agents on single drawings: at the costs that were asked for, and along a curve of others."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of
from pixo_ai.eyes.drawings import caveats
from pixo_ai.eyes.lazy_deck import LiveDeck
from pixo_ai.eyes.loading import described_eyes, source_hashes
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.evaluator import FITTED_ON_PLAY, MAX_RECORDS, Entry, Evaluation, Introduction, Piece, joined
from pixo_ai.harness.isolation import Isolation
from pixo_ai.harness.notes import joined_notes
from pixo_ai.harness.players import Player
from pixo_ai.harness.task import TRAIN
from pixo_ai.tasks.reveal.agents import fits
from pixo_ai.tasks.reveal.agents.baselines import Adaptive, Fitted
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing
from pixo_ai.tasks.reveal.frontier import Frontier
from pixo_ai.tasks.reveal.library import NothingToFitError
from pixo_ai.tasks.reveal.playing import Deal, Kept, RevealOutcomes, deal_drawings, play_drawings
from pixo_ai.tasks.reveal.results import RevealComparison
from pixo_ai.tasks.reveal.rules import RevealRules
from pixo_ai.tasks.reveal.setup import RevealConditions, RevealSetup
from pixo_ai.tasks.reveal.task import Reveal
from pixo_ai.tasks.reveal.viewers import RememberingViewer, Viewer

DRAWINGS_A_PIECE = 1024


def player_of(entrant: Entrant, conditions: RevealConditions) -> Player:
    """`adaptive` reads the eyes' features where they have any."""
    player = entrant.load()
    if isinstance(player.agent, Adaptive) and conditions.setup_of(player).viewer.feature_size:
        return replace(player, needs=player.needs | {"observe": "features"})
    return player


@dataclass
class RevealEntry(Entry):
    """One agent under each of some rules. A piece's arrays are `[rules, drawings]`."""

    entrant: Entrant
    conditions: RevealConditions
    settings: list[RevealRules]
    kept: Kept  # at each of the costs that were asked for

    def start(self) -> None:
        self.player = player_of(self.entrant, self.conditions)
        self.setup = self.conditions.setup_of(self.player)
        self.isolation = Isolation([self.player], DRAWINGS_A_PIECE, has_repeats=False)

    def play(self, deal: Deal) -> Piece:
        viewer = self.setup.viewer
        if isinstance(viewer.deck, LiveDeck):
            viewer = RememberingViewer(viewer)
        played = [self._under(place, deal, viewer) for place in range(len(self.settings))]
        arrays = {name: np.stack([piece.arrays[name] for piece in played]) for name in played[0].arrays}
        said = [one for piece in played for one in piece.said]
        return Piece(arrays, notes=joined_notes(piece.notes for piece in played), said=said)

    def expected_calls(self, deals: Sequence[Deal]) -> dict[str, float]:
        """If it uncovers all that it may, before each guess."""
        if not self.player.costly:
            return {}
        looks = [rules.pattern.regions if rules.budget is None else rules.budget for rules in self.settings]
        return {self.player.name: (sum(looks) + len(looks)) * sum(len(deal.drawings) for deal in deals)}

    def _under(self, place: int, deal: Deal, viewer: Viewer) -> Piece:
        rules = self.settings[place]
        kept = self.kept if place < len(self.setup.rules.costs) else Kept()  # those that were asked for come first

        def play_rows(rows: slice) -> RevealOutcomes:
            return play_drawings(self.player, self.setup.under(rules), deal.part(rows), viewer, self.isolation, kept)

        parts = self.isolation.play(play_rows, len(deal.drawings))
        if notes := joined_notes(part.notes for part in parts):
            notes["place"] = np.full(len(notes["game"]), place)
        said = [replace(one, place=place) for part in parts for one in part.transcripts]
        return Piece(joined([part.arrays for part in parts]), notes=notes, said=said)


def _other_terms(player: Player, rules: RevealRules) -> str | None:
    learned = player.learned.get("costs")
    if not learned:
        return None
    if (budget := player.learned["budget"]) != rules.budget:
        return f"{player.name} learned with {'no budget' if budget is None else f'budget={budget}'}, unlike here."
    if min(rules.costs) < min(learned) or max(rules.costs) > max(learned):
        return f"{player.name} learned at cost={learned}, so it may misjudge others."
    return None


def _curve_of(player: Player, rules: RevealRules, costs: Sequence[float]) -> list[RevealRules]:
    """With a budget, the curve runs over the smaller ones. A policy's keeps to the costs that it learned at."""
    if not costs:
        return []
    if rules.budget is not None:
        budgets = range(1, rules.budget + 1) or [0]
        return [replace(rules, costs=rules.costs[:1], budget=budget) for budget in budgets]
    if learned := player.learned.get("costs"):
        costs = [cost for cost in costs if min(learned) <= cost <= max(learned)]
    return [replace(rules, costs=(cost,)) for cost in sorted({*costs, *rules.costs}, reverse=True)]


def _frontier(setup: RevealSetup, drawings: np.ndarray, refit: bool) -> Frontier | None:
    """The views are chosen on `play_train`, and scored on the drawings in play."""
    if not setup.senses.has_eyes:
        return None
    try:
        fitted, budget = fits.order_fit(setup.training, refit).views, setup.rules.budget
    except NothingToFitError:
        return None
    if budget is None:
        views = fitted.frontier()
    else:
        views = np.array([fitted.best(setup.rules.costs[0], count) for count in range(budget + 1)])
    is_right = setup.viewer.is_right(drawings, setup.viewer.survey(drawings, views))
    return Frontier(share_of(setup.rules.pattern, views), is_right.T)


class RevealEvaluation(Evaluation):
    """On the whole split, or on as many of its drawings as the schedule has `games`."""

    task: Reveal
    when_costly = MappingProxyType({"curve": [], "records": MAX_RECORDS})

    def change(self, options: Mapping[str, Any]) -> None:
        self.task = copy.copy(self.task)
        vars(self.task).update(options)

    @property
    def kept(self) -> Kept:
        return Kept(self.schedule.decisions, self.task.records)

    @cached_property
    def players(self) -> list[Player]:
        return [player_of(entrant, self.task.conditions) for entrant in self.entrants]

    @cached_property
    def setup(self) -> RevealSetup:
        """For an agent with no needs."""
        return self.task.conditions.setup_for({})

    @cached_property
    def deal(self) -> Deal:
        return deal_drawings(self.setup.viewer, self.schedule.seed, self.schedule.games)

    def introduce(self) -> Introduction:
        introduction = Introduction(hashes={"pattern": self.setup.rules.pattern.hash})
        for player in self.players:
            self._introduce(player, introduction)
        return introduction

    def _introduce(self, player: Player, introduction: Introduction) -> None:
        setup = self.task.conditions.setup_of(player)
        eyes, viewer = setup.senses.eyes, setup.viewer
        if list(viewer.ids) != list(self.setup.viewer.ids):
            raise PixoError(f"the eyes of {player.name} hold other drawings than the rest. Give them all one data=.")
        introduction.seated[player.name] = setup.senses.described() | {"privileged": player.privileged}
        introduction.hashes |= {"data": viewer.about["data"]} | player.hashes() | source_hashes(eyes)
        introduction.hashes["eyes" if eyes == self.setup.senses.eyes else f"eyes ({name_of(eyes)})"] = viewer.about[
            "eyes"
        ]
        introduction.meet(player)
        introduction.describe(name_of(eyes), described_eyes(eyes))
        introduction.note(*caveats(setup.source, viewer.deck), FITTED_ON_PLAY if setup.split == TRAIN else None)
        introduction.note(player.other_eyes(viewer.deck), *player.caveats(viewer.about["split"]))
        introduction.note(_other_terms(player, setup.rules), player.borrowed_eyes(self.setup.senses))
        if isinstance(player.agent, Fitted):
            copy.copy(player.agent).prepare(RevealBriefing.of(setup))  # fitted once, here, and not in every worker
            if not player.agent.refit:
                introduction.note(*fits.caveats(setup.training))

    def _asked(self) -> list[RevealRules]:
        return [replace(self.setup.rules, costs=(cost,)) for cost in self.setup.rules.costs]

    def _curve(self, player: Player) -> list[RevealRules]:
        return _curve_of(player, self.setup.rules, self.task.curve)

    def _settings(self, player: Player) -> list[RevealRules]:
        return list(dict.fromkeys(self._asked() + self._curve(player)))

    def entries(self) -> list[tuple[Entry, Sequence[Any]]]:
        starts = range(0, len(self.deal.drawings), DRAWINGS_A_PIECE)
        deals = [self.deal.part(slice(start, start + DRAWINGS_A_PIECE)) for start in starts]
        return [
            (RevealEntry(self.sent(entrant), self.task.conditions, self._settings(player), self.kept), deals)
            for entrant, player in zip(self.entrants, self.players, strict=True)
        ]

    def conclude(self, played: list[list[Piece]]) -> RevealComparison:
        outcomes = {}
        curves = {}
        for player, pieces in zip(self.players, played, strict=True):
            arrays = joined([piece.arrays for piece in pieces], axis=1)
            found = {
                rules: RevealOutcomes(
                    rules.costs[0], rules.budget, **{name: rows[place] for name, rows in arrays.items()}
                )
                for place, rules in enumerate(self._settings(player))
            }
            for place, one in enumerate(found.values()):
                one.transcripts = [said for piece in pieces for said in piece.said if said.place == place]
            outcomes[player.name] = [found[rules] for rules in self._asked()]
            notes = joined_notes(piece.notes for piece in pieces)
            for place, asked in enumerate(outcomes[player.name]):
                asked.notes = {name: column[notes["place"] == place] for name, column in notes.items()}
            curves[player.name] = [found[rules] for rules in self._curve(player)]
        viewer, drawings = self.setup.viewer, self.deal.drawings
        refit = any(isinstance(player.agent, Fitted) and player.agent.refit for player in self.players)
        return RevealComparison(
            rules=self.setup.rules,
            split=self.task.split,
            outcomes=outcomes,
            curves=curves,
            frontier=_frontier(self.setup, drawings, refit) if self.task.curve else None,
            ids=[viewer.ids[drawing] for drawing in drawings],
            words=[viewer.words[word] for word in viewer.word[drawings]],
            vocabulary=viewer.words,
            agents=self.introduction.seated,
            caveats=self.introduction.caveats,
            hashes=self.introduction.hashes,
            kept=self.kept,
        )

    def alone(self, split: str) -> "RevealEvaluation":
        return RevealEvaluation(self.task.on(split).at_first_cost(), self.entrants[:1], self.unnoted)
