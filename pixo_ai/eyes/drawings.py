"""The drawings behind a deck, and what a result on them must say."""

from typing import TYPE_CHECKING

from pixo_ai.drawings.source import BY_FOLDERS, DOODLES, EMBEDDED, GENERATED, Source, generated_caveats, needs_pixels
from pixo_ai.drawings.splits import PLAY_SPLITS
from pixo_ai.eyes.no_eyes import NO_EYES

if TYPE_CHECKING:
    from pixo_ai.drawings.collection import Collection
    from pixo_ai.eyes.lazy_deck import PlayDeck


def drawings_of(source: Source, what: str) -> "Collection":
    """A source's drawings. `what` needs them, and is named in the error if the source has none."""
    from pixo_ai.drawings.collection import load_collection

    if source.name == EMBEDDED:
        raise needs_pixels(what)
    return load_collection(source)


def caveats(source: Source, deck: "PlayDeck") -> list[str]:
    """What a result on this deck must say about its drawings, and about slow eyes."""
    found = _of_drawings(source, deck)
    if sheets := deck.about.get("sample_sheets"):
        found.append(
            f"some eyes are slow, so agents are fitted to them, and they are calibrated if that was asked for, on at "
            f"most {sheets:,} sheets. Their sample_sheets sets that."
        )
    return found


def _of_drawings(source: Source, deck: "PlayDeck") -> list[str]:
    if source.kind in (DOODLES, GENERATED):
        return generated_caveats(deck.ids)
    split = deck.about["split"]
    found = generated_caveats(deck.ids, "some")
    if deck.about["eyes"] == NO_EYES:  # a policy says for itself which split it has learned on
        return found
    if split not in PLAY_SPLITS:
        found.append(
            f"split={split} takes in drawings that eyes and policies learn from or are tuned on, if they were "
            "in their data."
        )
    if source.split_by == BY_FOLDERS:
        found.append("the splits are the folders' own, so models that were not trained by them may know any drawing.")
    elif not deck.about["has_ids"]:
        found.append("some drawings have no key_id, so an overlap with what the eyes learned from cannot be ruled out.")
    return found
