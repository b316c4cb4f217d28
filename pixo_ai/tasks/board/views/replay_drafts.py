"""What a record says of hands and drafts. Both keys are optional, and one of another shape counts as absent."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from pixo_ai.core.pictures import picture_of
from pixo_ai.drawings.drawing import DataError, points_of
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.table.layout import MAX_DRAFTS
from pixo_ai.tasks.board.views.board import sheet_of

Key = tuple[str, str]  # a drawing's word and id


def drafts_of(line: Line) -> list[Key]:
    """What the drawer of a fill chose among."""
    drafts = line.get("drafts") if line["event"] == "fill" else None
    if not isinstance(drafts, list) or len(drafts) > MAX_DRAFTS or not all(isinstance(one, str) for one in drafts):
        return []
    return [(line["word"], key_id) for key_id in drafts]


def hands_drawings(lines: Iterable[Line]) -> dict[Key, np.ndarray]:
    """The points of the drawings whose strokes a record holds."""
    found = {}
    for line in lines:
        strokes = line.get("strokes") if line["event"] == "fill" else None
        for word, key_id in (drafts_of(line) or [(line["word"], line["drawing"])]) if isinstance(strokes, dict) else ():
            with suppress(DataError):
                if len(points := points_of(line["strokes"].get(key_id), in_place=True)):
                    found[word, key_id] = points
    return found


def shown_drafts(line: Line, drawings: Mapping[Key, np.ndarray]) -> list[dict[str, Any]]:
    """For the page: each draft's picture if it is at hand, and which one went into the box."""
    drafts = drafts_of(line)
    chosen = drafts.index((line["word"], line["drawing"])) if drafts else None
    return [
        {"picture": picture_of(sheet_of(drawings[key])) if key in drawings else None, "chosen": place == chosen}
        for place, key in enumerate(drafts)
    ]
