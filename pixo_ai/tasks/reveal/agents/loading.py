"""An agent for the task of one drawing, from anything that names one."""

import os
from dataclasses import replace
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of, resolve_part
from pixo_ai.drawings.patterns import PATTERNS, Pattern
from pixo_ai.harness.function_agents import ModelAgent
from pixo_ai.harness.players import Player, Seated, check_senses, load_player, parse_agent
from pixo_ai.tasks.reveal.agents import baselines
from pixo_ai.tasks.reveal.agents.fits import shipped_file
from pixo_ai.tasks.reveal.layout import size_of, slices_for
from pixo_ai.tasks.reveal.rules import REVEAL, REVEAL_SENSES

BASELINES = {
    "random": baselines.Random,
    "fixed": baselines.Fixed,
    "stopping": baselines.Stopping,
    "adaptive": baselines.Adaptive,
    "oracle": baselines.Oracle,
}
PRETRAINED, POLICY = "pretrained", "policy"


def _resolved(spec: Any, pattern: Pattern) -> Any:
    """With this task's meaning for a built-in name."""
    if isinstance(spec, str | os.PathLike):
        seated = parse_agent(os.fspath(spec))
        if isinstance(seated.agent, str):
            return replace(seated, agent=_part(seated.agent, pattern))
        spec = seated
    if isinstance(spec, Seated):
        return replace(spec, agent=_resolved(spec.agent, pattern))
    return spec if isinstance(spec, Player) else _part(spec, pattern)


def _part(spec: Any, pattern: Pattern) -> Any:
    policies = {name: path for name in PATTERNS if (path := shipped_file(name, POLICY)).exists()}
    own = [path for name, path in policies.items() if PATTERNS[name] == pattern]
    if isinstance(spec, str) and spec == PRETRAINED and not own:
        raise PixoError(
            f"pretrained plays the patterns {', '.join(policies)}, and not {pattern.name}. Train a policy for it with "
            "`pixo train task=reveal`."
        )
    return resolve_part("agent of task=reveal", spec, BASELINES | ({PRETRAINED: own[0]} if own else {}), stored=True)


def _needs_of(model: ModelAgent, pattern: Pattern) -> dict[str, Any]:
    reads_features = model.size > size_of(slices_for(pattern.regions))
    guess = "words" if model.actions > pattern.regions + 1 else "assisted"
    return {"guess": guess, "observe": "pixels" if model.sheets else "features" if reads_features else "beliefs"}


def load_solo_player(spec: Any, pattern: Pattern, name: str | None = None) -> Player:
    """Like `load_player`, and it refuses an agent that cannot play this pattern."""
    player = load_player(_resolved(spec, pattern), name or name_of(spec))
    learned, needs = player.learned, dict(player.needs)
    fixed: dict[str, Any] = {}
    if isinstance(player.agent, ModelAgent):
        if player.agent.is_for_board:
            raise PixoError(f"{player.name} learned another task: the board game. Leave out task=reveal.")
        fixed = _needs_of(player.agent, pattern)
    if "hash" in learned:
        if learned.get("task") != REVEAL:
            raise PixoError(f"{player.name} learned the board game. Train a policy with `pixo train task=reveal`.")
        if learned["pattern"] != pattern.hash:
            raise PixoError(f"{player.name} learned pattern={learned['pattern_name']}, and not {pattern.name}.")
        fixed = {"observe": "features"} if learned["reads_features"] else {}
    check_senses(player.name, fixed, needs)
    needs |= fixed
    if others := [need for need in needs if need not in REVEAL_SENSES]:
        raise PixoError(f"{player.name} asks for {others[0]}, which only a seat of the board game has. Leave that out.")
    return replace(player, needs=needs)
