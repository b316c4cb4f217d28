"""The board game, as a task."""

import copy
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Self

from pixo_ai.core.containers import without_omegaconf
from pixo_ai.core.errors import check_choice, check_flag, check_integer
from pixo_ai.eyes.no_eyes import implied_by
from pixo_ai.harness.evaluator import MAX_RECORDS
from pixo_ai.harness.options import Option, options_of
from pixo_ai.harness.rewards import WIN
from pixo_ai.harness.task import Task
from pixo_ai.tasks.board.agents.loading import AGENTS, BoardRoster
from pixo_ai.tasks.board.agents.protocol import BOARD
from pixo_ai.tasks.board.envs.episodes import BoardEpisodes, lineups_of
from pixo_ai.tasks.board.envs.rewards import PROGRESS, REWARDS
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.setup import PARTS, Senses, distinct, read_settings
from pixo_ai.tasks.board.tournament.matches import Conditions


@dataclass(frozen=True)
class Matches:
    """How a tournament is played.

    Args:
        field: Fixed opponents: an agent, or a list with one for each match. A list inside that is one table of
            different opponents. `mixed` draws tables from all the agents, and rates them.
        records: How many of each agent's first games to write out, for each match or cost.
        held_out: Whether an agent with a hand or drafts also meets guessers whose eyes it never used.
        duplicate: Whether each deal is played again with the agent in every seat. By default each game has its own.
    """

    field: Any = None
    records: int = 0
    held_out: bool = True
    duplicate: bool = False

    def __post_init__(self) -> None:
        check_integer("records", self.records, 0, MAX_RECORDS)
        check_flag("held_out", self.held_out)
        check_flag("duplicate", self.duplicate)


class Board(Task):
    """PIXO. An episode is one seat's game.

    Args:
        opponents: Who sits in the other seats of an episode, as `Pixo-v0` takes them.
        seat: The learner's. By default it is drawn from each game's seed.
        reward: `win` or `progress`.
        **settings: The keywords of `Rules`, `Senses` and `Matches`, and `data`, `words` and `split`.
    """

    name = BOARD
    has_opponents = True
    baselines = AGENTS
    algorithms = MappingProxyType({"lookahead": "pixo_ai.tasks.board.lookahead.algorithm:LookaheadPPO"})
    benchmarks = MappingProxyType(
        dict.fromkeys(
            ("vector", "pgx", "aec", "cores", "tournament", "start"), "pixo_ai.tasks.board.benchmarks.environments"
        )
        | dict.fromkeys(("ppo", "kernels"), "pixo_ai.tasks.board.benchmarks.learners")
    )
    roster = BoardRoster
    evaluation = "pixo_ai.tasks.board.tournament.evaluation:TournamentEvaluation"
    training = "pixo_ai.tasks.board.training:BoardTraining"
    reporter = "pixo_ai.tasks.board.views.reporter:BoardReporter"

    def __init__(self, opponents: Any = "greedy", seat: int | None = None, reward: str = WIN, **settings: Any) -> None:
        self.opponents = without_omegaconf(opponents)
        self.seat = seat
        self.reward = check_choice("reward", reward, REWARDS)
        self.matches = Matches(**{name: settings.pop(name) for name in options_of(Matches) if name in settings})
        self.rules, self.seats, self.source, self.split = read_settings(settings)
        if len(distinct(self.seats)) == 1:
            self.adjusted = implied_by(self.seats[0])

    @classmethod
    def at(cls, conditions: Conditions, **keywords: Any) -> Self:
        """With these conditions in place of the settings."""
        board = cls(**keywords)
        board.rules = conditions.rules
        board.seats = list(conditions.seats)
        board.source = conditions.source
        board.split = conditions.split
        return board

    @classmethod
    def options(cls) -> dict[str, Option]:
        drawings = {"data": Option(None, cls, "data")}
        return drawings | options_of(Rules) | options_of(Senses, parts=PARTS) | options_of(Matches, agents=["field"])

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.rules, tuple(self.seats), self.source, self.split)

    def against(self, field: Any, **changes: Any) -> Self:
        """The same, with another field and any other changes to its `Matches`."""
        other = copy.copy(self)
        other.matches = replace(self.matches, field=field, **changes)
        return other

    def episodes(self, count: int) -> BoardEpisodes:
        lineups = lineups_of(self.opponents, self.seat, self.rules.players)
        return BoardEpisodes(count, self.conditions, lineups, self.reward == PROGRESS, recorded=int(count == 1))
