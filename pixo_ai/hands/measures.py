"""A hand's drawings beside those of the data: how many are named, how varied they are, and whether they are copies."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from pixo_ai.core.errors import PixoError
from pixo_ai.core.intervals import mean_share
from pixo_ai.core.progress import progress
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.doors import ALL_DOORS
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import PAPER, render
from pixo_ai.drawings.words import word_key
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.hands.config import LEARNED_FROM
from pixo_ai.hands.hand import Hand

SIDE = 48  # of the sheets on which ink is compared
MOST_OF_A_WORD = 32  # of the split's drawings, and so of the hand's
MOST_LEARNED = 5000  # of a word's training drawings, among which the nearest is sought
RESAMPLES = 2000
ByWord = dict[str, list[np.ndarray]]


class Ink(NamedTuple):
    """Drawings as their ink alone, to compare them without any eyes. Both arrays are `[drawings, pixels]`."""

    share: np.ndarray  # of the drawing's ink, in each pixel
    reach: np.ndarray  # from each pixel to the drawing's nearest ink, as a share of the sheet's side

    @classmethod
    def of(cls, drawings: Sequence[np.ndarray]) -> "Ink":
        is_paper = render(*pack_together(list(drawings)), SIDE) > PAPER * 0.6
        reach = np.array([distance_transform_edt(sheet) for sheet in is_paper], np.float32) / SIDE
        ink = (~is_paper).reshape(len(drawings), -1).astype(np.float32)
        return cls(ink / np.maximum(ink.sum(1, keepdims=True), 1), reach.reshape(ink.shape))


def distances(some: Ink, others: Ink) -> np.ndarray:
    """The chamfer distance of each pair: how far the ink of one is from that of the other, on average, both ways."""
    return (some.share @ others.reach.T + some.reach @ others.share.T) / 2


def variety(drawings: Ink) -> float:
    """The mean distance between two different ones of these drawings."""
    count = len(drawings.share)
    return float(distances(drawings, drawings).sum() / (count * (count - 1)))


def nearest(drawings: Ink, others: Ink) -> np.ndarray:
    return distances(drawings, others).min(1)


def _by_word(drawings: Collection, split: str, most: int) -> Iterator[tuple[str, list[np.ndarray]]]:
    rows = drawings.rows(split)
    numbers, firsts = np.unique(drawings.word(rows), return_index=True)
    for number, own in zip(numbers, np.split(rows, firsts[1:]), strict=False):
        yield drawings.words[number], [drawings.points[first:end] for first, end in drawings.spans(own[:most])]


def held_out(drawings: Collection, split: str, most: int = MOST_OF_A_WORD) -> ByWord:
    """The split's drawings of each word that has two or more there, as variety needs."""
    found = {word: own for word, own in _by_word(drawings, split, most) if len(own) > 1}
    if not found:
        raise PixoError(f"no word has two drawings in {split}, to measure a hand against. Use data.split=all.")
    return found


def samples_like(hand: Hand, theirs: ByWord, rng: np.random.Generator) -> ByWord:
    """As many drawings of each word, just as they come."""
    drawn = iter(hand.points([word for word, own in theirs.items() for _ in own], rng))
    return {word: [next(drawn) for _ in own] for word, own in theirs.items()}


def _is_named(eyes: Classifier, drawings: ByWord) -> dict[str, np.ndarray]:
    keys = np.array(list(map(word_key, eyes.words)))
    named = {}
    with progress("Naming drawings", len(drawings)) as advance:
        for word, own in drawings.items():
            if word_key(word) in keys:
                best = eyes.logits(eyes.sheets_of_points(own), [ALL_DOORS])[:, 0].argmax(-1)
                named[word] = keys[best] == word_key(word)
            advance(1)
    return named


def _row(measure: str, hands: Sequence[np.ndarray], theirs: Sequence[np.ndarray]) -> dict[str, Any]:
    """From the values of each word. The ratio's interval resamples words, which keeps the two paired."""
    sums = np.array([(np.sum(one), np.sum(other)) for one, other in zip(hands, theirs, strict=True)], np.float64)
    hand, data = sums.sum(0) / sum(map(np.size, hands))
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))].sum(1)
    row = {"measure": measure, "hand": float(hand), "data": float(data), "ratio": float(hand / data) if data else None}
    if len(sums) < 2 or not resampled[:, 1].all():
        return row | {"low": None, "high": None}
    low, high = np.percentile(resampled[:, 0] / resampled[:, 1], [2.5, 97.5]).tolist()
    return row | {"low": low, "high": high}


def likeness(samples: ByWord, theirs: ByWord, drawings: Collection) -> list[dict[str, Any]]:
    """How far apart the drawings of a word are, and how far each is from the nearest one of `eyes_train`."""
    varieties = []
    nearests = []
    with progress("Comparing drawings", len(theirs)) as advance:
        for word, learned in _by_word(drawings, LEARNED_FROM, MOST_LEARNED):
            if word in theirs:
                known = Ink.of(learned)
                both = (Ink.of(samples[word]), Ink.of(theirs[word]))
                varieties.append([np.array(variety(ink)) for ink in both])
                nearests.append([nearest(ink, known) for ink in both])
                advance(1)
    return [_row("variety", *zip(*varieties, strict=True)), _row("nearest", *zip(*nearests, strict=True))]


def naming(samples: ByWord, theirs: ByWord, eyes: Classifier) -> dict[str, Any]:
    """How many some eyes name with all doors open, of the words that they know."""
    named = {"hand": _is_named(eyes, samples), "data": _is_named(eyes, theirs)}
    counts = {"drawings": sum(map(len, samples.values())), "words": len(samples)}
    if not named["hand"]:
        return {"samples": [], "named": {}, "named_words": [], **counts}
    by_word = [
        {"word": word, "drawings": len(right), "hand": float(right.mean()), "data": float(named["data"][word].mean())}
        for word, right in named["hand"].items()
    ]
    row = _row("named", list(named["hand"].values()), list(named["data"].values()))
    shares = {who: mean_share(np.concatenate(list(right.values())))._asdict() for who, right in named.items()}
    counts = {"drawings": sum(map(len, named["hand"].values())), "words": len(by_word)}
    return {"samples": [row], "named": shares, "named_words": by_word, **counts}


def measure(samples: ByWord, theirs: ByWord, drawings: Collection, eyes: Classifier) -> dict[str, Any]:
    """Set a hand's `samples` beside `theirs`, which are drawings of the data that it never saw."""
    results = naming(samples, theirs, eyes)
    return results | {"samples": results["samples"] + likeness(samples, theirs, drawings)}
