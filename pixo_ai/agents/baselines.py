"""The released path of `pixo_ai.agents.scripted.baselines`."""

from pixo_ai.agents.scripted.baselines import TUNED, Greedy, Information, Oracle, Random, Tactician, Threshold, tuned

__all__ = ["TUNED", "Greedy", "Information", "Oracle", "Random", "Tactician", "Threshold", "tuned"]
