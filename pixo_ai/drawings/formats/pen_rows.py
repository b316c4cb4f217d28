"""Stroke-3 and stroke-5: a row for each point, with the state of the pen after it.

Nothing in such a file says whether its rows are steps or positions, or where its first step starts. So its drawings
are judged together, and any reading but Sketch-RNN's own is noted.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from pixo_ai.drawings.drawing import (
    MAX_COORDINATE,
    DataError,
    Drawing,
    check_points,
    drawing_of,
    fit_canvas,
    join_strokes,
)

JUDGED = 200  # drawings
START_TOKEN = (0, 0, 1, 0, 0)
AS_POSITIONS = "its rows were read as positions, not as steps"
FROM_ORIGIN = "its first row was read as a move from the origin, with the pen up"
MAY_BE_POSITIONS = "doubtful: its rows could be positions, but they were read as steps"
MAY_BE_FROM_ORIGIN = "doubtful: its first row could be a move from the origin, but it was read as a line"
FORM = "A row is [dx, dy, lift] or [dx, dy, down, lift, end], where the pen's states are 0 or 1."


def has_pen_states(table: np.ndarray) -> bool:
    """Whether a table's rows are stroke-3 or stroke-5."""
    if table.shape[1] == 5:
        return bool(np.isin(table[:, 2:], (0, 1)).all() and (table[:, 2:].sum(1) <= 2).all())
    last = np.flatnonzero(table.any(1)).max(initial=0)  # some writers mark the end with a 2
    return table.shape[1] == 3 and bool(
        np.isin(table[:last, 2], (0, 1)).all() and np.isin(table[:, 2], (0, 1, 2)).all()
    )


def _stroke_3(table: np.ndarray, place: str, may_be_padded: bool = True) -> np.ndarray:
    """A drawing's rows as stroke-3, without padding."""
    try:
        if table.ndim != 2 or not (np.abs(table.astype(float)) <= MAX_COORDINATE).all() or not has_pen_states(table):
            raise DataError(f"this is not a stroke-3 or stroke-5 drawing. {FORM}")
        rows = table.astype(np.float64)
        if rows.shape[1] == 5:
            rows = rows[1:] if len(rows) and tuple(rows[0]) == START_TOKEN else rows
            end = np.flatnonzero(rows[:, 4]).min(initial=len(rows))
            has_last_point = rows[end : end + 1, :2].any()
            rows = rows[: end + has_last_point, [0, 1, 3]]
        if may_be_padded:
            rows = rows[: np.flatnonzero(rows.any(1)).max(initial=-1) + 1]
        check_points(len(rows))
    except DataError as error:
        raise DataError(f"{place}: {error}" if place else str(error)) from None
    return rows


def _are_positions(drawings: list[np.ndarray]) -> bool | None:
    """None if it cannot be told. A pen goes back as well as forth, so steps have both signs."""
    if np.mean([rows[:, :2].min() >= 0 for rows in drawings]) >= 0.9:
        return True if sum(map(len, drawings)) > 4 else None
    # Positions around zero: each row lies near the last, and a stroke's first is no larger than the others.
    sizes = np.concatenate([np.hypot(*rows[1:, :2].T) for rows in drawings])
    changes = np.concatenate([np.hypot(*np.diff(rows[:, :2], axis=0).T) for rows in drawings])
    is_first = np.concatenate([rows[:-1, 2] > 0 for rows in drawings])
    if not sizes[~is_first].any():
        return False
    roughness = changes[~is_first].sum() / sizes[~is_first].sum()
    if not is_first.any():
        return None if roughness < 0.65 else False
    jump = sizes[is_first].mean() / sizes[~is_first].mean()
    surely, perhaps = (0.85, 1.1) if len(drawings) >= 10 else (0.4, 0.65)
    return True if roughness < surely and jump < 1.45 else None if roughness < perhaps and jump < 1.7 else False


def _start_at_origin(drawings: list[np.ndarray]) -> bool | None:
    """None if it cannot be told. From a canvas's origin, no point is ever negative, and none is the origin."""
    signs = []
    for rows in drawings:
        positions = rows[:, :2].cumsum(0)
        near = 1e-3 * np.abs(positions).max()
        if positions.min() < -near:
            signs.append(-1)
        elif np.abs(positions).max(1).min() <= near:
            signs.append(0)
        else:
            lines = np.hypot(*rows[1:, :2].T)[rows[:-1, 2] == 0]
            is_aligned = (positions.min(0) <= near).all()
            is_far = rows[0, :2].min() > near and (len(drawings) >= 5 or np.hypot(*rows[0, :2]) > lines.max(initial=0))
            signs.append(2 if is_aligned or is_far else 1)
    if signs.count(-1) > 0.05 * len(signs):
        return False
    return True if signs.count(2) > len(signs) / 2 else None if 1 in signs else False


def _mark_stroke_starts(drawings: list[np.ndarray]) -> bool:
    """Whether a 1 marks the first point of each stroke, not the last."""
    states = np.concatenate([rows[:, 2] for rows in drawings])
    if len(states) >= 10 and states.mean() > 0.6:
        raise DataError(f"the pen lifts after most rows, so 1 may mean that it is down. Invert that column. {FORM}")
    return all(rows[0, 2] for rows in drawings) and bool(np.mean([rows[-1, 2] for rows in drawings]) < 0.5)


def drawings_from_rows(tables: Sequence[np.ndarray], word: str, places: Sequence[str]) -> Iterator[Drawing]:
    """A drawing for each table of rows."""
    judged = [rows for rows in map(_stroke_3, tables[:JUDGED], places) if len(rows) > 1]
    mark_starts = bool(judged) and _mark_stroke_starts(judged)
    judged = [_lifts_from_starts(rows) for rows in judged] if mark_starts else judged
    are_positions = bool(judged) and _are_positions(judged)
    from_origin = bool(judged) and not are_positions and (mark_starts or _start_at_origin(judged))
    readings = {
        AS_POSITIONS: are_positions,
        FROM_ORIGIN: from_origin,
        MAY_BE_POSITIONS: are_positions is None,
        MAY_BE_FROM_ORIGIN: from_origin is None,
    }
    # Where starts are marked, a last row of zeros may be a point. Tables of many lengths have no padding.
    may_be_padded = not mark_starts or len(set(map(len, tables[:JUDGED]))) == 1
    for table, place in zip(tables, places, strict=True):
        rows = _stroke_3(table, place, may_be_padded)
        rows = _lifts_from_starts(rows) if mark_starts else rows
        positions, ends = rows[:, :2] if are_positions else rows[:, :2].cumsum(0), np.flatnonzero(rows[:, 2]) + 1
        if len(rows) and not (are_positions or from_origin):  # Google's files leave the first point out
            positions, ends = np.vstack([[0, 0], positions]), ends + 1
        strokes = [stroke for stroke in np.split(positions, ends) if len(stroke)]
        points = join_strokes(fit_canvas(strokes)) if strokes else np.zeros((0, 3), np.uint8)
        drawing = drawing_of(word, None, points, place=place)
        drawing.notes += [note for note, holds in readings.items() if holds]
        yield drawing


def _lifts_from_starts(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows[:, :2], np.roll(rows[:, 2], -1)])
