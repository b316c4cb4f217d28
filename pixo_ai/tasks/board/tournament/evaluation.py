"""A tournament: each agent plays a match against a field, and all matches have the same deals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.parts import name_of
from pixo_ai.eyes.drawings import caveats
from pixo_ai.eyes.loading import described_eyes, source_hashes
from pixo_ai.hands.loading import described_hand
from pixo_ai.harness.agents import RandomAgent
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.evaluator import (
    FITTED_ON_PLAY,
    MAX_GAMES,
    MAX_RECORDS,
    REHEARSED,
    Entry,
    Evaluation,
    Introduction,
    Piece,
)
from pixo_ai.harness.isolation import Isolation
from pixo_ai.harness.players import Player, Seated
from pixo_ai.harness.results import Row
from pixo_ai.harness.task import TRAIN
from pixo_ai.tasks.board.game.rules import SEATS
from pixo_ai.tasks.board.table.setup import SENSES, Senses, Setup
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.tournament.fields import MIXED, Field, drawn_tables, opponents_in_turn, read_fields
from pixo_ai.tasks.board.tournament.held_out import HeldOut, plan_held_out
from pixo_ai.tasks.board.tournament.matches import Conditions, Kept, Outcomes, games_of_places, match_seeds, play_tables
from pixo_ai.tasks.board.tournament.results import HeldOutMatches, Match, MixedTables, Tournament

GAMES_A_PIECE = 2048
COSTLY_GAMES_A_PIECE = 256  # enough to keep a server busy, and few enough for large sheets
Pair = tuple[Entrant, Field]


class Deals(NamedTuple):
    seeds: np.ndarray
    lineups: np.ndarray  # as `play_tables` takes them
    kept: Kept


class Batch(NamedTuple):
    """What `Isolation` compares when it plays some rows again: the wins of the players that it suspects."""

    outcomes: Outcomes
    lineups: np.ndarray
    entry: "TablesEntry"

    @property
    def scores(self) -> np.ndarray:
        is_watched = np.array([player in self.entry.isolation.suspects for player in self.entry.players])
        if is_watched.all():  # their wins would always come to 1
            is_watched[1:] = False
        winners = np.take_along_axis(self.lineups, self.outcomes.winning_places, 1)
        return (is_watched[winners] & ~self.outcomes.truncated).mean(1)


@dataclass
class TablesEntry(Entry):
    """A match, whose agent is the first of `seated`, or else the drawn tables of `field=mixed`."""

    seated: list[Entrant]
    conditions: Conditions
    is_match: bool = True

    def start(self) -> None:
        self.players = [entrant.load() for entrant in self.seated]
        self.setup = self.conditions.setup_for(*self.players)
        self.isolation = Isolation(self.players, GAMES_A_PIECE * SEATS, self.conditions.rules.players)

    def play(self, deal: Deals) -> Piece:
        def play_rows(rows: slice) -> Batch:
            kept = deal.kept.after(rows.start * self.conditions.rules.players)
            lineups = deal.lineups[rows]
            played = play_tables(
                self.players, lineups, self.conditions, self.setup, deal.seeds[rows], kept, self.isolation
            )
            return Batch(played, lineups, self)

        outcomes = Outcomes.joined([batch.outcomes for batch in self.isolation.play(play_rows, len(deal.seeds))])
        return (outcomes.of_first_place() if self.is_match else outcomes).piece()

    def expected_calls(self, deals: Sequence[Deals]) -> dict[str, float]:
        """By a rehearsal on other deals, in which the costly agents' seats are played at random."""
        costly = [number for number, player in enumerate(self.players) if player.costly]
        if not costly:
            return {}
        seated = [replace(one, agent=RandomAgent()) if one.costly else one for one in self.players]
        lineups = np.concatenate([deal.lineups for deal in deals])
        rehearsed = lineups[np.isin(lineups, costly).any(1)][:REHEARSED]
        if not len(rehearsed):
            return {}
        players = self.conditions.rules.players
        casting = Isolation(seated, self.isolation.capacity, players)
        played = play_tables(seated, rehearsed, self.conditions, self.setup, np.arange(len(rehearsed)), casting=casting)
        a_place = played.of_places(*np.nonzero(np.isin(rehearsed, costly))).tallies["decisions"].sum(1).mean()
        return {self.players[number].name: a_place * np.count_nonzero(lineups == number) for number in costly}


def _distinct(entrants: Sequence[Entrant]) -> list[Entrant]:
    return list({entrant.name: entrant for entrant in entrants}.values())


def seating_of(player: Player, conditions: Conditions) -> Row:
    """Each setting of an agent's seat: one value, or one for each seat."""
    seats = [player.senses(seat).described() for seat in conditions.seats]
    seating: Row = {}
    for sense in SENSES:
        if any(sense in seat for seat in seats):
            values = [seat.get(sense, str(getattr(Senses, sense))) for seat in seats]
            seating[sense] = values[0] if len(set(values)) == 1 else values
    return seating | {"privileged": player.privileged}


def _introduce(player: Player, conditions: Conditions, introduction: Introduction) -> Setup:
    setup = conditions.setup_for(player)
    introduction.seated[player.name] = seating_of(player, conditions)
    introduction.meet(player)
    for eyes, deck in zip(setup.eyes, setup.decks, strict=True):
        is_usual = len(setup.eyes) == 1 and eyes == conditions.seats[0].eyes
        for kind, value in deck.hashes.items():
            introduction.hashes[kind if is_usual else f"{kind} ({name_of(eyes)})"] = value
        introduction.hashes |= source_hashes(eyes)
        introduction.describe(name_of(eyes), described_eyes(eyes))
        introduction.note(*caveats(conditions.source, deck))
        introduction.note(player.other_eyes(deck), *player.caveats(deck.about["split"]))
    if setup.split == TRAIN or any(fitted.hash == deck.hash for fitted in setup.train_decks for deck in setup.decks):
        introduction.note(FITTED_ON_PLAY)
    introduction.hashes |= player.hashes()
    introduction.note(player.borrowed_eyes(*conditions.seats), *setup.hand_caveats)
    for hand, playing in zip(setup.hand_names, setup.hands, strict=True):
        introduction.describe(name_of(hand), described_hand(hand))
        introduction.hashes[f"hand ({name_of(hand)})"] = playing.hand.hash
        introduction.hashes[f"drawings ({name_of(hand)})"] = playing.portfolio.hash
    return setup


class TournamentEvaluation(Evaluation):
    task: Board
    reported: int | None = None  # how many of the agents get a match at the drawn tables; by default, all
    when_costly = MappingProxyType({"held_out": False, "records": MAX_RECORDS})

    def change(self, options: Mapping[str, Any]) -> None:
        self.task = self.task.against(self.task.matches.field, **options)

    @cached_property
    def fields(self) -> list[Field]:
        return read_fields(self.task.matches.field, self.entrants, self.task.rules.players)

    @property
    def is_mixed(self) -> bool:
        return any(field.is_drawn for field in self.fields)

    def pairs(self) -> list[Pair]:
        """The matches with fixed opponents. With no field, every agent meets every other."""
        if self.fields:
            return [(agent, field) for field in self.fields if not field.is_drawn for agent in self.entrants]
        pairs = list(permutations(self.entrants, 2)) or [(self.entrants[0], self.entrants[0])]
        return [(agent, Field.copies_of(other)) for agent, other in pairs]

    def introduce(self) -> Introduction:
        check_integer("games", self.schedule.games, 1, MAX_GAMES)
        if self.is_mixed and len(self.entrants) < 2:
            raise PixoError(
                "field=mixed draws its tables from the agents, so it needs at least two, as in "
                "agents=[greedy,tactician]. A training needs two baselines."
            )
        introduction = Introduction()
        in_order = [entrant for agent, field in self.pairs() for entrant in (agent, *field.members)]
        in_order += [*self.entrants, *(member for field in self.fields for member in field.members)]
        for entrant in _distinct(in_order):
            self.words = _introduce(entrant.load(), self.task.conditions, introduction).words
        for field in self.fields:
            if len(field.members) > 1:  # a table that Python has named is not written out in the config
                introduction.hashes[f"field ({field.name})"] = " + ".join(member.name for member in field.members)
        return introduction

    def _plan_held_out(self) -> None:
        self.checks: list[HeldOut] = []
        if not self.task.matches.held_out:
            return
        plain = [(agent, field.members[0]) for agent, field in self.pairs() if len(field.members) == 1]
        self.checks, unchecked = plan_held_out(plain, self.task.conditions)
        self.introduction.note(*unchecked)
        for agent in () if plain else self.entrants:
            if any(map(self.introduction.seated[agent.name].get, ("hand", "drafts"))):
                self.introduction.note(
                    f"{agent.name} was not tried against guessers with other eyes than its own, which takes a field "
                    "of one agent."
                )

    def entries(self) -> list[tuple[Entry, Sequence[Any]]]:
        kept = Kept(self.task.matches.records, self.schedule.decisions)
        self._plan_held_out()
        self.again = {
            (agent.name, rival.name): (agent, Field.copies_of(rival))
            for check in self.checks
            for agent, rival in check.pairs
        }
        entries = [self._match_entry(pair, kept) for pair in self.pairs()]
        entries += [self._match_entry(pair, Kept()) for pair in self.again.values()]
        if self.is_mixed:
            entry = TablesEntry(list(map(self.sent, self.entrants)), self.task.conditions, is_match=False)
            entries.append((entry, self._deals(self.mixed_seeds, self.drawn[0], kept._replace(places=SEATS))))
        return entries

    def _match_entry(self, pair: Pair, kept: Kept) -> tuple[Entry, Sequence[Any]]:
        agent, field = pair
        entry = TablesEntry(list(map(self.sent, [agent, *_distinct(field.members)])), self.task.conditions)
        return entry, self._deals(self.seeds, self._lineups(field), kept)

    def _lineups(self, field: Field) -> np.ndarray:
        """The agent is number 0, and the field's distinct members follow it."""
        players = self.task.rules.players
        if len(field.members) == 1:
            return np.broadcast_to(np.arange(players).clip(0, 1), (len(self.seeds), players))
        names = [member.name for member in _distinct(field.members)]
        numbers = np.array([1 + names.index(member.name) for member in field.members])
        orders = opponents_in_turn(self.schedule.seed, range(len(self.seeds)), players - 1)
        return np.pad(numbers[orders], ((0, 0), (1, 0)))

    def _seeds(self, games: int) -> np.ndarray:
        return match_seeds(self.schedule.seed, games, self.task.rules.players, self.task.matches.duplicate)

    @cached_property
    def seeds(self) -> np.ndarray:
        return self._seeds(self.schedule.games or 0)

    @cached_property
    def mixed_seeds(self) -> np.ndarray:
        """Enough that each agent is expected to sit in `games` games. They follow those of the fixed matches."""
        players = self.task.rules.players
        games = -(-(self.schedule.games or 0) * max(len(self.entrants), players) // players)
        return self._seeds(len(self.seeds) * players + games)[len(self.seeds) :]

    @cached_property
    def drawn(self) -> tuple[np.ndarray, np.ndarray]:
        first_seeds = self.mixed_seeds.reshape(len(self.mixed_seeds), -1)[:, 0]
        return drawn_tables(first_seeds, len(self.entrants), self.task.rules.players)

    def _deals(self, seeds: np.ndarray, lineups: np.ndarray, kept: Kept) -> list[Deals]:
        players = self.task.rules.players
        size = (COSTLY_GAMES_A_PIECE if self.introduction.is_costly else GAMES_A_PIECE) // players
        pieces = [slice(start, start + size) for start in range(0, len(seeds), size)]
        return [Deals(seeds[rows], lineups[rows], kept.after(rows.start * players)) for rows in pieces]

    def _match(self, pair: Pair, pieces: list[Piece]) -> Match:
        agent, field = pair
        outcomes = Outcomes.joined(list(map(Outcomes.of, pieces)))
        names = [agent.name, *(member.name for member in _distinct(field.members))]
        return Match(agent.name, field.name, self.task.split, outcomes, names, self._lineups(field))

    def _mixed(self, pieces: list[Piece]) -> tuple[MixedTables, list[Match]]:
        """The drawn tables, and each agent's games at them as a match."""
        lineups, counts = self.drawn
        names = [entrant.name for entrant in self.entrants]
        outcomes = Outcomes.joined([Outcomes.of(piece, has_each_seat=True) for piece in pieces])
        matches = []
        for number, name in enumerate(names[: self.reported]):
            rows, places = np.nonzero((lineups == number) & counts)
            if not len(rows):
                raise PixoError(f"{name} was drawn for none of the {len(lineups)} tables. Play more games.")
            clockwise = (places[:, None] + np.arange(lineups.shape[1])) % lineups.shape[1]
            own = outcomes.of_places(rows, places)
            numbers = np.ravel_multi_index(games_of_places(rows, places, lineups.shape[1]), lineups.shape)
            matches.append(Match(name, MIXED, self.task.split, own, names, lineups[rows[:, None], clockwise], numbers))
        return MixedTables(names, lineups, outcomes), matches

    def conclude(self, played: list[list[Piece]]) -> Tournament:
        mixed, drawn = self._mixed(played.pop()) if self.is_mixed else (None, [])
        asked = self.pairs()
        pairs = [*asked, *self.again.values()]
        matches = [self._match(pair, pieces) for pair, pieces in zip(pairs, played, strict=True)]
        again = dict(zip(self.again, matches[len(asked) :], strict=True))
        held_out = [
            HeldOutMatches(check.eyes, *(again[agent.name, field.name] for agent, field in check.pairs))
            for check in self.checks
        ]
        order = [field.name for field in self.fields]
        matches = sorted(matches[: len(asked)] + drawn, key=lambda match: order.index(match.field) if order else 0)
        known = self.introduction
        return Tournament(
            matches, self.task.rules, known.seated, known.caveats, known.hashes, held_out, mixed, self.words
        )

    def alone(self, split: str) -> "TournamentEvaluation":
        field = self.fields[0]
        specs = [Seated(member.name, member.spec, {}) for member in field.members]
        given = MIXED if field.is_drawn else {field.name: specs if len(specs) > 1 else field.members[0].spec}
        task = self.task.on(split).against(given, records=0, held_out=False)
        evaluation = TournamentEvaluation(task, self.entrants if field.is_drawn else self.entrants[:1], self.unnoted)
        evaluation.reported = 1
        return evaluation
