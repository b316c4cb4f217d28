"""An agent with one kind of move forbidden. From a checkout: `agents=[scripts.ablations:NeverCloses]`."""

import numpy as np

from pixo_ai import Action, Agent, Decisions
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.agents.protocol import Briefing


class Restricted(Agent):
    def __init__(self, name: str = "pretrained") -> None:
        self.agent = load_player(name).agent

    def prepare(self, briefing: Briefing) -> None:
        self.first_free_door = briefing.first_free_door
        self.agent.prepare(briefing)

    def forbid(self, decisions: Decisions, allowed: np.ndarray) -> None:
        raise NotImplementedError

    def act(self, decisions: Decisions) -> np.ndarray:
        self.forbid(decisions, allowed := decisions.mask.copy())
        decisions.mask = np.where(allowed.any(1, keepdims=True), allowed, decisions.mask)
        return self.agent.act(decisions)


class NeverCloses(Restricted):
    def forbid(self, decisions: Decisions, allowed: np.ndarray) -> None:
        allowed[:, Action.DOOR : Action.PUSH] &= (decisions["open"] * decisions["face"][:, None, :4]).sum(2) == 0
        if self.first_free_door:
            allowed[:, self.first_free_door :] &= decisions["open"].reshape(len(decisions), -1) == 0


class TacticianNeverCloses(NeverCloses):
    def __init__(self) -> None:
        super().__init__("tactician")


class TakesRolledDoor(Restricted):
    def forbid(self, decisions: Decisions, allowed: np.ndarray) -> None:
        if self.first_free_door:
            allowed[:, self.first_free_door :] = False


class NeverPasses(Restricted):
    def forbid(self, decisions: Decisions, allowed: np.ndarray) -> None:
        allowed[:, Action.PASS] = False


class NeverPassesInBuzzer(NeverPasses):
    def __init__(self) -> None:
        super().__init__("pretrained_buzzer")
