"""How fast the learned hand draws."""

from collections.abc import Iterator

import numpy as np

from pixo_ai.hands.loading import load_hand
from pixo_ai.harness.timing import Figure, figure, rates


def hand(seconds: float) -> Iterator[Figure]:
    learned = load_hand()
    rng = np.random.default_rng(0)
    words = list(learned.words or ())
    ours, peer = rates(seconds, lambda: len(learned.draw(words * 3, rng)), lambda: len(learned.draw(["cat"], rng)))
    yield figure("The learned hand, every word three times", "drawings/s", ours, "one drawing at a time", peer)
