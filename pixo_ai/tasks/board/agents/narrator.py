"""A seat's situation in words, from the rules and its observation alone.

An observation counts seats and boxes from the observer's own. The text gives their true numbers and colours, as a
replay does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pixo_ai.drawings.doors import DOORS, LETTERS, VIEWS, door_letters
from pixo_ai.harness.agents import TaskDecisions
from pixo_ai.harness.language.questions import Narrator, Question, chances_of, legal_options
from pixo_ai.tasks.board.agents.rules_text import rules_text
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, COLOURS, FACES, PLUS, Rules
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import WRONG_SCALE, named
from pixo_ai.tasks.board.table.setup import Senses

FIRST_OWN_BOX, FIRST_HELD, FIRST_DRAFT = BOXES, 2 * BOXES, 2 * BOXES + CARD_WORDS  # among a seat's sheets


@dataclass(frozen=True)
class BoardNarrator(Narrator):
    rules: Rules
    senses: Senses
    words: Sequence[str]

    @property
    def rules_text(self) -> str:
        return rules_text(self.rules, self.senses, self.words)

    def question(self, decisions: TaskDecisions, row: int) -> Question:
        assert decisions.seats is not None
        seen = Situation(self, decisions.observation[row], int(decisions.seats[row]))
        mask = decisions.mask[row]
        return Question(
            situation="\n".join(seen.lines()),
            options=legal_options(seen.options(), mask),
            pictures=[] if decisions.sheets is None else list(seen.pictures(decisions.sheets[row])),
            words=self.words if seen.names_words else (),
            first_word=int(Action.WORD) if seen.phase == Phase.WORD else None,
            other_options=[name for name, _ in seen.options()] + seen.door_moves(),
            passing=int(Action.PASS) if mask[Action.PASS] else None,
        )


def _letters(flags: np.ndarray) -> str:
    return " ".join(LETTERS[door] for door in np.flatnonzero(flags)) or "none"


def _by_view(chances: np.ndarray, ranks: np.ndarray | None = None) -> str:
    """The classifier's probability of the true word, behind each set of doors."""
    cells = []
    for view in range(1, VIEWS):
        is_first = ranks is not None and ranks[view] == 1
        cells.append(f"{door_letters(view)} {chances[view]:.0%}{' (first)' if is_first else ''}")
    return f"The classifier's probability of its word, by the quarters seen: {', '.join(cells)}."


class Situation:
    """One observation. Its boxes and players go by their offsets from the observer."""

    def __init__(self, narrator: BoardNarrator, observation: np.ndarray, seat: int) -> None:
        self.rules = narrator.rules
        self.senses = narrator.senses
        self.words = narrator.words
        self.observation = observation
        self.seat = seat
        self.layout = self.senses.layout(len(self.words))
        self.names_words = self.senses.guess == "words"
        self.has_eyes = self.senses.has_eyes
        self.phase = Phase(int(self["phase"].argmax()))
        self.face = int(self["face"].argmax())
        self.drafts = np.flatnonzero(self["draft_offered"]).tolist() if self.layout.drafts else []
        self.held = np.flatnonzero(self["held"]).tolist()
        self.own_colour = COLOURS[self.rules.players][seat]
        self.boxes = sorted(range(BOXES), key=lambda box: (self.own_colour + box) % BOXES)

    def __getitem__(self, name: str) -> np.ndarray:
        return named(self.observation, name)

    def colour(self, box: int) -> str:
        return COLOUR_NAMES[(self.own_colour + box) % BOXES]

    def number(self, player: int) -> int:
        return (self.seat + player) % self.rules.players

    def who(self, player: int) -> str:
        return f"seat {self.number(player)}" + (" (you)" if player == 0 else "")

    def fields(self, share: float) -> int:
        return round(share * self.rules.lap)

    def holds_own_drawing(self, box: int) -> bool:
        return bool(self["drawer"][box, 0] and (self["road_door"][box].any() or self.is_being_turned(box)))

    def is_being_turned(self, box: int) -> bool:
        return self.phase == Phase.ROAD and bool(self["focus"][box]) and not self.drafts

    # The text

    def lines(self) -> Iterator[str]:
        yield f"You are seat {self.seat}. {self._turn()}"
        yield "Pawns:"
        for player in sorted(range(self.rules.players), key=self.number):
            yield "- " + " ".join(self._pawn(player))
        yield "Boxes:"
        for box in self.boxes:
            yield "- " + " ".join(self._box(box))
        if self.held:
            yield "Your words:" if self.phase == Phase.DROP else "Your stock:"
            yield from ("- " + " ".join(self._held(slot)) for slot in self.held)
        if self.drafts and self.has_eyes:
            yield "Your drafts:"
            for draft in self.drafts:
                yield f"- draft {draft}: {_by_view(self['draft_probability'][draft], self['draft_rank'][draft])}"
        yield self._due()

    def _turn(self) -> str:
        if not self["mover"].any():
            return "The game is being set up."
        turn = round(float(self["clock"][0]) * self.rules.max_turns)
        return f"This is turn {turn}, which belongs to {self.who(int(self['mover'].argmax()))}."

    def _pawn(self, player: int) -> Iterator[str]:
        colour = COLOURS[self.rules.players][self.number(player)]
        progress = self.fields(self["progress"][player])
        sectors, field = divmod(progress, self.rules.sector_length)
        yield f"{self.who(player)}: has gone {progress} of {self.rules.lap} fields,"
        yield f"is on field {field} of the {COLOUR_NAMES[(colour + sectors) % BOXES]} sector,"
        yield f"and needs {self.fields(self['steps_left'][player])} more steps."
        yield f"Stock: {round(self['stock'][player] * CARD_WORDS)}."
        if self["away"][player] and self._is_drawing(player):
            yield "Away drawing, and misses its next turn." if self["skips_next"][player] else "Away drawing."
        if self.layout.knows_eyes and self["eyes_accuracy"][player]:
            is_same = player > 0 and self["same_eyes"][player - 1]
            whose = "Has your classifier, which" if is_same else "Its classifier"
            yield f"{whose} names {self['eyes_accuracy'][player]:.0%} of views."

    def _is_drawing(self, player: int) -> bool:
        """A box that is only now being filled has not sent its drawer away."""
        is_waiting = (self["on_board"] == 0) & self["road_door"].any(1)
        return bool(self["drawer"][is_waiting, player].any())

    def _box(self, box: int) -> Iterator[str]:
        yield f"{self.colour(box)}{' (a joker box)' if self['joker'][box] else ''}:"
        if self["drawer"][box].any():
            yield f"its drawer is {self.who(int(self['drawer'][box].argmax()))}."
        if self["on_board"][box]:
            yield from self._on_board(box)
        elif self["road_door"][box].any():
            yield f"Off the board for {round(self['wait'][box] * self.rules.drawing_turns)} more turn(s)."
        else:
            yield "Not filled yet."
        if self.names_words and self["own_word"][box] >= 0:
            yield f"Its word is {self.words[int(self['own_word'][box])]}."
        if self.has_eyes and self.holds_own_drawing(box):
            yield _by_view(self["own_probability"][box], self["own_rank"][box])

    def _on_board(self, box: int) -> Iterator[str]:
        is_open = self["open"][box]
        road_door = self["road_door"][box]
        yield f"Open doors: {_letters(is_open)}."
        yield f"Quarters that you see: {_letters(self['seen'][box])}."
        yield f"Road door: {_letters(road_door)}, so its shortcut is {'blocked' if is_open @ road_door else 'free'}."
        share = float(self["wrong"][box])
        if share and self.names_words:
            refuted = np.flatnonzero(self["refuted"][box]).tolist()
            yield f"Wrong guesses: {', '.join(self.words[word] for word in refuted)}."
        elif share:
            yield f"Wrong guesses: {round(WRONG_SCALE * share / (1 - share))}."
        if self.has_eyes and self["seen"][box].any():
            candidates = self["candidates"][box] if self.names_words else None
            yield f"The classifier's likeliest words: {chances_of(self.words, candidates, self['belief'][box])}."

    def _held(self, slot: int) -> Iterator[str]:
        yield f"slot {slot}:"
        if self.names_words:
            yield f"{self.words[int(self['held_word'][slot])]}."
        if self.has_eyes and self.phase == Phase.DROP:
            yield f"The classifier names {self['held_ease'][slot]:.0%} of the views of this word."
        elif self.has_eyes:
            yield _by_view(self["held_probability"][slot])

    def _due(self) -> str:
        box = f"the {self.colour(int(self['focus'].argmax()))} box"
        if self.drafts:
            return f"Choose the draft that goes into {box}."
        door = "any one door" if self.rules.free_doors else f"door {FACES[self.face]}"
        way = "forward" if self.face == PLUS else "back"
        return {
            Phase.DROP: "Drop the word in one slot.",
            Phase.FILL: f"Fill {box}.",
            Phase.ROAD: f"Choose the road door of {box}.",
            Phase.DOOR: f"The die shows {FACES[self.face]}. Open or close {door} on one box.",
            Phase.PUSH: f"The die shows {FACES[self.face]}. Push one opponent a step {way}.",
            Phase.GUESS: "Choose a box to guess at, or pass.",
            Phase.ROUND: f"All doors of {box} are open, and this is its guessing round. Guess at it, or pass.",
            Phase.WORD: f"Say the word of the drawing in {box}.",
        }[self.phase]

    # The pictures, and the answers

    def pictures(self, sheets: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """Those that are not all grey."""
        for box in self.boxes:
            if self["seen"][box].any():
                yield f"The {self.colour(box)} box:", sheets[box]
        if len(sheets) == BOXES:
            return
        for box in filter(self.holds_own_drawing, self.boxes):
            yield f"Your own drawing in the {self.colour(box)} box, uncovered:", sheets[FIRST_OWN_BOX + box]
        for slot in self.held if self.phase != Phase.DROP else ():
            yield f"Slot {slot} of your stock:", sheets[FIRST_HELD + slot]
        for draft in self.drafts:
            yield f"Draft {draft}:", sheets[FIRST_DRAFT + draft]

    def options(self) -> Iterator[tuple[str, int]]:
        """A name for each action but the words, whether or not it is legal now."""
        for slot in range(CARD_WORDS):
            yield f"drop slot {slot}", Action.DROP + slot
            yield f"stock slot {slot}", Action.STOCK + slot
        yield "new card", Action.NEW_CARD
        for draft in range(self.layout.drafts):
            yield f"draft {draft}", self.layout.first_draft + draft
        for door, letter in enumerate(LETTERS):
            yield f"road door {letter}", Action.ROAD_DOOR + door
        yield from self._door_options()
        for player in range(1, self.rules.players):
            yield f"push {self.who(player)}", Action.PUSH + player - 1
            yield f"push {self.who(player)} by shortcut", Action.PUSH_BY_SHORTCUT + player - 1
        for box in self.boxes:
            yield f"guess {self.colour(box)}", Action.GUESS + box
        yield "pass", Action.PASS

    def _door_options(self) -> Iterator[tuple[str, int]]:
        for box in self.boxes:
            for door, letter in enumerate(LETTERS):
                name = f"{'close' if self['open'][box, door] else 'open'} {letter} of {self.colour(box)}"
                if self.rules.free_doors:
                    yield name, self.layout.first_free_door + DOORS * box + door
                elif door == self.face:
                    yield name, Action.DOOR + box

    def door_moves(self) -> list[str]:
        """Every name that a move of a door can have."""
        return [
            f"{verb} {letter} of {colour}"
            for verb in ("open", "close")
            for letter in LETTERS
            for colour in COLOUR_NAMES
        ]
