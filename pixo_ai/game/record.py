"""The game record: the engine's events as dicts, and as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.game.rules import FACES, NOBODY, Rules
from pixo_ai.game.state import Event, Game, Slot
from pixo_ai.store.files import write_atomically

FORMAT = 1
Line = dict[str, Any]

KEYS = {
    Event.FILL: ("box", "drawer", "word", "drawing", "road_door", "source"),
    Event.ROLL: ("seat", "face"),
    Event.SKIP: ("seat",),
    Event.DOOR: ("seat", "box", "open"),
    Event.PUSH: ("seat", "target", "to"),
    Event.GUESS: ("seat", "box", "word", "correct"),
    Event.PASS: ("seat",),
    Event.MOVE: ("seat", "to"),
    Event.DISCARD: ("box",),
    Event.END: ("winner",),
}
SOURCES = ("stock", "card")


def lines_of(events: np.ndarray, words: Sequence[str], ids: Sequence[str]) -> list[Line]:
    truth = (False, True)
    names: dict[str, Sequence[Any]] = {"word": words, "drawing": ids, "source": SOURCES}
    names |= {"face": FACES, "road_door": FACES, "open": truth, "correct": truth}
    lines = []
    for kind, *values in events.tolist():
        line: Line = {"event": Event(kind).name.lower()}
        for key, value in zip(KEYS[kind], values, strict=False):
            line[key] = names[key][value] if key in names else None if value == NOBODY else value
        lines.append(line)
    return lines


def start_line(rules: Rules, **extras: Any) -> Line:
    return {"event": "start", "format": FORMAT, "players": rules.players, "rules": rules.settings(), **extras}


def kept_stock(game: Game, words: Sequence[str], ids: Sequence[str]) -> list[list[Line]]:
    """Each seat's words and drawings after the drops."""
    return [
        [
            {"word": words[game["slot_word"][seat, slot]], "drawing": ids[game["slot_drawing"][seat, slot]]}
            for slot in np.flatnonzero(game["slot"][seat] != Slot.NONE)
        ]
        for seat in range(game["players"])
    ]


def write_record(path: Path, lines: Iterable[Line]) -> None:
    write_atomically(path, "".join(json.dumps(line) + "\n" for line in lines))
