"""What a policy's network is given: the raw features, and the scaling of any features that would drown the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import nn

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.render import PAPER

SHEETS, FOCUS, RULED_OUT = "sheets", "focus", "ruled_out"  # the features that `network=cnn` knows by name
LARGE = 8.0  # word numbers are far larger
Scaling = Sequence[Sequence[float]]  # a column, its mean and its standard deviation, for each that is scaled


class RawFeatures:
    """The observation as it is. Any sheets follow it, flat, with 0 for paper and 1 for ink."""

    def __call__(self, observations: Any) -> np.ndarray:
        if not isinstance(observations, dict):
            return observations
        ink = 1 - observations["sheets"].reshape(len(observations["sheets"]), -1) / np.float32(PAPER)
        return np.concatenate([observations["observation"], ink], 1)


class PixelFeatures:
    """The observation as the dict that it is: the vector as `observation`, and the `sheets` as bytes."""

    def __call__(self, observations: Any) -> dict[str, np.ndarray]:
        if not isinstance(observations, dict):
            raise PixoError("features=pixels needs a seat that is shown sheets. Give observe=pixels, or eyes=none.")
        return observations


FEATURES = {"raw": RawFeatures, "pixels": PixelFeatures}


def wants_scaling(network: nn.Module) -> bool:
    """Not if it standardises its inputs itself, or looks numbers up in a table."""
    looks_up = any(isinstance(module, nn.Embedding | nn.EmbeddingBag) for module in network.modules())
    return not (hasattr(network, "standardise") or looks_up)


def scaling_of(sample: np.ndarray) -> Scaling:
    """From the `[rows, features]` of random play."""
    columns = np.flatnonzero(np.abs(sample).max(0) > LARGE).tolist()
    return [(column, float(sample[:, column].mean()), max(float(sample[:, column].std()), 1.0)) for column in columns]


def scaled(features: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    """A copy, if there is anything to scale. `scaling` is a `Scaling` as a float32 array."""
    if not len(scaling):
        return features
    features = features.copy()
    columns = scaling[:, 0].astype(np.int64)
    features[:, columns] = (features[:, columns] - scaling[:, 1]) / scaling[:, 2]
    return features
