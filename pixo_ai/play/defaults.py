"""The drawings and eyes that a server takes where none are named. What was begun with others goes on with those."""

from collections.abc import Sequence
from typing import NamedTuple

from pixo_ai.core.arrays import read_header
from pixo_ai.drawings.fetch import fetched_folder
from pixo_ai.drawings.source import DOODLE_ID, DOODLES, GENERATED, GENERATED_ID, Source
from pixo_ai.eyes.loading import BEST_EYES, EMBEDDED_EYES, embedded_file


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


def default_eyes(begun: Begun | None = None) -> str:
    for name in EMBEDDED_EYES if begun else ():
        if begun and read_header(embedded_file(name, "eyes"), "eyes")["hash"] == begun.eyes_hash:
            return name
    return BEST_EYES
