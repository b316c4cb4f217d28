"""A batch of games as one learner sees them, with agents in the other seats."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError, check_integer, notify
from pixo_ai.harness.agents import random_legal
from pixo_ai.harness.episodes import Episodes, Observations, Transition
from pixo_ai.harness.players import Player
from pixo_ai.tasks.board.agents.dispatch import CALLER, Dispatcher
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.envs.rendering import TableFrames
from pixo_ai.tasks.board.envs.rewards import ProgressReward
from pixo_ai.tasks.board.envs.spaces import SeatSpaces
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.table.privileged import full_state
from pixo_ai.tasks.board.table.setup import Setup, distinct
from pixo_ai.tasks.board.table.stepping import NO_ACTION, STATUS
from pixo_ai.tasks.board.table.table import NOTHING, Step, Table
from pixo_ai.tasks.board.tournament.matches import Conditions

Lineups = dict[int, list[Player | None]]  # for each seat that the learner may take, who sits where


def lineups_of(opponents: Any, seat: int | None, players: int) -> Lineups:
    """From an environment's `opponents` and `seat`."""
    listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * (players - 1)
    if seat is None and len(listed) == players and None in listed:
        seat = listed.index(None)
    learners = range(players) if seat is None else [check_integer("seat", seat, 0, players - 1)]
    if len(listed) not in (players, players - 1):
        raise PixoError(
            f"opponents lists {len(listed)} agents. Give one, one for each of the {players} seats, or one for "
            "each other seat."
        )
    loaded = {id(spec): load_player(spec) for spec in listed if spec is not None}
    lineups = {}
    for learner in learners:
        places = [seat if len(listed) == players else (seat - learner) % players - 1 for seat in range(players)]
        if opponents is not None and any(listed[place] is None for seat, place in enumerate(places) if seat != learner):
            raise PixoError("in a list of opponents, None may stand only for the learner's own seat.")
        lineups[learner] = [
            None if seat == learner else loaded.get(id(listed[place])) for seat, place in enumerate(places)
        ]
    return lineups


class BoardEpisodes(Episodes):
    """A step plays the learner's action, and then the opponents' until the learner is next to decide.

    The table deals, plays and observes in one compiled call. So a reset only notes its seeds, and whatever comes next
    makes the deal, and the observations of the latest call are kept until they are asked for.

    Args:
        count: Of games.
        conditions: Their rules, seats and drawings.
        lineups: With nobody in them, the learner plays every seat.
        is_shaped: Whether the change in a seat's lead is added to its reward.
        recorded: How many of the games keep their events.
        copies: Distorted ones of each drawing.
        idle_actions: So many more follow the table's own, and are never legal, for a learner that has them elsewhere.
    """

    def __init__(
        self,
        count: int,
        conditions: Conditions,
        lineups: Lineups,
        is_shaped: bool,
        recorded: int,
        copies: int = 0,
        idle_actions: int = 0,
    ) -> None:
        self.players = conditions.rules.players
        self.plays_all = not any(any(lineup) for lineup in lineups.values())
        self.seats = np.array(list(lineups))
        senses = [
            [rival.senses(usual) if rival else usual for rival, usual in zip(lineup, conditions.seats, strict=True)]
            for lineup in lineups.values()
        ]
        kinds = distinct(kind for row in senses for kind in row)
        self.table = Table(Setup(conditions.rules, kinds, conditions.source, conditions.split, copies), count, recorded)
        self.dispatcher = Dispatcher(self.table)
        self.senses = np.array([[kinds.index(kind) for kind in row] for row in senses])
        self.roles = np.array(
            [
                [self.dispatcher.add(rival, kind) if rival else CALLER for rival, kind in zip(*row, strict=True)]
                for row in zip(lineups.values(), senses, strict=True)
            ]
        )
        for player, kind in self.dispatcher.roles:
            if caveat := player.other_eyes(self.table.setup.deck_of(kind)):
                notify(caveat)
        shown_to = range(self.players) if self.plays_all else lineups
        self.spaces = SeatSpaces(self.table, [conditions.seats[seat] for seat in shown_to])
        parts = self.spaces.parts()
        space = spaces.Dict(parts) if self.spaces.sheet_count else parts["observation"]
        super().__init__(count, space, self.spaces.actions + idle_actions)
        self.idle_actions = idle_actions

        self.frames = TableFrames(self.table)
        self.shaping = ProgressReward(count, self.players) if is_shaped else None
        self.seat = np.zeros(count, np.int64)  # the learner's; with no opponents, the seat that was last shown
        self.status = np.zeros(count, STATUS)
        self.masks = np.zeros((count, self.table.action_count), np.bool_)
        self.undealt = NOTHING
        self.latest: Step | None = None  # of all games, until its observations are handed out
        self.out: np.ndarray | None = None

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        self.deal()
        choice = random_numbers(seeds, Purpose.LEARNER) % len(self.seats)
        self.seat[rows] = self.seats[choice]
        self.dispatcher.role[rows, : self.players] = self.roles[choice]
        self.table.start(seeds, rows, self.senses[choice])
        self.undealt = rows

    def deal(self) -> None:
        """Bring the games that have been reset to the learner's first decision."""
        if not len(rows := self.undealt):
            return
        step = self._settled(self.table.play(NOTHING, rows))
        if self.shaping:
            self.shaping.start(step)
        if self.latest is not None and len(rows) < self.count:
            self.latest.put(rows, step)

    def lend(self, out: np.ndarray | None) -> None:
        self.out = out if self.table.size == self.spaces.size else None  # else an opponent is shown more

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        every_action = np.full(self.count, NO_ACTION, np.int64)
        every_action[self._some(rows)] = actions
        every_action[self.status["terminated"] | self.status["truncated"]] = NO_ACTION  # even before the learner's turn
        played, dealt = self.seat, self.undealt
        step = self._settled(self.table.play(every_action, self.table.rows, self.out))
        self.out = None
        if self.shaping:
            change = self.shaping.change(step)
            change[dealt] = 0
            step.status["rewards"][:, : self.players] += change
        some = self._some(rows)
        return (
            step.status["rewards"][rows, played[some]],
            step.status["terminated"][some],
            step.status["truncated"][some],
        )

    def _some(self, rows: np.ndarray) -> np.ndarray | slice:
        """A slice copies nothing."""
        return slice(None) if len(rows) == self.count else rows

    def _settled(self, step: Step) -> Step:
        """Let the opponents play. A game that ends on their turn is shown to the learner, not to whoever ended it."""
        if not self.plays_all:
            step = self.dispatcher.play_on(step)
        over = step.over.nonzero()[0]
        if len(over):
            elsewhere = over[step.seat[over] != self.seat[step.rows[over]]]
            if len(elsewhere):
                rows = step.rows[elsewhere]
                step.put(elsewhere, self.table.observe(self.seat[rows], rows))
            step.mask[over, Action.PASS] = True  # so that sampling from the mask still works; the action is ignored
        if len(step.rows) == self.count:
            self.seat = step.seat.copy()
            self.status = step.status
            self.masks = step.mask
            self.latest = step
        else:
            self.seat[step.rows] = step.seat
            self.status[step.rows] = step.status
            self.masks[step.rows] = step.mask
        self.undealt = NOTHING
        return step

    def observe(self, rows: np.ndarray) -> Observations:
        self.deal()
        if self.latest is None:
            step = self.table.observe(self.seat[rows], rows)
        elif len(rows) == self.count:
            step = self.latest
            self.latest = None
        else:
            step = self.latest.take(rows)
        return self.shown(step)

    def shown(self, step: Step) -> Observations:
        vectors = step.observation[:, : self.spaces.size]
        sheets = step.sheets_seen(slice(None), self.spaces.sheet_count, self.spaces.sheet_size)
        return vectors if sheets is None else {"observation": vectors, "sheets": sheets}

    def mask(self, rows: np.ndarray) -> np.ndarray:
        self.deal()
        mask = self.masks[self._some(rows), : self.spaces.actions]
        return np.pad(mask, ((0, 0), (0, self.idle_actions))) if self.idle_actions else mask

    def info(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        info = {"seat": self.seat[rows]}
        if self.plays_all:
            info["rewards"] = self.status["rewards"][self._some(rows), : self.players].copy()
        return info

    def hidden(self, rows: np.ndarray) -> np.ndarray:
        """Every seat's observation and every hidden word."""
        self.deal()
        return np.stack([full_state(self.table, row) for row in rows.tolist()])

    def stand_in(self, rows: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        return random_legal(self.masks[rows], self.status["stream"][rows])

    def why_illegal(self, row: int, action: int) -> str:
        return self.table.why_illegal(row, action)

    def text(self, row: int) -> str:
        return self.frames.text(row)

    def picture(self, row: int) -> np.ndarray:
        return self.frames.picture(row)
