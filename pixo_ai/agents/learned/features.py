"""An observation, rearranged for a network that shares its weights across boxes, opponents, slots and doors."""

import math
from typing import Any

import numpy as np
from numba import literal_unroll

from pixo_ai.agents.scripted.fitting import DeckStatistics
from pixo_ai.agents.scripted.position import (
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
from pixo_ai.agents.scripted.prospects import (
    PROSPECTS,
    Prospects,
    best_guess,
    next_turn,
    share_of_threat,
    weigh_boxes,
    weigh_race,
)
from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.game.rules import ALL_DOORS, BOXES, CARD_WORDS, DOORS, DRAWER_POINTS, MINUS, NOBODY, PLUS, SEATS
from pixo_ai.game.state import Phase, count_doors
from pixo_ai.table.layout import Observation, as_records

FEATURES_VERSION = 2
PARTS = {
    "table": (1, 48),
    "boxes": (BOXES, 56),
    "opponents": (SEATS - 1, 24),
    "slots": (CARD_WORDS, 8),
    "doors": (DOORS, 4),
}
FEATURES = np.dtype([(name, np.float32, shape) for name, shape in PARTS.items()])
FEATURES_SIZE = FEATURES.itemsize // 4
ODDS, RIVALS = 0, 1  # the columns that a critic starts from: half the log-odds of a win, and a quarter of the rivals
FAR = 12  # steps that count as a long way


@inlined
def put(row: np.ndarray, first: int, *values: Any) -> None:
    for value in literal_unroll(values):
        row[first] = value
        first += 1


@inlined
def turns_until(at: Position, seat: int) -> int:
    return seat - at.mover + at.players * (seat < at.mover)


@compiled
def describe_seat(seen: Observation, at: Position, ahead: Prospects, seat: int, row: np.ndarray) -> None:
    steps, wait, exposed, jokers = at.steps[seat], turns_until(at, seat), 0.0, 0.0
    for box in range(BOXES):
        exposed += (at.drawer[box] == seat) * seen.belief[box, 0]
        jokers += (at.drawer[box] == seat) * seen.joker[box]
    put(row, 0, min(ahead.steps[seat] / FAR, 3), 1 / ahead.steps[seat], steps <= 1, steps <= 2, steps <= 3, steps <= 4)
    put(row, 6, wait / at.players, wait == 0, seen.skips_next[seat], seen.stock[seat] > 0, 2 * seen.stock[seat])
    now = best_guess(at, ahead, seat, at.face if at.phase == Phase.DOOR and wait == 0 else DOORS, NOBODY)
    put(row, 11, exposed, jokers, now / 2, next_turn(at, ahead, seat) / 2)


@compiled
def describe_table(seen: Observation, at: Position, ahead: Prospects, row: np.ndarray) -> None:
    chance, fewest = min(ahead.chance[0], 1 - 1e-5), ahead.steps[1]
    for seat in range(2, at.players):
        fewest = min(fewest, ahead.steps[seat])
    row[ODDS], row[RIVALS] = math.log(chance / (1 - chance)) / 2, (at.players - 1) / 4
    for phase in range(Phase.ROUND + 1):
        row[2 + phase] = seen.phase[phase] * seen.to_act[0]
    put(row, 9, at.face == PLUS, at.face == MINUS, at.phase == Phase.ROUND, at.phase == Phase.FILL, seen.clock[0] == 0)
    put(row, 14, at.players == 3, at.players == 5, at.players == 6, min(at.drawing_turns / 2, 2))
    put(row, 18, min(fewest / FAR, 3), 1 / fewest, math.tanh((fewest - ahead.steps[0]) / 8), 2 * chance)
    put(row, 22, min(at.penalty / 2, 2), min(at.penalty, at.progress[0], 4) / 2, seen.away[0], would_miss_turn(at))
    following, held, easiest, ease = 1 + (seen.skips_next[1] > 0), 0.0, 0.0, 0.0
    put(row, 26, 2 * share_of_threat(ahead, following), 1 / ahead.steps[following], at.steps[following] <= 3)
    for slot in range(CARD_WORDS):
        if seen.held[slot]:
            one = mean_by_doors(seen.held_probability, slot, 1)
            held, easiest, ease = held + one, max(easiest, one), ease + seen.held_ease[slot]
    put(row, 29, held, easiest, ease / 2, seen.held.sum() / CARD_WORDS)
    describe_seat(seen, at, ahead, 0, row[33:])


@compiled
def describe_guess(seen: Observation, at: Position, ahead: Prospects, box: int, row: np.ndarray) -> None:
    best, second, closed, is_target = seen.belief[box, 0], seen.belief[box, 1], at.closed[box], can_guess(at, box)
    put(row, 0, 2 * best, 3 * second, 4 * seen.belief[box, 2], min(second / max(1 - best, 1e-6), 1))
    put(row, 4, ahead.worth[box, DOORS] * is_target / 2, best_guess(at, ahead, 0, DOORS, box) / 2)
    put(row, 6, best * (points(closed) >= at.steps[0]) * is_target, 2 * seen.wrong[box])
    put(row, 8, ahead.hope[box].sum() / 2, ahead.worth[box].sum() / 10)
    if at.phase == Phase.DOOR:
        closes, is_new = at.open[box] >> at.face & 1, 1 - (at.seen[box] >> at.face & 1)
        hope, wins = ahead.hope[box, at.face], points(closed + 2 * closes - 1) >= at.steps[0]
        put(row, 10, closes, is_new, closed == 1 and not closes, 2 * hope)
        put(row, 14, ahead.worth[box, at.face] * is_target / 2, hope * wins * is_target)


@compiled
def describe_own(seen: Observation, at: Position, box: int, row: np.ndarray) -> None:
    """How the next guesses will fare: now, after the rolled door, after any one or two more, and with all."""
    view, rank, probability = at.seen[box], seen.own_rank[box], seen.own_probability[box]
    put(row, 0, rank[view] == 1, rank[view], probability[view], rank[ALL_DOORS])
    if at.phase == Phase.DOOR:
        then = view | 1 << at.face
        put(row, 4, rank[then] == 1, rank[then], probability[then])
    for door in range(DOORS):
        then = view | 1 << door
        row[7] += (rank[then] == 1) / DOORS
        row[8] += rank[then] / DOORS
        row[9] += probability[then] / DOORS
        for other in range(door):
            row[10] += rank[then | 1 << other] / 6


@compiled
def describe_box(seen: Observation, at: Position, ahead: Prospects, box: int, row: np.ndarray) -> None:
    drawer = at.drawer[box]
    put(row, 0, at.on_board[box], drawer == 0, seen.joker[box], seen.focus[box], seen.wait[box])
    row[5] = count_doors(at.seen[box]) / 2
    if at.on_board[box]:
        row[6 + at.closed[box]] = 1
        describe_guess(seen, at, ahead, box, row[11:27])
    if drawer == 0:
        describe_own(seen, at, box, row[27:38])
    if drawer >= 0:
        steps, wait = ahead.steps[drawer], turns_until(at, drawer)
        put(row, 38, min(steps / FAR, 3), 1 / steps, at.steps[drawer] <= DRAWER_POINTS, drawer == 1, wait == 0)
        put(row, 43, 2 * share_of_threat(ahead, drawer), wait / at.players, seen.stock[drawer] > 0)
        row[46] = seen.skips_next[drawer]
    mine, theirs, is_blocked = ahead.nearness[0, box], 0.0, at.open[box] & at.road[box] != 0
    for seat in range(1, at.players):
        theirs += 2 * ahead.nearness[seat, box] * share_of_threat(ahead, seat)
    frees = (2 * (at.open[box] >> at.face & 1) - 1) * (at.road[box] >> at.face & 1) if at.phase == Phase.DOOR else 0
    put(row, 47, is_blocked, mine, theirs, 0 <= fields_to_shortcut(at, 0, box) < at.closed[box])
    put(row, 51, frees, frees * mine, frees * theirs, is_blocked * mine, is_blocked * theirs)


@compiled
def describe_opponent(seen: Observation, at: Position, ahead: Prospects, seat: int, row: np.ndarray) -> None:
    threat, lead = 2 * share_of_threat(ahead, seat), math.tanh((ahead.steps[seat] - ahead.steps[0]) / 8)
    put(row, 0, 1.0, threat, lead, seat == 1)
    describe_seat(seen, at, ahead, seat, row[4:19])
    if at.phase == Phase.PUSH:
        after = steps_after_push(at, seat, False)
        change = math.tanh((after - at.steps[seat]) / 2)
        put(row, 19, 2 * change, 2 * change * threat, after <= 0, after <= 2, after <= 4)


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
def describe_all(
    observations: np.ndarray, positions: np.ndarray, prospects: np.ndarray, fit: DeckStatistics, described: np.ndarray
) -> None:
    at, ahead = positions[0], prospects[0]
    for index in range(len(observations)):
        seen, features = observations[index], described[index]
        read(seen, at)
        weigh_race(at, ahead)
        weigh_boxes(seen, at, fit, ahead)
        describe_table(seen, at, ahead, features.table[0])
        for box in range(BOXES):
            describe_box(seen, at, ahead, box, features.boxes[box])
        for seat in range(1, at.players):
            describe_opponent(seen, at, ahead, seat, features.opponents[seat - 1])
        if at.phase <= Phase.ROAD:
            describe_fill(seen, at, features)


def features_of(observations: np.ndarray, fit: DeckStatistics) -> np.ndarray:
    described = np.zeros(len(observations), FEATURES)
    describe_all(as_records(observations), np.zeros(1, POSITION), np.zeros(1, PROSPECTS), fit, described)
    return described.view(np.float32).reshape(len(observations), FEATURES_SIZE)
