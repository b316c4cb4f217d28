"""An agent with its name and its seat's settings, before and after it is loaded."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Named, Part, resolve_part
from pixo_ai.core.sources import is_ours
from pixo_ai.drawings.splits import ALL
from pixo_ai.eyes.lazy_deck import PlayDeck
from pixo_ai.eyes.no_eyes import USUAL_SEAT, is_no_eyes

PROMISE = "keeps_games_apart"
SEAT_PARTS = ("eyes", "hand")  # the settings of a seat that name a part
Senses = TypeVar("Senses", bound=Any)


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
    def costly(self) -> bool:
        return bool(getattr(self.agent, "costly", False))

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
        part = self.part or resolve_part("agent", self.agent)
        if isinstance(part.target, Path) and "hash" in self.learned:
            return {"target": part.reference, "arguments": {}, "hash": self.learned["hash"]}
        return None if part.is_built_in and not part.arguments else part.described()

    def hashes(self) -> dict[str, str]:
        """Of its weights or its source, and of the source of any parts of the user's that it is made of."""
        described = self.described()
        kind = "policy" if "hash" in self.learned else "agent"
        hashes = {f"{kind} ({self.name})": self.learned.get("hash", described["hash"])} if described else {}
        if self.label_for and not described:
            hashes[f"agent ({self.name})"] = self.label_for
        own = getattr(self.agent, "own_parts", {}) if kind == "policy" else {}
        return hashes | {f"{role} ({self.name})": part.described()["hash"] for role, part in own.items()}

    @property
    def reads_beliefs(self) -> bool:
        return bool(getattr(self.agent, "reads_beliefs", False))

    def borrows_eyes(self, seat: Any) -> bool:
        """Whether it is given the default eyes in a seat that has none."""
        return is_no_eyes(seat.eyes) and self.reads_beliefs and "eyes" not in self.needs

    def needs_at(self, seat: Any) -> dict[str, Any]:
        """What it needs in place of a seat's usual settings."""
        return USUAL_SEAT | self.needs if self.borrows_eyes(seat) else self.needs

    def senses(self, seat: Senses) -> Senses:
        """A seat's usual settings, with those that it needs in their place."""
        return replace(seat, **self.needs_at(seat))

    def borrowed_eyes(self, *seats: Any) -> str | None:
        """A caveat, if it has eyes where the seats have none."""
        if any(map(self.borrows_eyes, seats)):
            return f"{self.name} cannot play without a classifier's beliefs, so it keeps the default eyes."
        return None

    def other_eyes(self, deck: PlayDeck) -> str | None:
        """A caveat, if it is a policy that learned with other eyes than this deck's."""
        if deck.about["eyes"] in self.learned.get("eyes", [deck.about["eyes"]]):
            return None
        return f"{self.name} learned with other eyes than it plays with here, so it may misjudge their confidence."

    def caveats(self, split: str) -> list[str | None]:
        """What a result of it on a split must say."""
        caveats = [self._known_split(split)]
        if "unfinished" in self.learned:
            step, steps = self.learned["unfinished"]
            caveats.append(f"{self.name} has not finished its training, and plays as at step {step:,} of {steps:,}.")
        return caveats

    def _known_split(self, split: str) -> str | None:
        """A caveat, if it may have learned from a split's drawings. Splits go by id, whatever folder holds them."""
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
    """Read `agent@key=value@...`. A bare value names eyes, but `no_KEY` is short for `KEY=none`.

    Args:
        text: As a user wrote it.
        look_up: Finds a part by its name.
    """
    agent, *suffixes = [text] if os.path.exists(text) else text.split("@")
    settings: dict[str, Any] = {}
    for suffix in suffixes:
        key, is_setting, value = suffix.partition("=")
        is_part = os.path.exists(suffix) or (not is_setting and look_up(suffix) != suffix)
        if not (is_part or is_setting) and suffix.startswith("no_") and suffix.isidentifier():
            key = suffix.removeprefix("no_")
            value = "none"
        elif is_part or not is_setting:
            key, value = "eyes", suffix
        if key in SEAT_PARTS:
            settings[key] = look_up(value)
        else:
            settings[key] = int(value) if value.isdecimal() and len(value) < 10 else value
    return Seated(text, look_up(agent), settings)


def another_task(who: str, learned: str, asked: str) -> PixoError:
    return PixoError(
        f"{who} learned another task: task={learned}, and this is task={asked}. Give the task= that it learned, or "
        "train a policy for this one."
    )
