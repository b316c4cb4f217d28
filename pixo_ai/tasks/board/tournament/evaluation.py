"""A tournament: each agent plays a match against copies of a field, and all matches have the same deals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import check_integer
from pixo_ai.core.parts import name_of
from pixo_ai.eyes.drawings import caveats
from pixo_ai.eyes.loading import described_eyes, source_hashes
from pixo_ai.hands.loading import described_hand
from pixo_ai.harness.entrants import Entrant, entrants_of
from pixo_ai.harness.evaluator import FITTED_ON_PLAY, MAX_GAMES, Entry, Evaluation, Introduction, Piece
from pixo_ai.harness.isolation import Isolation
from pixo_ai.harness.players import Player
from pixo_ai.harness.results import Row
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.game.rules import SEATS
from pixo_ai.tasks.board.table.setup import SENSES, Senses
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.tournament.held_out import plan_held_out
from pixo_ai.tasks.board.tournament.matches import Conditions, Outcomes, match_seeds, play_deals
from pixo_ai.tasks.board.tournament.results import HeldOutMatches, Match, Tournament

GAMES_A_PIECE = 2048
Pair = tuple[Entrant, Entrant]  # an agent and its field


class Deals(NamedTuple):
    seeds: np.ndarray
    records: int  # how many of their games to keep


@dataclass
class MatchEntry(Entry):
    agent: Entrant
    field: Entrant
    conditions: Conditions

    def start(self) -> None:
        self.players = (self.agent.load(), self.field.load())
        self.setup = self.conditions.setup_for(*self.players)
        self.isolation = Isolation(self.players, GAMES_A_PIECE * SEATS, self.conditions.rules.players)

    def play(self, deal: Deals) -> Piece:
        def play_rows(rows: slice) -> Outcomes:
            records = max(deal.records - rows.start * self.conditions.rules.players, 0)
            return play_deals(*self.players, self.conditions, self.setup, deal.seeds[rows], records, self.isolation)

        return Outcomes.joined(self.isolation.play(play_rows, len(deal.seeds))).piece()


def told_apart(fields: list[Entrant], agents: list[Entrant]) -> list[Entrant]:
    """The fields, of which one that has the name of another agent is renamed. Results go by names."""
    specs = {agent.name: agent.spec for agent in agents}
    return [
        field if specs.get(field.name, field.spec) == field.spec else field._replace(name=f"{field.name} (field)")
        for field in fields
    ]


def seating_of(player: Player, conditions: Conditions) -> Row:
    """Each setting of an agent's seat: one value, or one for each seat."""
    seats = [player.senses(seat).described() for seat in conditions.seats]
    seating: Row = {}
    for sense in SENSES:
        if any(sense in seat for seat in seats):
            values = [seat.get(sense, str(getattr(Senses, sense))) for seat in seats]
            seating[sense] = values[0] if len(set(values)) == 1 else values
    return seating | {"privileged": player.privileged}


def _introduce(player: Player, conditions: Conditions, introduction: Introduction) -> None:
    setup = conditions.setup_for(player)
    introduction.seated[player.name] = seating_of(player, conditions)
    introduction.describe(player.name, player.described())
    for eyes, deck in zip(setup.eyes, setup.decks, strict=True):
        is_usual = len(setup.eyes) == 1 and eyes == conditions.seats[0].eyes
        for kind, value in deck.hashes.items():
            introduction.hashes[kind if is_usual else f"{kind} ({name_of(eyes)})"] = value
        introduction.hashes |= source_hashes(eyes)
        introduction.describe(name_of(eyes), described_eyes(eyes))
        introduction.note(*caveats(conditions.source, deck))
        introduction.note(player.other_eyes(deck), *player.caveats(deck.about["split"]))
    if any(fitted.hash == deck.hash for fitted in setup.train_decks for deck in setup.decks):
        introduction.note(FITTED_ON_PLAY)
    introduction.hashes |= player.hashes()
    introduction.note(*setup.hand_caveats)
    for hand, playing in zip(setup.hand_names, setup.hands, strict=True):
        introduction.describe(name_of(hand), described_hand(hand))
        introduction.hashes[f"hand ({name_of(hand)})"] = playing.hand.hash
        introduction.hashes[f"drawings ({name_of(hand)})"] = playing.portfolio.hash


class TournamentEvaluation(Evaluation):
    task: Board

    @cached_property
    def fields(self) -> list[Entrant]:
        field = self.task.matches.field
        return [] if field is None else told_apart(entrants_of(field, load_player), self.entrants)

    def pairs(self) -> list[Pair]:
        """With no field, every agent meets every other."""
        if self.fields:
            return [(agent, field) for field in self.fields for agent in self.entrants]
        return list(permutations(self.entrants, 2)) or [(self.entrants[0], self.entrants[0])]

    def introduce(self) -> Introduction:
        check_integer("games", self.schedule.games, 1, MAX_GAMES)
        introduction = Introduction()
        in_order = [*(entrant for pair in self.pairs() for entrant in pair), *self.fields]
        for entrant in {entrant.name: entrant for entrant in in_order}.values():
            _introduce(entrant.load(), self.task.conditions, introduction)
        return introduction

    def entries(self) -> list[tuple[Entry, Sequence[Any]]]:
        conditions, matches = self.task.conditions, self.task.matches
        self.checks, unchecked = plan_held_out(self.pairs(), conditions) if matches.held_out else ([], [])
        self.introduction.note(*unchecked)
        self.again = {(agent.name, field.name): (agent, field) for check in self.checks for agent, field in check.pairs}
        asked = [(self._entry(pair), self._deals(matches.records)) for pair in self.pairs()]
        return [*asked, *((self._entry(pair), self._deals(0)) for pair in self.again.values())]

    def _entry(self, pair: Pair) -> Entry:
        agent, field = map(self.sent, pair)
        return MatchEntry(agent, field, self.task.conditions)

    @cached_property
    def seeds(self) -> np.ndarray:
        schedule = self.schedule
        return match_seeds(schedule.seed, schedule.games or 0, self.task.rules.players, self.task.matches.duplicate)

    def _deals(self, records: int) -> list[Deals]:
        players = self.task.rules.players
        size = GAMES_A_PIECE // players
        starts = range(0, len(self.seeds), size)
        return [Deals(self.seeds[start : start + size], max(records - start * players, 0)) for start in starts]

    def conclude(self, played: list[list[Piece]]) -> Tournament:
        asked = self.pairs()
        matches = [
            Match(agent.name, field.name, self.task.split, Outcomes.joined(list(map(Outcomes.of, pieces))))
            for (agent, field), pieces in zip([*asked, *self.again.values()], played, strict=True)
        ]
        again = dict(zip(self.again, matches[len(asked) :], strict=True))
        held_out = [
            HeldOutMatches(check.eyes, *(again[agent.name, field.name] for agent, field in check.pairs))
            for check in self.checks
        ]
        known = self.introduction
        return Tournament(matches[: len(asked)], self.task.rules, known.seated, known.caveats, known.hashes, held_out)

    def alone(self, split: str) -> "TournamentEvaluation":
        field = self.fields[0]
        task = self.task.on(split).against({field.name: field.spec}, records=0, held_out=False)
        return TournamentEvaluation(task, self.entrants[:1], self.schedule)
