"""PIXO as a PettingZoo environment, under its versioned name.

`pixo_v0.env(...)` makes one. No wrapper is needed, so `raw_env` is the same class.
"""

from pixo_ai.tasks.board.envs.aec import PixoAEC

__all__ = ["env", "raw_env"]

env = raw_env = PixoAEC
