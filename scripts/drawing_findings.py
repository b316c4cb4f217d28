"""The findings on how to draw. From a checkout: `python -m scripts.drawing_findings DATA [EYES...]`, or its agents."""

import sys
from typing import Any

import numpy as np

from pixo_ai.hands.hand import Hand
from pixo_ai.hands.loading import load_hand
from pixo_ai.hands.placed import PLACEMENTS
from pixo_ai.harness.players import Seated
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.harness.statistics import win_rate
from pixo_ai.tasks.board.agents.drafting.choosing import ease
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.tournament.matches import Conditions, play_deals
from pixo_ai.tasks.board.tournament.results import drawer_of

DEALS = 512  # in a batch
OWN_EYES = {"sharp": "sharp", "weak": "sharp", "keen": "keen"}  # the drawer's, by the guessers'
KINDS = {
    "as drawn": ["as drawn"],
    "mirrored": ["mirrored"],
    "turned": ["turned right", "upside down", "turned left"],
    "shrunk": ["shrunk"],
    "under one door": [name for name in PLACEMENTS if name.startswith("under")],
    "repeated": ["repeated"],
}


class Easiest(Tactician):
    """The tactician, always with the easiest of eight drafts."""

    needs: Any = {"drafts": 8}  # noqa: RUF012

    def score_drafts(self, observations: np.ndarray, drafts: int) -> np.ndarray:
        return ease(observations, drafts)


class Hardest(Easiest):
    """And with the hardest."""

    def score_drafts(self, observations: np.ndarray, drafts: int) -> np.ndarray:
        return -ease(observations, drafts)


def always_placed(hand: Hand, players: int, guessers: str, placements: list[str], games: int) -> str:
    """A tactician whose every drawing is in one of some placements, against plain ones with the eyes `guessers`."""
    agent = load_player(Seated("drawer", "tactician", {"hand": hand, "eyes": OWN_EYES[guessers]}))
    field = load_player(f"tactician@{guessers}")
    conditions = Conditions(Rules(players=players))
    setup = conditions.setup_for(agent, field)
    # Each place in a drawing's group gets the beliefs about one of those placements, in turn.
    drawn = setup.beliefs.drawings[:, len(setup.decks[0]) :]
    numbers = [PLACEMENTS.index(name) for name in placements]
    rows = np.arange(drawn.shape[1])
    drawn[:] = drawn[:, rows - rows % len(PLACEMENTS) + np.resize(numbers, len(rows))]
    seeds = deal_seeds(0, games // players)
    parts = [play_deals(agent, field, conditions, setup, seeds[at : at + DEALS]) for at in range(0, len(seeds), DEALS)]
    rate, low, high = win_rate(np.concatenate([part.won for part in parts]))
    named = drawer_of(np.concatenate([part.tallies for part in parts]))["named"]
    return f"{rate:.1%} ({low:.1%} to {high:.1%}), of drawings named {named:.1%}"


def main(data: str, *eyes: str, games: int = 2400) -> None:
    hand = load_hand("placed", data, "play_test")
    for guessers in eyes or OWN_EYES:
        for players in (3, 4, 6):
            for kind, placements in KINDS.items():
                found = always_placed(hand, players, guessers, placements, games)
                print(f"{guessers} guessers, {players} players, {kind}: {found}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
