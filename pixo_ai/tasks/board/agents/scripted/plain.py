"""How `greedy`, `threshold` and `information` score their legal actions."""

import numpy as np

from pixo_ai.core.chance import scramble
from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Records
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.agents.scripted.fitting import OUTCOMES, DeckStatistics, level_of
from pixo_ai.tasks.board.agents.scripted.position import Position, can_guess, mean_by_doors, points, read
from pixo_ai.tasks.board.agents.scripted.prospects import closes, doors_to_score, score_door, shows_more
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, PLUS
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import Observation

CLOSING, OWN_BOX, NEVER = -10.0, -20.0, -1e9  # far below the score of opening another's box


@compiled
def best_legal(scores: np.ndarray, mask: np.ndarray, stream: int) -> int:
    """The legal action with the highest score. Ties are drawn by lot, so that no seat or box is favoured."""
    best, best_score, ties = 0, -np.inf, 0
    for action in range(len(scores)):
        if mask[action]:
            if scores[action] > best_score:
                best, best_score, ties = action, scores[action], 1
            elif scores[action] == best_score:
                ties += 1
                if np.int64(scramble(np.uint64(stream + action)) >> np.uint64(40)) * ties < 1 << 24:
                    best = action
    return best


@inlined
def expected_points(at: Position, confidence: float, closed: int) -> float:
    return confidence * points(closed) - (1 - confidence) * min(at.penalty, at.progress[0])


@compiled
def best_other_guess(seen: Observation, at: Position, box: int) -> float:
    best = 0.0
    for other in range(BOXES):
        if other != box and can_guess(at, other):
            best = max(best, expected_points(at, seen.belief[other, 0], at.closed[other]))
    return best


@compiled
def points_after_opening(seen: Observation, at: Position, statistics: DeckStatistics, box: int, door: int) -> float:
    """The expected points of the best guess, once a door of a box is open."""
    closed, confidence = at.closed[box] - 1, seen.belief[box, 0]
    otherwise = best_other_guess(seen, at, box) if closed else 0.0
    if not shows_more(at, box, door):
        return max(expected_points(at, confidence, closed), otherwise)
    total = 0.0
    for outcome in range(OUTCOMES):
        then = statistics.outlook[at.seen[box], door, level_of(confidence), outcome, 0]
        total += max(expected_points(at, then, closed), otherwise)
    return total / OUTCOMES


@compiled
def score_doors(
    seen: Observation, at: Position, statistics: DeckStatistics, by_belief: bool, scores: np.ndarray
) -> None:
    for door in doors_to_score(at, scores):
        for box in range(BOXES):
            if not can_guess(at, box):
                score = OWN_BOX
            elif closes(at, box, door):
                score = CLOSING + seen.belief[box, 0]
            elif by_belief:
                score = points_after_opening(seen, at, statistics, box, door)
            else:
                score = statistics.accuracy[at.seen[box] | 1 << door] - statistics.accuracy[at.seen[box]]
            score_door(at, box, door, score, scores)


@compiled
def score_plainly(
    seen: Observation, at: Position, statistics: DeckStatistics, by_belief: bool, least: float, scores: np.ndarray
) -> None:
    """`least` is the confidence that a guess needs; below 0, a guess is made whenever one is legal."""
    if at.phase == Phase.DOOR:
        score_doors(seen, at, statistics, by_belief, scores)
    elif at.phase == Phase.GUESS or at.phase == Phase.ROUND:
        scores[Action.PASS] = NEVER
        for box in range(BOXES):
            confidence = seen.belief[box, 0]
            value = expected_points(at, confidence, at.closed[box])
            scores[Action.GUESS + box] = value if confidence > least else 2 * NEVER
    elif at.phase == Phase.PUSH:
        # The leader goes back, as far as it can; the last goes forward, as little as it can.
        for seat in range(1, at.players):
            score = at.steps[seat] if at.face == PLUS else -at.steps[seat]
            scores[Action.PUSH + seat - 1] = score
            scores[Action.PUSH_BY_SHORTCUT + seat - 1] = score + (-0.5 if at.face == PLUS else 0.5)
    else:
        # A drawer scores when it is guessed, so easy drawings are kept and played first.
        scores[Action.NEW_CARD] = NEVER
        for slot in range(CARD_WORDS):
            scores[Action.DROP + slot] = -seen.held_ease[slot]
            scores[Action.STOCK + slot] = mean_by_doors(seen.held_probability, slot, 1)
        for door in range(DOORS):
            scores[Action.ROAD_DOOR + door] = 0


@compiled
def act_plainly(
    observations: Records[Observation],
    masks: np.ndarray,
    streams: np.ndarray,
    positions: Records[Position],
    scores: np.ndarray,
    actions: np.ndarray,
    statistics: DeckStatistics,
    by_belief: bool,
    least: float,
) -> None:
    for index in range(len(actions)):
        read(observations[index], positions[0])
        score_plainly(observations[index], positions[0], statistics, by_belief, least, scores)
        actions[index] = best_legal(scores, masks[index], streams[index])
