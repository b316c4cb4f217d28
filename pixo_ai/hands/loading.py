"""Find a hand by name."""

from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.models import shipped_parts
from pixo_ai.core.parts import Part, resolve_part
from pixo_ai.drawings.source import EMBEDDED, Source
from pixo_ai.hands.dealt import DealtHand
from pixo_ai.hands.foreign import ForeignHand
from pixo_ai.hands.hand import Hand
from pixo_ai.hands.placed import PlacedHand
from pixo_ai.hands.stored import HAND_FILE, LEARNED

DEALT = "dealt"
PLACED = "placed"
BUILT_IN = {DEALT: DealtHand, PLACED: PlacedHand, **shipped_parts("hand")}


def hand_part(hand: Any) -> Part:
    """What a name stands for. Nothing is loaded yet, so this is how to check one."""
    return resolve_part("hand", hand, BUILT_IN, stored=True)


def described_hand(hand: Any) -> dict[str, Any] | None:
    """What a manifest records of a user's own hand. Ours are known by their `hash`."""
    part = hand_part(hand)
    return None if part.is_built_in or isinstance(part.target, Path | Hand) else part.described()


def load_hand(hand: Any = LEARNED, data: Any = None, split: str = "play_test") -> Hand:
    """Load a hand, to have it draw.

    Args:
        hand: `learned` or a version such as `learned.v1`, `dealt`, `placed`, a run of `experiment=hand`, or your own as
            `module:Class` or an object.
        data: The drawings that `dealt` and `placed` take. Without any, `placed` takes those of `learned`.
        split: The split that they take them from.

    Returns:
        A hand with `draw(words, rng)`, which gives strokes `[[xs, ys], ...]` for each word, on a sheet of 0 to 255.

    Example:
        >>> len(pixo_ai.load_hand("learned").draw(["cat", "cat"], numpy.random.default_rng(0)))
        2
    """
    part = hand_part(hand)
    source = Source.of(data)
    if part.target in (DealtHand, PlacedHand) and part.arguments:
        raise PixoError(f"the hand {part.reference} takes no arguments. Remove {list(part.arguments)}.")
    if part.target is DealtHand:
        return DealtHand(source, split)
    if part.target is PlacedHand:
        return PlacedHand(load_hand(LEARNED if source.name == EMBEDDED else DEALT, source, split))
    if isinstance(part.target, Path):
        from pixo_ai.hands.learned import LearnedHand

        return LearnedHand(part.target / HAND_FILE if part.target.is_dir() else part.target, part.name, part.arguments)
    drawer = part.build()
    return drawer if isinstance(drawer, Hand) else ForeignHand(part, drawer)
