"""The game record: the engine's events as dicts, and as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.errors import notify
from pixo_ai.core.files import write_atomically
from pixo_ai.tasks.board.game.rules import FACES, NOBODY, Rules
from pixo_ai.tasks.board.game.state import Event, Game, Slot

FORMAT = 1
MAX_LINES, MAX_SIZE = 100_000, 64 * 2**20  # of a record that can be read; its size is in characters, unpacked
LIMITS = f"{MAX_LINES:,} lines and {MAX_SIZE >> 20} MB"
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
        if kind == Event.DOOR and (chosen := values[len(KEYS[kind])]) != NOBODY:  # only free doors are named
            line["door"] = FACES[chosen]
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
    """Write a record that can be read back. What would pass the limits goes on in `<path>.rest`, with a warning."""
    texts = [json.dumps(line) + "\n" for line in lines]
    kept = sum(size <= MAX_SIZE for size in accumulate(map(len, texts[:MAX_LINES])))
    rest = path.with_name(f"{path.name}.rest")
    if kept < len(texts):
        write_atomically(rest, "".join(texts[kept:]))
        notify(
            f"a record is limited to {LIMITS}, so {path} stops before the game's end, and its last "
            f"{len(texts) - kept:,} lines are in {rest.name}. Lower max_turns to replay whole games."
        )
    write_atomically(path, "".join(texts[:kept]))
