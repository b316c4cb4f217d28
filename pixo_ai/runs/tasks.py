"""Which of the two tasks a config asks for, and the keys that only one of them reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.solo.rules import BOARD, CURVE, REVEAL, SOLO_SENSES, TASKS


@dataclass
class TaskOptions:
    """The keys of the task of one drawing.

    Args:
        task: board, or reveal: one drawing, whose regions are uncovered at a price. There, games limits the drawings.
        cost: For task=reveal, the price of the whole sheet: 0.4, or 0 with a budget. From a list, a training draws one
            for each episode, and results are given at each.
        budget: For task=reveal, exactly so many regions are uncovered before the guess.
        curve: For task=reveal, the costs along the report's curves; [] leaves them out.
    """

    task: str = BOARD
    cost: Any = None
    budget: int | None = None
    curve: tuple[float, ...] = CURVE


def is_solo(command: str, config: Mapping[str, Any]) -> bool:
    """Whether the task is one drawing. A key of the other task, which would be ignored, is refused."""
    from pixo_ai.game.rules import RULE_NAMES
    from pixo_ai.runs.defaults import defaults_of
    from pixo_ai.table.setup import SENSES

    task, usual = check_choice("task", config["task"], TASKS), defaults_of(command)
    if task == REVEAL and config["name"] in ("eyes", "hand"):
        raise PixoError(f"experiment={config['name']} serves both tasks, so leave task= out. Eyes take a pattern=.")
    if task == REVEAL:
        seats = [sense for sense in SENSES if sense not in SOLO_SENSES]
        foreign, other = [*RULE_NAMES, *seats, "field", "records", "held_out", "opponents", "reward"], BOARD
    else:
        foreign, other = ["cost", "budget", "curve"] + ["pattern"] * (config["name"] != "eyes"), REVEAL
    for key in foreign:
        if config.get(key) != usual.get(key):
            raise PixoError(f"{key}={config[key]} is for task={other}, and this is task={task}. Drop one of them.")
    return task == REVEAL
