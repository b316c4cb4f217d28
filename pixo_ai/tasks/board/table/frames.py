"""A scene as text, or as a picture."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pixo_ai.drawings.doors import DOORS, LETTERS
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES, PALETTE, Point, geometry
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.game.scene import Scene, field_of

SIDE, FINE = 640, 2  # drawn FINE times too large and scaled down, since Pillow's shapes are not antialiased
TABLE, ROAD, INK, FAINT = "#f6f1e7", "#d9cfbb", "#26221c", "#9b917e"


def as_text(scene: Scene) -> str:
    state = f"seat {scene['winner']} has won" if scene["winner"] is not None else f"seat {scene['seat']} to act"
    lines = [f"turn {scene['turn']}, {state}" + (f", die {scene['face']}" if scene["face"] else "")]
    for seat, pawn in enumerate(scene["seats"]):
        done = 36 * pawn["progress"] // scene["lap"]
        road = f"[{'=' * done}o{'.' * (36 - done)}] {pawn['progress']:>2}/{scene['lap']}"
        away = "  away" if pawn["away"] else ""
        lines.append(f"seat {seat} {COLOUR_NAMES[pawn['colour']]:<6} {road}  stock {pawn['stock']}{away}")
    for number, box in enumerate(scene["boxes"]):
        doors = "".join("_" if box["open_doors"] >> door & 1 else LETTERS[door] for door in range(DOORS))
        shown = f"[{doors}] road door {LETTERS[box['road_door']]}" if box["on_board"] else "off the board"
        drawer = f"seat {box['drawer']}" if box["drawer"] >= 0 else "nobody yet"
        if box["joker"]:
            shown += "  joker"
        if box["blocked"]:
            shown += "  shortcut blocked"
        lines.append(f"box {number} by {drawer}: {shown}")
    return "\n".join(lines)


@lru_cache
def font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(size * SIDE * FINE, 1))


class Canvas:
    """Pillow, on the unit square."""

    def __init__(self) -> None:
        self.picture = Image.new("RGB", (SIDE * FINE, SIDE * FINE), TABLE)
        self.pen = ImageDraw.Draw(self.picture)

    def around(self, centre: Point, reach: float) -> list[int]:
        return [round((value + side * reach) * SIDE * FINE) for side in (-1, 1) for value in centre]

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        self.pen.line([tuple(self.around(point, 0)[:2]) for point in points], colour, round(width * SIDE * FINE))

    def text(self, centre: Point, text: str, size: float, colour: str = INK) -> None:
        self.pen.text(tuple(self.around(centre, 0)[:2]), " ".join(text.split()), colour, font(size), anchor="mm")  # type: ignore[arg-type]

    def box(self, centre: Point, side: float, box: Scene, colour: str, sheet: np.ndarray | None) -> None:
        if not box["on_board"]:
            self.pen.rectangle(self.around(centre, side / 2), outline=colour, width=3)
            self.text(centre, "drawing...", 0.022, FAINT)
            return
        left, top, right, bottom = self.around(centre, side / 2)
        self.pen.rectangle((left - 4, top - 4, right + 4, bottom + 4), "white", colour, 4)
        if sheet is not None:
            self.picture.paste(
                Image.fromarray(sheet).resize((right - left, bottom - top), Image.Resampling.BICUBIC), (left, top)
            )
        for door in range(DOORS):
            middle = (centre[0] + (door % 2 - 0.5) * side / 2, centre[1] + (door // 2 - 0.5) * side / 2)
            is_open = box["open_doors"] >> door & 1
            if not is_open:
                self.pen.rectangle(self.around(middle, side / 4), colour, "white", 2)
                self.text(middle, LETTERS[door], 0.045, "white")
            if door == box["road_door"]:
                corner = (centre[0] + (door % 2 - 0.5) * side * 0.85, centre[1] + (door // 2 - 0.5) * side * 0.85)
                self.pen.ellipse(self.around(corner, 0.006), INK)


def as_picture(
    scene: Scene, rules: Rules, sheets: Mapping[int, np.ndarray], labels: Mapping[int, str], caption: str = ""
) -> np.ndarray:
    """`sheets` and `labels` are by box. Doors are drawn over the sheets, and a dot marks each road door."""
    canvas = Canvas()
    board = geometry(rules)
    canvas.line([*board.fields, board.fields[0]], ROAD, 0.014)
    for number, (box, centre, ends) in enumerate(zip(scene["boxes"], board.boxes, board.shortcuts, strict=True)):
        start, end = (np.array(board.fields[field]) for field in ends)
        for share in np.linspace(0.2, 0.8, 7):
            canvas.pen.ellipse(canvas.around(start + share * (end - start), 0.004), ROAD if box["blocked"] else INK)
        if box["blocked"]:
            canvas.text((start + end) / 2, "x", 0.04, "#b3261e")
        canvas.box(centre, board.box_side, box, PALETTE[number], sheets.get(number))
        owner = f"seat {box['drawer']}" if box["drawer"] >= 0 else "joker"
        canvas.text(
            (centre[0], centre[1] + board.box_side / 2 + 0.016),
            ": ".join(filter(None, [owner, labels.get(number)]))[:28],
            0.018,
        )
    for field, centre in enumerate(board.fields):
        sector, step = divmod(field, rules.sector_length)
        canvas.pen.ellipse(
            canvas.around(centre, board.field_radius), "white", FAINT if step else PALETTE[sector], 2 if step else 8
        )
    fields = [field_of(scene, seat) for seat in range(len(scene["seats"]))]
    for seat, (pawn, field) in enumerate(zip(scene["seats"], fields, strict=True)):
        x, y = board.fields[field]
        x += 0.02 * (fields[:seat].count(field) - (fields.count(field) - 1) / 2)
        canvas.pen.ellipse(canvas.around((x, y), 0.02), PALETTE[pawn["colour"]], INK, 3)
        canvas.text((x, y), str(seat), 0.026, "white")
    canvas.pen.rounded_rectangle(canvas.around((0.5, 0.46), 0.035), 14, "white", INK, 3)
    canvas.text((0.5, 0.46), scene["face"] or "", 0.05)
    ending = None if scene["winner"] is None else f"seat {scene['winner']} wins"
    canvas.text((0.5, 0.52), ending or f"turn {scene['turn']}", 0.024)
    for row, line in enumerate(textwrap.wrap(caption, 30)[:3]):
        canvas.text((0.5, 0.555 + 0.02 * row), line, 0.017)
    return np.asarray(canvas.picture.reduce(FINE)).copy()
