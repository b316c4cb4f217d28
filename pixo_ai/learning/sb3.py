"""Seat a PPO, A2C, DQN or MaskablePPO of Stable-Baselines3. It plays the legal action that it scores highest.

A model's own `load` would run the pickles in its zip file, so of such a file we read only the weights.
"""

import inspect
import io
import json
import pickle
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from pixo_ai.core.errors import PixoError
from pixo_ai.harness.function_agents import ModelAgent

ACTIVATIONS = {kind.__name__: kind for kind in (nn.Tanh, nn.ReLU, nn.GELU, nn.SiLU, nn.ELU, nn.LeakyReLU)}
MAX_BYTES = 2**30  # of one member, unpacked
HIDDEN, OUTPUT, Q_NETWORK = "mlp_extractor.policy_net.", "action_net.", "q_net.q_net."
MLP_WEIGHTS = ("mlp_extractor.", OUTPUT, "value_net.", Q_NETWORK, "q_net_target.q_net.")


class Actor(nn.Sequential):
    @torch.no_grad()
    def likeliest(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(masks, self(torch.from_numpy(observations)).numpy(), -np.inf).argmax(1)


def _read(path: Path) -> tuple[dict, dict[str, torch.Tensor]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.file_size > MAX_BYTES for member in archive.infolist()):
                raise PixoError(f"{path} unpacks to over {MAX_BYTES >> 30} GB, which is the limit.")
            weights = torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True)
            return json.loads(archive.read("data"))["policy_kwargs"], weights
    except (KeyError, zipfile.BadZipFile, json.JSONDecodeError, pickle.UnpicklingError, RuntimeError):
        raise PixoError(
            f"{path} is not a whole model of Stable-Baselines3. Give the zip file that its save() wrote."
        ) from None


def _layers_of(weights: dict[str, torch.Tensor]) -> list[str]:
    """The prefixes of the linear layers from the observation to the actions' scores, in their order."""
    kept = [name for name in weights if name.startswith((HIDDEN, OUTPUT, Q_NETWORK)) and name.endswith("weight")]
    return [name.removesuffix("weight") for name in kept]


def load_model(path: Path) -> ModelAgent:
    """Its `MlpPolicy`, with any `net_arch` and a usual activation."""
    settings, weights = _read(path)
    prefixes = _layers_of(weights)
    usual = "ReLU" if Q_NETWORK + "0." in prefixes else "Tanh"
    activation = re.sub(r".*\.|'>", "", settings.get("activation_fn", usual))
    is_mlp = all(name.startswith(MLP_WEIGHTS) for name in weights) and "features_extractor_class" not in settings
    if not (is_mlp and prefixes and activation in ACTIVATIONS):
        raise PixoError(f"{path} is not a plain MlpPolicy. Load it yourself, and give pixo_ai.compare the model.")
    layers: list[nn.Module] = []
    for prefix in prefixes:
        outputs, inputs = weights[f"{prefix}weight"].shape
        linear = nn.utils.skip_init(nn.Linear, inputs, outputs)
        linear.load_state_dict({name: weights[prefix + name] for name in ("weight", "bias")})
        layers += [linear, ACTIVATIONS[activation]()]
    return ModelAgent(Actor(*layers[:-1]).likeliest, weights[f"{prefixes[0]}weight"].shape[1], outputs)


@torch.no_grad()
def _best_legal(policy: Any, observations: Any, masks: np.ndarray) -> np.ndarray:
    policy.set_training_mode(False)
    given = policy.obs_to_tensor(observations)[0]
    scores = policy.q_net(given) if hasattr(policy, "q_net") else policy.get_distribution(given).distribution.logits
    return np.where(masks, scores.cpu().numpy(), -np.inf).argmax(1)


def _masked_prediction(model: Any, observations: Any, masks: np.ndarray) -> np.ndarray:
    return model.predict(observations, action_masks=masks, deterministic=True)[0]


def from_model(model: Any) -> ModelAgent:
    """A model that is in memory."""
    policy = getattr(model, "policy", None)
    if "action_masks" in inspect.signature(model.predict).parameters:
        function = partial(_masked_prediction, model)
    elif hasattr(policy, "q_net") or (hasattr(policy, "get_distribution") and not hasattr(policy, "lstm_actor")):
        function = partial(_best_legal, policy)
    else:
        raise PixoError(
            f"we cannot mask the actions of a {type(model).__name__}. Give a function of an observation and a mask."
        )
    spaces = getattr(model.observation_space, "spaces", {"observation": model.observation_space})
    sheets = spaces["sheets"].shape if "sheets" in spaces else ()
    return ModelAgent(function, spaces["observation"].shape[0], int(model.action_space.n), sheets)
