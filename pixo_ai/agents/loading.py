"""An agent from a baseline's name, `pretrained`, a run folder, `module:Class` or an object."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pixo_ai.agents.scripted import baselines
from pixo_ai.agents.scripted.search import Search
from pixo_ai.core.errors import PixoError, check_choice, suggestion
from pixo_ai.core.parts import instantiate, names_a_class
from pixo_ai.core.paths import shipped
from pixo_ai.decks.deck import Deck
from pixo_ai.sketches.splits import ALL
from pixo_ai.table.setup import SENSES, Senses

BASELINES = {
    "random": baselines.Random,
    "greedy": baselines.Greedy,
    "threshold": baselines.Threshold,
    "information": baselines.Information,
    "tactician": baselines.Tactician,
    "search": Search,
    "oracle": baselines.Oracle,
}
PRETRAINED = ("pretrained", "pretrained_buzzer", "pretrained_mixed_eyes")
POLICY_FILE = "policy.safetensors"
NO_MEMORY = "no_memory"


@dataclass(frozen=True, eq=False)
class Player:
    """An agent, with the name that results give it and the senses that it must be seated with."""

    name: str
    agent: Any
    needs: dict[str, Any] = field(default_factory=dict)

    @property
    def privileged(self) -> bool:
        return bool(getattr(self.agent, "privileged", False))

    @property
    def learned(self) -> dict[str, Any]:
        learned = getattr(self.agent, "learned", None)
        return learned if isinstance(learned, dict) else {}

    def senses(self, seat: Senses) -> Senses:
        return replace(seat, **self.needs)

    def other_eyes(self, deck: Deck) -> str | None:
        """A caveat, if it is a policy that learned with other eyes than this deck's."""
        if deck.about["eyes"] in self.learned.get("eyes", [deck.about["eyes"]]):
            return None
        return f"{self.name} learned with other eyes than it plays with here, so it may misjudge their confidence."

    def known_drawings(self, deck: Deck) -> str | None:
        """A caveat, if it may have learned from this deck's drawings. Splits go by id, whatever folder holds them."""
        learned, split = self.learned.get("split"), deck.about["split"]
        if learned is None or (learned != split and ALL not in (learned, split)):
            return None
        return f"{self.name} learned on split={learned}, so it may know drawings that are in play on split={split}."


def policy_file(name: str | os.PathLike[str]) -> Path:
    if name in PRETRAINED:
        return shipped(f"data/embedded/policies/{name}.safetensors")
    path = Path(name).expanduser()
    if not path.exists():
        known = [*BASELINES, *PRETRAINED]
        raise PixoError(
            f"unknown agent {str(name)!r}. {suggestion(name, known)} A run folder or module:Class will do too."
        )
    return path / POLICY_FILE if path.is_dir() else path


def _agent_named(name: str) -> Any:
    if name in BASELINES:
        return BASELINES[name]()
    if names_a_class(name):
        return instantiate(name)
    path = policy_file(name)
    from pixo_ai.agents.learned.policy import Policy

    return Policy.load(path)


def load_player(spec: Any, name: str | None = None) -> Player:
    """A name may end in `@weak` or any other eyes, and in `@no_memory`, to seat the agent so."""
    if isinstance(spec, Player):
        return spec
    wishes: list[str] = []
    if isinstance(spec, str | os.PathLike):
        spec = os.fspath(spec)
        base, *wishes = [spec] if os.path.exists(spec) else spec.split("@")
        agent, name = _agent_named(base), name or spec
    else:
        agent = spec() if isinstance(spec, type) else spec
        name = name or type(agent).__name__
    if not callable(getattr(agent, "act", None)):
        raise PixoError(f"{name} is not an agent: it has no act(decisions) method. See docs/agents.md.")
    needs = dict(getattr(agent, "needs", {}))
    for need in needs:
        check_choice(f"need of the agent {name}:", need, SENSES)
    for wish in wishes:
        needs |= {"memory": "none"} if wish == NO_MEMORY else {"eyes": wish}
    return Player(name, agent, needs)
