"""An agent that searches: it tries a learned policy's likely moves in imagined games, and lets its critic judge them.

pixo compare agents=[policy_search:PolicySearch] field=champion games=200

It is no privileged agent. The critic is told the hidden words, but only those of games that the seat has made up from
its own observation. To imagine games it reaches below the public names, so keep it in step with the package.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from pixo_ai import Agent, Briefing, Decisions, load_agent
from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError, check_integer, check_number
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.eyes.deck import Deck
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.agents.learned.starting import with_free_doors
from pixo_ai.tasks.board.agents.scripted.position import POSITION, read
from pixo_ai.tasks.board.agents.scripted.worlds import imagine, pool_of
from pixo_ai.tasks.board.game.rules import BOXES, MAX_WORDS, SEATS
from pixo_ai.tasks.board.game.state import Phase, new_games
from pixo_ai.tasks.board.table.beliefs import drawing_beliefs
from pixo_ai.tasks.board.table.layout import SIZE, WRONG_SCALE, Layout, as_records, named
from pixo_ai.tasks.board.table.privileged import privileged_features
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Step, Table

CANDIDATES = 3
LEAST_CHANCE = 0.002  # a move that the policy finds less likely is not tried
GAMES_TOGETHER = 512
NEIGHBOURS = 600  # the drawings that count as being as sure as a given one
LEAST_NEIGHBOURS = 20
LEVELS = 200  # of confidence
NEAREST_OWN = 4
DECIDING = 10  # how much more the views that the next guesses will meet count, among those of an own drawing


class StandIns:
    """Drawings of `play_train` that stand in for those in the boxes, one for each of some imagined games.

    They are not drawn at random, but at even steps through all that fit, in the order of what matters next. So in a
    few games a guess comes out right as often as the eyes expect, and a door tells as much as it usually does.
    """

    def __init__(self, deck: Deck, worlds: int) -> None:
        beliefs = drawing_beliefs(deck)
        self.worlds = worlds
        # By view, and then by drawing.
        self.confidence = np.ascontiguousarray(beliefs["views"]["probabilities"][..., 0].T)
        self.probability = np.ascontiguousarray(beliefs["own_probability"].T)
        rank = np.ascontiguousarray(beliefs["own_rank"].T)
        self.reciprocal_rank = ((rank >= 0) / (1 + np.maximum(rank, 0))).astype(np.float32)
        self.is_named = rank == 0
        self.by_confidence = np.argsort(self.confidence, 1, kind="stable")
        self.known: dict[tuple[int, int, int], np.ndarray] = {}

    def for_another(self, view: int, next_view: int, confidence: float) -> np.ndarray:
        """For a box whose `view` the eyes are this sure of. They are calibrated, so they name it as often."""
        key = view, next_view, round(confidence * LEVELS) if view else 0
        if key not in self.known:
            self.known[key] = self._spread(view, next_view, key[2] / LEVELS)
        return self.known[key]

    def _spread(self, view: int, next_view: int, confidence: float) -> np.ndarray:
        alike = self.by_confidence[view]
        if view:
            # Near either end, a wide window would reach to one side only.
            middle = int(np.searchsorted(self.confidence[view, alike], confidence))
            reach = max(min(NEIGHBOURS // 2, middle, len(alike) - middle), LEAST_NEIGHBOURS)
            alike = alike[max(middle - reach, 0) : middle + reach]
        order = (self.confidence[next_view, alike], self.is_named[next_view, alike], self.is_named[view, alike])
        alike = alike[np.lexsort(order)]
        is_named = self.is_named[view, alike]
        weights = np.ones(len(alike))
        if 0 < (share := is_named.mean()) < 1:
            weights = np.where(is_named, confidence / share, (1 - confidence) / (1 - share))
        steps = (np.arange(self.worlds) + 0.5) / self.worlds * weights.sum()
        return alike[np.searchsorted(weights.cumsum(), steps)]

    def for_own(self, view: int, next_view: int, reciprocal_rank: np.ndarray, probability: np.ndarray) -> np.ndarray:
        """For a drawing of the seat's own, on which it knows how the eyes fare in every view."""
        distance = np.zeros(self.confidence.shape[1], np.float32)
        for other in range(1, VIEWS):
            if other & view == view:
                gaps = (
                    self.reciprocal_rank[other] - reciprocal_rank[other],
                    self.probability[other] - probability[other],
                )
                distance += (DECIDING if other in (view, next_view) else 1) * (gaps[0] ** 2 + gaps[1] ** 2)
        count = min(NEAREST_OWN, len(distance))
        return np.resize(np.sort(np.argpartition(distance, count - 1)[:count]), self.worlds)


@lru_cache(4)
def stand_ins_of(deck: Deck, worlds: int) -> StandIns:
    return StandIns(deck, worlds)


class PolicySearch(Agent):
    """It searches when it moves a door, pushes or guesses in its turn, and else plays as its policy.

    Args:
        policy: One with `network=shared` and no memory, trained with `reward=win`. It takes the rolled door.
        worlds: The games that it imagines for each decision.
        turns: Those that the policy then plays to their end, in every seat. With 0, the critic judges at once.
        prior: The value that a move gains for each unit of the policy's log-probability. A win is worth 1.
    """

    reads_beliefs = True
    keeps_games_apart = True

    def __init__(self, policy: Any = "champion", worlds: int = 128, turns: int = 1, prior: float = 0.002) -> None:
        self.worlds = check_integer("worlds", worlds, 1, 4096)
        self.turns = check_integer("turns", turns, 0, 1000)
        self.prior = check_number("prior", prior, 0)
        agent = load_agent(policy).agent
        if not isinstance(agent, BoardPolicy) or not agent.compiles or agent.encoder:
            raise PixoError(
                "policy_search needs a policy with network=shared, and no memory or sight, which "
                f"{name_of(policy)} is not. Try champion."
            )
        agent = with_free_doors(agent, False)
        self.policy = agent.frozen()
        self.in_imagination = agent.frozen()
        self.needs = agent.needs
        self.fixed_needs = agent.fixed_needs
        self.learned = agent.learned

    def prepare(self, briefing: Briefing) -> None:
        deck = briefing.train_deck
        senses = Senses(memory=briefing.senses.memory)
        if len(deck.words) > MAX_WORDS:
            raise PixoError(
                f"play_train has over {MAX_WORDS} words, too many to imagine. Choose some with words=[...]."
            )
        self.policy.prepare(briefing)
        self.in_imagination.prepare(replace(briefing, senses=replace(senses, others_eyes="known")))
        self.setup = Setup(briefing.rules, [senses], deck=deck)
        self.new_game = new_games(briefing.rules)
        self.pool, self.stand_ins = pool_of(deck), stand_ins_of(deck, self.worlds)

    def act(self, decisions: Decisions) -> np.ndarray:
        log_probabilities = self.policy.think(decisions)[1]
        candidates = np.argsort(-log_probabilities, 1, kind="stable")[:, :CANDIDATES]
        scores = np.take_along_axis(log_probabilities, candidates, 1)
        is_tried = scores > np.log(LEAST_CHANCE)
        is_in_turn = decisions["phase"][:, Phase.DOOR : Phase.GUESS + 1].any(1)
        searched = np.flatnonzero(is_in_turn & is_tried[:, 1])
        actions = candidates[:, 0].copy()
        size = max(GAMES_TOGETHER // self.worlds, 1)
        for start in range(0, len(searched), size):
            rows = searched[start : start + size]
            values = self.values_of(
                decisions.observation[rows], decisions.streams[rows], candidates[rows], is_tried[rows]
            )
            actions[rows] = candidates[rows, (values + self.prior * scores[rows]).argmax(1)]
        return decisions.with_best_words(actions)

    def values_of(
        self, observations: np.ndarray, streams: np.ndarray, actions: np.ndarray, is_tried: np.ndarray
    ) -> np.ndarray:
        """The mean value of each action that is tried. All of a decision's meet the same drawings and dice."""
        table = Table(self.setup, len(observations) * self.worlds)
        for games, observation, stream in zip(table.games.reshape(-1, self.worlds), observations, streams, strict=True):
            self.imagine(games, observation, stream)
        table.contexts["remembers"] = self.setup.senses[0].memory == "full"
        decision, place = np.nonzero(is_tried)
        rows = (decision[:, None] * self.worlds + np.arange(self.worlds)).ravel()
        accuracy = np.zeros((len(observations), SEATS), np.float32)
        if self.policy.interface.knows_eyes:
            accuracy = named(observations, "eyes_accuracy")
        copies, step = table.what_if(actions[decision, place].repeat(self.worlds), rows)
        outcomes = self.outcomes(copies, step, accuracy[rows // self.worlds])
        values = np.full(actions.shape, -np.inf)
        values[decision, place] = outcomes.reshape(-1, self.worlds).mean(1)
        return values

    def imagine(self, games: np.ndarray, observation: np.ndarray, stream: int) -> None:
        """Fill in games that fit an observation, and differ in their drawings and dice."""
        seen = as_records(observation[None])[0]
        at = np.zeros(1, POSITION)[0]
        first = self.new_game.copy()
        read(seen, at)
        colour = first["colour"][0, imagine(first[0], seen, at, self.setup.beliefs, self.pool, stream)]
        games.view(np.uint8).reshape(len(games), -1)[:] = first.view(np.uint8)
        games["seed"] = random_numbers(stream + np.arange(len(games)), Purpose.STAND_IN)
        rng = np.random.default_rng(stream)
        door = 1 << at["face"] if at["phase"] == Phase.DOOR else 0
        for offset in range(BOXES):
            box = (colour + offset) % BOXES
            view = int(at["seen"][offset])
            if at["drawer"][offset] == 0:
                drawings = self.stand_ins.for_own(
                    view, view | door, seen["own_rank"][offset], seen["own_probability"][offset]
                )
            else:
                drawings = self.stand_ins.for_another(view, view | door, float(seen["belief"][offset, 0]))
            games["drawing"][:, box] = drawings = rng.permutation(drawings)
            games["word"][:, box] = self.pool.word[drawings]
            # Only their number is kept: a stand-in has words of its own.
            wrong = round(WRONG_SCALE * seen["wrong"][offset] / (1 - seen["wrong"][offset]))
            games["wrong_guesses"][:, box] = min(wrong, len(self.setup.words) // 2)

    def outcomes(self, table: Table, step: Step, accuracy: np.ndarray) -> np.ndarray:
        """Play on from a step that is shown to the searching seat. `accuracy` is of the eyes, clockwise from it."""
        # An imagined game starts in the turn whose number is one more than the seat's.
        seats = step.seat
        last_turn = step.seat + self.turns
        players = self.setup.rules.players
        if self.turns:
            playing = table.observe()
            while (goes_on := ~playing.over & (table.games["turn"] <= last_turn)[playing.rows]).any():
                playing = playing.take(goes_on)
                clockwise = (np.arange(SEATS) + (playing.seat - seats[playing.rows])[:, None]) % players
                theirs = accuracy[playing.rows[:, None], clockwise] * (np.arange(SEATS) < players)
                actions = self.in_imagination.predict(self.features_of(playing, theirs), playing.mask)[0].argmax(1)
                playing = table.step(actions, playing.rows)
            step = table.observe(seats)
        privileged = privileged_features(table, step.rows, seats)
        values = self.in_imagination.predict(self.features_of(step, accuracy), None, privileged)[1]
        return np.where(step.status["terminated"], step.status["rewards"][step.rows, seats], values)

    def features_of(self, step: Step, accuracy: np.ndarray) -> np.ndarray:
        """All imagined seats see with the searcher's eyes, but the policy is told which they really have."""
        observations = np.zeros((len(step.rows), Layout(knows_eyes=True).size), np.float32)
        observations[:, :SIZE], named(observations, "eyes_accuracy")[:] = step.observation, accuracy
        return self.in_imagination.features_of(observations)
