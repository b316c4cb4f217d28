"""The compiled passes of the shared network, against torch's."""

import numpy as np
import pytest
import torch

from pixo_ai import PixoError
from pixo_ai.learning.networks import masked_log_softmax
from pixo_ai.tasks.board.agents.learned.compiled_gradient import compiled_pass
from pixo_ai.tasks.board.agents.learned.compiled_network import CompiledNetwork
from pixo_ai.tasks.board.agents.learned.feature_columns import Features, MoveFeatures
from pixo_ai.tasks.board.agents.learned.features import FEATURES_SIZE
from pixo_ai.tasks.board.agents.learned.inputs import FEATURES
from pixo_ai.tasks.board.agents.learned.move_features import MOVES_SIZE
from pixo_ai.tasks.board.agents.learned.network import SharedLayers
from pixo_ai.tasks.board.agents.learned.shared import SharedNetwork
from pixo_ai.tasks.board.agents.learned.starting import grow, random_decisions
from pixo_ai.tasks.board.agents.protocol import briefing_for
from pixo_ai.tasks.board.game.rules import BOXES, Rules
from pixo_ai.tasks.board.table.privileged import PRIVILEGED_FEATURES
from pixo_ai.tasks.board.table.setup import Senses, Setup


@pytest.fixture(scope="module")
def inputs():
    """Informed features, masks and privileged features, from every phase of a game."""
    setup = Setup(Rules(players=5), [Senses(others_eyes="known")], split="play_val")
    features, sample, rng = FEATURES["informed"](), random_decisions(setup), np.random.default_rng(0)
    features.prepare(briefing_for(setup, setup.senses[0]))
    found, mask = features(sample.observation[::5]), sample.mask[::5].copy()
    assert mask.any(0).sum() > 35
    found[:, -6:] = rng.normal(size=(len(found), 6))
    return found, mask, rng.normal(size=(len(found), BOXES, PRIVILEGED_FEATURES)).clip(0).astype(np.float32)


def network_for(inputs, width, knows_eyes):
    features, mask, privileged = map(torch.from_numpy, inputs)
    features = features if knows_eyes else features[:, :-6].contiguous()
    torch.manual_seed(0)
    network = SharedNetwork(features.shape[1], width=width)
    torch.nn.init.normal_(network.value.weight)
    return network, (features, mask, privileged)


def torch_pass(network, features, mask, privileged):
    logits, values = network.heads(features, True, privileged)
    return logits * mask, values


@pytest.mark.parametrize(("width", "knows_eyes", "is_shaped"), [(64, False, False), (99, True, True), (2, True, False)])
def test_outputs_and_gradients_are_torchs(inputs, width, knows_eyes, is_shaped):
    network, given = network_for(inputs, width, knows_eyes)
    network.is_shaped, found = is_shaped, []
    weights = torch.randn(given[1].shape) * given[1], torch.randn(len(given[1]))
    for one_pass in (torch_pass, compiled_pass):
        outputs = one_pass(network, *given)
        loss = sum((output * weight).sum() for output, weight in zip(outputs, weights, strict=True))
        found.append([*outputs, *torch.autograd.grad(loss, list(network.parameters()))])
    for theirs, ours in zip(*found, strict=True):
        torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=2e-4)


def test_a_row_does_not_depend_on_its_batch_and_a_nan_is_not_lost(inputs):
    compiled = CompiledNetwork(network_for(inputs, 16, True)[0])
    whole, part = compiled(*inputs), compiled(*(array[300:303] for array in inputs))
    assert all(np.array_equal(all_rows[300:303], some) for all_rows, some in zip(whole, part, strict=True))
    features = inputs[0].copy()
    features[0, 70] = np.nan
    logits, values = compiled(features, *inputs[1:])
    assert np.isnan(logits).any(1).tolist() == np.isnan(values).tolist() == [True] + [False] * (len(values) - 1)
    with pytest.raises(PixoError, match="reads 574 features, not 568"):
        compiled(features[:, :-6], *inputs[1:])


def test_a_widened_network_computes_what_it_did_and_can_learn_to_use_what_is_new(inputs):
    (old, narrow_inputs), (new, wide_inputs) = network_for(inputs, 16, False), network_for(inputs, 40, True)
    grow(old, new)
    after = torch_pass(new, *wide_inputs)
    torch.testing.assert_close(after, torch_pass(old, *narrow_inputs))
    after[1].sum().backward()
    assert new.value.weight.grad[0, 16:].any()
    assert new.table_eyes.weight.grad.any()


def test_any_algorithm_gets_torchs_legal_logits_and_their_first_and_second_gradients(inputs):
    network, (features, mask, _) = network_for(inputs, 16, True)
    weights = list(network.parameters())
    found = []
    for forward in (SharedNetwork.forward, SharedLayers.forward):
        logits, values = forward(network, features)
        loss = (masked_log_softmax(logits, mask) * mask).square().mean() + values.square().mean()
        first = torch.autograd.grad(loss, weights, retain_graph=True)
        size = sum(one.square().sum() for one in torch.autograd.grad(loss, weights, create_graph=True))
        found.append([logits * mask, values, *first, *torch.autograd.grad(size, weights, materialize_grads=True)])
        assert logits.abs().max() < 10  # also those of illegal actions, which an algorithm may add up
    torch.testing.assert_close(*found, rtol=1e-3, atol=2e-4)


def test_the_head_of_free_doors_is_torchs_and_its_rolled_doors_are_described_as_with_the_die():
    setup = Setup(Rules(door_choice="free"), [Senses(others_eyes="known")], split="play_val")
    informed, sample = FEATURES["informed"](), random_decisions(setup)
    informed.prepare(briefing_for(setup, setup.senses[0]))
    found = informed(sample.observation[::5])
    features, mask = torch.from_numpy(found), torch.from_numpy(sample.mask[::5].copy())
    network = SharedNetwork(features.shape[1], 64, width=16)
    weights, results = torch.randn(mask.shape) * mask, []
    for forward in (SharedNetwork.forward, SharedLayers.forward):
        logits = forward(network, features)[0] * mask
        gradients = torch.autograd.grad((logits * weights).sum(), list(network.parameters()), materialize_grads=True)
        results.append([logits, *gradients])
    assert results[0][0][:, 40:].any(0).all()
    torch.testing.assert_close(*results, rtol=1e-3, atol=2e-4)

    boxes = found[:, :FEATURES_SIZE].copy().view(Features.dtype)[:, 0]["boxes"]
    moves = found[:, -MOVES_SIZE:].copy().view(MoveFeatures.dtype).reshape(-1, BOXES, 4)
    rolled = moves[moves["is_rolled"] > 0]
    boxes = boxes[moves["is_rolled"].any(2)]
    assert len(rolled) > 100
    for name, usual in {"hope": "hope_then", "worth": "worth_then", "closes": "closes", "wins": "wins_then"}.items():
        assert rolled[name] == pytest.approx(boxes["guess"][usual])
    assert rolled["rank"] == pytest.approx(boxes["own"]["rank_with_rolled_door"])
