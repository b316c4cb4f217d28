"""Agents in the seats of a table: who is asked for which decision, and what each is shown."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from pixo_ai.core.errors import FAULTS, IllegalActionError, PausedError
from pixo_ai.harness.agents import AgentError
from pixo_ai.harness.casting import Casting, place_of
from pixo_ai.harness.language.transcripts import Logbook, Transcript
from pixo_ai.harness.players import Player
from pixo_ai.tasks.board.agents.narrator import BoardNarrator
from pixo_ai.tasks.board.agents.protocol import Decisions, briefing_for
from pixo_ai.tasks.board.game.rules import SEATS
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.table.table import Step, Table

CALLER = -1  # a seat that none of the dispatcher's agents plays
FIRST_EVENT_LINE = 2  # of a record, whose first line is its start


def decisions_of(step: Step, which: np.ndarray, senses: Senses) -> Decisions:
    """Copies of some rows, cut to what a seat with these senses is shown."""
    layout = senses.layout(step.words, step.free_doors)
    seats = step.status["seat"][which]
    return Decisions(
        step.observation[which, : layout.size],
        step.mask[which, : layout.actions],
        step.rows[which] * SEATS + seats,
        step.status["new_game"][which],
        step.status["stream"][which],
        step.sheets_seen(which, senses.sheet_count, senses.sheet_size),
        seats=seats,
    )


class Dispatcher:
    """A role is a player with certain senses. `role[game, seat]` says which one plays each seat."""

    def __init__(
        self, table: Table, roles: Sequence[tuple[Player, Senses]] = (), casting: Casting | None = None
    ) -> None:
        self.table = table
        self.casting = casting or Casting()
        self.role = np.full((len(table.games), SEATS), CALLER)
        self.roles: list[tuple[Player, Senses]] = []
        self.agents: list[Any] = []
        self.narrators: list[BoardNarrator] = []
        self.logbook: Logbook | None = None  # where the agents' transcripts go, if anywhere
        for player, senses in roles:
            self.add(player, senses)

    def add(self, player: Player, senses: Senses) -> int:
        """The number of a role, which is made if it is new."""
        if (player, senses) in self.roles:
            return self.roles.index((player, senses))
        briefing = briefing_for(self.table.setup, senses, self.role.size)
        self.agents.append(self.casting.agent_for(player, briefing))
        self.narrators.append(briefing.narrator)
        self.roles.append((player, senses))
        return len(self.roles) - 1

    def at_copies(self, copies: Table, rows: np.ndarray) -> "Dispatcher":
        """The same agents, in the same seats of copies of some games. They must keep no memory of a game."""
        other = copy.copy(self)
        other.table = copies
        other.role = self.role[rows]
        return other

    def roles_to_act(self, step: Step) -> np.ndarray:
        return np.where(step.over, CALLER, self.role[step.rows, step.seat])

    def choose(self, step: Step, roles: np.ndarray) -> np.ndarray:
        """The agents' actions, and -1 where `roles` is CALLER."""
        actions = np.full(len(roles), -1)
        for role in range(len(self.roles)):
            which = np.flatnonzero(roles == role)
            if len(which):
                actions[which] = self._ask(role, step, which)
        return actions

    def step(self, actions: np.ndarray, rows: np.ndarray) -> Step:
        """Step the table, and lay an illegal action at its agent's door."""
        try:
            return self.table.step(actions, rows)
        except IllegalActionError as error:
            game = self.table.games[rows[error.index]]
            role = self.role[rows[error.index], game["seat"]]
            if role == CALLER:
                raise
            reason = self.table.why_illegal(rows[error.index], actions[error.index])
            raise AgentError(
                f"the agent {self.roles[role][0].name} broke a rule in the game with seed {game['seed']}: {reason} "
                "Choose among the actions that decisions.mask allows."
            ) from None

    def play_on(self, step: Step) -> Step:
        """Let the agents play until each game is over or waits for the caller. `step` is updated in place."""
        places = np.arange(len(step.rows))
        latest = step
        while True:
            roles = self.roles_to_act(latest)
            is_agents = roles != CALLER
            if latest is not step and not is_agents.all():
                step.put(places[~is_agents], latest.take(~is_agents))
            if not is_agents.any():
                return step
            places = places[is_agents]
            latest = self.step(self.choose(latest, roles)[is_agents], latest.rows[is_agents])

    def _decisions(self, role: int, step: Step, which: np.ndarray) -> Decisions:
        player, senses = self.roles[role]
        decisions = decisions_of(step, which, senses)
        decisions.narrator = self.narrators[role]
        if player.privileged:
            decisions.state = self.table.games[step.rows[which]]
        return decisions

    def _ask(self, role: int, step: Step, which: np.ndarray) -> np.ndarray:
        name = self.roles[role][0].name
        decisions = self._decisions(role, step, which)
        try:
            actions = np.asarray(self.agents[role].act(decisions))
        except PausedError:
            raise
        except FAULTS as error:
            games = self._blame(role, step, which)
            raise AgentError(f"the agent {name} raised {error!r}{place_of(error)}, in {games}.") from error
        if actions.shape != which.shape or actions.dtype.kind not in "iu":
            raise AgentError(
                f"the agent {name} must return {len(which)} whole numbers, one for each decision, but in "
                f"{self._seeds(step, which)} it returned {actions.dtype} of shape {actions.shape}."
            )
        for place, transcript in decisions.transcripts.items():
            self._log(name, transcript, step.rows[which[place]])
        return actions

    def _log(self, name: str, transcript: Transcript, row: int) -> None:
        if self.logbook is not None:
            game = self.table.games[row]
            # A drop has no line of its own, and shows in the stock of the first.
            line = 1 if game["phase"] == Phase.DROP else self.table.contexts["logged"][row] + FIRST_EVENT_LINE
            self.logbook.add(name, transcript, row, game["seat"], game["turn"], line)

    def _blame(self, role: int, step: Step, which: np.ndarray) -> str:
        """Find the game that makes an agent raise, by asking for one at a time, unless that must be paid for."""
        for place in range(len(which) if len(which) > 1 and not self.roles[role][0].costly else 0):
            try:
                self.agents[role].act(self._decisions(role, step, which[place : place + 1]))
            except FAULTS:
                return self._seeds(step, which[place : place + 1])
        return self._seeds(step, which)

    def _seeds(self, step: Step, which: np.ndarray) -> str:
        seed = self.table.games["seed"][step.rows[which[0]]]
        return f"the game with seed {seed}" if len(which) == 1 else f"a batch that starts with the game of seed {seed}"
