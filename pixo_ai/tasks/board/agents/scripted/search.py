"""`search`: try the tactician's best few moves in imagined games, and play the one that ends up best."""

from typing import NamedTuple

import numpy as np

from pixo_ai.core.chance import Purpose, random_number
from pixo_ai.core.compiled import compiled
from pixo_ai.core.errors import PixoError
from pixo_ai.core.records import Records
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician
from pixo_ai.tasks.board.agents.scripted.fitting import DeckStatistics
from pixo_ai.tasks.board.agents.scripted.plain import best_legal
from pixo_ai.tasks.board.agents.scripted.position import POSITION, Position, read
from pixo_ai.tasks.board.agents.scripted.prospects import PROSPECTS, Prospects, weigh_race
from pixo_ai.tasks.board.agents.scripted.tactics import Weights, score_tactically
from pixo_ai.tasks.board.agents.scripted.worlds import Pool, imagine, pool_of
from pixo_ai.tasks.board.game.actions import FREE_DOOR
from pixo_ai.tasks.board.game.rules import MAX_WORDS, SEATS
from pixo_ai.tasks.board.game.state import EVENT_SIZE, Game, Phase, new_games
from pixo_ai.tasks.board.table.beliefs import Beliefs, stack_beliefs
from pixo_ai.tasks.board.table.context import GAME_CONTEXT, GameContext
from pixo_ai.tasks.board.table.free_doors import mark_free_doors
from pixo_ai.tasks.board.table.layout import OBSERVATION, SIZE, Observation
from pixo_ai.tasks.board.table.observe import fill_mask, observe, offset_of
from pixo_ai.tasks.board.table.stepping import play_on
from pixo_ai.tasks.board.table.tally import TALLY, Tally

CANDIDATES = 3
MARGIN = 0.6  # moves that the tactician scores this many steps below its best are not tried
PRIOR = 0.03  # the chance of winning that one step of the tactician's score stands for


class SearchBuffers(NamedTuple):
    """All that the compiled search reads and scribbles on."""

    games: Records[Game]  # a new game, an imagined one, and the copy that is played
    contexts: Records[GameContext]
    tallies: Records[Tally]
    log: np.ndarray
    vector: np.ndarray
    observations: Records[Observation]  # the same memory as `vector`
    mask: np.ndarray
    positions: Records[Position]
    prospects: Records[Prospects]
    scores: np.ndarray
    candidates: np.ndarray
    values: np.ndarray


@compiled
def roll_out(
    buffers: SearchBuffers,
    beliefs: Beliefs,
    statistics: DeckStatistics,
    weights: Records[Weights],
    me: int,
    action: int,
    turns: int,
) -> float:
    """Play an action in the imagined game, and then tacticians for some turns. Returns the chance to win."""
    buffers.games[2] = buffers.games[1]
    buffers.contexts[0].keys.fill(0)
    game, seen, at = buffers.games[2], buffers.observations[0], buffers.positions[0]
    last_turn = game.turn + turns
    while True:
        play_on(game, buffers.contexts[0], buffers.tallies, beliefs, buffers.log, action)
        if game.phase == Phase.OVER:
            return 1.0 if game.winner == me else 0.0
        buffers.vector.fill(0)
        observe(game, buffers.contexts[0], beliefs, game.seat, seen)
        read(seen, at)
        if game.turn > last_turn:
            weigh_race(at, buffers.prospects[0])
            return buffers.prospects[0].chance[offset_of(game, game.seat, me)]
        buffers.mask[FREE_DOOR:].fill(False)
        fill_mask(game, game.seat, buffers.mask)
        if game.phase == Phase.DOOR and len(buffers.mask) > FREE_DOOR:
            mark_free_doors(game, FREE_DOOR, buffers.mask)
        score_tactically(seen, at, statistics, weights[0], buffers.scores)
        action = best_legal(buffers.scores, buffers.mask, game.seed + game.turn)


@compiled
def shortlist(buffers: SearchBuffers, scores: np.ndarray, mask: np.ndarray, stream: int) -> int:
    for action in range(len(scores)):
        buffers.mask[action] = mask[action]
    for count in range(CANDIDATES):
        action = best_legal(scores, buffers.mask, stream)
        if not buffers.mask[action] or (count and scores[action] < scores[buffers.candidates[0]] - MARGIN):
            return count
        buffers.candidates[count], buffers.values[count], buffers.mask[action] = action, PRIOR * scores[action], False
    return CANDIDATES


@compiled
def act_by_search(
    observations: Records[Observation],
    masks: np.ndarray,
    streams: np.ndarray,
    positions: Records[Position],
    scores: np.ndarray,
    actions: np.ndarray,
    statistics: DeckStatistics,
    weights: Records[Weights],
    buffers: SearchBuffers,
    beliefs: Beliefs,
    pool: Pool,
    worlds: int,
    turns: int,
) -> None:
    at = positions[0]
    for index in range(len(actions)):
        seen = observations[index]
        read(seen, at)
        score_tactically(seen, at, statistics, weights[0], scores)
        count, best = shortlist(buffers, scores, masks[index], streams[index]), 0
        if count > 1 and Phase.DOOR <= at.phase <= Phase.GUESS:
            for world in range(worlds):
                # Every candidate meets the same drawings and dice, so that luck cancels between them.
                buffers.games[1] = buffers.games[0]
                seed = random_number(streams[index], Purpose.AGENT, 0, world)
                me = imagine(buffers.games[1], seen, at, beliefs, pool, seed)
                for place in range(count):
                    buffers.values[place] += (
                        roll_out(buffers, beliefs, statistics, weights, me, buffers.candidates[place], turns) / worlds
                    )
            best = np.argmax(buffers.values[:count])  # type: ignore[assignment]
        actions[index] = buffers.candidates[best] if count else 0


class Search(Tactician):
    def __init__(self, worlds: int = 64, turns: int = 3, chooses_door: bool = True) -> None:
        super().__init__(chooses_door=chooses_door)
        self.worlds = worlds
        self.turns = turns

    def prepare(self, briefing: Briefing) -> None:
        super().prepare(briefing)
        deck = briefing.train_deck
        if len(deck.words) > MAX_WORDS:
            raise PixoError(
                f"search imagines games on play_train, which has {len(deck.words)} words, and a game takes "
                f"{MAX_WORDS} at most. Choose some with words=[...]."
            )
        self.beliefs = stack_beliefs([deck], [deck])
        self.pool = pool_of(deck)
        self.games = new_games(briefing.rules, 3)
        self.contexts = np.zeros(1, GAME_CONTEXT)
        self.contexts["remembers"] = briefing.senses.memory == "full"

    def act(self, decisions: Decisions) -> np.ndarray:
        vector = np.zeros(SIZE, np.float32)
        buffers = SearchBuffers(
            self.games,
            self.contexts,
            np.zeros(SEATS, TALLY),
            np.zeros((0, EVENT_SIZE), np.int32),
            vector,
            vector.view(OBSERVATION),
            np.zeros(self.scored, np.bool_),
            np.zeros(1, POSITION),
            np.zeros(1, PROSPECTS),
            np.zeros(self.scored),
            np.zeros(CANDIDATES, np.int64),
            np.zeros(CANDIDATES),
        )
        return self.run(
            act_by_search, decisions, self.weights, buffers, self.beliefs, self.pool, self.worlds, self.turns
        )
