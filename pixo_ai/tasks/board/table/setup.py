"""What a table is laid with: the rules, the drawings, and how each seat sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.containers import without_omegaconf
from pixo_ai.core.errors import PixoError, check_choice, check_integer, notify
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.render import SHEET
from pixo_ai.drawings.source import EMBEDDED, Source
from pixo_ai.eyes.deck import Deck
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.lazy_deck import PlayDeck
from pixo_ai.eyes.library import load_hands_deck, load_play_deck, load_train_deck
from pixo_ai.eyes.loading import DEFAULT_EYES
from pixo_ai.eyes.senses import Seeing
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.hands.deck import Portfolio, load_portfolio
from pixo_ai.hands.hand import Hand, Strokes
from pixo_ai.hands.loading import DEALT, load_hand
from pixo_ai.tasks.board.game.rules import MAX_WORDS, RULE_NAMES, Rules
from pixo_ai.tasks.board.table.beliefs import drawing_beliefs, stack_beliefs
from pixo_ai.tasks.board.table.drafts import Drawer, Drawers
from pixo_ai.tasks.board.table.layout import MAX_DRAFTS, Layout
from pixo_ai.tasks.board.table.sheets import SHEET_COUNTS
from pixo_ai.tasks.board.table.slow_eyes import lazy_parts

MODES = {
    "memory": ("full", "none"),
    "guess": ("assisted", "words"),
    "observe": tuple(SHEET_COUNTS),
    "others_eyes": ("unknown", "known"),
}
PARTS = ("eyes", "hand")
ALWAYS_DESCRIBED = ("eyes", "memory", "guess", "observe")


@dataclass(frozen=True)
class Senses(Seeing):
    """How one seat sees, guesses and draws. Environments take each as a keyword, and agents may ask in `needs`.

    Args:
        eyes: The classifier whose beliefs the seat is given: a built-in name, a run folder, `"module:Class"` or an
            object. With `"none"` it is given no beliefs: it has `guess="words"`, and sees pixels.
        memory: With `"full"`, a quadrant stays known once its door has been open. With `"none"`, the seat sees only
            behind the doors that are open now.
        guess: With `"assisted"`, the seat picks a box and says its eyes' best word that has not been refuted. With
            `"words"`, it picks the word itself, in a second decision.
        observe: With `"beliefs"`, the seat gets the observation vector alone. `"pixels"` adds the sheets of the six
            boxes, behind their doors. `"pixels_with_own"` adds twelve more after those: the seat's own boxes and
            the slots of its stock, uncovered. A seat with drafts gets their sheets last.
        others_eyes: With `"known"`, the observation also says which opponents have the seat's own eyes, and how
            accurate each seat's eyes are.
        hand: What draws the seat's drawings: `"dealt"` (the data's own), `"placed"`, `"learned"`, a run folder,
            `"module:Class"` or an object.
        drafts: How many drawings of its word, from 1 to 16, the seat chooses among when it fills a box.
        sheet_size: The side of each sheet that the seat is shown, in pixels: an even number from 8 to 1,024.

    Raises:
        PixoError: If a setting is none of these.

    Example:
        >>> Senses(memory="none", observe="pixels").sheet_count
        6
    """

    eyes: Any = DEFAULT_EYES
    memory: str = "full"
    guess: str = "assisted"
    observe: str = "beliefs"
    others_eyes: str = "unknown"
    hand: Any = DEALT
    drafts: int = 1
    sheet_size: int = SHEET

    def __post_init__(self) -> None:
        if self.eyes is None:
            object.__setattr__(self, "eyes", DEFAULT_EYES)
        if self.hand is None:
            object.__setattr__(self, "hand", DEALT)
        object.__setattr__(self, "drafts", check_integer("drafts", self.drafts, 1, MAX_DRAFTS))
        self._settle(MODES)

    @property
    def sheet_count(self) -> int:
        """How many sheets the seat is shown: 0, 6, or 18 and one for each draft."""
        has_drafts = self.observe == "pixels_with_own" and self.drafts > 1
        return SHEET_COUNTS[self.observe] + self.drafts * has_drafts

    @property
    def draws(self) -> bool:
        """Whether it has a hand of its own, or chooses among drafts."""
        return self.hand != DEALT or self.drafts > 1

    @property
    def sees_pixels(self) -> bool:
        """Whether the seat is shown any sheets."""
        return self.sheet_count > 0

    def layout(self, words: int, free_doors: bool = False) -> Layout:
        """What these settings append to the observation and the actions.

        Args:
            words: The size of the vocabulary.
            free_doors: Whether the rules have `door_choice="free"`.
        """
        drafts = self.drafts * (self.drafts > 1)
        return Layout(words * (self.guess == "words"), self.others_eyes == "known", drafts, free_doors)

    def described(self) -> dict[str, str]:
        """The settings as text, as results give them. The opt-in ones are left out while they have their defaults."""
        names = [name for name in SENSES if name in ALWAYS_DESCRIBED or getattr(self, name) != getattr(Senses, name)]
        return {name: (name_of if name in PARTS else str)(getattr(self, name)) for name in names}


SENSES = tuple(field.name for field in fields(Senses))


def distinct(values: Iterable[Any]) -> list[Any]:
    """In their order. A user's part need not be hashable."""
    found: list[Any] = []
    for value in values:
        if value not in found:
            found.append(value)
    return found


def for_each_seat(name: str, value: Any, players: int) -> list[Any]:
    if not isinstance(value, list | tuple):
        return [value] * players
    if len(value) != players:
        raise PixoError(
            f"{name} lists {len(value)} values for {players} players. Give one value, or one for each seat."
        )
    return list(value)


def senses_by_seat(players: int, **settings: Any) -> list[Senses]:
    columns = {name: for_each_seat(name, value, players) for name, value in settings.items()}
    return [Senses(**{name: column[seat] for name, column in columns.items()}) for seat in range(players)]


def read_settings(settings: dict[str, Any], also: Sequence[str] = ()) -> tuple[Rules, list[Senses], Source, str]:
    """The keywords that environments and tournaments share."""
    settings = without_omegaconf(settings)
    for name in settings:
        check_choice("setting", name, [*RULE_NAMES, *SENSES, "data", "words", "split", *also])
    rules = Rules(**{name: settings[name] for name in RULE_NAMES if name in settings})
    senses = senses_by_seat(rules.players, **{name: settings[name] for name in SENSES if name in settings})
    return rules, senses, Source.of(settings.get("data"), settings.get("words")), settings.get("split", "play_train")


def check_word_count(source: Source, split: str) -> None:
    """Refuse drawings that no game can be played on, before any eyes spend time on them."""
    if source.name == EMBEDDED:
        return
    drawings = drawings_of(source, "a deck")
    count = len(np.unique(drawings.word(drawings.rows(split))))
    if count == 1 or count > MAX_WORDS:  # `load_deck` explains an empty split
        remedy = "Give other data or words, or use split=all." if count == 1 else "Choose some with words=[...]."
        raise PixoError(
            f"a game needs 2 to {MAX_WORDS} words, and the {split} drawings of {source.name} have {count}. {remedy}"
        )


class HandInPlay(NamedTuple):
    """A hand other than `dealt`."""

    hand: Hand
    portfolio: Portfolio
    decks: list[PlayDeck]  # one for each kind of eyes


def hand_in_play(name: Any, source: Source, split: str, words: Sequence[str], eyes: Sequence[Any]) -> HandInPlay:
    hand = load_hand(name, source, split)
    portfolio = load_portfolio(hand, words, split)
    for caveat in hand.caveats:
        notify(caveat)
    return HandInPlay(hand, portfolio, [load_hands_deck(portfolio, source, split, kind) for kind in eyes])


class Setup:
    """Shared by tables, and never changed. A game's seats are given as indices into `senses`."""

    def __init__(
        self,
        rules: Rules,
        senses: Sequence[Senses],
        source: Source | None = None,
        split: str = "play_train",
        copies: int = 0,
        deck: Deck | None = None,  # in place of the source's, for games that an agent imagines
    ) -> None:
        self.rules = rules
        self.senses = tuple(senses)
        self.source = source or Source()
        self.split = split
        check_word_count(self.source, split)
        self.eyes = distinct(kind.eyes for kind in senses)
        if shown := [kind for kind in senses if kind.sees_pixels]:
            drawings_of(self.source, 'observe="pixels"' if shown[0].has_eyes else "eyes=none")
        self.decks = [deck] if deck else [load_play_deck(self.source, split, eyes, copies) for eyes in self.eyes]
        self.train_decks = [deck] if deck else [load_train_deck(self.source, eyes, split) for eyes in self.eyes]
        self.beliefs = stack_beliefs(self.decks, self.train_decks)
        self.names_words = any(kind.guess == "words" for kind in senses)
        self.layouts = [kind.layout(len(self.words), rules.free_doors) for kind in senses]
        self.accuracies = np.array([(deck.true_rank[:, 1:] == 0).mean() for deck in self.train_decks], np.float32)
        # The drawings of the hands are numbered on from those of the deck.
        self.ids: Sequence[str] = self.decks[0].ids
        self.hand_names = distinct(kind.hand for kind in senses if kind.hand != DEALT)
        self.hands = [hand_in_play(name, self.source, split, self.words, self.eyes) for name in self.hand_names]
        self.lazy_parts = lazy_parts([self.decks, *(playing.decks for playing in self.hands)])
        self.drawers = self._seat_hands() if any(kind.draws for kind in senses) else None
        self.sheets = self.new_sheets(copies) if shown else None

    def _seat_hands(self) -> Drawers:
        first_drawing = [self.beliefs.first_drawing]
        drawings = self.beliefs.drawings
        for _, portfolio, decks in self.hands:
            first_drawing.append(len(self.ids) + decks[0].first_drawing)
            self.ids = (*self.ids, *portfolio.key_ids)
            drawings = np.concatenate([drawings, np.stack([drawing_beliefs(deck) for deck in decks])], 1)
        self.beliefs = self.beliefs._replace(drawings=drawings)
        groups = [1, *(playing.hand.group for playing in self.hands)]
        rows = []
        for kind, layout in zip(self.senses, self.layouts, strict=True):
            hand = [DEALT, *self.hand_names].index(kind.hand)
            rows.append((hand, groups[hand], kind.drafts, layout.first_draft, layout.drafts_start))
        return Drawers(np.array(rows, Drawer.dtype), np.stack(first_drawing))

    def new_sheets(self, copies: int = 0) -> Sheets:
        """Of all drawings in play."""
        portfolios = [playing.portfolio for playing in self.hands]
        has_eyes = any(kind.has_eyes for kind in self.senses if kind.sees_pixels)
        return Sheets(drawings_of(self.source, "a sheet"), self.split, copies, others=portfolios, has_eyes=has_eyes)

    def strokes_of(self, drawing: int) -> Strokes | None:
        """None for a drawing that no hand made."""
        row = drawing - len(self.decks[0])
        for _, portfolio, _ in self.hands:
            if 0 <= row < len(portfolio):
                return portfolio.strokes(row)
            row -= len(portfolio)
        return None

    @property
    def hand_caveats(self) -> list[str]:
        return distinct(caveat for playing in self.hands for caveat in playing.hand.caveats)

    def __deepcopy__(self, memo: object) -> "Setup":
        return self

    @property
    def words(self) -> tuple[str, ...]:
        return self.decks[0].words

    def deck_of(self, senses: Senses) -> PlayDeck:
        return self.decks[self.eyes.index(senses.eyes)]

    def train_deck_of(self, senses: Senses) -> Deck:
        return self.train_decks[self.eyes.index(senses.eyes)]
