"""A policy at the board. It may play in compiled code, keep a memory, and read the sheets with eyes of its own."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part
from pixo_ai.eyes.config import ClassifierConfig
from pixo_ai.learning.networks import device_of, masked_log_softmax
from pixo_ai.learning.policy import Interface, Policy
from pixo_ai.nn.devices import CPU
from pixo_ai.tasks.board.agents.learned.compiled_network import CompiledNetwork
from pixo_ai.tasks.board.agents.learned.features import FEATURES_VERSION
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED, FEATURES
from pixo_ai.tasks.board.agents.learned.network import MEMORY, SharedNetwork
from pixo_ai.tasks.board.agents.learned.pixels import PixelEncoder
from pixo_ai.tasks.board.agents.learned.trace import Trace
from pixo_ai.tasks.board.agents.protocol import BOARD, Briefing, Decisions
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import EYES_SIZE, LAYOUT, SHAPES


@dataclass(frozen=True)
class BoardInterface(Interface):
    knows_eyes: bool = False  # whether its last columns tell of the eyes at the table
    drafts: int = 1  # how many its network chooses among


class BoardPolicy(Policy):
    built_in: ClassVar = {
        "features": {**FEATURES, **Policy.built_in["features"]},
        "network": {"shared": SharedNetwork, **Policy.built_in["network"]},
    }
    interface: BoardInterface

    def __init__(self, features: Part, network: Part, interface: BoardInterface) -> None:
        super().__init__(features, network, interface)
        self.encoder: PixelEncoder | None = None
        self.compiled: CompiledNetwork | None = None
        self.eyes_start = interface.columns - EYES_SIZE

    @property
    def compiles(self) -> bool:
        """Whether it plays in compiled code, with the weights that it had at `prepare`."""
        return type(self.network) is SharedNetwork and not self.network.recurrent

    def frozen(self) -> Self:
        """A copy to play with, which later updates leave as it is."""
        policy = copy.deepcopy(self)
        if self.compiles:
            policy.network.to(CPU)
        return policy

    @property
    def is_recurrent(self) -> bool:
        return isinstance(self.network, SharedNetwork) and self.network.recurrent

    @property
    def needs(self) -> dict[str, Any]:  # type: ignore[override]
        return ({"memory": "none"} if self.learned.get("memory") == "none" else {}) | self.fixed_needs

    @property
    def fixed_needs(self) -> dict[str, Any]:
        needs = super().fixed_needs
        if self.encoder:
            needs.setdefault("observe", "pixels")
        if self.encoder or self.is_recurrent:
            needs["guess"] = "words"
        if self.interface.knows_eyes:
            needs["others_eyes"] = "known"
        if self.interface.drafts > 1:
            needs["drafts"] = self.interface.drafts
        return needs

    @property
    def modules(self) -> nn.ModuleDict:
        return nn.ModuleDict({"network": self.network, **({"sight": self.encoder} if self.encoder else {})})

    def prepare(self, briefing: Briefing) -> None:
        numbers_actions = self.interface.drafts > 1 or self.interface.words  # as its own seat did
        if numbers_actions and briefing.task == BOARD:
            _check_drafts(self.interface.drafts, briefing.senses.drafts)
        super().prepare(briefing)
        if self.interface.knows_eyes:
            self.eyes_start = briefing.senses.layout(len(briefing.words)).eyes_start
        self.compiled = CompiledNetwork(self.network) if self.compiles else None
        self.memories = np.zeros((briefing.capacity if self.is_recurrent else 0, BOXES, MEMORY), np.float32)
        self.trace = Trace(briefing.capacity) if self.is_recurrent else None
        if self.encoder:
            self.encoder.prepare(briefing.words)

    def features_of(self, observations: np.ndarray, sheets: np.ndarray | None = None) -> np.ndarray:
        if self.eyes_start + EYES_SIZE != self.interface.columns:  # its seat has words that it does not read
            eyes = observations[:, self.eyes_start : self.eyes_start + EYES_SIZE]
            observations = np.concatenate([observations[:, : self.interface.columns - EYES_SIZE], eyes], 1)
        return super().features_of(observations, sheets)

    def perceive(self, decisions: Decisions) -> np.ndarray:
        if self.encoder:
            self.encoder.look(decisions)
        if self.trace:
            self.trace.recall(decisions)
        return self.features_of(decisions.observation, decisions.sheets)

    def evaluate(
        self,
        features: Tensor,
        mask: Tensor | None,
        privileged: Tensor | None = None,
        past: Tensor | list[int] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Log-probabilities if there is a `mask`, and values if there are `privileged` features.

        Only the shared network reads those features, and a `past`.
        """
        if isinstance(self.network, SharedNetwork):
            logits, values = self.network.heads(features, mask is not None, privileged, past)
        else:
            logits, values = self.network(features)
        return logits if mask is None else masked_log_softmax(logits, mask), values.float().flatten()

    def predict(
        self,
        features: np.ndarray,
        mask: np.ndarray | None,
        privileged: np.ndarray | None = None,
        memories: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """`evaluate` for play, on arrays. The `memories` are updated in place."""
        if self.compiled:
            return self.compiled(features, mask, privileged)
        device = device_of(self.network)
        given: list[Any] = [
            None if array is None else torch.from_numpy(array).to(device)
            for array in (features, mask, privileged, memories)
        ]
        with torch.no_grad():
            log_probabilities, values = self.evaluate(*given)
        if memories is not None:
            memories[:] = given[-1].cpu().numpy()
        return log_probabilities.cpu().numpy(), values.cpu().numpy()

    def think(
        self, decisions: Decisions, privileged: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The features of the decisions, the log-probabilities of their actions, and their values."""
        features = self.perceive(decisions)
        mask = decisions.mask[:, : self.interface.actions]
        past = None
        if self.is_recurrent:
            past = self.memories[decisions.games] * ~decisions.new_game[:, None, None]
        log_probabilities, values = self.predict(features, mask, privileged, past)
        if past is not None:
            # Saying a word is no decision of the network's, and leaves no trace in its memory.
            is_choice = mask.any(1)
            self.memories[decisions.games[is_choice]] = past[is_choice]
        return features, log_probabilities, values

    def log_probabilities(self, decisions: Decisions) -> np.ndarray:
        return self.think(decisions)[1]

    def header(self) -> dict[str, Any]:
        sight = self.encoder and {"shape": asdict(self.encoder.config), "words": self.encoder.words}
        return super().header() | {"layout": [LAYOUT, FEATURES_VERSION], "sight": sight}

    @classmethod
    def rebuilt(cls, parts: Mapping[str, Part], header: Mapping[str, Any], path: Path) -> Self:
        _check_layout(path, header["layout"], header["parts"]["features"]["target"])
        policy = cls(parts["features"], parts["network"], BoardInterface(**header["interface"]))
        if sight := header["sight"]:
            policy.encoder = PixelEncoder(ClassifierConfig(**sight["shape"]), sight["words"])
        return policy


def _check_drafts(learned: int, seated: int) -> None:
    if learned != seated:
        raise PixoError(
            f"this policy learned with drafts={learned}, so it cannot play with {seated}. Use @drafts={learned}."
        )


def _check_layout(path: Path, stored: list[Any], features: str) -> None:
    """The slices that a policy learned on must still stand first in the observation, whatever follows them."""
    slices = list(SHAPES.items())
    layouts = {fingerprint(slices[:count]) for count in range(1, len(slices) + 1)}
    if stored[0] not in layouts or (features in ENGINEERED and stored[-1] != FEATURES_VERSION):
        raise PixoError(
            f"{path} learned on the observation layout {stored}, but this table's is {[LAYOUT, FEATURES_VERSION]}, so "
            "it would misread the game. Train it again with this version."
        )
