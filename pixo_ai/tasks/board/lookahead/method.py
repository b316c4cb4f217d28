"""The method that really runs. Not every setting goes with every part, and a run's config and report must say so."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from pixo_ai.core.errors import notify
from pixo_ai.core.parts import Part, name_of
from pixo_ai.harness.players import Player
from pixo_ai.learning.algorithms.dqn import DQN
from pixo_ai.learning.algorithms.ppo import PPO
from pixo_ai.learning.config import DQNConfig, PPOConfig, TrainingConfig
from pixo_ai.learning.policy import Policy
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED
from pixo_ai.tasks.board.agents.learned.network import SharedNetwork
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.lookahead.algorithm import LookaheadPPO

Reasons = dict[str, str]  # for each key, why it is not read

ALGORITHMS = {"lookahead": LookaheadPPO, "ppo": PPO, "dqn": DQN}
PPO_KEYS = tuple(field.name for field in fields(PPOConfig))
LOOKAHEAD_KEYS = PPO_KEYS[PPO_KEYS.index("imitate") :]
AIDS = {
    "lookahead": "a lookahead on the true state",
    "afterstates": "afterstates",
    "privileged_critic": "a privileged critic",
}
# Without a lookahead and afterstates, advantages need some of what really followed, and exploring takes more entropy.
WITHOUT_LOOKAHEAD = {"gae_lambda": 0.3, "value_lambda": 0.5, "entropy": 0.03}


def _unread(algorithm: Part) -> dict[str, tuple[str, ...]]:
    """The keys of each group that an algorithm does not read."""
    dqn = tuple(field.name for field in fields(DQNConfig))
    if algorithm.target is LookaheadPPO:
        return {"ppo": ("rollout",), "dqn": dqn}
    if algorithm.target is PPO:
        return {"ppo": LOOKAHEAD_KEYS, "dqn": dqn}
    if algorithm.target is DQN:
        return {"ppo": tuple(key for key in PPO_KEYS if key != "start"), "dqn": ()}
    return {"ppo": tuple(key for key in PPO_KEYS if key not in ("start", "width")), "dqn": dqn}


def without_unread(config: TrainingConfig, algorithm: Part) -> tuple[TrainingConfig, Reasons]:
    """With the settings that the algorithm does not read back at their defaults."""
    changes: dict[str, Any] = {}
    unread = []
    for name, keys in _unread(algorithm).items():
        group = getattr(config, name)
        changes[name] = replace(group, **{key: False if key in AIDS else getattr(type(group), key) for key in keys})
        unread += [f"{name}.{key}" for key in keys]
    reasons = dict.fromkeys(unread, f"it is no setting of algorithm={algorithm.name}")
    if algorithm.target is not LookaheadPPO:
        changes["precision"] = "float32"
        if config.precision not in ("auto", "float32"):
            reasons["precision"] = f"algorithm={algorithm.name} learns in float32"
    return replace(config, **changes), reasons


def unread_by_parts(config: TrainingConfig, network: Part) -> Reasons:
    """The settings that go unread for want of a part. `network` is as it was asked for."""
    ppo, reasons = config.ppo, Reasons()
    if not network.is_built_in or "width" in network.arguments:
        reasons |= dict.fromkeys(("ppo.width", "dqn.width"), f"the network {network.name} has a width of its own")
    if ppo.start and not ppo.widen:
        reasons |= dict.fromkeys(("ppo.width", "dqn.width"), "a policy from ppo.start keeps its own width")
    if ppo.start or network.is_built_in:
        reasons["scale_inputs"] = "it is for a new network of your own"
    if not ppo.start:
        reasons["ppo.widen"] = "there is no ppo.start to widen"
    if not ppo.imitate:
        reasons["ppo.imitate_share"] = "there is no ppo.imitate"
    return reasons


def _may_play_copies(opponent: Player) -> bool:
    """Whether we know that it keeps no memory of a game, which playing copies of that game would corrupt."""
    if isinstance(opponent.agent, Policy):
        return not opponent.agent.is_recurrent and not opponent.agent.encoder
    return opponent.part is not None and opponent.part.is_built_in


def fitted_to(
    config: TrainingConfig, policy: Policy, rules: Rules, opponents: Iterable[Player]
) -> tuple[TrainingConfig, Reasons]:
    """The lookahead's settings, as far as this policy can use them, and why it cannot use the others."""
    ppo, changes, reasons = config.ppo, dict[str, Any](recurrent=policy.is_recurrent), {}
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
    if config.reward == "progress" and not ppo.shaping:
        changes["shaping"] = 1.0
        reasons["shaping"] = "reward=progress needs a shaping above 0"
    unknown = [opponent.name for opponent in opponents if not _may_play_copies(opponent)]
    if ppo.lookahead and ppo.rounds and unknown:
        ppo = replace(ppo, rounds=0, afterstates=True)
        reason = f"{unknown[0]} may remember its games, so the lookahead cannot play on with it, and takes afterstates"
        reasons |= dict.fromkeys(("rounds", "afterstates"), reason)
    # A memory would learn to lean on afterstates, which it never gets in play, and pixels are too slow for them.
    if policy.is_recurrent or policy.encoder or not (ppo.afterstates or ppo.rounds):
        changes |= {"afterstates": False, "lookahead": False}
        reason = "the lookahead needs afterstates, and a policy with no memory and no pixels"
        reasons |= dict.fromkeys(("afterstates", "lookahead"), reason)
        if ppo.lookahead:
            usual = [key for key in WITHOUT_LOOKAHEAD if getattr(ppo, key) == getattr(PPOConfig, key)]
            changes |= {key: WITHOUT_LOOKAHEAD[key] for key in usual}
            instead = " ".join(f"ppo.{key}={WITHOUT_LOOKAHEAD[key]}" for key in usual)
            advice = f" It takes {instead}; give ppo.lookahead=false to choose for yourself." if usual else ""
            notify(f"{reason}, so this run has none.{advice}")
    if not changes.get("lookahead", ppo.lookahead):
        changes["rounds"] = 0
        reasons |= dict.fromkeys(("rounds", "sure_trial"), "this run has no lookahead")
    return replace(config, ppo=replace(ppo, **changes)), {f"ppo.{key}": reason for key, reason in reasons.items()}


def method_of(config: TrainingConfig, algorithm: Part) -> str:
    if algorithm.target is LookaheadPPO:
        *aids, last = ["Muon", *(text for key, text in reversed(AIDS.items()) if getattr(config.ppo, key))]
        return f"PPO with {', '.join(aids)}{' and ' * bool(aids)}{last}"
    return {PPO: "Plain PPO", DQN: "Double DQN"}.get(algorithm.target, f"The algorithm {algorithm.name}")


def story_of(config: TrainingConfig, algorithm: Part, policy: Policy, steps: str, imitated: float) -> str:
    """The method in a few sentences, for the terminal and the report. `imitated` is a share of the `steps`."""
    ppo, method = config.ppo, method_of(config, algorithm)
    opponents = ", ".join(dict.fromkeys(map(name_of, config.opponents)))
    story = (
        f"{method}, with features={policy.parts['features'].name}, network={policy.parts['network'].name} and "
        f"reward={config.reward}, for {steps} against {opponents}."
    )
    if ppo.rounds:
        story += f" Its lookahead plays on for {ppo.rounds} {'round' if ppo.rounds == 1 else 'rounds'}."
    story += " It has a memory." * policy.is_recurrent + " It reads the sheets itself." * bool(policy.encoder)
    if ppo.start:
        story += f" It started from the weights of {name_of(ppo.start)}."
    if ppo.imitate:
        story += f" It began by imitating {name_of(ppo.imitate)}, for {imitated:.0%} of those steps."
    return story
