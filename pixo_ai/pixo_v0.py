"""The PettingZoo environment, under its versioned name."""

from pixo_ai.envs.aec import PixoAEC

env = raw_env = PixoAEC
