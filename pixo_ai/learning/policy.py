"""A learned policy as an agent, and its file."""

import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.arrays import fingerprint, load_arrays, save_arrays
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, recall_part, remember_part
from pixo_ai.eyes.config import ClassifierConfig
from pixo_ai.harness.agents import Agent, Briefing, Decisions
from pixo_ai.learning.scaling import Scaling, scaled
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.nn.devices import CPU
from pixo_ai.tasks.board.agents.learned.compiled_network import CompiledNetwork
from pixo_ai.tasks.board.agents.learned.features import FEATURES_VERSION
from pixo_ai.tasks.board.agents.learned.inputs import ENGINEERED, FEATURES
from pixo_ai.tasks.board.agents.learned.network import MEMORY, NETWORKS, SharedNetwork, device_of, masked_log_softmax
from pixo_ai.tasks.board.agents.learned.pixels import PixelEncoder
from pixo_ai.tasks.board.agents.learned.trace import Trace
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import EYES_SIZE, LAYOUT, SHAPES


@dataclass(frozen=True)
class Interface:
    """What a policy reads and what it chooses among."""

    columns: int  # of the observation; slices that are appended later are not its concern
    inputs: int
    actions: int
    observe: str | None = None  # the seat's setting, if its features read sheets
    words: tuple[str, ...] | None = None  # the vocabulary, if its network picks the words
    knows_eyes: bool = False  # whether its last columns tell of the eyes at the table
    drafts: int = 1  # how many its network chooses among
    scaling: Scaling = ()  # of its largest features


class Policy(Agent):
    """Features and a network. It plays its likeliest action. `learned` says what it was trained with."""

    def __init__(
        self,
        features: Part,
        network: Part,
        interface: Interface,
        encoder: PixelEncoder | None = None,
        learned: dict[str, Any] | None = None,
    ) -> None:
        self.parts, self.interface = {"features": features, "network": network}, interface
        self.features, self.network = features.build(), network.build(interface.inputs, interface.actions)
        if not isinstance(self.network, nn.Module):
            raise PixoError(f"the network {network.name} is not a torch module. See docs/parts.md.")
        if self.network is network.target:  # the user's own object stays as it is
            self.network = copy.deepcopy(self.network)
        self.network.eval()
        self.encoder, self.learned = encoder, learned or {}
        self.compiled: CompiledNetwork | None = None
        self.eyes_start = interface.columns - EYES_SIZE

    @property
    def compiles(self) -> bool:
        """Whether it plays in compiled code, with the weights that it had at `prepare`."""
        return type(self.network) is SharedNetwork and not self.network.recurrent

    def frozen(self) -> "Policy":
        """A copy to play with, which later updates leave as it is."""
        policy = copy.deepcopy(self)
        if self.compiles:
            policy.network.to(CPU)
        return policy

    @property
    def task(self) -> str:
        return self.learned.get("task", Briefing.task)

    @property
    def is_recurrent(self) -> bool:
        return isinstance(self.network, SharedNetwork) and self.network.recurrent

    @property
    def needs(self) -> dict[str, Any]:  # type: ignore[override]
        needs: dict[str, Any] = {"memory": "none"} if self.learned.get("memory") == "none" else {}
        if self.encoder or self.interface.observe:
            needs["observe"] = self.interface.observe or "pixels"
        if self.encoder or self.is_recurrent or self.interface.words:
            needs["guess"] = "words"
        if self.interface.knows_eyes:
            needs["others_eyes"] = "known"
        if self.interface.drafts > 1:
            needs["drafts"] = self.interface.drafts
        return needs

    @property
    def fixed_needs(self) -> dict[str, Any]:
        """Those without which it could not read its seat, or choose in it."""
        return {sense: value for sense, value in self.needs.items() if sense != "memory"}

    @property
    def own_parts(self) -> dict[str, Part]:
        """Those that a user wrote."""
        return {kind: part for kind, part in self.parts.items() if not part.is_built_in}

    @property
    def modules(self) -> nn.ModuleDict:
        return nn.ModuleDict({"network": self.network, **({"sight": self.encoder} if self.encoder else {})})

    def prepare(self, briefing: Briefing) -> None:
        if self.task != briefing.task:
            raise PixoError(
                "this policy learned the other task. One that learned task=reveal plays only that, and the same goes "
                "for the board game."
            )
        if self.interface.words and tuple(self.interface.words) != briefing.words:
            raise PixoError("this policy picks words by their numbers, so it plays only the words that it learned on.")
        if self.interface.drafts > 1 or self.interface.words:  # it numbers its actions as its own seat did
            _check_drafts(self.interface.drafts, getattr(getattr(briefing, "senses", None), "drafts", 1))
        if briefing.sizes[0] < self.interface.columns:
            raise PixoError(
                f"this policy reads {self.interface.columns} numbers of an observation, and here there are only "
                f"{briefing.sizes[0]}. Give it the eyes and the settings that it learned with."
            )
        if hasattr(self.features, "prepare"):
            self.features.prepare(briefing)
        if self.interface.knows_eyes:
            self.eyes_start = briefing.senses.layout(len(briefing.words)).eyes_start
        self.compiled = CompiledNetwork(self.network) if self.compiles else None
        self.memories = np.zeros((briefing.capacity if self.is_recurrent else 0, BOXES, MEMORY), np.float32)
        self.trace = Trace(briefing.capacity) if self.is_recurrent else None
        if self.encoder:
            self.encoder.prepare(briefing.words)

    def features_of(self, observations: np.ndarray, sheets: np.ndarray | None = None) -> np.ndarray:
        vectors = observations[:, : self.interface.columns]
        if self.eyes_start + EYES_SIZE != self.interface.columns:  # its seat has words that it does not read
            eyes = observations[:, self.eyes_start : self.eyes_start + EYES_SIZE]
            vectors = np.concatenate([vectors[:, :-EYES_SIZE], eyes], 1)
        shown = {"observation": vectors, "sheets": sheets} if self.interface.observe else vectors
        features = np.ascontiguousarray(self.features(shown), np.float32)
        return scaled(features, np.array(self.interface.scaling, np.float32))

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
        features, mask, past = self.perceive(decisions), decisions.mask[:, : self.interface.actions], None
        if self.is_recurrent:
            past = self.memories[decisions.games] * ~decisions.new_game[:, None, None]
        log_probabilities, values = self.predict(features, mask, privileged, past)
        if past is not None:
            # Saying a word is no decision of the network's, and leaves no trace in its memory.
            is_choice = mask.any(1)
            self.memories[decisions.games[is_choice]] = past[is_choice]
        return features, log_probabilities, values

    def act(self, decisions: Decisions) -> np.ndarray:
        log_probabilities = self.think(decisions)[1]
        if np.isnan(log_probabilities).any():
            raise PixoError("its network gave logits that are not finite: its training diverged, or a feature is NaN")
        actions = np.where(decisions.mask[:, : self.interface.actions], log_probabilities, -np.inf).argmax(1)
        return actions if self.interface.words else decisions.with_best_words(actions)

    def save(self, path: Path) -> None:
        weights = weights_of(self.modules)
        header = {
            "layout": [LAYOUT, FEATURES_VERSION],
            "parts": {kind: remember_part(part) for kind, part in self.parts.items()},
            "interface": asdict(self.interface),
            "sight": self.encoder and {"shape": asdict(self.encoder.config), "words": self.encoder.words},
            "learned": self.learned | {"hash": fingerprint(*weights.values())},
        }
        save_arrays(path, "policy", weights, header)

    @classmethod
    def load(cls, path: Path) -> "Policy":
        arrays, header = load_arrays(path, "policy")
        try:
            parts = header["parts"]
            _check_layout(path, header["layout"], parts["features"]["target"])
            features = recall_part("features", parts["features"], FEATURES, path)
            network = recall_part("network", parts["network"], NETWORKS, path)
            with torch.random.fork_rng([]):
                sight = header["sight"]
                encoder = sight and PixelEncoder(ClassifierConfig(**sight["shape"]), sight["words"])
                policy = cls(features, network, Interface(**header["interface"]), encoder, header["learned"])
            set_weights(policy.modules, arrays)
        except (KeyError, TypeError, RuntimeError):
            raise PixoError(
                f"the weights in {path} do not fit its network. Restore the network's code, or train the policy again."
            ) from None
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
