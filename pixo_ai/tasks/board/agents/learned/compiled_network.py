"""The forward pass of `SharedLayers`, compiled, for play and for collecting games.

It works out only the heads that a decision's legal actions need. A row's result does not depend on the other rows, so
it is the same however a batch is cut, and it runs without Python's lock. Each large layer has a loop over the rows to
itself, so that its weights stay in the nearest cache.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pixo_ai.core.compiled import compiled
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.doors import DOORS
from pixo_ai.learning.networks import ILLEGAL
from pixo_ai.tasks.board.agents.learned.compiled_layers import (
    Layer,
    add_product,
    add_scaled,
    layer_of,
    linear,
    relu,
    weights_of,
)
from pixo_ai.tasks.board.agents.learned.feature_columns import OpponentFeatures
from pixo_ai.tasks.board.agents.learned.features import FEATURES_SIZE, ODDS, PARTS, RIVALS
from pixo_ai.tasks.board.agents.learned.move_features import MOVES_SIZE
from pixo_ai.tasks.board.agents.learned.network import Scorer, SharedLayers
from pixo_ai.tasks.board.game.actions import FREE_DOOR, FREE_DOORS, Action
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, SEATS
from pixo_ai.tasks.board.table.memory import copy_array

OPPONENTS = SEATS - 1
TABLE_END, BOXES_END, OPPONENTS_END, SLOTS_END, _ = accumulate(map(math.prod, PARTS.values()))
# The first numbers of each head's two kinds of action. A door has only one. Not every network has the last head.
HEAD_ACTIONS = np.array(
    [
        (Action.DOOR, Action.GUESS),
        (Action.PUSH, Action.PUSH_BY_SHORTCUT),
        (Action.DROP, Action.STOCK),
        (Action.ROAD_DOOR, Action.ROAD_DOOR),
        (FREE_DOOR, FREE_DOOR),
    ]
)
HEAD_THINGS = (BOXES, OPPONENTS, CARD_WORDS, DOORS, FREE_DOORS)
IS_PRESENT = OpponentFeatures.offset("is_present") // 4
BOX_SHARE, OPPONENT_SHARE = 1 / 3, 1 / 2  # in the sums that pool them
CHUNK = 192  # rows whose activations fit the cache


class Trunk(NamedTuple):
    box: Layer
    opponent: Layer
    first: Layer
    second: Layer
    table_eyes: np.ndarray
    opponent_eyes: np.ndarray


class Head(NamedTuple):
    thing: np.ndarray
    context: Layer
    out: Layer


class Critic(NamedTuple):
    secrets: Layer
    secret_boxes: np.ndarray
    hidden: Layer
    value: Layer
    is_shaped: bool


class TrunkActivations(NamedTuple):
    boxes: np.ndarray  # side by side
    others: np.ndarray
    joined: np.ndarray  # the table's features, and the pooled boxes and opponents
    hidden: np.ndarray
    summary: np.ndarray


class CriticActivations(NamedTuple):
    secrets: np.ndarray  # [rows, boxes, units]
    known: np.ndarray  # the summary, and the pooled secrets
    hidden: np.ndarray
    chance: np.ndarray


class Activations(NamedTuple):
    """What a pass works out on its way, a row for each row of features. The gradient needs it again."""

    trunk: TrunkActivations
    heads: list[np.ndarray]  # [rows, things, units]
    critic: CriticActivations

    def things(self, features: np.ndarray) -> list[tuple[np.ndarray, int]]:
        """For each head: the array in which its things lie side by side, and the column at which they start."""
        in_features = [(features, start) for start in (OPPONENTS_END, SLOTS_END, features.shape[1] - MOVES_SIZE)]
        return [(self.trunk.boxes, 0), (self.trunk.others, 0), *in_features]


@compiled
def summarise(trunk: Trunk, features: np.ndarray, at: TrunkActivations) -> None:
    (box_columns, width), (opponent_columns, narrow) = trunk.box.weights.shape, trunk.opponent.weights.shape
    for row in range(len(features)):
        eyes, joined = features[row, FEATURES_SIZE:], at.joined[row]
        copy_array(joined[:TABLE_END], features[row])
        joined[TABLE_END:].fill(0)
        for box in range(BOXES):
            encoded = at.boxes[row, box * width : (box + 1) * width]
            linear(trunk.box, features[row, TABLE_END + box * box_columns :], encoded)
            relu(encoded)
            add_scaled(encoded, BOX_SHARE, joined[TABLE_END : TABLE_END + width])
        for other in range(OPPONENTS):
            opponent = features[row, BOXES_END + other * opponent_columns :]
            encoded = at.others[row, other * narrow : (other + 1) * narrow]
            if not opponent[IS_PRESENT]:
                encoded.fill(0)
            else:
                linear(trunk.opponent, opponent, encoded)
                add_product(trunk.opponent_eyes, eyes[1 + other :], encoded)
                relu(encoded)
                add_scaled(encoded, OPPONENT_SHARE, joined[TABLE_END + width :])
    for row in range(len(features)):
        linear(trunk.first, at.joined[row], at.hidden[row])
        add_product(trunk.table_eyes, features[row, FEATURES_SIZE:], at.hidden[row])
        relu(at.hidden[row])
    for row in range(len(features)):
        linear(trunk.second, at.hidden[row], at.summary[row])
        relu(at.summary[row])


@compiled
def score(
    head: Head,
    things: np.ndarray,
    start: int,
    actions: np.ndarray,
    summary: np.ndarray,
    masks: np.ndarray,
    hidden: np.ndarray,
    logits: np.ndarray,
    room: np.ndarray,
) -> None:
    """The logits of those things that have a legal action."""
    context, pair = room[0, : hidden.shape[2]], room[1, : len(head.out.bias)]
    for row in range(len(masks)):
        has_context = False
        for number in range(hidden.shape[1]):
            first, second, units = actions[0] + number, actions[1] + number, hidden[row, number]
            if masks[row, first] or masks[row, second]:
                if not has_context:
                    linear(head.context, summary[row], context)
                    has_context = True
                copy_array(units, context)
                add_product(head.thing, things[row, start + number * len(head.thing) :], units)
                relu(units)
                linear(head.out, units, pair)
                logits[row, first] = pair[0] * masks[row, first]
                logits[row, second] = pair[-1] * masks[row, second]


@compiled
def score_lone_actions(
    lone_actions: Layer, summary: np.ndarray, masks: np.ndarray, logits: np.ndarray, room: np.ndarray
) -> None:
    """Those that concern no thing."""
    pair = room[0, :2]
    for row in range(len(masks)):
        if masks[row, Action.NEW_CARD] or masks[row, Action.PASS]:
            linear(lone_actions, summary[row], pair)
            logits[row, Action.NEW_CARD] = pair[0] * masks[row, Action.NEW_CARD]
            logits[row, Action.PASS] = pair[1] * masks[row, Action.PASS]


@compiled
def normalise(logits: np.ndarray, masks: np.ndarray) -> None:
    """Turn logits into log-probabilities, in place."""
    for row in range(len(masks)):
        best, total = -np.inf, 0.0
        for action in range(masks.shape[1]):
            if masks[row, action]:
                best = max(best, logits[row, action])
        for action in range(masks.shape[1]):
            if masks[row, action]:
                total += math.exp(logits[row, action] - best)
        normaliser = best + math.log(total)
        for action in range(masks.shape[1]):
            logits[row, action] = logits[row, action] - normaliser if masks[row, action] else ILLEGAL


@compiled
def judge(
    critic: Critic,
    features: np.ndarray,
    privileged: np.ndarray,
    boxes: np.ndarray,
    summary: np.ndarray,
    at: CriticActivations,
    values: np.ndarray,
    room: np.ndarray,
) -> None:
    wide, width, pair = summary.shape[1], len(critic.secret_boxes), room[0, :2]
    for row in range(len(values)):
        known = at.known[row]
        copy_array(known[:wide], summary[row])
        known[wide:].fill(0)
        for box in range(privileged.shape[1]):
            secret = at.secrets[row, box]
            linear(critic.secrets, privileged[row, box], secret)
            add_product(critic.secret_boxes, boxes[row, box * width :], secret)
            relu(secret)
            add_scaled(secret, BOX_SHARE, known[wide:])
    for row in range(len(values)):
        hidden = at.hidden[row]
        linear(critic.hidden, at.known[row], hidden)
        relu(hidden)
        linear(critic.value, hidden, pair)
        chance = at.chance[row] = 1 / (1 + math.exp(-2 * features[row, ODDS] - pair[0]))
        values[row] = chance - (1 - chance) / (4 * features[row, RIVALS]) + critic.is_shaped * pair[1]


def scorers_of(network: SharedLayers) -> tuple[Scorer, ...]:
    usual = (network.box_actions, network.pushes, network.slot_actions, network.road_doors)
    return (*usual, network.free_doors) if network.chooses_doors else usual


def _head_of(scorer: Scorer) -> Head:
    return Head(weights_of(scorer.thing), layer_of(scorer.context), layer_of(scorer.out))


class CompiledNetwork:
    """A frozen copy of a shared network that has no memory. Several threads may call it at once."""

    def __init__(self, network: SharedLayers) -> None:
        self.width = network.width
        self.inputs = network.inputs
        self.actions = network.actions
        box = layer_of(network.box[0])
        opponent = layer_of(network.opponent[0])
        first = layer_of(network.summary_layer(0))
        second = layer_of(network.summary_layer(1))
        eyes = (network.table_eyes, network.opponent_eyes) if network.knows_eyes else (None, None)
        self.trunk = Trunk(box, opponent, first, second, weights_of(eyes[0]), weights_of(eyes[1]))
        self.heads = list(map(_head_of, scorers_of(network)))
        self.lone_actions = layer_of(network.lone_actions)
        self.critic = Critic(
            layer_of(network.secrets),
            weights_of(network.secret_boxes),
            layer_of(network.critic_layer),
            layer_of(network.value),
            network.is_shaped,
        )

    def __deepcopy__(self, memo: object) -> "CompiledNetwork":
        return self

    def activations(self, rows: int) -> Activations:
        def empty(*shape: int) -> np.ndarray:
            return np.empty((rows, *shape), np.float32)

        width = self.width
        narrow = self.width // 2
        (joined, wide) = self.trunk.first.weights.shape
        return Activations(
            TrunkActivations(*map(empty, (BOXES * width, OPPONENTS * narrow, joined, wide, wide))),
            [empty(things, len(head.context.bias)) for head, things in zip(self.heads, HEAD_THINGS, strict=False)],
            CriticActivations(empty(BOXES, narrow), empty(wide + narrow), empty(width), empty()),
        )

    def room(self) -> np.ndarray:
        """A few rows to scribble on, each as long as any layer."""
        return np.empty((3, TABLE_END + 3 * self.width), np.float32)

    def __call__(
        self,
        features: np.ndarray,
        mask: np.ndarray | None,
        privileged: np.ndarray | None,
        kept: Activations | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Logits for the actions of any `mask`, and values if there are `privileged` features."""
        if features.shape[1] != self.inputs:  # compiled code checks no bounds
            raise PixoError(f"this network reads {self.inputs} features, not {features.shape[1]}.")
        if mask is not None and mask.shape[1] != self.actions:
            raise PixoError(f"this network has {self.actions} actions, not {mask.shape[1]}.")
        all_logits = np.zeros((0 if mask is None else len(features), self.actions), np.float32)
        values = np.empty(0 if privileged is None else len(features), np.float32)
        at = kept or self.activations(CHUNK)
        room = self.room()
        summary = at.trunk.summary
        for start in range(0, len(features), len(summary)):
            rows = slice(start, start + len(summary))
            summarise(self.trunk, features[rows], at.trunk)
            if mask is not None:
                legal = np.ascontiguousarray(mask[rows])
                logits = all_logits[rows]
                heads = zip(self.heads, at.things(features[rows]), HEAD_ACTIONS, at.heads, strict=False)
                for head, things, actions, hidden in heads:
                    score(head, *things, actions, summary, legal, hidden, logits, room)
                score_lone_actions(self.lone_actions, summary, legal, logits, room)
            if privileged is not None:
                judge(
                    self.critic,
                    features[rows],
                    privileged[rows],
                    at.trunk.boxes,
                    summary,
                    at.critic,
                    values[rows],
                    room,
                )
        return all_logits, values
