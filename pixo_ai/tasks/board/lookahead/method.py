"""Which of the lookahead's aids a training can really use."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pixo_ai.core.errors import notify
from pixo_ai.harness.players import Player
from pixo_ai.learning.method import Reasons
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED
from pixo_ai.tasks.board.agents.learned.network import SharedNetwork
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.envs.rewards import PROGRESS, REWARDS
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.lookahead.config import LookaheadConfig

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
    changes: dict[str, Any] = {"recurrent": policy.is_recurrent}
    reasons = {}
    if policy.is_recurrent and not ppo.recurrent:
        reasons["recurrent"] = "the policy that it starts from has a memory"
    if isinstance(policy.network, SharedNetwork):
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


def method_of(ppo: LookaheadConfig) -> str:
    aids = ["Muon", *(text for key, text in reversed(AIDS.items()) if getattr(ppo, key))]
    return f"PPO with {', '.join(aids[:-1])} and {aids[-1]}" if len(aids) > 1 else "PPO with Muon"
