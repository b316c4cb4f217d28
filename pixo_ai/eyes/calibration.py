"""Make stated confidence match how often the eyes are right, and measure how far it does."""

import numpy as np

BINS = 15
OUR_RANGE = (0.35, 5.0)  # of temperatures
ANY_RANGE = (0.02, 50.0)  # other people's eyes may be much further off


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def fit_temperature(logits: np.ndarray, word: np.ndarray, limits: tuple[float, float] = OUR_RANGE) -> float:
    """The divisor of `[drawings, words]` logits at which the mean confidence in the best word is its accuracy.

    Play turns on the best word. The most likely temperature fits the long tail too, and overstates the best word.
    """
    from scipy.optimize import brentq

    accuracy = (np.sum(logits.argmax(1) == word) + 0.5) / (len(word) + 1)  # a few drawings never prove certainty

    def excess(temperature: float) -> float:
        return float(softmax(logits / np.float32(temperature)).max(1).mean() - accuracy)

    coldest, hottest = limits
    if excess(coldest) < 0 or excess(hottest) > 0:
        return coldest if excess(coldest) < 0 else hottest
    return float(brentq(excess, coldest, hottest, xtol=1e-4))


def fit_weights(votes: np.ndarray, word: np.ndarray) -> np.ndarray:
    """The most likely weights, none below 0, with which to add the logits `[drawings, words, voters]`."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    votes = votes.astype(np.float64)
    drawings = np.arange(len(word))

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(votes @ weights, axis=1)
        expected = np.einsum("dw,dwv->dv", np.exp(logs), votes)
        return -logs[drawings, word].mean(), (expected - votes[drawings, word]).mean(0)

    voters = votes.shape[-1]
    bounds = [(0, 1 / ANY_RANGE[0])] * voters
    return minimize(loss_and_slope, np.full(voters, 1 / voters), jac=True, bounds=bounds).x.astype(np.float32)


def reliability(confidence: np.ndarray, is_right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The count, mean confidence and accuracy in each equal-width bin that is not empty."""
    bins = np.clip(np.ceil(confidence.astype(np.float64) * BINS).astype(int) - 1, 0, BINS - 1)
    counts = np.bincount(bins, minlength=BINS)
    used = counts > 0
    stated, right = (np.bincount(bins, values, BINS)[used] / counts[used] for values in (confidence, is_right))
    return counts[used], stated, right


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    counts, stated, right = reliability(confidence, is_right)
    return float(np.average(np.abs(stated - right), weights=counts))
