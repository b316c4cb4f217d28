"""What everyone at the table can see of a game, as plain values. Frames, replays and the browser all draw this."""

from typing import Any

from pixo_ai.tasks.board.game.board import is_blocked
from pixo_ai.tasks.board.game.rules import BOXES, FACES, NOBODY
from pixo_ai.tasks.board.game.state import Game, is_away, is_joker, stock_size

Scene = dict[str, Any]


def scene_of(game: Game) -> Scene:
    lap, turn = BOXES * int(game["sector_length"]), int(game["turn"])
    seats = [
        {
            "colour": int(game["colour"][seat]),
            "progress": int(game["progress"][seat]),
            "stock": int(stock_size(game, seat)),
            "away": bool(turn and is_away(game, seat)),
        }
        for seat in range(game["players"])
    ]
    boxes = [
        {
            **{name: int(game[name][box]) for name in ("drawer", "open_doors", "seen_doors", "road_door", "turns_off")},
            "on_board": bool(game["on_board"][box]),
            "joker": bool(is_joker(game, box)),
            "blocked": bool(is_blocked(game, box)),
        }
        for box in range(BOXES)
    ]
    return {
        "turn": turn,
        "lap": lap,
        "seat": int(game["seat"]),
        "focus": int(game["box"]),
        "face": None if game["face"] == NOBODY else FACES[game["face"]],
        "winner": None if game["winner"] == NOBODY else int(game["winner"]),
        "seats": seats,
        "boxes": boxes,
    }


def field_of(scene: Scene, seat: int) -> int:
    pawn = scene["seats"][seat]
    return (pawn["colour"] * scene["lap"] // BOXES + pawn["progress"]) % scene["lap"]
