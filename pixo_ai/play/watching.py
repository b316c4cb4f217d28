"""Watch an agent play, and note what it does at which confidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pixo_ai.drawings.doors import DOORS
from pixo_ai.harness.agents import Agent
from pixo_ai.runs.api import compare
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.game.state import Phase

HABIT = np.dtype([("confidence", np.float32), ("closed", np.int8), ("did", np.bool_)])


@dataclass
class Habits:
    """What an agent did, as structured arrays with a row for each decision.

    A row is about the box, among those on offer, that the agent is surest of. It has that `confidence`, the number
    of the box's doors that are `closed`, and whether the agent `did` the thing.

    Attributes:
        guesses: Its chances to guess outside a round. `did` says that it guessed, at any box, and did not pass.
        closes: Its rolls of a door that is open on another's box. `did` says that it closed that door.
    """

    guesses: np.ndarray
    closes: np.ndarray


class Notes:
    """All the copies of a watcher note in one place. A decision that is played twice counts once."""

    def __init__(self) -> None:
        self.habits: list[np.ndarray] = []
        self.streams: list[np.ndarray] = []

    def __deepcopy__(self, memo: object) -> "Notes":
        return self

    def add(self, habits: np.ndarray, streams: np.ndarray) -> None:
        self.habits.append(habits)
        self.streams.append(streams)

    def latest(self) -> np.ndarray:
        _, last = np.unique(np.concatenate(self.streams)[::-1], return_index=True)
        return np.concatenate(self.habits)[::-1][np.sort(last)][::-1]


class Watcher(Agent):
    def __init__(self, agent: Any) -> None:
        self.player = load_player(agent)
        self.needs, self.privileged, self.learned = self.player.needs, self.player.privileged, self.player.learned
        self.keeps_games_apart = self.player.keeps_games_apart
        self.guesses = Notes()
        self.closes = Notes()

    def prepare(self, briefing: Briefing) -> None:
        if hasattr(self.player.agent, "prepare"):
            self.player.agent.prepare(briefing)

    def act(self, decisions: Decisions) -> np.ndarray:
        actions = np.asarray(self.player.agent.act(decisions))
        rows = np.arange(len(decisions))
        guessable = decisions.mask[:, Action.GUESS : Action.GUESS + BOXES] * decisions["phase"][:, Phase.GUESS, None]
        is_open = (decisions["open"] @ decisions["face"][:, :DOORS, None])[..., 0]
        closable = is_open * (1 - decisions["drawer"][..., 0]) * decisions["phase"][:, Phase.DOOR, None]
        for noted, offered in ((self.guesses, guessable), (self.closes, closable)):
            box = (offered * decisions["belief"][..., 0]).argmax(1)
            habit = np.zeros(len(rows), HABIT)
            habit["confidence"], habit["closed"] = (
                decisions["belief"][rows, box, 0],
                DOORS - decisions["open"][rows, box].sum(1),
            )
            habit["did"] = actions != Action.PASS if noted is self.guesses else actions == Action.DOOR + box
            noted.add(habit[offered.any(1)], decisions.streams[offered.any(1)])
        return actions


def watch(agent: Any, field: Any = "tactician", games: int = 2000, **settings: Any) -> Habits:
    """Play a match, and note at which confidence an agent guesses, passes and closes a door.

    Args:
        agent: Any agent that `compare` takes.
        field: Its opponents.
        games: How many to play, rounded up so that the agent has each seat as often.
        **settings: The `seed`, and the `setting`, rules, senses and data that `compare` takes. The games are played
            in this process, whatever `workers` says.

    Returns:
        Its `guesses` and its `closes`, each of which `pixo_ai.plots.habits` draws.

    Example:
        >>> seen = pixo_ai.watch("pretrained_buzzer", wrong_guess_penalty=1)
        >>> pixo_ai.plots.habits({"buzzer": seen.guesses}, "Guesses")
    """
    watcher = Watcher(agent)
    settings |= {"workers": 1, "held_out": False}
    compare({f"{watcher.player.name} (watched)": watcher}, field, games, **settings)
    return Habits(watcher.guesses.latest(), watcher.closes.latest())
