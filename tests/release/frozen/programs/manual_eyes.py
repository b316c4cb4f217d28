import pixo_ai

eyes = pixo_ai.load_classifier()  # or "weak", or a run folder
ladder = [[[0, 0], [0, 255]], [[90, 90], [0, 255]], *([[0, 90], [y, y]] for y in (50, 100, 150, 200))]
beliefs = eyes.predict([ladder], doors="PI")
print(eyes.words[beliefs[0].argmax()])

import numpy as np


class InkEyes:
    words = ("house", "sun", "ladder")
    size = 64  # of the sheets that it wants; optional

    def predict(self, sheets: np.ndarray) -> np.ndarray:
        """From uint8 `[n, size, size]`, with white paper, black ink and grey (128) doors, to `[n, words]`."""
        ink = (sheets < 100).mean((1, 2))
        scores = np.exp(-100 * np.abs(ink[:, None] - [0.05, 0.04, 0.06]))
        return scores / scores.sum(1, keepdims=True)

print(pixo_ai.compare("greedy", games=20, eyes=InkEyes(), data="doodles", words=InkEyes.words))
