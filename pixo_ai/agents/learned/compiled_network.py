"""The forward pass of `SharedNetwork`, compiled, for play and for collecting games.

It works out only the heads that a decision's legal actions need. A row's result does not depend on the other rows, so
it is the same however a batch is cut, and it runs without Python's lock.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pixo_ai.agents.learned.compiled_layers import Layer, add_product, add_scaled, layer_of, linear, relu, weights_of
from pixo_ai.agents.learned.features import FEATURES_SIZE, ODDS, PARTS, RIVALS
from pixo_ai.agents.learned.network import ILLEGAL, Scorer, SharedNetwork
from pixo_ai.core.compiled import compiled
from pixo_ai.core.errors import PixoError
from pixo_ai.game.actions import CHOICES, Action
from pixo_ai.game.rules import BOXES, CARD_WORDS, DOORS, SEATS
from pixo_ai.table.memory import copy_array

OPPONENTS = SEATS - 1
TABLE_END, BOXES_END, OPPONENTS_END, SLOTS_END, _ = accumulate(map(math.prod, PARTS.values()))
# The first numbers of each head's two kinds of action. A road door has only one.
HEAD_ACTIONS = np.array(
    [
        (Action.DOOR, Action.GUESS),
        (Action.PUSH, Action.PUSH_BY_SHORTCUT),
        (Action.DROP, Action.STOCK),
        (Action.ROAD_DOOR, Action.ROAD_DOOR),
    ]
)
CHUNK = 256  # rows whose activations fit the cache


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


@compiled
def summarise(
    trunk: Trunk, features: np.ndarray, boxes: np.ndarray, others: np.ndarray, summaries: np.ndarray, room: np.ndarray
) -> None:
    joined, hidden = room[0, : len(trunk.first.weights)], room[1, : summaries.shape[1]]
    width, columns, opponent_columns = boxes.shape[2], len(trunk.box.weights), len(trunk.opponent.weights)
    for row in range(len(features)):
        eyes = features[row, FEATURES_SIZE:]
        joined.fill(0)
        copy_array(joined[:TABLE_END], features[row])
        for box in range(BOXES):
            start, encoded = TABLE_END + box * columns, boxes[row, box]
            linear(trunk.box, features[row, start:], encoded)
            relu(encoded)
            add_scaled(encoded, 1 / 3, joined[TABLE_END : TABLE_END + width])
        for other in range(OPPONENTS):
            start, encoded = BOXES_END + other * opponent_columns, others[row, other]
            if features[row, start]:  # it is present
                linear(trunk.opponent, features[row, start:], encoded)
                add_product(trunk.opponent_eyes, eyes[1 + other :], encoded)
                relu(encoded)
                add_scaled(encoded, 1 / 2, joined[TABLE_END + width :])
        linear(trunk.first, joined, hidden)
        add_product(trunk.table_eyes, eyes, hidden)
        relu(hidden)
        linear(trunk.second, hidden, summaries[row])
        relu(summaries[row])


@compiled
def score(
    head: Head,
    things: np.ndarray,
    start: int,
    count: int,
    actions: np.ndarray,
    summaries: np.ndarray,
    masks: np.ndarray,
    logits: np.ndarray,
    room: np.ndarray,
) -> None:
    """The logits of those of `count` things that have a legal action. They lie side by side from column `start` on."""
    size = len(head.context.bias)
    context, hidden, pair = room[0, :size], room[1, :size], room[2, : len(head.out.bias)]
    for row in range(len(masks)):
        has_context = False
        for number in range(count):
            first, second = actions[0] + number, actions[1] + number
            if masks[row, first] or masks[row, second]:
                if not has_context:
                    linear(head.context, summaries[row], context)
                    has_context = True
                copy_array(hidden, context)
                add_product(head.thing, things[row, start + number * len(head.thing) :], hidden)
                relu(hidden)
                linear(head.out, hidden, pair)
                logits[row, first], logits[row, second] = pair[0], pair[-1]


@compiled
def finish_logits(
    lone_actions: Layer, summaries: np.ndarray, masks: np.ndarray, logits: np.ndarray, room: np.ndarray
) -> None:
    """Add the actions that concern no thing, and turn the logits into log-probabilities."""
    for row in range(len(masks)):
        if masks[row, Action.NEW_CARD] or masks[row, Action.PASS]:
            linear(lone_actions, summaries[row], room[0, :2])
            logits[row, Action.NEW_CARD], logits[row, Action.PASS] = room[0, 0], room[0, 1]
        best, total = -np.inf, 0.0
        for action in range(CHOICES):
            if masks[row, action]:
                best = max(best, logits[row, action])
        for action in range(CHOICES):
            if masks[row, action]:
                total += math.exp(logits[row, action] - best)
        normaliser = best + math.log(total)
        for action in range(CHOICES):
            logits[row, action] = logits[row, action] - normaliser if masks[row, action] else ILLEGAL


@compiled
def judge(
    critic: Critic,
    features: np.ndarray,
    privileged: np.ndarray,
    boxes: np.ndarray,
    summaries: np.ndarray,
    values: np.ndarray,
    room: np.ndarray,
) -> None:
    wide, narrow = summaries.shape[1], len(critic.secrets.bias)
    known, secret = room[0, : wide + narrow], room[1, :narrow]
    hidden, pair = room[1, : len(critic.hidden.bias)], room[2, :2]
    for row in range(len(values)):
        copy_array(known[:wide], summaries[row])
        known[wide:].fill(0)
        for box in range(BOXES):
            linear(critic.secrets, privileged[row, box], secret)
            add_product(critic.secret_boxes, boxes[row, box], secret)
            relu(secret)
            add_scaled(secret, 1 / 3, known[wide:])
        linear(critic.hidden, known, hidden)
        relu(hidden)
        linear(critic.value, hidden, pair)
        chance = 1 / (1 + math.exp(-2 * features[row, ODDS] - pair[0]))
        values[row] = chance - (1 - chance) / (4 * features[row, RIVALS]) + critic.is_shaped * pair[1]


def _head_of(scorer: Scorer) -> Head:
    return Head(weights_of(scorer.thing), layer_of(scorer.context), layer_of(scorer.out))


class CompiledNetwork:
    """A frozen copy of a shared network that has no memory. Several threads may call it at once."""

    def __init__(self, network: SharedNetwork) -> None:
        self.width, self.inputs = network.width, network.inputs
        layers = map(layer_of, (network.box[0], network.opponent[0], network.summary[0][0], network.summary[1][0]))
        eyes = (network.table_eyes, network.opponent_eyes) if network.knows_eyes else (None, None)
        self.trunk = Trunk(*layers, *map(weights_of, eyes))
        self.heads = [
            _head_of(one) for one in (network.box_actions, network.pushes, network.slot_actions, network.road_doors)
        ]
        self.lone_actions = layer_of(network.lone_actions)
        self.critic = Critic(
            layer_of(network.secrets),
            weights_of(network.secret_boxes),
            layer_of(network.critic[0]),
            layer_of(network.value),
            network.is_shaped,
        )

    def __deepcopy__(self, memo: object) -> "CompiledNetwork":
        return self

    def __call__(
        self, features: np.ndarray, mask: np.ndarray | None, privileged: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Log-probabilities if there is a `mask`, and values if there are `privileged` features."""
        if features.shape[1] != self.inputs:  # compiled code checks no bounds
            raise PixoError(f"this network reads {self.inputs} features, not {features.shape[1]}.")
        log_probabilities = np.empty((0 if mask is None else len(features), CHOICES), np.float32)
        values = np.empty(0 if privileged is None else len(features), np.float32)
        width, room = self.width, np.empty((3, len(self.trunk.first.weights) + 3 * self.width), np.float32)
        shapes = ((BOXES, width), (OPPONENTS, width // 2), (2 * width,))
        boxes, others, summaries = (np.empty((CHUNK, *shape), np.float32) for shape in shapes)
        for start in range(0, len(features), CHUNK):
            rows = slice(start, start + CHUNK)
            summarise(self.trunk, features[rows], boxes, others, summaries, room)
            if mask is not None:
                things = (
                    (boxes.reshape(CHUNK, -1), 0, BOXES),
                    (others.reshape(CHUNK, -1), 0, OPPONENTS),
                    (features[rows], OPPONENTS_END, CARD_WORDS),
                    (features[rows], SLOTS_END, DOORS),
                )
                shared = summaries, np.ascontiguousarray(mask[rows]), log_probabilities[rows], room
                for head, place, actions in zip(self.heads, things, HEAD_ACTIONS, strict=True):
                    score(head, *place, actions, *shared)
                finish_logits(self.lone_actions, *shared)
            if privileged is not None:
                judge(self.critic, features[rows], privileged[rows], boxes, summaries, values[rows], room)
        return log_probabilities, values
