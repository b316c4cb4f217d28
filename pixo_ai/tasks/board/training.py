"""A policy's training at the board: its seat, its tables and its opponents."""

import math
from dataclasses import asdict, replace
from itertools import cycle, islice
from typing import Any

import torch

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, name_of
from pixo_ai.core.snapshots import Snapshot
from pixo_ai.eyes.loading import source_hashes
from pixo_ai.harness.players import Player, parse_agent
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.learning.collector import Collector
from pixo_ai.learning.config import PAST, SELF
from pixo_ai.learning.first_policy import started_policy
from pixo_ai.learning.games import Games
from pixo_ai.learning.learner import Learner
from pixo_ai.learning.method import Reasons
from pixo_ai.learning.training import Training
from pixo_ai.tasks.board.agents.learned.network import SharedLayers
from pixo_ai.tasks.board.agents.learned.policy import BoardInterface, BoardPolicy
from pixo_ai.tasks.board.agents.learned.starting import random_decisions, senses_for, widened, with_free_doors
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions, briefing_for
from pixo_ai.tasks.board.envs.episodes import BoardEpisodes, lineups_of
from pixo_ai.tasks.board.envs.rewards import PROGRESS, REWARDS
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOORS
from pixo_ai.tasks.board.game.rules import DIE, FREE
from pixo_ai.tasks.board.practice import MEMORY, BoardGames, BoardPractice
from pixo_ai.tasks.board.table.setup import Setup, distinct
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.tournament.matches import Conditions, play_deals

SCORED_DEALS = 200
USUAL_FIELD = "greedy"


class BoardTraining(Training):
    rewards = REWARDS
    score_name = "win_rate"
    practice_class = BoardPractice
    picks_words = True  # whether its policy may, in a seat that has guess=words
    task: Board
    policy: BoardPolicy
    practice: BoardPractice

    @classmethod
    def read_keys(cls, algorithm: Part, task: Any) -> set[str]:
        return super().read_keys(algorithm, task) | {"ppo.copies"}

    def unread_keys(self) -> Reasons:
        if not self.config.opponents:
            raise PixoError("opponents cannot be empty. Try opponents=[greedy], or opponents=[self].")
        unread = super().unread_keys()
        if not self.practice.start:
            unread["ppo.widen"] = "there is no ppo.start to widen"
        return unread

    def sample(self) -> tuple[Briefing, Decisions]:
        conditions = self.task.conditions
        senses = senses_for(self.asked_parts, conditions.seats[0], self.picks_words)
        if self.start and not self.practice.widen:
            senses = replace(senses, **getattr(self.start.agent, "needs", {}))
        rules = replace(conditions.rules, door_choice=FREE if self.has_free_doors() else DIE)
        setup = Setup(rules, [senses], conditions.source, conditions.split)
        return briefing_for(setup, senses), random_decisions(setup)

    def interface(self, briefing: Briefing, sample: Decisions, inputs: int) -> BoardInterface:
        senses = briefing.senses
        return BoardInterface(
            columns=sample.observation.shape[1],
            inputs=inputs,
            actions=sample.mask.shape[1],
            observe=None if sample.sheets is None else senses.observe,
            words=briefing.words if senses.guess == "words" else None,
            knows_eyes=senses.others_eyes == "known",
            drafts=senses.drafts,
        )

    def network_arguments(self) -> dict[str, Any]:
        is_shared = self.asked_parts["network"].reference == "shared"
        return super().network_arguments() | ({"recurrent": False} if is_shared else {})

    def word_actions(self) -> range:
        names_words = self.briefing.senses.guess == "words"
        return range(CHOICES, CHOICES + len(self.briefing.words) * names_words)

    def first_policy(self, briefing: Briefing, sample: Decisions) -> BoardPolicy:
        if not self.start:
            return self.new_policy(briefing, sample)
        kept = dict(self.asked_parts)
        had = getattr(self.start.agent, "parts", kept)["features"].reference
        if self.practice.widen and (had, kept["features"].reference) == ("tactical", "informed"):
            del kept["features"]
        torch.manual_seed(self.config.seed)
        policy = with_free_doors(started_policy(self.start, kept), self.has_free_doors())
        return widened(policy, self.new_policy(briefing, sample), self.start.name) if self.practice.widen else policy

    def needs(self) -> dict[str, Any]:
        # A network that picks no words says its eyes' best, which is what an assisted seat does in one step less.
        return {"guess": "assisted", "observe": "beliefs"} | self.policy.needs

    def new_learner(self) -> Learner:
        self.setup = self.task.conditions.setup_for(self.player)
        self.laid = [(self.task.conditions, self.setup)]  # the tables whose eyes it learns with
        if self.practice.table_eyes:
            self.laid += [(table, self.setup_at(table)) for table in distinct(self.tables())]
        return super().new_learner()

    def new_collector(self, algorithm: Any) -> Collector:
        if self.policy.keeps_trace or self.policy.encoder:
            raise PixoError("a policy with ppo.recurrent or ppo.sight learns by algorithm=lookahead only.")
        if isinstance(network := self.policy.network, SharedLayers):
            network.is_shaped = True
            with torch.no_grad():  # they get no gradient here, and would mislead a search
                network.critic_layer.weight[:, 2 * network.width :] = 0
        return super().new_collector(algorithm)

    def tables(self) -> list[Conditions]:
        usual = self.task.conditions
        counts = self.practice.player_counts or (usual.rules.players,)
        eyes = self.practice.table_eyes or ((),)
        settings = self.practice.table_settings or ({},)
        in_turn = zip(cycle(counts), cycle(eyes), cycle(settings))
        tables = []
        for players, kinds, changes in islice(in_turn, math.lcm(len(counts), len(eyes), len(settings))):
            seats = tuple(islice(cycle(usual.seats), players))
            if kinds:
                seats = tuple(replace(seat, eyes=kind) for seat, kind in zip(seats, cycle(kinds)))
            if MEMORY in changes:
                seats = tuple(replace(seat, memory=changes[MEMORY]) for seat in seats)
            rules = {key: value for key, value in changes.items() if key != MEMORY}
            tables.append(replace(usual, rules=replace(usual.rules, players=players, **rules), seats=seats))
        return tables

    def has_free_doors(self) -> bool:
        """Whether any of its tables has. The policy then has their actions at them all."""
        return any(table.rules.free_doors for table in self.tables())

    def setup_at(self, table: Conditions) -> Setup:
        return table.setup_for(self.player, *self.opponents.values(), copies=self.practice.copies)

    def games(self, table: Conditions, opponent: Any, count: int, seed: list[int]) -> Games:
        fixed = opponent if isinstance(opponent, Player) else None
        seats = tuple(map(self.player.senses, table.seats))
        lineups = lineups_of(fixed, None, len(seats))
        is_shaped = self.config.reward == PROGRESS
        idle_actions = FREE_DOORS if self.policy.chooses_doors and not table.rules.free_doors else 0
        table = replace(table, seats=seats)
        episodes = BoardEpisodes(count, table, lineups, is_shaped, 0, self.practice.copies, idle_actions)
        return BoardGames(episodes, seats, self.policy, seed, SELF if fixed else opponent, self.practice.whole_moves)

    def learned(self) -> dict[str, Any]:
        decks = [setup.deck_of(self.player.senses(seat)) for table, setup in self.laid for seat in table.seats]
        forgets = all(seat.memory == "none" for table in self.tables() for seat in table.seats)
        return super().learned() | {
            "eyes": sorted({deck.about["eyes"] for deck in decks}),
            "data": decks[0].about["data"],
            "memory": "none" if forgets else "full",
        }

    def input_hashes(self) -> dict[str, str]:
        hashes = super().input_hashes()
        for _, setup in self.laid:
            for eyes, deck in zip(setup.eyes, setup.decks, strict=True):
                hashes |= source_hashes(eyes)
                if eyes not in self.setup.eyes:
                    hashes[f"training deck ({name_of(eyes)})"] = deck.hash
        return hashes

    def task_settings(self) -> dict[str, Any]:
        return asdict(self.task.conditions.rules) | {
            "seats": [seat.described() for seat in self.task.conditions.seats],
            "decks": [deck.hash for deck in self.setup.decks],
            "ppo.table_eyes": [list(map(name_of, eyes)) for eyes in self.practice.table_eyes or ()],
            "ppo.table_settings": list(self.practice.table_settings or ()),
        }

    def where(self) -> str:
        return self.against()

    def on_results(self) -> list[str]:
        return []

    def summary(self) -> dict[str, Any]:
        start, imitate = (model and name_of(model) for model in (self.practice.start, self.practice.imitate))
        summary = {"start": start, "imitate": imitate, "imitate_share": self.practice.imitate_share}
        return summary | super().summary() | {"opponents": list(map(name_of, self.config.opponents))}

    def reported_on(self, task: Any) -> Board:
        """Unless a field is given, it is the fixed opponents."""
        fixed = [opponent for opponent in self.config.opponents if opponent not in (SELF, PAST)]
        return task.against(task.matches.field or fixed or parse_agent(USUAL_FIELD))

    def score(self, task: Board) -> float:
        rival = next(iter(self.opponents.values()), None) or self.roster.load(USUAL_FIELD)
        # The opponent may be in the middle of its games, and must not come to know the drawings of play_val.
        rival = replace(rival, agent=Snapshot(rival.agent).copy())
        deals = min(SCORED_DEALS, self.config.steps // 5000 + 2)
        setup = task.conditions.setup_for(self.player, rival)
        return float(
            play_deals(self.player, rival, task.conditions, setup, deal_seeds(self.config.seed, deals)).won.mean()
        )
