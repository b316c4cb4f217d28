"""Make stated confidence match how often the eyes are right, and measure how far it does."""

import numpy as np

BINS = 15


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def fit_temperature(logits: np.ndarray, word: np.ndarray) -> float:
    """The divisor of `[drawings, words]` logits that makes the true words most likely."""
    from scipy.optimize import minimize_scalar

    def loss(log_temperature: float) -> float:
        beliefs = softmax(logits / np.float32(np.exp(log_temperature)))
        return float(-np.log(beliefs[np.arange(len(word)), word] + 1e-12).mean())

    # The bounds keep a handful of drawings, all named rightly, from making the eyes certain of everything.
    return float(np.exp(minimize_scalar(loss, bounds=(-1, 1.5), method="bounded", options={"xatol": 1e-3}).x))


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
