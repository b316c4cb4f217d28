"""An agent that has learned to choose among drafts, and its file."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint, load_arrays, read_header, save_arrays
from pixo_ai.core.errors import PixoError
from pixo_ai.harness.agents import Agent
from pixo_ai.tasks.board.agents.drafting.choosing import with_best_drafts
from pixo_ai.tasks.board.agents.drafting.features import VERSION, draft_features, position_features
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions

KIND = "drafter"
USUAL_DRAFTS = 8


def advantages(weights: Mapping[str, Any], positions: Any, drafts: Any) -> Any:
    """`[decisions, drafts]`: what each draft adds to the chance to win. It takes arrays and tensors alike.

    The position sets a price on each of some traits, which a small network reads off a draft.
    """
    prices = _two_layers(weights, "position", positions)
    return (_two_layers(weights, "draft", drafts) * prices[:, None]).sum(-1)


def _two_layers(weights: Mapping[str, Any], name: str, inputs: Any) -> Any:
    hidden = (inputs @ weights[f"{name}_in"] + weights[f"{name}_in_bias"]).clip(min=0)
    return hidden @ weights[f"{name}_out"] + weights[f"{name}_out_bias"]


class Drafter(Agent):
    """A small network chooses its drafts, and another agent, its `mover`, makes all its other moves.

    Args:
        weights: Those that `advantages` reads.
        mover: Any agent.
        about: How it was trained, with the name of the mover.
    """

    reads_beliefs = True

    def __init__(self, weights: Mapping[str, np.ndarray], mover: Any, about: Mapping[str, Any]) -> None:
        self.weights = dict(weights)
        self.mover = mover
        self.about = dict(about)
        self.needs = {**getattr(mover, "needs", {}), "drafts": USUAL_DRAFTS}
        self.privileged = getattr(mover, "privileged", False)
        digest = fingerprint(
            *(self.weights[name] for name in sorted(weights)), getattr(mover, "learned", {}).get("hash")
        )
        self.learned = self.about | {"hash": digest}

    def prepare(self, briefing: Briefing) -> None:
        self.mover.prepare(briefing)

    def scores(self, observations: np.ndarray, drafts: int) -> np.ndarray:
        return advantages(self.weights, position_features(observations), draft_features(observations, drafts))

    def act(self, decisions: Decisions) -> np.ndarray:
        return with_best_drafts(decisions, self.mover.act(decisions), self.scores)

    def save(self, path: Path) -> None:
        save_arrays(path, KIND, self.weights, {"features": VERSION, "about": self.about})

    @classmethod
    def load(cls, path: Path, load_mover: Callable[[str], Any]) -> "Drafter":
        weights, header = load_arrays(path, KIND)
        if header.get("features") != VERSION or not isinstance(header.get("about", {}).get("mover"), str):
            raise PixoError(f"{path} learned on other features than this version has. Train it again.")
        return cls(weights, load_mover(header["about"]["mover"]), header["about"])


def is_drafter_file(path: Path) -> bool:
    with suppress(PixoError):
        return bool(read_header(path, KIND))
    return False
