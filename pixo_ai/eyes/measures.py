"""Partial-reveal figures: what each set of doors lets the eyes name."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from math import factorial
from typing import Any

import numpy as np

from pixo_ai.core.intervals import Estimate, mean_share
from pixo_ai.drawings.doors import ALL_DOORS, DOORS, LETTERS, VIEWS, door_letters
from pixo_ai.eyes.calibration import calibration_error
from pixo_ai.eyes.deck import Deck

OPEN_COUNT = np.array([view.bit_count() for view in range(VIEWS)])
ORDERS = np.cumsum(1 << np.array(list(permutations(range(DOORS)))), axis=1)  # the four views that each order passes
PRIOR_DRAWINGS = 20  # how far a word's best next door is drawn toward that of all words


def is_named(deck: Deck) -> np.ndarray:
    return deck.true_rank == 0


def accuracy(top1: np.ndarray, top5: np.ndarray) -> dict[str, float]:
    """The figures of a row of results, from each drawing's share of right answers."""
    first = mean_share(top1)
    within_five = mean_share(top5)
    return {
        "n": len(top1),
        "top1": first.value,
        "low": first.low,
        "high": first.high,
        "top5": within_five.value,
        "top5_low": within_five.low,
        "top5_high": within_five.high,
    }


def by_view(deck: Deck) -> dict[str, dict[str, float]]:
    figures = {}
    for view in range(VIEWS):
        right = is_named(deck)[:, view]
        error = calibration_error(deck.top_probabilities[:, view, 0], right)
        figures[str(view)] = accuracy(right, deck.true_rank[:, view] < 5) | {"ece": error}
    return figures


def by_open_count(deck: Deck, top: int = 1) -> np.ndarray:
    """`[drawings, 0 to 4 doors open]`: the share of those views in which the word is among the `top` best."""
    return np.stack([(deck.true_rank[:, count == OPEN_COUNT] < top).mean(1) for count in range(DOORS + 1)], 1)


def open_doors(deck: Deck) -> list[dict[str, float]]:
    """A row for each number of open doors: the mean accuracy of the views with that many."""
    top1 = by_open_count(deck)
    top5 = by_open_count(deck, 5)
    return [{"doors": count, **accuracy(top1[:, count], top5[:, count])} for count in range(DOORS + 1)]


def shapley_values(deck: Deck) -> np.ndarray:
    """`[drawings, doors]`: what each quadrant adds to top-1 accuracy, averaged over the orders of opening."""
    right = is_named(deck).astype(np.float64)
    values = np.zeros((len(deck), DOORS))
    for door in range(DOORS):
        for view in range(VIEWS):
            if not view >> door & 1:
                weight = factorial(view.bit_count()) * factorial(DOORS - 1 - view.bit_count()) / factorial(DOORS)
                values[:, door] += weight * (right[:, view | 1 << door] - right[:, view])
    return values


def shapley(deck: Deck) -> list[Estimate]:
    """For each door. A drawing's value lies from -1 to 1, and so does the interval."""
    halved = [mean_share(np.clip((values + 1) / 2, 0, 1)) for values in shapley_values(deck).T]
    return [Estimate(*(2 * end - 1 for end in estimate)) for estimate in halved]


def by_word(deck: Deck, values: np.ndarray) -> np.ndarray:
    """The mean of `[drawings, ...]` values for each word, or NaN for one without drawings."""
    totals = np.zeros((len(deck.words), *values.shape[1:]))
    np.add.at(totals, deck.word, values)
    counts = np.bincount(deck.word, minlength=len(deck.words))
    return (totals.T / np.where(counts, counts, np.nan)).T


def confusions(deck: Deck, view: int = ALL_DOORS, most: int = 12) -> list[tuple[str, str, int]]:
    """The commonest mistakes: the true word, the one said, and how often."""
    said = deck.top_words[:, view, 0]
    pairs = Counter(zip(deck.word[said != deck.word].tolist(), said[said != deck.word].tolist(), strict=True))
    return [(deck.words[true], deck.words[wrong], count) for (true, wrong), count in pairs.most_common(most)]


def adaptive_views(deck: Deck, train_deck: Deck, first: int) -> np.ndarray:
    """Open next the door that, on `play_train`, helped most when the eyes favoured the word that they favour now."""
    known = {word: number for number, word in enumerate(train_deck.words)}
    in_train = np.array([known.get(word, len(known)) for word in deck.words])
    gains = np.full((VIEWS, len(known) + 1, DOORS), -1.0)
    for view in range(1, ALL_DOORS):
        favoured = train_deck.top_words[:, view, 0]
        counts = np.bincount(favoured, minlength=len(known) + 1)
        for door in range(DOORS):
            if not view >> door & 1:
                then = train_deck.true_probability[:, view | 1 << door].astype(np.float64)
                totals = np.bincount(favoured, then, len(known) + 1)
                gains[view, :, door] = (totals + PRIOR_DRAWINGS * then.mean()) / (counts + PRIOR_DRAWINGS)
    views = [np.full(len(deck), first)]
    for _ in range(DOORS - 1):
        favoured = in_train[deck.top_words[np.arange(len(deck)), views[-1], 0]]
        views.append(views[-1] | 1 << gains[views[-1], favoured].argmax(1))
    return np.stack(views, 1)


def opening_orders(deck: Deck, train_deck: Deck) -> dict[str, np.ndarray]:
    """For ways to open the doors: `[drawings, 1 to 4 doors open]`, whether the word is named."""
    right = is_named(deck)
    drawings = np.arange(len(deck))[:, None]
    fixed = ORDERS[is_named(train_deck).mean(0)[ORDERS].sum(1).argmax()]
    letters = "".join(door_letters(int(door)) for door in np.diff(fixed, prepend=0))
    return {
        "random": by_open_count(deck)[:, 1:],
        f"fixed ({letters})": right[:, fixed],
        "adaptive": right[drawings, adaptive_views(deck, train_deck, fixed[0])],
        "best possible (knows the word)": right[drawings, ORDERS[right[:, ORDERS].sum(2).argmax(1)]],
    }


def summary(deck: Deck) -> dict[str, Any]:
    return {
        "split": deck.about["split"],
        "words": len(deck.words),
        "masks": by_view(deck),
        "open_doors": open_doors(deck),
        "shapley": {letter: door._asdict() for letter, door in zip(LETTERS, shapley(deck), strict=True)},
    }


def view_rows(deck: Deck) -> Iterator[dict[str, Any]]:
    """A row for each drawing and view. The best word has rank 1, and is the one that is `predicted`."""
    ranks = (deck.true_rank + 1).tolist()
    probabilities = deck.true_probability.astype(np.float64).round(7).tolist()
    predicted = deck.top_words[..., 0].tolist()
    for drawing, (key_id, word) in enumerate(zip(deck.ids, deck.word, strict=True)):
        for view in range(VIEWS):
            yield {
                "id": key_id,
                "word": deck.words[word],
                "doors": view,
                "rank": ranks[drawing][view],
                "probability": probabilities[drawing][view],
                "predicted": deck.words[predicted[drawing][view]],
            }
