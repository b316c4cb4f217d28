"""The rules of PIXO, as transitions of one game. `docs/rules.md` states them in words.

`play` takes a player's legal action. `deal`, `draw_lots`, `take_card`, `begin_turn` and `roll` take what chance
decides, from `chance.py` or any other caller. Each leaves the game in its next phase, and adds to `game.events`.
"""

from pixo_ai.core.compiled import compiled
from pixo_ai.drawings.doors import ALL_DOORS, DOORS
from pixo_ai.tasks.board.game.actions import Action, box_at, door_move, seat_at
from pixo_ai.tasks.board.game.board import lap, shortcut_length, step_forward
from pixo_ai.tasks.board.game.rules import BOXES, DRAWER_POINTS, KEPT_WORDS, NOBODY, PLUS, ROUND_POINTS
from pixo_ai.tasks.board.game.state import (
    Event,
    Game,
    Phase,
    Slot,
    count_doors,
    emit,
    is_away,
    is_joker,
    refute,
    stock_size,
)

# Setting up


@compiled
def deal(game: Game, seat: int, slot: int, word: int, drawing: int) -> None:
    """Give a seat one word of its first card. Six players have no stock, and are dealt none."""
    game.slot[seat, slot] = Slot.STOCK
    game.slot_word[seat, slot], game.slot_drawing[seat, slot] = word, drawing


@compiled
def end_deal(game: Game) -> None:
    if game.players in (4, 5):
        game.phase = Phase.DROP
    else:
        ask_for_fill(game, 0)


@compiled
def drop(game: Game, slot: int) -> None:
    game.slot[game.seat, slot] = Slot.NONE
    if stock_size(game, game.seat) == KEPT_WORDS:
        if game.seat == game.players - 1:
            game.phase = Phase.LOTS
        else:
            game.seat += 1


@compiled
def draw_lots(game: Game, drawer_of_box_5: int, drawer_of_box_2: int) -> None:
    game.drawer[5] = drawer_of_box_5
    if game.players == 4:
        game.drawer[2] = drawer_of_box_2
    ask_for_fill(game, 0)


# Filling a box


@compiled
def ask_for_fill(game: Game, box: int) -> None:
    """The box leaves the board, and all that was known about it goes with it."""
    game.on_board[box] = game.open_doors[box] = game.seen_doors[box] = 0
    game.word[box] = game.drawing[box] = game.road_door[box] = NOBODY
    if game.wrong_guesses[box]:
        game.wrong_guesses[box] = 0
        game.refuted[:, box] = 0
    game.phase, game.seat, game.box, game.round_step = Phase.FILL, game.drawer[box], box, NOBODY


@compiled
def take_stock(game: Game, slot: int) -> None:
    game.slot[game.seat, slot] = Slot.USED
    game.word[game.box], game.drawing[game.box] = game.slot_word[game.seat, slot], game.slot_drawing[game.seat, slot]
    game.phase, game.from_card = Phase.ROAD, 0


@compiled
def take_card(game: Game, word: int, drawing: int) -> None:
    game.cards[game.seat] += 1
    game.word[game.box], game.drawing[game.box] = word, drawing
    game.phase, game.from_card = Phase.ROAD, 1


@compiled
def turn_box(game: Game, road_door: int) -> None:
    box = game.box
    game.road_door[box] = road_door
    emit(game, Event.FILL, (box, game.seat, game.word[box], game.drawing[box], game.road_door[box], game.from_card))
    if game.turn > 0:
        game.turns_off[box] = game.drawing_turns if game.from_card else 0
        end_turn(game)
        return
    game.on_board[box] = 1
    if box + 1 < BOXES:
        ask_for_fill(game, box + 1)
    else:
        end_turn(game)


# A turn


@compiled
def begin_turn(game: Game) -> None:
    game.seat = game.mover = game.turn % game.players
    game.turn += 1
    for box in range(BOXES):
        if game.turns_off[box]:
            game.turns_off[box] -= 1
        else:
            game.on_board[box] = 1
    if is_away(game, game.seat):
        emit(game, Event.SKIP, (game.seat,))
        end_turn(game)
    else:
        game.phase = Phase.ROLL


@compiled
def roll(game: Game, face: int) -> None:
    game.rolls[game.seat] += 1
    game.face = face
    emit(game, Event.ROLL, (game.seat, game.face))
    game.phase = Phase.DOOR if face < DOORS else Phase.PUSH


@compiled
def toggle_door(game: Game, box: int, door: int) -> None:
    game.box, game.door = box, door
    game.open_doors[box] ^= 1 << door
    game.seen_doors[box] |= game.open_doors[box]
    emit(game, Event.DOOR, (game.seat, box, game.open_doors[box] >> door & 1, door if game.free_doors else NOBODY))
    if game.open_doors[box] == ALL_DOORS:
        go_round(game)
    else:
        game.phase = Phase.GUESS


@compiled
def push(game: Game, target: int, fields: int) -> None:
    game.progress[target] = max(game.progress[target] + (fields if game.face == PLUS else -fields), 0)
    emit(game, Event.PUSH, (game.seat, target, game.progress[target]))
    game.phase = Phase.GUESS
    check_finish(game, target)


@compiled
def say(game: Game, word: int) -> None:
    guesser, box = game.seat, game.box
    is_right = word == game.word[box]
    emit(game, Event.GUESS, (guesser, box, word, 1 if is_right else 0))
    if is_right:
        score(game, guesser, box)
        if game.phase != Phase.OVER:
            if is_joker(game, box):
                game.drawer[box] = guesser
            ask_for_fill(game, box)
        return
    refute(game, box, word)
    if game.wrong_guess_penalty:
        game.progress[guesser] = max(game.progress[guesser] - game.wrong_guess_penalty, 0)
        emit(game, Event.MOVE, (guesser, game.progress[guesser]))
    end_guess(game)


@compiled
def end_guess(game: Game) -> None:
    if game.round_step == NOBODY:
        end_turn(game)
    else:
        go_round(game)


@compiled
def go_round(game: Game) -> None:
    """Hand the guessing round on: from its opener, clockwise, and back to the opener."""
    while game.round_step < game.players:
        game.round_step += 1
        seat = (game.mover + game.round_step) % game.players
        if seat != game.drawer[game.box] and not is_away(game, seat):
            game.phase, game.seat = Phase.ROUND, seat
            return
    emit(game, Event.DISCARD, (game.box,))
    ask_for_fill(game, game.box)


@compiled
def end_turn(game: Game) -> None:
    game.phase, game.face, game.box = Phase.TURN, NOBODY, NOBODY
    if game.turn == game.max_turns:
        end_game(game)


# Scoring and winning


@compiled
def score(game: Game, guesser: int, box: int) -> None:
    """Move both pawns for a right guess. The guesser goes first, and so wins a tie."""
    closed = DOORS - count_doors(game.open_doors[box])
    advance(game, guesser, closed if closed else ROUND_POINTS)
    if closed and game.phase != Phase.OVER:
        advance(game, game.drawer[box], DRAWER_POINTS)


@compiled
def advance(game: Game, seat: int, steps: int) -> None:
    for _ in range(steps):
        game.progress[seat] = step_forward(game, seat, game.progress[seat])
    emit(game, Event.MOVE, (seat, game.progress[seat]))
    check_finish(game, seat)


@compiled
def check_finish(game: Game, seat: int) -> None:
    if game.progress[seat] >= lap(game):
        game.winner = seat
        end_game(game)


@compiled
def end_game(game: Game) -> None:
    game.phase = Phase.OVER
    emit(game, Event.END, (game.winner,))


@compiled
def play(game: Game, action: int) -> None:
    """Apply a legal action of the seat that is to act."""
    if game.phase == Phase.DOOR:
        box, door = door_move(game, action)
        toggle_door(game, box, door)
    elif action >= Action.WORD:
        say(game, action - Action.WORD)
    elif action == Action.PASS:
        emit(game, Event.PASS, (game.seat,))
        end_guess(game)
    elif action >= Action.GUESS:
        game.phase, game.box = Phase.WORD, box_at(game, game.seat, action - Action.GUESS)
    elif action >= Action.PUSH_BY_SHORTCUT:
        push(game, seat_at(game, game.seat, action - Action.PUSH_BY_SHORTCUT + 1), shortcut_length(game))
    elif action >= Action.PUSH:
        push(game, seat_at(game, game.seat, action - Action.PUSH + 1), 1)
    elif action >= Action.ROAD_DOOR:
        turn_box(game, action - Action.ROAD_DOOR)
    elif action == Action.NEW_CARD:
        game.phase = Phase.CARD
    elif action >= Action.STOCK:
        take_stock(game, action - Action.STOCK)
    else:
        drop(game, action - Action.DROP)
