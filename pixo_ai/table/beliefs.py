"""What a seat's eyes believe about a box, given what it sees and what has been refuted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixo_ai.decks.deck import Deck
from pixo_ai.game.rules import NOBODY
from pixo_ai.game.state import Game, is_refuted
from pixo_ai.store.compiled import compiled

LEAST = 1e-7  # a stored probability can round to 0, and must still be renormalised when all others are refuted


class Beliefs(NamedTuple):
    """The decks of a table, one for each kind of eyes, as compiled code reads them. All but the first start `[eyes]`."""

    first_drawing: np.ndarray
    depth: np.ndarray
    top_words: np.ndarray  # [drawings, views, depth]
    top_probabilities: np.ndarray  # the same, then the probability of all other words together
    own_rank: np.ndarray  # [drawings, views]: where the true word stands among the top words, or NOBODY
    own_probability: np.ndarray
    word_ease: np.ndarray  # [words]


def word_ease(words: Sequence[str], train_deck: Deck) -> np.ndarray:
    """How often the eyes name each word on `play_train`, over the views with a door open."""
    named = (train_deck.true_rank[:, 1:] == 0).mean(1)
    means = np.bincount(train_deck.word, named) / np.bincount(train_deck.word)
    known = dict(zip(train_deck.words, means, strict=True))
    return np.array([known.get(word, means.mean()) for word in words], np.float32)


def stack_beliefs(decks: Sequence[Deck], train_decks: Sequence[Deck]) -> Beliefs:
    depth = np.array([deck.top_words.shape[-1] for deck in decks], np.int64)
    shape = (len(decks), *decks[0].rest.shape)
    beliefs = Beliefs(
        decks[0].first_drawing,
        depth,
        np.zeros((*shape, depth.max()), np.int16),
        np.zeros((*shape, depth.max() + 1), np.float32),
        np.zeros(shape, np.int8),
        np.zeros(shape, np.float32),
        np.stack([word_ease(decks[0].words, train_deck) for train_deck in train_decks]),
    )
    for eyes, deck in enumerate(decks):
        set_beliefs(beliefs, eyes, slice(None), deck)
    return beliefs


def set_beliefs(beliefs: Beliefs, eyes: int, drawings: slice, deck: Deck) -> None:
    depth = beliefs.depth[eyes]
    beliefs.top_words[eyes, drawings, :, :depth] = deck.top_words
    probabilities = beliefs.top_probabilities[eyes, drawings]
    probabilities[..., :depth], probabilities[..., depth] = deck.top_probabilities, deck.rest
    np.maximum(probabilities, LEAST, out=probabilities)
    is_true = deck.top_words == deck.word[:, None, None]
    rank, is_listed = is_true.argmax(-1), is_true.any(-1)
    beliefs.own_rank[eyes, drawings] = np.where(is_listed, rank, NOBODY)
    beliefs.own_probability[eyes, drawings] = np.take_along_axis(probabilities, rank[..., None], -1)[..., 0] * is_listed


@compiled
def believe(game: Game, beliefs: Beliefs, eyes: int, box: int, view: int, best: np.ndarray) -> None:
    """Fill `best` with the highest probabilities of the words that are left."""
    words, wrong, drawing = len(beliefs.first_drawing) - 1, game.wrong_guesses[box], game.drawing[box]
    depth = beliefs.depth[eyes] if view else 0  # with no door seen, the deck is not read at all
    listed, total = 0, 0.0
    for place in range(depth):
        if not (wrong and is_refuted(game, box, np.int64(beliefs.top_words[eyes, drawing, view, place]))):
            probability = beliefs.top_probabilities[eyes, drawing, view, place]
            if listed < len(best):
                best[listed] = probability
            listed, total = listed + 1, total + probability
    unlisted = words - wrong - listed
    if unlisted:
        each = 1.0
        if view:
            last, rest = beliefs.top_probabilities[eyes, drawing, view, depth - 1 : depth + 1]
            each = min(rest / (words - depth), last)
        total += each * unlisted
        for place in range(listed, min(len(best), listed + unlisted)):
            best[place] = each
    for place in range(len(best)):
        best[place] /= total


@compiled
def best_word(game: Game, beliefs: Beliefs, eyes: int, box: int, view: int, skip: int) -> int:
    """The best word that is left, after `skip` better ones. Past the deck's top words, the vocabulary's order holds."""
    top = beliefs.top_words[eyes, game.drawing[box], view, : beliefs.depth[eyes] if view else 0]
    for word in top:
        if not is_refuted(game, box, np.int64(word)):
            if not skip:
                return np.int64(word)  # type: ignore[return-value]
            skip -= 1
    for word in range(len(beliefs.first_drawing) - 1):
        is_listed = False
        for listed in top:
            is_listed |= listed == word
        if not is_listed and not is_refuted(game, box, word):
            if not skip:
                return word
            skip -= 1
    return NOBODY
