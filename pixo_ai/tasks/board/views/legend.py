"""A strip under a picture of the board, with a few words for each box."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pixo_ai.tasks.board.game.geometry import PALETTE
from pixo_ai.tasks.board.table.frames import INK

COLUMNS, LINE, MARGIN, SWATCH = 3, 24, 16, 12


def clipped(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 3] + "..."


def with_legend(board: np.ndarray, title: str, entries: Sequence[str]) -> np.ndarray:
    """`entries` are by box, and each stands beside its box's colour."""
    width = board.shape[1]
    lines = 1 + len(entries) // COLUMNS
    strip = Image.new("RGB", (width, lines * LINE + MARGIN), "white")
    pen = ImageDraw.Draw(strip)
    font = ImageFont.load_default(15)
    pen.text((MARGIN, MARGIN), title, INK, font, anchor="lm")
    for box, entry in enumerate(entries):
        row, column = divmod(box, COLUMNS)
        x = MARGIN + column * (width - MARGIN) // COLUMNS
        y = MARGIN + (1 + row) * LINE
        pen.rectangle((x, y - SWATCH // 2, x + SWATCH, y + SWATCH // 2), PALETTE[box])
        pen.text((x + SWATCH + SWATCH // 2, y), entry, INK, font, anchor="lm")
    return np.concatenate([board, np.asarray(strip)])
