"""What a person may look at once the game is over: its drawings, the eyes' view of their own, and the replay."""

from typing import Any

from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.play.table.outcomes import outcomes_in
from pixo_ai.play.table.sitting import Sitting
from pixo_ai.play.web.refusals import RefusedError
from pixo_ai.tasks.board.game.checking import Record
from pixo_ai.tasks.board.views.replay import Replay

BEST_WORDS = 3


def check_over(sitting: Sitting) -> None:
    if not sitting.is_over:
        raise RefusedError("This gives the drawings away, so it opens only once the game is over.")


def eyes_on(sitting: Sitting, seat: int, number: int) -> dict[str, Any]:
    """The eyes' best words for a whole drawing, and their best word through each single door."""
    table = sitting.table
    views = table.beliefs.drawings[table.contexts[0]["eyes"][seat], number]["views"]
    words = table.setup.words
    whole = views[ALL_DOORS]
    count = min(BEST_WORDS, len(words))
    return {
        "whole": [
            {"word": words[word], "probability": round(float(probability), 3)}
            for word, probability in zip(whole["words"][:count], whole["probabilities"], strict=False)
        ],
        "by_door": [words[views[1 << door]["words"][0]] for door in range(DOORS)],
    }


def gallery(sitting: Sitting, seat: int) -> dict[str, Any]:
    """A seat's own drawings, and the others' that were guessed or discarded."""
    check_over(sitting)
    revealed = [
        (sitting.number_of(outcome.fill), outcome.described())
        for outcome in outcomes_in(sitting.record())
        if outcome.reveals
    ]
    own = [
        {
            "word": sitting.table.setup.words[sketch.word],
            "pictures": sketch.pictures,
            "eyes": eyes_on(sitting, seat, number),
            "outcome": dict(revealed).get(number),
        }
        for number, sketch in sitting.sketches.items()
        if sketch.seat == seat and sketch.points is not None
    ]
    others = [
        {"word": outcome["word"], "pictures": sitting.pictures(number), "outcome": outcome}
        for number, outcome in revealed
        if outcome["drawer"] != seat
    ]
    return {"own": own, "others": others}


def replay_page(sitting: Sitting, seat: int) -> str:
    check_over(sitting)
    lines = sitting.record()
    drawings = {}
    for fill in (line for line in lines if line["event"] == "fill"):
        number = sitting.number_of(fill)
        points = sitting.sketches[number].points if number in sitting.sketches else sitting.materials.points(number)
        if points is not None:
            drawings[fill["word"], fill["drawing"]] = points
    record = Record(sitting.record_path, list(range(1, len(lines) + 1)), lines)
    return Replay(record, eyes=sitting.materials.eyes, seat=seat, drawings=drawings).page()
