"""What `board.js` draws from, in replays and in the browser table alike."""

from dataclasses import asdict
from typing import Any

import numpy as np

from pixo_ai.core.pictures import picture_of
from pixo_ai.drawings.doors import DOORS
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import render
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES, PALETTE, geometry
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.game.rules import FREE, Rules

SIDE, PEN = 256, 0.016
SPOKEN = ("roll", "skip", "door", "push", "guess", "pass", "move")


def layout_of(rules: Rules) -> dict[str, Any]:
    return {**asdict(geometry(rules)), "palette": PALETTE, "colours": COLOUR_NAMES}


def sheet_of(points: np.ndarray) -> np.ndarray:
    return render(*pack_together([points]), SIDE, pen=PEN)[0]


def quadrant_pictures(sheet: np.ndarray) -> list[str]:
    """A picture for each door, so that a page can be sent one quadrant without the ink of the others."""
    half = len(sheet) // 2
    pictures = []
    for door in range(DOORS):
        top = half * (door // 2)
        left = half * (door % 2)
        pictures.append(picture_of(sheet[top : top + half, left : left + half]))
    return pictures


def narrate(line: Line, names: list[str], face: str | None) -> str:
    """An event as everybody at the table hears it. It never names a hidden word."""
    event = line["event"]
    who = names[line["seat"]] if line["event"] in SPOKEN else ""
    box = f"the {COLOUR_NAMES[line['box']]} box" if event in ("fill", "door", "guess", "discard") else ""
    if event == "fill":
        source = "stock" if line["source"] == "stock" else "a new card"
        drafts = line.get("drafts")
        choice = f", with one of {len(drafts)} drafts" if isinstance(drafts, list) else ""
        return f"{names[line['drawer']]} fills {box} from {source}{choice}."
    if event == "roll":
        return f"{who} rolls {line['face']}."
    if event == "door":
        return f"{who} {'opens' if line['open'] else 'closes'} door {face} of {box}."
    if event == "push":
        return f"{who} pushes {names[line['target']]} {'forward' if face == '+' else 'back'}, to field {line['to']}."
    if event == "guess":
        return f"{who} guesses “{line['word']}” at {box}: {'right!' if line['correct'] else 'wrong.'}"
    if event == "move":
        return f"{who} moves to field {line['to']}."
    if event == "end":
        return "Nobody wins: the turns have run out." if line["winner"] is None else f"{names[line['winner']]} wins!"
    return {
        "start": "The cards are dealt.",
        "skip": f"{who} is away drawing, and misses a turn.",
        "pass": f"{who} passes.",
        "discard": f"Nobody names the drawing in {box}, so it is discarded.",
    }[event]


def story_of(lines: list[Line], names: list[str]) -> list[str]:
    story = []
    face = None
    free_doors = False
    for line in lines:
        if line["event"] == "start":
            free_doors = line["rules"].get("door_choice") == FREE
        elif line["event"] == "door" and free_doors:
            face = line["door"]
        face = line["face"] if line["event"] == "roll" else face
        story.append(narrate(line, names, face))
    return story
