"""What `pretrained` would do in a person's place."""

from pixo_ai.play.table.sitting import Sitting
from pixo_ai.play.web.refusals import RefusedError
from pixo_ai.tasks.board.agents.dispatch import Dispatcher, decisions_of
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.beliefs import best_word
from pixo_ai.tasks.board.table.observe import visible_doors
from pixo_ai.tasks.board.table.setup import Senses


def hint_for(sitting: Sitting, seat: int) -> tuple[int, str | None]:
    """The action, from this seat's own observation, and the word if that is a guess."""
    sitting.check_turn(seat, sitting.version)
    if sitting.awaits_roll:
        raise RefusedError("Roll the die first.")
    table = sitting.table
    game = sitting.game
    senses = Senses(sitting.materials.eyes)
    adviser = Dispatcher(table, [(load_player("pretrained"), senses)]).agents[0]
    action = int(adviser.act(decisions_of(table.observe(), table.rows, senses))[0])
    if not Action.GUESS <= action < Action.PASS:
        return action, None
    return action, word_for(sitting, seat, int(game["colour"][seat] + action - Action.GUESS) % BOXES)


def word_for(sitting: Sitting, seat: int, box: int) -> str:
    """The eyes' best word that is left, for what a seat has seen of a box."""
    table = sitting.table
    game = sitting.game
    context = sitting.table.contexts[0]
    card = table.beliefs.drawings[context["eyes"][seat], game["drawing"][box]]
    words = table.setup.words
    return words[best_word(game, card, len(words), box, visible_doors(game, context, seat, box), 0)]
