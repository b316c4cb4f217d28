"""Watch an agent play, and note what it does at which confidence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.harness.evaluator import MAX_GAMES, MAX_NOTED
from pixo_ai.runs.api import compare
from pixo_ai.tasks.board.agents.protocol import BOARD
from pixo_ai.tasks.board.views.habits import habits_in

if TYPE_CHECKING:
    import pandas


@dataclass
class Habits:
    """What an agent did. `guesses` and `closes` are structured arrays, with a row for some of its `decisions`.

    Such a row is about the box, among those on offer, that the agent is surest of. It has that `confidence`, the number
    of the box's doors that are `closed`, and whether the agent `did` the thing. Its `game`, `seed`, `turn`, `seat` and
    `line` join it to `decisions`, and to the game's record.

    Attributes:
        guesses: Its chances to guess outside a round. `did` says that it guessed, at any box, and did not pass.
        closes: Its chances to close a door on another's box. `did` says that it closed one on that box.
        decisions: The table "decisions" of the match.
    """

    guesses: np.ndarray
    closes: np.ndarray
    decisions: "pandas.DataFrame"


def watch(agent: Any, field: Any = "tactician", games: int = 2000, **settings: Any) -> Habits:
    """Play a match of the board game, and note at which confidence an agent guesses, passes and closes a door.

    Args:
        agent: Any agent that `compare` takes.
        field: Its opponents.
        games: How many to play, rounded up so that the agent has each seat as often. At most 100,000 are noted.
        **settings: The `seed`, and the `setting`, rules, senses and data that `compare` takes. The games are played
            in this process, whatever `workers` says.

    Returns:
        Its `guesses` and its `closes`, each of which `pixo_ai.plots.habits` draws, and all its `decisions`.

    Example:
        >>> seen = pixo_ai.watch("pretrained_buzzer", wrong_guess_penalty=1)
        >>> pixo_ai.plots.habits({"buzzer": seen.guesses}, "Guesses")
    """
    if settings.get("task", BOARD) != BOARD:
        raise PixoError(
            "watch is for the board game. In any task, compare(..., decisions=N).decisions() gives a table."
        )
    check_integer("games", games, 1, MAX_GAMES)
    settings = {"decisions": MAX_NOTED} | settings | {"workers": 1, "held_out": False}
    decisions = compare([agent], field, games, **settings).decisions()
    guesses, closes = (habits_in(decisions[decisions["phase"] == phase]) for phase in ("guess", "door"))
    return Habits(guesses, closes, decisions)
