"""Who enters a comparison."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of
from pixo_ai.harness.players import Player, Seated

LoadPlayer = Callable[[Any, str], Player]  # from anything that names an agent, and what results call it


class Entrant(NamedTuple):
    """An agent as it was named, so that each process can load its own."""

    name: str
    spec: Any
    load_player: LoadPlayer

    def load(self) -> Player:
        return self.load_player(self.spec, self.name)

    def portable(self) -> "Entrant":
        """For another process, which could not load a policy whose network was defined in this script or notebook."""
        player = self.load()
        is_importable = all(part.is_importable for part in getattr(player.agent, "own_parts", {}).values())
        return self if is_importable else self._replace(spec=player)


def two_of_a_name(name: str) -> PixoError:
    return PixoError(f"two agents are called {name}. Name them with a dict: agents={{'a': ..., 'b': ...}}.")


def entrants_of(specs: Any, load_player: LoadPlayer) -> list[Entrant]:
    """From one agent, a list of them, or a dict that names them."""
    if isinstance(specs, dict):
        return [Entrant(str(name), spec, load_player) for name, spec in specs.items()]
    entrants: list[Entrant] = []
    for spec in specs if isinstance(specs, list | tuple) else [specs]:
        spec = str(spec) if isinstance(spec, int | float) else spec
        name = name_of(spec)
        is_text = isinstance(spec, str | os.PathLike | Seated)
        if any(other.name == name and not (is_text or other.spec is spec) for other in entrants):
            raise two_of_a_name(name)
        if all(other.name != name for other in entrants):
            entrants.append(Entrant(name, spec, load_player))
    if not entrants:
        raise PixoError("there is no agent to play. Give some, as in agents=[random].")
    return entrants
