"""Prepare an agent for play, and ask it for its actions."""

import copy
from typing import Any

import numpy as np

from pixo_ai.core.errors import FAULTS, PixoError
from pixo_ai.core.parts import blamed
from pixo_ai.harness.agents import AgentError, TaskDecisions
from pixo_ai.harness.players import Player


class Casting:
    """Gives each role of a batch its agent, prepared."""

    def __init__(self) -> None:
        self.seated: list[Any] = []

    def agent_for(self, player: Player, briefing: Any) -> Any:
        """The player's own object, or a copy if that has another role, and so another briefing."""
        agent = player.agent
        if any(agent is other for other in self.seated):
            agent = copy.deepcopy(agent)
        self.prepare(player.name, agent, briefing)
        self.seated.append(agent)
        return agent

    @staticmethod
    def prepare(name: str, agent: Any, briefing: Any) -> None:
        if not hasattr(agent, "prepare"):
            return
        try:
            agent.prepare(briefing)
        except PixoError:
            raise
        except FAULTS as error:
            raise AgentError(f"the agent {name} raised {error!r} in prepare(){place_of(error)}.") from error


def place_of(error: BaseException) -> str:
    """Where an error was raised, as words to follow it."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f" at {trace.tb_frame.f_code.co_filename}, line {trace.tb_lineno}" if trace else ""


def actions_of(name: str, agent: Any, decisions: TaskDecisions) -> np.ndarray:
    """What an agent answers, once that is known to be a whole number for each decision."""
    count = len(decisions)
    with blamed(f"the agent {name}"):
        actions = np.asarray(agent.act(decisions))
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        raise AgentError(
            f"the agent {name} must return {count} whole numbers, one for each decision, but it returned "
            f"{actions.dtype} of shape {actions.shape}."
        )
    return actions
