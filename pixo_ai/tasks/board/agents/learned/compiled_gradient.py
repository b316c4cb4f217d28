"""The backward pass of `SharedLayers`, compiled, for updates on a CPU. It mirrors `compiled_network.py`.

A `delta` is the gradient of the loss with respect to some activations. Losses and optimisers stay torch's.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.tasks.board.agents.learned.compiled_layers import add_outer, add_product, add_scaled
from pixo_ai.tasks.board.agents.learned.compiled_network import (
    BOX_SHARE,
    BOXES_END,
    HEAD_ACTIONS,
    IS_PRESENT,
    OPPONENT_SHARE,
    OPPONENTS,
    TABLE_END,
    Activations,
    CompiledNetwork,
    CriticActivations,
    TrunkActivations,
    scorers_of,
)
from pixo_ai.tasks.board.agents.learned.features import FEATURES_SIZE, RIVALS
from pixo_ai.tasks.board.agents.learned.network import SharedLayers
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.rules import BOXES

NO_MATRIX, NO_VECTOR = np.zeros((0, 0), np.float32), np.zeros(0, np.float32)
NEGLIGIBLE = 1e-12  # a smaller delta would only breed subnormal numbers, which are slow


class Gradient(NamedTuple):
    """Of one layer, summed over the rows so far."""

    weights: np.ndarray  # [outputs, inputs], to pass a delta back by; none where the inputs are features
    of_weights: np.ndarray  # [inputs, outputs]
    of_bias: np.ndarray  # none where it has none


@compiled
def back(layer: Gradient, inputs: np.ndarray, delta: np.ndarray, input_delta: np.ndarray) -> None:
    """Add to a layer's gradient, and to the delta of its inputs."""
    add_scaled(delta, 1.0, layer.of_bias)
    add_outer(layer.of_weights, inputs, delta)
    add_product(layer.weights, delta, input_delta[: layer.weights.shape[1]])


@inlined
def back_through_relu(outputs: np.ndarray, delta: np.ndarray) -> None:
    for index in range(len(delta)):
        delta[index] *= np.float32(outputs[index] > 0)


@compiled
def back_through_layer(
    layer: Gradient, inputs: np.ndarray, outputs: np.ndarray, deltas: np.ndarray, input_deltas: np.ndarray
) -> None:
    """Through a large layer and its ReLU, with one matrix at a time in the cache. It overwrites `input_deltas`."""
    for row in range(len(deltas)):
        back_through_relu(outputs[row], deltas[row])
        add_scaled(deltas[row], 1.0, layer.of_bias)
        add_outer(layer.of_weights, inputs[row], deltas[row])
    for row in range(len(deltas)):
        input_deltas[row].fill(0)
        add_product(layer.weights, deltas[row], input_deltas[row])


@compiled
def back_through_value(
    value: Gradient,
    is_shaped: bool,
    features: np.ndarray,
    at: CriticActivations,
    deltas: np.ndarray,
    hidden_deltas: np.ndarray,
    room: np.ndarray,
) -> None:
    pair = room[0, :2]
    for row in range(len(deltas)):
        slope = at.chance[row] * (1 - at.chance[row]) * (1 + 1 / (4 * features[row, RIVALS]))
        pair[0], pair[1] = deltas[row] * slope, deltas[row] * is_shaped
        hidden_deltas[row].fill(0)
        back(value, at.hidden[row], pair, hidden_deltas[row])


@compiled
def back_through_secrets(
    layers: tuple[Gradient, ...],
    privileged: np.ndarray,
    boxes: np.ndarray,
    outputs: np.ndarray,
    known_deltas: np.ndarray,
    box_deltas: np.ndarray,
    room: np.ndarray,
) -> None:
    """It overwrites `box_deltas`."""
    secrets, secret_boxes = layers
    narrow, width = secret_boxes.weights.shape
    delta, unused = room[0, :narrow], room[1]
    for row in range(len(privileged)):
        box_deltas[row].fill(0)
        for box in range(privileged.shape[1]):
            delta.fill(0)
            add_scaled(known_deltas[row, -narrow:], BOX_SHARE, delta)
            back_through_relu(outputs[row, box], delta)
            back(secrets, privileged[row, box], delta, unused)
            back(secret_boxes, boxes[row, box * width :], delta, box_deltas[row, box * width :])


@compiled
def back_through_lone_actions(
    lone_actions: Gradient,
    summary: np.ndarray,
    masks: np.ndarray,
    deltas: np.ndarray,
    summary_deltas: np.ndarray,
    room: np.ndarray,
) -> None:
    """It also clears the deltas of all logits that were not worked out."""
    pair = room[0, :2]
    for row in range(len(masks)):
        for action in range(masks.shape[1]):
            deltas[row, action] *= masks[row, action] & (abs(deltas[row, action]) > NEGLIGIBLE)
        pair[0], pair[1] = deltas[row, Action.NEW_CARD], deltas[row, Action.PASS]
        if pair[0] or pair[1]:
            back(lone_actions, summary[row], pair, summary_deltas[row])


@compiled
def back_through_head(
    layers: tuple[Gradient, ...],
    things: np.ndarray,
    start: int,
    actions: np.ndarray,
    summary: np.ndarray,
    hidden: np.ndarray,
    logit_deltas: np.ndarray,
    thing_deltas: np.ndarray,
    summary_deltas: np.ndarray,
    room: np.ndarray,
) -> None:
    thing, context, out = layers
    columns, units = thing.of_weights.shape
    context_delta, hidden_delta, pair = room[0, :units], room[1, :units], room[2, : len(out.of_bias)]
    for row in range(len(logit_deltas)):
        has_context = False
        for number in range(hidden.shape[1]):
            pair[0], pair[-1] = logit_deltas[row, actions[0] + number], logit_deltas[row, actions[1] + number]
            if pair[0] or pair[-1]:
                if not has_context:
                    context_delta.fill(0)
                    has_context = True
                hidden_delta.fill(0)
                back(out, hidden[row, number], pair, hidden_delta)
                back_through_relu(hidden[row, number], hidden_delta)
                back(
                    thing, things[row, start + number * columns :], hidden_delta, thing_deltas[row, number * columns :]
                )
                add_scaled(hidden_delta, 1.0, context_delta)
        if has_context:
            back(context, summary[row], context_delta, summary_deltas[row])


@compiled
def back_through_things(
    layers: tuple[Gradient, ...],
    features: np.ndarray,
    at: TrunkActivations,
    deltas: TrunkActivations,
    unused: np.ndarray,
) -> None:
    boxes, opponents, table_eyes, opponent_eyes = layers
    (box_columns, width), (opponent_columns, narrow) = boxes.of_weights.shape, opponents.of_weights.shape
    for row in range(len(features)):
        eyes, joined_delta = features[row, FEATURES_SIZE:], deltas.joined[row]
        add_outer(table_eyes.of_weights, eyes, deltas.hidden[row])
        for box in range(BOXES):
            delta = deltas.boxes[row, box * width : (box + 1) * width]
            add_scaled(joined_delta[TABLE_END:], BOX_SHARE, delta)
            back_through_relu(at.boxes[row, box * width :], delta)
            back(boxes, features[row, TABLE_END + box * box_columns :], delta, unused)
        for other in range(OPPONENTS):
            opponent = features[row, BOXES_END + other * opponent_columns :]
            if opponent[IS_PRESENT]:
                delta = deltas.others[row, other * narrow : (other + 1) * narrow]
                add_scaled(joined_delta[TABLE_END + width :], OPPONENT_SHARE, delta)
                back_through_relu(at.others[row, other * narrow :], delta)
                back(opponents, opponent, delta, unused)
                add_outer(opponent_eyes.of_weights, eyes[1 + other :], delta)


class Gradients:
    """Those of all a network's layers."""

    def __init__(self, network: SharedLayers) -> None:
        self.sums: dict[Tensor, Tensor] = {}  # by weight
        eyes = (network.table_eyes, network.opponent_eyes) if network.knows_eyes else (None, None)
        self.things = tuple(
            self._of(layer, reads_features=True) for layer in (network.box[0], network.opponent[0], *eyes)
        )
        self.first, self.second = self._of(network.summary_layer(0)), self._of(network.summary_layer(1))
        self.heads = [
            (
                self._of(scorer.thing, scorer not in (network.box_actions, network.pushes)),
                self._of(scorer.context),
                self._of(scorer.out),
            )
            for scorer in scorers_of(network)
        ]
        self.lone_actions = self._of(network.lone_actions)
        self.secrets = self._of(network.secrets, reads_features=True), self._of(network.secret_boxes)
        self.critic, self.value = self._of(network.critic[0]), self._of(network.value)

    def _of(self, layer: nn.Module | None, reads_features: bool = False) -> Gradient:
        if not isinstance(layer, nn.Linear):
            return Gradient(NO_MATRIX, NO_MATRIX, NO_VECTOR)
        self.sums[layer.weight] = (of_weights := torch.zeros(layer.in_features, layer.out_features)).T
        of_bias = (
            NO_VECTOR
            if layer.bias is None
            else self.sums.setdefault(layer.bias, torch.zeros(layer.out_features)).numpy()
        )
        return Gradient(NO_MATRIX if reads_features else layer.weight.detach().numpy(), of_weights.numpy(), of_bias)


def backward(
    network: SharedLayers,
    inputs: list[np.ndarray],
    at: Activations,
    logit_deltas: np.ndarray,
    value_deltas: np.ndarray,
    room: np.ndarray,
) -> Gradients:
    (features, mask, privileged) = inputs
    trunk = at.trunk
    critic = at.critic
    of = Gradients(network)
    deltas = TrunkActivations(*map(np.empty_like, trunk))
    hidden = np.empty_like(critic.hidden)
    known = np.empty_like(critic.known)
    back_through_value(of.value, network.is_shaped, features, critic, value_deltas, hidden, room)
    back_through_layer(of.critic, critic.known, critic.hidden, hidden, known)
    back_through_secrets(of.secrets, privileged, trunk.boxes, critic.secrets, known, deltas.boxes, room)
    deltas.summary[:], deltas.others[:] = known[:, : trunk.summary.shape[1]], 0

    back_through_lone_actions(of.lone_actions, trunk.summary, mask, logit_deltas, deltas.summary, room)
    # The other heads read features, which have no delta, and so write nothing.
    thing_deltas = (deltas.boxes, *[deltas.others] * 4)
    for layers, things, actions, units, written in zip(
        of.heads, at.things(features), HEAD_ACTIONS, at.heads, thing_deltas, strict=False
    ):
        back_through_head(layers, *things, actions, trunk.summary, units, logit_deltas, written, deltas.summary, room)

    back_through_layer(of.second, trunk.hidden, trunk.summary, deltas.summary, deltas.hidden)
    back_through_layer(of.first, trunk.joined, trunk.hidden, deltas.hidden, deltas.joined)
    back_through_things(of.things, features, trunk, deltas, room[0])
    return of


class CompiledPass(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, network: SharedLayers, inputs: Any, *weights: Tensor) -> tuple[Tensor, ...]:
        features, mask, privileged = inputs
        frozen = CompiledNetwork(network)
        context.network = network
        context.inputs = inputs
        context.weights = weights
        context.at = frozen.activations(len(features))
        context.room = frozen.room()
        return tuple(map(torch.from_numpy, frozen(features, mask, privileged, context.at)))

    @staticmethod
    def backward(context: Any, *deltas: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():  # a gradient of the gradient is asked for, as in TRPO, and only torch has one
            features, mask, privileged = map(torch.from_numpy, context.inputs)
            logits, values = context.network.heads(features, True, privileged)
            return None, None, *torch.autograd.grad((logits * mask, values), context.weights, deltas, create_graph=True)
        logit_deltas, value_deltas = (delta.numpy().copy() for delta in deltas)
        gradients = backward(context.network, context.inputs, context.at, logit_deltas, value_deltas, context.room)
        return None, None, *(gradients.sums[weight] for weight in context.weights)


def compiled_pass(network: SharedLayers, features: Tensor, mask: Tensor, privileged: Tensor) -> tuple[Tensor, Tensor]:
    """Logits for the actions of a mask, and values, through which torch can pass a gradient back to the weights."""
    inputs: Any = [tensor.contiguous().numpy() for tensor in (features, mask, privileged)]
    weights = list(network.parameters())
    if torch.is_grad_enabled() and len(features) and all(weight.requires_grad for weight in weights):
        return CompiledPass.apply(network, inputs, *weights)
    if torch.is_grad_enabled() and any(weight.requires_grad for weight in weights):
        return network.heads(features, True, privileged)
    logits, values = CompiledNetwork(network)(*inputs)
    return torch.from_numpy(logits), torch.from_numpy(values)
