"""Whom an agent meets: copies of one opponent, several different ones, or tables drawn from all the agents."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of
from pixo_ai.harness.entrants import Entrant, entrants_of, two_of_a_name
from pixo_ai.harness.players import Seated
from pixo_ai.tasks.board.agents.loading import load_player

MIXED = "mixed"


class Field(NamedTuple):
    """The opponents of a match.

    Args:
        name: What results call it.
        members: One agent, whose copies fill the other seats, or one for each of those seats. `mixed` has none.
    """

    name: str
    members: tuple[Entrant, ...]

    @classmethod
    def copies_of(cls, entrant: Entrant) -> "Field":
        return cls(entrant.name, (entrant,))

    @property
    def is_drawn(self) -> bool:
        return not self.members


def read_fields(given: Any, agents: Sequence[Entrant], players: int) -> list[Field]:
    """From one field, a list of them, or a dict that names them. A list inside those is a table."""
    if given is None:
        return []
    if isinstance(given, dict):
        named = [(str(name), spec) for name, spec in given.items()]
    else:
        named = [("", spec) for spec in (given if isinstance(given, list | tuple) else [given])]
    fields: dict[str, Field] = {}
    for name, spec in named:
        inner = spec.agent if isinstance(spec, Seated) and not spec.settings else spec
        if isinstance(inner, list | tuple):
            field = _table(inner, agents, players, name or (spec.name if isinstance(spec, Seated) else ""))
        elif isinstance(inner, str) and inner == MIXED:
            field = Field(MIXED, ())
        else:
            field = Field.copies_of(_entrant({name: spec} if name else spec, agents))
        if fields.setdefault(field.name, field) != field:
            raise two_of_a_name(field.name)
    if not fields:
        raise PixoError("the field is empty. Give some opponents, as in field=[greedy], or leave it out.")
    return list(fields.values())


def _entrant(spec: Any, agents: Sequence[Entrant]) -> Entrant:
    """Results go by names, so one that has the name of another agent is renamed."""
    (entrant,) = entrants_of(spec, load_player)
    if any(agent.name == entrant.name and agent.spec != entrant.spec for agent in agents):
        return entrant._replace(name=f"{entrant.name} (field)")
    return entrant


def _table(specs: Sequence[Any], agents: Sequence[Entrant], players: int, name: str) -> Field:
    if any(isinstance(spec, list | tuple | dict) or name_of(spec) == MIXED for spec in specs):
        raise PixoError("a table in the field is a plain list of agents, as in field=[[greedy,tactician,pretrained]].")
    if len(specs) != players - 1:
        raise PixoError(
            f"a table in the field lists {len(specs)} agents, but players={players} needs {players - 1} opponents. "
            "List one for each other seat; a name may come twice."
        )
    members = [_entrant(spec, agents) for spec in specs]
    names = [member.name for member in members]
    if len(set(names)) == 1:
        return Field(name or names[0], (members[0],))
    # Sorted, so that the order in which they were listed changes no game.
    return Field(name or " + ".join(names), tuple(sorted(members, key=lambda member: member.name)))


def _shuffles(seeds: np.ndarray, count: int, first_counter: int) -> np.ndarray:
    """A permutation of `count` things for each seed."""
    keys = [random_numbers(seeds, Purpose.LOTS, first_counter + thing) for thing in range(count)]
    return np.argsort(keys, axis=0).T


def opponents_in_turn(seed: int, rows: range, opponents: int) -> np.ndarray:
    """`[row, opponent]`: the order of a table's members, clockwise from the agent.

    The rows go through every order in turn. Rotations come first, so that even a few rows give each member each place.
    """
    circles = [(0, *rest) for rest in permutations(range(1, opponents))]
    orders = np.array([np.roll(circle, turn) for circle in circles for turn in range(opponents)])
    (relabelled,) = _shuffles(np.array([seed]), opponents, 1)  # so that an unfinished turn favours nobody
    return relabelled[orders[np.array(rows) % len(orders)]]


def drawn_tables(seeds: np.ndarray, agents: int, players: int) -> tuple[np.ndarray, np.ndarray]:
    """A table for each seed, drawn uniformly. An agent sits twice only if there are more seats than agents.

    Returns:
        `[row, place]` agents, clockwise, and whether each place is the one that counts for its agent's own match.
    """
    order = _shuffles(seeds, players, 1)
    chosen = _shuffles(seeds, agents, 1 + players)
    return np.take_along_axis(chosen, order % agents, 1), order < agents
