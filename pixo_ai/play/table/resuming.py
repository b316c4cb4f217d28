"""Go on with a game from its record, by making its moves again on a table with its seed."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pixo_ai.core.migrations import migrated_game
from pixo_ai.core.models import using_versions
from pixo_ai.core.text import as_text, parse_json, read_text
from pixo_ai.drawings.drawing import points_of
from pixo_ai.drawings.source import GENERATED
from pixo_ai.play.defaults import Begun
from pixo_ai.play.table.materials import PERSON, BoardMaterials
from pixo_ai.play.table.sitting import Sitting
from pixo_ai.play.web.refusals import DeadLinkError
from pixo_ai.tasks.board.game.checking import Record, read_record
from pixo_ai.tasks.board.game.record import MAX_SIZE
from pixo_ai.tasks.board.views.replay import by_seat, keys_of


def link_hashes_in(path: Path) -> dict[str, int]:
    """The seat for each link of a record. A damaged record, or one that no browser game wrote, has none."""
    try:
        with path.open("rb") as stream:
            return dict(parse_json(as_text(stream).readline(MAX_SIZE))["link_hashes"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def resume(materials: BoardMaterials, path: Path) -> Sitting:
    """The game as it was last saved. Nothing is written, and no message holds a secret of the game."""
    try:
        record = read_record(path)
        sitting = _seat_again(materials, record)
        drawn = _people_drawings(sitting.drawings_path)
        for actions in record.lines[0]["moves"]:
            _supply_drawings(sitting, drawn)
            if sitting.seats[sitting.game["seat"]] != PERSON and not record.is_finished:
                # An agent may keep a memory, so it is shown each decision again. The recorded move stands.
                step = sitting.table.observe()
                sitting.dispatcher.choose(step, sitting.dispatcher.roles_to_act(step))
            sitting.play(actions)
        _supply_drawings(sitting, drawn)
        if sitting.record()[1:] != record.lines[1:]:
            raise ValueError("the moves lead to other events than those recorded")
    except DeadLinkError:
        raise
    except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
        raise DeadLinkError(
            f"This game cannot go on: the files of {path.stem} are damaged, or one of its agents fails. "
            "Put the saved files back, or start a new game."
        ) from error
    sitting.is_saved = True
    return sitting


def _seat_again(materials: BoardMaterials, record: Record) -> Sitting:
    start = migrated_game(record.lines[0])
    path = record.path
    if missing := sorted(set(start["agents"]) - {PERSON, *materials.agents}):
        raise DeadLinkError(f"This game needs the agent {missing[0]}. Start the server again with that --agent.")
    eyes_hash = by_seat(start, "eyes")[start["agents"].index(PERSON)]
    held = [one["drawing"] for card in start.get("stock", ()) for one in card]
    materials = materials.as_begun(Begun(eyes_hash, held + [key_id for _, key_id in keys_of(record)]))
    home = path.parent.parent
    with using_versions(start["versions_of_models"]):
        sitting = Sitting(
            materials, start["agents"], start["pace"], home, start["seed"], path.stem, start["link_hashes"]
        )
    now = sitting.record()[0]
    # Generated drawings are made anew once the cache is cleared, and rounding then moves a few. The events must agree.
    is_same_deck = now["deck"] == start["deck"] or materials.source.kind == GENERATED
    if not is_same_deck or now["eyes"] != start["eyes"]:
        raise DeadLinkError(
            "This game was dealt with other drawings or eyes. Start the server again with the same --data and --eyes."
        )
    return sitting


def _people_drawings(path: Path) -> dict[str, np.ndarray]:
    lines = map(json.loads, filter(str.strip, read_text(path).splitlines())) if path.exists() else ()
    return {line["key_id"]: points_of(line["drawing"], in_place=True) for line in lines}


def _supply_drawings(sitting: Sitting, drawn: Mapping[str, np.ndarray]) -> None:
    for number, sketch in sitting.sketches.items():
        if sketch.points is None and sitting.table.ids[number] in drawn:
            sitting.supply(number, drawn[sitting.table.ids[number]])
