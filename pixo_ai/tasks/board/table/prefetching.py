"""Ask memory for what a step will soon read, which doubles the speed of a large batch. It changes no result."""

from pixo_ai.core.compiled import inlined
from pixo_ai.core.records import Records
from pixo_ai.tasks.board.game.actions import Action, box_at
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS
from pixo_ai.tasks.board.game.state import Game, Slot
from pixo_ai.tasks.board.table.beliefs import Beliefs, DrawingBeliefs, View, word_count
from pixo_ai.tasks.board.table.context import GameContext
from pixo_ai.tasks.board.table.layout import OBSERVATION, Observation
from pixo_ai.tasks.board.table.memory import LINE, prefetch
from pixo_ai.tasks.board.table.observe import visible_doors
from pixo_ai.tasks.board.table.tally import Tally

POSITION_END, REFUTED_START = Game.offset("turns_off"), Game.offset("refuted")
OWN_START, OWN_SIZE = GameContext.offset("own"), GameContext.dtype["own"].itemsize // BOXES
RIVALS_START, VIEWS_START = DrawingBeliefs.offset("rivals"), DrawingBeliefs.offset("views")
VIEW_SIZE, TALLY_SIZE = View.dtype.itemsize, Tally.dtype.itemsize
THIRD = OBSERVATION.itemsize // 3
MOST_REFUTED_ROWS = 8  # of 64 words each; a larger vocabulary is read too sparsely to be worth fetching


@inlined
def prefetch_position(game: Game) -> None:
    prefetch(game, 0, POSITION_END)


@inlined
def prefetch_third(observation: Observation, third: int) -> None:
    """Of one that is about to be written. The CPU would stall if it were asked for all at once."""
    prefetch(observation, third * THIRD, (third + 1) * THIRD - LINE)


@inlined
def prefetch_game(game: Game, context: GameContext, beliefs: Beliefs) -> None:
    refuted_rows = min(word_count(beliefs) // 64 + 1, MOST_REFUTED_ROWS)
    prefetch(game, 0, REFUTED_START + refuted_rows * BOXES * 8)
    prefetch(context, 0, OWN_START)


@inlined
def prefetch_view(game: Game, context: GameContext, beliefs: Beliefs, seat: int, box: int) -> None:
    first = VIEWS_START + visible_doors(game, context, seat, box) * VIEW_SIZE
    prefetch(beliefs.drawings[context.eyes[seat], game.drawing[box]], first, first + VIEW_SIZE)


@inlined
def prefetch_action(game: Game, context: GameContext, tallies: Records[Tally], beliefs: Beliefs, action: int) -> None:
    guessed = min(max(action - Action.GUESS, 0), BOXES - 1)
    prefetch_view(game, context, beliefs, game.seat, box_at(game, game.seat, guessed))
    prefetch(tallies[game.seat], 0, TALLY_SIZE)


@inlined
def prefetch_observation(
    game: Game, context: GameContext, tallies: Records[Tally], beliefs: Beliefs, seat: int
) -> None:
    eyes = context.eyes[seat]
    prefetch_view(game, context, beliefs, seat, game.box)
    prefetch(tallies[seat], 0, TALLY_SIZE)
    for box in range(BOXES):
        if game.drawer[box] == seat:
            prefetch(context, OWN_START + box * OWN_SIZE, OWN_START + (box + 1) * OWN_SIZE)
            prefetch(beliefs.drawings[eyes, game.drawing[box]], 0, RIVALS_START + LINE // 2)
    for slot in range(CARD_WORDS):
        drawing = game.slot_drawing[seat, slot] * (game.slot[seat, slot] == Slot.STOCK)
        prefetch(beliefs.drawings[eyes, drawing], 0, LINE)
