"""Every choice that the rules give a player, in one flat numbering, and which of them are legal.

Boxes and opponents are counted from the seat that acts: box 0 has its own colour, and opponent 1 plays next.

With free doors, the engine reads the 24 numbers from `FREE_DOOR` on as a box and a door while a door is due, and as
words while a word is. A seat's own free doors come after its words and drafts, so the table renumbers them.
"""

from enum import IntEnum

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.drawings.doors import DOORS, LETTERS
from pixo_ai.tasks.board.game.board import at_free_shortcut
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, PLUS
from pixo_ai.tasks.board.game.state import Game, Phase, Slot


class Action(IntEnum):
    """The first action of each kind. Add a slot, a door, a box, an opponent or a word to it.

    Boxes and opponents are counted clockwise from the seat that acts: box 0 has its colour, and opponent 1 plays next.
    With `door_choice="free"`, a seat's last 24 actions move the doors P, I, X and O of box 0, then of box 1, and so on.

    Attributes:
        DROP: Actions 0 to 5 drop the word in that slot of the first card.
        STOCK: Actions 6 to 11 fill the box with the drawing in that slot.
        NEW_CARD: Action 12 fills the box from a new card.
        ROAD_DOOR: Actions 13 to 16 turn the door P, I, X or O to the road.
        DOOR: Actions 17 to 22 open or close the rolled door of that box.
        PUSH: Actions 23 to 27 push opponent 1 to 5 by road.
        PUSH_BY_SHORTCUT: Actions 28 to 32 push opponent 1 to 5 through a shortcut.
        GUESS: Actions 33 to 38 guess at that box.
        PASS: Action 39 makes no guess.
        WORD: With `guess="words"`, action `40 + i` says word `i` of the vocabulary.

    Example:
        >>> Action.GUESS + 2  # guess at the box that lies two past one's own
        35
    """

    DROP = 0
    STOCK = 6
    NEW_CARD = 12
    ROAD_DOOR = 13
    DOOR = 17
    PUSH = 23
    PUSH_BY_SHORTCUT = 28
    GUESS = 33
    PASS = 39
    WORD = 40


CHOICES = int(Action.WORD)  # the actions that every seat has
FREE_DOOR, FREE_DOORS = CHOICES, BOXES * DOORS  # the first of them, and their number


@inlined
def box_at(game: Game, seat: int, offset: int) -> int:
    """The colour of the box that lies `offset` boxes clockwise from the seat's own."""
    box = game.colour[seat] + offset
    return box - BOXES * (box >= BOXES)


@inlined
def seat_at(game: Game, seat: int, offset: int) -> int:
    return seat + offset - game.players * (seat + offset >= game.players)


@inlined
def door_move(game: Game, action: int) -> tuple[int, int]:
    """The box and the door that an action moves, when a door is due."""
    if action >= FREE_DOOR:
        return box_at(game, game.seat, (action - FREE_DOOR) // DOORS), (action - FREE_DOOR) % DOORS
    return box_at(game, game.seat, action - Action.DOOR), game.face


@inlined
def chooses_door(game: Game) -> bool:
    return game.free_doors != 0 and game.phase == Phase.DOOR


@compiled
def legal_choices(game: Game) -> int:
    """A bit for each legal action below `Action.WORD`. When a word is due there is none, and any word is legal."""
    legal, seat = 0, game.seat
    if game.phase == Phase.DOOR:
        for offset in range(BOXES):
            legal |= (game.on_board[box_at(game, seat, offset)] != 0) << Action.DOOR + offset
    elif game.phase == Phase.GUESS or game.phase == Phase.ROUND:
        legal = 1 << Action.PASS.value
        for offset in range(BOXES):
            box = box_at(game, seat, offset)
            is_in_reach = (game.phase == Phase.GUESS) | (box == game.box)
            legal |= (game.on_board[box] & (game.drawer[box] != seat) & is_in_reach) << Action.GUESS + offset
    elif game.phase == Phase.PUSH:
        end = game.shortcut_from if game.face == PLUS else game.shortcut_to
        for offset in range(1, game.players):
            target = seat_at(game, seat, offset)
            legal |= 1 << Action.PUSH + offset - 1
            legal |= at_free_shortcut(game, target, game.progress[target], end) << Action.PUSH_BY_SHORTCUT + offset - 1
    elif game.phase == Phase.ROAD:
        legal = (1 << DOORS) - 1 << Action.ROAD_DOOR.value
    elif game.phase == Phase.DROP or game.phase == Phase.FILL:
        first = Action.DROP.value if game.phase == Phase.DROP else Action.STOCK.value
        for slot in range(CARD_WORDS):
            legal |= (game.slot[seat, slot] == Slot.STOCK) << first + slot
        if game.phase == Phase.FILL and (game.turn > 0 or game.players == 6):
            legal |= 1 << Action.NEW_CARD.value
    return legal


@compiled
def is_legal(game: Game, action: int, words: int) -> bool:
    if game.phase == Phase.WORD:
        return CHOICES <= action < CHOICES + words
    if FREE_DOOR <= action < FREE_DOOR + FREE_DOORS and chooses_door(game):
        return game.on_board[door_move(game, action)[0]] != 0
    return 0 <= action < CHOICES and legal_choices(game) >> action & 1 == 1


def legal_actions(game: Game, words: int) -> list[int]:
    if game["phase"] == Phase.WORD:
        return list(range(CHOICES, CHOICES + words))
    return [action for action in range(FREE_DOOR + FREE_DOORS) if is_legal(game, action, words)]


def describe(action: int) -> str:
    kind = max((kind for kind in Action if kind <= action), default=None)
    if kind is None:
        return "no action"
    number = action - kind
    return {
        Action.DROP: f"drop word {number}",
        Action.STOCK: f"fill with stock drawing {number}",
        Action.NEW_CARD: "fill from a new card",
        Action.ROAD_DOOR: f"turn door {LETTERS[number % DOORS]} to the road",
        Action.DOOR: f"open or close the door of box {number}",
        Action.PUSH: f"push opponent {number + 1} by road",
        Action.PUSH_BY_SHORTCUT: f"push opponent {number + 1} by shortcut",
        Action.GUESS: f"guess at box {number}",
        Action.PASS: "pass",
        Action.WORD: f"say word {number}",
    }[kind]


def why_illegal(game: Game, action: object, words: int, first_free_door: int = FREE_DOOR) -> str:
    if game["phase"] == Phase.OVER:
        return "the game is over, so no action is legal. Reset it first."
    if game["phase"] == Phase.WORD:
        legal = f"{CHOICES} to {CHOICES + words - 1} (say a word)"
    else:
        actions = legal_actions(game, words)
        listed = [f"{other} ({describe(other)})" for other in actions if other < CHOICES]
        for number in [other - FREE_DOOR for other in actions if other >= FREE_DOOR][::DOORS]:
            first = first_free_door + number
            listed.append(f"{first} to {first + DOORS - 1} (open or close door P, I, X or O of box {number // DOORS})")
        legal = ", ".join(listed)
    return f"action {action} is illegal for seat {game['seat']} now. The legal actions are {legal}."
