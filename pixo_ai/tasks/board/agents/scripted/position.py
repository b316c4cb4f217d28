"""An observation, read back into whole numbers for compiled agents. Seats and boxes count from the observer's own."""

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Struct, array
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.game.rules import BOXES, NOBODY, PLUS, ROUND_POINTS, SEATS
from pixo_ai.tasks.board.game.state import Phase, count_doors
from pixo_ai.tasks.board.table.layout import Observation


class Position(Struct):
    """One observation, in whole numbers. A set of doors is a 4-bit mask."""

    phase: int
    face: int  # of the die, or NOBODY
    players: int
    focus: int  # the box that is being filled or guessed at, or was just touched
    penalty: int  # for a wrong guess
    drawing_turns: int
    mover: int
    sector: int  # its length, in fields
    lap: int
    entrance: int  # the field of a sector at which its shortcut starts
    saving: int  # the steps that a shortcut saves

    steps: np.ndarray = array(np.int64, SEATS)  # to the finish, with the shortcuts as they are
    progress: np.ndarray = array(np.int64, SEATS)
    field: np.ndarray = array(np.int64, SEATS)  # from the observer's start

    on_board: np.ndarray = array(np.int64, BOXES)
    drawer: np.ndarray = array(np.int64, BOXES)
    open: np.ndarray = array(np.int64, BOXES)
    seen: np.ndarray = array(np.int64, BOXES)
    road: np.ndarray = array(np.int64, BOXES)
    closed: np.ndarray = array(np.int64, BOXES)  # how many doors

    # What the tactician works out, which `tactics.py` explains.
    threat: np.ndarray = array(np.float64, SEATS)
    gain: np.ndarray = array(np.float64, DOORS + 1)  # the worth of 0 to 4 steps of its own
    guess: np.ndarray = array(np.float64, BOXES)  # the worth of guessing at each box now
    leftover: np.ndarray = array(np.float64, BOXES)
    next_threat: float  # of those who play next, the nearest counting most
    next_steps: float  # the fewest that one of them has left


POSITION = Position.dtype


@inlined
def whole(value: float) -> int:
    return int(value + 0.5)


@compiled
def read(seen: Observation, at: Position) -> None:
    # Sums of one-hot flags, since a branch that the CPU cannot predict costs more.
    phase = face = mover = players = focus = np.float32(0)
    for index in range(Phase.WORD + 1):
        phase += index * seen.phase[index]  # type: ignore[assignment]
    for index in range(SEATS):
        face += (index + 1) * seen.face[index]
        mover += index * seen.mover[index]
        focus += (index + 1) * seen.focus[index]
        players += seen.present[index]
    at.phase, at.face, at.players = int(phase), int(face) - 1, int(players)
    at.mover, at.focus = int(mover), int(focus) - 1
    at.sector, at.entrance, at.saving = seen.rules[0], seen.rules[1], seen.rules[2] - seen.rules[1] - 1
    at.drawing_turns, at.penalty, at.lap = seen.rules[3], seen.rules[4], BOXES * at.sector
    for seat in range(at.players):
        at.steps[seat] = whole(seen.steps_left[seat] * at.lap)
        at.progress[seat] = whole(seen.progress[seat] * at.lap)
        at.field[seat] = whole(seen.field[seat] * at.lap)
    for box in range(BOXES):
        at.on_board[box] = seen.on_board[box]
        at.open[box], at.seen[box] = door_mask(seen.open, box), door_mask(seen.seen, box)
        at.road[box] = door_mask(seen.road_door, box)
        at.closed[box] = DOORS - count_doors(at.open[box])
        drawer = np.float32(NOBODY)
        for seat in range(SEATS):
            drawer += np.float32(seat + 1) * seen.drawer[box, seat]
        at.drawer[box] = drawer


@inlined
def door_mask(flags: np.ndarray, box: int) -> int:
    return int(flags[box, 0] + 2 * flags[box, 1] + 4 * flags[box, 2] + 8 * flags[box, 3])


@inlined
def points(closed: int) -> int:
    return closed if closed else ROUND_POINTS


@inlined
def can_guess(at: Position, box: int) -> bool:
    return at.on_board[box] != 0 and at.drawer[box] != 0


@inlined
def fields_to_shortcut(at: Position, seat: int, box: int) -> int:
    """How far a pawn is from the entrance of a box's shortcut, or NOBODY if it has passed it."""
    fields = box * at.sector + at.entrance - at.field[seat]
    fields += at.lap if fields < 0 else 0
    return fields if at.progress[seat] + fields < at.lap else NOBODY


@compiled
def steps_after_push(at: Position, seat: int, by_shortcut: bool) -> int:
    """A push by road can take a pawn past the entrance of a shortcut, or back onto it."""
    forward, steps = at.face == PLUS, at.steps[seat]
    if by_shortcut:
        return steps - 1 if forward else steps + 1
    if not forward and at.progress[seat] == 0:
        return steps
    box, field = divmod(at.field[seat], at.sector)
    is_free = not (at.on_board[box] and at.open[box] & at.road[box])
    if forward:
        return steps - 1 + (at.saving if is_free and field == at.entrance else 0)
    return steps + 1 - (at.saving if is_free and field == at.entrance + 1 else 0)


@compiled
def would_miss_turn(at: Position) -> bool:
    """Whether a new card, taken now, would cost the observer a turn."""
    return at.players - at.mover <= at.drawing_turns


@compiled
def mean_by_doors(probabilities: np.ndarray, row: int, doors: int) -> float:
    """The mean of a row of 16 views over those with a number of doors open."""
    total, count = 0.0, 0
    for view in range(1, 16):
        if count_doors(view) == doors:
            total, count = total + probabilities[row, view], count + 1
    return total / count
