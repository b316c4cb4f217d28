"""Play any task's comparison in pieces, which come out the same wherever they run, and outlast a stop."""

import copy
import json
import shutil
import sys
import uuid
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.core.errors import PixoWarning, check_integer, notify
from pixo_ai.core.models import using_versions, versions_in_force
from pixo_ai.core.progress import progress
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.language.calls import Meter, forecast, metered
from pixo_ai.harness.language.transcripts import Said, packed, replaced_caveats, unpacked
from pixo_ai.harness.notes import Notes
from pixo_ai.harness.players import Player
from pixo_ai.harness.results import Comparison, Row
from pixo_ai.harness.workers import MAX_WORKERS, spread

MAX_GAMES = 10_000_000
MAX_NOTED = 100_000  # games of each match, in the table "decisions"
MAX_RECORDS = 10_000  # of each match
REHEARSED = 16  # deals that are played at random, to foresee a costly agent's calls
NOTED = "noted/"  # before the names of a stored piece's notes
SAID = "said/json"  # a stored piece's transcripts, which may be too long for its header
FITTED_ON_PLAY = (
    "agents are given these very drawings to fit on, true words included, so a result on them can be too good. "
    "Choose on play_val, and report on play_test."
)


@dataclass(frozen=True)
class Schedule:
    """How much is played, and where.

    Args:
        games: For each agent or match. At the board it is rounded up, so that the agent has each seat as often. On one
            drawing it limits the drawings, and null takes them all.
        seed: Of the deals, and of any training.
        workers: Local processes.
        ray: The address of a Ray cluster, to play on instead.
        decisions: Of how many of each agent's first games every decision is kept, as the table "decisions".
        max_calls: The most paid calls that agents such as chat may make. The run then stops, and can be resumed.
    """

    games: int | None = 2000
    seed: int = 0
    workers: int = 1
    ray: str | None = None
    decisions: int = 0
    max_calls: int | None = None

    def __post_init__(self) -> None:
        if self.games is not None:
            check_integer("games", self.games, 1, MAX_GAMES)
        check_integer("workers", self.workers, 1, MAX_WORKERS)
        check_integer("seed", self.seed, 0, 2**63 - 1)
        check_integer("decisions", self.decisions, 0, MAX_NOTED)
        if self.max_calls is not None:
            check_integer("max_calls", self.max_calls, 0)


@dataclass
class Introduction:
    """What is known of a comparison before it is played."""

    seated: dict[str, Row] = field(default_factory=dict)  # each agent's settings, and whether it is privileged
    caveats: list[str] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)  # of all that is in play
    parts: dict[str, Any] = field(default_factory=dict)  # the agents and eyes that are more than a built-in name
    is_costly: bool = False  # whether any agent pays for its decisions

    def meet(self, player: Player) -> None:
        self.describe(player.name, player.described())
        self.is_costly |= player.costly

    def note(self, *caveats: str | None) -> None:
        """Add those that are new."""
        self.caveats = list(dict.fromkeys(filter(None, (*self.caveats, *caveats))))

    def describe(self, name: str, described: Any) -> None:
        if described:
            self.parts[name] = described


class Piece(NamedTuple):
    """What came of a piece of an entry: arrays by their names, and any records, notes and transcripts."""

    arrays: dict[str, np.ndarray]
    records: Sequence[Any] = ()
    notes: Notes = {}  # noqa: RUF012 - never changed
    said: Sequence[Said] = ()

    def save(self, path: Path) -> None:
        arrays = self.arrays | {NOTED + name: column for name, column in self.notes.items()}
        if self.said:
            arrays[SAID] = np.frombuffer(json.dumps(packed(self.said)).encode(), np.uint8)
        save_arrays(path, "outcomes", arrays, {"records": self.records})

    @classmethod
    def load(cls, path: Path) -> "Piece":
        arrays, header = load_arrays(path, "outcomes")
        notes = {name.removeprefix(NOTED): arrays.pop(name) for name in list(arrays) if name.startswith(NOTED)}
        said = unpacked(json.loads(arrays.pop(SAID).tobytes())) if SAID in arrays else []
        return cls(arrays, header["records"], notes, said)


class Entry:
    """One agent under some conditions. It is sent to a process, which calls `start` once, and `play` for each piece."""

    def start(self) -> None:
        """Load what all its pieces share."""

    def play(self, deal: Any) -> Piece:
        """Play what one piece has been dealt."""
        raise NotImplementedError

    def expected_calls(self, deals: Sequence[Any]) -> dict[str, float]:
        """Once it has been started: about how many decisions each of its costly agents has in some pieces."""
        return {}


class Evaluation:
    """How a task's comparison is cut into pieces, and what they score.

    Args:
        task: On the split that is to be played.
        entrants: The agents. There are none yet where a training has no baselines.
        schedule: How much is played, and where.

    Attributes:
        when_costly: Options of the task that take other values if a costly agent plays, unless the user gave them.
    """

    when_costly: Mapping[str, Any] = {}

    def __init__(self, task: Any, entrants: Sequence[Entrant], schedule: Schedule) -> None:
        self.task = task
        self.entrants = list(entrants)
        self.schedule = schedule
        self.introduction = self.introduce()

    def introduce(self) -> Introduction:
        """Load every agent before any plays, so that a fault shows at once."""
        raise NotImplementedError

    def entries(self) -> list[tuple[Entry, Sequence[Any]]]:
        """Each with a deal for each of its pieces. All entries meet the same deals, so that their results pair."""
        raise NotImplementedError

    def conclude(self, played: list[list[Piece]]) -> Comparison:
        """From the pieces of each entry."""
        raise NotImplementedError

    def change(self, options: Mapping[str, Any]) -> None:
        """Give the task some of the values in `when_costly`."""
        raise NotImplementedError

    @property
    def unnoted(self) -> Schedule:
        return replace(self.schedule, decisions=0)

    def alone(self, split: str) -> "Evaluation":
        """The first agent alone on another split, as a training reports it."""
        return type(self)(self.task.on(split), self.entrants[:1], self.unnoted)

    def sent(self, entrant: Entrant) -> Entrant:
        """An entrant as an entry must hold it."""
        return entrant.portable() if self.schedule.workers > 1 or self.schedule.ray else entrant


class Work(NamedTuple):
    token: str  # of its entry, so that a process starts that once for all its pieces
    entry: Entry
    deal: Any
    versions: Mapping[str, int]  # of the shipped models, which in a resumed run may not be the newest


_started: dict[str, Entry] = {}


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Give torch so many threads for a while, if anything has imported it."""
    torch = sys.modules.get("torch")
    if torch is None:
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _start(entry: Entry) -> Entry:
    entry = copy.copy(entry)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PixoWarning)  # the introduction has given them already
        entry.start()
    return entry


def play_piece(work: Work) -> Piece:
    with using_versions(work.versions):
        if work.token not in _started:
            _started.clear()
            _started[work.token] = _start(work.entry)
        # A network's sums can depend on the number of threads, and results must not depend on where they are made.
        with torch_threads(1):
            return _started[work.token].play(work.deal)


def _foresee_calls(due: Sequence[Work], cap: int | None) -> set[str]:
    """Say how many paid calls are to come, and return the tokens of the entries that will make them."""
    expected: Counter[str] = Counter()
    tokens = set()
    for token, entry in {work.token: work.entry for work in due}.items():
        if calls := _start(entry).expected_calls([work.deal for work in due if work.token == token]):
            expected.update(calls)
            tokens.add(token)
    if expected:
        notify(forecast(expected, cap))
    return tokens


def evaluate(evaluation: Evaluation, keep: Path | None = None, is_expected: bool = False) -> Comparison:
    """Play a comparison.

    Args:
        evaluation: What to play.
        keep: A folder where finished pieces wait until all are done, so that a stopped comparison can go on.
        is_expected: Whether its caveats go without saying. Otherwise they are given as warnings too.
    """
    entries = evaluation.entries()
    for caveat in () if is_expected else evaluation.introduction.caveats:
        notify(caveat)
    token = uuid.uuid4().hex
    versions = versions_in_force()
    work = [
        Work(f"{token}{place}", entry, deal, versions) for place, (entry, deals) in enumerate(entries) for deal in deals
    ]
    paths = [keep and keep / f"{number}.safetensors" for number in range(len(work))]
    done = {number: Piece.load(path) for number, path in enumerate(paths) if path and path.exists()}
    due = [number for number in range(len(work)) if number not in done]
    schedule = evaluation.schedule
    costly: set[str] = set()
    if evaluation.introduction.is_costly:
        costly = _foresee_calls([work[number] for number in due], schedule.max_calls)
    # Paid calls are made in this process, so that one cap and one limit hold for them all. They come last, so that a
    # fault in another agent costs nothing.
    free = [number for number in due if work[number].token not in costly]
    paid = [number for number in due if work[number].token in costly]
    with progress("Playing", len(work), len(done)) as advance, metered(Meter(schedule.max_calls, advance)):
        played = chain(
            spread(play_piece, [work[number] for number in free], schedule.workers, schedule.ray),
            spread(play_piece, [work[number] for number in paid]),
        )
        for number, piece in zip(free + paid, played, strict=True):
            done[number] = piece
            if path := paths[number]:
                piece.save(path)
            advance(1)
    _started.clear()
    in_order = (done.pop(number) for number in range(len(work)))
    comparison = evaluation.conclude([[next(in_order) for _ in deals] for _, deals in entries])
    for caveat in () if is_expected else replaced_caveats(comparison.calls()):
        notify(caveat)
    if keep:
        shutil.rmtree(keep, ignore_errors=True)
    return comparison


def joined(parts: Sequence[dict[str, np.ndarray]], axis: int = 0) -> dict[str, np.ndarray]:
    """The arrays of some pieces, end to end."""
    return {name: np.concatenate([part[name] for part in parts], axis) for name in parts[0]}
