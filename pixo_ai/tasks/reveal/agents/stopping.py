"""Optimal stopping by backward induction, on a Markov chain of what a player can see along its path."""

from dataclasses import dataclass

import numpy as np

CONFIDENCE_BINS, PROMISE_BINS = 24, 3
LEAST_IN_A_BIN = 100  # drawings


@dataclass(frozen=True)
class StoppingChain:
    """A state is the number of open regions and a bin of the eyes' confidence, which a player that predicts what the
    next region will add splits further by that promise. It holds no cost, so one fit serves them all.

    Args:
        confidence_edges: `[regions + 1, bins - 1]`.
        promise_edges: `[regions + 1, bins, splits - 1]`.
        accuracies: `[regions + 1, states]`, of a guess made there.
        transitions: `[regions, states, states]`.
        next_shares: `[regions, states]`, the mean share of the region that is uncovered next.
    """

    confidence_edges: np.ndarray
    promise_edges: np.ndarray
    accuracies: np.ndarray
    transitions: np.ndarray
    next_shares: np.ndarray

    def states(self, opened: np.ndarray, confidences: np.ndarray, promises: np.ndarray) -> np.ndarray:
        bins = (confidences[..., None] > self.confidence_edges[opened]).sum(-1)
        splits = (promises[..., None] > self.promise_edges[opened, bins]).sum(-1)
        return bins * (self.promise_edges.shape[-1] + 1) + splits

    def goes_on(self, cost: float) -> np.ndarray:
        """bool `[regions + 1, states]`: where what further regions will add is worth their cost."""
        goes_on = np.zeros(self.accuracies.shape, np.bool_)
        values = self.accuracies[-1]
        for opened in reversed(range(len(self.transitions))):
            chances = self.transitions[opened].astype(np.float64)
            going_on = chances @ values / chances.sum(1) - cost * self.next_shares[opened]
            goes_on[opened] = going_on > self.accuracies[opened]
            values = np.maximum(going_on, self.accuracies[opened])
        return goes_on


def _quantiles(values: np.ndarray, bins: int) -> np.ndarray:
    return np.quantile(values, np.arange(1, bins) / bins) if len(values) else np.zeros(bins - 1)


def _means(states: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """For each state. One that no drawing reached is taken to be like all of them together."""
    visits = np.bincount(states, minlength=count)
    return np.where(visits > 0, np.bincount(states, values, count) / np.maximum(visits, 1), values.mean())


def fit_chain(
    confidences: np.ndarray, is_right: np.ndarray, next_shares: np.ndarray, promises: np.ndarray | None = None
) -> StoppingChain:
    """From some drawings' whole paths. Each array is `[drawings, regions + 1]`, but `next_shares` is one short."""
    drawings, steps = confidences.shape
    splits = 1 if promises is None or drawings < 10 * PROMISE_BINS * LEAST_IN_A_BIN else PROMISE_BINS
    bins = int(np.clip(drawings // (LEAST_IN_A_BIN * splits), 2, CONFIDENCE_BINS - 4 * (splits - 1)))
    promises = np.zeros_like(confidences) if promises is None else promises
    count = bins * splits
    chain = StoppingChain(
        confidence_edges=np.array([_quantiles(column, bins) for column in confidences.T], np.float32),
        promise_edges=np.zeros((steps, bins, splits - 1), np.float32),
        accuracies=np.zeros((steps, count), np.float32),
        transitions=np.zeros((steps - 1, count, count), np.float16),
        next_shares=np.zeros((steps - 1, count), np.float32),
    )
    opened = np.broadcast_to(np.arange(steps), confidences.shape)
    in_bin = chain.states(opened, confidences, promises) // splits
    for step, number in np.ndindex(steps, bins):
        chain.promise_edges[step, number] = _quantiles(promises[in_bin[:, step] == number, step], splits)
    states = chain.states(opened, confidences, promises)
    for step, now in enumerate(states.T):
        # A bin's own accuracy would be noisier than the gains that are at stake, so one curve is fitted to them all.
        powers = np.vander(confidences[:, step].astype(np.float64), 3)
        calibrated = powers @ np.linalg.lstsq(powers, is_right[:, step], rcond=1e-6)[0]
        chain.accuracies[step] = _means(now, calibrated.clip(0, 1), count)
        if step + 1 < steps:
            chain.next_shares[step] = _means(now, next_shares[:, step], count)
            for then in range(count):
                chain.transitions[step, :, then] = _means(now, states[:, step + 1] == then, count)
    return chain
