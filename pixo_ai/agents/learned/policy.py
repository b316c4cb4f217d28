"""A learned policy as an agent, and its file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from pixo_ai.agents.learned.features import FEATURES_VERSION, features_of
from pixo_ai.agents.learned.network import MEMORY, PolicyNetwork
from pixo_ai.agents.learned.pixels import PixelEncoder
from pixo_ai.agents.learned.trace import Trace
from pixo_ai.agents.protocol import Agent, Briefing, Decisions
from pixo_ai.agents.scripted.fitting import fit_deck
from pixo_ai.core.errors import PixoError
from pixo_ai.game.actions import CHOICES
from pixo_ai.game.rules import BOXES
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.store.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.table.layout import LAYOUT
from pixo_ai.vision.networks import ClassifierConfig


class Policy(Agent):
    """It plays its most likely action. `learned` says what it was trained with: eyes, drawings, splits."""

    def __init__(
        self, network: PolicyNetwork, sight: PixelEncoder | None = None, learned: dict[str, Any] | None = None
    ) -> None:
        self.network, self.sight, self.learned = network, sight, learned or {}
        self.needs = {"observe": "pixels", "guess": "words"} if sight else {}
        if network.recurrent:
            self.needs = {**self.needs, "guess": "words"}
        if self.learned.get("memory") == "none":
            self.needs = {**self.needs, "memory": "none"}

    @property
    def modules(self) -> nn.ModuleDict:
        return nn.ModuleDict({"network": self.network, **({"sight": self.sight} if self.sight else {})})

    def prepare(self, briefing: Briefing) -> None:
        self.fit = fit_deck(briefing.train_deck)
        self.memories = torch.zeros(briefing.capacity if self.network.recurrent else 0, BOXES, MEMORY)
        self.trace = Trace(briefing.capacity) if self.network.recurrent else None
        if self.sight:
            self.sight.prepare(briefing.words)

    def perceive(self, decisions: Decisions) -> np.ndarray:
        if self.sight:
            self.sight.look(decisions)
        if self.trace:
            self.trace.recall(decisions)
        return features_of(decisions.observation, self.fit)

    @torch.no_grad()
    def think(
        self, decisions: Decisions, secrets: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The features of the decisions, the log-probabilities of their actions, and their values."""
        features, past = self.perceive(decisions), None
        if self.network.recurrent:
            past = self.memories[decisions.games] * torch.tensor(~decisions.new_game)[:, None, None]
        mask = torch.from_numpy(decisions.mask[:, :CHOICES])
        told = None if secrets is None else torch.from_numpy(secrets)
        log_probabilities, values = self.network(torch.from_numpy(features), mask, told, past)
        if past is not None:
            # Saying a word is no decision of the network's, and leaves no trace in its memory.
            is_choice = mask.any(1)
            self.memories[torch.from_numpy(decisions.games)[is_choice]] = past[is_choice]
        return features, log_probabilities.numpy(), values.numpy()

    def act(self, decisions: Decisions) -> np.ndarray:
        return decisions.with_best_words(self.think(decisions)[1].argmax(1))

    def save(self, path: Path) -> None:
        header = {
            "layout": [LAYOUT, FEATURES_VERSION],
            "network": {"width": self.network.width, "recurrent": self.network.recurrent},
            "sight": self.sight and {"shape": asdict(self.sight.shape), "words": self.sight.words},
            "learned": self.learned | {"hash": fingerprint(*weights_of(self.modules).values())},
        }
        save_arrays(path, "policy", weights_of(self.modules), header)

    @classmethod
    def load(cls, path: Path) -> "Policy":
        arrays, header = load_arrays(path, "policy")
        if header.get("layout") != [LAYOUT, FEATURES_VERSION]:
            raise PixoError(
                f"{path} learned on the observation layout {header.get('layout')}, but this table's is "
                f"{[LAYOUT, FEATURES_VERSION]}, so it would misread the game. Train it again with this version."
            )
        try:
            with torch.random.fork_rng([]):
                sight = header["sight"] and PixelEncoder(
                    ClassifierConfig(**header["sight"]["shape"]), header["sight"]["words"]
                )
                policy = cls(PolicyNetwork(**header["network"]), sight, header["learned"])
            set_weights(policy.modules, arrays)
        except (KeyError, TypeError, RuntimeError):
            raise PixoError(f"the weights in {path} do not fit its network. Copy or train the policy again.") from None
        return policy
