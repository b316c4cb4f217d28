"""A batch of games on a deck. Every environment, tournament and training plays through it."""

import copy
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import IllegalActionError
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.source import EMBEDDED
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.tasks.board.game.actions import why_illegal
from pixo_ai.tasks.board.game.record import KEYS, Line, kept_stock, lines_of, start_line
from pixo_ai.tasks.board.game.rules import SEATS
from pixo_ai.tasks.board.game.state import EVENT_SIZE, GAME, Event, Phase, new_games
from pixo_ai.tasks.board.table.appended import clear_beliefs, show_eyes, show_word_ids
from pixo_ai.tasks.board.table.beliefs import blank_beliefs
from pixo_ai.tasks.board.table.context import GAME_CONTEXT
from pixo_ai.tasks.board.table.free_doors import renumber_free_doors, show_free_doors
from pixo_ai.tasks.board.table.layout import OBSERVATION, SIZE
from pixo_ai.tasks.board.table.offers import Offers
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.sheets import covered, glimpses_of
from pixo_ai.tasks.board.table.slow_eyes import look_at_games
from pixo_ai.tasks.board.table.stepping import NO_ACTION, STATUS, check_actions, start_games, step_games
from pixo_ai.tasks.board.table.tally import TALLY

NOTHING = np.zeros(0, np.int64)
DRAWINGS, SPARE_DRAWINGS = ("beliefs", "ids", "sheets"), 64
ROWS_A_THREAD = 256  # with fewer, handing them over costs more than it saves


class Step(NamedTuple):
    """Where some games stand, a row for each. The arrays are new, and the caller's to keep."""

    rows: np.ndarray
    status: np.ndarray  # `STATUS` records
    observation: np.ndarray
    mask: np.ndarray
    words: int  # in the vocabulary
    free_doors: bool
    # These name hidden drawings, so a seat is given only what `sheets_seen` makes of them.
    glimpses: np.ndarray | None = None
    sheets: Sheets | None = None

    @property
    def seat(self) -> np.ndarray:
        return self.status["seat"]

    @property
    def over(self) -> np.ndarray:
        return self.status["terminated"] | self.status["truncated"]

    def take(self, which: np.ndarray) -> "Step":
        glimpses = None if self.glimpses is None else self.glimpses[which]
        arrays = self.rows[which], self.status[which], self.observation[which], self.mask[which]
        return Step(*arrays, self.words, self.free_doors, glimpses, self.sheets)

    def put(self, which: np.ndarray, other: "Step") -> None:
        self.status[which], self.observation[which], self.mask[which] = other.status, other.observation, other.mask
        if self.glimpses is not None:
            self.glimpses[which] = other.glimpses

    def sheets_seen(self, which: np.ndarray | slice, count: int, size: int) -> np.ndarray | None:
        """`[rows, count, size, size]`: the first sheets of some rows' seats, behind their doors; None for no sheets."""
        if self.glimpses is None or self.sheets is None or not count:
            return None
        return covered(self.sheets, self.glimpses[which, :count], size)


class Table:
    def __init__(self, setup: Setup, games: int = 1, recorded: int = 0) -> None:
        """The first `recorded` games keep their events, for `record`."""
        self.setup = setup
        self.beliefs = setup.beliefs
        self.ids = setup.ids
        self.sheets = setup.sheets
        self.fresh_game = new_games(setup.rules)
        self.games = np.zeros(games, GAME)
        _as_bytes(self.games)[:] = _as_bytes(self.fresh_game)
        self.games["phase"] = Phase.OVER
        self.contexts = np.zeros(games, GAME_CONTEXT)
        self.tallies = np.zeros((games, SEATS), TALLY)
        self.logs = np.zeros((max(recorded, 1), 512 if recorded else 0, EVENT_SIZE), np.int32)
        self.rows = np.arange(games)
        self.threads = 1
        # Each row is laid out for the seat that it is shown to, and padded to the widest.
        self.size = max(layout.size for layout in setup.layouts)
        self.action_count = max(layout.actions for layout in setup.layouts)
        self.free_doors = setup.rules.free_doors
        self.first_free_doors = np.array([layout.first_free_door for layout in setup.layouts])
        self.modes = np.array(
            [(setup.eyes.index(kind.eyes), kind.memory == "full", kind.guess == "words") for kind in setup.senses]
        )
        self.sheet_counts = np.array([kind.sheet_count for kind in setup.senses])
        self.offers = Offers(setup, self.games, self.contexts, self.tallies, recorded) if setup.drawers else None

    def __getstate__(self) -> dict[str, Any]:
        # A copy shares the drawings through the setup.
        return {
            name: value
            for name, value in vars(self).items()
            if name not in DRAWINGS or value is not getattr(self.setup, name)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: getattr(state["setup"], name) for name in DRAWINGS} | state)

    def add_drawing(self, key_id: str) -> int:
        """The number of a drawing that is yet to be made. No card deals it: the caller puts it into a game."""
        number = len(self.ids)
        self.ids = (*self.ids, key_id)
        if number == self.beliefs.drawings.shape[1]:
            blank = blank_beliefs((len(self.beliefs.drawings), SPARE_DRAWINGS))
            self.beliefs = self.beliefs._replace(drawings=np.concatenate([self.beliefs.drawings, blank], 1))
        return number

    def supply(self, number: int, beliefs: list[np.ndarray], points: np.ndarray) -> None:
        """Fill in an added drawing: what each of the setup's eyes make of it, and its strokes."""
        self.beliefs.drawings[:, number], self.contexts["keys"] = beliefs, 0
        if self.sheets is not None:
            self.sheets = self.sheets.with_drawing(number, points)

    def reset(self, seeds: Any, rows: np.ndarray | None = None, senses: Any = 0) -> Step:
        """Start new games. `senses` gives each seat of each an index into the setup's."""
        rows = self.rows if rows is None else rows
        self.start(seeds, rows, senses)
        return self._run(rows, NOTHING, NOTHING)

    def start(self, seeds: Any, rows: np.ndarray, senses: Any) -> None:
        """`reset` without its deal, which the next `play` makes in a resting row."""
        each_seed = np.empty(len(rows), np.int64)
        each_sense = np.empty((len(rows), self.setup.rules.players), np.int64)
        each_seed[:], each_sense[:] = seeds, senses
        start_games(self.games, self.contexts, self.tallies, self.fresh_game, self.modes, rows, each_seed, each_sense)
        if self.offers:
            self.offers.clear(rows)

    def checked(self, actions: Any, rows: np.ndarray) -> np.ndarray:
        given = np.asarray(actions)
        if given.shape != rows.shape or given.dtype.kind not in "iu":
            raise IllegalActionError(
                f"{len(rows)} games need one whole-number action each, not {given.dtype} of shape {given.shape}."
            )
        return np.ascontiguousarray(given, np.int64)

    def step(self, actions: Any, rows: np.ndarray | None = None, resting: np.ndarray = NOTHING) -> Step:
        """Play one action in each game, and show it to the seat that is next to act.

        The actions at the places `resting` are ignored. If any other is illegal, no game changes.
        """
        rows = self.rows if rows is None else rows
        return self.play(self.legal(actions, rows, resting), rows)

    def play(self, actions: np.ndarray, rows: np.ndarray, out: np.ndarray | None = None) -> Step:
        """`step`, for what `legal` has returned. The observations are written into `out`, if it is given."""
        return self._run(rows, actions, NOTHING, out)

    def legal(self, actions: Any, rows: np.ndarray, resting: np.ndarray = NOTHING) -> np.ndarray:
        """The actions as `play` takes them. It raises if one is illegal, but at the places `resting`."""
        actions = self.checked(actions, rows)
        if len(resting):
            actions = actions.copy()
            actions[resting] = NO_ACTION
        is_legal = np.zeros(len(rows), np.bool_)
        renumbered = self._renumbered(rows, actions) if self.free_doors else actions
        self._spread(check_actions, (self.games, len(self.setup.words)), (rows, renumbered, is_legal))
        if self.offers:
            self.offers.check(rows, actions, is_legal)
        if len(resting):
            is_legal[resting] = True
        if np.count_nonzero(is_legal) < len(rows):  # quicker than `all` for one game
            index = int(is_legal.argmin())
            seed = self.games["seed"][rows[index]]
            reason = self.why_illegal(rows[index], actions[index])
            raise IllegalActionError(f"in the game with seed {seed}, {reason}", index)
        return actions

    def why_illegal(self, row: int, action: object) -> str:
        reason = self.offers.why_illegal(row, action) if self.offers else None
        first_free_door = self.first_free_doors[self.contexts["senses"][row, self.games["seat"][row]]]
        return reason or why_illegal(self.games[row], action, len(self.setup.words), first_free_door)

    def observe(self, seats: Any = None, rows: np.ndarray | None = None) -> Step:
        """Show games to any of their seats. Only the seat that is to act has legal actions."""
        rows = self.rows if rows is None else rows
        return self._run(rows, NOTHING, NOTHING if seats is None else np.full(len(rows), seats, np.int64))

    def copies(self, rows: np.ndarray) -> "Table":
        """A table with copies of some games. It records nothing, and its tallies start again."""
        other = copy.copy(self)
        other.games = _copies(self.games, rows)
        other.contexts = _copies(self.contexts, rows)
        other.rows = np.arange(len(rows))
        other.tallies = np.zeros((len(rows), SEATS), TALLY)
        other.logs = np.zeros((1, 0, EVENT_SIZE), np.int32)
        other.offers = self.offers and self.offers.copied(rows, other.games, other.contexts, other.tallies)
        return other

    def overwrite(self, places: slice, source: "Table", rows: np.ndarray) -> None:
        """Put copies of some games of a table with the same setup in the place of its own."""
        for own, theirs in ((self.games, source.games), (self.contexts, source.contexts)):
            _as_bytes(theirs).take(rows, 0, _as_bytes(own)[places], "clip")
        if self.offers and source.offers:
            self.offers.offers[places] = source.offers.offers[rows]

    def what_if(self, actions: np.ndarray, rows: np.ndarray) -> tuple["Table", Step]:
        """Copies of some games after a legal action each, and what the seat that played it then sees."""
        other = self.copies(rows)
        seats = self.games["seat"][rows]
        return other, other._run(other.rows, self.checked(actions, rows), seats)

    def senses_of(self, row: int, seat: int) -> Senses:
        return self.setup.senses[self.contexts["senses"][row, seat]]

    def record(self, row: int = 0, **extras: Any) -> list[Line]:
        """A recorded game's events so far."""
        setup, game = self.setup, self.games[row]
        senses = [self.senses_of(row, seat) for seat in range(setup.rules.players)]
        known: dict[str, Any] = {
            "seed": int(game["seed"]),
            "deck": _one_or_each([setup.deck_of(kind).hash for kind in senses]),
            "eyes": _one_or_each([setup.deck_of(kind).about["eyes"] for kind in senses]),
            "memory": _one_or_each([kind.memory for kind in senses]),
            "split": setup.split,
        }
        if setup.source.name != EMBEDDED or setup.hands:
            known["words"] = list(setup.words)
        if game["phase"] != Phase.DROP:
            known["stock"] = kept_stock(game, setup.words, self.ids)
        events = self.logs[row, : self.contexts["logged"][row]]
        lines = lines_of(events, setup.words, self.ids)
        if self.offers:
            known |= {"hand": [name_of(kind.hand) for kind in senses], "drafts": [kind.drafts for kind in senses]}
            drawings = events[events[:, 0] == Event.FILL, 1 + KEYS[Event.FILL].index("drawing")]
            self.offers.annotate(row, [line for line in lines if line["event"] == "fill"], drawings.tolist())
        return [start_line(setup.rules, **known, **extras), *lines]

    def _spread(self, work: Callable[..., Any], shared: tuple[Any, ...], by_row: tuple[np.ndarray, ...]) -> list[Any]:
        """Run a compiled loop over the rows, a share in each thread."""
        count = len(by_row[0])
        if self.threads == 1 or count < self.threads * ROWS_A_THREAD:
            return [work(*shared, *by_row)]
        size = -(-count // self.threads)
        first, *others = ([array[start : start + size] for array in by_row] for start in range(0, count, size))
        running = [_pool(self.threads - 1, os.getpid()).submit(work, *shared, *part) for part in others]
        return [work(*shared, *first), *(part.result() for part in running)]

    def _renumbered(self, rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The actions, with free doors as the engine numbers them."""
        actions = actions.copy()
        renumber_free_doors(self.games, self.contexts, self.first_free_doors, rows, actions)
        return actions

    def _engine_step(
        self, rows: np.ndarray, actions: np.ndarray, seats: np.ndarray, out: np.ndarray | None = None
    ) -> Step:
        """Run the engine, and show the slices that every seat has."""
        count = len(rows)
        status = np.zeros(count, STATUS)
        mask = np.zeros((count, self.action_count), np.bool_)
        records = np.ndarray(count, OBSERVATION, out)
        shared = (self.games, self.contexts, self.tallies, self.beliefs, self.logs)
        by_row = (rows, actions, seats, status, records, mask)
        if not all(self._spread(step_games, shared, by_row)):
            self.logs = np.concatenate([self.logs, np.zeros_like(self.logs)], axis=1)
            return self._engine_step(rows, NOTHING, seats, out)
        observation = np.ndarray((count, SIZE), np.float32, records)
        return Step(rows, status, observation, mask, len(self.setup.words), self.free_doors)

    def _run(self, rows: np.ndarray, actions: np.ndarray, seats: np.ndarray, out: np.ndarray | None = None) -> Step:
        offers = self.offers
        if self.free_doors and len(actions):
            actions = self._renumbered(rows, actions)
        if offers and len(actions):
            actions = offers.take(rows, actions)
        step = self._engine_step(rows, actions, seats, out if self.size == SIZE else None)
        if offers and len(redrawn := offers.make(rows)):
            step.put(redrawn, self._engine_step(rows[redrawn], NOTHING, step.seat[redrawn]))
        if self.setup.lazy_parts:
            self._let_slow_eyes_look(rows)
            step = self._engine_step(rows, NOTHING, step.seat.copy(), out if self.size == SIZE else None)
        if self.size > SIZE:
            step = step._replace(observation=self._with_appended(rows, step.status, step.observation, out))
        if offers:
            offers.show(self.beliefs, rows, step.status, step.observation, step.mask)
        if self.free_doors:
            show_free_doors(self.games, self.contexts, self.first_free_doors, rows, step.status, step.mask)
        if self.sheets is not None:
            drafts = offers.seen_by(rows, step.seat) if offers else None
            glimpses = glimpses_of(self.games, self.contexts, rows, step.seat, self.sheet_counts, drafts)
            step = step._replace(glimpses=glimpses, sheets=self.sheets)
            clear_beliefs(self.setup, self.contexts, rows, step.seat, step.observation)
        return step

    def _let_slow_eyes_look(self, rows: np.ndarray) -> None:
        games = _copies(self.games, rows)
        eyes = self.contexts["eyes"][rows, : self.setup.rules.players]
        drafts = self.offers.seen_by(rows, games["seat"]) if self.offers else None
        look_at_games(self.setup.lazy_parts, self.beliefs, games, eyes, drafts)

    def _with_appended(
        self, rows: np.ndarray, status: np.ndarray, first_part: np.ndarray, out: np.ndarray | None
    ) -> np.ndarray:
        observation = np.empty((len(rows), self.size), np.float32) if out is None else out
        observation[:, :SIZE], observation[:, SIZE:] = first_part, 0
        if self.setup.names_words:
            show_word_ids(self.games, self.contexts, self.beliefs, rows, status, observation)
        show_eyes(self.setup, self.contexts, rows, status["seat"], observation)
        return observation


def _as_bytes(records: np.ndarray) -> np.ndarray:
    """To copy them as that, since numpy would copy field by field."""
    return records.view(np.uint8).reshape(len(records), -1)


def _copies(records: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return _as_bytes(records).take(rows, 0).view(records.dtype)[:, 0]


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(threads)


def _one_or_each(values: list[str]) -> str | list[str]:
    return values[0] if len(set(values)) == 1 else values
