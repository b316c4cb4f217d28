"""95% intervals that several folders share."""

from math import sqrt

import numpy as np

Z = 1.959964


def wilson(rate: float, count: float, z: float = Z) -> tuple[float, float]:
    middle, reach = rate + z * z / (2 * count), z * sqrt(rate * (1 - rate) / count + z * z / (4 * count**2))
    return float(max((middle - reach) / (1 + z * z / count), 0)), float(min((middle + reach) / (1 + z * z / count), 1))


def mean_and_error(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the first axis, which is that of the drawings: the mean, and half the width of its 95% interval."""
    return values.mean(0), Z * values.std(0, ddof=len(values) > 1) / sqrt(len(values))
