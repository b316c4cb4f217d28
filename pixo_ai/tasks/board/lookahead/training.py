"""A training with `algorithm=lookahead`, and which of its aids it can really use."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch

from pixo_ai.core.errors import PixoError, check_integer, notify
from pixo_ai.core.parts import Part
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.harness.players import Player
from pixo_ai.learning.collector import Collector
from pixo_ai.learning.method import Reasons
from pixo_ai.nn.devices import pick_precision
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED
from pixo_ai.tasks.board.agents.learned.network import SharedLayers
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.agents.learned.starting import sight_of
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions
from pixo_ai.tasks.board.envs.rewards import PROGRESS, REWARDS
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.lookahead.collector import WholeGames
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig
from pixo_ai.tasks.board.table.setup import distinct
from pixo_ai.tasks.board.training import BoardTraining

AIDS = {
    "lookahead": "a lookahead on the true state",
    "afterstates": "afterstates",
    "privileged_critic": "a privileged critic",
}
# Without a lookahead and afterstates, advantages need some of what really followed, and exploring takes more entropy.
WITHOUT_LOOKAHEAD = {"gae_lambda": 0.3, "value_lambda": 0.5, "entropy": 0.03}
OVERRULED = "with no lookahead it takes another value; give ppo.lookahead=false to choose for yourself"


def _may_play_copies(opponent: Player) -> bool:
    """Whether we know that it keeps no memory of a game, which playing copies of that game would corrupt."""
    if isinstance(opponent.agent, BoardPolicy):
        return not opponent.agent.is_recurrent and not opponent.agent.encoder
    return opponent.part is not None and opponent.part.is_built_in


def fitted_to(
    ppo: LookaheadConfig, reward: Any, policy: BoardPolicy, rules: Rules, opponents: Iterable[Player]
) -> tuple[LookaheadConfig, Reasons]:
    """The lookahead's settings, as far as this policy can use them, and why it cannot use the others."""
    changes: dict[str, Any] = {"recurrent": policy.keeps_trace}
    reasons = {}
    if policy.keeps_trace and not ppo.recurrent:
        reasons["recurrent"] = "the policy that it starts from has a memory"
    if isinstance(policy.network, SharedLayers):
        changes["width"] = policy.network.width
    else:
        changes |= {"privileged_critic": False, "balance": 0.0}
        reasons |= dict.fromkeys(("privileged_critic", "balance"), "it is for network=shared")
    if policy.parts["features"].reference not in ENGINEERED:
        changes["horizon"] = rules.max_turns
        reasons["horizon"] = "an earlier cut would give the observation's clock another scale for these features"
    if reward == PROGRESS and not ppo.shaping:
        changes["shaping"] = 1.0
        reasons["shaping"] = "reward=progress needs a shaping above 0"
    unknown = [opponent.name for opponent in opponents if not _may_play_copies(opponent)]
    if ppo.lookahead and ppo.rounds and unknown:
        ppo = replace(ppo, rounds=0, afterstates=True)
        reason = f"{unknown[0]} may remember its games, so the lookahead cannot play on with it, and takes afterstates"
        reasons |= dict.fromkeys(("rounds", "afterstates"), reason)
    # A memory would learn to lean on afterstates, which it never gets in play, and pixels are too slow for them.
    # A user's reward is known only at a seat's next decision, and not for the actions that it might have played.
    if policy.is_recurrent or policy.encoder or reward not in REWARDS or not (ppo.afterstates or ppo.rounds):
        changes |= {"afterstates": False, "lookahead": False}
        reason = "the lookahead needs afterstates, one of our rewards, and a policy with no memory and no pixels"
        reasons |= dict.fromkeys(("afterstates", "lookahead"), reason)
        if ppo.lookahead:
            usual = [key for key in WITHOUT_LOOKAHEAD if getattr(ppo, key) == getattr(LookaheadConfig, key)]
            changes |= {key: WITHOUT_LOOKAHEAD[key] for key in usual}
            reasons |= dict.fromkeys(usual, OVERRULED)
            instead = " ".join(f"ppo.{key}={WITHOUT_LOOKAHEAD[key]}" for key in usual)
            advice = f" It takes {instead}; give ppo.lookahead=false to choose for yourself." if usual else ""
            notify(f"{reason}, so this run has none.{advice}")
    if not changes.get("lookahead", ppo.lookahead):
        changes["rounds"] = 0
        reasons |= dict.fromkeys(("rounds", "sure_trial"), "this run has no lookahead")
    return replace(ppo, **changes), {f"ppo.{key}": reason for key, reason in reasons.items()}


class LookaheadTraining(BoardTraining):
    picks_words = False
    algorithm_settings: LookaheadConfig

    @classmethod
    def read_keys(cls, algorithm: Part, task: Any) -> set[str]:
        return super().read_keys(algorithm, task) - {"ppo.rollout", "ppo.optimiser", "ppo.whole_moves"}

    def network_arguments(self) -> dict[str, Any]:
        arguments = super().network_arguments()
        return arguments | {"recurrent": self.algorithm_settings.recurrent} if "recurrent" in arguments else arguments

    def first_policy(self, briefing: Briefing, sample: Decisions) -> BoardPolicy:
        ppo, network = self.algorithm_settings, self.asked_parts["network"]
        if self.has_free_doors():
            raise PixoError("algorithm=lookahead does not choose doors. Train at free doors with the default method.")
        if ppo.recurrent and network.reference != "shared":
            raise PixoError(f"ppo.recurrent is a setting of network=shared, and {network.name} cannot take it.")
        policy = super().first_policy(briefing, sample)
        if self.start and ppo.recurrent and not policy.is_recurrent:
            raise PixoError(
                f"ppo.start={self.start.name} has no memory, so ppo.recurrent cannot start from it. Drop one."
            )
        if self.start and policy.interface.words:
            raise PixoError(f"ppo.start={self.start.name} picks its own words, which the lookahead cannot train.")
        if ppo.sight and not policy.encoder:
            policy.encoder = sight_of(ppo.sight)
        return policy

    def settled_precision(self) -> torch.dtype:
        """It casts any network itself. Compiled code is float32."""
        if self.policy.compiles and self.device.type == "cpu" and self.config.precision == "auto":
            return torch.float32
        if hasattr(self.policy.network, "precision"):
            return super().settled_precision()
        return pick_precision(self.config.precision, self.device)

    def new_algorithm(self) -> Any:
        rules = self.task.conditions.rules
        ppo, unread = fitted_to(
            self.algorithm_settings, self.config.reward, self.policy, rules, self.opponents.values()
        )
        self.algorithm_settings = ppo
        self.unread |= unread
        if isinstance(network := self.policy.network, SharedLayers):
            network.is_shaped = bool(ppo.shaping or self.reward)
            if not ppo.privileged_critic:  # these weights would stay random, and mislead a search
                torch.nn.init.zeros_(network.secrets.weight)
        return self.algorithm.build(self.policy, ppo, self.precision)

    def new_collector(self, algorithm: Any) -> Collector:
        ppo = self.algorithm_settings
        turns = min(self.task.conditions.rules.max_turns, ppo.horizon)
        in_turn = [replace(table, rules=replace(table.rules, max_turns=turns)) for table in self.tables()]
        for seat in ppo.seats or ():
            check_integer("each of ppo.seats", seat, 0, min(table.rules.players for table in in_turn) - 1)
        different = distinct(in_turn)
        setups = list(map(self.setup_at, different))
        return WholeGames(
            config=ppo,
            steps=self.config.steps,
            tables=[(table, setups[different.index(table)]) for table in in_turn],
            learner=self.player,
            opponents=[self.opponents.get(place, spec) for place, spec in enumerate(self.config.opponents)],
            teacher=self.teacher,
            reward=self.reward,
        )

    def input_hashes(self) -> dict[str, str]:
        sight = self.algorithm_settings.sight
        return super().input_hashes() | ({"sight": load_classifier(sight).hash} if sight else {})

    def method(self) -> str:
        aids = ["Muon", *(text for key, text in reversed(AIDS.items()) if getattr(self.algorithm_settings, key))]
        return f"PPO with {', '.join(aids[:-1])} and {aids[-1]}" if len(aids) > 1 else "PPO with Muon"

    def remarks(self) -> list[str]:
        remarks = []
        if rounds := self.algorithm_settings.rounds:
            remarks.append(f"Its lookahead plays on for {rounds} {'round' if rounds == 1 else 'rounds'}.")
        if self.policy.encoder:
            remarks.append("It reads the sheets itself.")
        return remarks + super().remarks()
