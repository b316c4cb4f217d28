"""A user's own eyes and agent. The stored runs hold a hash of this file, so it must never change."""

import numpy as np

# Exact in float16, so that a deck rounds to the same bits whatever a processor makes of exp and log.
SHARES = np.array([96, 48, 32, 24, 16, 12, 10, 7, 5, 3, 2, 1]) / 256


class ExactEyes:
    words = (
        "clock", "envelope", "fish", "house", "ladder", "lollipop",
        "mountain", "snowman", "star", "sun", "triangle", "umbrella",
    )

    def predict(self, sheets):
        ink = (sheets < 100).sum((1, 2))
        return SHARES[(np.arange(len(SHARES)) + ink[:, None]) % len(SHARES)]


class FirstLegal:
    def act(self, decisions):
        return decisions.mask.argmax(1)
