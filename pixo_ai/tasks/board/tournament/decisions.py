"""Every decision of a match's first games: noted during play, and then read together with the game's events."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pixo_ai.drawings.doors import ALL_DOORS, DOORS, LETTERS
from pixo_ai.harness.casting import Casting
from pixo_ai.harness.notes import Notes, by_game, rows_of
from pixo_ai.tasks.board.agents.dispatch import FIRST_EVENT_LINE, Dispatcher
from pixo_ai.tasks.board.game.actions import CHOICES, Action
from pixo_ai.tasks.board.game.rules import BOXES, NOBODY, ROUND_POINTS
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import named
from pixo_ai.tasks.board.table.table import Step, Table

ACTIONS = (
    "drop",
    "stock",
    "new_card",
    "draft",
    "road_door",
    "open",
    "close",
    "push",
    "shortcut",
    "guess",
    "pass",
    "say",
)
OF_THE_GAME = ("seed", "turn", "seat", "phase", "face", "box", "open_doors", "drawer", "word")


class NotingDispatcher(Dispatcher):
    """It notes what stood before each decision of some seats. The table must record their games.

    Args:
        table: Where they play.
        casting: What gives each player its agent.
        is_noted: `[game, seat]`.
    """

    def __init__(self, table: Table, casting: Casting | None, is_noted: np.ndarray) -> None:
        super().__init__(table, casting=casting)
        self.is_noted = is_noted
        self.steps: list[Notes] = []

    def choose(self, step: Step, roles: np.ndarray) -> np.ndarray:
        actions = super().choose(step, roles)
        which = np.flatnonzero(self.is_noted[step.rows, step.seat] & ~step.over)
        if len(which):
            rows, seats = step.rows[which], step.seat[which]
            noted = {name: self.table.games[name][rows] for name in OF_THE_GAME}
            noted |= {"game": rows, "number": actions[which], "event": self.table.contexts["logged"][rows]}
            noted["colour"] = self.table.games["colour"][rows, seats]
            noted["belief"] = named(step.observation[which], "belief")[..., 0].copy()
            has_eyes = np.array([kind.has_eyes for kind in self.table.setup.senses])
            noted["belief"][~has_eyes[self.table.contexts["senses"][rows, seats]]] = np.nan
            noted["can_guess"] = step.mask[which, Action.GUESS : Action.PASS]
            noted["has_more_actions"] = step.mask[which, CHOICES:].any(1)
            self.steps.append(noted)
        return actions

    def notes(self) -> Notes:
        """Once the games are over. What does not apply to a decision is `NOBODY`, or for a confidence NaN."""
        noted = by_game(self.steps)
        return _read(noted, self.table) if noted else {}


def _kinds(noted: Notes, opens: np.ndarray) -> np.ndarray:
    """Each decision's place in `ACTIONS`. The first that fits counts."""
    phase, number = noted["phase"], noted["number"]
    fits = {
        "drop": phase == Phase.DROP,
        "new_card": number == Action.NEW_CARD,
        "stock": phase == Phase.FILL,
        "draft": (phase == Phase.ROAD) & (number >= CHOICES),
        "road_door": phase == Phase.ROAD,
        "open": (phase == Phase.DOOR) & opens,
        "close": phase == Phase.DOOR,
        "shortcut": (phase == Phase.PUSH) & (number >= Action.PUSH_BY_SHORTCUT),
        "push": phase == Phase.PUSH,
        "pass": number == Action.PASS,
        "say": phase == Phase.WORD,
    }
    return np.select(list(fits.values()), list(map(ACTIONS.index, fits)), ACTIONS.index("guess"))


def _surest_box(noted: Notes) -> np.ndarray:
    """Among those that the seat could guess at, or else among the others' boxes on which it could close a door."""
    boxes = (noted["colour"][:, None] + np.arange(BOXES)) % BOXES  # as the seat counts them
    open_doors, drawers = (np.take_along_axis(noted[name], boxes, 1) for name in ("open_doors", "drawer"))
    movable = np.where(noted["has_more_actions"], ALL_DOORS, 1 << noted["face"].clip(0))
    can_close = (open_doors & movable[:, None] > 0) & (drawers != noted["seat"][:, None])
    offered = np.where((noted["phase"] == Phase.DOOR)[:, None], can_close, noted["can_guess"])
    surest = np.where(offered, noted["belief"], -1).argmax(1)
    offered &= ~np.isnan(noted["belief"])  # without eyes, no box is the surest
    return np.where(offered.any(1), (noted["colour"] + surest) % BOXES, NOBODY)


def _read(noted: Notes, table: Table) -> Notes:
    """The event that follows a decision in its game's log says what came of it."""
    rows, seat, phase, number = (noted[name] for name in ("game", "seat", "phase", "number"))
    _, _, box_or_target, word_or_opens, is_right, *_ = table.logs[rows, noted["event"]].T
    kind = _kinds(noted, word_or_opens == 1)

    def is_one_of(*names: str) -> np.ndarray:
        return np.isin(kind, list(map(ACTIONS.index, names)))

    def only(names: Sequence[str], values: np.ndarray) -> np.ndarray:
        return np.where(is_one_of(*names), values, NOBODY)

    def of_box(name: str, box: np.ndarray) -> np.ndarray:
        return np.where(box == NOBODY, NOBODY, noted[name][np.arange(len(box)), box])

    def confidence_in(box: np.ndarray) -> np.ndarray:
        belief = noted["belief"][np.arange(len(box)), (box - noted["colour"]) % BOXES]
        return np.where((box == NOBODY) | (phase < Phase.DOOR), np.float32("nan"), belief)

    surest = _surest_box(noted)
    box = np.select(
        [is_one_of("open", "close", "guess"), is_one_of("pass"), is_one_of("drop", "push", "shortcut")],
        [box_or_target, surest, NOBODY],
        noted["box"],
    )
    # A seat's free doors are its last actions, four for each box.
    action_counts = np.array([layout.actions for layout in table.setup.layouts])[table.contexts["senses"][rows, seat]]
    moved = np.where(number >= CHOICES, (number - action_counts) % DOORS, noted["face"])
    doors = of_box("open_doors", box)
    closed = DOORS - np.bitwise_count(doors).astype(np.int64)
    points = np.where(is_right, np.where(closed, closed, ROUND_POINTS), -table.setup.rules.wrong_guess_penalty)
    return {name: noted[name] for name in ("game", "seed", "turn", "seat", "phase", "number")} | {
        "line": np.where(is_one_of("drop"), NOBODY, noted["event"] + FIRST_EVENT_LINE),
        "kind": kind,
        "box": box,
        "door": np.where(is_one_of("road_door"), number - Action.ROAD_DOOR, only(["open", "close"], moved)),
        "target": only(["push", "shortcut"], box_or_target),
        "doors": doors,
        "confidence": confidence_in(box),
        "word": only(["guess", "say"], word_or_opens),
        "true_word": of_box("word", box),
        "correct": only(["guess", "say"], is_right),
        "points": points * is_one_of("guess"),
        "surest_box": surest,
        "surest_doors": of_box("open_doors", surest),
        "surest_confidence": confidence_in(surest),
        "winner": table.games["winner"][rows],
    }


def decision_rows(
    notes: Notes, names: Sequence[str], field: str, words: Sequence[str], records: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Notes as the rows of the table "decisions".

    Args:
        notes: What `play_tables` noted.
        names: Of those who played.
        field: What results call it.
        words: The vocabulary.
        records: The names of the files of the first games' records.
    """
    if not notes:
        return

    def numbers(name: str) -> list[int | None]:
        return [None if number == NOBODY else number for number in notes[name].tolist()]

    def texts(name: str, choices: Sequence[str]) -> list[str]:
        return [choices[number] if 0 <= number < len(choices) else "" for number in notes[name].tolist()]

    def closed(name: str) -> list[int | None]:
        return [None if doors is None else DOORS - doors.bit_count() for doors in numbers(name)]

    def shares(name: str) -> list[float | None]:
        return [None if share != share else share for share in notes[name].astype(np.float64).round(7).tolist()]

    won = notes["winner"] == notes["seat"]
    yield from rows_of(
        {
            "agent": texts("player", names),
            "field": [field] * len(won),
            **{name: notes[name] for name in ("game", "seed", "turn", "seat")},
            "phase": texts("phase", [phase.name.lower() for phase in Phase]),
            "action": texts("kind", ACTIONS),
            "number": notes["number"],
            "box": numbers("box"),
            "door": texts("door", LETTERS),
            "target": numbers("target"),
            "doors": numbers("doors"),
            "closed": closed("doors"),
            "confidence": shares("confidence"),
            "word": texts("word", words),
            "true_word": texts("true_word", words),
            "correct": numbers("correct"),
            "points": notes["points"],
            "outcome": np.select([won, notes["winner"] == NOBODY], ["won", "truncated"], "lost"),
            "surest_box": numbers("surest_box"),
            "surest_closed": closed("surest_doors"),
            "surest_confidence": shares("surest_confidence"),
            "record": texts("game", records),
            "line": numbers("line"),
        }
    )
