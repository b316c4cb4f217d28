"""The games in which a policy learns at the board, and the settings that any algorithm has there."""

import copy
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Interval

from pixo_ai.core.errors import check_choice
from pixo_ai.harness.agents import Slices
from pixo_ai.harness.episodes import Observations, Transition, sheets_of, taken, vectors_of
from pixo_ai.harness.players import Player
from pixo_ai.harness.turns import Turns
from pixo_ai.learning.config import Practice, listed
from pixo_ai.learning.experience import NO_LABEL
from pixo_ai.learning.games import Ask, Games
from pixo_ai.learning.policy import Policy
from pixo_ai.tasks.board.agents.dispatch import Dispatcher
from pixo_ai.tasks.board.agents.protocol import briefing_for
from pixo_ai.tasks.board.envs.episodes import BoardEpisodes
from pixo_ai.tasks.board.game.rules import RULE_NAMES, SEATS
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.setup import Senses, distinct

MEMORY = "memory"
TABLE_SETTINGS = (*(name for name in RULE_NAMES if name != "players"), MEMORY)  # `player_counts` has the players


@dataclass(frozen=True)
class BoardPractice(Practice):
    """Those of any task, and these.

    Args:
        table_eyes: Lists of eyes to take in turn, each dealt round a table's seats, as in [[sharp],[sharp,weak]].
        table_settings: Rules, and the seats' memory, to take in turn, as in [{},{wrong_guess_penalty:1},{memory:none}].
        widen: Whether a shared network from start grows to width, and to features=informed if they are asked for.
        whole_moves: Whether what follows the filling of a box is the view after its road door. The view before that
            does not show where the drawing came from, so a critic takes a new card for free.
    """

    part_names = ("start", "table_eyes")

    player_counts: tuple[Annotated[int, Interval(ge=3, le=SEATS)], ...] | None = None
    table_eyes: tuple[tuple[Any, ...], ...] | None = None
    table_settings: tuple[dict[str, Any], ...] | None = None
    widen: bool = False
    whole_moves: bool = False

    def __post_init__(self) -> None:
        if self.table_eyes:
            object.__setattr__(self, "table_eyes", tuple(map(listed, listed(self.table_eyes))))
        if self.table_settings:
            object.__setattr__(self, "table_settings", listed(self.table_settings))
        super().__post_init__()
        for settings in self.table_settings or ():
            for key in settings:
                check_choice("key of ppo.table_settings", key, TABLE_SETTINGS)


class BoardTurns(Turns):
    """Games with no opponents inside them."""

    def __init__(self, games: BoardEpisodes) -> None:
        super().__init__(games.count, games.observation_space, games.actions, games.players)
        self.games = games

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        self.games.reset(rows, seeds)

    def seats(self, rows: np.ndarray) -> np.ndarray:
        self.games.deal()
        return self.games.seat[rows]

    def view(self, rows: np.ndarray, seats: np.ndarray) -> Observations:
        return self.games.shown(self.games.table.observe(seats, rows))

    def observe(self, rows: np.ndarray) -> Observations:
        return self.games.observe(rows)

    def mask(self, rows: np.ndarray) -> np.ndarray:
        return self.games.mask(rows)

    def play(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        _, terminated, truncated = self.games.step(rows, actions)
        return self.games.info(rows)["rewards"], terminated, truncated

    def why_illegal(self, row: int, action: int) -> str:
        return self.games.why_illegal(row, action)


class BoardGames(Games):
    """Features may be fitted to a seat's eyes, so each kind of seat has its own.

    Args:
        games: With any fixed opponents inside them.
        seats: The learner's senses in each seat.
        policy: The learner.
        seed: Of all the games.
        opponent: `self` or `past`, if there are no fixed ones.
        whole_moves: As `ppo.whole_moves`.
    """

    def __init__(
        self,
        games: BoardEpisodes,
        seats: tuple[Senses, ...],
        policy: Policy,
        seed: list[int],
        opponent: Any,
        whole_moves: bool,
    ) -> None:
        super().__init__(BoardTurns(games) if games.plays_all else games, policy, seed, opponent)
        self.board = games
        self.whole_moves = whole_moves
        self.table_size = len(seats)
        self.kinds = distinct(seats)
        self.kind_of_seat = np.array(list(map(self.kinds.index, seats)))
        self.readers = [copy.deepcopy(policy) for _ in self.kinds]
        for reader, senses in zip(self.readers, self.kinds, strict=True):
            reader.prepare(briefing_for(games.table.setup, senses))

    def features(self, observations: Observations, chairs: np.ndarray) -> np.ndarray:
        features = self.readers[0].features_of(vectors_of(observations), sheets_of(observations))
        for kind, reader in enumerate(self.readers[1:], 1):
            seats = chairs % self.players if self.board.plays_all else self.board.seat[chairs]
            if (rows := self.kind_of_seat[seats] == kind).any():
                some = taken(observations, rows)
                features[rows] = reader.features_of(vectors_of(some), sheets_of(some))
        return features

    def labels(self, chairs: np.ndarray) -> np.ndarray:
        games = self.board.table.games
        rows = chairs // self.players
        words = games["word"][rows, games["box"][rows]].astype(np.int64)
        return np.where(games["phase"][rows] == Phase.WORD, words, NO_LABEL)

    def is_midway(self, observations: Observations) -> np.ndarray:
        return (named(vectors_of(observations), "phase")[:, Phase.ROAD] > 0) & self.whole_moves

    def seated(self, player: Player, briefing: Any, slices: Slices) -> Ask:
        table = self.board.table
        dispatcher = Dispatcher(table, [(player, senses) for senses in self.kinds])

        def ask(rows: np.ndarray) -> np.ndarray:
            step = table.observe(rows=rows)
            actions = np.zeros(len(rows), np.int64)
            goes_on = ~step.over  # a game may have ended before this seat's first turn
            actions[goes_on] = dispatcher.choose(step.take(goes_on), self.kind_of_seat[step.seat[goes_on]])
            return np.where(goes_on, actions, self.stepper.mask[rows].argmax(1))

        return ask
