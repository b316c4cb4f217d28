"""Let agents play every drawing of a split once, all in the same shuffled order and with the same random streams."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pixo_ai.agents.dispatch import AgentError
from pixo_ai.agents.loading import Player
from pixo_ai.agents.solo.orders import share_of
from pixo_ai.agents.solo.protocol import SoloBriefing, SoloDecisions
from pixo_ai.arena.matches import deal_seeds
from pixo_ai.arena.tournament import one_thread
from pixo_ai.core.errors import PixoWarning
from pixo_ai.core.parts import blamed
from pixo_ai.solo.episodes import Episodes
from pixo_ai.solo.rules import SoloRules
from pixo_ai.solo.setup import SoloConditions, SoloSetup
from pixo_ai.solo.viewers import RememberingViewer, Viewer


@dataclass
class SoloOutcomes:
    """How an agent's episodes at one cost ended, each array with an entry for each drawing."""

    cost: float
    budget: int | None
    views: np.ndarray
    opened: np.ndarray  # the share uncovered
    said: np.ndarray
    is_right: np.ndarray

    @property
    def returns(self) -> np.ndarray:
        return self.is_right - self.cost * self.opened

    @classmethod
    def joined(cls, parts: Sequence["SoloOutcomes"]) -> "SoloOutcomes":
        columns = zip(*((part.views, part.opened, part.said, part.is_right) for part in parts), strict=True)
        return cls(parts[0].cost, parts[0].budget, *map(np.concatenate, columns))


class Deal(NamedTuple):
    drawings: np.ndarray
    seeds: np.ndarray


def deal_drawings(viewer: Viewer, seed: int, count: int | None = None) -> Deal:
    """A deck is sorted by word, so in its own order an episode's number would give its word away."""
    drawings = np.random.default_rng(seed).permutation(len(viewer))[:count]
    return Deal(drawings, deal_seeds(seed, len(drawings)))


def _actions_of(player: Player, decisions: SoloDecisions) -> np.ndarray:
    count = len(decisions)
    with blamed(f"the agent {player.name}"):
        actions = np.asarray(player.agent.act(decisions))
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        raise AgentError(
            f"the agent {player.name} must return {count} whole numbers, one for each decision, but it returned "
            f"{actions.dtype} of shape {actions.shape}."
        )
    return actions


def brief(player: Player, setup: SoloSetup, capacity: int, viewer: Viewer) -> None:
    if hasattr(player.agent, "prepare"):
        with blamed(f"the agent {player.name}"):
            player.agent.prepare(SoloBriefing.of(setup, capacity, viewer if player.privileged else None))


def play_drawings(player: Player, setup: SoloSetup, deal: Deal, viewer: Viewer | None = None) -> SoloOutcomes:
    """At the first of the setup's costs, which must be its only one. `viewer` may stand in for the setup's own."""
    (cost,), episodes = setup.rules.costs, Episodes(setup, len(deal.drawings), viewer)
    episodes.deal(episodes.rows, deal.seeds, deal.drawings)
    brief(player, setup, len(episodes.rows), episodes.viewer)
    state, actions = episodes.state, np.zeros(len(episodes.rows), np.int64)
    while len(rows := np.flatnonzero(~state["over"])):
        actions[rows] = _actions_of(player, SoloDecisions.of(episodes, rows, player.privileged))
        if len(illegal := np.flatnonzero(episodes.is_illegal(actions))):
            raise AgentError(
                f"the agent {player.name} broke a rule: {episodes.refusal(illegal[0], actions[illegal[0]])} Choose "
                "among the actions that decisions.mask allows."
            )
        episodes.step(actions)
    opened = share_of(setup.rules.pattern, state["view"])
    return SoloOutcomes(cost, setup.rules.budget, state["view"], opened, state["said"], state["said"] == state["word"])


class SoloPiece(NamedTuple):
    player: Player
    conditions: SoloConditions
    deal: Deal
    settings: list[SoloRules]


def play_solo_piece(piece: SoloPiece) -> list[SoloOutcomes]:
    """One agent on some drawings, under each of some rules."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PixoWarning)  # the comparison has given them already
        setup = piece.conditions.setup_for(piece.player.needs)
    viewer = setup.viewer if setup.rules.pattern.views else RememberingViewer(setup.viewer)
    with one_thread():
        return [play_drawings(piece.player, setup.under(rules), piece.deal, viewer) for rules in piece.settings]
