"""The drafts of a table's games: what waits for a choice, and what the recorded games were offered."""

import copy
from typing import Any

import numpy as np

from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.game.rules import NOBODY
from pixo_ai.tasks.board.table.beliefs import Beliefs
from pixo_ai.tasks.board.table.drafts import Offer, check_drafts, make_offers, show_drafts, take_drafts
from pixo_ai.tasks.board.table.layout import MAX_DRAFTS, DraftsOffered
from pixo_ai.tasks.board.table.setup import Setup


class Offers:
    """It works on the table's own `games`, `contexts` and `tallies`. The first `recorded` games keep a history."""

    def __init__(
        self, setup: Setup, games: np.ndarray, contexts: np.ndarray, tallies: np.ndarray, recorded: int
    ) -> None:
        self.setup = setup
        self.games = games
        self.contexts = contexts
        self.tallies = tallies
        self.offers = np.zeros(len(games), Offer.dtype)
        self.history: list[dict[int, list[int]]] = [{} for _ in range(recorded)]  # by the number of the fill

    @property
    def _shared(self) -> tuple[Any, Any, Any, Any]:
        return self.games, self.contexts, self.offers, self.setup.drawers

    def copied(self, rows: np.ndarray, games: np.ndarray, contexts: np.ndarray, tallies: np.ndarray) -> "Offers":
        """Those of some rows, for copies of their games."""
        other = copy.copy(self)
        other.games = games
        other.contexts = contexts
        other.tallies = tallies
        other.offers = self.offers[rows]
        other.history = []
        return other

    def clear(self, rows: np.ndarray) -> None:
        self.offers[rows] = np.zeros(1, Offer.dtype)
        for row in rows[rows < len(self.history)]:
            self.history[row] = {}

    def check(self, rows: np.ndarray, actions: np.ndarray, is_legal: np.ndarray) -> None:
        check_drafts(*self._shared, rows, actions, is_legal)

    def why_illegal(self, row: int, action: object) -> str | None:
        """None, unless a draft is due."""
        seat, due = self.games["seat"][row], self.offers["due"][row]
        first = self.setup.layouts[self.contexts["senses"][row, seat]].first_draft
        legal = f"{first} to {first + due - 1} (choose a draft)"
        return f"action {action} is illegal for seat {seat} now. The legal actions are {legal}." if due else None

    def take(self, rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Play the actions that choose a draft, and return those that are left for the engine."""
        left = actions.copy()
        take_drafts(*self._shared, self.tallies, rows, left)
        return left

    def make(self, rows: np.ndarray) -> np.ndarray:
        """Let the hands draw for games that have just been played on. Returns the places where a drawing changed."""
        has_changed = np.zeros(len(rows), np.bool_)
        make_offers(*self._shared, rows, has_changed)
        for row in rows[has_changed & (rows < len(self.history))]:
            if due := self.offers["due"][row]:
                self.history[row][int(self.tallies["fills"][row].sum())] = self.offers["drawings"][row, :due].tolist()
        return np.flatnonzero(has_changed & bool(self.setup.hands))

    def show(
        self, beliefs: Beliefs, rows: np.ndarray, status: np.ndarray, observation: np.ndarray, mask: np.ndarray
    ) -> None:
        shown = np.zeros(1, DraftsOffered.dtype)
        show_drafts(*self._shared, beliefs, rows, status, observation, mask, shown, shown.view(np.float32))

    def seen_by(self, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """`[rows, MAX_DRAFTS]`: the drawings that each seat is choosing among, and else NOBODY."""
        due = self.offers["due"][rows] * (self.games["seat"][rows] == seats)
        return np.where(np.arange(MAX_DRAFTS) < due[:, None], self.offers["drawings"][rows], NOBODY)

    def annotate(self, row: int, fills: list[Line], drawings: list[int]) -> None:
        """Add to a record's fills their drafts, and the strokes of what a hand drew, which no data set holds."""
        for number, (line, drawing) in enumerate(zip(fills, drawings, strict=True)):
            drafts = self.history[row].get(number, [])
            if drafts:
                line["drafts"] = [self.setup.ids[draft] for draft in drafts]
            if self.setup.strokes_of(drawing) is not None:
                line["strokes"] = {self.setup.ids[one]: self.setup.strokes_of(one) for one in drafts or [drawing]}
