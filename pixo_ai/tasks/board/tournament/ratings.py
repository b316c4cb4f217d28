"""Luce's model of who wins: each agent has a rating, and wins with its share of the ratings at its table."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from pixo_ai.core.intervals import ALPHA, Estimate, holm, wilson
from pixo_ai.tasks.board.game.rules import NOBODY

SMOOTHING = 1e-3  # choix's alpha, which keeps the fit finite where an agent never wins


@dataclass
class Ratings:
    """A fit to some tables. Ratings have a mean of 1, and the table is the unit of their intervals.

    Args:
        tables: `[table, place]` agents, by their numbers.
        winners: `[table, game]` winning places, or `NOBODY`. A game without a winner says nothing about ratings.
        agents: How many there are.
    """

    tables: np.ndarray
    winners: np.ndarray
    agents: int

    @cached_property
    def seats(self) -> np.ndarray:
        """`[table, agent]`: how many each has."""
        return self._by_agent(np.ones(self.tables.shape))

    @cached_property
    def wins(self) -> np.ndarray:
        """`[table, agent]`: how many games each won."""
        return self._by_agent((self.winners[..., None] == np.arange(self.tables.shape[1])).sum(1))

    def _by_agent(self, by_place: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(self.tables), self.agents))
        np.add.at(sums, (np.arange(len(self.tables))[:, None], self.tables), by_place)
        return sums

    @cached_property
    def shares(self) -> np.ndarray:
        """The maximum-likelihood ratings, scaled to sum to 1."""
        import choix

        games = [
            (table[place], table[:place] + table[place + 1 :])
            for table, places in zip(self.tables.tolist(), self.winners.tolist(), strict=True)
            for place in places
            if place != NOBODY
        ]
        return special.softmax(choix.ilsr_top1(self.agents, games, SMOOTHING, max_iter=100_000, tol=1e-5))

    @cached_property
    def _shrunk(self) -> np.ndarray:
        """With half an imagined win for each agent, so that one that never won does not pass for certain."""
        games = self.wins.sum()
        return (self.shares * games + 0.5) / (games + 0.5 * self.agents)

    @cached_property
    def _covariances(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the log ratings: if the model is true, and by the sandwich estimator, which holds if it is not."""
        games = self.wins.sum(1, keepdims=True)
        chances = self.seats * self._shrunk
        chances /= chances.sum(1, keepdims=True)
        information = np.diag((games * chances).sum(0)) - (games * chances).T @ chances
        # Only ratios can be known, so the common level is pinned. What else no game has shown stays all but unknown.
        bread = np.linalg.inv(information + 1 + 1e-9 * np.eye(self.agents))
        residuals = self.wins - games * chances
        return bread, bread @ residuals.T @ residuals @ bread

    def _variance(self, weights: np.ndarray) -> float:
        """Of a weighted sum of the shares, by the delta method: the larger of the two estimates."""
        gradient = self._shrunk * (weights - weights @ self._shrunk)
        return max(float(gradient @ covariance @ gradient) for covariance in self._covariances)

    @property
    def _freedom(self) -> int:
        return max(len(self.tables) - 1, 1)

    def _quantile(self, alpha: float) -> float:
        """Student's, since a few tables say little about their own spread."""
        return float(special.stdtrit(self._freedom, 1 - alpha / 2))

    def estimates(self) -> list[Estimate]:
        """Each agent's rating, with Wilson's interval on as many games as the fit is worth."""
        estimates = []
        for share, shrunk, weights in zip(self.shares, self._shrunk, np.eye(self.agents), strict=True):
            low, high = wilson(share, shrunk * (1 - shrunk) / self._variance(weights), self._quantile(ALPHA))
            estimates.append(Estimate(*(float(self.agents * end) for end in (share, low, high))))
        return estimates

    def differences(self) -> dict[tuple[int, int], tuple[Estimate, float]]:
        """For each two agents: intervals that hold all together (Bonferroni), and p-values after Holm's method."""
        pairs = list(combinations(range(self.agents), 2))
        z = self._quantile(ALPHA / len(pairs))
        estimates = []
        raw = []
        for pair in pairs:
            weights = np.zeros(self.agents)
            weights[list(pair)] = 1, -1
            gap = weights @ self.shares
            error = np.sqrt(self._variance(weights))
            ends = np.clip([gap, gap - z * error, gap + z * error], -1, 1)
            estimates.append(Estimate(*(self.agents * ends).tolist()))
            raw.append(float(2 * special.stdtr(self._freedom, -abs(gap) / error)))
        return dict(zip(pairs, zip(estimates, holm(raw), strict=True), strict=True))

    def predicted(self, agent: int, opponents: list[int]) -> tuple[float, float]:
        """An agent's chance of winning at one table, and the variance of that figure."""
        total = self.shares[[agent, *opponents]].sum()
        chance = self.shares[agent] / total
        weights = -chance * np.bincount([agent, *opponents], minlength=self.agents)
        weights[agent] += 1
        return float(chance), self._variance(weights / total)
