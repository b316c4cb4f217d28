"""Watch an agent play, and note what it does at which confidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pixo_ai.agents.loading import load_player
from pixo_ai.agents.protocol import Agent, Briefing, Decisions
from pixo_ai.arena.tournament import compare
from pixo_ai.game.actions import Action
from pixo_ai.game.rules import BOXES, DOORS
from pixo_ai.game.state import Phase

HABIT = np.dtype([("confidence", np.float32), ("closed", np.int8), ("did", np.bool_)])


@dataclass
class Habits:
    """`HABIT` rows. Each is about the box, among those on offer, that the agent is surest of."""

    guesses: np.ndarray  # outside a round: whether it guessed at all, and did not pass
    closes: np.ndarray  # where the rolled door is open on another's box: whether it closed that one


class Watcher(Agent):
    def __init__(self, agent: Any) -> None:
        self.player = load_player(agent)
        self.needs, self.privileged = self.player.needs, self.player.privileged
        self.guesses: list[np.ndarray] = []
        self.closes: list[np.ndarray] = []

    def prepare(self, briefing: Briefing) -> None:
        if hasattr(self.player.agent, "prepare"):
            self.player.agent.prepare(briefing)

    def act(self, decisions: Decisions) -> np.ndarray:
        actions, rows = np.asarray(self.player.agent.act(decisions)), np.arange(len(decisions))
        guessable = decisions.mask[:, Action.GUESS : Action.GUESS + BOXES] * decisions["phase"][:, Phase.GUESS, None]
        is_open = (decisions["open"] @ decisions["face"][:, :DOORS, None])[..., 0]
        closable = is_open * (1 - decisions["drawer"][..., 0]) * decisions["phase"][:, Phase.DOOR, None]
        for noted, offered in ((self.guesses, guessable), (self.closes, closable)):
            box, habit = (offered * decisions["belief"][..., 0]).argmax(1), np.zeros(len(rows), HABIT)
            habit["confidence"], habit["closed"] = (
                decisions["belief"][rows, box, 0],
                DOORS - decisions["open"][rows, box].sum(1),
            )
            habit["did"] = actions != Action.PASS if noted is self.guesses else actions == Action.DOOR + box
            noted.append(habit[offered.any(1)])
        return actions


def watch(agent: Any, field: Any = "tactician", games: int = 2000, **settings: Any) -> Habits:
    compare([watcher := Watcher(agent)], field, games, **settings)
    return Habits(np.concatenate(watcher.guesses), np.concatenate(watcher.closes))
