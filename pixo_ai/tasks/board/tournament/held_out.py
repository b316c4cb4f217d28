"""A hand can fool one classifier with marks that mean nothing to others, so its matches are played again with those."""

import os
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from pixo_ai.core.errors import PixoError, PixoWarning
from pixo_ai.core.models import find_model
from pixo_ai.eyes.loading import members_of
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.players import Seated, parse_agent
from pixo_ai.tasks.board.tournament.matches import Conditions

# Eyes for the guessers, the strongest first, each with the eyes that share its weights and so its blind spots.
RELATED_EYES = {"sharp": ("sharp", "keen"), "weak": ("weak",)}


class HeldOut(NamedTuple):
    """A drawer's match again, against guessers whose eyes it never used."""

    agent: Entrant
    field: Entrant  # as it was asked for; in the drawer's place, it is the control
    guessers: Entrant
    eyes: str

    @property
    def pairs(self) -> list[tuple[Entrant, Entrant]]:
        return [(self.agent, self.guessers), (self.field, self.guessers)]


def _with_eyes(field: Entrant, eyes: str) -> Entrant:
    name = f"{field.name}@eyes={eyes}"
    spec = parse_agent(os.fspath(field.spec)) if isinstance(field.spec, str | os.PathLike) else field.spec
    return field._replace(name=name, spec=Seated(name, spec, {"eyes": eyes}))


def _without_version(eyes: Any) -> Any:
    return model.name if (model := find_model(eyes)) else eyes


def plan_held_out(pairs: Sequence[tuple[Entrant, Entrant]], conditions: Conditions) -> tuple[list[HeldOut], list[str]]:
    """The checks that some matches need, and a caveat for each that cannot be made."""
    checks = []
    caveats = []
    for agent, field in pairs:
        player = agent.load()
        rival = field.load()
        seats = [player.senses(seat) for seat in conditions.seats]
        used = [_without_version(seat.eyes) for seat in seats]
        if not any(seat.draws for seat in seats) or all(
            _without_version(rival.senses(seat).eyes) not in used for seat in conditions.seats
        ):
            continue
        members = [_without_version(member) for eyes in used for member in members_of(eyes)]
        unused = [eyes for eyes, related in RELATED_EYES.items() if not any(one in members for one in related)]
        try:
            if not unused:
                raise PixoError("all the built-in eyes are, or are related to, some that it has used.")
            guessers = _with_eyes(field, unused[0])
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", PixoWarning)  # the tournament gives them
                conditions.setup_for(player, rival, guessers.load())
            checks.append(HeldOut(agent, field, guessers, unused[0]))
        except PixoError as error:
            caveats.append(f"{agent.name} was not tried against guessers with other eyes than its own: {error}")
    return checks, caveats
