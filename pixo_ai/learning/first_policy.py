"""The policy that a training starts from: a stored one, or new weights for its features and its network."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pixo_ai.core.errors import PixoError, notify, suggestion
from pixo_ai.core.parts import Part, blamed, names_a_class, resolve_part
from pixo_ai.core.sources import is_ours
from pixo_ai.harness.agents import TaskDecisions
from pixo_ai.harness.players import Player
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import Task
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.learning.features import scaling_of, wants_scaling
from pixo_ai.learning.networks import has_memory, initial_state
from pixo_ai.learning.packing import Packing, packed, packing_of
from pixo_ai.learning.policy import Policy

SAMPLE_EPISODES, SAMPLE_STEPS = 64, 64
CHECKED_ROWS = 61  # few, since sheets are large, and unlike any size that a network may have built in


def joined_decisions(parts: list[TaskDecisions]) -> Any:
    columns = [name for name, column in vars(parts[0]).items() if isinstance(column, np.ndarray)]
    joined: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in columns}
    return replace(parts[0], **joined)


def random_decisions(task: Task, stepper: Stepper) -> TaskDecisions:
    """Decisions from episodes that are played at random."""
    stepper.reset(0, stepper.rows)
    kept = []
    for _ in range(SAMPLE_STEPS):
        kept.append(stepper.decisions(stepper.rows, task.slices))
        stepper.step(kept[-1].sample(kept[-1].mask))
        stepper.reset(None, np.flatnonzero(stepper.is_over))
    return joined_decisions(kept)


def named_part(kind: str, spec: Any, task: Task, built_in: Mapping[str, Any], own: Mapping[str, Any]) -> Part:
    """What `features=`, `network=` or `algorithm=` names, among ours and the task's `own`."""
    known = {**own, **built_in}
    if isinstance(spec, str) and spec not in known and not names_a_class(spec):
        raise PixoError(
            f"unknown {kind} {spec!r} for task={task.name}. {suggestion(spec, known)} Your own, as module:Class, will "
            "do too."
        )
    part = resolve_part(kind, spec, known)
    if part.is_built_in and not is_ours(part.target.__module__ or ""):
        # A file must name a user's part by its module, and not by what the task calls it.
        return resolve_part(kind, Part(part.name, part.target, part.arguments))
    return part


def policy_parts(config: TrainingConfig, task: Task, policy: type[Policy]) -> dict[str, Part]:
    parts = {
        "features": named_part("features", config.features, task, policy.built_in["features"], task.features),
        "network": named_part("network", config.network, task, policy.built_in["network"], task.networks),
    }
    if parts["features"].reference == "raw" and getattr(parts["network"].target, "reads_dict", False):
        parts["features"] = named_part("features", "pixels", task, policy.built_in["features"], task.features)
    for kind, part in parts.items():
        if "<" in str(part.reference):
            notify(f"no file can name the {kind} {part.name}, so this policy will load in this process only.")
    return parts


def started_policy(start: Player, parts: Mapping[str, Part]) -> Any:
    """A copy of the policy of `ppo.start`, which must be made of these parts."""
    if not isinstance(start.agent, Policy):
        raise PixoError(f"{start.name} is not a learned policy. Give pretrained, or the folder of a training.")
    for kind, asked in parts.items():
        own = start.agent.parts[kind]
        if asked.target is not own.target:
            raise PixoError(f"ppo.start={start.name} has {kind}={own.reference}, not {asked.name}. Ask for that.")
    return copy.deepcopy(start.agent)


def checked_features(part: Part, briefing: Any, sample: TaskDecisions) -> tuple[np.ndarray, Packing]:
    """Those of a sample of play, and if they are a dict, how they have been packed."""
    features = part.build()
    with blamed(f"the features {part.name}"):
        if hasattr(features, "prepare"):
            features.prepare(briefing)
        found = features(copy.deepcopy(sample.as_gymnasium()))
        is_dict = isinstance(found, Mapping) and len(found) > 0
        arrays = {name: np.asarray(one) for name, one in found.items()} if is_dict else {"": np.asarray(found, "f4")}
        is_finite = {name: np.isfinite(array).all() for name, array in arrays.items()}
    for name, array in arrays.items():
        has_rows = array.shape[:1] == (len(sample),) and (array.size > 0 if is_dict else array.ndim == 2)
        if not (has_rows and is_finite[name]):
            what = f"{name!r} as an array" if is_dict else "an array"
            raise PixoError(
                f"the features {part.name} must give a row of finite numbers for each of {len(sample)} observations, "
                f"but gave {what} of shape {array.shape}{'' if is_finite[name] else ' with NaN or infinity'}."
            )
    if not is_dict:
        return arrays[""], ()
    packing = packing_of(arrays)
    return packed(arrays, packing), packing


def check_pair(parts: Mapping[str, Part], gives_dict: bool) -> None:
    """Our networks say in `reads_dict` which kind of features they take."""
    if getattr(parts["network"].target, "reads_dict", gives_dict) != gives_dict:
        gives, takes = ("a dict", "a vector") if gives_dict else ("a vector", "a dict")
        raise PixoError(
            f"features={parts['features'].name} gives {gives}, and network={parts['network'].name} takes {takes}. "
            "Use features=pixels with network=cnn, or features=raw with network=mlp."
        )


def _check_network(policy: Policy, features: torch.Tensor) -> None:
    name = policy.parts["network"].name
    count = len(features)
    actions = policy.interface.actions
    with torch.no_grad(), blamed(f"the network {name}"):
        states = [initial_state(policy.network, count)] if has_memory(policy.network) else []
        outputs = policy.network(features, *states)
    shapes: Any = [getattr(output, "shape", None) for output in outputs] if isinstance(outputs, tuple | list) else []
    kept = [(count, *state.shape[1:]) for state in states if state is not None]
    if shapes not in [[(count, actions), values, *kept] for values in ((count,), (count, 1))]:
        wanted = f"(logits, values), of shapes [n, {actions}] and [n]"
        if states:
            wanted = f"(logits, values, state), of shapes [n, {actions}], [n] and that of initial_state(n)"
        raise PixoError(f"the network {name} must return {wanted}. See docs/parts.md.")


def fit_inputs(policy: Policy, features: np.ndarray, scale_inputs: bool) -> None:
    """Bring a new network's inputs to a usual scale, by a sample of them, and see that it takes them."""
    network = policy.network
    sample = torch.from_numpy(features)
    is_packed = bool(policy.interface.packing)
    if hasattr(network, "standardise"):
        network.standardise(network.unpack(sample) if is_packed else sample)  # type: ignore[operator]
    elif scale_inputs and "network" in policy.own_parts and wants_scaling(network) and not is_packed:
        policy.interface = replace(policy.interface, scaling=scaling_of(features))
    _check_network(policy, sample[:CHECKED_ROWS])
