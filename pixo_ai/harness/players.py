"""An agent from anything that names one, with the senses that it asks to be seated with."""

import os
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.parts import Named, Part, name_of, resolve_part
from pixo_ai.core.paths import shipped
from pixo_ai.core.sources import is_ours
from pixo_ai.drawings.splits import ALL
from pixo_ai.eyes.deck import Deck
from pixo_ai.harness.function_agents import FunctionAgent
from pixo_ai.tasks.board.agents.drafting.drafter import Drafter, is_drafter_file
from pixo_ai.tasks.board.agents.learned.search import PolicySearch
from pixo_ai.tasks.board.agents.scripted import baselines
from pixo_ai.tasks.board.agents.scripted.search import Search
from pixo_ai.tasks.board.table.setup import PARTS, SENSES, Senses

BASELINES = {
    "random": baselines.Random,
    "greedy": baselines.Greedy,
    "threshold": baselines.Threshold,
    "information": baselines.Information,
    "tactician": baselines.Tactician,
    "search": Search,
    "oracle": baselines.Oracle,
}
PRETRAINED = ("pretrained", "pretrained_buzzer", "pretrained_mixed_eyes", "champion")
DRAFTER = "drafter"
POLICY_FILE = "policy.safetensors"
NO_MEMORY = "no_memory"
PROMISE = "keeps_games_apart"


@dataclass(frozen=True, eq=False)
class Player(Named):
    """An agent, with the name that results give it and the senses that it must be seated with."""

    name: str
    agent: Any
    needs: dict[str, Any] = field(default_factory=dict)
    part: Part | None = None  # what it was made from
    label_for: str | None = None  # its own name, if it was given another

    @property
    def privileged(self) -> bool:
        return bool(getattr(self.agent, "privileged", False))

    @property
    def keeps_games_apart(self) -> bool:
        """Whether it has promised that, or is wholly our own code."""
        for home in (self.agent, type(self.agent)):
            if PROMISE in getattr(home, "__dict__", ()):
                return bool(vars(home)[PROMISE])
        return is_ours(type(self.agent).__module__) and not getattr(self.agent, "own_parts", None)

    @property
    def learned(self) -> dict[str, Any]:
        learned = getattr(self.agent, "learned", None)
        return learned if isinstance(learned, dict) else {}

    @property
    def known_splits(self) -> list[str]:
        """Those that it learned on, and that any policy did which it started from or imitated."""
        return [self.learned["split"], *self.learned.get("inherited_splits", ())] if "split" in self.learned else []

    def described(self) -> dict[str, Any] | None:
        """What a manifest records of it. A baseline with no arguments needs no more than its name."""
        part = self.part or agent_part(self.agent)
        if isinstance(part.target, Path) and "hash" in self.learned:
            return {"target": part.reference, "arguments": {}, "hash": self.learned["hash"]}
        return None if part.is_built_in and not part.arguments else part.described()

    def hashes(self) -> dict[str, str]:
        """Of its weights or its source, and of the source of any parts of the user's that it is made of."""
        described, kind = self.described(), "policy" if "hash" in self.learned else "agent"
        hashes = {f"{kind} ({self.name})": self.learned.get("hash", described["hash"])} if described else {}
        if self.label_for and not described:
            hashes[f"agent ({self.name})"] = self.label_for
        own = getattr(self.agent, "own_parts", {}) if kind == "policy" else {}
        return hashes | {f"{role} ({self.name})": part.described()["hash"] for role, part in own.items()}

    def senses(self, seat: Senses) -> Senses:
        return replace(seat, **self.needs)

    def other_eyes(self, deck: Deck) -> str | None:
        """A caveat, if it is a policy that learned with other eyes than this deck's."""
        if deck.about["eyes"] in self.learned.get("eyes", [deck.about["eyes"]]):
            return None
        return f"{self.name} learned with other eyes than it plays with here, so it may misjudge their confidence."

    def known_drawings(self, deck: Deck) -> str | None:
        """A caveat, if it may have learned from this deck's drawings. Splits go by id, whatever folder holds them."""
        split = deck.about["split"]
        for known in self.known_splits:
            if known == split or ALL in (known, split):
                how = "learned" if known == self.learned["split"] else "comes from a policy that learned"
                return f"{self.name} {how} on split={known}, so it may know drawings that are in play on split={split}."
        return None


@dataclass(frozen=True)
class Seated(Named):
    """An agent that is yet to be loaded, and the settings of a seat that its name asks for."""

    name: str
    agent: Any
    settings: Mapping[str, Any]


def parse_agent(text: str, look_up: Callable[[str], Any] = str) -> Seated:
    """Read `agent@key=value@...`. A bare value names eyes, or is `no_memory`. `look_up` finds parts by their names."""
    agent, *suffixes = [text] if os.path.exists(text) else text.split("@")
    settings: dict[str, Any] = {}
    for suffix in suffixes:
        key, is_setting, value = suffix.partition("=")
        if suffix == NO_MEMORY:
            key, value = "memory", "none"
        elif not is_setting or os.path.exists(suffix):
            key, value = "eyes", suffix
        check_choice("setting of a seat", key, SENSES)
        is_number = key == "drafts" and value.isdecimal() and len(value) < 10
        settings[key] = look_up(value) if key in PARTS else int(value) if is_number else value
    return Seated(text, look_up(agent), settings)


def agent_part(spec: Any) -> Part:
    shipped_policies = {name: shipped(f"data/embedded/policies/{name}.safetensors") for name in PRETRAINED}
    shipped_policies[DRAFTER] = shipped(f"data/embedded/{DRAFTER}.safetensors")
    return resolve_part("agent", spec, BASELINES | shipped_policies | {"policy_search": PolicySearch}, stored=True)


def policy_file(spec: Any) -> Path:
    path = agent_part(spec).target
    if not isinstance(path, Path):
        raise PixoError(f"{name_of(spec)} is not a learned policy. Give pretrained, or the folder of a training.")
    return path / POLICY_FILE if path.is_dir() else path


def _mover(name: str) -> Any:
    """A file may name only a built-in agent, so that opening it runs nobody's code."""
    return load_player(check_choice("mover of a drafter", name, [*BASELINES, *PRETRAINED])).agent


def _agent_of(part: Part) -> Any:
    agent = part.build()
    if isinstance(agent, Path) and zipfile.is_zipfile(agent):
        from pixo_ai.learning.sb3 import load_model

        return load_model(agent)
    if isinstance(agent, Path) and is_drafter_file(agent):
        return Drafter.load(agent, _mover)
    if isinstance(agent, Path):
        from pixo_ai.learning.policy import Policy

        return Policy.load(policy_file(part))
    if callable(getattr(agent, "act", None)):
        return agent
    if hasattr(agent, "predict") and hasattr(agent, "action_space"):
        from pixo_ai.learning.sb3 import from_model

        return from_model(agent)
    if callable(agent) and not isinstance(part.target, type):
        return FunctionAgent(agent)
    raise PixoError(f"{part.name} is not an agent: it has no act(decisions) method. See docs/agents.md.")


def check_senses(name: str, fixed: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    """Refuse to seat a model with other senses than those that it cannot do without."""
    for sense, value in fixed.items():
        if asked.get(sense, value) != value:
            raise PixoError(f"{name} learned with {sense}={value}, and cannot use {asked[sense]}. Leave that out.")


def _seated_with(agent: Any, needs: Mapping[str, Any], seated: Seated) -> dict[str, Any]:
    check_senses(seated.name, getattr(agent, "fixed_needs", {}), seated.settings)
    return {**needs, **seated.settings}


def load_player(spec: Any, name: str | None = None) -> Player:
    """Load an agent.

    Args:
        spec: Anything that names a part. A name may end in `@key=value`, for any setting of a seat.
        name: What results call it, in place of its own name.
    """
    if isinstance(spec, Player) and name in (None, spec.name):
        return spec
    if isinstance(spec, str | os.PathLike):
        spec = parse_agent(os.fspath(spec))
    seated = spec if isinstance(spec, Seated) else Seated(name_of(spec), spec, {})
    name = name or seated.name
    if isinstance(seated.agent, Player | Seated):
        player = load_player(seated.agent)
        label_for = player.name if player.name != name else player.label_for
        needs = _seated_with(player.agent, player.needs, seated)
        return replace(player, name=name, needs=needs, label_for=label_for)
    part = agent_part(seated.agent)
    agent = _agent_of(part)
    needs = getattr(agent, "needs", {})
    if not isinstance(needs, Mapping):
        raise PixoError(f'the needs of the agent {name} must be a dict, such as {{"guess": "words"}}, not {needs!r}.')
    for need in needs:
        check_choice(f"need of the agent {name}:", need, SENSES)
    return Player(name, agent, _seated_with(agent, needs, seated), part)
