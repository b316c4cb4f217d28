"""`policy_search`: try a learned policy's likely moves in imagined games, and let its critic judge them.

It is no privileged agent. The critic is told the hidden words, but only those of games that the seat has made up from
its own observation.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError, check_integer, check_number
from pixo_ai.core.models import shipped_parts
from pixo_ai.core.parts import name_of, resolve_part
from pixo_ai.harness.agents import Agent
from pixo_ai.learning.roster import policy_file
from pixo_ai.tasks.board.agents.learned.stand_ins import stand_ins_of
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions
from pixo_ai.tasks.board.agents.scripted.position import POSITION, read
from pixo_ai.tasks.board.agents.scripted.worlds import imagine, pool_of
from pixo_ai.tasks.board.game.rules import BOXES, MAX_WORDS, SEATS
from pixo_ai.tasks.board.game.state import Phase, new_games
from pixo_ai.tasks.board.table.layout import SIZE, WRONG_SCALE, Layout, as_records, named
from pixo_ai.tasks.board.table.privileged import privileged_features
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Step, Table

CANDIDATES = 3
LEAST_CHANCE = 0.002  # a move that the policy finds less likely is not tried
GAMES_TOGETHER = 512


class PolicySearch(Agent):
    """It searches when it moves a door, pushes or guesses in its turn, and else plays as its policy.

    Args:
        policy: One with `network=shared` and no memory, trained by `algorithm=lookahead` with `reward=win`.
        worlds: The games that it imagines for each decision.
        turns: Those that the policy then plays to their end, in every seat. With 0, the critic judges at once.
        prior: The value that a move gains for each unit of the policy's log-probability. A win is worth 1.
    """

    reads_beliefs = True

    def __init__(self, policy: Any = "champion", worlds: int = 128, turns: int = 1, prior: float = 0.002) -> None:
        from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy  # it needs torch
        from pixo_ai.tasks.board.agents.learned.starting import with_free_doors

        self.worlds = check_integer("worlds", worlds, 1, 4096)
        self.turns = check_integer("turns", turns, 0, 1000)
        self.prior = check_number("prior", prior, 0)
        agent = resolve_part("policy", policy, shipped_parts("policy"), stored=True).build()
        if isinstance(agent, Path):
            agent = BoardPolicy.load(policy_file(agent))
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
