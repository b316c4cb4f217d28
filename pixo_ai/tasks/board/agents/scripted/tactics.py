"""How the `tactician` scores its legal actions, in steps of its own pawn.

An opponent's step costs it that opponent's `threat`. A box that stays on the board has a `leftover` value: what the
next players are likely to make of it. A move is worth the best guess that it allows, plus the change in leftovers.
"""

import math
from typing import Any

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Records, Struct
from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.tasks.board.agents.scripted.fitting import OUTCOMES, DeckStatistics, level_of
from pixo_ai.tasks.board.agents.scripted.plain import best_legal
from pixo_ai.tasks.board.agents.scripted.position import (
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
    closed_after,
    doors_to_score,
    frees_shortcut,
    score_door,
    shows_more,
)
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, DRAWER_POINTS, ROUND_POINTS
from pixo_ai.tasks.board.game.state import Phase, count_doors
from pixo_ai.tasks.board.table.layout import Observation


def tunable(first: float, step: float) -> Any:
    """Declare a weight, by the value that tuning starts from and the size of its steps."""
    return first, step


class Weights(Struct):
    """What the tactician takes each thing to be worth, or to cost."""

    spread: float = tunable(1.5, 0.4)  # the lead, in steps, that makes an opponent e times the threat
    spread_early: float = tunable(0.2, 0.06)  # how that grows with the distance to the finish
    winning: float = tunable(6, 2)  # a guess that finishes the race
    losing: float = tunable(8, 3)  # a guess that lets the drawer finish
    drawer_cost: float = tunable(1, 0.25)  # the drawer's points
    drawer_away: float = tunable(0.3, 0.3)  # sending a drawer with no stock away to draw
    joker: float = tunable(0.5, 0.3)  # winning a joker box
    penalty: float = tunable(1, 0.2)  # each field that a wrong guess costs
    passing: float = tunable(0, 0.05)  # making no guess

    # Another's box that is left on the board.
    left_points: float = tunable(0.5, 0.2)  # the points that the next players would score
    left_drawer: float = tunable(0.3, 0.2)  # the drawer's points then
    left_base: float = tunable(0, 0.15)  # any box that they name
    left_sure: float = tunable(0, 0.2)  # more, the surer the eyes are
    left_danger: float = tunable(2, 1)  # points that let one of them finish

    # Its own box.
    own_base: float = tunable(1.5, 0.3)  # being guessed
    own_points: float = tunable(0.7, 0.25)  # the guesser's points
    own_doubt: float = tunable(0.4, 0.15)  # the chance of a guess at it, however unsure the eyes are
    own_second: float = tunable(0.35, 0.12)  # a true word that is not yet first
    own_finish: float = tunable(3, 1.5)  # being guessed, when that finishes the race
    own_seen: float = tunable(0.05, 0.06)  # each door that has been seen
    own_stuck: float = tunable(0.1, 0.12)  # getting rid of it in a round
    own_stock: float = tunable(0, 0.2)  # having stock to refill it from

    # Doors and rounds.
    other_seen: float = tunable(0, 0.04)  # seeing behind a new door
    other_one_closed: float = tunable(0, 0.1)  # leaving another's box one door from a round
    own_one_closed: float = tunable(0, 0.1)  # the same for its own
    after_wrong: float = tunable(0, 0.08)  # how wrong guesses change what a new door tells
    round_others: float = tunable(0.8, 0.25)  # the points that another would score in a round
    round_base: float = tunable(0, 0.15)  # starting a round on another's box
    own_round: float = tunable(1, 0.3)  # the guesser's points in a round on its own

    # The road.
    shortcut_mine: float = tunable(0.6, 0.25)  # a step that a free shortcut saves it
    shortcut_theirs: float = tunable(0.6, 0.25)  # a step that one saves an opponent
    shortcut_fade: float = tunable(0.3, 0.1)  # how fast both fade with distance
    push_finish: float = tunable(2, 1)  # pushing a pawn that is near its finish

    # Filling a box.
    stock_one_door: float = tunable(1, 0.4)  # a stock drawing's ease with one door open
    stock_two_doors: float = tunable(1, 0.4)  # and with two
    new_card: float = tunable(0.6, 0.3)  # filling from a new card
    missed_turn: float = tunable(2, 0.6)  # the turn that it may cost
    road_telling: float = tunable(0, 0.4)  # a road door that gives the drawing away


WEIGHTS = Weights.dtype
FIRST_WEIGHTS: dict[str, tuple[float, float]] = {name: getattr(Weights, name) for name in Weights.names()}


@compiled
def weigh_threats(seen: Observation, at: Position, w: Weights) -> None:
    """Share one unit of threat among the opponents, by their chances to win."""
    fewest = at.steps[1]
    for seat in range(2, at.players):
        fewest = min(fewest, at.steps[seat])
    per_step, total = 1 / max(w.spread + w.spread_early * fewest, 0.3), 0.0
    for seat in range(1, at.players):
        at.threat[seat] = math.exp((fewest - at.steps[seat]) * per_step)
        total += at.threat[seat]
    at.threat[0] = at.next_threat = 0
    at.next_steps, share = at.lap, 0.5
    for seat in range(1, at.players):
        at.threat[seat] /= total
        if not seen.skips_next[seat]:
            at.next_threat += share * at.threat[seat]
            at.next_steps = min(at.next_steps, at.steps[seat] + (share < 0.5))
            share *= 0.6
    for steps in range(DOORS + 1):
        at.gain[steps] = steps + (w.winning if steps >= at.steps[0] else 0)


@inlined
def drawer_loss(at: Position, w: Weights, box: int) -> float:
    drawer = at.drawer[box]
    return at.threat[drawer] * DRAWER_POINTS * w.drawer_cost + (w.losing if at.steps[drawer] <= DRAWER_POINTS else 0)


@inlined
def their_points(at: Position, w: Weights, closed: int, weight: float) -> float:
    """What it costs if one of the next players names a box."""
    return weight * closed * at.next_threat + (w.left_danger if at.next_steps <= closed + 0.5 else 0)


@inlined
def leftover(at: Position, w: Weights, box: int, confidence: float, closed: int) -> float:
    loss = w.left_base + w.left_sure * confidence + their_points(at, w, closed, w.left_points)
    return -confidence * (loss + w.left_drawer * drawer_loss(at, w, box)) + (w.other_one_closed if closed == 1 else 0)


@compiled
def own_leftover(seen: Observation, at: Position, w: Weights, box: int, view: int, closed: int) -> float:
    """A drawer knows whether the next guess at its box will be right."""
    rank, likely = seen.own_rank[box, view], w.own_doubt + (1 - w.own_doubt) * seen.own_probability[box, view]
    named = likely if rank == 1 else w.own_second * rank * 2 * likely
    gain = w.own_base + (w.own_finish if at.steps[0] <= DRAWER_POINTS else 0) + w.own_stock * (seen.stock[0] > 0)
    value = named * (gain - their_points(at, w, closed, w.own_points)) + w.own_seen * count_doors(view)
    return value + (w.own_one_closed if closed == 1 else 0)


@inlined
def guess_value(
    seen: Observation, at: Position, w: Weights, box: int, best: float, second: float, closed: int
) -> float:
    """The worth of guessing at a box, its leftover afterwards included."""
    right = at.gain[closed] + w.joker * seen.joker[box]
    if closed < at.steps[0]:  # else the guesser finishes first
        right -= drawer_loss(at, w, box)
        right += w.drawer_away * at.threat[at.drawer[box]] * (seen.stock[at.drawer[box]] == 0)
    wrong = leftover(at, w, box, min(second / max(1 - best, 1e-6), 1), closed) - w.penalty * min(
        at.penalty, at.progress[0]
    )
    return best * right + (1 - best) * wrong


@compiled
def round_value(at: Position, w: Weights, best: float, second: float) -> float:
    """The worth of guessing first in a round. A wrong guess hands the next player the second-best word."""
    theirs = their_points(at, w, ROUND_POINTS, w.round_others)
    guessing = best * at.gain[ROUND_POINTS] - second * theirs - (1 - best) * w.penalty * min(at.penalty, at.progress[0])
    return max(guessing, -best * theirs)


@compiled
def weigh_guesses(seen: Observation, at: Position, w: Weights) -> None:
    for box in range(BOXES):
        at.guess[box] = at.leftover[box] = 0
        if can_guess(at, box):
            best, closed = seen.belief[box, 0], at.closed[box]
            at.leftover[box] = leftover(at, w, box, best, closed)
            at.guess[box] = guess_value(seen, at, w, box, best, seen.belief[box, 1], closed) - at.leftover[box]


@compiled
def shortcut_value(at: Position, w: Weights, box: int) -> float:
    """What it is worth that a box's shortcut is free, to judge by the pawns that are coming up to it."""
    value = 0.0
    for seat in range(at.players):
        fields = fields_to_shortcut(at, seat, box)
        if fields >= 0:
            stake = w.shortcut_mine if seat == 0 else -w.shortcut_theirs * at.threat[seat]
            value += at.saving * stake / (1 + (w.shortcut_fade * fields) ** 2)
    return value


@compiled
def other_box_value(
    seen: Observation, at: Position, statistics: DeckStatistics, w: Weights, box: int, door: int, otherwise: float
) -> float:
    closed = closed_after(at, box, door)
    is_new, confidence = shows_more(at, box, door), seen.belief[box, 0]
    outcomes, total = OUTCOMES if is_new else 1, 0.0
    for outcome in range(outcomes):
        best, second = confidence, seen.belief[box, 1]
        if is_new:
            best = statistics.outlook[at.seen[box], door, level_of(confidence), outcome, 0]
            second = statistics.outlook[at.seen[box], door, level_of(confidence), outcome, 1]
            best = min(best * (1 + w.after_wrong * 4 * seen.wrong[box]), 1 - second)
        if closed:
            left = leftover(at, w, box, best, closed) + otherwise
            total += max(guess_value(seen, at, w, box, best, second, closed), left)
        else:
            total += round_value(at, w, best, second) + w.round_base
    return total / outcomes - at.leftover[box] + w.other_seen * is_new


@compiled
def own_box_value(seen: Observation, at: Position, w: Weights, box: int, door: int, otherwise: float) -> float:
    closed = closed_after(at, box, door)
    before = own_leftover(seen, at, w, box, at.seen[box], at.closed[box])
    if closed:
        return own_leftover(seen, at, w, box, at.seen[box] | 1 << door, closed) - before + otherwise
    is_named = seen.own_rank[box, ALL_DOORS] * (at.players - 1) > 0.99
    return w.own_stuck - before - is_named * their_points(at, w, ROUND_POINTS, w.own_round)


@compiled
def score_doors(seen: Observation, at: Position, statistics: DeckStatistics, w: Weights, scores: np.ndarray) -> None:
    weigh_guesses(seen, at, w)
    best_box, best, second = -1, w.passing, w.passing
    for box in range(BOXES):
        if can_guess(at, box):
            if at.guess[box] > best:
                best_box, best, second = box, at.guess[box], best
            else:
                second = max(second, at.guess[box])
    for door in doors_to_score(at, scores):
        for box in range(BOXES):
            if at.on_board[box]:
                otherwise = second if box == best_box else best
                if at.drawer[box]:
                    score = other_box_value(seen, at, statistics, w, box, door, otherwise)
                else:
                    score = own_box_value(seen, at, w, box, door, otherwise)
                frees = frees_shortcut(at, box, door)
                if frees:
                    score += frees * shortcut_value(at, w, box)
                score_door(at, box, door, score, scores)


@compiled
def push_value(at: Position, w: Weights, seat: int, by_shortcut: bool) -> float:
    steps = steps_after_push(at, seat, by_shortcut)
    if steps <= 0:
        return -1000.0
    nearness = w.push_finish * (1 / at.steps[seat] - 1 / steps)
    return (
        (steps - at.steps[seat]) * at.threat[seat] + nearness + (1e-3 if by_shortcut and steps > at.steps[seat] else 0)
    )


@compiled
def score_filling(seen: Observation, at: Position, w: Weights, scores: np.ndarray) -> None:
    scores[Action.NEW_CARD] = w.new_card - w.missed_turn * (would_miss_turn(at) and not seen.skips_next[0])
    for slot in range(CARD_WORDS):
        if seen.held[slot]:
            scores[Action.DROP + slot] = -seen.held_ease[slot]
            one, two = mean_by_doors(seen.held_probability, slot, 1), mean_by_doors(seen.held_probability, slot, 2)
            scores[Action.STOCK + slot] = w.stock_one_door * one + w.stock_two_doors * two


@compiled
def score_tactically(
    seen: Observation, at: Position, statistics: DeckStatistics, w: Weights, scores: np.ndarray
) -> None:
    weigh_threats(seen, at, w)
    if at.phase == Phase.DOOR:
        score_doors(seen, at, statistics, w, scores)
    elif at.phase == Phase.GUESS:
        weigh_guesses(seen, at, w)
        scores[Action.PASS] = w.passing
        for box in range(BOXES):
            scores[Action.GUESS + box] = at.guess[box]
    elif at.phase == Phase.ROUND:
        best = seen.belief[at.focus, 0]
        scores[Action.GUESS + at.focus] = round_value(at, w, best, seen.belief[at.focus, 1])
        scores[Action.PASS] = -best * their_points(at, w, points(0), w.round_others) + 1e-9
    elif at.phase == Phase.PUSH:
        for seat in range(1, at.players):
            scores[Action.PUSH + seat - 1] = push_value(at, w, seat, False)
            scores[Action.PUSH_BY_SHORTCUT + seat - 1] = push_value(at, w, seat, True)
    elif at.phase == Phase.ROAD:
        # A door that gives the drawing away is open when it is guessed, and then blocks the shortcut.
        stake = w.road_telling * shortcut_value(at, w, at.focus)
        for door in range(DOORS):
            scores[Action.ROAD_DOOR + door] = stake * seen.own_probability[at.focus, 1 << door]
    else:
        score_filling(seen, at, w, scores)


@compiled
def act_tactically(
    observations: Records[Observation],
    masks: np.ndarray,
    streams: np.ndarray,
    positions: Records[Position],
    scores: np.ndarray,
    actions: np.ndarray,
    statistics: DeckStatistics,
    weights: Records[Weights],
) -> None:
    for index in range(len(actions)):
        read(observations[index], positions[0])
        score_tactically(observations[index], positions[0], statistics, weights[0], scores)
        actions[index] = best_legal(scores, masks[index], streams[index])
