"""The road: where a pawn stands, and where a step takes it."""

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.game.state import Game


@inlined
def lap(game: Game) -> int:
    return BOXES * game.sector_length


@inlined
def is_blocked(game: Game, shortcut: int) -> bool:
    return game.on_board[shortcut] & game.open_doors[shortcut] >> (game.road_door[shortcut] & DOORS - 1) == 1


@compiled
def at_free_shortcut(game: Game, seat: int, progress: int, end: int) -> bool:
    """Whether a pawn with this progress is at `end`, the entrance or the exit, of a shortcut that is not blocked."""
    sectors, field = divmod(progress, game.sector_length)
    return field == end and not is_blocked(game, (game.colour[seat] + sectors) % BOXES)


@inlined
def shortcut_length(game: Game) -> int:
    return game.shortcut_to - game.shortcut_from


@compiled
def step_forward(game: Game, seat: int, progress: int) -> int:
    """The progress after one scoring step, which takes a shortcut wherever it can."""
    if progress >= lap(game):
        return lap(game)
    return progress + (shortcut_length(game) if at_free_shortcut(game, seat, progress, game.shortcut_from) else 1)
