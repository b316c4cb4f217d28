"""Show a table as a spectator sees it: through the open doors, with the first eyes' best word for each box."""

from functools import cached_property

import numpy as np

from pixo_ai.drawings.source import EMBEDDED
from pixo_ai.eyes.no_eyes import is_no_eyes
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.tasks.board.game.scene import scene_of
from pixo_ai.tasks.board.table.beliefs import best_word
from pixo_ai.tasks.board.table.table import Table


class TableFrames:
    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def sheets(self) -> Sheets | None:
        """None for the embedded decks, which hold no pixels."""
        setup = self.table.setup
        if setup.sheets is not None or setup.source.name == EMBEDDED:
            return setup.sheets
        return setup.new_sheets()

    def text(self, row: int) -> str:
        from pixo_ai.tasks.board.table.frames import as_text

        return as_text(scene_of(self.table.games[row]))

    def picture(self, row: int) -> np.ndarray:
        from pixo_ai.tasks.board.table.frames import as_picture

        game, setup = self.table.games[row], self.table.setup
        sheets = {}
        labels = {}
        for box in np.flatnonzero(game["on_board"] * game["open_doors"]).tolist():
            if not is_no_eyes(setup.eyes[0]):
                drawing = self.table.beliefs.drawings[0, game["drawing"][box]]
                word = best_word(game, drawing, len(setup.words), box, game["open_doors"][box], 0)
                labels[box] = f"{setup.words[word]}?"
            if self.sheets is not None:
                sheets[box] = self.sheets.at(game["drawing"][[box]])[0]
        return as_picture(scene_of(game), setup.rules, sheets, labels)
