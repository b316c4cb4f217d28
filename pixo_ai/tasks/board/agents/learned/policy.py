"""A policy at the board. It may play in compiled code, keep a memory, and read the sheets with eyes of its own."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part
from pixo_ai.drawings.render import SHEET
from pixo_ai.eyes.config import ClassifierConfig
from pixo_ai.learning.networks import device_of, masked_log_softmax, one_step, unroll
from pixo_ai.learning.policy import Interface, Policy
from pixo_ai.nn.devices import CPU
from pixo_ai.tasks.board.agents.learned.compiled_network import CompiledNetwork, normalise
from pixo_ai.tasks.board.agents.learned.features import FEATURES_VERSION
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED, FEATURES, BoardPixelFeatures
from pixo_ai.tasks.board.agents.learned.network import MEMORY
from pixo_ai.tasks.board.agents.learned.pixels import PixelEncoder
from pixo_ai.tasks.board.agents.learned.shared import SharedNetwork
from pixo_ai.tasks.board.agents.learned.trace import Trace
from pixo_ai.tasks.board.agents.protocol import BOARD, Briefing, Decisions
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOORS
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import EYES_SIZE, LAYOUT, SHAPES, Layout
from pixo_ai.tasks.board.table.sheets import SHEET_COUNTS
from pixo_ai.tasks.board.table.table import Step


@dataclass(frozen=True)
class BoardInterface(Interface):
    knows_eyes: bool = False  # whether its last columns tell of the eyes at the table
    drafts: int = 1  # how many its network chooses among


class BoardPolicy(Policy):
    built_in: ClassVar = {
        "features": {**FEATURES, **Policy.built_in["features"], "pixels": BoardPixelFeatures},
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
        policy = super().frozen()
        if self.compiles:
            policy.network.to(CPU)
        return policy

    @property
    def keeps_trace(self) -> bool:
        """Whether it has the memory of `ppo.recurrent`: a state and a trace of words for each box."""
        return isinstance(self.network, SharedNetwork) and self.network.recurrent

    @property
    def is_recurrent(self) -> bool:
        return self.keeps_trace or super().is_recurrent

    def first_memories(self, count: int) -> np.ndarray:
        return np.zeros((count, BOXES, MEMORY), np.float32) if self.keeps_trace else super().first_memories(count)

    @property
    def needs(self) -> dict[str, Any]:  # type: ignore[override]
        return ({"memory": "none"} if self.learned.get("memory") == "none" else {}) | self.fixed_needs

    @property
    def fixed_needs(self) -> dict[str, Any]:
        needs = super().fixed_needs
        if self.encoder:
            needs = {"observe": "pixels", "sheet_size": SHEET} | needs
        if self.encoder or self.keeps_trace:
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
        self.first_free_door = briefing.first_free_door if briefing.task == BOARD else None
        super().prepare(self._as_it_learned(briefing) if briefing.task == BOARD else briefing)
        if self.interface.knows_eyes:
            self.eyes_start = briefing.senses.layout(len(briefing.words)).eyes_start
        self.compiled = CompiledNetwork(self.network) if self.compiles else None
        self.trace = Trace(briefing.capacity) if self.keeps_trace else None
        if self.encoder:
            self.encoder.prepare(briefing.words)

    @property
    def chooses_doors(self) -> bool:
        """Whether its actions are those that every seat has, and the free doors. It can then play with the die too."""
        is_plain = not self.interface.words and self.interface.drafts == 1
        return is_plain and self.interface.actions == CHOICES + FREE_DOORS

    def _as_it_learned(self, briefing: Briefing) -> Briefing:
        """Its features must have free doors just if its network has."""
        interface = self.interface
        without = Layout(len(interface.words or ()), drafts=interface.drafts * (interface.drafts > 1)).actions
        if interface.actions > without and not self.chooses_doors:
            return briefing
        return replace(briefing, rules=replace(briefing.rules, door_choice="free" if self.chooses_doors else "die"))

    def legal(self, decisions: Decisions) -> np.ndarray:
        if not self.chooses_doors:
            return super().legal(decisions)
        mask = np.zeros((len(decisions), self.interface.actions), np.bool_)
        mask[:, :CHOICES] = decisions.mask[:, :CHOICES]
        if self.first_free_door is not None:
            mask[:, CHOICES:] = decisions.mask[:, self.first_free_door :]
        return mask

    def as_played(self, actions: np.ndarray) -> np.ndarray:
        if self.chooses_doors and self.first_free_door is not None:
            actions[actions >= CHOICES] += self.first_free_door - CHOICES
        return actions

    def features_of(self, observations: np.ndarray, sheets: np.ndarray | None = None) -> np.ndarray:
        if self.eyes_start + EYES_SIZE != self.interface.columns:  # its seat has words that it does not read
            eyes = observations[:, self.eyes_start : self.eyes_start + EYES_SIZE]
            observations = np.concatenate([observations[:, : self.interface.columns - EYES_SIZE], eyes], 1)
        return super().features_of(observations, sheets)

    def features_at(self, step: Step) -> np.ndarray:
        """Of a table's games, as it would see them in the seats that they are shown to."""
        count = SHEET_COUNTS[self.interface.observe or "beliefs"]
        return self.features_of(step.observation, step.sheets_seen(slice(None), count, self.interface.sheet_size))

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

        Only the shared network reads those features. For a memory, `past` is each row's, which is updated in place, or
        else the lengths of the whole games that the rows hold.
        """
        if isinstance(self.network, SharedNetwork):
            logits, values = self.network.heads(features, mask is not None, privileged, past)
        elif isinstance(past, list):
            logits, values = _over_whole_games(self.network, features, past)
        else:
            logits, values, state = one_step(self.network, features, past)
            if past is not None:
                past.copy_(state)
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
            logits, values = self.compiled(features, mask, privileged)
            if mask is not None:
                normalise(logits, np.ascontiguousarray(mask))
            return logits, values
        device = device_of(self.network)
        given: list[Any] = [
            None if array is None else torch.from_numpy(array).to(device)
            for array in (features, mask, privileged, memories)
        ]
        with torch.no_grad():
            outputs = self.evaluate(*given)
        if memories is not None:
            memories[:] = given[-1].cpu().numpy()
        return outputs[0].cpu().numpy(), outputs[1].cpu().numpy()

    def think(
        self, decisions: Decisions, privileged: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The features of the decisions, the log-probabilities of their actions, and their values."""
        features = self.perceive(decisions)
        mask = self.legal(decisions)
        past = self.recalled(decisions)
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


def _over_whole_games(network: nn.Module, features: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
    """Logits and values of a network with a memory, for games that lie one after the other."""
    logits, values = unroll(network, pad_sequence(list(features.split(lengths))))
    rows = torch.cat([game + len(lengths) * torch.arange(length) for game, length in enumerate(lengths)])
    rows = rows.to(features.device)
    return logits[rows], values[rows]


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
