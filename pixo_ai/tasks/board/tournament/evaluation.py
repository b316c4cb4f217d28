"""A tournament: many matches on the same deals, cut into pieces that give the same results wherever they run."""

import shutil
import sys
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import PixoWarning, check_flag, check_integer, notify
from pixo_ai.core.parts import name_of
from pixo_ai.core.progress import progress
from pixo_ai.eyes.drawings import caveats
from pixo_ai.eyes.loading import described_eyes, source_hashes
from pixo_ai.hands.loading import described_hand
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.isolation import Isolation
from pixo_ai.harness.workers import spread
from pixo_ai.tasks.board.game.rules import SEATS
from pixo_ai.tasks.board.table.setup import SENSES, Senses
from pixo_ai.tasks.board.tournament.held_out import plan_held_out
from pixo_ai.tasks.board.tournament.matches import Conditions, Outcomes, match_seeds, play_deals
from pixo_ai.tasks.board.tournament.results import HeldOutMatches, Match, Tournament

GAMES_A_PIECE = 2048
MAX_GAMES = 10_000_000
FITTED_ON_PLAY = (
    "agents are given these very drawings to fit on, true words included, so a result on them can be too good. "
    "Choose on play_val, and report on play_test."
)


class Piece(NamedTuple):
    match: str  # unique, so that a worker lays the table once for all of a match's pieces
    agent: Entrant
    field: Entrant
    conditions: Conditions
    seeds: np.ndarray
    records: int


class LaidMatch:
    """What a process keeps for all the pieces of one match."""

    def __init__(self, piece: Piece) -> None:
        self.agent, self.field, self.conditions = piece.agent.load(), piece.field.load(), piece.conditions
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PixoWarning)  # the tournament has given them already
            self.setup = self.conditions.setup_for(self.agent, self.field)
        self.isolation = Isolation([self.agent, self.field], GAMES_A_PIECE * SEATS, self.conditions.rules.players)

    def play(self, seeds: np.ndarray, records: int) -> Outcomes:
        def play_rows(rows: slice) -> Outcomes:
            left = max(records - rows.start * self.conditions.rules.players, 0)
            return play_deals(self.agent, self.field, self.conditions, self.setup, seeds[rows], left, self.isolation)

        return Outcomes.joined(self.isolation.play(play_rows, len(seeds)))


_laid: dict[str, LaidMatch] = {}


@contextmanager
def one_thread() -> Iterator[None]:
    """A network's sums can depend on the number of threads, and results must not depend on where they are made."""
    torch = sys.modules.get("torch")
    threads = torch.get_num_threads() if torch else 1
    if torch:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if torch:
            torch.set_num_threads(threads)


def play_piece(piece: Piece) -> Outcomes:
    if piece.match not in _laid:
        _laid.clear()
        _laid[piece.match] = LaidMatch(piece)
    laid = _laid[piece.match]
    with one_thread():
        return laid.play(piece.seeds, piece.records)


@dataclass(frozen=True)
class Schedule:
    """How much is played, and where.

    Args:
        games: For each match, rounded up so that the agent has each seat as often.
        seed: Of the deals, and of any training.
        records: How many of each match's games to write out.
        workers: Local processes.
        ray: The address of a Ray cluster, to play on instead.
        held_out: Whether an agent with a hand or drafts also meets guessers whose eyes it never used.
        duplicate: Whether each deal is played again with the agent in every seat. By default each game has its own.
    """

    games: int = 2000
    seed: int = 0
    records: int = 0
    workers: int = 1
    ray: str | None = None
    held_out: bool = True
    duplicate: bool = False

    def __post_init__(self) -> None:
        check_integer("games", self.games, 1, MAX_GAMES)
        check_integer("records", self.records, 0, 10_000)
        check_integer("workers", self.workers, 1, 1024)
        check_integer("seed", self.seed, 0, 2**63 - 1)
        check_flag("held_out", self.held_out)
        check_flag("duplicate", self.duplicate)


class Introduction(NamedTuple):
    seated: dict[str, Any]
    caveats: list[str]
    hashes: dict[str, str]  # of all that is in play
    parts: dict[str, Any]  # the agents and eyes that are more than a built-in name


def introduce(pairs: Sequence[tuple[Entrant, Entrant]], conditions: Conditions) -> Introduction:
    """Load every agent before any plays."""
    parts: dict[str, Any] = {}
    seated: dict[str, Any] = {}
    notes: list[str] = []
    hashes: dict[str, str] = {}
    for name, entrant in {entrant.name: entrant for pair in pairs for entrant in pair}.items():
        player = entrant.load()
        setup = conditions.setup_for(player)
        senses = [player.senses(seat).described() for seat in conditions.seats]
        shown = [sense for sense in SENSES if any(sense in seat for seat in senses)]
        by_sense = {sense: [seat.get(sense, str(getattr(Senses, sense))) for seat in senses] for sense in shown}
        seated[name] = {sense: values[0] if len(set(values)) == 1 else values for sense, values in by_sense.items()}
        seated[name]["privileged"] = player.privileged
        for eyes, deck in zip(setup.eyes, setup.decks, strict=True):
            hashes |= {
                f"{kind} ({name_of(eyes)})" if len(setup.eyes) > 1 or eyes != conditions.seats[0].eyes else kind: value
                for kind, value in deck.hashes.items()
            }
            notes += caveats(conditions.source, deck)
            notes += filter(None, (player.other_eyes(deck), player.known_drawings(deck)))
        if any(fitted.hash == deck.hash for fitted in setup.train_decks for deck in setup.decks):
            notes.append(FITTED_ON_PLAY)
        parts |= {name: player.described()} | {name_of(eyes): described_eyes(eyes) for eyes in setup.eyes}
        hashes |= player.hashes()
        notes += setup.hand_caveats
        for hand, playing in zip(setup.hand_names, setup.hands, strict=True):
            parts[name_of(hand)] = described_hand(hand)
            hashes[f"hand ({name_of(hand)})"] = playing.hand.hash
            hashes[f"drawings ({name_of(hand)})"] = playing.portfolio.hash
        for eyes in setup.eyes:
            hashes |= source_hashes(eyes)
    return Introduction(
        seated, list(dict.fromkeys(notes)), hashes, {name: part for name, part in parts.items() if part}
    )


def play_tournament(
    pairs: Sequence[tuple[Entrant, Entrant]],
    conditions: Conditions,
    schedule: Schedule,
    keep: Path | None = None,
    expected: bool = False,
) -> Tournament:
    """Finished pieces wait in the folder `keep` until all are done, so that a stopped tournament can go on.

    Caveats are given as warnings too, unless they are `expected`.
    """
    seated, notes, hashes, _ = introduce(pairs, conditions)
    checks, unchecked = plan_held_out(pairs, conditions) if schedule.held_out else ([], [])
    notes, asked = notes + unchecked, len(pairs)
    extra = {(agent.name, field.name): (agent, field) for check in checks for agent, field in check.pairs}
    pairs = [*pairs, *extra.values()]
    if schedule.workers > 1 or schedule.ray:
        pairs = [(agent.portable(), field.portable()) for agent, field in pairs]
    for note in () if expected else notes:
        notify(note)
    players, token = conditions.rules.players, uuid.uuid4().hex
    seeds = match_seeds(schedule.seed, schedule.games, players, schedule.duplicate)
    size = GAMES_A_PIECE // players
    starts = range(0, len(seeds), size)
    pieces = [
        Piece(
            f"{token}{number}",
            *pair,
            conditions,
            seeds[start : start + size],
            max(schedule.records - start * players, 0) * (number < asked),
        )
        for number, pair in enumerate(pairs)
        for start in starts
    ]
    paths = [keep and keep / f"{number}.safetensors" for number in range(len(pieces))]
    done = {number: Outcomes.load(path) for number, path in enumerate(paths) if path and path.exists()}
    due = [number for number in range(len(pieces)) if number not in done]
    with progress("Playing", len(pieces), len(done)) as advance:
        played = spread(play_piece, [pieces[number] for number in due], schedule.workers, schedule.ray)
        for number, outcomes in zip(due, played, strict=True):
            done[number] = outcomes
            if path := paths[number]:
                outcomes.save(path)
            advance(1)
    _laid.clear()
    if keep:
        shutil.rmtree(keep, ignore_errors=True)
    matches = [
        Match(
            agent.name,
            field.name,
            conditions.split,
            Outcomes.joined([done[number * len(starts) + part] for part in range(len(starts))]),
        )
        for number, (agent, field) in enumerate(pairs)
    ]
    again = dict(zip(extra, matches[asked:], strict=True))
    held_out = [
        HeldOutMatches(check.eyes, *(again[agent.name, field.name] for agent, field in check.pairs)) for check in checks
    ]
    return Tournament(matches[:asked], conditions.rules, seated, notes, hashes, held_out)
