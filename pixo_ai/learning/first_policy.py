"""The policy that a training starts from: a stored one, or new weights for its features and its network."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.parts import Part, blamed, name_of, resolve_part
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.harness.agents import Briefing, Decisions
from pixo_ai.harness.players import policy_file
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.policy import Interface, Policy
from pixo_ai.learning.scaling import scaling_of, wants_scaling
from pixo_ai.tasks.board.agents.dispatch import decisions_of
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED, FEATURES
from pixo_ai.tasks.board.agents.learned.network import NETWORKS, SharedNetwork
from pixo_ai.tasks.board.agents.learned.pixels import PixelEncoder
from pixo_ai.tasks.board.agents.scripted.baselines import random_legal
from pixo_ai.tasks.board.lookahead.growing import grow
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.board.tournament.matches import Conditions

SAMPLE_GAMES, SAMPLE_STEPS, SAMPLED_EVERY = 64, 240, 7


def briefing_for(setup: Setup, senses: Senses, capacity: int = 0) -> Briefing:
    return Briefing(setup.rules, senses, setup.words, setup.train_deck_of(senses), capacity)


def random_decisions(setup: Setup) -> Decisions:
    """Decisions from all stages of games that are played at random, by seats with the setup's first senses."""
    table, kept = Table(setup, SAMPLE_GAMES), []
    step = table.reset(np.arange(SAMPLE_GAMES))
    for number in range(SAMPLE_STEPS):
        step = step.take(~step.over)
        if not len(step.rows):
            break
        if number % SAMPLED_EVERY == 0:
            kept.append(vars(decisions_of(step, np.arange(len(step.rows)), setup.senses[0])))
        step = table.step(random_legal(step.mask, step.status["stream"]), step.rows)
    present = [name for name, column in kept[0].items() if column is not None]
    return Decisions(**{name: np.concatenate([part[name] for part in kept]) for name in present})


def _checked_features(part: Part, briefing: Briefing, sample: Decisions) -> np.ndarray:
    features = part.build()
    with blamed(f"the features {part.name}"):
        if hasattr(features, "prepare"):
            features.prepare(briefing)
        found = np.asarray(features(copy.deepcopy(sample.as_gymnasium())), np.float32)
    if found.ndim != 2 or len(found) != len(sample) or not np.isfinite(found).all():
        raise PixoError(
            f"the features {part.name} must give a row of finite numbers for each of {len(sample)} observations, but "
            f"gave an array of shape {found.shape}{'' if np.isfinite(found).all() else ' with NaN or infinity'}."
        )
    return found


def _check_network(policy: Policy, features: torch.Tensor) -> None:
    name, count, actions = policy.parts["network"].name, len(features), policy.interface.actions
    with torch.no_grad(), blamed(f"the network {name}"):
        outputs = policy.network(features)
    is_pair = isinstance(outputs, tuple | list) and len(outputs) == 2 and all(map(torch.is_tensor, outputs))
    if not is_pair or outputs[0].shape != (count, actions) or outputs[1].shape not in ((count,), (count, 1)):
        raise PixoError(
            f"the network {name} must return (logits, values), of shapes [n, {actions}] and [n]. See docs/parts.md."
        )


def policy_parts(config: TrainingConfig) -> dict[str, Part]:
    parts = {
        "features": resolve_part("features", config.features, FEATURES),
        "network": resolve_part("network", config.network, NETWORKS),
    }
    for kind, part in parts.items():
        if "<" in str(part.reference):
            notify(f"no file can name the {kind} {part.name}, so this policy will load in this process only.")
    return parts


def started_policy(config: TrainingConfig, parts: dict[str, Part], stored: Any, task: str) -> Policy:
    """The policy of `ppo.start`, which `stored` names as the task does."""
    policy, start = Policy.load(policy_file(stored)), name_of(config.ppo.start)
    if policy.task != task:
        raise PixoError(f"ppo.start={start} learned task={policy.task}, and this is task={task}. Ask for that.")
    policy.learned = {}
    if config.ppo.recurrent and not policy.is_recurrent:
        raise PixoError(f"ppo.start={start} has no memory, so ppo.recurrent cannot start from it. Drop one.")
    gains_eyes = config.ppo.widen and parts["features"].reference == "informed"
    for kind, part in policy.parts.items():
        if parts[kind].target is not part.target and not (gains_eyes and part.reference == "tactical"):
            raise PixoError(f"ppo.start={start} has {kind}={part.reference}, not {parts[kind].name}. Ask for that.")
    return policy


def new_policy(
    config: TrainingConfig, parts: dict[str, Part], width: int, briefing: Briefing, sample: Decisions
) -> Policy:
    network, senses = parts["network"], briefing.senses
    if config.ppo.recurrent and network.reference != "shared":
        raise PixoError(f"ppo.recurrent is a setting of network=shared, and {network.name} cannot take it.")
    if network.is_built_in:
        usual = {"width": width} | ({"recurrent": config.ppo.recurrent} if network.reference == "shared" else {})
        network = replace(network, arguments=usual | dict(network.arguments))
    features = torch.from_numpy(_checked_features(parts["features"], briefing, sample))
    interface = Interface(
        columns=sample.observation.shape[1],
        inputs=features.shape[1],
        actions=sample.mask.shape[1],
        observe=None if sample.sheets is None else senses.observe,
        words=briefing.words if senses.guess == "words" else None,
        knows_eyes=getattr(senses, "others_eyes", None) == "known",
        drafts=getattr(senses, "drafts", 1),
    )
    torch.manual_seed(config.seed)
    policy = Policy(parts["features"], network, interface)
    if hasattr(policy.network, "standardise"):
        policy.network.standardise(features)  # type: ignore[operator]
    elif config.scale_inputs and not network.is_built_in and wants_scaling(policy.network):
        policy.interface = replace(interface, scaling=scaling_of(features.numpy()))
    _check_network(policy, features)
    return policy


def _widened(start: Policy, policy: Policy, name: str) -> Policy:
    old, new = start.network, policy.network
    if not (start.compiles and isinstance(old, SharedNetwork) and isinstance(new, SharedNetwork)):
        raise PixoError(f"ppo.widen takes a shared network with no memory, which {name} is not. Drop ppo.widen.")
    if new.width < old.width:
        raise PixoError(f"{name} has a width of {old.width}, so ppo.widen needs a ppo.width of that or more.")
    grow(old, new)
    policy.encoder = start.encoder
    return policy


def _senses_for(parts: dict[str, Part], seat: Senses, picks_words: bool) -> Senses:
    """What a new policy is shown."""
    is_blind_to_drafts = parts["network"].reference == "shared" or parts["features"].reference in ENGINEERED
    if seat.drafts > 1 and (is_blind_to_drafts or not picks_words):
        raise PixoError(
            "this method cannot learn to choose among drafts. Use experiment=plain_ppo or experiment=dqn, or give "
            "drafts to the opponents alone, as in opponents=[tactician@drafts=8]. See docs/drafts.md."
        )
    if not picks_words or parts["network"].reference == "shared":
        seat = replace(seat, guess="assisted")
    if (features := parts["features"].reference) in ENGINEERED:
        seat = replace(seat, observe="beliefs", others_eyes="known" if features == "informed" else "unknown")
    return seat


def first_policy(
    config: TrainingConfig, conditions: Conditions, width: int, picks_words: bool
) -> tuple[Policy, torch.Tensor]:
    """The policy, and some features from random play, on which to see whether it has diverged.

    `picks_words` says whether the algorithm can learn to name words, in a seat with `guess="words"`.
    """
    parts = policy_parts(config)
    senses = _senses_for(parts, conditions.seats[0], picks_words)
    start = started_policy(config, parts, config.ppo.start, Briefing.task) if config.ppo.start else None
    if start and not config.ppo.widen:
        senses = replace(senses, **start.needs)
    setup = Setup(conditions.rules, [senses], conditions.source, conditions.split)
    briefing, sample = briefing_for(setup, senses), random_decisions(setup)
    if start is None:
        policy = new_policy(config, parts, width, briefing, sample)
    elif config.ppo.widen:
        policy = _widened(start, new_policy(config, parts, width, briefing, sample), name_of(config.ppo.start))
    else:
        policy = start
    if config.ppo.sight and not policy.encoder:
        eyes = load_classifier(config.ppo.sight)
        if not isinstance(eyes, Eyes):
            raise PixoError(
                f"ppo.sight={name_of(config.ppo.sight)} has no one network to start from. Give sharp, weak or a run of "
                "experiment=eyes."
            )
        policy.encoder = PixelEncoder(eyes.shape, eyes.words)
        policy.encoder.network.load_state_dict(eyes.network.state_dict())
    if policy.interface.words and not picks_words:
        raise PixoError(f"ppo.start={name_of(config.ppo.start)} picks its own words, which the lookahead cannot train.")
    policy.prepare(briefing)
    return policy, torch.from_numpy(policy.features_of(sample.observation, sample.sheets)[::8].copy())
