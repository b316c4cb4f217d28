"""PIXO as a research harness for guessing under partial reveal.

`train`, `compare` and `reveal` do what the commands do, and `load_run` opens what they wrote. Importing the package
registers the Gymnasium environments `Pixo-v0` and `PixoReveal-v0`; `pixo_v0` is PettingZoo's. `docs/api.md` describes
every name here.

Example:
    >>> import pixo_ai
    >>> run = pixo_ai.train(experiment="plain_ppo", steps=200_000)
    >>> pixo_ai.compare([run, "greedy"], field="random")
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

import gymnasium as _gymnasium

from pixo_ai.drawings.makers import MAKERS as _MAKERS

__version__ = "0.2.0"

if _TYPE_CHECKING:  # for editors and type checkers
    from pixo_ai import pixo_v0, plots
    from pixo_ai.core.errors import PixoError, PixoWarning
    from pixo_ai.drawings.reader import read_drawings
    from pixo_ai.eyes.classifier import sheets
    from pixo_ai.eyes.deck import Deck
    from pixo_ai.eyes.loading import load_classifier
    from pixo_ai.hands.loading import load_hand
    from pixo_ai.harness.agents import Agent, Briefing, Decisions
    from pixo_ai.harness.function_agents import FunctionAgent
    from pixo_ai.harness.statistics import across_seeds
    from pixo_ai.learning.algorithms.base import Algorithm, Experience
    from pixo_ai.play.watching import watch
    from pixo_ai.runs.api import compare, reveal, train
    from pixo_ai.runs.decks import load_deck
    from pixo_ai.runs.run import Run, load_run
    from pixo_ai.tasks.board.agents.learned.network import masked_log_softmax
    from pixo_ai.tasks.board.game.actions import Action
    from pixo_ai.tasks.board.game.rules import Rules
    from pixo_ai.tasks.board.game.state import Phase
    from pixo_ai.tasks.board.table.layout import named
    from pixo_ai.tasks.board.tournament.results import Tournament

__all__ = [
    "Action",
    "Agent",
    "Algorithm",
    "Briefing",
    "Decisions",
    "Deck",
    "Experience",
    "FunctionAgent",
    "Phase",
    "PixoError",
    "PixoWarning",
    "Rules",
    "Run",
    "Tournament",
    "across_seeds",
    "compare",
    "load_classifier",
    "load_deck",
    "load_hand",
    "load_run",
    "masked_log_softmax",
    "named",
    "pixo_v0",
    "plots",
    "read_drawings",
    "reveal",
    "sheets",
    "train",
    "watch",
]

# Imported on first use, so that `import pixo_ai` stays quick and free of torch.
_HOMES = {
    "harness.function_agents": ["FunctionAgent"],
    "tasks.board.agents.learned.network": ["masked_log_softmax"],
    "harness.agents": ["Agent", "Briefing", "Decisions"],
    "tasks.board.tournament.results": ["Tournament"],
    "harness.statistics": ["across_seeds"],
    "play.watching": ["watch"],
    "core.errors": ["PixoError", "PixoWarning"],
    "eyes.deck": ["Deck"],
    "tasks.board.game.actions": ["Action"],
    "tasks.board.game.rules": ["Rules"],
    "tasks.board.game.state": ["Phase"],
    "hands.loading": ["load_hand"],
    "learning.algorithms.base": ["Algorithm", "Experience"],
    "runs.api": ["compare", "reveal", "train"],
    "runs.decks": ["load_deck"],
    "runs.run": ["Run", "load_run"],
    "drawings.reader": ["read_drawings"],
    "tasks.board.table.layout": ["named"],
    "eyes.classifier": ["sheets"],
    "eyes.loading": ["load_classifier"],
}

if not _TYPE_CHECKING:  # or a type checker would take any misspelt name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'pixo_ai' has no attribute {name!r}")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(_import_module(f"pixo_ai.{home}"), name)
        return _import_module(f"pixo_ai.{name}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Gymnasium's wrappers would hide `action_masks()` from sb3-contrib, so none is added.
_gymnasium.register(
    "Pixo-v0",
    entry_point="pixo_ai.harness.env:PixoEnv",
    vector_entry_point="pixo_ai.harness.vector_env:PixoVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
_gymnasium.register(
    "PixoReveal-v0",
    entry_point="pixo_ai.tasks.reveal.envs:PixoRevealEnv",
    vector_entry_point="pixo_ai.tasks.reveal.vector:PixoRevealVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)


def _generated_drawings(source: _Any) -> _Any:
    from pixo_ai.hands.generated import generated_collection

    return generated_collection(source)


_MAKERS["generated"] = _generated_drawings
