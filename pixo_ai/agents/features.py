"""An observation, rearranged for a network that shares its weights across boxes, opponents, slots and doors."""

import math
from typing import Any

import numpy as np
from numba import literal_unroll

from pixo_ai.agents.fitting import OUTCOMES, Fit, level_of
from pixo_ai.agents.position import (
    POSITION,
    Position,
    can_guess,
    fields_to_shortcut,
    mean_by_doors,
    points,
    read,
    steps_after_push,
    would_miss_turn,
)
from pixo_ai.game.rules import ALL_DOORS, BOXES, CARD_WORDS, DOORS, DRAWER_POINTS, MINUS, NOBODY, PLUS, SEATS
from pixo_ai.game.state import Phase, count_doors
from pixo_ai.store.compiled import compiled, inlined
from pixo_ai.table.layout import Observation, as_records

FEATURES_VERSION = 1
PARTS = {
    "table": (1, 32),
    "boxes": (BOXES, 48),
    "opponents": (SEATS - 1, 16),
    "slots": (CARD_WORDS, 8),
    "doors": (DOORS, 4),
}
FEATURES = np.dtype([(name, np.float32, shape) for name, shape in PARTS.items()])
FEATURES_SIZE = FEATURES.itemsize // 4
FAR = 12  # steps that count as a long way


@inlined
def put(row: np.ndarray, first: int, *values: Any) -> None:
    for value in literal_unroll(values):
        row[first] = value
        first += 1


@compiled
def weigh_seats(seen: Observation, at: Position) -> None:
    """Rough chances to win, and the points that each guess is expected to bring."""
    fewest, total = at.steps[0], 0.0
    for seat in range(1, at.players):
        fewest = min(fewest, at.steps[seat])
    for seat in range(at.players):
        at.steps[seat] = max(at.steps[seat], 1)
        at.threat[seat] = math.exp(max((fewest - at.steps[seat]) / (1 + 0.6 * math.sqrt(fewest)), -20))
        total += at.threat[seat]
    for seat in range(at.players):
        at.threat[seat] /= total
    for box in range(BOXES):
        at.guess[box] = seen.belief[box, 0] * points(at.closed[box]) * can_guess(at, box)


@inlined
def best_guess(at: Position, left_out: int) -> float:
    best = 0.0
    for box in range(BOXES):
        best = max(best, at.guess[box] * (box != left_out))
    return best


@inlined
def share_of_threat(at: Position, seat: int) -> float:
    return at.threat[seat] / max(1 - at.threat[0], 1e-9) if seat else 0.0


@compiled
def describe_table(seen: Observation, at: Position, row: np.ndarray) -> None:
    for phase in range(Phase.ROUND + 1):
        row[phase] = seen.phase[phase] * seen.to_act[0]
    mine, fewest = at.steps[0], at.steps[1]
    for seat in range(2, at.players):
        fewest = min(fewest, at.steps[seat])
    put(
        row,
        7,
        at.face == PLUS,
        at.face == MINUS,
        at.players == 3,
        at.players == 5,
        at.players == 6,
        mine <= 1,
        mine <= 2,
        mine <= 3,
        mine <= 4,
    )
    put(
        row,
        16,
        min(mine / FAR, 3),
        1 / mine,
        min(fewest / FAR, 3),
        1 / fewest,
        math.tanh((fewest - mine) / 8),
        2 * at.threat[0],
    )
    put(
        row,
        22,
        min(at.penalty / 2, 2),
        min(at.penalty, at.progress[0], 4) / 2,
        best_guess(at, NOBODY) / 2,
        at.mover / at.players,
        2 * seen.stock[0],
    )
    put(row, 27, seen.stock[0] > 0, seen.away[0], seen.skips_next[0], would_miss_turn(at), min(at.drawing_turns / 2, 2))


@compiled
def describe_guess(seen: Observation, at: Position, fit: Fit, box: int, row: np.ndarray) -> None:
    best, second, closed = seen.belief[box, 0], seen.belief[box, 1], at.closed[box]
    others = best_guess(at, box)
    put(
        row,
        0,
        2 * best,
        3 * second,
        4 * seen.belief[box, 2],
        min(second / max(1 - best, 1e-6), 1),
        at.guess[box] / 2,
        others / 2,
    )
    put(row, 6, best * (points(closed) >= at.steps[0]) * can_guess(at, box), 2 * seen.wrong[box])
    if at.phase == Phase.DOOR:
        closes, is_new = at.open[box] >> at.face & 1, 1 - (at.seen[box] >> at.face & 1)
        after, hope = points(closed + 2 * closes - 1), 0.0
        for outcome in range(OUTCOMES):
            hope += (fit.outlook[at.seen[box], at.face, level_of(best), outcome, 0] if is_new else best) / OUTCOMES
        put(row, 8, closes, is_new, closed == 1 and not closes, 2 * hope)
        put(row, 12, hope * after * can_guess(at, box) / 2, hope * (after >= at.steps[0]) * can_guess(at, box))


@compiled
def describe_own(seen: Observation, at: Position, box: int, row: np.ndarray) -> None:
    view, soon = at.seen[box], 0.0
    for door in range(DOORS):
        soon += (seen.own_rank[box, view | 1 << door] == 1) / DOORS
    put(
        row,
        0,
        seen.own_rank[box, view] == 1,
        seen.own_rank[box, view],
        seen.own_probability[box, view],
        soon,
        seen.own_rank[box, ALL_DOORS],
    )
    if at.phase == Phase.DOOR:
        then = view | 1 << at.face
        put(row, 5, seen.own_rank[box, then] == 1, seen.own_rank[box, then], seen.own_probability[box, then])


@compiled
def describe_box(seen: Observation, at: Position, fit: Fit, box: int, row: np.ndarray) -> None:
    drawer = at.drawer[box]
    put(
        row,
        0,
        at.on_board[box],
        drawer == 0,
        seen.joker[box],
        seen.focus[box],
        seen.wait[box],
        count_doors(at.seen[box]) / 2,
    )
    if at.on_board[box]:
        row[6 + at.closed[box]] = 1
        describe_guess(seen, at, fit, box, row[11:25])
    if drawer == 0:
        describe_own(seen, at, box, row[25:33])
    if drawer >= 0:
        steps = at.steps[drawer]
        put(
            row,
            33,
            min(steps / FAR, 3),
            1 / steps,
            steps <= DRAWER_POINTS,
            2 * share_of_threat(at, drawer),
            drawer == 1,
        )
        put(row, 38, drawer / at.players, seen.stock[drawer] > 0, seen.skips_next[drawer])
    mine = theirs = ahead = 0.0
    for seat in range(at.players):
        fields = fields_to_shortcut(at, seat, box)
        nearness = 1 / (1 + (fields / 3) ** 2) if fields >= 0 else 0.0
        theirs += 2 * nearness * share_of_threat(at, seat)
        if seat == 0:
            mine, ahead = nearness, 1.0 if 0 <= fields < at.closed[box] else 0.0
    frees = (2 * (at.open[box] >> at.face & 1) - 1) * (at.road[box] >> at.face & 1) if at.phase == Phase.DOOR else 0
    put(row, 41, at.open[box] & at.road[box] != 0, mine, theirs, ahead, frees, frees * mine, frees * theirs)


@compiled
def describe_opponent(seen: Observation, at: Position, seat: int, row: np.ndarray) -> None:
    steps, exposed, theirs = at.steps[seat], 0.0, 0.0
    for box in range(BOXES):
        if at.drawer[box] == seat:
            exposed += seen.belief[box, 0]
        else:
            theirs = max(theirs, seen.belief[box, 0] * points(at.closed[box]))
    put(
        row,
        0,
        1.0,
        min(steps / FAR, 3),
        1 / steps,
        steps <= 2,
        steps <= 4,
        2 * share_of_threat(at, seat),
        math.tanh((steps - at.steps[0]) / 8),
    )
    put(row, 7, seat / at.players, seat == 1, seen.skips_next[seat], seen.stock[seat] > 0, exposed, theirs / 2)
    if at.phase == Phase.PUSH:
        after = steps_after_push(at, seat, False)
        put(row, 13, math.tanh(after - steps), 2 * math.tanh(after - steps) * share_of_threat(at, seat), after <= 0)


@compiled
def describe_fill(seen: Observation, at: Position, features: Any) -> None:
    held = seen.held_probability
    for slot in range(CARD_WORDS):
        if seen.held[slot]:
            best = max(held[slot, 1], held[slot, 2], held[slot, 4], held[slot, 8])
            worst = min(held[slot, 1], held[slot, 2], held[slot, 4], held[slot, 8])
            put(features.slots[slot], 0, 1.0, 2 * seen.held_ease[slot], best, worst, held[slot, ALL_DOORS])
            for doors in range(1, DOORS):
                features.slots[slot, 4 + doors] = 2 * mean_by_doors(held, slot, doors)
    for door in range(DOORS if at.phase == Phase.ROAD else 0):
        for column, view in enumerate((1 << door, ALL_DOORS ^ 1 << door)):
            features.doors[door, column] = seen.own_probability[at.focus, view]
            features.doors[door, 2 + column] = seen.own_rank[at.focus, view]


@compiled
def describe_all(observations: np.ndarray, positions: np.ndarray, fit: Fit, described: np.ndarray) -> None:
    at = positions[0]
    for index in range(len(observations)):
        seen, features = observations[index], described[index]
        read(seen, at)
        weigh_seats(seen, at)
        describe_table(seen, at, features.table[0])
        for box in range(BOXES):
            describe_box(seen, at, fit, box, features.boxes[box])
        for seat in range(1, at.players):
            describe_opponent(seen, at, seat, features.opponents[seat - 1])
        if at.phase <= Phase.ROAD:
            describe_fill(seen, at, features)


def features_of(observations: np.ndarray, fit: Fit) -> np.ndarray:
    described = np.zeros(len(observations), FEATURES)
    describe_all(as_records(observations), np.zeros(1, POSITION), fit, described)
    return described.view(np.float32).reshape(len(observations), FEATURES_SIZE)
