"""The compiled loops of the table: play an action, go on to the next real choice, and show it."""

import numpy as np

from pixo_ai.core.chance import Purpose, random_number
from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import RecordGrid, Records, Struct, array
from pixo_ai.tasks.board.game.actions import CHOICES, chooses_door, is_legal, legal_choices
from pixo_ai.tasks.board.game.chance import take_chance
from pixo_ai.tasks.board.game.engine import play
from pixo_ai.tasks.board.game.rules import NOBODY, SEATS
from pixo_ai.tasks.board.game.state import EVENT_SIZE, MAX_EVENTS, Game, Phase
from pixo_ai.tasks.board.table.beliefs import Beliefs, best_word, word_count
from pixo_ai.tasks.board.table.context import GameContext
from pixo_ai.tasks.board.table.layout import OBSERVATION, Observation, WordIds
from pixo_ai.tasks.board.table.observe import fill_mask, observe, observe_words, visible_doors
from pixo_ai.tasks.board.table.prefetching import (
    prefetch_action,
    prefetch_game,
    prefetch_observation,
    prefetch_position,
    prefetch_third,
)
from pixo_ai.tasks.board.table.tally import TALLY, Tally, count


class Status(Struct):
    """What the table hands back for a game, beside the observation and the mask."""

    seat: int  # to which it is shown
    stream: int  # a random number for that seat's decision
    rewards: np.ndarray = array(np.float32, SEATS)
    new_game: bool  # whether that seat has yet to decide anything
    terminated: bool
    truncated: bool


STATUS = Status.dtype
BLANK, NO_TALLY = np.zeros(1, OBSERVATION), np.zeros(1, TALLY)
NO_ACTION = -1
LEAD = 2


@inlined
def forced_action(game: Game, context: GameContext, beliefs: Beliefs) -> int:
    """The action of a seat that has no choice: its only legal one, or the word that its eyes say for it."""
    seat, box = game.seat, game.box
    if game.phase == Phase.WORD:
        if context.names_words[seat]:
            return NO_ACTION
        drawing = beliefs.drawings[context.eyes[seat], game.drawing[box]]
        return CHOICES + best_word(game, drawing, word_count(beliefs), box, visible_doors(game, context, seat, box), 0)
    legal, action = legal_choices(game), 0
    if legal & legal - 1 or chooses_door(game):
        return NO_ACTION
    while legal >> action > 1:
        action += 1
    return action


@inlined
def play_on(
    game: Game, context: GameContext, tallies: Records[Tally], beliefs: Beliefs, log: np.ndarray, action: int
) -> bool:
    """Play `action`, and all that follows without a choice. Returns False if it stopped because the log is full."""
    while game.phase != Phase.OVER:
        game.event_count = 0
        if game.phase > Phase.WORD:
            take_chance(game, beliefs.first_drawing)
        else:
            if action == NO_ACTION:
                action = forced_action(game, context, beliefs)
                if action == NO_ACTION:
                    break
            count(game, context, beliefs, tallies, action)
            play(game, action)
            action = NO_ACTION
        if len(log):
            for event in range(game.event_count):
                for value in range(EVENT_SIZE):
                    log[context.logged, value] = game.events[event, value]
                context.logged += 1
            if context.logged + MAX_EVENTS > len(log):
                return False
    return True


@compiled
def start_games(
    games: Records[Game],
    contexts: Records[GameContext],
    tallies: RecordGrid[Tally],
    fresh: Records[Game],
    modes: np.ndarray,
    rows: np.ndarray,
    seeds: np.ndarray,
    senses: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        games[row] = fresh[0]
        games[row].seed, context = seeds[index], contexts[row]
        context.logged = 0
        for seat in range(SEATS):
            tallies[row, seat] = NO_TALLY[0]
        for seat in range(senses.shape[1]):
            kind = context.senses[seat] = senses[index, seat]
            context.eyes[seat], context.remembers[seat] = modes[kind, 0], modes[kind, 1]
            context.names_words[seat] = modes[kind, 2]


@compiled
def check_actions(games: Records[Game], words: int, rows: np.ndarray, actions: np.ndarray, legal: np.ndarray) -> None:
    for index, row in enumerate(rows):
        prefetch_position(games[rows[min(index + 4 * LEAD, len(rows) - 1)]])
        legal[index] = is_legal(games[row], actions[index], words)


@compiled
def report(game: Game, tally: Tally, seat: int, status: Status) -> None:
    status.stream = random_number(game.seed, Purpose.AGENT, seat, int(tally.decisions))
    status.new_game = tally.decisions == 0
    if game.phase == Phase.OVER:
        status.terminated, status.truncated = game.winner != NOBODY, game.winner == NOBODY
        for other in range(game.players if status.terminated else 0):
            status.rewards[other] = 1 if other == game.winner else -1 / (game.players - 1)


@compiled
def step_games(
    games: Records[Game],
    contexts: Records[GameContext],
    tallies: RecordGrid[Tally],
    beliefs: Beliefs,
    logs: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
    seats: np.ndarray,
    statuses: Records[Status],
    observations: Records[Observation],
    masks: np.ndarray,
) -> bool:
    """Play legal `actions`, if any, and show each game to `seats`, or else to the seat that is to act.

    Each game passes four stages, `LEAD` games apart, so that what one asks of memory is there for the next.
    Returns False if a game had to stop because its log is full.
    """
    is_finished = True
    for index in range(len(rows) + LEAD):
        if index + 2 * LEAD < len(rows):
            row = rows[index + 2 * LEAD]
            prefetch_game(games[row], contexts[row], beliefs)
        if index + LEAD < len(actions):
            row = rows[index + LEAD]
            prefetch_action(games[row], contexts[row], tallies[row], beliefs, actions[index + LEAD])
        if index < len(rows):
            row = rows[index]
            game, context, action = games[row], contexts[row], actions[index] if len(actions) else NO_ACTION
            tallies[row, game.seat].decisions += action != NO_ACTION
            log = logs[row] if row < len(logs) else logs[0, :0]
            prefetch_third(observations[index], 0)
            is_finished &= play_on(game, context, tallies[row], beliefs, log, action)
            seat = statuses[index].seat = seats[index] if len(seats) else game.seat
            prefetch_observation(game, context, tallies[row], beliefs, seat)
        if index >= LEAD:
            shown = index - LEAD
            following = observations[min(shown + 1, len(rows) - 1)]
            row, seat = rows[shown], statuses[shown].seat
            report(games[row], tallies[row, seat], seat, statuses[shown])
            observations[shown] = BLANK[0]
            prefetch_third(following, 1)
            observe(games[row], contexts[row], beliefs, seat, observations[shown])
            prefetch_third(following, 2)
            fill_mask(games[row], seat, masks[shown])
    return is_finished


@compiled
def show_words(
    games: Records[Game],
    contexts: Records[GameContext],
    beliefs: Beliefs,
    rows: np.ndarray,
    statuses: Records[Status],
    ids: Records[WordIds],
    refuted: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        seat = statuses[index].seat
        if contexts[row].names_words[seat]:
            observe_words(games[row], contexts[row], beliefs, seat, ids[index], refuted[index])
