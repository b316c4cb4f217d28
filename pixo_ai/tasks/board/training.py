"""A policy's training at the board: its seat, its opponents, and with the lookahead its league."""

import copy
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, name_of
from pixo_ai.core.snapshots import Snapshot
from pixo_ai.eyes.loading import load_classifier, source_hashes
from pixo_ai.harness.players import Player, parse_agent
from pixo_ai.harness.rewards import WIN
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.learning.config import PAST, SELF, TrainingConfig
from pixo_ai.learning.experience import EnvCollector, Perceive
from pixo_ai.learning.first_policy import started_policy
from pixo_ai.learning.method import Reasons, keys_of_algorithm, unread_by_parts, without_unread
from pixo_ai.learning.training import Training
from pixo_ai.nn.devices import pick_precision
from pixo_ai.tasks.board.agents.learned.network import SharedNetwork
from pixo_ai.tasks.board.agents.learned.policy import BoardInterface, BoardPolicy
from pixo_ai.tasks.board.agents.learned.starting import random_decisions, senses_for, sight_of, widened
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions, briefing_for
from pixo_ai.tasks.board.envs.rewards import REWARDS
from pixo_ai.tasks.board.lookahead.algorithm import LookaheadPPO
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.lookahead.league import League, fixed_opponents
from pixo_ai.tasks.board.lookahead.learner import LeagueLearner
from pixo_ai.tasks.board.lookahead.method import fitted_to, method_of
from pixo_ai.tasks.board.table.setup import Setup
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.tournament.matches import Conditions, play_deals

SCORED_DEALS = 200
USUAL_FIELD = "greedy"


class BoardTraining(Training):
    rewards = REWARDS
    score_name = "win_rate"
    task: Board
    policy: BoardPolicy

    @property
    def ppo(self) -> LookaheadConfig:
        return self.config.ppo  # type: ignore[return-value]

    @property
    def uses_league(self) -> bool:
        return self.algorithm.target is LookaheadPPO

    @classmethod
    def read_keys(cls, algorithm: Part) -> set[str]:
        if algorithm.target is LookaheadPPO:
            return keys_of_algorithm(algorithm) - {"ppo.rollout"}
        return super().read_keys(algorithm)

    def settled(self, config: TrainingConfig) -> tuple[TrainingConfig, Reasons]:
        if not config.opponents:
            raise PixoError("opponents cannot be empty. Try opponents=[greedy], or opponents=[self].")
        ppo = LookaheadConfig(**vars(config.ppo))
        config = replace(config, ppo=ppo)
        if not self.uses_league:
            return super().settled(config)
        config, unread = without_unread(config, self.algorithm, self.read_keys(self.algorithm))
        if not ppo.start:
            unread["ppo.widen"] = "there is no ppo.start to widen"
        if not ppo.imitate:
            unread["ppo.imitate_share"] = "there is no ppo.imitate"
        return config, unread_by_parts(config, self.asked_parts["network"], keeps_width=not ppo.widen) | unread

    def sample(self) -> tuple[Briefing, Decisions]:
        conditions = self.task.conditions
        senses = senses_for(self.asked_parts, conditions.seats[0], picks_words=not self.uses_league)
        if self.start and not self.ppo.widen:
            senses = replace(senses, **getattr(self.start.agent, "needs", {}))
        setup = Setup(conditions.rules, [senses], conditions.source, conditions.split)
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
        return super().network_arguments() | ({"recurrent": self.ppo.recurrent} if is_shared else {})

    def first_policy(self, briefing: Briefing, sample: Decisions) -> BoardPolicy:
        ppo, network = self.ppo, self.asked_parts["network"]
        if self.start:
            policy = self._started_policy(self.start, briefing, sample)
        elif ppo.recurrent and network.reference != "shared":
            raise PixoError(f"ppo.recurrent is a setting of network=shared, and {network.name} cannot take it.")
        else:
            policy = self.new_policy(briefing, sample)
        if ppo.sight and not policy.encoder:
            policy.encoder = sight_of(ppo.sight)
        if policy.interface.words and self.uses_league:
            raise PixoError(f"ppo.start={name_of(ppo.start)} picks its own words, which the lookahead cannot train.")
        return policy

    def _started_policy(self, start: Player, briefing: Briefing, sample: Decisions) -> BoardPolicy:
        kept = dict(self.asked_parts)
        had = getattr(start.agent, "parts", kept)["features"].reference
        if self.ppo.widen and (had, kept["features"].reference) == ("tactical", "informed"):
            del kept["features"]
        policy = started_policy(start, kept)
        if self.ppo.recurrent and not policy.is_recurrent:
            raise PixoError(f"ppo.start={start.name} has no memory, so ppo.recurrent cannot start from it. Drop one.")
        return widened(policy, self.new_policy(briefing, sample), start.name) if self.ppo.widen else policy

    def needs(self) -> dict[str, Any]:
        # A network that picks no words says its eyes' best, which is what an assisted seat does in one step less.
        return {"guess": "assisted", "observe": "beliefs"} | self.policy.needs

    def new_learner(self) -> Any:
        self.opponents = fixed_opponents(self.config.opponents)
        self.teacher = self.roster.load(self.ppo.imitate) if self.ppo.imitate else None
        self.setup = self.task.conditions.setup_for(self.player)
        self.tables = [(self.task.conditions, self.setup)]  # at which it learns
        if self.uses_league:
            self._fit_lookahead()
        if isinstance(network := self.policy.network, SharedNetwork):
            network.is_shaped = bool(self.ppo.shaping or self.reward or not self.uses_league)
            if not self.ppo.privileged_critic:  # these weights would stay random, and mislead a search
                torch.nn.init.zeros_(network.secrets.weight)
        if self.uses_league:
            return self._league_learner()
        if SELF in self.config.opponents or PAST in self.config.opponents:
            raise PixoError(f"algorithm={self.algorithm.name} learns against fixed agents, not against self or past.")
        if self.policy.is_recurrent or self.policy.encoder:
            raise PixoError("a policy with a memory, or with ppo.sight, learns by algorithm=lookahead only.")
        return super().new_learner()

    def _fit_lookahead(self) -> None:
        rules = self.task.conditions.rules
        ppo, unread = fitted_to(self.ppo, self.config.reward, self.policy, rules, self.opponents.values())
        self.config = replace(self.config, ppo=ppo)
        self.unread |= unread
        if not (self.policy.compiles and self.device.type == "cpu" and self.config.precision == "auto"):
            self.precision = pick_precision(self.config.precision, self.device)

    def _league_learner(self) -> LeagueLearner:
        algorithm = self.algorithm.build(self.policy, self.ppo, self.precision)
        league = League(self.config.opponents, self.opponents, self.player)
        learner = LeagueLearner(self.config, self.task.conditions, algorithm, league, self.teacher, self.reward)
        if self.ppo.table_eyes:
            self.tables += learner.tables
        return learner

    def collectors(self, games: int) -> list[EnvCollector]:
        """One for each opponent, with an equal share of the games."""
        usual = self.task.conditions
        conditions = replace(usual, seats=tuple(map(self.player.senses, usual.seats)))
        share = -(-games // len(self.opponents))
        collectors = []
        for number, rival in self.opponents.items():
            own = replace(rival, agent=copy.deepcopy(rival.agent)) if len(self.opponents) > 1 else rival
            task = Board.at(conditions, opponents=own, reward=WIN if self.reward else self.config.reward)
            collectors.append(self.collector(task, share, number, _perception(self.player, usual)))
        return collectors

    def learned(self) -> dict[str, Any]:
        decks = [setup.deck_of(self.player.senses(seat)) for table, setup in self.tables for seat in table.seats]
        return super().learned() | {
            "eyes": sorted({deck.about["eyes"] for deck in decks}),
            "data": decks[0].about["data"],
            "memory": "none" if all(seat.memory == "none" for seat in self.task.conditions.seats) else "full",
        }

    def models(self) -> list[Player]:
        return [model for model in (self.teacher, self.start) if model]

    def input_hashes(self) -> dict[str, str]:
        hashes: dict[str, str] = {}
        for opponent in self.opponents.values():
            hashes |= opponent.hashes()
        hashes |= super().input_hashes()
        for _, setup in self.tables:
            for eyes, deck in zip(setup.eyes, setup.decks, strict=True):
                hashes |= source_hashes(eyes)
                if eyes not in self.setup.eyes:
                    hashes[f"training deck ({name_of(eyes)})"] = deck.hash
        if self.ppo.sight:
            hashes["sight"] = load_classifier(self.ppo.sight).hash
        return hashes

    def task_settings(self) -> dict[str, Any]:
        return asdict(self.task.conditions.rules) | {
            "opponents": list(map(name_of, self.config.opponents)),
            "seats": [seat.described() for seat in self.task.conditions.seats],
            "decks": [deck.hash for deck in self.setup.decks],
            "ppo.table_eyes": [list(map(name_of, eyes)) for eyes in self.ppo.table_eyes or ()],
        }

    def method(self) -> str:
        return method_of(self.ppo) if self.uses_league else super().method()

    def where(self) -> str:
        return f"against {', '.join(dict.fromkeys(map(name_of, self.config.opponents)))}"

    def remarks(self) -> list[str]:
        remarks = []
        if rounds := self.ppo.rounds:
            remarks.append(f"Its lookahead plays on for {rounds} {'round' if rounds == 1 else 'rounds'}.")
        if self.policy.is_recurrent:
            remarks.append("It has a memory.")
        if self.policy.encoder:
            remarks.append("It reads the sheets itself.")
        remarks += super().remarks()
        if self.teacher:
            imitated = max((row["step"] for row in self.curve if row.get("imitating")), default=0)
            share = imitated / self.steps_made if self.curve else self.ppo.imitate_share
            remarks.append(f"It began by imitating {self.teacher.name}, for {share:.0%} of those steps.")
        return remarks

    def summary(self) -> dict[str, Any]:
        start, imitate = (model and name_of(model) for model in (self.ppo.start, self.ppo.imitate))
        summary = {"start": start, "imitate": imitate, "imitate_share": self.ppo.imitate_share}
        return summary | super().summary() | {"opponents": list(map(name_of, self.config.opponents))}

    def reported_on(self, task: Any) -> Board:
        """Unless a field is given, it is the fixed opponents."""
        fixed = [opponent for opponent in self.config.opponents if opponent not in (SELF, PAST)]
        return task.against(task.matches.field or fixed or parse_agent(USUAL_FIELD))

    def score(self, task: Board) -> float:
        rival = next(iter(self.opponents.values()), None) or self.roster.load(USUAL_FIELD)
        # The opponent may be in the middle of its games, and must not come to know the drawings of play_val.
        rival = replace(rival, agent=Snapshot(rival.agent).copy())
        deals = min(SCORED_DEALS, self.ppo.games // 4 + 1, self.config.steps // 5000 + 2)
        setup = task.conditions.setup_for(self.player, rival)
        return float(
            play_deals(self.player, rival, task.conditions, setup, deal_seeds(self.config.seed, deals)).won.mean()
        )


def _perception(learner: Player, conditions: Conditions) -> Perceive:
    """Features may be fitted to a seat's eyes, so each kind of seat has its own."""
    setup = conditions.setup_for(learner)
    readers = []
    kind_of_seat = np.array([setup.senses.index(learner.senses(seat)) for seat in conditions.seats])
    for senses in setup.senses:
        readers.append(copy.deepcopy(learner.agent))
        readers[-1].prepare(briefing_for(setup, senses))

    def perceive(observation: Any, info: dict[str, np.ndarray]) -> np.ndarray:
        shown = (observation["observation"], observation["sheets"]) if isinstance(observation, dict) else (observation,)
        features = readers[0].features_of(*shown)
        for kind, reader in enumerate(readers[1:], 1):
            if (rows := kind_of_seat[info["seat"]] == kind).any():
                features[rows] = reader.features_of(*(part[rows] for part in shown))
        return features

    return perceive
