"""The agents of one drawing, by their names, and how they must see."""

from collections.abc import Mapping
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.models import Shipped, shipped_parts, versions_of
from pixo_ai.core.parts import Part
from pixo_ai.drawings.patterns import PATTERNS, Pattern
from pixo_ai.eyes.no_eyes import NO_EYES
from pixo_ai.harness.function_agents import ModelAgent
from pixo_ai.harness.players import Player, another_task
from pixo_ai.learning.roster import Roster
from pixo_ai.tasks.reveal.agents import baselines
from pixo_ai.tasks.reveal.layout import size_of, slices_for
from pixo_ai.tasks.reveal.rules import REVEAL, REVEAL_SENSES

BASELINES = {
    "random": baselines.Random,
    "fixed": baselines.Fixed,
    "stopping": baselines.Stopping,
    "adaptive": baselines.Adaptive,
    "oracle": baselines.Oracle,
}
PRETRAINED = "pretrained"


def shipped_policies(pattern: Pattern) -> dict[str, Shipped]:
    """`pretrained` and its versions. The list of models calls them after their pattern, as in `grid4_policy.v1`."""
    own = [f"{name}_policy" for name, known in PATTERNS.items() if known == pattern]
    parts = shipped_parts("reveal policy").items()
    return {name.replace(one, PRETRAINED): part for one in own for name, part in parts if name.startswith(one)}


class RevealRoster(Roster):
    """It refuses an agent that cannot play its pattern."""

    seat_settings = REVEAL_SENSES

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        super().__init__(REVEAL, BASELINES | shipped_policies(pattern))

    @classmethod
    def of(cls, task: Any) -> "RevealRoster":
        return cls(task.conditions.rules.pattern)

    def part(self, spec: Any) -> Part:
        if isinstance(spec, str) and spec == PRETRAINED and PRETRAINED not in self.built_in:
            patterns = [name for name in PATTERNS if versions_of(f"{name}_policy")]
            raise PixoError(
                f"pretrained plays the patterns {', '.join(patterns)}, and not {self.pattern.name}. Train a "
                "policy for it with `pixo train task=reveal`."
            )
        return super().part(spec)

    def fixed_needs(self, player: Player) -> Mapping[str, Any]:
        if isinstance(player.agent, ModelAgent):
            return self._senses_of(player.agent)
        learned = player.learned
        if "hash" not in learned:
            return super().fixed_needs(player)
        if learned.get("task") != REVEAL:
            raise another_task(player.name, learned.get("task", "unknown"), REVEAL)
        if learned["pattern"] != self.pattern.hash:
            raise PixoError(f"{player.name} learned pattern={learned['pattern_name']}, and not {self.pattern.name}.")
        return {**super().fixed_needs(player), **({"observe": "features"} if learned["reads_features"] else {})}

    def _senses_of(self, model: ModelAgent) -> dict[str, Any]:
        """Those that the spaces of another library's model show. Only a grid, which has no deck, has features."""
        reads_features = not self.pattern.views and model.size > size_of(slices_for(self.pattern.regions))
        has_eyes = model.size != size_of(slices_for(self.pattern.regions, has_eyes=False))
        return {
            "guess": "words" if model.actions > self.pattern.regions + 1 else "assisted",
            "observe": "pixels" if model.sheet_count else "features" if reads_features else "beliefs",
            **model.sheet_needs,
            **({} if has_eyes else {"eyes": NO_EYES}),
        }
