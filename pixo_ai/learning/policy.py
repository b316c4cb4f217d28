"""A learned policy as an agent, and its file."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import nn

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, recall_part, remember_part
from pixo_ai.drawings.render import SHEET
from pixo_ai.eyes.no_eyes import NO_EYES
from pixo_ai.harness.agents import Agent
from pixo_ai.harness.players import another_task
from pixo_ai.learning.cnn import CNN
from pixo_ai.learning.features import FEATURES, Scaling, scaled
from pixo_ai.learning.networks import GRU, MLP, device_of, has_memory, initial_state, masked_log_softmax, one_step
from pixo_ai.learning.packing import Packing, let_unpack, packed, shapes_in
from pixo_ai.nn.checkpoints import set_weights, weights_of

NETWORKS = {"mlp": MLP, "gru": GRU, "cnn": CNN}


@dataclass(frozen=True)
class Interface:
    """What a policy reads and what it chooses among."""

    columns: int  # of the observation; slices that are appended later are not its concern
    inputs: int
    actions: int
    observe: str | None = None  # the seat's setting, if its features read sheets
    words: tuple[str, ...] | None = None  # the vocabulary, if its network picks the words
    scaling: Scaling = ()  # of its largest features
    sheet_size: int = SHEET
    has_eyes: bool = True
    packing: Packing = ()  # if its features are a dict; `inputs` then counts their bytes


class Policy(Agent):
    """Features and a network. It plays its likeliest action.

    Attributes:
        learned: What it was trained with, starting with the `task`.
        built_in: The features and the networks that its file may name without a module.
    """

    built_in: ClassVar[Mapping[str, Mapping[str, Any]]] = {"features": FEATURES, "network": NETWORKS}

    def __init__(self, features: Part, network: Part, interface: Interface) -> None:
        self.parts = {"features": features, "network": network}
        self.interface = interface
        self.learned: dict[str, Any] = {}
        self.features = features.build()
        inputs = shapes_in(interface.packing) if interface.packing else interface.inputs
        self.network = network.build(inputs, interface.actions)
        if not isinstance(self.network, nn.Module):
            raise PixoError(f"the network {network.name} is not a torch module. See docs/parts.md.")
        if self.network is network.target:  # the user's own object stays as it is
            self.network = copy.deepcopy(self.network)
        if interface.packing:
            let_unpack(self.network, interface.packing)
        self.network.eval()

    @property
    def reads_beliefs(self) -> bool:  # type: ignore[override]
        return self.interface.has_eyes

    @property
    def needs(self) -> dict[str, Any]:  # type: ignore[override]
        return self.fixed_needs

    @property
    def fixed_needs(self) -> dict[str, Any]:
        """The settings without which it could not read its seat, or choose in it."""
        interface = self.interface
        needs: dict[str, Any] = {}
        if not interface.has_eyes:
            needs["eyes"] = NO_EYES
        if interface.observe:
            needs |= {"observe": interface.observe, "sheet_size": interface.sheet_size}
        if interface.words:
            needs["guess"] = "words"
        return needs

    @property
    def own_parts(self) -> dict[str, Part]:
        """Those that a user wrote."""
        return {kind: part for kind, part in self.parts.items() if not part.is_built_in}

    @property
    def modules(self) -> nn.ModuleDict:
        """All that has weights."""
        return nn.ModuleDict({"network": self.network})

    @property
    def is_recurrent(self) -> bool:
        return has_memory(self.network)

    def frozen(self) -> Self:
        """A copy to play with, which later updates leave as it is."""
        return copy.deepcopy(self)

    def first_memories(self, count: int) -> np.ndarray:
        """For a recurrent policy: the states with which seats begin."""
        return initial_state(self.network, count).cpu().numpy()  # type: ignore[union-attr]

    def recalled(self, decisions: Any) -> np.ndarray | None:
        """The memory of each decision's seat, as a new array."""
        if not self.is_recurrent:
            return None
        memories = self.memories[decisions.games]
        memories[decisions.new_game] = self.first_memories(1)
        return memories

    def prepare(self, briefing: Any) -> None:
        if (learned := self.learned.get("task", briefing.task)) != briefing.task:
            raise another_task("this policy", learned, briefing.task)
        if self.interface.words and tuple(self.interface.words) != briefing.words:
            raise PixoError("this policy picks words by their numbers, so it plays only the words that it learned on.")
        size, actions = briefing.sizes
        has_more = (size, actions) != (self.interface.columns, self.interface.actions)
        has_less = size < self.interface.columns or actions < self.interface.actions
        if has_less or (has_more and not briefing.only_appends):
            raise PixoError(
                f"this policy reads {self.interface.columns} numbers of an observation and has "
                f"{self.interface.actions} actions, and here there are {size} and {actions}. Give it the settings that "
                "it learned with."
            )
        if hasattr(self.features, "prepare"):
            self.features.prepare(briefing)
        if self.is_recurrent:
            self.memories = self.first_memories(briefing.capacity).copy()

    def features_of(self, observations: np.ndarray, sheets: np.ndarray | None = None) -> np.ndarray:
        vectors = observations[:, : self.interface.columns]
        shown = {"observation": vectors, "sheets": sheets} if self.interface.observe else vectors
        if self.interface.packing:
            return packed(self.features(shown), self.interface.packing)
        features = np.ascontiguousarray(self.features(shown), np.float32)
        return scaled(features, np.array(self.interface.scaling, np.float32))

    def legal(self, decisions: Any) -> np.ndarray:
        """The mask of its network's actions."""
        return decisions.mask[:, : self.interface.actions]

    def as_played(self, actions: np.ndarray) -> np.ndarray:
        """Its network's actions, as its seat numbers them."""
        return actions

    @torch.no_grad()
    def log_probabilities(self, decisions: Any) -> np.ndarray:
        """Of each action of each decision."""
        device = device_of(self.network)
        features = torch.from_numpy(self.features_of(decisions.observation, decisions.sheets)).to(device)
        mask = torch.from_numpy(self.legal(decisions)).to(device)
        memories = self.recalled(decisions)
        state = None if memories is None else torch.from_numpy(memories).to(device)
        logits, _, state = one_step(self.network, features, state)
        if state is not None:
            self.memories[decisions.games] = state.cpu().numpy()
        return masked_log_softmax(logits, mask).cpu().numpy()

    def act(self, decisions: Any) -> np.ndarray:
        log_probabilities = self.log_probabilities(decisions)
        if np.isnan(log_probabilities).any():
            raise PixoError("its network gave logits that are not finite: its training diverged, or a feature is NaN")
        actions = self.as_played(np.where(self.legal(decisions), log_probabilities, -np.inf).argmax(1))
        return actions if self.interface.words else decisions.with_best_words(actions)

    def header(self) -> dict[str, Any]:
        """What its file says of it, beside what it learned."""
        parts = {kind: remember_part(part) for kind, part in self.parts.items()}
        return {"parts": parts, "interface": asdict(self.interface)}

    def save(self, path: Path, **remarks: Any) -> None:
        """`remarks` join what its file says that it learned."""
        weights = weights_of(self.modules)
        learned = self.learned | remarks | {"hash": fingerprint(*weights.values())}
        save_arrays(path, "policy", weights, self.header() | {"learned": learned})

    @classmethod
    def rebuilt(cls, parts: Mapping[str, Part], header: Mapping[str, Any], path: Path) -> Self:
        """As its header describes it, with new weights."""
        return cls(parts["features"], parts["network"], Interface(**header["interface"]))

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, header = load_arrays(path, "policy")
        try:
            parts = {kind: recall_part(kind, header["parts"][kind], ours, path) for kind, ours in cls.built_in.items()}
            with torch.random.fork_rng([]):
                policy = cls.rebuilt(parts, header, path)
            policy.learned = header["learned"]
            set_weights(policy.modules, arrays)
        except (KeyError, TypeError, RuntimeError):
            raise PixoError(
                f"the weights in {path} do not fit its network. Restore the network's code, or train the policy again."
            ) from None
        return policy
