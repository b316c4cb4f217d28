"""The method that really runs. Not every setting goes with every part, and a run's config must say so."""

from dataclasses import fields, replace
from typing import Any

from pixo_ai.core.parts import Part
from pixo_ai.learning.algorithms.dqn import DQN
from pixo_ai.learning.algorithms.ppo import PPO
from pixo_ai.learning.config import SETTINGS_GROUPS, TrainingConfig

Reasons = dict[str, str]  # for each key, why it is not read

ALGORITHMS = {"ppo": PPO, "dqn": DQN}


def group_of(algorithm: Part) -> str | None:
    """The group of settings that an algorithm is built with. A user's has arguments of its own instead."""
    settings = getattr(algorithm.target, "settings_class", None)
    return settings and settings.group.removesuffix(".")


def keys_of_algorithm(algorithm: Part) -> set[str]:
    """Those of `ppo.*` and `dqn.*` that it is built with, and those of the policy that it starts with."""
    group = group_of(algorithm)
    own = [f"{group}.{field.name}" for field in fields(algorithm.target.settings_class)] if group else ["ppo.width"]
    return {*own, "ppo.start"}


def without_unread(config: TrainingConfig, algorithm: Part, read: set[str]) -> tuple[TrainingConfig, Reasons]:
    """With the settings that are not `read` back at their defaults, or switched off if they are a task's flags."""
    groups: dict[str, Any] = {}
    reasons: Reasons = {}
    for name, plain in SETTINGS_GROUPS.items():
        group = getattr(config, name)
        unread = [field for field in fields(group) if f"{name}.{field.name}" not in read]
        usual = {field.name: field.default for field in unread}
        usual |= {field.name: False for field in unread if field.default is True and not hasattr(plain, field.name)}
        groups[name] = replace(group, **usual)
        reasons |= {f"{name}.{field.name}": f"it is no setting of algorithm={algorithm.name}" for field in unread}
    return replace(config, **groups), reasons


def unread_by_parts(config: TrainingConfig, network: Part, keeps_width: bool) -> Reasons:
    """The settings that go unread for want of a part. `network` is as it was asked for."""
    widths = [f"{group}.width" for group in SETTINGS_GROUPS]
    reasons: Reasons = {}
    if not network.is_built_in or "width" in network.arguments:
        reasons |= dict.fromkeys(widths, f"the network {network.name} has a width of its own")
    if config.ppo.start and keeps_width:
        reasons |= dict.fromkeys(widths, "a policy from ppo.start keeps its own width")
    if config.ppo.start or network.is_built_in:
        reasons["scale_inputs"] = "it is for a new network of your own"
    return reasons
