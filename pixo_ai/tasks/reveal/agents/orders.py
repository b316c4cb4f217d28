"""The best fixed views of a pattern, and the best order through them, by a beam search on training drawings."""

from dataclasses import dataclass

import numpy as np

from pixo_ai.core.progress import progress
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.tasks.reveal.viewers import TRUE_PROBABILITY, Viewer

SURVEYED_TOGETHER = 2**18  # beliefs
SCREENED = 2000  # drawings, on which the views that are worth trying on all of them are picked


@dataclass(frozen=True)
class FixedViews:
    """The views that the search tried, with the share that each uncovers and its accuracy, and one order of regions."""

    views: np.ndarray
    shares: np.ndarray
    accuracies: np.ndarray
    order: np.ndarray

    def best(self, cost: float, budget: int | None = None) -> int:
        returns = self.accuracies - cost * self.shares
        if budget is not None:
            returns = np.where(np.bitwise_count(self.views) == budget, returns, -np.inf)
        return int(self.views[returns.argmax()])

    def frontier(self) -> np.ndarray:
        """Every view that is the best at some cost, from none upward: the upper hull of accuracy against share."""
        hull = [int(self.shares.argmin())]
        while True:
            added = self.shares - self.shares[hull[-1]]
            gained = self.accuracies - self.accuracies[hull[-1]]
            slopes = np.where(added > 1e-9, gained / np.maximum(added, 1e-9), 0)
            if slopes.max() <= 0:
                return self.views[hull]
            hull.append(int(slopes.argmax()))


def share_of(pattern: Pattern, views: np.ndarray) -> np.ndarray:
    return pattern.open_in(views) @ pattern.shares


def prefixes(order: np.ndarray) -> np.ndarray:
    """The views along an order of regions, from none to all."""
    return np.concatenate([[0], np.cumsum(1 << order)])


def _successors(pattern: Pattern, view: int) -> list[int]:
    closed = [view | 1 << region for region in range(pattern.regions) if not view >> region & 1]
    return closed[:1] if pattern.is_ordered else closed


def _accuracies(viewer: Viewer, drawings: np.ndarray, views: np.ndarray) -> np.ndarray:
    parts = np.array_split(drawings, -(-len(drawings) * len(views) // SURVEYED_TOGETHER))
    return np.concatenate([viewer.is_right(part, viewer.survey(part, views)) for part in parts]).mean(0)


def _best_order(pattern: Pattern, worth: dict[int, float]) -> np.ndarray:
    """The path through the views that were tried whose worth adds up to the most. `worth` runs from small to large."""
    paths: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for view in list(worth)[1:]:
        before = [(view ^ 1 << region, region) for region in range(pattern.regions) if view >> region & 1]
        paths[view] = max(
            (paths[smaller][0] + worth[view], [*paths[smaller][1], region])
            for smaller, region in before
            if smaller in paths
        )
    return np.array(paths[pattern.all_open][1])


def _best(pattern: Pattern, views: np.ndarray, scores: np.ndarray, whole: float, count: int) -> np.ndarray:
    """Where regions differ in size, the best views for a budget are not the best for a cost, so both are kept."""
    rankings = (scores, scores - whole * share_of(pattern, views).round(9))
    return np.unique([views[np.argsort(-ranking, stable=True)[:count]] for ranking in rankings])


def fit_views(viewer: Viewer, drawings: np.ndarray, beam: int) -> FixedViews:
    """Grow the `beam` best views of each size by every region. With a beam of 6, quadrants are searched in full.

    `drawings` must be shuffled, since the first few stand for them all where there are many views to try.
    """
    pattern = viewer.pattern
    kept = np.zeros(1, np.int64)
    blank, whole = _accuracies(viewer, drawings, np.array([0, pattern.all_open]))
    found = {0: blank}
    with progress("Finding the best fixed views", pattern.regions) as advance:
        for _ in range(pattern.regions):
            views = np.unique([larger for view in kept.tolist() for larger in _successors(pattern, view)])
            if len(views) > 2 * beam and len(drawings) > SCREENED:
                chances = viewer.survey(drawings[:SCREENED], views)[..., TRUE_PROBABILITY].mean(0)
                views = _best(pattern, views, chances, whole, 2 * beam)
            accuracies = _accuracies(viewer, drawings, views)
            found.update(zip(views.tolist(), accuracies, strict=True))
            kept = _best(pattern, views, accuracies, whole, beam)
            advance(1)
    views = np.array(list(found))
    accuracies = np.array(list(found.values()))
    shares = share_of(pattern, views)
    order = _best_order(pattern, dict(zip(found, accuracies - whole * shares, strict=True)))
    return FixedViews(views, shares, accuracies, order)
