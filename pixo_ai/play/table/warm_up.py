"""Compile and load all that a request needs before the server opens.

Numba compiles one function at a time, so a request that needed it would wait behind an agent's first move.
"""

import tempfile
from pathlib import Path

from pixo_ai.play.table.hints import hint_for, word_for
from pixo_ai.play.table.materials import PERSON, BoardMaterials
from pixo_ai.play.table.seat_view import seat_view
from pixo_ai.play.table.sitting import Sitting
from pixo_ai.tasks.board.game.state import is_refuted


def warm_up(materials: BoardMaterials) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sitting = Sitting(materials, ["champion", "tactician", "greedy", PERSON], 0, Path(folder))
        seat = sitting.seats.index(PERSON)
        sitting.advance()
        sitting.supply(min(sitting.sketches), materials.points(0))
        hint_for(sitting, seat)
        seat_view(sitting, seat)
        # A hint and a view call these only later in a game.
        word_for(sitting, seat, 0)
        is_refuted(sitting.game, 0, 0)
