"""A picture of many drawings, each with a caption."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import DOOR_GREY, render

SIDE, CAPTION, GAP = 192, 28, 4
CAPTION_CHARACTERS, WIDEST_RUN = 34, 12
THIN_PEN = 0.012


def contact_sheet(drawings: Sequence[np.ndarray], captions: Sequence[Sequence[str]], alike: int = 1) -> Image.Image:
    """`page_of_sheets`, from each drawing's points."""
    return page_of_sheets(render(*pack_together(list(drawings)), SIDE, pen=THIN_PEN), captions, alike)


def page_of_sheets(sheets: np.ndarray, captions: Sequence[Sequence[str]], alike: int = 1) -> Image.Image:
    """Each sheet, grey or RGB and `SIDE` wide, above up to two lines of text. A long line loses its start.

    Where it can, it keeps each run of `alike` drawings in one row.
    """
    columns = math.ceil(math.sqrt(len(sheets)))
    if alike <= WIDEST_RUN:
        columns = alike * max(round(columns / alike), 1)
    width, height = SIDE + GAP, SIDE + CAPTION + GAP
    page = Image.new("L", (columns * width + GAP, math.ceil(len(sheets) / columns) * height + GAP), DOOR_GREY)
    page = page.convert("RGB" if sheets.ndim == 4 else "L")
    for number, sheet in enumerate(sheets):
        cell = Image.new(page.mode, (SIDE, SIDE + CAPTION), "white")
        cell.paste(Image.fromarray(sheet))
        text = "\n".join(line[-CAPTION_CHARACTERS:] for line in captions[number])
        ImageDraw.Draw(cell).text((GAP, SIDE), text.encode("ascii", "replace").decode(), fill=0, spacing=2)
        page.paste(cell, (GAP + number % columns * width, GAP + number // columns * height))
    return page
