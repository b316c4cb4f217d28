"""PIXO as a research harness for guessing under partial reveal."""

from importlib import import_module
from typing import Any

import gymnasium

__version__ = "0.1.0"

# Imported on first use, so that `import pixo_ai` stays quick and free of torch.
_HOMES = {
    "Action": "pixo_ai.game.actions",
    "Agent": "pixo_ai.agents.protocol",
    "Decisions": "pixo_ai.agents.protocol",
    "PixoError": "pixo_ai.core.errors",
    "compare": "pixo_ai.arena.tournament",
    "load_classifier": "pixo_ai.vision.loading",
    "named": "pixo_ai.table.layout",
    "read_drawings": "pixo_ai.sketches.reader",
}
__all__ = [*_HOMES, "pixo_v0"]  # noqa: PLE0604


def __getattr__(name: str) -> Any:
    if name == "pixo_v0":
        return import_module("pixo_ai.pixo_v0")
    if name not in _HOMES:
        raise AttributeError(f"module 'pixo_ai' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


# Gymnasium's wrappers would hide `action_masks()` from sb3-contrib, so none is added.
gymnasium.register(
    "Pixo-v0",
    entry_point="pixo_ai.envs.single:PixoEnv",
    vector_entry_point="pixo_ai.envs.vector:PixoVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
