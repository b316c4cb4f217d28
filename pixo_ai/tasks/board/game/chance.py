"""The die, the cards and the lots of a game, each drawn from its seed."""

import numpy as np

from pixo_ai.core.chance import Purpose, random_number
from pixo_ai.core.compiled import compiled
from pixo_ai.tasks.board.game import engine
from pixo_ai.tasks.board.game.rules import CARD_WORDS, FACES, SEATS
from pixo_ai.tasks.board.game.state import Game, Phase

FACE_COUNT = len(FACES)


@compiled
def card_word(game: Game, first_drawing: np.ndarray, seat: int, card: int, slot: int) -> tuple[int, int]:
    """A word, and one of its drawings: those of word `w` run from `first_drawing[w]` up to `first_drawing[w + 1]`."""
    counter = card * CARD_WORDS + slot
    word = random_number(game.seed, Purpose.WORD, seat, counter) % (len(first_drawing) - 1)
    drawings = first_drawing[word + 1] - first_drawing[word]
    return word, first_drawing[word] + random_number(game.seed, Purpose.DRAWING, seat, counter) % drawings


@compiled
def take_chance(game: Game, first_drawing: np.ndarray) -> None:
    """Make the transition of a game that waits for no player."""
    seat = game.seat
    if game.phase == Phase.TURN:
        engine.begin_turn(game)
    elif game.phase == Phase.ROLL:
        engine.roll(game, random_number(game.seed, Purpose.DIE, seat, game.rolls[seat]) % FACE_COUNT)
    elif game.phase == Phase.CARD:
        word, drawing = card_word(game, first_drawing, seat, game.cards[seat] + 1, game.colour[seat])
        engine.take_card(game, word, drawing)
    elif game.phase == Phase.LOTS:
        others, first = divmod(random_number(game.seed, Purpose.LOTS, 0, 0), game.players)
        engine.draw_lots(game, first, (first + 1 + others % (game.players - 1)) % game.players)
    elif game.phase == Phase.DEAL:
        for seat in range(game.players if game.players < SEATS else 0):
            for slot in range(CARD_WORDS):
                word, drawing = card_word(game, first_drawing, seat, 0, slot)
                engine.deal(game, seat, slot, word, drawing)
        engine.end_deal(game)
