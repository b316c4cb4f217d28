"""Compare agents on single drawings: at the costs that were asked for, and along a curve of others."""

import copy
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.parts import name_of
from pixo_ai.core.progress import progress
from pixo_ai.eyes.drawings import caveats
from pixo_ai.eyes.loading import described_eyes, source_hashes
from pixo_ai.harness.entrants import entrants_of
from pixo_ai.harness.players import Player
from pixo_ai.harness.workers import spread
from pixo_ai.tasks.board.tournament.evaluation import FITTED_ON_PLAY, Introduction
from pixo_ai.tasks.reveal.agents import fits
from pixo_ai.tasks.reveal.agents.baselines import Adaptive, Fitted
from pixo_ai.tasks.reveal.agents.loading import load_solo_player
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing
from pixo_ai.tasks.reveal.frontier import Frontier
from pixo_ai.tasks.reveal.library import NothingToFitError
from pixo_ai.tasks.reveal.playing import (
    DRAWINGS_A_PIECE,
    RevealOutcomes,
    RevealPiece,
    deal_drawings,
    laid_entries,
    play_solo_piece,
)
from pixo_ai.tasks.reveal.results import RevealComparison
from pixo_ai.tasks.reveal.rules import CURVE, RevealRules
from pixo_ai.tasks.reveal.setup import RevealConditions, RevealSetup


def players_of(specs: Any, conditions: RevealConditions) -> list[Player]:
    players = [load_solo_player(spec, conditions.rules.pattern, name) for name, spec in entrants_of(specs)]
    for place, player in enumerate(players):
        if isinstance(player.agent, Adaptive) and conditions.setup_for(player.needs).viewer.feature_size:
            players[place] = replace(player, needs=player.needs | {"observe": "features"})
    return players


def _other_terms(player: Player, rules: RevealRules) -> str | None:
    learned = player.learned.get("costs")
    if not learned:
        return None
    if (budget := player.learned["budget"]) != rules.budget:
        return f"{player.name} learned with {'no budget' if budget is None else f'budget={budget}'}, unlike here."
    if min(rules.costs) < min(learned) or max(rules.costs) > max(learned):
        return f"{player.name} learned at cost={learned}, so it may misjudge others."
    return None


def introduce_solo(players: Sequence[Player], conditions: RevealConditions) -> Introduction:
    """Load all that the players need before any plays."""
    usual, seated, hashes = conditions.setup_for({}), {}, {"pattern": conditions.rules.pattern.hash}
    notes: list[str | None] = []
    parts: dict[str, Any] = {}
    for player in players:
        setup = conditions.setup_for(player.needs)
        eyes, viewer = setup.senses.eyes, setup.viewer
        if list(viewer.ids) != list(usual.viewer.ids):
            raise PixoError(f"the eyes of {player.name} hold other drawings than the rest. Give them all one data=.")
        seated[player.name] = vars(setup.senses) | {"eyes": name_of(eyes), "privileged": player.privileged}
        hashes |= {"data": viewer.about["data"]} | player.hashes() | source_hashes(eyes)
        hashes["eyes" if eyes == usual.senses.eyes else f"eyes ({name_of(eyes)})"] = viewer.about["eyes"]
        parts |= {player.name: player.described(), name_of(eyes): described_eyes(eyes)}
        notes += caveats(conditions.source, viewer.deck) + [FITTED_ON_PLAY] * (conditions.split == "play_train")
        notes += [player.other_eyes(viewer.deck), player.known_drawings(viewer.deck), _other_terms(player, setup.rules)]
        if isinstance(player.agent, Fitted):
            copy.copy(player.agent).prepare(RevealBriefing.of(setup))  # fitted once, here, and not in every worker
            notes += [] if player.agent.refit else fits.caveats(setup.training)
    parts = {name: part for name, part in parts.items() if part}
    return Introduction(seated, list(dict.fromkeys(filter(None, notes))), hashes, parts)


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


def compare_solo(
    players: Sequence[Player],
    conditions: RevealConditions,
    curve: Sequence[float] = CURVE,
    seed: int = 0,
    drawings: int | None = None,
    workers: int = 1,
    ray: str | None = None,
    expected: bool = False,
) -> RevealComparison:
    """On the whole split, or on so many `drawings` of it. Caveats are given as warnings, unless they are `expected`."""
    seated, notes, hashes, _ = introduce_solo(players, conditions)
    for note in () if expected else notes:
        notify(note)
    rules, setup = conditions.rules, conditions.setup_for({})
    deal, asked = deal_drawings(setup.viewer, seed, drawings), [replace(rules, costs=(cost,)) for cost in rules.costs]
    curves = {player.name: _curve_of(player, rules, curve) for player in players}
    token = uuid.uuid4().hex
    pieces = [
        RevealPiece(
            f"{token}{player.name}",
            player,
            conditions,
            deal.part(slice(start, start + DRAWINGS_A_PIECE)),
            list(dict.fromkeys(asked + curves[player.name])),
        )
        for player in players
        for start in range(0, len(deal.drawings), DRAWINGS_A_PIECE)
    ]
    found: dict[tuple[str, RevealRules], list[RevealOutcomes]] = {}
    with progress("Playing", len(pieces)) as advance:
        for piece, played in zip(pieces, spread(play_solo_piece, pieces, workers, ray), strict=True):
            for setting, outcomes in zip(piece.settings, played, strict=True):
                found.setdefault((piece.player.name, setting), []).append(outcomes)
            advance(1)
    laid_entries.clear()
    viewer = setup.viewer
    refit = any(isinstance(player.agent, Fitted) and player.agent.refit for player in players)
    return RevealComparison(
        rules=rules,
        split=conditions.split,
        outcomes={name: [RevealOutcomes.joined(found[name, setting]) for setting in asked] for name in curves},
        curves={name: [RevealOutcomes.joined(found[name, setting]) for setting in own] for name, own in curves.items()},
        frontier=_frontier(setup, deal.drawings, refit) if curve else None,
        ids=[viewer.ids[drawing] for drawing in deal.drawings],
        words=[viewer.words[word] for word in viewer.word[deal.drawings]],
        vocabulary=viewer.words,
        agents=seated,
        caveats=notes,
        hashes=hashes,
    )
