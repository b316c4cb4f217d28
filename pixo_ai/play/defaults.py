"""The drawings and eyes that a server takes where none are named. What was begun with others goes on with those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pixo_ai.core.models import model_with_hash
from pixo_ai.drawings.fetch import fetched_folder
from pixo_ai.drawings.source import DOODLE_ID, DOODLES, GENERATED, GENERATED_ID, Source
from pixo_ai.eyes.loading import BEST_EYES, EMBEDDED_EYES
from pixo_ai.hands.generated import source_name_of


class Begun(NamedTuple):
    """What a saved game or study shows of how it was dealt."""

    eyes_hash: object = None
    ids: Sequence[object] = ()


def default_source(begun: Begun | None = None) -> Source:
    """What `pixo fetch` has got, or else the learned hand's drawings."""
    for start, name in ((DOODLE_ID, DOODLES), (GENERATED_ID, GENERATED)):
        if begun and any(str(key_id).startswith(start) for key_id in begun.ids):
            return Source(name)
    return Source(str(fetched_folder()) if any(fetched_folder().glob("*.bin")) else GENERATED)


def source_as_begun(named: Source | None, begun: Begun | None) -> Source:
    """The drawings that were named, or the default. `generated` is by the version of the hand that it began with."""
    source = named or default_source(begun)
    if begun and source.name == GENERATED:
        return replace(source, name=source_name_of(begun.ids))
    return source


def default_eyes(begun: Begun | None = None) -> str:
    model = model_with_hash(begun and begun.eyes_hash)
    return model.short_name if model and model.name in EMBEDDED_EYES else BEST_EYES


def eyes_as_begun(named: Any, begun: Begun | None) -> Any:
    """The eyes that were named. A plain name of ours stands for the version that it began with."""
    model = model_with_hash(begun and begun.eyes_hash)
    return model.short_name if model and model.name == named else named
