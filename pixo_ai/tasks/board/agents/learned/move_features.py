"""The features of free doors: a row for each door of each box."""

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.core.records import RecordGrid, Records
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.agents.learned.feature_columns import BoxFeatures, Features, MoveFeatures
from pixo_ai.tasks.board.agents.scripted.fitting import DeckStatistics
from pixo_ai.tasks.board.agents.scripted.position import POSITION, Position, can_guess, points, read
from pixo_ai.tasks.board.agents.scripted.prospects import (
    PROSPECTS,
    Prospects,
    closed_after,
    closes,
    frees_shortcut,
    shows_more,
    weigh_boxes,
)
from pixo_ai.tasks.board.game.actions import FREE_DOORS
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import Observation, as_records

MOVE_COLUMNS = len(MoveFeatures.names())
MOVES_SIZE = FREE_DOORS * MOVE_COLUMNS


@compiled
def describe_move(
    seen: Observation, at: Position, ahead: Prospects, box: int, door: int, known: BoxFeatures, out: MoveFeatures
) -> None:
    hope = ahead.hope[box, door]
    closed = closed_after(at, box, door)
    is_target = can_guess(at, box)
    out.is_own = known.is_own
    out.is_rolled = door == at.face
    out.doors_closed = closed / 2
    out.doors_seen = known.doors_seen
    out.best = known.guess.best
    out.closes = closes(at, box, door)
    out.shows_more = shows_more(at, box, door)
    out.starts_round = closed == 0
    out.hope = 2 * hope
    out.worth = ahead.worth[box, door] * is_target / 2
    out.gain = max(out.worth - known.guess.worth_elsewhere, 0)
    out.wins = hope * (points(closed) >= at.steps[0]) * is_target
    if known.is_own:
        view = at.seen[box] | 1 << door
        out.named = seen.own_rank[box, view] == 1
        out.rank = seen.own_rank[box, view]
        out.probability = seen.own_probability[box, view]
    out.drawer_threat = known.drawer.threat
    out.drawer_would_finish = known.drawer.would_finish
    out.hope_times_threat = hope * known.drawer.threat
    out.frees_mine = frees_shortcut(at, box, door) * known.shortcut.mine
    out.frees_theirs = frees_shortcut(at, box, door) * known.shortcut.theirs


@compiled
def describe_moves(
    observations: Records[Observation],
    described: Records[Features],
    positions: Records[Position],
    prospects: Records[Prospects],
    statistics: DeckStatistics,
    moves: RecordGrid[MoveFeatures],
) -> None:
    at, ahead = positions[0], prospects[0]
    for index in range(len(observations)):
        seen = observations[index]
        if not seen.phase[Phase.DOOR]:
            continue
        read(seen, at)
        weigh_boxes(seen, at, statistics, ahead)
        for box in range(BOXES):
            for door in range(DOORS if at.on_board[box] else 0):
                describe_move(seen, at, ahead, box, door, described[index].boxes[box], moves[index, DOORS * box + door])


def move_features_of(observations: np.ndarray, features: np.ndarray, statistics: DeckStatistics) -> np.ndarray:
    """`[observations, MOVES_SIZE]`, from the observations and their `features_of`. They are 0 unless a door is due."""
    moves = np.zeros((len(observations), FREE_DOORS), MoveFeatures.dtype)
    described = features.view(Features.dtype)[:, 0]
    describe_moves(
        as_records(observations), described, np.zeros(1, POSITION), np.zeros(1, PROSPECTS), statistics, moves
    )
    return moves.view(np.float32)
