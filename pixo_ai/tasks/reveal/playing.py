"""Let agents play every drawing of a split once, all in the same shuffled order and with the same random streams."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import PixoWarning
from pixo_ai.core.parts import blamed
from pixo_ai.harness.isolation import Isolation
from pixo_ai.harness.players import Player
from pixo_ai.tasks.board.agents.dispatch import AgentError, Casting
from pixo_ai.tasks.board.tournament.evaluation import one_thread
from pixo_ai.tasks.board.tournament.matches import deal_seeds
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing, RevealDecisions
from pixo_ai.tasks.reveal.episodes import Episodes
from pixo_ai.tasks.reveal.rules import RevealRules
from pixo_ai.tasks.reveal.setup import RevealConditions, RevealSetup
from pixo_ai.tasks.reveal.viewers import RememberingViewer, Viewer

DRAWINGS_A_PIECE = 1024


@dataclass
class RevealOutcomes:
    """How an agent's episodes at one cost ended, each array with an entry for each drawing."""

    cost: float
    budget: int | None
    views: np.ndarray
    opened: np.ndarray  # the share uncovered
    said: np.ndarray
    is_right: np.ndarray
    is_own_word: np.ndarray  # whether the agent named a word itself, and did not take the action that says the eyes'

    @property
    def returns(self) -> np.ndarray:
        return self.is_right - self.cost * self.opened

    @property
    def scores(self) -> np.ndarray:
        return self.returns

    @classmethod
    def joined(cls, parts: Sequence["RevealOutcomes"]) -> "RevealOutcomes":
        arrays = [name for name, value in vars(parts[0]).items() if isinstance(value, np.ndarray)]
        joined: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays}
        return replace(parts[0], **joined)


class Deal(NamedTuple):
    drawings: np.ndarray
    seeds: np.ndarray

    def part(self, rows: slice) -> "Deal":
        return Deal(self.drawings[rows], self.seeds[rows])


def deal_drawings(viewer: Viewer, seed: int, count: int | None = None) -> Deal:
    """A deck is sorted by word, so in its own order an episode's number would give its word away."""
    drawings = np.random.default_rng(seed).permutation(len(viewer))[:count]
    return Deal(drawings, deal_seeds(seed, len(drawings)))


def _actions_of(player: Player, agent: Any, decisions: RevealDecisions) -> np.ndarray:
    count = len(decisions)
    with blamed(f"the agent {player.name}"):
        actions = np.asarray(agent.act(decisions))
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        raise AgentError(
            f"the agent {player.name} must return {count} whole numbers, one for each decision, but it returned "
            f"{actions.dtype} of shape {actions.shape}."
        )
    return actions


def play_drawings(
    player: Player, setup: RevealSetup, deal: Deal, viewer: Viewer | None = None, casting: Casting | None = None
) -> RevealOutcomes:
    """At the first of the setup's costs, which must be its only one. `viewer` may stand in for the setup's own."""
    (cost,), episodes = setup.rules.costs, Episodes(setup, len(deal.drawings), viewer)
    episodes.deal(episodes.rows, deal.seeds, deal.drawings)
    briefing = RevealBriefing.of(setup, len(episodes.rows), episodes.viewer if player.privileged else None)
    agent = (casting or Casting()).agent_for(player, briefing)
    state, actions = episodes.state, np.zeros(len(episodes.rows), np.int64)
    while len(rows := np.flatnonzero(~state["over"])):
        actions[rows] = _actions_of(player, agent, RevealDecisions.of(episodes, rows, player.privileged))
        if len(illegal := np.flatnonzero(episodes.is_illegal(actions))):
            raise AgentError(
                f"the agent {player.name} broke a rule: {episodes.refusal(illegal[0], actions[illegal[0]])} Choose "
                "among the actions that decisions.mask allows."
            )
        episodes.step(actions)
    return RevealOutcomes(
        cost=cost,
        budget=setup.rules.budget,
        views=state["view"],
        opened=share_of(setup.rules.pattern, state["view"]),
        said=state["said"],
        is_right=state["said"] == state["word"],
        is_own_word=actions > setup.rules.guess,
    )


class RevealPiece(NamedTuple):
    """One agent on some drawings, under each of some rules."""

    entry: str  # unique, so that a process prepares the agent once for all its pieces
    player: Player
    conditions: RevealConditions
    deal: Deal
    settings: list[RevealRules]


class LaidEntry:
    """What a process keeps for all the pieces of one agent."""

    def __init__(self, piece: RevealPiece) -> None:
        self.player, self.isolation = piece.player, Isolation([piece.player], DRAWINGS_A_PIECE)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PixoWarning)  # the comparison has given them already
            self.setup = piece.conditions.setup_for(piece.player.needs)

    def play(self, deal: Deal, rules: RevealRules, viewer: Viewer) -> RevealOutcomes:
        def play_rows(rows: slice) -> RevealOutcomes:
            return play_drawings(self.player, self.setup.under(rules), deal.part(rows), viewer, self.isolation)

        return RevealOutcomes.joined(self.isolation.play(play_rows, len(deal.drawings)))


laid_entries: dict[str, LaidEntry] = {}


def play_solo_piece(piece: RevealPiece) -> list[RevealOutcomes]:
    if piece.entry not in laid_entries:
        laid_entries.clear()
        laid_entries[piece.entry] = LaidEntry(piece)
    laid = laid_entries[piece.entry]
    viewer = laid.setup.viewer if laid.setup.rules.pattern.views else RememberingViewer(laid.setup.viewer)
    with one_thread():
        return [laid.play(piece.deal, rules, viewer) for rules in piece.settings]
