"""The hands at a table, each with its drawings and with what every kind of eyes there makes of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pixo_ai.core.errors import notify
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.deck import Deck
from pixo_ai.eyes.library import load_hands_deck
from pixo_ai.hands.deck import Portfolio, load_portfolio
from pixo_ai.hands.hand import Hand
from pixo_ai.hands.loading import load_hand


class HandInPlay(NamedTuple):
    """A hand other than `dealt`."""

    hand: Hand
    portfolio: Portfolio
    decks: list[Deck]  # one for each kind of eyes


def hand_in_play(name: Any, source: Source, split: str, words: Sequence[str], eyes: Sequence[Any]) -> HandInPlay:
    hand = load_hand(name, source, split)
    portfolio = load_portfolio(hand, words, split)
    for caveat in hand.caveats:
        notify(caveat)
    return HandInPlay(hand, portfolio, [load_hands_deck(portfolio, source, split, kind) for kind in eyes])
