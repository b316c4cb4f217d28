"""Who enters a tournament, and who meets whom."""

import os
from itertools import permutations
from typing import Any, NamedTuple

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of
from pixo_ai.harness.players import Player, Seated, load_player


class Entrant(NamedTuple):
    name: str
    spec: Any

    def load(self) -> Player:
        return load_player(self.spec, self.name)

    def portable(self) -> "Entrant":
        """For another process, which could not load a policy whose network was defined in this script or notebook."""
        player = self.load()
        is_importable = all(part.is_importable for part in getattr(player.agent, "own_parts", {}).values())
        return self if is_importable else Entrant(self.name, player)


def two_of_a_name(name: str) -> PixoError:
    return PixoError(f"two agents are called {name}. Name them with a dict: agents={{'a': ..., 'b': ...}}.")


def entrants_of(specs: Any) -> list[Entrant]:
    if isinstance(specs, dict):
        return [Entrant(str(name), spec) for name, spec in specs.items()]
    entrants: list[Entrant] = []
    for spec in specs if isinstance(specs, list | tuple) else [specs]:
        spec = str(spec) if isinstance(spec, int | float) else spec
        name = name_of(spec)
        is_text = isinstance(spec, str | os.PathLike | Seated)
        if any(other.name == name and not (is_text or other.spec is spec) for other in entrants):
            raise two_of_a_name(name)
        if all(other.name != name for other in entrants):
            entrants.append(Entrant(name, spec))
    if not entrants:
        raise PixoError("there is no agent to play. Give some, as in agents=[greedy,tactician].")
    return entrants


def told_apart(fields: list[Entrant], agents: list[Entrant]) -> list[Entrant]:
    """The fields, of which one that has the name of another agent is renamed. Results go by names."""
    specs = {agent.name: agent.spec for agent in agents}
    return [
        field if specs.get(field.name, field.spec) == field.spec else field._replace(name=f"{field.name} (field)")
        for field in fields
    ]


def pairings(agents: Any, field: Any = None) -> list[tuple[Entrant, Entrant]]:
    entrants = entrants_of(agents)
    if field is not None:
        return [(agent, rival) for rival in told_apart(entrants_of(field), entrants) for agent in entrants]
    return list(permutations(entrants, 2)) or [(entrants[0], entrants[0])]
