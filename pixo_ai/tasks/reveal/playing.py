"""Let an agent play drawings once each. All agents get the same shuffled order, and the same random streams."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pixo_ai.harness.casting import Casting
from pixo_ai.harness.language.transcripts import Said
from pixo_ai.harness.notes import EpisodeNotes, Notes
from pixo_ai.harness.players import Player
from pixo_ai.harness.returns import play_out
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.harness.statistics import Bounds
from pixo_ai.harness.stepper import Stepper
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing
from pixo_ai.tasks.reveal.episodes import RevealEpisodes
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.viewers import BEST_WORD, CONFIDENCE, Viewer


def bounds_at(cost: float) -> Bounds:
    """Of a return."""
    return -cost, 1.0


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
    notes: Notes = field(default_factory=dict)
    transcripts: list[Said] = field(default_factory=list)

    @property
    def returns(self) -> np.ndarray:
        return self.is_right - self.cost * self.opened

    @property
    def scores(self) -> np.ndarray:
        return self.returns

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


class Kept(NamedTuple):
    """Of how many of a comparison's first episodes the decisions are noted, and records are written."""

    decisions: int = 0
    records: int = 0


ONLY_OUTCOMES = Kept()


class Deal(NamedTuple):
    drawings: np.ndarray
    seeds: np.ndarray
    first: int = 0  # the number of its first episode in the comparison

    def part(self, rows: slice) -> "Deal":
        return Deal(self.drawings[rows], self.seeds[rows], self.first + (rows.start or 0))


def deal_drawings(viewer: Viewer, seed: int, count: int | None = None) -> Deal:
    """A deck is sorted by word, so in its own order an episode's number would give its word away."""
    drawings = np.random.default_rng(seed).permutation(len(viewer))[:count]
    return Deal(drawings, deal_seeds(seed, len(drawings)))


def play_drawings(
    player: Player,
    setup: RevealSetup,
    deal: Deal,
    viewer: Viewer | None = None,
    casting: Casting | None = None,
    kept: Kept = ONLY_OUTCOMES,
) -> RevealOutcomes:
    """At the first of the setup's costs, which must be its only one. `viewer` may stand in for the setup's own."""
    (cost,) = setup.rules.costs
    episodes = RevealEpisodes(setup, len(deal.drawings), viewer)
    stepper = Stepper(episodes)
    stepper.start(stepper.rows, deal.seeds)
    episodes.choose(stepper.rows, {"drawing": deal.drawings})
    briefing = RevealBriefing.of(setup, episodes.count, episodes.viewer if player.privileged else None)
    agent = (casting or Casting()).agent_for(player, briefing)
    state = episodes.state

    def situation(rows: np.ndarray) -> Notes:
        seen = episodes.summaries[rows]
        return {"view": state["view"][rows], "confidence": seen[:, CONFIDENCE], "best": seen[:, BEST_WORD].astype(int)}

    noting = EpisodeNotes(deal.first, kept.decisions, situation, kept.records)
    columns, notes, transcripts = play_out(player, agent, stepper, setup.slices, noting)
    return RevealOutcomes(
        cost=cost,
        budget=setup.rules.budget,
        views=state["view"],
        opened=share_of(setup.rules.pattern, state["view"]),
        said=state["said"],
        is_right=state["said"] == state["word"],
        is_own_word=columns["action"] > setup.rules.guess,
        notes=notes,
        transcripts=transcripts,
    )
