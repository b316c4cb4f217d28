"""Seat a MaskablePPO from its zip file. Its own `load` would run the pickles in there, so we read only the weights."""

import io
import json
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import torch
from torch import nn

from pixo_ai.agents.adapters import FunctionAgent, senses_for
from pixo_ai.core.errors import PixoError

ACTIVATIONS = {kind.__name__: kind for kind in (nn.Tanh, nn.ReLU, nn.GELU, nn.SiLU, nn.ELU, nn.LeakyReLU)}
MAX_BYTES = 2**30  # of one member, unpacked
HIDDEN, OUTPUT = "mlp_extractor.policy_net.", "action_net."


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
        raise PixoError(f"{path} is not a whole MaskablePPO. Give the zip file that its save() wrote.") from None


def load_maskable_ppo(path: Path) -> FunctionAgent:
    """Its `MlpPolicy`, with any `net_arch` and a usual activation."""
    settings, weights = _read(path)
    activation = re.sub(r".*\.|'>", "", settings.get("activation_fn", "Tanh"))
    is_mlp = all(name.startswith(("mlp_extractor.", OUTPUT, "value_net.")) for name in weights)
    if not (is_mlp and activation in ACTIVATIONS and f"{OUTPUT}weight" in weights) or any(
        "features_extractor" in key for key in settings
    ):
        raise PixoError(
            f"{path} is not a plain MlpPolicy. Load it with MaskablePPO.load, and give pixo_ai.compare the model."
        )
    hidden = [name.removesuffix("weight") for name in weights if name.startswith(HIDDEN) and name.endswith("weight")]
    layers: list[nn.Module] = []
    for prefix in [*hidden, OUTPUT]:
        outputs, inputs = weights[f"{prefix}weight"].shape
        linear = nn.utils.skip_init(nn.Linear, inputs, outputs)
        linear.load_state_dict({name: weights[prefix + name] for name in ("weight", "bias")})
        layers += [linear, ACTIVATIONS[activation]()]
    size = weights[f"{[*hidden, OUTPUT][0]}weight"].shape[1]
    return FunctionAgent(Actor(*layers[:-1]).likeliest, batched=True, needs=senses_for(outputs, size=size))
