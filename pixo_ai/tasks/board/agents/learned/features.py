"""An observation, rearranged for a network that shares its weights across boxes, opponents, slots and doors."""

import math

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Records
from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.tasks.board.agents.learned.feature_columns import (
    BoxFeatures,
    DoorFeatures,
    DrawerFeatures,
    Features,
    GuessFeatures,
    OpponentFeatures,
    OwnBoxFeatures,
    SeatFeatures,
    ShortcutFeatures,
    SlotFeatures,
    TableFeatures,
)
from pixo_ai.tasks.board.agents.scripted.fitting import DeckStatistics
from pixo_ai.tasks.board.agents.scripted.position import (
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
from pixo_ai.tasks.board.agents.scripted.prospects import (
    PROSPECTS,
    Prospects,
    best_guess,
    next_turn,
    share_of_threat,
    weigh_boxes,
    weigh_race,
)
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, DRAWER_POINTS, MINUS, NOBODY, PLUS
from pixo_ai.tasks.board.game.state import Phase, count_doors
from pixo_ai.tasks.board.table.layout import Observation, as_records

FEATURES_VERSION = 2
FEATURES = Features.dtype
FEATURES_SIZE = FEATURES.itemsize // 4
PARTS = {
    name: (FEATURES[name].shape[0], FEATURES[name].base.itemsize // 4) for name in Features.names()
}  # rows, columns
ODDS, RIVALS = TableFeatures.offset("odds") // 4, TableFeatures.offset("rivals") // 4  # a critic starts from these
DOOR_PAIRS = math.comb(DOORS, 2)
FAR = 12  # steps that count as a long way


@inlined
def turns_until(at: Position, seat: int) -> int:
    return seat - at.mover + at.players * (seat < at.mover)


@compiled
def describe_seat(seen: Observation, at: Position, ahead: Prospects, seat: int, out: SeatFeatures) -> None:
    out.steps, out.inverse_steps = min(ahead.steps[seat] / FAR, 3), 1 / ahead.steps[seat]
    for steps in range(1, DOORS + 1):
        out.within[steps - 1] = at.steps[seat] <= steps
    wait = turns_until(at, seat)
    out.turns_until, out.is_mover, out.skips_next = wait / at.players, wait == 0, seen.skips_next[seat]
    out.has_stock, out.stock = seen.stock[seat] > 0, 2 * seen.stock[seat]
    exposed, jokers = 0.0, 0.0
    for box in range(BOXES):
        exposed += (at.drawer[box] == seat) * seen.belief[box, 0]
        jokers += (at.drawer[box] == seat) * seen.joker[box]
    out.exposed, out.jokers = exposed, jokers
    door = at.face if at.phase == Phase.DOOR and wait == 0 else DOORS
    out.best_guess = best_guess(at, ahead, seat, door, NOBODY) / 2
    out.next_turn = next_turn(at, ahead, seat) / 2


@inlined
def describe_decision(seen: Observation, at: Position, out: TableFeatures) -> None:
    for phase in range(Phase.ROUND + 1):
        out.deciding[phase] = seen.phase[phase] * seen.to_act[0]
    out.is_plus, out.is_minus = at.face == PLUS, at.face == MINUS
    out.is_round, out.is_fill = at.phase == Phase.ROUND, at.phase == Phase.FILL
    out.is_setting_up = seen.clock[0] == 0
    out.rivals = (at.players - 1) / 4
    out.three_players, out.five_players, out.six_players = at.players == 3, at.players == 5, at.players == 6
    out.drawing_turns = min(at.drawing_turns / 2, 2)
    out.penalty, out.penalty_now = min(at.penalty / 2, 2), min(at.penalty, at.progress[0], 4) / 2
    out.is_away, out.would_miss_turn = seen.away[0], would_miss_turn(at)


@inlined
def describe_race(seen: Observation, at: Position, ahead: Prospects, out: TableFeatures) -> None:
    chance, fewest = min(ahead.chance[0], 1 - 1e-5), ahead.steps[1]
    for seat in range(2, at.players):
        fewest = min(fewest, ahead.steps[seat])
    out.odds, out.chance = math.log(chance / (1 - chance)) / 2, 2 * chance
    out.best_rival_steps, out.best_rival_inverse_steps = min(fewest / FAR, 3), 1 / fewest
    out.lead = math.tanh((fewest - ahead.steps[0]) / 8)
    following = 1 + (seen.skips_next[1] > 0)
    out.next_threat = 2 * share_of_threat(ahead, following)
    out.next_inverse_steps, out.next_can_finish = 1 / ahead.steps[following], at.steps[following] <= 3


@inlined
def describe_stock(seen: Observation, out: TableFeatures) -> None:
    total, best, ease = 0.0, 0.0, 0.0
    for slot in range(CARD_WORDS):
        if seen.held[slot]:
            one_door = mean_by_doors(seen.held_probability, slot, 1)
            total, best, ease = total + one_door, max(best, one_door), ease + seen.held_ease[slot]
    out.stock_probability, out.best_stock_probability = total, best
    out.stock_ease, out.stock_size = ease / 2, seen.held.sum() / CARD_WORDS


@compiled
def describe_table(seen: Observation, at: Position, ahead: Prospects, out: TableFeatures) -> None:
    describe_decision(seen, at, out)
    describe_race(seen, at, ahead, out)
    describe_stock(seen, out)
    describe_seat(seen, at, ahead, 0, out.own)


@compiled
def describe_guess(seen: Observation, at: Position, ahead: Prospects, box: int, out: GuessFeatures) -> None:
    best, second, closed, is_target = seen.belief[box, 0], seen.belief[box, 1], at.closed[box], can_guess(at, box)
    out.best, out.second, out.third = 2 * best, 3 * second, 4 * seen.belief[box, 2]
    out.best_if_wrong = min(second / max(1 - best, 1e-6), 1)
    out.worth = ahead.worth[box, DOORS] * is_target / 2
    out.worth_elsewhere = best_guess(at, ahead, 0, DOORS, box) / 2
    out.wins = best * (points(closed) >= at.steps[0]) * is_target
    out.wrong = 2 * seen.wrong[box]
    out.hope_over_doors, out.worth_over_doors = ahead.hope[box].sum() / 2, ahead.worth[box].sum() / 10
    if at.phase == Phase.DOOR:
        closes, hope = at.open[box] >> at.face & 1, ahead.hope[box, at.face]
        out.closes, out.shows_more = closes, 1 - (at.seen[box] >> at.face & 1)
        out.starts_round = closed == 1 and not closes
        out.hope_then, out.worth_then = 2 * hope, ahead.worth[box, at.face] * is_target / 2
        out.wins_then = hope * (points(closed + 2 * closes - 1) >= at.steps[0]) * is_target


@compiled
def describe_own(seen: Observation, at: Position, box: int, out: OwnBoxFeatures) -> None:
    view, rank, probability = at.seen[box], seen.own_rank[box], seen.own_probability[box]
    out.named, out.rank, out.probability = rank[view] == 1, rank[view], probability[view]
    out.rank_with_all_doors = rank[ALL_DOORS]
    if at.phase == Phase.DOOR:
        then = view | 1 << at.face
        out.named_with_rolled_door, out.rank_with_rolled_door = rank[then] == 1, rank[then]
        out.probability_with_rolled_door = probability[then]
    for door in range(DOORS):
        then = view | 1 << door
        out.named_with_any_door += (rank[then] == 1) / DOORS
        out.rank_with_any_door += rank[then] / DOORS
        out.probability_with_any_door += probability[then] / DOORS
        for other in range(door):
            out.rank_with_two_doors += rank[then | 1 << other] / DOOR_PAIRS


@inlined
def describe_drawer(seen: Observation, at: Position, ahead: Prospects, drawer: int, out: DrawerFeatures) -> None:
    steps, wait = ahead.steps[drawer], turns_until(at, drawer)
    out.steps, out.inverse_steps = min(steps / FAR, 3), 1 / steps
    out.would_finish, out.threat = at.steps[drawer] <= DRAWER_POINTS, 2 * share_of_threat(ahead, drawer)
    out.follows_observer, out.is_mover, out.turns_until = drawer == 1, wait == 0, wait / at.players
    out.has_stock, out.skips_next = seen.stock[drawer] > 0, seen.skips_next[drawer]


@inlined
def describe_shortcut(at: Position, ahead: Prospects, box: int, out: ShortcutFeatures) -> None:
    mine, theirs, is_blocked = ahead.nearness[0, box], 0.0, at.open[box] & at.road[box] != 0
    for seat in range(1, at.players):
        theirs += 2 * ahead.nearness[seat, box] * share_of_threat(ahead, seat)
    frees = (2 * (at.open[box] >> at.face & 1) - 1) * (at.road[box] >> at.face & 1) if at.phase == Phase.DOOR else 0
    out.mine, out.theirs = mine, theirs
    out.is_in_reach = 0 <= fields_to_shortcut(at, 0, box) < at.closed[box]
    out.frees, out.frees_mine, out.frees_theirs = frees, frees * mine, frees * theirs
    out.is_blocked, out.blocks_mine, out.blocks_theirs = is_blocked, is_blocked * mine, is_blocked * theirs


@compiled
def describe_box(seen: Observation, at: Position, ahead: Prospects, box: int, out: BoxFeatures) -> None:
    drawer = at.drawer[box]
    out.on_board, out.is_own, out.wait = at.on_board[box], drawer == 0, seen.wait[box]
    out.is_joker, out.is_focus = seen.joker[box], seen.focus[box]
    out.doors_seen = count_doors(at.seen[box]) / 2
    if at.on_board[box]:
        out.doors_closed[at.closed[box]] = 1
        describe_guess(seen, at, ahead, box, out.guess)
    if drawer == 0:
        describe_own(seen, at, box, out.own)
    if drawer != NOBODY:
        describe_drawer(seen, at, ahead, drawer, out.drawer)
    describe_shortcut(at, ahead, box, out.shortcut)


@compiled
def describe_opponent(seen: Observation, at: Position, ahead: Prospects, seat: int, out: OpponentFeatures) -> None:
    threat = 2 * share_of_threat(ahead, seat)
    out.is_present, out.threat, out.follows_observer = 1, threat, seat == 1
    out.lead = math.tanh((ahead.steps[seat] - ahead.steps[0]) / 8)
    describe_seat(seen, at, ahead, seat, out.seat)
    if at.phase == Phase.PUSH:
        after = steps_after_push(at, seat, False)
        change = math.tanh((after - at.steps[seat]) / 2)
        out.push, out.push_times_threat = 2 * change, 2 * change * threat
        out.pushed_to_finish, out.pushed_within_two, out.pushed_within_four = after <= 0, after <= 2, after <= 4


@compiled
def describe_slot(seen: Observation, slot: int, out: SlotFeatures) -> None:
    held = seen.held_probability
    out.is_held, out.ease, out.all_doors = 1, 2 * seen.held_ease[slot], held[slot, ALL_DOORS]
    out.best_door = max(held[slot, 1], held[slot, 2], held[slot, 4], held[slot, 8])
    out.worst_door = min(held[slot, 1], held[slot, 2], held[slot, 4], held[slot, 8])
    for doors in range(1, DOORS):
        out.by_doors[doors - 1] = 2 * mean_by_doors(held, slot, doors)


@compiled
def describe_door(seen: Observation, box: int, door: int, out: DoorFeatures) -> None:
    alone, without = 1 << door, ALL_DOORS ^ 1 << door
    out.probability_alone, out.rank_alone = seen.own_probability[box, alone], seen.own_rank[box, alone]
    out.probability_without, out.rank_without = seen.own_probability[box, without], seen.own_rank[box, without]


@compiled
def describe_all(
    observations: Records[Observation],
    positions: Records[Position],
    prospects: Records[Prospects],
    statistics: DeckStatistics,
    described: Records[Features],
) -> None:
    at, ahead = positions[0], prospects[0]
    for index in range(len(observations)):
        seen, features = observations[index], described[index]
        read(seen, at)
        weigh_race(at, ahead)
        weigh_boxes(seen, at, statistics, ahead)
        describe_table(seen, at, ahead, features.table[0])
        for box in range(BOXES):
            describe_box(seen, at, ahead, box, features.boxes[box])
        for seat in range(1, at.players):
            describe_opponent(seen, at, ahead, seat, features.opponents[seat - 1])
        for slot in range(CARD_WORDS if at.phase <= Phase.ROAD else 0):
            if seen.held[slot]:
                describe_slot(seen, slot, features.slots[slot])
        for door in range(DOORS if at.phase == Phase.ROAD else 0):
            describe_door(seen, at.focus, door, features.doors[door])


def features_of(observations: np.ndarray, statistics: DeckStatistics) -> np.ndarray:
    """The `Features` of each observation, as a float32 array of `[observations, FEATURES_SIZE]`.

    Args:
        observations: A batch of observation vectors.
        statistics: What `fit_deck` found on `play_train`.
    """
    described = np.zeros(len(observations), FEATURES)
    describe_all(as_records(observations), np.zeros(1, POSITION), np.zeros(1, PROSPECTS), statistics, described)
    return described.view(np.float32).reshape(len(observations), FEATURES_SIZE)
