"""How far a win rate moves from one deck to another. `docs/statistics.md` has the figures.

Each deck draws its drawings of every word, with replacement, from those of play_val and play_test, on which no eyes
and no agent learned. What the decks' win rates spread beyond the luck of their deals is the deck's own part.
"""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from pixo_ai import load_deck
from pixo_ai.core.progress import progress
from pixo_ai.eyes.deck import ARRAYS, Deck
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.table.beliefs import stack_beliefs
from pixo_ai.tasks.board.tournament.matches import Conditions, play_deals


def joined(first: Deck, second: Deck) -> Deck:
    arrays: dict[str, Any] = {name: np.concatenate([getattr(first, name), getattr(second, name)]) for name in ARRAYS}
    return replace(first, ids=first.ids + second.ids, **arrays)


def wins_by_deck(agent: str, field: str, decks: int, games: int, per_word: int | None) -> np.ndarray:
    """`[decks, deals]`: the share of each deal's games that the agent won. Every deck has deals of its own."""
    players = (load_player(agent), load_player(field))
    conditions = Conditions()
    rng = np.random.default_rng(0)
    setup = conditions.setup_for(*players)
    pools = [joined(load_deck("play_test", eyes), load_deck("play_val", eyes)) for eyes in setup.eyes]
    counts = np.bincount(setup.decks[0].word) if per_word is None else np.full(len(setup.words), per_word)
    by_word = [np.flatnonzero(pools[0].word == word) for word in range(len(counts))]
    shares = []
    with progress("Playing decks", decks) as advance:
        for deck in range(decks):
            rows = np.concatenate([rng.choice(own, count) for own, count in zip(by_word, counts, strict=True)])
            setup.decks = [pool.part(rows) for pool in pools]
            setup.beliefs = stack_beliefs(setup.decks, setup.train_decks)
            seeds = deal_seeds(deck, games // conditions.rules.players)
            shares.append(play_deals(*players, conditions, setup, seeds).won.mean(1))
            advance(1)
    return np.array(shares)


def deck_deviation(shares: np.ndarray) -> np.ndarray:
    """The standard deviation that is due to the deck, and the ends of its 95% interval."""
    decks, deals = shares.shape
    between = shares.mean(1).var(ddof=1)
    luck = shares.var(1, ddof=1).mean() / deals
    factors = np.array([1, *(decks - 1) / stats.chi2.ppf([0.975, 0.025], decks - 1)])
    return np.sqrt(np.maximum(between * factors - luck, 0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent")
    parser.add_argument("field")
    parser.add_argument("--decks", type=int, default=60)
    parser.add_argument("--games", type=int, default=2000, help="on each deck")
    parser.add_argument("--per-word", type=int, help="drawings of each word (default: as many as play_test has)")
    wins = wins_by_deck(**vars(parser.parse_args()))
    deviation, low, high = 100 * deck_deviation(wins)
    print(f"It wins {wins.mean():.1%}, with a standard deviation of {100 * wins.mean(1).std(ddof=1):.2f} points.")
    print(f"The deck alone gives {deviation:.2f} ({low:.2f} to {high:.2f}).")
