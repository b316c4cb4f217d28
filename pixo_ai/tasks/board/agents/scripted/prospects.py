"""What moving a door would do, and a rough reckoning of the race and the next guesses, for scripts and features."""

import math

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Struct, array
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.agents.scripted.fitting import DeckStatistics, level_of
from pixo_ai.tasks.board.agents.scripted.position import Position, fields_to_shortcut, points
from pixo_ai.tasks.board.game.actions import FREE_DOOR, Action
from pixo_ai.tasks.board.game.rules import BOXES, FACES, SEATS
from pixo_ai.tasks.board.table.layout import Observation


class Prospects(Struct):
    """How the race and the boxes look from one `Position`."""

    steps: np.ndarray = array(np.float64, SEATS)  # to the finish, with far shortcuts as free as they usually are
    chance: np.ndarray = array(np.float64, SEATS)  # to win
    nearness: np.ndarray = array(np.float64, SEATS, BOXES)  # to a box's shortcut; 0 once past it
    hope: np.ndarray = array(np.float64, BOXES, DOORS)  # the confidence to expect once that door has been moved
    # The expected points of a guess then, and last with no door moved.
    worth: np.ndarray = array(np.float64, BOXES, DOORS + 1)


PROSPECTS = Prospects.dtype
USUALLY_FREE, NEAR_FIELDS, FACE_COUNT = 0.7, 3.5, len(FACES)


@inlined
def closes(at: Position, box: int, door: int) -> int:
    return at.open[box] >> door & 1


@inlined
def closed_after(at: Position, box: int, door: int) -> int:
    """With 0, the move starts a guessing round."""
    return at.closed[box] + 2 * closes(at, box, door) - 1


@inlined
def shows_more(at: Position, box: int, door: int) -> bool:
    return at.seen[box] >> door & 1 == 0


@inlined
def frees_shortcut(at: Position, box: int, door: int) -> int:
    """1 if the move frees the box's shortcut, -1 if it blocks it, and else 0."""
    return (2 * closes(at, box, door) - 1) * (at.road[box] >> door & 1)


@inlined
def doors_to_score(at: Position, scores: np.ndarray) -> range:
    """All four if `scores` has room for free doors, and else the rolled one."""
    is_free = len(scores) > FREE_DOOR
    return range(0 if is_free else at.face, DOORS if is_free else at.face + 1)


@inlined
def score_door(at: Position, box: int, door: int, score: float, scores: np.ndarray) -> None:
    """The rolled door has two actions. Only its `Action.DOOR` is scored, so that it wins no more ties than another."""
    if door == at.face:
        scores[Action.DOOR + box] = score
    if len(scores) > FREE_DOOR:
        scores[FREE_DOOR + DOORS * box + door] = -np.inf if door == at.face else score


@compiled
def weigh_race(at: Position, ahead: Prospects) -> None:
    fewest, total = np.inf, 0.0
    for seat in range(at.players):
        steps = float(at.lap - at.progress[seat])
        for box in range(BOXES):
            fields = fields_to_shortcut(at, seat, box)
            nearness = ahead.nearness[seat, box] = (fields >= 0) / (1 + (fields / NEAR_FIELDS) ** 2)
            is_free = at.open[box] & at.road[box] == 0
            steps -= (fields >= 0) * at.saving * (USUALLY_FREE + nearness * (is_free - USUALLY_FREE))
        ahead.steps[seat] = max(steps, 1)
        fewest = min(fewest, ahead.steps[seat])
    per_step = 1 / (1 + 0.6 * math.sqrt(fewest))
    for seat in range(at.players):
        ahead.chance[seat] = math.exp(max((fewest - ahead.steps[seat]) * per_step, -12))
        total += ahead.chance[seat]
    for seat in range(at.players):
        ahead.chance[seat] /= total


@compiled
def weigh_boxes(seen: Observation, at: Position, statistics: DeckStatistics, ahead: Prospects) -> None:
    for box in range(BOXES):
        best, closed = seen.belief[box, 0], at.closed[box]
        ahead.worth[box, DOORS] = best * points(closed)
        for door in range(DOORS):
            is_new = at.on_board[box] and shows_more(at, box, door)
            hope = ahead.hope[box, door] = statistics.hope[at.seen[box], door, level_of(best)] if is_new else best
            ahead.worth[box, door] = hope * points(closed_after(at, box, door))


@inlined
def best_guess(at: Position, ahead: Prospects, seat: int, door: int, left_out: int) -> float:
    """The expected points of a seat's best guess, if it may first move `door` on that box."""
    best = 0.0
    for box in range(BOXES):
        is_target = (box != left_out) & (at.drawer[box] != seat)
        best = max(best, max(ahead.worth[box, door], ahead.worth[box, DOORS]) * is_target)
    return best


@compiled
def next_turn(at: Position, ahead: Prospects, seat: int) -> float:
    """The expected points of a seat's turn, if the boxes stayed as they are until then."""
    total = (FACE_COUNT - DOORS) * best_guess(at, ahead, seat, DOORS, -1)
    for door in range(DOORS):
        total += best_guess(at, ahead, seat, door, -1)
    return total / FACE_COUNT


@inlined
def share_of_threat(ahead: Prospects, seat: int) -> float:
    return ahead.chance[seat] / max(1 - ahead.chance[0], 1e-9) if seat else 0.0
