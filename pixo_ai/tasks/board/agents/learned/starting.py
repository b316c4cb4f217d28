"""What a new policy at the board starts with: its seat, a sample of play, and any weights that it takes over."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, name_of
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.harness.agents import random_legal
from pixo_ai.learning.first_policy import joined_decisions
from pixo_ai.tasks.board.agents.dispatch import decisions_of
from pixo_ai.tasks.board.agents.learned.features import PARTS
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED
from pixo_ai.tasks.board.agents.learned.move_features import MOVES_SIZE
from pixo_ai.tasks.board.agents.learned.network import SharedLayers
from pixo_ai.tasks.board.agents.learned.pixels import PixelEncoder
from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy
from pixo_ai.tasks.board.agents.protocol import Decisions
from pixo_ai.tasks.board.game.actions import FREE_DOORS
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table

SAMPLE_GAMES, SAMPLE_STEPS, SAMPLED_EVERY = 64, 240, 7


def random_decisions(setup: Setup) -> Decisions:
    """Decisions from all stages of games that are played at random, by seats with the setup's first senses."""
    table = Table(setup, SAMPLE_GAMES)
    step = table.reset(np.arange(SAMPLE_GAMES))
    kept: list[Any] = []
    for number in range(SAMPLE_STEPS):
        step = step.take(~step.over)
        if not len(step.rows):
            break
        if number % SAMPLED_EVERY == 0:
            kept.append(decisions_of(step, np.arange(len(step.rows)), setup.senses[0]))
        step = table.step(random_legal(step.mask, step.status["stream"]), step.rows)
    return joined_decisions(kept)


def sight_of(spec: Any) -> PixelEncoder:
    """A policy's own eyes, with the weights of those that `ppo.sight` names."""
    eyes = load_classifier(spec)
    if not isinstance(eyes, Eyes):
        raise PixoError(
            f"ppo.sight={name_of(spec)} has no one network to start from. Give sharp, weak or a run of experiment=eyes."
        )
    encoder = PixelEncoder(eyes.shape, eyes.words)
    encoder.network.load_state_dict(eyes.network.state_dict())
    return encoder


def _joined_inputs(network: SharedLayers) -> dict[str, list[int]]:
    """The layers whose input is several things side by side, and the sizes of those."""
    width = network.width
    return {"summary.0.0": [PARTS["table"][1], width, width // 2], "critic.0": [2 * width, width // 2]}


@torch.no_grad()
def grow(old: SharedLayers, new: SharedLayers) -> None:
    """Copy the old units into a network that is no narrower (Chen et al., 2016). They ignore all that is new."""
    old_layers = dict(old.named_modules())
    for name, layer in new.named_modules():
        if not isinstance(layer, nn.Linear):
            continue
        if name not in old_layers:
            layer.weight.zero_()
            continue
        trained = old_layers[name]
        units = layer.weight[: trained.out_features].zero_()
        targets = units.split(_joined_inputs(new).get(name, [layer.in_features]), 1)
        sources = trained.weight.split(_joined_inputs(old).get(name, [trained.in_features]), 1)
        for target, source in zip(targets, sources, strict=True):
            target[:, : source.shape[1]] = source
        if layer.bias is not None:
            layer.bias[: trained.out_features] = trained.bias


def with_free_doors(start: BoardPolicy, is_wanted: bool) -> BoardPolicy:
    """A shared network's policy with or without the layers that score free doors. With the die it plays the same."""
    if start.chooses_doors == is_wanted or not isinstance(start.network, SharedLayers):
        return start
    sign = 1 if is_wanted else -1
    sizes = start.interface
    interface = replace(sizes, inputs=sizes.inputs + sign * MOVES_SIZE, actions=sizes.actions + sign * FREE_DOORS)
    policy = BoardPolicy(start.parts["features"], start.parts["network"], interface)
    policy.network.load_state_dict(start.network.state_dict(), strict=False)
    policy.encoder = start.encoder
    policy.learned = start.learned
    return policy


def widened(start: BoardPolicy, policy: BoardPolicy, name: str) -> BoardPolicy:
    """A new policy that computes what a narrower one does, which is called `name`."""
    old, new = start.network, policy.network
    if not (start.compiles and isinstance(old, SharedLayers) and isinstance(new, SharedLayers)):
        raise PixoError(f"ppo.widen takes a shared network with no memory, which {name} is not. Drop ppo.widen.")
    if new.width < old.width:
        raise PixoError(f"{name} has a width of {old.width}, so ppo.widen needs a ppo.width of that or more.")
    grow(old, new)
    policy.encoder = start.encoder
    return policy


def senses_for(parts: dict[str, Part], seat: Senses, picks_words: bool) -> Senses:
    """What a new policy is shown."""
    reads_engineered = parts["network"].reference == "shared" or parts["features"].reference in ENGINEERED
    if seat.drafts > 1 and (reads_engineered or not picks_words):
        raise PixoError(
            "this method cannot learn to choose among drafts. Use experiment=plain_ppo or experiment=dqn, or give "
            "drafts to the opponents alone, as in opponents=[tactician@drafts=8]. See docs/drafts.md."
        )
    if not seat.has_eyes and (reads_engineered or not picks_words):
        raise PixoError(
            "this method plays by a classifier's beliefs, and eyes=none gives it none. Use features=pixels network=cnn "
            "algorithm=word_ppo. See docs/pixels.md."
        )
    if not picks_words or parts["network"].reference == "shared":
        seat = replace(seat, guess="assisted")
    if (features := parts["features"].reference) in ENGINEERED:
        seat = replace(seat, observe="beliefs", others_eyes="known" if features == "informed" else "unknown")
    return seat
