"""A match: an agent plays as many games in each seat, against a field."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.migrations import migrated_tallies
from pixo_ai.drawings.source import Source
from pixo_ai.harness.casting import Casting
from pixo_ai.harness.evaluator import Piece, joined
from pixo_ai.harness.language.transcripts import Logbook, Said
from pixo_ai.harness.notes import Notes, joined_notes
from pixo_ai.harness.players import Player
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.tasks.board.agents.dispatch import Dispatcher
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.game.rules import NOBODY, Rules
from pixo_ai.tasks.board.table.setup import Senses, Setup, distinct
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.board.table.tally import TALLY
from pixo_ai.tasks.board.tournament.decisions import NotingDispatcher


@dataclass(frozen=True)
class Conditions:
    """All that is the same in every match of a tournament."""

    rules: Rules = field(default_factory=Rules)
    seats: tuple[Senses, ...] = ()  # how each seat sees, unless its agent needs otherwise
    source: Source = field(default_factory=Source)
    split: str = "play_test"

    def __post_init__(self) -> None:
        object.__setattr__(self, "seats", tuple(self.seats) or (Senses(),) * self.rules.players)

    def setup_for(self, *players: Player, copies: int = 0) -> Setup:
        senses = distinct(player.senses(seat) for player in players for seat in self.seats)
        return Setup(self.rules, senses, self.source, self.split, copies)


@dataclass
class Outcomes:
    """How a match's games ended. Each array starts `[row, the agent's seat]`."""

    seeds: np.ndarray  # in duplicate play only `[row]`, since a row's games are all one deal
    winner: np.ndarray
    turns: np.ndarray
    decisions: np.ndarray  # of all seats together
    tallies: np.ndarray  # the agent's, or from `play_tables` each seat's
    records: list[list[Line]]
    notes: Notes = field(default_factory=dict)
    said: list[Said] = field(default_factory=list)

    @property
    def won(self) -> np.ndarray:
        return self.winner == np.arange(self.winner.shape[1])

    @property
    def is_duplicate(self) -> bool:
        return self.seeds.ndim == 1

    @property
    def won_by_deal(self) -> np.ndarray:
        """`[deals, games of a deal]`. Deals are independent, and so are the unit of every interval."""
        return self.won if self.is_duplicate else self.won.reshape(-1, 1)

    @property
    def scores(self) -> np.ndarray:
        return self.won.mean(1)

    @property
    def truncated(self) -> np.ndarray:
        return self.winner == NOBODY

    @property
    def winning_places(self) -> np.ndarray:
        """Counted clockwise from the agent, or from the first of a lineup."""
        players = self.winner.shape[1]
        return np.where(self.truncated, NOBODY, (self.winner - np.arange(players)) % players)

    def of_places(self, rows: np.ndarray, places: np.ndarray) -> "Outcomes":
        """What `play_tables` gave, as the match of whoever had these places in these rows. It has no records."""
        seats = np.arange(self.winner.shape[1])
        games = games_of_places(rows, places, len(seats))
        seeds = self.seeds[rows] if self.is_duplicate else self.seeds[games]
        tallies = self.tallies[(*games, seats)]
        return Outcomes(seeds, self.winner[games], self.turns[games], self.decisions[games], tallies, [])

    def of_first_place(self) -> "Outcomes":
        seats = np.arange(self.winner.shape[1])
        return replace(self, tallies=np.ascontiguousarray(self.tallies[:, seats, seats]))

    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in vars(self).items() if isinstance(array, np.ndarray)}

    def piece(self) -> Piece:
        return Piece(self._arrays() | {"tallies": self.tallies.view(np.int32)}, self.records, self.notes, self.said)

    @classmethod
    def of(cls, piece: Piece, has_each_seat: bool = False) -> "Outcomes":
        rows, players = piece.arrays["winner"].shape
        stored = piece.arrays["tallies"].reshape(rows, players, *[players] * has_each_seat, -1)
        tallies = migrated_tallies(stored, TALLY.itemsize // stored.itemsize).view(TALLY)
        arrays: dict[str, Any] = piece.arrays | {"tallies": tallies[..., 0]}
        return cls(**arrays, records=list(piece.records), notes=piece.notes, said=list(piece.said))

    @classmethod
    def joined(cls, parts: list["Outcomes"]) -> "Outcomes":
        arrays: dict[str, Any] = joined([part._arrays() for part in parts])
        records = [record for part in parts for record in part.records]
        said = [one for part in parts for one in part.said]
        return cls(**arrays, records=records, notes=joined_notes(part.notes for part in parts), said=said)


def games_of_places(rows: np.ndarray, places: np.ndarray, players: int) -> tuple[np.ndarray, np.ndarray]:
    """An index into `[row, game]`: for a place in each of some rows, the game in which it has each seat."""
    return rows[:, None], (np.arange(players) - places[:, None]) % players


def match_seeds(seed: int, games: int, players: int, duplicate: bool) -> np.ndarray:
    """As `Outcomes.seeds`, for at least so many games."""
    rows = -(-games // players)
    return deal_seeds(seed, rows) if duplicate else deal_seeds(seed, rows * players).reshape(rows, players)


class Kept(NamedTuple):
    """What is kept of a match's first games.

    Args:
        records: How many are recorded.
        decisions: How many have their decisions noted.
        places: Whose decisions those are: so many of the first places of a lineup.
        first: The number in the match of this batch's first game.
    """

    records: int = 0
    decisions: int = 0
    places: int = 1
    first: int = 0

    def after(self, games: int) -> "Kept":
        return self._replace(first=self.first + games)


ONLY_OUTCOMES = Kept()


def play_tables(
    seated: Sequence[Player],
    lineups: np.ndarray,
    conditions: Conditions,
    setup: Setup,
    seeds: np.ndarray,
    kept: Kept = ONLY_OUTCOMES,
    casting: Casting | None = None,
) -> Outcomes:
    """One batch, in which each lineup plays once from each seat.

    Args:
        seated: All who play.
        lineups: `[row, place]` numbers of those, clockwise. In game `g` of a row, its first place has seat `g`.
        conditions: The rules, and how each seat sees.
        setup: For all of `seated`.
        seeds: As `Outcomes.seeds`.
        kept: The records and decisions to keep.
        casting: What gives each player its agent.
    """
    players = conditions.rules.players
    games = len(seeds) * players
    records, noted = (min(max(count - kept.first, 0), games) for count in (kept.records, kept.decisions))
    table = Table(setup, games, recorded=max(records, noted))
    places = (np.arange(players) - table.rows[:, None]) % players  # `[game, seat]`
    sitting = np.take_along_axis(lineups.repeat(players, 0), places, 1)
    is_noted = (table.rows[:, None] < noted) & (places < kept.places)
    noting = NotingDispatcher(table, casting, is_noted) if noted else None
    cast = noting or Dispatcher(table, casting=casting)
    logbook = cast.logbook = Logbook(kept.first, kept.records)
    senses = np.zeros((len(table.rows), players), np.int64)
    for seat, usual in enumerate(conditions.seats):
        for number, player in enumerate(seated):
            rows = sitting[:, seat] == number
            cast.role[rows, seat] = cast.add(player, player.senses(usual))
            senses[rows, seat] = setup.senses.index(player.senses(usual))
    cast.play_on(table.reset(seeds.repeat(players) if seeds.ndim == 1 else seeds.ravel(), senses=senses))

    def record(row: int) -> list[Line]:
        by_seat = [cast.roles[role][0] for role in cast.role[row, :players]]
        privileged = [seat for seat, player in enumerate(by_seat) if player.privileged]
        return table.record(
            row, agents=[player.name for player in by_seat], **({"privileged": privileged} if privileged else {})
        )

    by_game = (table.games["winner"], table.games["turn"], table.tallies["decisions"].sum(1))
    winner, turns, decisions = (np.array(array).reshape(-1, players) for array in by_game)
    tallies = np.ascontiguousarray(table.tallies[:, :players]).reshape(-1, players, players)
    if notes := noting.notes() if noting else {}:
        notes |= {"player": sitting[notes["game"], notes["seat"]], "game": notes["game"] + kept.first}
    recorded = [record(row) for row in table.rows[:records]]
    return Outcomes(seeds, winner, turns, decisions, tallies, recorded, notes, logbook.said)


def play_deals(agent: Player, rival: Player, conditions: Conditions, setup: Setup, seeds: np.ndarray) -> Outcomes:
    """One batch of a match against copies of a rival. `seeds` are as `Outcomes.seeds`."""
    lineups = np.ones((len(seeds), conditions.rules.players), np.int64)
    lineups[:, 0] = 0
    return play_tables([agent, rival], lineups, conditions, setup, seeds).of_first_place()
