"""Lists and dicts as they come from a user's own Hydra config."""

from collections.abc import Mapping, MutableSequence
from typing import Any


def without_omegaconf(value: Any) -> Any:
    """The same value, with plain lists and dicts in place of OmegaConf's, at any depth."""
    if type(value) not in (list, dict) and not type(value).__module__.startswith("omegaconf."):
        return value
    if isinstance(value, Mapping):
        return {key: without_omegaconf(inner) for key, inner in value.items()}
    return [without_omegaconf(inner) for inner in value] if isinstance(value, MutableSequence) else value
