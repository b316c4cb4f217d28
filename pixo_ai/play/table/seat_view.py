"""All that a person's browser is sent about a game. Whatever is not put in here stays on the server."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pixo_ai.drawings.doors import DOORS, LETTERS
from pixo_ai.play.table.materials import PERSON
from pixo_ai.play.table.outcomes import outcomes_in
from pixo_ai.play.table.sitting import Sitting
from pixo_ai.tasks.board.game.actions import CHOICES, Action
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.game.rules import BOXES, PLUS
from pixo_ai.tasks.board.game.scene import scene_of
from pixo_ai.tasks.board.game.state import Phase, Slot, is_refuted
from pixo_ai.tasks.board.views.board import layout_of, story_of

STORY_LINES = 40
OUTCOMES = 12


def names_at(sitting: Sitting) -> list[str]:
    privileged = sitting.materials.privileged
    names = [f"{name} (privileged)" if name in privileged else name for name in sitting.seats]
    return [f"{name} {seat}" for seat, name in enumerate(names)]


def introduction(sitting: Sitting, seat: int) -> dict[str, Any]:
    setup = sitting.table.setup
    return {
        "seat": seat,
        "names": names_at(sitting),
        "layout": layout_of(setup.rules),
        "words": setup.words,
        "notice": sitting.materials.notice,
        "notes": {name: sitting.materials.note_on(name) for name in sitting.seats if name != PERSON},
    }


def choice_of(sitting: Sitting, seat: int, action: int) -> dict[str, Any]:
    game = sitting.game
    words = sitting.table.setup.words
    kind = max(kind for kind in Action if kind <= action)
    number = action - kind
    if kind in (Action.DROP, Action.STOCK):
        return {"action": action, "label": words[game["slot_word"][seat, number]]}
    if kind in (Action.DOOR, Action.GUESS):
        box = int(game["colour"][seat] + number) % BOXES
        verb = "" if kind == Action.GUESS else "Close " if game["open_doors"][box] >> game["face"] & 1 else "Open "
        return {
            "action": action,
            "box": box,
            "label": f"{verb}{COLOUR_NAMES[box]}" + (" (yours)" if game["drawer"][box] == seat else ""),
        }
    if kind in (Action.PUSH, Action.PUSH_BY_SHORTCUT):
        target = names_at(sitting)[(seat + number + 1) % len(sitting.seats)]
        way = "forward" if game["face"] == PLUS else "back"
        if kind == Action.PUSH_BY_SHORTCUT:
            way += " by the shortcut"
        return {"action": action, "label": f"{target} {way}"}
    return {
        "action": action,
        "label": {Action.NEW_CARD: "A new card", Action.PASS: "Pass"}.get(kind) or f"Door {LETTERS[number]}",
    }


def box_for(sitting: Sitting, seat: int, box: int) -> dict[str, Any]:
    game = sitting.game
    words = sitting.table.setup.words
    drawing = int(game["drawing"][box])
    is_own = game["drawer"][box] == seat
    if drawing < 0:
        return {}
    pictures: Sequence[str | None] = sitting.pictures(drawing) or (None,) * DOORS
    return {
        "pictures": [
            picture if is_own or game["open_doors"][box] >> door & 1 else None for door, picture in enumerate(pictures)
        ],
        "word": words[game["word"][box]] if is_own else None,
        "wrong": [
            word for number, word in enumerate(words) if game["wrong_guesses"][box] and is_refuted(game, box, number)
        ],
    }


def to_draw(sitting: Sitting, seat: int) -> list[dict[str, Any]]:
    """First what is in a box, then the stock, which may be drawn while others play."""
    game = sitting.game
    words = sitting.table.setup.words
    stock = game["slot_drawing"][seat][game["slot"][seat] == Slot.STOCK] if game["phase"] != Phase.DROP else []
    places = [*enumerate(game["drawing"]), *((None, number) for number in stock)]
    return [
        {
            "number": int(number),
            "word": words[sketch.word],
            "in_box": box is not None,
            "box": box,
            "is_due": bool(box is not None and game["turn"] and game["on_board"][box]),
        }
        for box, number in places
        if (sketch := sitting.sketches.get(number)) and sketch.seat == seat and sketch.points is None
    ]


def latest_outcomes(sitting: Sitting, lines: list[Line]) -> list[dict[str, Any]]:
    return [
        outcome.described()
        | {"pictures": sitting.pictures(sitting.number_of(outcome.fill)) if outcome.reveals else None}
        for outcome in list(outcomes_in(lines))[-OUTCOMES:]
    ]


def seat_view(sitting: Sitting, seat: int) -> dict[str, Any]:
    game = sitting.game
    scene = scene_of(sitting.game)
    lines = sitting.record()
    phase = Phase(game["phase"]).name.lower()
    overdue = sitting.overdue()
    if sitting.awaits_roll:
        phase = "roll"
        scene["face"] = None
        lines = lines[:-1]
    can_choose = game["seat"] == seat and phase != "roll" and not overdue
    legal = np.flatnonzero(sitting.table.observe(seat).mask[0, :CHOICES]).tolist() if can_choose else []
    return {
        "version": sitting.version,
        "stamp": sitting.stamp,
        "phase": phase,
        "scene": scene,
        "boxes": [box_for(sitting, seat, box) for box in range(BOXES)],
        "story": story_of(lines, names_at(sitting))[-STORY_LINES:],
        "outcomes": latest_outcomes(sitting, lines),
        "choices": [choice_of(sitting, seat, action) for action in legal],
        "to_draw": [] if sitting.is_over else to_draw(sitting, seat),
        "waiting_for": sorted(set(overdue)),
    }
