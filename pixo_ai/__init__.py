"""PIXO as a research harness for guessing under partial reveal.

`train`, `compare` and `reveal` do what the commands do, and `load_run` opens what they wrote. Importing the package
registers the Gymnasium environments `Pixo-v0` and `PixoReveal-v0`; `pixo_v0` is PettingZoo's. `docs/api.md` describes
every name here, and `__init__.pyi` lists them.

Example:
    >>> import pixo_ai
    >>> run = pixo_ai.train(experiment="plain_ppo", steps=200_000)
    >>> pixo_ai.compare([run, "greedy"], field="random")
"""

from typing import Any as _Any

import gymnasium as _gymnasium
import lazy_loader as _lazy_loader

from pixo_ai.drawings.makers import MAKERS as _MAKERS

__version__ = "0.2.0"

# Each name is imported on first use, so that `import pixo_ai` stays quick and free of torch.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)

# Gymnasium's wrappers would hide `action_masks()` from sb3-contrib, so none is added.
_gymnasium.register(
    "Pixo-v0",
    entry_point="pixo_ai.tasks.board.envs.gymnasium_envs:PixoEnv",
    vector_entry_point="pixo_ai.tasks.board.envs.gymnasium_envs:PixoVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
_gymnasium.register(
    "PixoReveal-v0",
    entry_point="pixo_ai.tasks.reveal.envs:PixoRevealEnv",
    vector_entry_point="pixo_ai.tasks.reveal.envs:PixoRevealVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)


def _generated_drawings(source: _Any) -> _Any:
    from pixo_ai.hands.generated import generated_collection

    return generated_collection(source)


_MAKERS["generated"] = _generated_drawings
