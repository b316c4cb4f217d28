"""The observation and action spaces of a seat."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.render import SHEET
from pixo_ai.tasks.board.table.layout import Layout, bounds
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.table.table import Table


class SeatSpaces:
    """The spaces of a seat that may have any of some senses."""

    def __init__(self, table: Table, senses: Sequence[Senses]) -> None:
        setup = table.setup
        layouts = [kind.layout(len(setup.words), setup.rules.free_doors) for kind in senses]
        widest = Layout(*map(max, zip(*map(astuple, layouts), strict=True)))
        if not all(layout.fits_in(widest) for layout in layouts):
            raise PixoError(
                "the seats that you may play differ in guess or others_eyes, or with free doors in drafts, so no one "
                "space fits the slices and actions that follow. Give those settings one value, choose a seat with "
                "seat=, or use the PettingZoo environment."
            )
        sizes = {kind.sheet_size for kind in senses if kind.sees_pixels}
        if len(sizes) > 1:
            raise PixoError(
                "the seats that you may play differ in sheet_size, so no one space fits their sheets. Give it one "
                "value, choose a seat with seat=, or use the PettingZoo environment."
            )
        self.sheet_size = max(sizes, default=SHEET)
        self.sheet_count = max(kind.sheet_count for kind in senses)
        self.low, self.high = bounds(setup.rules, widest)
        self.size = widest.size
        self.actions = widest.actions

    def parts(self) -> dict[str, spaces.Space[Any]]:
        shape = (self.sheet_count, self.sheet_size, self.sheet_size)
        sheets = {"sheets": spaces.Box(0, 255, shape, np.uint8)} if self.sheet_count else {}
        return {"observation": spaces.Box(self.low, self.high), **sheets}
