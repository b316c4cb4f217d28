"""What episodes are dealt from: the rules, the drawings, and how the player sees them."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pixo_ai.core.containers import without_omegaconf
from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.loading import eyes_for
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.harness.players import Player
from pixo_ai.tasks.reveal.layout import size_of, slices_for
from pixo_ai.tasks.reveal.library import TrainingSet, load_viewer
from pixo_ai.tasks.reveal.rules import REVEAL_SENSES, RevealRules, RevealSenses
from pixo_ai.tasks.reveal.viewers import Viewer

RULE_KEYS = ("pattern", "cost", "budget")


@dataclass(frozen=True, eq=False)
class RevealConditions:
    """All that is the same for every agent of a comparison. It loads each viewer once, also for its `replace`s."""

    rules: RevealRules
    senses: RevealSenses = field(default_factory=RevealSenses)  # unless an agent needs otherwise
    source: Source = field(default_factory=Source)
    split: str = "play_test"
    loaded: list[tuple[Any, Viewer]] = field(default_factory=list, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"loaded": []}  # another process reads them from the cache

    def setup_of(self, player: Player) -> "RevealSetup":
        return self.setup_for(player.needs_at(self.senses))

    def setup_for(self, needs: Mapping[str, Any], copies: int = 0) -> "RevealSetup":
        """`copies` adds so many distorted ones of each drawing."""
        senses = replace(self.senses, **needs)
        pattern = self.rules.pattern
        senses = replace(senses, eyes=eyes_for(pattern, senses.eyes))
        if senses.observe == "pixels":
            drawings_of(self.source, 'observe="pixels"' if senses.has_eyes else "eyes=none")
        key = (self.source, self.split, senses.eyes, pattern, copies)
        viewer = next((viewer for other, viewer in self.loaded if other == key), None)
        if viewer is None:
            self.loaded.append((key, viewer := load_viewer(*key)))
        return RevealSetup(self.rules, senses, self.source, self.split, viewer, copies)


def read_settings(settings: Mapping[str, Any]) -> RevealConditions:
    """From an environment's keywords."""
    settings = without_omegaconf(settings)
    for name in settings:
        check_choice("setting", name, [*RULE_KEYS, *REVEAL_SENSES, "data", "words", "split"])
    if by_seat := [name for name in REVEAL_SENSES if isinstance(settings.get(name), list)]:
        raise PixoError(f"task=reveal has one player, so {by_seat[0]} takes one value. Give an agent its own with @.")
    rules = RevealRules.of(**{name: settings[name] for name in RULE_KEYS if name in settings})
    senses = RevealSenses(**{name: settings[name] for name in REVEAL_SENSES if name in settings})
    source = Source.of(settings.get("data"), settings.get("words"))
    return RevealConditions(rules, senses, source, settings.get("split", "play_train"))


class RevealSetup:
    """Shared by batches of episodes, and never changed."""

    def __init__(
        self, rules: RevealRules, senses: RevealSenses, source: Source, split: str, viewer: Viewer, copies: int = 0
    ) -> None:
        if senses.observe == "features" and not viewer.feature_size:
            raise PixoError(
                f'observe="features" gives the encodings of a grid\'s cells, and the eyes {name_of(senses.eyes)} keep '
                f'none for pattern={rules.pattern.name}. Use observe="pixels", or pattern=grid4.'
            )
        self.rules = rules
        self.senses = senses
        self.source = source
        self.split = split
        self.viewer = viewer
        self.copies = copies
        features = viewer.feature_size * (senses.observe == "features")
        self.slices = slices_for(rules.pattern.regions, features, senses.has_eyes)
        self.size = size_of(self.slices)
        self.actions = rules.guess + 1 + len(viewer.words) * (senses.guess == "words")
        self.training = TrainingSet(rules.pattern, senses.eyes, viewer.about["eyes"], source, viewer.words, split)

    def __deepcopy__(self, memo: object) -> "RevealSetup":
        return self

    def under(self, rules: RevealRules) -> "RevealSetup":
        """The same, with another cost or budget."""
        other = copy.copy(self)
        other.rules = rules
        return other

    @cached_property
    def sheets(self) -> Sheets:
        drawings = drawings_of(self.source, "a sheet")
        return Sheets(drawings, self.split, self.copies, self.rules.pattern, has_eyes=self.senses.has_eyes)

    def covered(self, drawings: np.ndarray, views: np.ndarray, size: int | None = None) -> np.ndarray:
        """`[n, size, size]`: a view of each drawing, which was placed on its sheet before anything covered it."""
        return self.rules.pattern.cover(self.sheets.at(drawings, size or self.senses.sheet_size), views)
