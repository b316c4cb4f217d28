"""A user's own hand. Pinned trajectories come from it, so it must never change."""


class Zigzag:
    def draw(self, words, rng):
        return [[rng.integers(0, 256, (2, 3 + len(word))).tolist()] for word in words]
