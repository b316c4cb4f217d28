"""What a seat's eyes believe about a box, given what it sees and what has been refuted."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.core.records import Records, Struct, array
from pixo_ai.drawings.doors import VIEWS
from pixo_ai.eyes.deck import DEPTH, Deck
from pixo_ai.eyes.lazy_deck import PlayDeck
from pixo_ai.tasks.board.game.rules import NOBODY
from pixo_ai.tasks.board.game.state import Game, is_refuted
from pixo_ai.tasks.board.table.layout import SHOWN

LEAST = 1e-7  # a stored probability can round to 0, and must still be renormalised when all others are refuted


class View(Struct):
    """The eyes' best words behind one set of open doors. It fills one line of a cache."""

    probabilities: np.ndarray = array(np.float32, DEPTH + 1)  # after the first `depth` comes that of each unlisted word
    words: np.ndarray = array(np.int16, DEPTH)


class DrawingBeliefs(Struct):
    """What one kind of eyes make of one drawing, in each of its views."""

    own_probability: np.ndarray = array(np.float32, VIEWS)  # of the true word
    own_rank: np.ndarray = array(np.int8, VIEWS)  # where the true word stands among the top words, or NOBODY
    depth: int  # how many words a view lists
    rival_count: int
    # The words that stand ahead of the true one, in all views, each as `word * VIEWS + view`.
    rivals: np.ndarray = array(np.uint16, VIEWS * (DEPTH - 1))
    views: Records[View] = array(View, VIEWS)


DRAWING_BELIEFS = DrawingBeliefs.dtype


class Beliefs(NamedTuple):
    """The decks of a table, one for each kind of eyes, as compiled code reads them."""

    first_drawing: np.ndarray
    drawings: np.ndarray  # [eyes, drawings]
    word_ease: np.ndarray  # [eyes, words]


def word_ease(words: Sequence[str], train_deck: Deck) -> np.ndarray:
    """How often the eyes name each word on `play_train`, over the views with a door open."""
    named = (train_deck.true_rank[:, 1:] == 0).mean(1)
    drawn, word = np.unique(train_deck.word, return_inverse=True)  # the sample of slow eyes may lack some words
    means = np.bincount(word, named) / np.bincount(word)
    known = {train_deck.words[number]: mean for number, mean in zip(drawn, means, strict=True)}
    return np.array([known.get(word, means.mean()) for word in words], np.float32)


def stack_beliefs(decks: Sequence[PlayDeck], train_decks: Sequence[Deck]) -> Beliefs:
    drawings = (
        np.stack([drawing_beliefs(deck) for deck in decks]) if len(decks) > 1 else drawing_beliefs(decks[0])[None]
    )
    return Beliefs(
        decks[0].first_drawing, drawings, np.stack([word_ease(decks[0].words, deck) for deck in train_decks])
    )


@lru_cache(4)
def drawing_beliefs(deck: PlayDeck) -> np.ndarray:
    return known_beliefs(deck) if isinstance(deck, Deck) else blank_beliefs(len(deck))


def blank_beliefs(shape: int | tuple[int, ...]) -> np.ndarray:
    """For drawings that no eyes have looked at yet. They list no word, so their `depth` is 0."""
    blank = np.zeros(shape, DRAWING_BELIEFS)
    blank["own_rank"] = NOBODY
    blank["views"]["probabilities"] = 1
    return blank


def known_beliefs(deck: Deck) -> np.ndarray:
    drawings = np.zeros(len(deck), DRAWING_BELIEFS)
    depth = deck.top_words.shape[-1]
    top = np.maximum(deck.top_probabilities.astype(np.float32), LEAST)
    each = np.maximum(deck.rest.astype(np.float32), LEAST) / max(len(deck.words) - depth, 1)
    drawings["depth"], drawings["views"]["words"][..., :depth] = depth, deck.top_words
    drawings["views"]["probabilities"][..., :depth] = top
    drawings["views"]["probabilities"][..., depth] = np.minimum(each, top[..., -1])
    is_true = deck.top_words == deck.word[:, None, None]
    is_true[:, 0] = False
    rank = is_true.argmax(-1)
    is_listed = is_true.any(-1)
    drawings["own_rank"] = np.where(is_listed, rank, NOBODY)
    drawings["own_probability"] = np.take_along_axis(top, rank[..., None], -1)[..., 0] * is_listed
    drawing, view, place = np.nonzero(np.arange(depth) < drawings["own_rank"][..., None])
    drawings["rival_count"] = np.bincount(drawing, minlength=len(deck))
    in_list = np.arange(len(drawing)) - (drawings["rival_count"].cumsum() - drawings["rival_count"])[drawing]
    drawings["rivals"][drawing, in_list] = deck.top_words[drawing, view, place].astype(np.uint16) * VIEWS + view
    return drawings


@inlined
def believe(game: Game, drawing: DrawingBeliefs, words: int, box: int, view: int, best: np.ndarray) -> None:
    """Fill `best` with the `SHOWN` highest probabilities of the words that are left."""
    wrong, top = game.wrong_guesses[box], drawing.views[view]
    listed, total, each = 0, np.float32(0), np.float32(1)
    if view:  # with no door seen, the deck is not read at all
        for place in range(drawing.depth):
            # A word is written whether or not it is kept, since the CPU cannot predict which words are refuted.
            is_left = 1 - is_refuted(game, box, int(top.words[place]))
            if listed < SHOWN:
                best[listed] = top.probabilities[place]
            listed, total = listed + is_left, total + top.probabilities[place] * np.float32(is_left)
        each = top.probabilities[drawing.depth]
    left = words - wrong
    scale = np.float32(1) / (total + each * np.float32(left - listed))
    for place in range(SHOWN):
        kept = best[place]
        best[place] = (kept if place < listed else each) * (scale if place < left else np.float32(0))


@inlined
def reciprocal_rank(game: Game, drawing: DrawingBeliefs, box: int, view: int) -> float:
    """1 if the next guess from this view is right, 1/2 if the one after it is, and 0 past the deck's top words."""
    rank = ahead = int(drawing.own_rank[view])
    if game.wrong_guesses[box]:
        for place in range(rank):
            ahead -= is_refuted(game, box, int(drawing.views[view].words[place]))
    return (rank != NOBODY) / (1.0 + max(ahead, 0))


@inlined
def reciprocal_ranks(game: Game, drawing: DrawingBeliefs, box: int, ranks: np.ndarray) -> None:
    """`reciprocal_rank` of every view, in one pass over the drawing's rivals."""
    for view in range(VIEWS):
        ranks[view] = drawing.own_rank[view] + 1
    for index in range(drawing.rival_count if game.wrong_guesses[box] else 0):
        word, view = divmod(int(drawing.rivals[index]), VIEWS)
        ranks[view] -= np.float32(is_refuted(game, box, word))
    for view in range(VIEWS):
        ranks[view] = np.float32(ranks[view] > 0) / max(ranks[view], np.float32(1))


@compiled
def best_word(game: Game, drawing: DrawingBeliefs, words: int, box: int, view: int, skip: int) -> int:
    """The best word that is left, after `skip` better ones. Past the deck's top words, the vocabulary's order holds."""
    top, depth = drawing.views[view], drawing.depth if view else 0
    for place in range(depth):
        if not is_refuted(game, box, int(top.words[place])):
            if not skip:
                return np.int64(top.words[place])  # type: ignore[return-value]
            skip -= 1
    for word in range(words):
        is_listed = False
        for place in range(depth):
            is_listed |= top.words[place] == word
        if not is_listed and not is_refuted(game, box, word):
            if not skip:
                return word
            skip -= 1
    return NOBODY


@inlined
def word_count(beliefs: Beliefs) -> int:
    return len(beliefs.first_drawing) - 1
