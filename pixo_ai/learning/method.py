"""The method that really runs. Not every setting goes with every part, and a run's config must say so."""

from collections.abc import Iterable
from typing import Any

from pixo_ai.core.parts import Part
from pixo_ai.learning.algorithms.dqn import DQN
from pixo_ai.learning.algorithms.ppo import PPO
from pixo_ai.learning.algorithms.word_ppo import WordPPO
from pixo_ai.learning.config import Practice, keys_in

Reasons = dict[str, str]  # for each key, why it is not read

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "dqn": DQN, "word_ppo": WordPPO}
WIDTH = "ppo.width"  # of a built-in network, for an algorithm that has no such key of its own
OPPONENT_KEYS = ("ppo.player_counts", "ppo.prioritised")


def settings_class_of(algorithm: Part) -> Any:
    """None for a user's algorithm, which has arguments instead."""
    return getattr(algorithm.target, "settings_class", None)


def keys_of_algorithm(algorithm: Part) -> set[str]:
    kind = settings_class_of(algorithm)
    return set(keys_in(kind)) if kind else {WIDTH}


def unread_by_parts(keys: Iterable[str], practice: Practice, network: Part, keeps_width: bool) -> Reasons:
    """The settings that go unread for want of a part. `network` is as it was asked for."""
    widths = [key for key in keys if key.endswith(".width")]
    reasons: Reasons = {}
    if not network.is_built_in or "width" in network.arguments:
        reasons |= dict.fromkeys(widths, f"the network {network.name} has a width of its own")
    if practice.start and keeps_width:
        reasons |= dict.fromkeys(widths, "a policy from ppo.start keeps its own width")
    if practice.start or network.is_built_in:
        reasons["scale_inputs"] = "it is for a new network of your own"
    if not practice.imitate:
        reasons["ppo.imitate_share"] = "there is no ppo.imitate"
    return reasons
