"""A batch of games as one learner sees them, with agents in the other seats. Both Gymnasium environments are this."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.containers import without_omegaconf
from pixo_ai.core.errors import IllegalActionError, PixoError, check_choice, check_integer, notify
from pixo_ai.harness.players import Player, load_player
from pixo_ai.harness.replacing import ReplacedActions
from pixo_ai.tasks.board.agents.dispatch import CALLER, Dispatcher
from pixo_ai.tasks.board.agents.scripted.baselines import random_legal
from pixo_ai.tasks.board.envs.common import NOT_RESET, SeatSpaces, game_seeds, read_keywords, shaping_for
from pixo_ai.tasks.board.envs.rendering import Camera
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.table.setup import Setup, distinct
from pixo_ai.tasks.board.table.table import NOTHING, Step, Table


def seated_opponents(opponents: Any, players: int, learners: list[int]) -> dict[int, list[Player | None]]:
    """For each seat that the learner may take, who sits where."""
    listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * (players - 1)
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


class LearnerGames:
    def __init__(
        self, count: int, recorded: int, opponents: Any, seat: int | None, illegal: str, settings: dict[str, Any]
    ) -> None:
        rules, usual, source, split = read_keywords(settings)
        opponents = without_omegaconf(opponents)
        if (
            seat is None
            and isinstance(opponents, list | tuple)
            and len(opponents) == rules.players
            and None in opponents
        ):
            seat = opponents.index(None)
        seats = list(range(rules.players)) if seat is None else [check_integer("seat", seat, 0, rules.players - 1)]
        self.replaces = check_choice("illegal", illegal, ["replace", "raise"]) == "replace"
        self.plays_all, self.players = opponents is None, rules.players
        self.shaping = shaping_for(settings, count, rules.players)
        lineups = seated_opponents(opponents, rules.players, seats)
        self.seats = np.array(seats)
        senses = [
            [rival.senses(kind) if rival else kind for rival, kind in zip(row, usual, strict=True)]
            for row in lineups.values()
        ]
        kinds = distinct(kind for row in senses for kind in row)
        self.table = Table(Setup(rules, kinds, source, split), count, recorded)
        self.dispatcher, self.camera = Dispatcher(self.table), Camera(self.table, settings.get("render_mode"))
        self.senses = np.array([[kinds.index(kind) for kind in row] for row in senses])
        self.roles = np.array(
            [
                [
                    self.dispatcher.add(rival, kind) if rival else CALLER
                    for rival, kind in zip(row, row_senses, strict=True)
                ]
                for row, row_senses in zip(lineups.values(), senses, strict=True)
            ]
        )
        for player, kind in self.dispatcher.roles:
            if caveat := player.other_eyes(self.table.setup.deck_of(kind)):
                notify(caveat)
        self.spaces = SeatSpaces(self.table, usual if self.plays_all else [usual[seat] for seat in seats])
        parts = self.spaces.parts()
        self.observation_space = spaces.Dict(parts) if self.spaces.sheet_count else parts["observation"]
        self.replaced = ReplacedActions()
        self.seeds: np.ndarray | None = None
        self.seat = np.zeros(count, np.int64)  # the learner's; with no opponents, the seat that was last shown
        self.mask = np.zeros((count, self.spaces.actions), np.bool_)

    def reset(self, seed: Any, rows: np.ndarray | None = None) -> Step:
        """Start new games in all rows, or in some, and show those."""
        seeds = game_seeds(seed, self.seeds, len(self.seat))
        if rows is None:
            self.seeds, rows = seeds, self.table.rows
        elif self.seeds is None:
            raise PixoError(NOT_RESET)
        self.seeds[rows] = seeds[rows]
        self.deal(rows)
        step = self.settle(self.table.play(NOTHING, rows))
        if self.shaping:
            self.shaping.start(step)
        return step

    def deal(self, rows: np.ndarray) -> None:
        assert self.seeds is not None
        choice = random_numbers(self.seeds[rows], Purpose.LEARNER) % len(self.seats)
        self.seat[rows] = self.seats[choice]
        self.dispatcher.role[rows, : self.players] = self.roles[choice]
        self.table.start(self.seeds[rows], rows, self.senses[choice])

    def step(
        self, actions: Any, ended: np.ndarray, out: np.ndarray | None = None
    ) -> tuple[Step, np.ndarray, np.ndarray]:
        """Play the actions, but deal anew in the rows that have `ended`.

        Also gives the reward of the seat that played each action, and whether the action was illegal. `out` must be
        as wide as the table's observations.
        """
        if self.seeds is None:
            raise PixoError(NOT_RESET)
        illegal, actions = np.zeros(len(self.seat), np.bool_), self.table.checked(actions, self.table.rows)
        self.replaced.moves += len(actions) - len(ended)
        try:
            actions = self.table.legal(actions, self.table.rows, ended)
        except IllegalActionError:
            illegal = self.stand_in(actions := actions.copy(), ended)
            actions = self.table.legal(actions, self.table.rows, ended)
            self.replaced.count(0, int(illegal.sum()))
        if len(ended):
            self.seeds[ended] = random_numbers(self.seeds[ended], Purpose.NEXT_GAME)
            self.deal(ended)
        played = self.seat
        step = self.settle(self.table.play(actions, self.table.rows, out))
        if self.shaping:
            change = self.shaping.change(step)
            change[ended] = 0
            step.status["rewards"][:, : self.players] += change
        return step, step.status["rewards"][step.rows, played], illegal

    def show(self) -> Step:
        """All games, as they were last shown."""
        return self.table.observe(self.seat)._replace(mask=self.mask.copy())

    def stand_in(self, actions: np.ndarray, ended: np.ndarray) -> np.ndarray:
        """Replace illegal actions by legal ones, unless they are to raise or lie outside the action space."""
        now, is_known = self.table.observe(), (actions >= 0) & (actions < self.spaces.actions)
        illegal = is_known & ~now.mask[now.rows, actions * is_known] & self.replaces
        illegal[ended] = False
        actions[illegal] = random_legal(now.mask[illegal], now.status["stream"][illegal])
        return illegal

    def settle(self, step: Step) -> Step:
        """Let the opponents play. A game that ends on their turn is shown to the learner, not to whoever ended it."""
        step = step if self.plays_all else self.dispatcher.play_on(step)
        over = step.over.nonzero()[0]
        if len(over):
            elsewhere = over[step.seat[over] != self.seat[step.rows[over]]]
            if len(elsewhere):
                rows = step.rows[elsewhere]
                step.put(elsewhere, self.table.observe(self.seat[rows], rows))
            step.mask[over, Action.PASS] = True  # so that sampling from the mask still works; the action is ignored
        if len(step.rows) == len(self.seat):
            self.seat, self.mask = step.seat.copy(), step.mask[:, : self.spaces.actions].copy()
        else:
            self.seat[step.rows], self.mask[step.rows] = step.seat, step.mask[:, : self.spaces.actions]
        return step

    def observation(self, step: Step, rows: int | slice = slice(None)) -> Any:
        vector = step.observation[rows, : self.spaces.size]
        return (
            {"observation": vector, "sheets": step.sheets[rows, : self.spaces.sheet_count]}
            if self.spaces.sheet_count and step.sheets is not None
            else vector
        )

    def info(self, step: Step, illegal: np.ndarray) -> dict[str, np.ndarray]:
        info = {
            "action_mask": step.mask[:, : self.spaces.actions].view(np.int8),
            "seat": step.seat.copy(),
            "illegal_action": illegal,
        }
        if self.plays_all:
            info["rewards"] = step.status["rewards"][:, : self.players].copy()
        return info
